"""Sparse matrices whose pattern is fixed while their values change."""

import warnings
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor

Matrix: TypeAlias = np.ndarray | sp.csr_array


class Sparse:
    """A CSR matrix on a device. `matrix @ dense` has a gradient for `dense`.

    Args:
        pointers: [rows + 1], where each row's entries start.
        columns: [entries], each entry's column.
        values: [entries].
        width: The number of columns.
    """

    def __init__(self, pointers: Tensor, columns: Tensor, values: Tensor, width: int) -> None:
        self.pointers = pointers.int()
        self.columns = columns.int()
        self.values = values
        self.shape = (len(pointers) - 1, width)
        self.device = values.device

    @classmethod
    def from_scipy(cls, matrix: sp.csr_array, device: torch.device) -> "Sparse":
        """`matrix` on `device`, with float32 values."""
        parts = (matrix.indptr, matrix.indices, matrix.data.astype(np.float32, copy=False))
        pointers, columns, values = (torch.from_numpy(part).to(device) for part in parts)
        return cls(pointers, columns, values, matrix.shape[1])

    @cached_property
    def rows(self) -> Tensor:
        """[entries], each entry's row."""
        return torch.repeat_interleave(self.pointers.diff(), output_size=len(self.columns))

    @cached_property
    def transposed(self) -> tuple["Sparse", Tensor]:
        """The transpose, and the order that takes this matrix's values to its values."""
        sorted_columns, order = self.columns.sort(stable=True)
        every_column = torch.arange(self.shape[1] + 1, device=self.device, dtype=torch.int32)
        pointers = torch.searchsorted(sorted_columns, every_column)
        return Sparse(pointers, self.rows[order], self.values[order], self.shape[0]), order.int()

    @property
    def T(self) -> "Sparse":
        """The transpose."""
        return self.transposed[0]

    def times(self, dense: Tensor, values: Tensor | None = None) -> Tensor:
        """The product with `dense` [columns, d], with `values` in place of the matrix's own."""
        return _Product.apply(dense, self, values)

    __matmul__ = times

    def scaled(self, scale: Tensor, values: Tensor | None = None) -> Tensor:
        """The values of diag(scale) · M · diag(scale), where M has `values` or its own."""
        values = self.values if values is None else values
        return values * scale.index_select(0, self.rows) * scale.index_select(0, self.columns)

    def _product(self, dense: Tensor, values: Tensor | None) -> Tensor:
        values = self.values if values is None else values
        dense = dense.detach().contiguous()
        if dense.is_cuda and len(values):
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # "in beta state"
                csr = torch.sparse_csr_tensor(
                    self.pointers, self.columns, values, self.shape, check_invariants=False
                )
            return csr @ dense
        # On a CPU this kernel is over twice as fast as torch.sparse.
        return F.embedding_bag(
            self.columns,
            dense,
            self.pointers,
            mode="sum",
            per_sample_weights=values,
            include_last_offset=True,
        )


class _Product(torch.autograd.Function):
    """Y = M · X, and ∂L/∂X = Mᵀ · ∂L/∂Y with the transpose that the matrix keeps."""

    @staticmethod
    def forward(ctx: Any, dense: Tensor, matrix: Sparse, values: Tensor | None) -> Tensor:
        ctx.matrix, ctx.values = matrix, values
        return matrix._product(dense, values)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        transpose, order = ctx.matrix.transposed
        values = None if ctx.values is None else ctx.values.index_select(0, order)
        return transpose._product(gradient, values), None, None


def to_device(matrix: Matrix, device: torch.device) -> Tensor | Sparse:
    """`matrix` on `device`, dense or sparse as it was."""
    if isinstance(matrix, np.ndarray):
        return torch.from_numpy(matrix).to(device)
    return Sparse.from_scipy(matrix, device)


def to_dense(matrix: Matrix) -> np.ndarray:
    """`matrix` as an array, without a copy if it is one."""
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def to_tensor(matrix: Matrix) -> Tensor:
    """A dense tensor for an array, and a COO tensor for a sparse `matrix`."""
    if isinstance(matrix, np.ndarray):
        return torch.from_numpy(matrix)
    matrix.sum_duplicates()
    entries = matrix.tocoo()
    index = torch.from_numpy(np.stack([entries.row, entries.col])).long()
    values = torch.from_numpy(entries.data)
    return torch.sparse_coo_tensor(
        index, values, matrix.shape, is_coalesced=True, check_invariants=False
    )


def from_tensor(tensor: Tensor) -> Matrix:
    """A float32 array for a dense `tensor`, and a CSR matrix for a sparse one."""
    tensor = tensor.detach().cpu().float()
    if tensor.layout == torch.strided:
        return tensor.numpy()
    entries = tensor.to_sparse_coo().coalesce()
    rows, columns = entries.indices().numpy()
    return sp.csr_array((entries.values().numpy(), (rows, columns)), shape=tensor.shape)


def filled_rows(x: Tensor | Sparse) -> Tensor:
    """[rows, 1], whether each row of `x` has anything in it."""
    filled = x.any(dim=1) if isinstance(x, Tensor) else x.pointers.diff() > 0
    return filled[:, None]


def gather(embeddings: Tensor, rows: Tensor) -> Tensor:
    """`embeddings[rows]`, by a faster kernel whose gradient is the same on every CPU run."""
    if embeddings.is_cuda:
        return embeddings.index_select(0, rows.flatten()).unflatten(0, rows.shape)
    return F.embedding(rows, embeddings)
