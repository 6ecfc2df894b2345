import json

import numpy as np
import pandas as pd
import pytest

import engine
from benchmarks.planted import planted_graph, planted_graphs
from engine import InputError
from engine.compare import plan
from engine.compare.run import METHODS, benchmark_steps
from engine.labelling.episodes import draw_from_every_class
from engine.longtail import rahnet
from tests.support.needs import QUICK_RAHNET


@pytest.fixture(scope="module")
def collection():
    return engine.load_graphs(planted_graphs([15] * 3, 6, 2, 0.08))


def test_every_node_method_learns():
    graph = planted_graph(150, 900, features=16, classes=5, homophily=0.85, signal=3)
    table = engine.benchmark(graph, runs=1, n_tasks=10, protocol="class-split").table
    assert table["method"].tolist() == list(METHODS["nodes"])
    edgeless = table["method"].str.startswith("ridge")
    assert (table["accuracy"][~edgeless] > 80).all(), table
    assert (table["accuracy"][edgeless] > 70).all(), table
    assert (table[["seconds", "memory_mb"]] > 0).all(axis=None)


def test_every_graph_method_learns(collection, monkeypatch):
    def quickly(self, recipe, *given, start=rahnet.RAHNet.__init__, **settings):
        pretraining = {"retriever_steps": 5} if recipe.startswith("paper") else {}
        start(self, recipe, *given, steps=60, members=1, **pretraining, **settings)

    monkeypatch.setattr(rahnet.RAHNet, "__init__", quickly)
    results = engine.benchmark(collection, runs=1, imbalance=4)
    assert results.table["method"].tolist() == list(METHODS["graphs"])
    # These classes lie in coordinates, which the subtree kernel does not read.
    assert (results.table["accuracy"][:-1] > 75).all(), results.table
    assert set(results.details) == {"weight-norms", "retrieval-shares", "tail-map"}


def test_rows_are_written_as_they_finish_and_a_failure_is_a_row(tmp_path, graph):
    out = tmp_path / "out.csv"
    steps = benchmark_steps(
        graph, "training-free,protonet,label-propagation", runs=2, n_tasks=10, out=out
    )
    assert [len(pd.read_csv(out)) for record in steps if record.partial] == [1, 2, 3]
    table = pd.read_csv(out).set_index("method")
    assert "class-split" in table.loc["protonet", "note"]
    assert table["accuracy"].isna().tolist() == [False, True, False]
    assert "| training-free |" in out.with_suffix(".md").read_text()
    assert json.loads(out.with_suffix(".json").read_text())["seeds"] == [0, 1]
    assert list(pd.read_csv(out.with_suffix(".per-class.csv")).columns) == [
        "class",
        "training-free",
        "label-propagation",
    ]


@pytest.mark.parametrize("name", plan.STUDIES)
def test_each_study_runs_and_its_variants_differ(name, graph, collection, write):
    study = plan.read_study(name)
    nodes = study.kind == "nodes"
    quick = (
        "epochs: 1\nwidths: [8, 8]"
        if nodes
        else "steps: 3\nretriever_steps: 1\nclassifier_steps: 2"
    )
    recipe = str(write("quick.yaml", f"extends: paper\n{quick}\n"))
    results = engine.benchmark(
        graph if nodes else collection,
        study=name,
        recipe=recipe,
        runs=1,
        n_tasks=5 if nodes else None,
    )
    assert results.table["note"].tolist() == [""] * len(study.variants)
    assert len({json.dumps(variant.settings) for variant in study.variants}) == len(study.variants)


def test_sharing_a_pretrained_retriever_changes_no_result(collection):
    def fitted(pretrained):
        model = engine.RAHNet("paper", **QUICK_RAHNET, retriever_steps=3)
        list(model.fit_steps(collection, None, pretrained))
        return model.predict(collection)

    shared = {}
    assert fitted(shared).equals(fitted(shared))
    assert len(shared) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "forest"}, "no method 'forest'"),
        ({"study": "rahnet-parts"}, "is for graphs"),
        ({"protocol": "x"}, "protocol"),
        ({"runs": 0}, "runs"),
        ({"methods": "gcn", "recipe": "paper"}, "Leave the recipe out"),
        ({"study": "cola-nodes", "protocol": "all-classes"}, "needs the class-split"),
    ],
)
def test_bad_requests(graph, options, message):
    with pytest.raises(InputError, match=message):
        engine.benchmark(graph, **options)


def test_a_recipe_without_a_study_is_the_recipe_of_the_default_method(graph, write):
    recipe = str(write("mine.yaml", "steps: 3\n"))
    results = engine.benchmark(graph, "cola", recipe=recipe, runs=1, n_tasks=5)
    assert results.setup["settings"]["cola"]["steps"] == 3
    assert (results.setup["measure"], results.setup["protocol"]) == ("accuracy", "all-classes")


def test_a_collection_refuses_the_shape_of_a_task(collection):
    with pytest.raises(InputError, match="no tasks"):
        engine.benchmark(collection, "forest", k_shot=1)


def test_results_replace_earlier_results_and_nothing_else(graph, write, tmp_path):
    def run(name):
        engine.benchmark(graph, "label-propagation", runs=1, n_tasks=5, out=tmp_path / name)

    own = write("net.json", '{"nodes": []}')
    with pytest.raises(InputError, match=r"overwrite .*net\.json"):
        run("net.csv")
    assert own.read_text() == '{"nodes": []}'
    run("scores.csv")
    run("scores.csv")


def test_every_class_counts_the_same_and_gives_at_most_half(graph):
    small = [node for node, name in graph.labels.items() if name == "0"][6:]
    uneven = graph.subgraph(np.flatnonzero(~np.isin(graph.ids, small)))
    episodes = draw_from_every_class(uneven, k_shot=10, n_query=50, n_tasks=2, seed=0)
    assert episodes.distinct.tolist() == [3, 10, 10, 10]
    assert not set(episodes.support[0].flat) & set(episodes.query[0].flat)
    results = engine.benchmark(uneven, "training-free", protocol="every-class", k_shot=10, runs=1)
    assert results.setup["measure"] == "balanced accuracy"
    assert results.table["accuracy"][0] == pytest.approx(results.per_class.mean().item())
