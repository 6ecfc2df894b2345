import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import engine
from benchmarks.planted import planted_graph
from engine import InputError
from engine.api.saved_models import ready_folder
from engine.longtail.experiment import held_out
from engine.store import checkpoint


def test_a_loaded_cola_gives_the_same_answers(tmp_path, graph, cola):
    cola.save(tmp_path / "m")
    assert sorted(path.suffix for path in (tmp_path / "m").iterdir()) == [
        ".json",
        ".md",
        ".safetensors",
    ]
    assert torch.equal(engine.load_model(tmp_path / "m", "cpu").embed(graph), cola.embed(graph))


def test_a_model_keeps_its_vocabulary_and_categories(tmp_path, write):
    nodes = write(
        "n.csv",
        "id,age,city,about\n"
        + "".join(f"{i},{i % 5},c{i % 3},likes red number w{i % 4} and x{i}\n" for i in range(30)),
    )
    graph = engine.load_graph(write("e.csv", "source,target\n0,1\n1,2\n"), nodes)
    model = engine.COLA(steps=3, device="cpu", sentence_model="none").fit(graph)
    model.save(tmp_path / "m")
    assert torch.equal(engine.load_model(tmp_path / "m", "cpu").embed(graph), model.embed(graph))


def test_a_loaded_rahnet_gives_the_same_answers(tmp_path, rahnet, parts):
    rahnet.save(tmp_path / "m")
    loaded = engine.load_model(tmp_path / "m", "cpu")
    assert loaded.predict(parts[1]).equals(rahnet.predict(parts[1]))
    assert loaded.retrieve(parts[0]).equals(rahnet.retrieve(parts[0]))
    assert "contains its training graphs" in (tmp_path / "m" / "README.md").read_text()


def test_the_ready_models_score_what_their_cards_say():
    cola, rahnet = (
        engine.load_model(ready_folder(name), "cpu") for name in ("Digits", "Digit graphs")
    )
    scores = (
        engine.evaluate_nodes(engine.Labeler("Digits", cola), 10, 5).mean,
        engine.evaluate_graphs(
            rahnet, held_out(rahnet, engine.load_graphs("Digit graphs"))
        ).balanced_accuracy,
    )
    assert scores == pytest.approx(
        [next(iter(model.scores.values())) for model in (cola, rahnet)], abs=0.6
    )


def edit(folder, **changes):
    (folder / "config.json").write_text(
        json.dumps(json.loads((folder / "config.json").read_text()) | changes)
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: next(folder.glob("*.safetensors")).write_bytes(b"cut"), "damaged"),
        (lambda folder: next(folder.glob("*.safetensors")).unlink(), "damaged"),
        (lambda folder: (folder / "config.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "config.json").unlink(), "no model"),
        (lambda folder: edit(folder, format=99), "Upgrade"),
        (lambda folder: edit(folder, features={}), "damaged"),
        (lambda folder: edit(folder, method="RAHNet"), "setting"),
        (lambda folder: edit(folder, sha256="../../x"), "damaged"),
    ],
)
def test_a_damaged_checkpoint_says_so(tmp_path, cola, damage, message):
    cola.save(tmp_path / "m")
    damage(tmp_path / "m")
    with pytest.raises(InputError, match=message):
        engine.load_model(tmp_path / "m")


def test_data_that_does_not_fit(cola, rahnet, graph):
    with pytest.raises(InputError, match="trained on 24 features a row, and this data has 5"):
        cola.embed(planted_graph(20, 40, features=5))
    with pytest.raises(InputError, match="trained on 3 features"):
        rahnet.predict([planted_graph(20, 40, features=5).update({"y": 0})])
    with pytest.raises(InputError, match="cannot label nodes"):
        engine.Labeler(graph, rahnet)


def test_saving_never_overwrites_other_files(write, cola):
    with pytest.raises(InputError, match="something other"):
        cola.save(write("project/README.md", "mine").parent)


@pytest.mark.parametrize("existing", [False, True])
@pytest.mark.parametrize("writes", range(3))
def test_a_disk_that_fills_while_saving_leaves_the_old_model_or_the_new(
    tmp_path, monkeypatch, cola, rahnet, existing, writes
):
    folder, done = tmp_path / "m", []
    if existing:
        cola.save(folder)

    def fsync(descriptor):
        done.append(descriptor)
        if len(done) > writes:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="space"):
        rahnet.save(folder)
    assert (
        type(engine.load_model(folder)) is type(rahnet if writes == 2 else cola)
        if existing
        else not folder.exists()
    )


def test_a_process_killed_at_each_step_of_saving_leaves_a_whole_model(tmp_path, cola):
    """Each child is killed just before another of the renames that a save makes."""
    script = """
import os, signal, sys, engine, pathlib
from engine.api.saved_models import ready_folder
model, rename = engine.load_model(ready_folder("Digit graphs")), pathlib.Path.replace
die = lambda: os.kill(os.getpid(), signal.SIGKILL)
for step, folder in enumerate(sys.argv[1:]):
    if not os.fork():
        left = iter(range(step, -1, -1))
        pathlib.Path.replace = lambda *paths: rename(*paths) if next(left) else die()
        model.save(folder)
        os._exit(0)
    print(os.wait()[1], flush=True)
"""
    folders = [tmp_path / str(step) for step in range(3)]
    for folder in folders:
        cola.save(folder)
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    ended = subprocess.run(
        [sys.executable, "-c", script, *folders],
        cwd=Path(engine.__file__).parents[1],
        env=environment,
        capture_output=True,
        check=True,
    )
    assert ended.stdout.split() == [b"%d" % signal.SIGKILL] * 3
    assert [checkpoint.read_config(folder)["method"] for folder in folders] == [
        "COLA",
        "COLA",
        "RAHNet",
    ]
    assert [type(engine.load_model(folder)).__name__ for folder in folders] == [
        "COLA",
        "COLA",
        "RAHNet",
    ]


def test_a_setting_that_a_checkpoint_lacks_takes_its_default(tmp_path, cola, graph):
    cola.save(tmp_path / "m")
    settings = cola.settings.model_dump(exclude={"extra_negatives"})
    edit(tmp_path / "m", settings=settings)
    assert torch.equal(engine.load_model(tmp_path / "m", "cpu").embed(graph), cola.embed(graph))


def test_a_featureless_model_does_not_suit_a_graph_with_columns(write):
    edges = write("e.csv", "source,target\na,b\nb,c\nc,a\n")
    model = engine.COLA(steps=1).fit(edges)
    model.check_fits(engine.load_graph(edges))
    with pytest.raises(InputError, match="without features"):
        model.check_fits(engine.load_graph(edges, write("n.csv", "id,age\na,1.5\nb,2.5\nc,4\n")))
