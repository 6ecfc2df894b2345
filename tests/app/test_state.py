import errno
import json
import os
import time
import zipfile

import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.figures import scores
from app.figures.node_map import node_map
from app.figures.theme import colour
from app.state import labelling, shared, store
from app.state.cache import Cache
from app.state.records import Labels
from app.state.workspace import Workspace
from app.tabs.nodes import actions, paint
from app.tabs.nodes.bench import Bench
from app.tabs.nodes.desk import desk
from app.tabs.rare.inspection import inspect
from app.widgets.markup import tag
from engine import InputError
from engine.core import files, limits

NAMES = st.sampled_from("abc")
EDITS = st.one_of(
    st.tuples(
        st.just(labelling.label), st.dictionaries(st.sampled_from("1234"), st.none() | NAMES)
    ),
    st.tuples(st.just(labelling.replace), st.dictionaries(st.sampled_from("1234"), NAMES)),
    st.tuples(st.just(labelling.rename), NAMES, st.none() | NAMES),
)


@given(edits=st.lists(EDITS, max_size=8))
def test_undo_and_redo_retrace_any_edits(edits):
    states = [Labels()]
    for edit, *arguments in edits:
        if edit is not labelling.rename or arguments[0] in states[-1].classes:
            states += [record] if (record := edit(states[-1], *arguments)) is not states[-1] else []
    record = states[-1]
    for step, expected in [
        *((labelling.undo, s) for s in states[-2::-1]),
        *((labelling.redo, s) for s in states[1:]),
    ]:
        record = step(record)
        assert (record.labels, record.classes) == (expected.labels, expected.classes)
        assert set(record.labels.values()) <= set(record.classes)


def test_a_class_keeps_its_colour_through_a_rename_and_a_merge():
    record = labelling.rename(labelling.label(Labels(), {"1": "a", "2": "b", "3": "c"}), "b", "z")
    record = labelling.rename(record, "a", "c")
    assert (record.classes, record.labels) == ({"z": 1, "c": 2}, {"1": "c", "2": "z", "3": "c"})
    assert len({colour(slot) for slot in range(100)}) == 100


@pytest.fixture
def workspace(write, cola):
    space = store.get(store.new_id())
    edges, nodes = (
        write("e.csv", "source,target\na,b\nc,d\n"),
        write("n.csv", "id,label\na,x\nb,\nc,\nd,\n"),
    )
    dataset = space.upload("nodes", {"source": str(edges), "nodes": str(nodes)})
    space.save_labels(dataset, labelling.label(space.labels(dataset), {"c": "y"}))
    space.add_model(cola)
    return space


def contents(space):
    dataset = space.current("nodes")
    return (
        shared.data(dataset).ids,
        space.labels(dataset).labels,
        labelling.undo(space.labels(dataset)).labels,
        list(space.models()),
    )


EXPECTED = (list("abcd"), {"a": "x", "c": "y"}, {"a": "x"}, ["cola-graph-1"])


def test_a_workspace_comes_back_from_disk_and_from_its_file(workspace, tmp_path):
    assert contents(Workspace(workspace.folder)) == EXPECTED
    files.pack(workspace.folder, tmp_path / "w.zip")
    store.merge_archive(tmp_path / "w.zip", elsewhere := store.get(store.new_id()))
    assert contents(elsewhere) == EXPECTED


def test_opening_a_workspace_file_loses_no_label(tmp_path):
    theirs, mine = (store.get(store.new_id()) for _ in range(2))
    for space, name in ((theirs, "1"), (mine, "2")):
        space.save_labels(space.dataset("Digits"), labelling.label(Labels(), {name: name}))
    files.pack(theirs.folder, tmp_path / "w.zip")
    store.merge_archive(tmp_path / "w.zip", mine)
    record = mine.labels(mine.dataset("Digits"))
    assert (record.labels, labelling.undo(record).labels) == ({"1": "1"}, {"2": "2"})


@pytest.mark.parametrize(
    "index",
    [
        {"format": 2},
        {"format": 1, "datasets": {"../x": {}}},
        {
            "format": 1,
            "datasets": {
                "u": {
                    "key": "u",
                    "title": "",
                    "kind": "nodes",
                    "files": {"source": "../../../e.csv"},
                }
            },
        },
    ],
)
def test_a_workspace_file_from_the_future_or_with_paths_is_refused(workspace, tmp_path, index):
    with zipfile.ZipFile(tmp_path / "w.zip", "w") as archive:
        archive.writestr("workspace.json", json.dumps(index))
    with pytest.raises(InputError):
        store.merge_archive(tmp_path / "w.zip", workspace)
    assert contents(workspace) == EXPECTED


def test_a_bad_upload_leaves_what_was_loaded(workspace, write):
    with pytest.raises(InputError, match="negative"):
        workspace.upload(
            "nodes", {"source": str(write("bad.csv", "source,target,weight\na,b,-1\n"))}
        )
    assert contents(workspace) == EXPECTED
    assert len(list((workspace.folder / "uploads").iterdir())) == 1


def test_a_full_disk_acknowledges_nothing_and_loses_nothing(workspace, monkeypatch, cola):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="space"):
        actions.act(
            Bench(workspace, workspace.current("nodes")),
            {"act": "label", "row": 1, "name": "x", "fields": {}},
        )
    with pytest.raises(OSError, match="space"):
        workspace.add_model(cola)
    assert contents(workspace) == contents(Workspace(workspace.folder)) == EXPECTED


@pytest.mark.parametrize("hosted", [True, False])
def test_idle_workspaces_leave_memory_and_only_hosted_ones_expire(monkeypatch, hosted):
    monkeypatch.setenv("GRAPHSHOT_HOSTED", "1" if hosted else "")
    monkeypatch.setattr(limits, "IDLE_MINUTES", 0)
    old, fresh = store.new_id(), store.new_id()
    for key in (old, fresh):
        store.get(key).make_current(store.get(key).dataset("Digits"))
        store.get(key).transient["kept"] = True
    os.utime(store.root() / old, (0, time.time() - 86_400 * (limits.HOSTED_WORKSPACE_DAYS + 1)))
    store.sweep()
    assert ((store.root() / old).exists(), (store.root() / fresh).exists()) == (not hosted, True)
    assert store.get(fresh).transient == {}


def test_the_cache_shares_and_is_bounded():
    cache, made = Cache(room=50), []
    for key in [*range(10), 9, 5, 0]:
        cache.get(key, lambda key=key: made.append(key) or [key], lambda value: 10)
    assert made == [*range(10), 0]


def test_a_sampled_map_shows_every_labelled_and_suggested_node(monkeypatch):
    monkeypatch.setitem(limits.SIZES, "nodes drawn on a map", (50, 50))
    monkeypatch.setattr(shared, "CACHE", Cache(10**9))
    space = store.get(store.new_id())
    bench = Bench(
        space,
        space.dataset("Digits"),
        labelling.label(Labels(), {str(row): str(row) for row in range(10)}),
    )
    painted = paint.paint(bench)
    assert (len(painted["shades"]), painted["given"]["customdata"]) == (50, list(range(10)))
    assert set(painted["rings"]["customdata"]) == set(bench.queue)
    assert "A sample of 50 of the 1,797" in paint.key(bench)
    assert "rough estimate" not in desk(bench)


def test_figures_are_valid_plotly():
    space = store.get(store.new_id())
    found = inspect(space.dataset("Digit graphs"), space.model_for(space.dataset("Digit graphs")))
    figures = [
        node_map(Bench(space, space.dataset("Digits")).scene),
        scores.confusion(found.scores.confusion),
        *found.figures(),
        *found.evidence(0),
    ]
    assert all(go.Figure(each["data"], each["layout"]).data for each in figures)


def test_a_plain_string_is_never_markup():
    assert (
        tag("p", "<b>${x}", title='"{{y}}')
        == '<p title="&#34;&#123;&#123;y&#125;&#125;">&#60;b&#62;&#36;&#123;x&#125;</p>'
    )
