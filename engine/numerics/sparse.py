"""Sparse matrices whose pattern is fixed while their values change, and the linear algebra on them."""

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
    """A CSR matrix on a device. `matrix @ dense` has a gradient for `dense`."""

    def __init__(self, pointers: Tensor, columns: Tensor, values: Tensor, width: int) -> None:
        self.pointers, self.columns, self.values = pointers.int(), columns.int(), values
        self.shape = (len(pointers) - 1, width)
        self.device = values.device

    @classmethod
    def from_scipy(cls, matrix: sp.csr_array, device: torch.device) -> "Sparse":
        parts = (matrix.indptr, matrix.indices, matrix.data.astype(np.float32, copy=False))
        pointers, columns, values = (torch.from_numpy(part).to(device) for part in parts)
        return cls(pointers, columns, values, matrix.shape[1])

    @cached_property
    def rows(self) -> Tensor:
        return torch.repeat_interleave(self.pointers.diff(), output_size=len(self.columns))

    @cached_property
    def transposed(self) -> tuple["Sparse", Tensor]:
        """The transpose, and the order that takes this matrix's values to its values."""
        columns, order = self.columns.sort(stable=True)
        edges = torch.arange(self.shape[1] + 1, device=self.device, dtype=torch.int32)
        pointers = torch.searchsorted(columns, edges)
        return Sparse(pointers, self.rows[order], self.values[order], self.shape[0]), order.int()

    @property
    def T(self) -> "Sparse":
        return self.transposed[0]

    def times(self, dense: Tensor, values: Tensor | None = None) -> Tensor:
        """The product with `dense`, with `values` in place of the matrix's own."""
        return _Product.apply(dense, self, values)

    __matmul__ = times

    def _product(self, dense: Tensor, values: Tensor | None) -> Tensor:
        values = self.values if values is None else values
        dense = dense.detach().contiguous()
        if not dense.is_cuda or not len(
            values
        ):  # on a CPU this kernel is over twice as fast as torch.sparse
            return F.embedding_bag(
                self.columns,
                dense,
                self.pointers,
                mode="sum",
                per_sample_weights=values,
                include_last_offset=True,
            )
        with warnings.catch_warnings(
            action="ignore", category=UserWarning
        ):  # "support is in beta state"
            csr = torch.sparse_csr_tensor(
                self.pointers, self.columns, values, self.shape, check_invariants=False
            )
        return csr @ dense


class _Product(torch.autograd.Function):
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
    if isinstance(matrix, np.ndarray):
        return torch.from_numpy(matrix).to(device)
    return Sparse.from_scipy(matrix, device)


def to_tensor(matrix: Matrix) -> Tensor:
    """A dense tensor for an array, and a COO tensor for a sparse matrix."""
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
    tensor = tensor.detach().cpu().float()
    if tensor.layout == torch.strided:
        return tensor.numpy()
    entries = tensor.to_sparse_coo().coalesce()
    return sp.csr_array(
        (entries.values().numpy(), tuple(entries.indices().numpy())), shape=tensor.shape
    )


def filled_rows(x: Tensor | Sparse) -> Tensor:
    """[rows, 1]: whether each row has anything in it."""
    return (x.any(1) if isinstance(x, Tensor) else x.pointers.diff() > 0)[:, None]
