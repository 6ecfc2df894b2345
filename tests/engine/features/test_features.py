import json

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from engine import InputError
from engine.data.attributes import Attributes
from engine.features.pipeline import Features

ROLES = {"id": "id", "age": "number", "city": "category", "about": "text", "class": "class"}
TABLE = pd.DataFrame(
    {
        "id": list("abcd"),
        "age": ["10", "", "30", "20"],
        "city": ["Lyon", "Oslo", "lyon", ""],
        "about": ["red apples", "green apples", "red cars", ""],
        "class": list("xyxy"),
    }
)


def dense(matrix):
    return matrix.toarray() if sp.issparse(matrix) else matrix


def test_numbers_are_scaled_gaps_filled_and_categories_encoded():
    x = Features("standard").fit_transform(Attributes(TABLE, ROLES))
    assert x[:, 0] == pytest.approx([-(1.5**0.5), 0, 1.5**0.5, 0])
    assert x[:, 1:3].tolist() == [[1, 0], [0, 1], [1, 0], [0, 0]]


def test_ids_and_classes_never_become_features():
    other = TABLE.assign(id=list("wxyz"), **{"class": list("pppq")})
    assert (
        dense(Features("adaptive").fit_transform(Attributes(TABLE, ROLES)))
        == dense(Features("adaptive").fit_transform(Attributes(other, ROLES)))
    ).all()


def test_new_data_is_encoded_as_the_training_data_was():
    steps = Features("adaptive")
    x = dense(steps.fit_transform(Attributes(TABLE, ROLES)))
    later = TABLE.iloc[[2, 0], ::-1].rename(columns=str.upper)
    assert dense(steps.transform(Attributes(later, {}))) == pytest.approx(x[[2, 0]])
    with pytest.raises(InputError, match="needs the column 'age'"):
        steps.transform(Attributes(TABLE.drop(columns="age"), {}))


@pytest.mark.parametrize(("scaling", "power"), [("adaptive", 2), ("row_sum", 1)])
def test_sparse_counts_stay_sparse(scaling, power):
    counts = sp.random_array((50, 400), density=0.05, format="csr", rng=0)
    x = Features(scaling).fit_transform(Attributes.of(50, counts))
    assert sp.issparse(x)
    assert (x.toarray() ** power).sum(1) == pytest.approx(np.ones(50), abs=1e-5)


@pytest.mark.parametrize("scaling", ["adaptive", "standard"])
@pytest.mark.parametrize("rows", [12, 200])
def test_one_wild_cell_does_not_flatten_its_column(scaling, rows):
    table = pd.DataFrame({"size": [*np.linspace(1, 2, rows), 1e200]})
    x = Features(scaling).fit_transform(Attributes(table, {"size": "number"}))[:, 0]
    assert x[:-1].std() > 0.8
    assert x[-1] == x.max() <= 5


def test_a_heavy_tail_is_made_normal():
    normal = np.random.default_rng(0).normal(size=500)
    table = pd.DataFrame({"amount": np.exp(3 * normal)})
    x = Features("adaptive").fit_transform(Attributes(table, {"amount": "number"}))
    assert np.corrcoef(x[:, 0], normal)[0, 1] > 0.99


@pytest.mark.parametrize("role", ["class", "answer"])
def test_a_feature_that_is_now_the_class_is_refused(role):
    steps = Features("adaptive")
    steps.fit_transform(Attributes(TABLE, ROLES))
    with pytest.raises(InputError, match=r"'city' as a feature.*holds the class"):
        steps.transform(Attributes(TABLE, ROLES | {"city": role, "class": "ignore"}))


def test_saved_steps_give_the_same_features():
    steps = Features("adaptive")
    x = dense(steps.fit_transform(Attributes(TABLE, ROLES)))
    config, arrays = steps.state()
    restored = Features.restore(json.loads(json.dumps(config)), arrays)
    assert (dense(restored.transform(Attributes(TABLE, ROLES))) == x).all()


def test_a_closing_full_stop_makes_no_new_category():
    typed = TABLE.assign(city=["Lyon.", "Oslo", "lyon", ""])
    clean, dotted = (
        Features("standard").fit_transform(Attributes(each, ROLES)) for each in (TABLE, typed)
    )
    assert (clean == dotted).all()
