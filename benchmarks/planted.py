"""Graphs of any size with planted classes and skewed degrees, to check accuracy at scale."""

import numpy as np
import torch
from torch_geometric.data import Data


def planted_graph(
    nodes: int,
    edges: int,
    features: int = 128,
    classes: int = 10,
    homophily: float = 0.6,
    signal: float = 2.0,
    shift: int = 0,
    seed: int = 0,
) -> Data:
    """Edge ends are drawn with Pareto weights.

    With probability `homophily` an edge goes from class c to class c + `shift`, and otherwise
    anywhere. Features are unit noise around class means of length `signal`.
    """
    random = np.random.default_rng(seed)
    y = np.sort(random.integers(classes, size=nodes))
    mass = np.concatenate([[0], (random.pareto(2.0, nodes) + 1).cumsum()])
    bounds = mass[np.searchsorted(y, np.arange(classes + 1))]

    def draw(low: np.ndarray | float, high: np.ndarray | float) -> np.ndarray:
        return (np.searchsorted(mass, random.uniform(low, high, edges), "right") - 1).clip(
            0, nodes - 1
        )

    sources = draw(0, mass[-1])
    wanted = (y[sources] + shift) % classes
    targets = np.where(
        random.random(edges) < homophily,
        draw(bounds[wanted], bounds[wanted + 1]),
        draw(0, mass[-1]),
    )
    order = random.permutation(nodes)  # so that a node's number says nothing of its class
    y = y[np.argsort(order)]
    data = Data(
        edge_index=torch.from_numpy(order[np.stack([sources, targets])]),
        y=torch.from_numpy(y),
        num_nodes=nodes,
    )
    if features:
        means = random.standard_normal((classes, features), np.float32) * np.float32(
            signal / features**0.5
        )
        data.x = torch.from_numpy(random.standard_normal((nodes, features), np.float32) + means[y])
    return data


def planted_graphs(
    sizes: list[int], nodes: int = 70, neighbours: int = 8, noise: float = 0.25, seed: int = 0
) -> list[Data]:
    """`sizes[c]` graphs of class c. The classes are the same for every seed.

    Each is points scattered about its class's five landmarks, with x, y and a third attribute,
    linked to their nearest neighbours.
    """
    shapes = torch.randn(len(sizes), 5, 3, generator=torch.Generator().manual_seed(12345))
    generator, graphs = torch.Generator().manual_seed(seed), []
    for label, size in enumerate(sizes):
        for _ in range(size):
            count = nodes + int(
                torch.randint(-(nodes // 5), nodes // 5 + 1, (), generator=generator)
            )
            landmarks = shapes[label] + 2 * noise * torch.randn(5, 3, generator=generator)
            x = landmarks[torch.randint(5, (count,), generator=generator)] + noise * torch.randn(
                count, 3, generator=generator
            )
            near = (
                torch.cdist(x[:, :2], x[:, :2])
                .topk(min(neighbours + 1, count), largest=False)
                .indices[:, 1:]
            )
            edges = torch.stack(
                [torch.arange(count).repeat_interleave(near.shape[1]), near.flatten()]
            )
            graphs.append(Data(x=x, edge_index=edges, y=torch.tensor([label])))
    return graphs
