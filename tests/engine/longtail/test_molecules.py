"""Molecules: reading, splitting, drawing, and what a model of them says."""

import gzip
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

import engine
from engine import InputError, RAHNet
from engine.compare.baselines.forest import Forest
from engine.data import molecules
from engine.data.mapping import AmbiguousInput
from engine.longtail.experiment import train_and_score
from engine.longtail.explain import explain_answer
from engine.longtail.molecule_drawing import draw_molecule, shared_substructure
from engine.training.progress import finish
from tests.support.needs import QUICK_RAHNET

RINGS = [
    *("c1ccccc1", "c1ccncc1", "C1CCCCC1", "C1CCCC1", "c1ccsc1", "c1ccoc1", "C1CCOC1", "C1CCC1"),
    *("C1CCNCC1", "c1ccc2ccccc2c1", "C1CCOCC1", "c1cncnc1", "C1CC1", "C1CCCCCC1", "C1CCSC1"),
]
TAILS = {"C": 0, "CC": 0, "CCC": 0, "ClCC": 0, "COC": 0, "OC(=O)C": 1, "OC(=O)CC": 1}


@pytest.fixture(scope="module")
def assay():
    """Acids are the rare class, on fifteen scaffolds."""
    rows = [(tail + ring, acid) for ring in RINGS for tail, acid in TAILS.items()]
    return pd.DataFrame(rows, columns=["SMILES", "acid"]).rename_axis("row").reset_index(drop=True)


@pytest.fixture(scope="module")
def graphs(assay):
    return engine.load_graphs(assay)


@pytest.fixture(scope="module")
def model(graphs):
    return finish(train_and_score(RAHNet(**QUICK_RAHNET), graphs, None))


def test_atoms_and_bonds_become_nodes_and_edges():
    (acetate,) = engine.load_graphs(pd.DataFrame({"smiles": ["CC(=O)[O-]"]}))
    named = [{molecules.ATOM_FEATURES[i] for i in row.nonzero()[:, 0]} for row in acetate.x]
    assert named[0] == {"C", "three or more hydrogens"}
    assert named[3] == {"O", "negative", "sp2"}
    assert acetate.edge_index[:, :3].T.tolist() == [[0, 1], [1, 2], [1, 3]]
    assert acetate.edge_attr[:3, 0].tolist() == [0, 1, 0]


def test_a_bad_row_is_reported_by_number_and_keeps_its_place(write, model):
    text = (
        "name;smiles;acid\nfirst;CCO;0\nbroken;C1CC;1\nblank;;0\nlast;CCc1ccccc1;\nacid;CC(=O)O;1\n"
    )
    graphs = engine.load_graphs(write("mine.csv", text), label_column="acid")
    assert "2 (rows 3, 4)" in str(graphs.report)
    assert list(graphs.labels.values()) == ["0", "1"]

    answers = model.answer(graphs)
    table = answers.table()
    assert table["id"].tolist() == ["first", "broken", "blank", "last", "acid"]
    assert table["smiles"][1] == "C1CC"
    assert table["label"].isna().tolist() == [False, True, True, False, False]
    assert table["warning"][1] == "not a readable molecule"
    assert set(answers.voters()["id"]) == set(table["id"][[0, 3, 4]])
    assert answers.ranked()["id"].tolist()[-2:] == ["broken", "blank"]


def test_among_several_class_columns_the_person_chooses_and_the_rest_never_leak(assay):
    table = assay.assign(neutral=1 - assay["acid"], weight=np.arange(len(assay)) / 7)
    with pytest.raises(AmbiguousInput) as asked:
        engine.load_graphs(table)
    assert asked.value.question.candidates == ["acid", "neutral"]
    roles = engine.load_graphs(table, label_column="acid").attributes.roles
    assert roles == {"SMILES": "molecule", "acid": "class", "neutral": "ignore", "weight": "ignore"}


def test_the_column_of_molecules_can_be_chosen_and_one_marked_class_is_kept(assay):
    hits = assay["acid"].map({0: "", 1: "hit"})
    table = pd.DataFrame({"smiles_source": "vendor", "structure": assay["SMILES"], "screen": hits})
    graphs = engine.load_graphs(table, roles={"structure": "molecule"})
    assert graphs.class_sizes() == {"hit": 30}


def test_a_column_of_the_users_can_carry_the_class(assay):
    dose = np.random.default_rng(0).normal(size=len(assay))
    table = assay[["SMILES"]].assign(dose=dose, active=(dose > 0.3).astype(int))
    graphs = engine.load_graphs(table, label_column="active", roles={"dose": "number"})
    train, _, test = engine.split(graphs)
    model = RAHNet(**QUICK_RAHNET).fit(train)
    assert engine.evaluate_graphs(model, test).auc > 90
    with pytest.raises(InputError, match="needs the column 'dose'"):
        model.predict(engine.load_graphs(assay))


@pytest.mark.parametrize("name", ["set.sdf", "set.SDF.gz"])
def test_sdf_gives_what_the_table_gives(write, name):
    def record(smiles, title, active):
        molecule = Chem.MolFromSmiles(smiles, sanitize=title != "impossible")
        molecule = molecule if title == "impossible" else Chem.AddHs(molecule)
        molecule.SetProp("_Name", title)
        return f"{Chem.MolToMolBlock(molecule, kekulize=False)}> <active>\n{active}\n\n$$$$\n"

    rows = [
        ("CCO", "é", 0),
        ("C(C)(C)(C)(C)C", "impossible", 1),
        ("Oc1ccccc1", "b", 1),
        ("N", "c", 0),
    ]
    content = "".join(record(*row) for row in rows).encode("latin-1") + b"\n \n"
    graphs = engine.load_graphs(write(name, gzip.compress(content) if "gz" in name else content))
    assert np.diff(graphs.node_ptr).tolist() == [3, 0, 7, 1]
    assert list(graphs.labels.values()) == ["0", "1", "0"]
    assert graphs.attributes.table["name"].tolist() == ["é", "impossible", "b", "c"]
    assert "1 (rows 2)" in str(graphs.report)


@pytest.mark.parametrize("name", ["", ",ethanol,7"])
def test_a_table_of_molecules_without_a_header_keeps_its_first_row(write, name):
    molecules = ["CCO", "c1ccccc1", "CC(=O)O", "CCN(CC)CC"]
    graphs = engine.load_graphs(write("set.csv", "".join(f"{each}{name}\n" for each in molecules)))
    assert np.diff(graphs.node_ptr).tolist() == [3, 6, 4, 7]


def test_a_smiles_list_has_names_and_no_classes(write):
    graphs = engine.load_graphs(write("set.smi", "CCO ethyl alcohol\n\nc1ccccc1\tbenzene\n"))
    assert graphs.attributes.table["name"].tolist() == ["ethyl alcohol", "benzene"]
    assert not graphs.labels


def test_without_rdkit_the_message_has_the_command(assay, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    with pytest.raises(InputError, match="pip install rdkit"):
        engine.load_graphs(assay)


def test_the_catalog_reads_bbbp_as_it_is_published(write, monkeypatch):
    text = "num,name,p_np,smiles\n1,a,1,CCO\n2,b,0,OCC(O)CO\n3,c,1,n1cccc1\n"
    monkeypatch.setenv("GRAPHSHOT_DATA", str(write("BBBP/raw/BBBP.csv", text).parents[2]))
    graphs = engine.load_graphs("BBBP")
    assert graphs.labels == {"0": "crosses", "1": "does not cross"}
    assert "(rows 4)" in str(graphs.report)


@pytest.mark.parametrize("seed", range(3))
def test_no_scaffold_is_in_two_sets(graphs, seed):
    sets = engine.split(graphs, seed)
    scaffolds = [set(molecules.smiles_of(each).map(molecules.scaffold)) for each in sets]
    assert sum(map(len, scaffolds)) == len(set.union(*scaffolds)) == len(RINGS)
    assert [len(each) for each in sets] == [70, 14, 21]


def test_one_series_has_no_scaffolds_to_hold_out():
    series = pd.DataFrame({"smiles": ["C" * n + "c1ccccc1" for n in range(20)], "y": [0, 1] * 10})
    quick = RAHNet(**QUICK_RAHNET | {"steps": 1})
    model = finish(train_and_score(quick, engine.load_graphs(series), None))
    assert model.experiment["split"] == "at random"


def test_two_classes_are_ranked_and_scored(model, graphs):
    assert model.experiment["split"] == "by scaffold"
    assert model.scores["AUC, %"] > 95 < model.scores["average precision of '1', %"]
    train, _, test = engine.split(graphs)
    assert model.answer(test).ranked()["acid"].astype(int).tolist() == [1] * 6 + [0] * 15
    assert engine.evaluate_graphs(Forest().fit(train.take(range(14))), test.take(range(7))).auc > 95


def test_a_salt_is_flagged_and_its_confidence_falls(model, graphs, tmp_path):
    model.save(tmp_path / "model")
    new = pd.DataFrame({"smiles": ["[Na+].[Cl-]", "F[U](F)(F)(F)(F)F", "OC(=O)CCCc1ccccc1"]})
    table = engine.load_model(tmp_path / "model").answer(new).table()
    assert (table["warning"] != "").tolist() == [True, True, False]
    assert table["confidence"][:2].max() < 0.6 < 0.8 < table["confidence"][2]
    pd.testing.assert_frame_equal(table, model.answer(new).table(), atol=1e-4)


def test_a_model_of_molecules_refuses_other_graphs(model, parts):
    with pytest.raises(InputError, match="trained on molecules"):
        model.check_fits(parts[1])


def test_the_shared_substructure_is_marked(model, graphs):
    aspirin, phenol = map(molecules.parse, ["CC(=O)Oc1ccccc1C(=O)O", "Oc1ccccc1"])
    assert [len(part) for part in shared_substructure(aspirin, phenol)] == [7, 7]
    explanation = explain_answer(model, graphs, 5)
    for match in explanation.matches:
        picture = ElementTree.fromstring(match.drawing.svg)
        assert not [part for part in picture.iter() if part.tag.endswith(("text", "script"))]
    nearest = explanation.matches[0]
    assert "ellipse" in nearest.drawing.svg
    assert "ellipse" not in explanation.drawing.svg + draw_molecule(nearest.smiles)
    assert draw_molecule("no molecule") is None


def test_a_stored_mapping_reads_the_same(assay, write):
    path = write("assay.csv", assay.assign(dose=np.arange(len(assay)) / 3).to_csv(index=False))
    first = engine.load_graphs(path, roles={"dose": "number"})
    again = engine.load_graphs(path, mapping=first.report.mapping)
    assert (again.labels, again.attributes.roles) == (first.labels, first.attributes.roles)


def test_fused_systems_that_differ_in_one_atom_still_share_a_part():
    pair = ("CN1CCC2=C(CC1)c1ccccc1Oc1ccccc12", "CN1CCC2=C(CC1)c1ccccc1N(C)c1ccccc12")
    atoms, _ = shared_substructure(*map(molecules.parse, pair))
    assert len(atoms) > 12
