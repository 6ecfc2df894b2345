"""Weisfeiler-Lehman subtree counts (Shervashidze et al. 2011), hashed.

On a molecule these are its circular substructures, as in a Morgan fingerprint.
"""

import numpy as np
import scipy.sparse as sp

from engine.longtail.batch import Encoded

# SplitMix64's finaliser, which spreads any change over all 64 bits
_SHIFTS = (30, 27, 31)
_MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 1)


def subtree_counts(
    graphs: Encoded, node_flags: np.ndarray, edge_flags: np.ndarray, depth: int, bins: int
) -> sp.csr_array:
    """[graphs, bins], how often each subtree of up to `depth` hops occurs in each graph.

        colour_0(v) = hash(the type of v)
        colour_t(v) = hash(colour_{t−1}(v), the multiset of (colour_{t−1}(u), the type of uv))

    Args:
        graphs: The graphs.
        node_flags: [features], true for the columns that make up a node's type.
        edge_flags: [edge features], likewise.
        depth: Rounds of refinement.
        bins: The number of columns that colours are hashed into.
    """
    ends = graphs.ends()
    sources, targets = ends.ravel(), ends[::-1].ravel()
    edge_types = np.tile(_types(graphs.edge_x[:, edge_flags]), 2)
    colours = [_types(graphs.x[:, node_flags])]
    for _ in range(depth):
        # A sum of hashes does not depend on the order of the neighbours.
        around = np.zeros_like(colours[-1])
        np.add.at(around, targets, _mixed(_mixed(colours[-1])[sources] + edge_types))
        colours.append(_mixed(_mixed(~colours[-1]) + around))
    columns = (np.concatenate(colours) % np.uint64(bins)).astype(np.int64)
    rows = np.tile(graphs.owners(), depth + 1)
    ones = np.ones(len(rows), np.float32)
    return sp.csr_array((ones, (rows, columns)), shape=(len(graphs), bins))


def _types(flags: np.ndarray) -> np.ndarray:
    """A hash of each row of `flags`."""
    of_column = _mixed(np.arange(1, flags.shape[1] + 1, dtype=np.uint64))
    return _mixed((flags != 0).astype(np.uint64) @ of_column + np.uint64(1))


def _mixed(values: np.ndarray) -> np.ndarray:
    for shift, multiplier in zip(_SHIFTS, _MULTIPLIERS):
        values = (values ^ (values >> np.uint64(shift))) * np.uint64(multiplier)
    return values
