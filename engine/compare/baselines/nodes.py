"""What COLA is compared with. They share its encoder, features, trainer and tasks."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from engine.data.graph import Graph
from engine.features.pipeline import Features
from engine.fewshot.cola import or_structure
from engine.fewshot.encoder import GCN, GraphInput
from engine.fewshot.meta_tasks import gather
from engine.fewshot.space import Smoother
from engine.labelling.episodes import Episodes, draw_episodes
from engine.numerics.sparse import Sparse
from engine.training.progress import Progress, Steps, in_turn
from engine.training.trainer import Trainer

_BLOCK = 2**23  # activations at a time, where each task has a model of its own
_CONTRAST_NODES = 1024  # GRACE's loss is quadratic in the nodes, so each step takes a sample


def graph_input(graph: Graph, device: torch.device) -> GraphInput:
    x = or_structure(Features("adaptive").fit_transform(graph.attributes), graph, device)
    return GraphInput(x, graph.adjacency, device)


def _blocks(source: GraphInput, episodes: Episodes, width: int) -> list[tuple[Tensor, Tensor]]:
    size = max(1, _BLOCK // (max(source.x.shape) * width))
    parts = (
        torch.from_numpy(rows).to(source.x.device).split(size)
        for rows in (episodes.support, episodes.query)
    )
    return list(zip(*parts))


def _at(scores: Tensor, rows: Tensor) -> Tensor:
    """Of scores [nodes, tasks, ways], each task's own rows [tasks, ways, count]."""
    tasks = torch.arange(len(rows), device=rows.device)[:, None, None]
    return gather(scores.flatten(0, 1), rows * len(rows) + tasks)


def label_propagation(source: GraphInput, episodes: Episodes) -> Steps[np.ndarray]:
    """Zhou et al. 2004, with each class's total scaled to 1 so that a hub among the labels does not win."""
    smoother, ways = Smoother(source), []
    blocks = _blocks(source, episodes, episodes.support.shape[1])
    for done, (support, query) in enumerate(blocks, 1):
        seeds = torch.zeros(source.size, support[..., 0].numel(), device=support.device)
        spread = smoother.page_rank(seeds.scatter_(0, support.flatten(0, 1).T, 1), 0.1, 30)
        ways.append(_at((spread / spread.sum(0)).unflatten(1, support.shape[:2]), query).argmax(3))
        yield Progress("Propagating labels", done, len(blocks))
    return torch.cat(ways).cpu().numpy()


def supervised_gcn(source: GraphInput, episodes: Episodes) -> Steps[np.ndarray]:
    """A two-layer GCN for each task, trained on its support set with Kipf and Welling's settings."""
    ways = yield from in_turn(
        [_gcn_block(source, *block, 16) for block in _blocks(source, episodes, 16)]
    )
    return torch.cat(ways).cpu().numpy()


def _gcn_block(source: GraphInput, support: Tensor, query: Tensor, width: int) -> Steps[Tensor]:
    (tasks, ways, shots), features, device = support.shape, source.x.shape[1], support.device
    first = nn.Parameter(
        torch.randn(features, tasks * width, device=device) * (2 / (features + width)) ** 0.5
    )
    second = nn.Parameter(
        torch.randn(tasks, width, ways, device=device) * (2 / (width + ways)) ** 0.5
    )
    values, y = (
        source.normalised(),
        torch.arange(ways, device=device).repeat_interleave(shots).repeat(tasks),
    )

    def scores(training: bool) -> Tensor:
        h = source.edges.times(source.x @ first, values).relu().unflatten(1, (tasks, width))
        if training:  # one dropout mask serves all tasks
            h = h * F.dropout(torch.ones_like(h[:, :1]), 0.5)
        return source.edges.times(
            torch.einsum("ntw,twc->ntc", h, second).flatten(1), values
        ).unflatten(1, (tasks, ways))

    def losses() -> dict[str, Tensor]:
        return {"loss": tasks * F.cross_entropy(_at(scores(True), support).flatten(0, 2), y)}

    yield from Trainer([first, second], losses, 0.02, 5e-4).run("Training a GCN for each task", 60)
    with torch.no_grad():
        return _at(scores(False), query).argmax(3)


def protonet(
    source: GraphInput, graph: Graph, episodes: Episodes, classes: np.ndarray, seed: int
) -> Steps[np.ndarray]:
    """Prototypical networks (Snell et al. 2017) on a GCN, meta-trained on `classes` alone."""
    device, steps = (
        source.x.device,
        40,
    )  # with so few training classes, longer training only fits them
    ways, shots = min(episodes.support.shape[1], len(classes)), episodes.support.shape[2]
    lessons = draw_episodes(graph, ways, shots, 10, 8 * steps, seed, classes)
    lesson = (
        torch.from_numpy(np.concatenate([lessons.support, lessons.query], 2))
        .to(device)
        .unflatten(0, (steps, -1))
    )
    current = lesson[0].clone()
    encoder = GCN(source.x.shape[1], [256, 256], dropout=0.2).to(device)

    def scores(support: Tensor, query: Tensor) -> Tensor:
        z = F.normalize(encoder(source), dim=1)
        centres = gather(z, support).mean(2)
        return 2 * gather(z, query.flatten(1)) @ centres.mT - centres.square().sum(2)[:, None]

    def losses() -> dict[str, Tensor]:
        logits = 5 * scores(current[..., :shots], current[..., shots:])
        y = torch.arange(ways, device=device).repeat_interleave(current.shape[2] - shots)
        return {"loss": F.cross_entropy(logits.flatten(0, 1), y.repeat(len(logits)))}

    trainer = Trainer(encoder.parameters(), losses, 3e-4, 5e-4)
    yield from trainer.run(
        "Meta-training ProtoNet", steps, before=lambda step: current.copy_(lesson[step])
    )
    encoder.eval()
    with torch.no_grad():
        tasks = (torch.from_numpy(rows).to(device) for rows in (episodes.support, episodes.query))
        return scores(*tasks).argmax(2).view(episodes.query.shape).cpu().numpy()


def grace_loss(a: Tensor, b: Tensor, temperature: float) -> Tensor:
    """InfoNCE between two views of the same nodes, with negatives from both (Zhu et al. 2020)."""
    z = F.normalize(torch.cat([a, b]), dim=1)
    logits = (z @ z.T / temperature).fill_diagonal_(-torch.inf)
    return F.cross_entropy(logits, torch.arange(len(z), device=z.device).roll(len(a)))


def grace(source: GraphInput) -> Steps[Tensor]:
    device = source.x.device
    encoder = GCN(source.x.shape[1], [256, 128]).to(device)
    head = nn.Sequential(nn.Linear(128, 128), nn.ELU(), nn.Linear(128, 128)).to(device)
    rows = torch.zeros(min(source.size, _CONTRAST_NODES), dtype=torch.long, device=device)

    def losses() -> dict[str, Tensor]:
        views = (head(gather(encoder(source, *drops), rows)) for drops in ((0.3, 0.4), (0.4, 0.5)))
        return {"loss": grace_loss(*views, temperature=0.7)}  # type: ignore[misc]

    trainer = Trainer([*encoder.parameters(), *head.parameters()], losses, 5e-4, 1e-5)
    yield from trainer.run(
        "Training GRACE", 100, before=lambda _: rows.copy_(torch.randperm(source.size)[: len(rows)])
    )
    with torch.no_grad():
        return F.normalize(encoder.eval()(source), dim=1)


def sugrl(source: GraphInput) -> Steps[Tensor]:
    """Mo et al. 2022: an MLP's embedding is the anchor, and its two positives are a GCN step and the mean of
    five sampled neighbours. Shuffled anchors are the negatives of two triplet losses and an upper bound."""
    device, size, edges = source.x.device, source.size, source.edges
    weight = nn.Parameter(
        nn.init.xavier_uniform_(torch.empty(source.x.shape[1], 128, device=device))
    )
    values, starts, counts = (
        source.normalised(),
        edges.pointers[:-1, None],
        edges.pointers.diff()[:, None],
    )
    shuffled = torch.zeros(size, dtype=torch.long, device=device)

    def anchors(x: Tensor | Sparse, drop: float) -> Tensor:
        return x @ (weight * F.dropout(torch.ones_like(weight[:, :1]), drop))

    def losses() -> dict[str, Tensor]:
        h = anchors(source.x, 0.2)
        picks = starts + (torch.rand(size, 5, device=device) * counts).long().minimum(counts - 1)
        positives = edges.times(h, values), gather(h, edges.columns[picks].long()).mean(1)
        apart = F.pairwise_distance(h, gather(h, shuffled))
        near = [F.pairwise_distance(h, positive) for positive in positives]
        triplets = sum((distance - apart + 0.8).relu().mean() for distance in near)
        return {"loss": 10 * triplets + (apart - near[0].detach() - 1.2).relu().mean()}

    trainer = Trainer([weight], losses, 5e-3, 1e-4)
    yield from trainer.run(
        "Training SUGRL", 100, before=lambda _: torch.randperm(size, out=shuffled)
    )
    with torch.no_grad():
        return F.normalize(edges.times(edges.times(anchors(source.x, 0), values), values), dim=1)
