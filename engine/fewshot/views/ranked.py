"""A graph as a table: each node's role, its own columns and those around it, all as ranks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from engine.data.graph import Graph
from engine.features.categories import Categories
from engine.features.edge_summaries import directed_links, edge_summaries
from engine.features.measurements import Measurements
from engine.features.pipeline import Features
from engine.features.ranks import standard_ranks
from engine.features.step import Source
from engine.fewshot.propagation import Propagation
from engine.labelling.views import Table
from engine.numerics.sparse import Sparse, to_dense

_NARROW_MATRIX = 32  # columns. A wider matrix is an embedding or a picture, and no table
_MOST_MEASUREMENTS = 100
_MOST_CATEGORY_VALUES = 40  # the commonest
_MOST_SPREAD = 32  # own columns whose means around a node are columns too
_EIGENVECTORS = 6
_COMPONENTS = 24  # that stand in for features which are no table


@dataclass
class Block:
    """Some columns [nodes, columns] of standardised ranks, with a name or `None` for each."""

    values: Tensor
    names: list[str | None]

    @classmethod
    def ranked(cls, values: np.ndarray, names: list[str | None]) -> "Block":
        """The columns of `values` that vary, as ranks."""
        ranks = standard_ranks(values)
        varying = np.flatnonzero(ranks.any(axis=0))
        return cls(torch.from_numpy(ranks[:, varying]), [names[place] for place in varying])

    @classmethod
    def joined(cls, blocks: list["Block"]) -> "Block":
        """`blocks`, side by side."""
        values = torch.cat([block.values for block in blocks], dim=1)
        return cls(values, [name for block in blocks for name in block.names])


class RankedColumns:
    """The blocks of the table, on the CPU, each made when first needed.

    Args:
        graph: Gives the raw columns and edges.
        steps: The fitted feature steps, which say which columns are features.
        components: [nodes, d], principal components of the features, or else `spectral`.
        spectral: [nodes, d], the graph's eigenvectors.
        edges: Gives the means over neighbours.
    """

    def __init__(
        self,
        graph: Graph,
        steps: Features,
        components: Tensor,
        spectral: Tensor,
        edges: Propagation,
    ) -> None:
        self.graph = graph
        self.steps = steps
        self.components = components
        self.spectral = spectral
        self.edges = edges
        self.has_real_edges = graph.num_edges > 0 and not graph.linked_by_likeness

    @property
    def is_table(self) -> bool:
        """Whether the features are mainly a table's columns, and not words or an embedding."""
        return self._table_columns is not None and self._is_all_in_table

    @cached_property
    def has_edge_columns(self) -> bool:
        """Whether the edges say more about a node than how many it has."""
        return self.has_real_edges and not all(map(_is_degree, self.summaries.names))

    @cached_property
    def own(self) -> Block:
        """The table's columns, and components for whatever features are not among them."""
        blocks = [self._table_columns] if self._table_columns else []
        if not self.is_table:
            blocks.append(_unnamed(self.components[:, :_COMPONENTS]))
        return Block.joined(blocks)

    @cached_property
    def around(self) -> Block:
        """The means of `own` one step away."""
        return self._neighbour_means(self.own, "{} among its neighbours")

    @cached_property
    def summaries(self) -> Block:
        """What its own edges say about each node."""
        summaries = edge_summaries(self.graph.edges, len(self.graph))
        summaries["neighbours"] = np.diff(self.graph.adjacency.indptr)
        if "partners" in summaries:  # without direction, that is the same
            del summaries["partners"]
        return Block.ranked(summaries.to_numpy(), list(summaries))

    @cached_property
    def roles(self) -> Block:
        """`summaries`, with the means of the degrees one and two steps away."""
        names = self.summaries.names
        places = [place for place, name in enumerate(names) if _is_degree(name)]
        degrees = Block(self.summaries.values[:, places], [names[i] for i in places])
        near = self._neighbour_means(degrees, "{} among its neighbours")
        return Block.joined([self.summaries, near, self._two_steps_away(near)])

    def table(self, has_meaning: bool) -> Table | None:
        """All the blocks. Trees add nothing to text that `has_meaning` and no other columns."""
        is_all_edge_columns = self.has_edge_columns and not self.steps.size
        is_native = self.is_table or is_all_edge_columns
        blocks = [] if is_all_edge_columns else [self.own]
        if self.has_real_edges:
            blocks.append(self.roles)
        if self.has_real_edges and not is_all_edge_columns:
            blocks += [self.around, self._two_steps_away(self.around), *self._along_direction()]
        if self.has_real_edges and is_native:  # where the columns say nothing, the community may
            blocks.append(_unnamed(self.edges.step(self.spectral[:, :_EIGENVECTORS])))
        if not any(block.names for block in blocks):
            return None
        whole = Block.joined(blocks)
        has_columns = self._table_columns is not None or self.has_edge_columns
        for_trees = has_columns or not has_meaning
        return Table(whole.values, whole.names, is_native, for_trees, rival="structure")

    @property
    def _is_all_in_table(self) -> bool:
        kinds = {type(step) for step in self.steps.steps.values()}
        return kinds <= {Measurements, Categories} and self.steps.matrix_width <= _NARROW_MATRIX

    @cached_property
    def _table_columns(self) -> Block | None:
        source = Source(self.graph.attributes, self.steps.scaling)
        blocks = []
        measurements = self.steps.step(Measurements)
        if measurements:
            wanted = np.ones(measurements.width, bool)
            wanted[: len(measurements.positions)] = self.steps.matrix_width <= _NARROW_MATRIX
            wanted[np.flatnonzero(wanted)[_MOST_MEASUREMENTS:]] = False
            numbers = measurements.where(wanted)
            blocks.append(
                Block.ranked(to_dense(numbers.read(source)), [*numbers.names(source.attributes)])
            )
        categories = self.steps.step(Categories)
        if categories:
            flags = categories.transform(source)
            commonest = np.argsort(-flags.sum(axis=0), kind="stable")[:_MOST_CATEGORY_VALUES]
            names = categories.names()
            blocks.append(
                Block.ranked(flags[:, commonest].toarray(), [names[i] for i in commonest])
            )
        filled = [block for block in blocks if block.names]
        return Block.joined(filled) if filled else None

    def _neighbour_means(self, block: Block, title: str) -> Block:
        spread = block.values[:, :_MOST_SPREAD].to(self.edges.device)
        return _titled(self.edges.neighbour_mean(spread), block, title)

    def _two_steps_away(self, near: Block) -> Block:
        far = self._neighbour_means(near, "{}")
        suffix = " among its neighbours"
        far.names = [name and name.removesuffix(suffix) + " two steps away" for name in far.names]
        return far

    def _along_direction(self) -> list[Block]:
        """The means of `own` over the nodes that each points to, and those that point to it."""
        links = directed_links(self.graph.edges, len(self.graph))
        if links is None:
            return []
        spread = self.own.values[:, : _MOST_SPREAD // 2]
        blocks = []
        for matrix, title in ((links, "{} where it points"), (links.T, "{} of what points to it")):
            sparse = Sparse.from_scipy(matrix.tocsr(), spread.device)
            blocks.append(
                _titled((sparse @ spread) / sparse.pointers.diff()[:, None], self.own, title)
            )
        return blocks


def _is_degree(name: str | None) -> bool:
    return str(name).startswith(("partners", "edges", "neighbours"))


def _unnamed(values: Tensor) -> Block:
    return Block.ranked(values.cpu().numpy(), [None] * values.shape[1])


def _titled(means: Tensor, of: Block, title: str) -> Block:
    names = [name and title.format(name) for name in of.names[: means.shape[1]]]
    return Block.ranked(means.cpu().numpy(), names)
