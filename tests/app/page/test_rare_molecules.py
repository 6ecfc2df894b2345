"""Molecules in the Rare classes tab, and answers that can be checked."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from app.tabs.datasets import adopt_model
from app.tabs.rare import why
from benchmarks.serving import Refused
from engine.data.molecules import chemistry
from engine.longtail.experiment import train_and_score
from engine.training.progress import finish
from tests.app.page.visitor import plain

QUICK = {"steps": 2, "members": 1, "classifier_steps": 2, "aligned_edges": 4}
SALT = "[Na+].[Cl-]"


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Alcohols and fewer amines on ten rings, and a last row that is no molecule."""
    rings = [f"C1{'C' * size}C1" for size in range(1, 11)]
    tails = {"O": "alcohol", "CO": "alcohol", "CCO": "alcohol", "CN": "amine"}
    rows = [(ring + tail, name) for ring in rings for tail, name in tails.items()]
    frame = pd.DataFrame([*rows, ("C1CC(", "")], columns=["smiles", "label"])
    path = tmp_path_factory.mktemp("molecules") / "rings.csv"
    frame.assign(note=[f"lot {row}" for row in frame.index]).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def model(table):
    return finish(train_and_score(engine.RAHNet(**QUICK), engine.load_graphs(table), None))


def show(visitor, path, model):
    dataset = visitor.workspace.dataset(visitor.load(path, tab="graphs"))
    adopt_model(visitor.workspace, dataset, visitor.workspace.add_model(model))
    visitor.send("graphs", "show")
    return visitor


@pytest.fixture
def chemist(visit, table, model):
    return show(visit(), table, model)


def download(visitor, what):
    visitor.send("graphs", f"export_{what}", fields={"format": ".csv"})
    return pd.read_csv(visitor.file, dtype={"id": str})


def listed(visitor):
    return re.findall(r'title="Graph (\w+)"[^>]*data-row="(\d+)"', visitor.shown["rare-gallery"])


def sums(visitor):
    """The cells of "Why this answer?", by class."""
    body = visitor.shown["rare-why"].split("<tbody>")[1].replace("−", "-")
    rows = [re.findall(r"<t[hd][ >].*?</t[hd]>", row) for row in body.split("<tr>")[1:]]
    return {plain(row[0]): [plain(cell) for cell in row[1:]] for row in rows}


def test_molecules_are_drawn_as_formulas_and_an_unreadable_one_is_named(chemist):
    assert all(each["svg"].startswith("<svg") for each in chemist.figures("rare-evidence"))
    assert "color-mix(in srgb, #0000FF" in chemist.shown["rare-gallery"]  # nitrogen
    assert "(rows 42)" in " ".join(map(str, chemist.shown.values()))
    chemist.send("graphs", "gallery", name="unlabelled")
    assert "not a molecule that RDKit can read" in chemist.text("rare-why")


def test_two_classes_have_the_models_ranking_scores_and_a_named_split(chemist, model):
    summary, precision = chemist.text("rare-summary"), "average precision of 'amine', %"
    assert f"{model.scores['AUC, %']:.1f}% AUC" in summary
    assert f"{model.scores[precision]:.1f}% average precision for amine" in summary
    assert "split by scaffold" in summary


def test_the_ranked_list_is_clickable_and_in_the_order_of_its_download(chemist):
    chemist.send("graphs", "view", name="ranked")
    ranked, on_page = download(chemist, "ranked"), listed(chemist)
    assert ranked["P(amine) at training rates"].dropna().is_monotonic_decreasing
    assert ranked["rank"].tolist() == list(range(1, 42))
    assert (ranked["note"] == "lot " + ranked["id"]).all()
    assert [graph for graph, _ in on_page] == ranked["id"][~ranked["seen_in_training"]].tolist()[:6]
    chemist.send("graphs", "graph", row=on_page[-1][1])
    assert f"Graph {on_page[-1][0]} is predicted" in chemist.text("rare-why")


def test_the_answer_adds_up_and_agrees_with_the_cards_and_the_downloads(chemist):
    graph, cards = listed(chemist)[0][0], chemist.figures("rare-evidence")[1:]
    exported = download(chemist, "classes").set_index("id").loc[graph]
    voters = download(chemist, "retrieved").query("id == @graph")
    assert len(voters) == len(cards)
    for name, (*parts, total, _, _) in sums(chemist).items():
        assert sum(float(part.split()[0]) for part in parts) == pytest.approx(float(total))
        own = [card["notes"][1] for card in cards if card["title"].endswith(name)]
        vote = sum(int(re.search(r"vote (\d+)%", note)[1]) for note in own)
        assert f"({vote}%)" in parts[1]
        assert abs(vote - 100 * voters["vote"][voters["match_label"] == name].sum()) <= 1
    columns = ("P(amine) if classes were equally common", "P(amine) at training rates")
    assert sums(chemist)["amine"][-2:] == [why.chance(exported[column]) for column in columns]


def test_a_typed_molecule_is_classified_and_flagged_if_unfamiliar(chemist):
    chemist.send("graphs", "classify_typed", fields={"smiles": "C1CCCC1CO"})
    assert "Your molecule is predicted alcohol" in chemist.text("rare-why")
    assert "Unlike" not in chemist.text("rare-why")
    chemist.send("graphs", "classify_typed", fields={"smiles": f" {SALT} "})
    assert "Unlike the training graphs" in chemist.text("rare-why")
    with pytest.raises(Refused, match="not a SMILES"):
        chemist.send("graphs", "classify_typed", fields={"smiles": "aspirin"})
    chemist.send("graphs", "graph", row=listed(chemist)[0][1])
    assert "Your molecule" not in chemist.text("rare-why")


@pytest.mark.parametrize("assays", [["herg"], ["herg", "ames"]])
def test_new_molecules_keep_their_other_assays_and_their_flag(chemist, tmp_path, assays):
    new = pd.DataFrame({"smiles": ["C1CCCC1CO", SALT, "C1CCCC1CN"]})
    new.assign(**dict.fromkeys(assays, (0, 1, 0))).to_csv(tmp_path / "new.csv", index=False)
    chemist.send("graphs", "classify", str(tmp_path / "new.csv"), None)
    chemist.send("graphs", "view", name="unfamiliar")
    assert [graph for graph, _ in listed(chemist)] == ["1"]
    exported = download(chemist, "classes")
    assert exported["warning"].notna().tolist() == [False, True, False]
    assert exported[["smiles", "herg"]].values.tolist()[1] == [SALT, 1]
    assert len(chemist.workspace.uploads()) == 2


def test_an_sdf_file_is_classified_and_exported_with_its_smiles_and_fields(chemist, tmp_path):
    chem = chemistry()
    molecule = chem.MolFromSmiles("NCC1CCCC1")
    molecule.SetProp("batch", "B-7")
    with chem.SDWriter(str(tmp_path / "new.sdf")) as writer:
        writer.write(molecule)
    chemist.send("graphs", "classify", str(tmp_path / "new.sdf"), None)
    (exported,) = download(chemist, "ranked").values.tolist()
    assert {"amine", "NCC1CCCC1", "B-7"} <= set(exported)


def test_a_collection_without_labels_opens_and_points_to_labelling(visit, write):
    visitor = visit()
    visitor.load(write("bare.csv", "smiles\nCCO\nCCN\nc1ccccc1\n"), tab="graphs")
    assert "label a few graphs there" in visitor.text("rare-plan")
    assert visitor.shown["rare-plan"].count("<svg") == 3
    with pytest.raises(Refused, match=r"Label some of bare\.csv in the tab"):
        visitor.train("graphs")


@pytest.mark.parametrize(
    ("names", "said"), [(("alcohol", "amine"), "Scored on 36 other"), (("OH", "NH"), "Not scored")]
)
def test_a_model_is_never_scored_on_the_labels_that_it_was_given(visit, table, names, said):
    graphs = engine.load_graphs(table)
    labels = {"0": names[0], "5": names[0], "3": names[1], "7": names[1]}
    model = engine.RAHNet(**QUICK).fit(replace(graphs, labels=labels))
    model.experiment = {"own labels": labels, "collection": graphs.fingerprint()}
    visitor = show(visit(), table, model)
    assert said in visitor.text("rare-summary")
    assert "learnt from your 4 labels" in visitor.text("rare-summary")
    visitor.send("graphs", "gallery", name="yours")
    assert "the model was trained on it" in visitor.figures("rare-evidence")[0]["notes"]
    assert set(download(visitor, "classes").query("seen_in_training")["id"]) == set(labels)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.floats(-20, 20), min_size=1, max_size=12))
def test_rounded_parts_stay_close_and_keep_their_sum(values):
    rounded = why._rounded_to_add_up(np.array(values), 2)
    assert np.abs(rounded - values).max() < 0.0101
    assert abs(rounded.sum() - sum(values)) < 0.0051
