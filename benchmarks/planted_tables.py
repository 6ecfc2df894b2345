"""Tables of any length with planted classes: measurements, texts, payments and molecules."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

_CLASSES = 8
_MEASUREMENTS = 24
_PAYMENTS_AN_ACCOUNT = 10
_RARE_SHARE = 0.1  # of frauds, and of active molecules
_TOPICS = [
    "invoice refund charge receipt overpaid billing",
    "parcel courier delivery tracking doorstep shipment",
    "password login locked username reset signin",
    "screen cracked battery keyboard overheating charger",
    "flight luggage boarding seat airport layover",
    "prescription dose pharmacy tablets allergy doctor",
    "lease landlord deposit tenant rent apartment",
    "exam tuition enrolment lecture transcript course",
]
_FILLERS = (
    "my the a was is again still today yesterday please help why when not never about with after "
    "before your our week month twice wrong late missing problem question urgent thanks"
)
_TOPIC_WORDS, _FILLER_WORDS = 2, 8
# Any row of these, joined end to end, is a valid SMILES.
_LINKS = "C CC C(C) C(=O) CO CN C(F) C(Cl) C=C CS c1ccc(cc1) c1ccc(nc1) C1CCC(CC1) C1CCN(CC1)"
_ACTIVE_GROUP = "C(N(=O)=O)"
_LINKS_A_MOLECULE = 7


@dataclass
class Tables:
    """One dataset, whose items have the ids 0, 1, 2 and so on.

    Attributes:
        classes: The true class of each item.
        items: Their columns, if they have any.
        edges: The edges between them, if there are any. The first two columns are the ends.
    """

    classes: pd.Series
    items: pd.DataFrame | None = None
    edges: pd.DataFrame | None = None


def measurements(rows: int, random: np.random.Generator) -> Tables:
    """Numbers around class means, half of them heavy-tailed, and two categories."""
    y = random.integers(_CLASSES, size=rows)
    means = random.normal(scale=0.6, size=(_CLASSES, _MEASUREMENTS))
    values = means[y] + random.normal(size=(rows, _MEASUREMENTS))
    values[:, ::2] = np.exp(2 * values[:, ::2])
    items = pd.DataFrame(values.round(4)).add_prefix("measure_")
    items["region"] = random.choice(["north", "south", "east", "west"], rows)
    items["plan"] = random.choice(["free", "basic", "plus"], rows)
    return Tables(pd.Series(y).map("kind_{}".format), items)


def texts(rows: int, random: np.random.Generator) -> Tables:
    """Ten words each, of which two are about the class."""
    topics = np.array([topic.split() for topic in _TOPICS])
    y = random.integers(len(topics), size=rows)
    telling = topics[y[:, None], random.integers(topics.shape[1], size=(rows, _TOPIC_WORDS))]
    fillers = random.choice(_FILLERS.split(), (rows, _FILLER_WORDS))
    words = random.permuted(np.hstack([telling, fillers]), axis=1)
    return Tables(pd.Series(topics[y, 0]), pd.DataFrame({"text": map(" ".join, words)}))


def payments(accounts: int, random: np.random.Generator) -> Tables:
    """Only edges, with an amount, a time and a channel. Frauds send smaller sums, more by wire."""
    is_fraud = random.random(accounts) < _RARE_SHARE
    count = _PAYMENTS_AN_ACCOUNT * accounts
    payer = np.arange(count) // _PAYMENTS_AN_ACCOUNT
    by_fraud = is_fraud[payer]
    seconds = pd.to_timedelta(random.integers(365 * 86_400, size=count), unit="s")
    edges = {
        "payer": payer,
        "payee": random.integers(accounts, size=count),
        "amount": random.lognormal(np.where(by_fraud, 3, 4)).round(2),
        "time": pd.Timestamp("2024-01-01") + seconds,
        "channel": np.where(random.random(count) < np.where(by_fraud, 0.5, 0.2), "wire", "card"),
    }
    return Tables(pd.Series(np.where(is_fraud, "fraud", "honest")), edges=pd.DataFrame(edges))


def molecules(rows: int, random: np.random.Generator) -> Tables:
    """Chains of rings and short links. The active ones have a nitro group."""
    is_active = random.random(rows) < _RARE_SHARE
    links = random.choice(_LINKS.split(), (rows, _LINKS_A_MOLECULE)).astype(object)
    links[is_active, 0] = _ACTIVE_GROUP
    smiles = map("".join, random.permuted(links, axis=1))
    classes = pd.Series(np.where(is_active, "active", "inactive"))
    return Tables(classes, pd.DataFrame({"smiles": smiles}))


KINDS: dict[str, Callable[[int, np.random.Generator], Tables]] = {
    "measurements": measurements,
    "texts": texts,
    "payments": payments,
    "molecules": molecules,
}
