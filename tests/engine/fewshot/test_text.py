"""The sentence model, its cache, and class names as evidence."""

import itertools

import pandas as pd
import pytest

import engine
from engine import COLA, InputError, Labeler
from engine.features import sentences
from engine.labelling.names import class_text
from engine.training.devices import CPU
from engine.training.progress import finish
from tests.support.needs import need

TOPICS = {  # no name occurs in its own texts, so only meaning can match them
    "Animals": "a dog,the kitten,two horses,a parrot,wild tigers,some sheep,a whale,the rabbit",
    "Cooking": "the soup,fresh pasta,an omelette,roast garlic,a stew,warm bread,the sauce,a pie",
    "Astronomy": "a comet,the galaxy,a nebula,Saturn,a supernova,the moon,Jupiter,a quasar",
}
OPENINGS = ["Notes about", "A question on", "I read about", "New pictures of"]
TABLE = pd.DataFrame(
    [
        (f"{opening} {thing}", topic)
        for topic, things in TOPICS.items()
        for thing, opening in itertools.product(things.split(","), OPENINGS)
    ],
    columns=["text", "topic"],
)


@pytest.fixture(scope="module")
def texts():
    return engine.load_graph(nodes=TABLE)


@pytest.fixture(scope="module")
def labeler(texts, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRAPHSHOT_HOME", str(tmp_path_factory.mktemp("home")))
        model = COLA(steps=5, device="cpu").fit(texts)
        need(model.sentence_model, "the sentence model cannot be fetched")
        return Labeler(texts, model)


def right(table):
    return (table["label"] == TABLE["topic"]).mean()


def test_names_alone_label_the_text(labeler):
    assert right(labeler.predict({}, classes=list(TOPICS))) > 0.9


def test_a_description_gives_a_code_its_meaning(labeler):
    table = labeler.predict({}, classes={str(n): topic for n, topic in enumerate(TOPICS)})
    assert right(table.replace({"label": {str(n): t for n, t in enumerate(TOPICS)}})) > 0.9


def test_names_that_mean_nothing_change_nothing(labeler):
    labels = {"0": "cs.RO", "32": "0", "64": "class 3"}
    assert labeler.predict(labels, [*labels.values(), "B"]).equals(labeler.predict(labels))
    assert labeler.predict_proba(labels, ["B"])["B"].eq(0).all()
    with pytest.raises(InputError, match="describe each class"):
        labeler.predict({}, ["0", "1"])


def test_labels_overrule_names_that_mislead(labeler, texts):
    swapped = {"Animals": "Cooking", "Cooking": "Astronomy", "Astronomy": "Animals"}
    labels = {node: swapped[topic] for node, topic in list(texts.labels.items())[::5]}
    table = labeler.predict(labels, classes=list(TOPICS))
    assert (table["label"] == TABLE["topic"].map(swapped)).mean() > 0.9


def test_without_a_model_names_are_matched_by_their_words(texts):
    table = Labeler(texts).predict({}, classes=["kitten", "comet"])
    assert set(table["label"][TABLE["text"].str.contains("kitten")]) == {"kitten"}


@pytest.mark.parametrize(
    ("name", "text"),
    [("card_arrival", "card arrival"), ("NeuralNetworks", "Neural Networks"), ("NLP", "NLP")]
    + [(name, None) for name in ("0", "cs.RO", "label_12", "Group A", "yes", "Type II")],
)
def test_what_a_name_says(name, text):
    assert class_text(name, "") == text


def test_no_text_is_embedded_twice(labeler):
    def embedded(texts):
        records = []
        steps = sentences.embed_steps(texts, sentences.SENTENCE_MODEL, CPU)
        vectors = finish(steps, records.append)
        return vectors, max((record.total for record in records), default=0)

    first, count = embedded(["a cat", "", "a cat", "a star"])
    assert (count, first[1].any()) == (2, False)
    second, count = embedded(["a star", "a loaf"])
    assert count == 1
    assert (second[0] == first[3]).all()


def test_training_goes_on_without_the_model_and_the_checkpoint_says_so(texts, tmp_path, caplog):
    (tmp_path / "empty").mkdir()
    COLA(steps=2, sentence_model=str(tmp_path / "empty")).fit(texts).save(tmp_path / "m")
    model = engine.load_model(tmp_path / "m")
    assert model.sentence_model is None
    assert "word counts alone" in model.notes[0]
    assert "word counts alone" in caplog.text
    assert "meaning" not in Labeler(texts, model).views.widths


def test_a_shared_host_runs_no_other_sentence_model(texts, monkeypatch):
    monkeypatch.setenv("GRAPHSHOT_HOSTED", "1")
    with pytest.raises(InputError, match="shared host"):
        COLA(steps=1, sentence_model="someone/else").fit(texts)


def test_groups_are_named_by_their_words(labeler, texts):
    labels = dict(list(texts.labels.items())[:64:6])
    group = labeler.unfamiliar_groups(labels, count=1)[0]
    assert {texts.labels[node] for node in group.ids} == {"Astronomy"}
    assert group.telling[0] in TOPICS["Astronomy"].lower()
