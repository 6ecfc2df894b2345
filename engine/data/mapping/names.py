"""What the names of two columns say about them."""

from engine.data import headers

_ENDINGS = [("er", "ee"), ("or", "ee"), ("ing", "ed"), ("er", "ed"), ("er", "ing")]
_SHORTEST_STEM = 3


def subject(header: str) -> list[str]:
    """The words of `header` that say what it names: `movie` for `movieId`."""
    return [word for word in headers.words(header) if word not in (*headers.ID_WORDS, "name")]


def are_paired(first: str, second: str) -> bool:
    """Whether two names are the two ends of one thing, in this order: `payer` and `payee`."""
    one, other = subject(first), subject(second)
    one, other = [w for w in one if w not in other], [w for w in other if w not in one]
    if len(one) != 1 or len(other) != 1:
        return False
    if (one[0], other[0]) in headers.END_WORDS:
        return True
    return any(
        one[0].endswith(ending)
        and other[0] == one[0].removesuffix(ending) + other_ending
        and len(one[0]) - len(ending) >= _SHORTEST_STEM
        for ending, other_ending in _ENDINGS
    )


def names_a_node(header: str) -> bool:
    """Whether `header` is a name for who or what is linked: `customer`, `manager_id`."""
    last_word = "".join(subject(header)[-1:])
    nouns = (*headers.ACTORS, *headers.THINGS, *headers.RELATIONS)
    return headers.names_an_id(header) or last_word in nouns


def names_a_quantity(header: str) -> bool:
    """Whether `header` is a name for a measurement or a time: `amount`, `start_time`, `age_1`."""
    if headers.names_an_id(header):
        return False
    words = set(headers.words(header))
    if len(words) > 1:  # `account_number` and `node_x` name nodes
        words -= {"number", "x", "y"}
    return bool(words & {*headers.MEASURES, *headers.TIMES})
