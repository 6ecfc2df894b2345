"""Which format a file is in, by its ending and its first lines. A new reader is one entry here."""

import gzip
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from engine.core import files
from engine.core.errors import InputError, unreadable
from engine.data.readers.arrays import read_npy, read_npz
from engine.data.readers.contents import Contents, Dialect
from engine.data.readers.delimited import read_delimited
from engine.data.readers.frames import read_parquet
from engine.data.readers.gml import read_gml
from engine.data.readers.json_graphs import read_json, read_json_lines
from engine.data.readers.matlab import read_matlab
from engine.data.readers.matrix_market import read_matrix_market
from engine.data.readers.neighbour_lists import read_adjacency_list, read_sif
from engine.data.readers.networkx_graphs import read_edge_list
from engine.data.readers.pajek import read_pajek
from engine.data.readers.sdf import read_sdf, read_smi
from engine.data.readers.tu import read_tu
from engine.data.readers.workbook import read_workbook
from engine.data.readers.xml_graphs import read_xml

_OPENING_BYTES = 4096
_COMMENT_LINES = r"(?:(?:%|#|//|c ).*\n\s*)*"


@dataclass(frozen=True)
class Format:
    """A format, and how it is known.

    Attributes:
        endings: The endings of its files, with spaces between.
        opening: A pattern for how its files begin, which tells it where the ending does not.
        read: Reads the file at a path, in a dialect if one is given. None for a refused format.
        instead: What to export in place of a refused format.
    """

    endings: str = ""
    opening: str = ""
    read: Callable[[Path, Dialect | None], Contents] | None = None
    instead: str = "CSV, xlsx, GraphML or GEXF"


TEXT_TABLE = "text table"
WEB_PAGE = "a web page"
# Stored mappings hold the names of the formats that are read, so those never change.
FORMATS = {
    TEXT_TABLE: Format(read=read_delimited),
    "xlsx": Format(".xlsx .xlsm", read=read_workbook),
    "Parquet": Format(".parquet .pq", r"PAR1\x15", read_parquet),
    WEB_PAGE: Format(".html .htm", r"(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)\b"),
    "XML": Format(".graphml .gexf .xml .graphmlz", r"<(?:\?xml|graphml|gexf)\b", read_xml),
    "GML": Format(".gml", r"(?:(?:creator|version)\b.*\n\s*)*graph\s*\[", read_gml),
    "JSON lines": Format(".jsonl .ndjson", r'\{".*\}\r?\n\{"', read_json_lines),
    "JSON": Format(".json .cyjs", r'\{\s*"[^"]*"\s*:|\[\s*[\[{]', read_json),
    "Pajek": Format(".net .paj", r"(?:%.*\n\s*)*\*(?:vertices|network)\b", read_pajek),
    "Matrix Market": Format(".mtx .mm", "%+matrixmarket", read_matrix_market),
    "MATLAB": Format(".mat", r"MATLAB \d", read_matlab),
    "adjacency list": Format(".adjlist", read=read_adjacency_list),
    "SIF": Format(".sif", read=read_sif),
    "networkx edge list": Format(opening=r"\S+ \S+ \{(?:'.*)?\}\r?(?:\n|$)", read=read_edge_list),
    "SDF": Format(".sdf .sd .mol", r"(?:.*\n){1,3}.*V[23]000\s*\n", read_sdf),
    "SMILES list": Format(".smi .smiles", read=read_smi),
    "npz": Format(".npz", read=read_npz),
    "npy": Format(".npy", read=read_npy),
    "TU": Format(".zip", read=read_tu),
    "a pickle, which can run code when opened": Format(".pt .pth .pkl .pickle .gpickle .joblib"),
    "in Graphviz's DOT language": Format(
        ".dot .gv", _COMMENT_LINES + r'(?:strict\s+)?(?:di)?graph\b\s*(?:\w+|"[^"]*")?\s*\{'
    ),
    "in GUESS's GDF format": Format(".gdf", "nodedef>"),
    "in UCINET's DL format": Format(".dl", r"dl[\s,]+n\w?\s*="),
    "in Netdraw's VNA format": Format(".vna", r"\*node data"),
    "in Tulip's format": Format(".tlp", r"\(tlp\b"),
    "in LEDA's format": Format(".gw .lgr", _COMMENT_LINES + r"LEDA\.GRAPH"),
    "in the DIMACS format": Format(".dimacs .clq", _COMMENT_LINES + r"p [a-z]+ \d+ \d+"),
    "a multiline adjacency list": Format(
        opening=r"(?:#.*\n)*(?:\S+ \d+\r?\n)+\S+ \{(?:'.*)?\}\r?(?:\n|$)", instead="GraphML"
    ),
    "in the METIS format": Format(".metis"),
    "in the LGL format": Format(".lgl"),
    "in the Trivial Graph Format": Format(".tgf"),
    "in the graph6 or sparse6 format": Format(".g6 .s6 .d6", ">>(?:graph|sparse)6<<"),
    "in Cytoscape's CX or XGMML format": Format(".cx .cx2 .xgmml", instead=".cyjs or GraphML"),
    "RDF": Format(".rdf .ttl .nt .nq .owl .n3", r"@prefix\b|<https?://\S+> <https?://"),
    "a Cypher or SQL script": Format(".cypher .cql .sql", instead="CSV"),
    "in Weka's ARFF format": Format(".arff", _COMMENT_LINES + r"@relation\b", instead="CSV"),
    "YAML": Format(".yaml .yml", instead="JSON"),
    "in the Mol2 or PDB format": Format(".mol2 .pdb", instead="SDF or a table of SMILES"),
    "a Gephi project": Format(".gephi", instead="GEXF"),
    "a Cytoscape session": Format(".cys", instead=".cyjs or GraphML"),
    "an xls, ods or Numbers workbook": Format(".xls .xlsb .ods .numbers", instead="xlsx or CSV"),
    "in R's own format": Format(".rds .rda .rdata"),
    "a Stata, SPSS or SAS file": Format(".dta .sav .sas7bdat", instead="CSV"),
    "an HDF5 file": Format(".h5 .hdf5 .h5ad", ".?HDF\r\n"),
    "a Feather or Arrow file": Format(".feather .arrow", "ARROW1", instead="Parquet or CSV"),
    "a database": Format(".db .sqlite .sqlite3 .duckdb", "SQLite format", instead="CSV"),
    "a document": Format(".pdf .doc .docx .rtf .pptx", r"%PDF|\{\\rtf"),
    "a picture": Format(".png .jpg .jpeg .gif .svg"),
    "an archive other than zip or gzip": Format(".tar .tgz .bz2 .xz .7z .rar .zst"),
}
_BY_ENDING = {ending: name for name, each in FORMATS.items() for ending in each.endings.split()}


def format_of(path: Path) -> str:
    """The name in `FORMATS` of the file or folder at `path`, unless that format is refused."""
    if path.is_dir():
        return "TU"
    opened_as = format_by_opening(path)
    by_ending = _BY_ENDING.get(files.suffix(path))
    name = by_ending or opened_as or TEXT_TABLE
    if opened_as == WEB_PAGE or (by_ending, opened_as) == ("JSON", "JSON lines"):
        name = str(opened_as)
    if name == WEB_PAGE:
        raise InputError(f"{path.name} is a web page, and not data. Download the raw file.")
    if FORMATS[name].read is None:
        raise InputError(
            f"{path.name} is {name}. Graphshot does not read that. "
            f"Export the data as {FORMATS[name].instead}."
        )
    return name


def format_by_opening(path: Path) -> str | None:
    """The format that the first lines of the file at `path` show it to be in, if any."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with (
        unreadable(path.name, "Check that the file is there and whole."),
        opener(path, "rb") as file,
    ):
        raw = file.read(_OPENING_BYTES)
    # Without zero bytes and byte-order marks, every Unicode encoding of ASCII is alike.
    opening = raw.replace(b"\0", b"").decode("ascii", "ignore").lstrip()
    for name, each in FORMATS.items():
        if each.opening and re.match(each.opening, opening, re.IGNORECASE):
            return name
    return None


def read_file(path: Path, name: str, dialect: Dialect | None = None) -> Contents:
    """What the file at `path` holds, read in the format `name` and in `dialect` if one is given."""
    read = FORMATS[name].read if name in FORMATS else None
    if read is None:
        raise InputError(f"'{name}' is not a format that this Graphshot reads. Upgrade it.")
    return read(path, dialect)
