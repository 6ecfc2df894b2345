"""The column names that Gephi, Cytoscape, Neo4j, Gremlin, SNAP and people use, best first."""

import re
from collections.abc import Iterable

from engine.core.errors import InputError, listing


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _pairs(text: str) -> list[tuple[str, ...]]:
    return [tuple(pair.split("/")) for pair in text.split()]


# Names that settle which columns are the two ends of an edge, whatever they hold.
ENDPOINTS = _pairs("""
    source/target startid/endid fromnodeid/tonodeid src/dst src/dest src/tgt src/trg
    source/destination sourceid/targetid sourcenode/targetnode sourcenodeid/targetnodeid
    fromid/toid fromnode/tonode outv/inv node1/node2 nodea/nodeb id1/id2 vertex1/vertex2
    sender/receiver sender/recipient
""")
# Names that do so unless they are over times or measurements.
LOOSE_ENDPOINTS = _pairs("from/to origin/destination u/v i/j")
# Words that tell the first end from the second in names that are otherwise alike.
END_WORDS = _pairs("""
    1/2 0/1 a/b from/to source/target src/dst src/dest src/tgt source/destination orig/dest
    origin/dest origin/destination start/end out/in left/right home/away head/tail parent/child
    sender/receiver sender/recipient subject/object row/col row/column winner/loser buyer/seller
    exporter/importer lender/borrower ego/alter cause/effect bait/prey pre/post first/second
""")
# What one node is to another of its own kind, and things that are nodes of different kinds.
RELATIONS = _names("""
    friend follower followee following follows followed manager boss supervisor mentor parent child
    neighbour neighbor contact partner peer coauthor referrer reply mentioned related other linked
    opponent spouse reports cited citing reference
""")
ACTORS = _names("user customer client student person member author actor reviewer patient employee")
THINGS = _names("""
    item product movie film book song track artist course paper article business tag event group
    post page video game recipe job skill company project
""")

WEIGHT = _names("weight weights edgeweight value strength count")
TIMES = _names("time timestamp ts date datetime year month day hour step epoch created")
MEASURES = _names("""
    weight value strength count amount amt rating score price cost total sum age height length width
    depth mass size distance duration quantity qty income salary rank number num n frequency freq
    views likes lat latitude lon lng longitude temperature speed sign x y z
""")
ID_WORDS = _names("id ids uuid guid idx index key suid")
NODE_ID = _names("id nodeid node vertexid vertex key sharedname name")
GRAPH_ID = _names("graphid graph graphindex graphindicator")
PLAINLY_CLASS = _names("class label classlabel graphlabel nodelabel labels category topic")
CLASS = PLAINLY_CLASS + _names(
    "target y group community cluster club gt type labelv value modularityclass"
)
NAME = _names("name label displayname sharedname title fullname username")
# What drawing programs and databases add. None of it describes the node.
BOOKKEEPING = ("", *_names("index suid selected timeset interval"))
KNOWN = {
    *(name for pair in ENDPOINTS + LOOSE_ENDPOINTS for name in pair if len(name) > 1),
    *WEIGHT,
    *NODE_ID,
    *GRAPH_ID,
    *CLASS,
    *NAME,
} - {"y"}

# What R, pandas, Spark, Excel and Graphshot itself call a column that has no name.
_MADE_UP = re.compile(r"(?:v|x|_c|column ?|col_?|var|field|\.\.\.)?\d+", re.IGNORECASE)
_ROW_NUMBERS = re.compile(r"Unnamed: \d+|(?: \(\d+\))?|#|no\.?|nr\.?|row", re.IGNORECASE)


def plain(header: str) -> str:
    """`header` without case, marks or type: `age:int` is `age`, `personId:ID(Person)` is `id`."""
    name, _, kind = header.lower().partition(":")
    kind = re.sub(r"\(.*\)|[\W_]", "", kind)
    if kind in ("id", "startid", "endid", "label", "type"):
        return kind
    return re.sub(r"[\W_]", "", name)


def words(header: str) -> list[str]:
    """The words of `header`, in lower case: `fromUserID2` has `from`, `user`, `id` and `2`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    found = re.findall(r"[^\W\d_]+|\d+", spaced.lower())
    if len(found) == 1 and found[0].endswith("id") and found[0][:-2] in ACTORS + THINGS + RELATIONS:
        return [found[0][:-2], "id"]
    return found


def names_an_id(header: str) -> bool:
    """Whether `header` ends in a word such as "id"."""
    return any(word in ID_WORDS for word in words(header)[-1:]) or plain(header) == "id"


def names_row_numbers(header: str) -> bool:
    """Whether `header` is what stands over the row numbers of R, pandas or a spreadsheet."""
    return bool(_ROW_NUMBERS.fullmatch(header))


def are_made_up(columns: Iterable[str]) -> bool:
    """Whether a program named all of `columns`, as `V1` or `0`, for want of real names."""
    return all(_MADE_UP.fullmatch(column) or names_row_numbers(column) for column in columns)


def find(columns: Iterable[str], names: Iterable[str]) -> str | None:
    """The one of `columns` that goes by the earliest of `names`, which are in plain form."""
    by_name = {plain(column): column for column in reversed(list(columns))}
    return next((by_name[name] for name in names if name in by_name), None)


def find_pair(columns: Iterable[str], pairs: Iterable[tuple[str, ...]]) -> tuple[str, str] | None:
    """The two of `columns` that go by the earliest of `pairs` of plain names."""
    by_name = {plain(column): column for column in reversed(list(columns))}
    for first, second in pairs:
        if first in by_name and second in by_name:
            return by_name[first], by_name[second]
    return None


def match(columns: Iterable[str], wanted: str) -> str | None:
    """The one of `columns` that a user means by `wanted`: as written, or without case and type."""
    columns = list(columns)
    if wanted in columns:
        return wanted
    by_stem = {column.partition(":")[0].strip().lower(): column for column in columns}
    return by_stem.get(wanted.strip().lower()) or find(columns, [plain(wanted) or wanted])


def named(columns: Iterable[str], wanted: str, source: str) -> str:
    """As `match`, but it is an `InputError` if the table called `source` has no such column."""
    columns = list(columns)
    found = match(columns, wanted)
    if found is None:
        raise InputError(
            f"{source} has no column '{wanted}'. Its columns are {listing(columns, 20) or 'none'}."
        )
    return found
