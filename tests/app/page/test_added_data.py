import pandas as pd
import pytest

from app.state import archive, salvage, shared
from benchmarks.serving import Refused


@pytest.fixture
def month(tmp_path):
    """Two new people, who write to p0 and p1."""
    (tmp_path / "more.csv").write_text("source,target\nq1,p0\nq2,p1\nq1,q2\n")
    (tmp_path / "hires.csv").write_text(
        "id;age;pay;hours;name;office\nq1;1;2;3;Ana;Oslo\nq2;0;1;0;Bo;Rome\n"
    )
    return str(tmp_path / "more.csv"), str(tmp_path / "hires.csv")


def shown(visitor):
    return visitor.workspace.dataset(visitor.dataset())


def predictions(visitor):
    visitor.send("nodes", "export_predictions", fields={"format": ".csv"})
    return pd.read_csv(visitor.file, dtype=str).set_index("id")["label"]


def test_labels_checks_and_the_model_carry_over(labelled, month, visit, tmp_path):
    labelled.train("nodes", changes="steps: 2")
    labelled.send("nodes", "mode", to="check")
    labelled.label("sales")
    record, before = labelled.workspace.labels(shown(labelled)), predictions(labelled)
    archive.write(labelled.workspace, tmp_path / "old.zip")

    labelled.send("nodes", "add_data", *month)
    assert labelled.workspace.labels(shown(labelled)) == record
    assert "cola-staff-1" in labelled.text("map-key")
    after = predictions(labelled)
    moved = before.index[before != after[before.index]]
    assert f"2 new nodes. {len(moved)} earlier node" in labelled.text("changes")
    labelled.send("nodes", "export_changes", fields={"format": ".csv"})
    changes = pd.read_csv(labelled.file).set_index("id")
    assert changes["label"].to_dict() == after[["q1", "q2", *moved]].to_dict()

    assert not archive.merge(tmp_path / "old.zip", labelled.workspace).datasets
    archive.write(labelled.workspace, tmp_path / "new.zip")
    other = visit()
    archive.merge(tmp_path / "new.zip", other.workspace)
    other.choose(labelled.dataset())
    assert predictions(other).equals(after)
    found = salvage.index(b"", other.workspace.folder).datasets[other.dataset()]
    assert found.added == shown(other).added


def test_refused_tables_change_nothing(labelled, month, staff, tmp_path):
    def files():
        paths = labelled.workspace.folder.rglob("[!.]*")
        return {path: path.is_file() and path.read_bytes() for path in paths}

    (tmp_path / "no-ids.csv").write_text("age,pay\n1.5,2.5\n0.5,1.5\n")
    (tmp_path / "empty.csv").write_text("")
    before = files()
    for edges, nodes in [
        (None, None),
        (str(staff[0]), None),
        (month[0], str(tmp_path / "no-ids.csv")),
        (str(tmp_path / "empty.csv"), month[1]),
    ]:
        with pytest.raises(Refused):
            labelled.send("nodes", "add_data", edges, nodes)
        assert files() == before


def test_more_rows_of_a_table_without_ids_count_on_and_bring_their_labels(visit, tmp_path):
    def write(name, rows):
        lines = [f"{row % 2 + row / 100},{row % 2 - row / 70},{label}" for row, label in rows]
        (tmp_path / name).write_text("\n".join(["width,height,label", *lines]))
        return tmp_path / name

    person = visit()
    person.load(write("may.csv", enumerate(["a", "b", "a", "b", *[""] * 26])))
    before = dict(person.labels)
    june = write("june.csv", enumerate(["", "b", "", ""], start=30))
    person.send("nodes", "add_data", None, str(june))
    ids = shared.data(shown(person)).ids
    assert len(ids) == 34
    assert person.labels == before | {ids[31]: "b"}
