"""Files of molecules, SDF and SMILES lists, as a table with a column of SMILES."""

import io
from pathlib import Path
from typing import Any

import pandas as pd

from engine.core import files, limits
from engine.core.errors import InputError, unreadable
from engine.data.molecules import LONGEST_SMILES, chemistry
from engine.data.readers.contents import Contents, Dialect, Table, unique_names
from engine.data.readers.text import read_rows

_SMILES, _TITLE = "smiles", "name"


def read_sdf(path: Path, dialect: Dialect | None = None) -> Contents:
    """A row for each record of the SDF or Molfile at `path`: its SMILES, title and data fields."""
    chem = chemistry()
    from rdkit.rdBase import BlockLogs

    smiles: list[str] = []
    titles, fields = [], []
    # RDKit takes empty lines at the end for one more record.
    file = io.BytesIO(b"\n".join(files.read_bytes(path).rstrip().splitlines()) + b"\n")
    with unreadable(path.name, "Save it again as SDF."), BlockLogs():
        # Unsanitised, so that a record with an impossible atom still gives its data fields.
        for molecule in chem.ForwardSDMolSupplier(file, sanitize=False):
            limits.check_size("graphs", len(smiles) + 1, path.name)
            smiles.append("" if molecule is None else _smiles(molecule))
            titles.append("" if molecule is None else _text(molecule, "_Name"))
            names = [] if molecule is None else molecule.GetPropNames()
            fields.append({name: _text(molecule, name) for name in names})
    if not any(smiles):
        raise InputError(f"{path.name} holds no molecule that RDKit can read. Save it as SDF.")
    own = {_SMILES: smiles, _TITLE: titles} if any(titles) else {_SMILES: smiles}
    return _contents(path, pd.concat([pd.DataFrame(own), pd.DataFrame(fields)], axis=1))


def read_smi(path: Path, dialect: Dialect | None = None) -> Contents:
    """A row for each line of the `.smi` file at `path`: a SMILES, and after white space a name."""
    lines = pd.Series(read_rows(path).splitlines(), dtype="str").str.strip()
    cells = lines.str.extract(r"(\S+)\s*(.*)").set_axis([_SMILES, _TITLE], axis=1)
    cells.index += 1
    cells = cells[cells[_SMILES].notna() & (cells[_SMILES].str.lower() != _SMILES)]
    if cells.empty:
        raise InputError(f"{path.name} holds no molecule. Give a SMILES on each line.")
    named = cells if (cells[_TITLE] != "").any() else cells[[_SMILES]]
    return Contents(table=Table(path.name, named))


def _smiles(molecule: Any) -> str:
    """As RDKit writes it. That of an impossible molecule fails to parse later, and is reported."""
    chem = chemistry()
    if molecule.GetNumAtoms() > LONGEST_SMILES:
        return ""
    problem = chem.SanitizeMol(molecule, catchErrors=True)
    if problem == chem.SanitizeFlags.SANITIZE_NONE:
        chem.AssignStereochemistry(molecule, cleanIt=True)
        molecule = chem.RemoveHs(molecule)
    return chem.MolToSmiles(molecule)


def _text(molecule: Any, name: str) -> str:
    try:
        return molecule.GetProp(name).strip()
    except UnicodeDecodeError as error:  # older programs write Latin-1
        return bytes(error.object).decode("latin-1").strip()


def _contents(path: Path, frame: pd.DataFrame) -> Contents:
    limits.check_size("columns", frame.shape[1], path.name)
    frame = frame.fillna("").astype("str").set_axis(unique_names(frame.columns), axis=1)
    return Contents(table=Table(path.name, frame.set_axis(pd.RangeIndex(1, len(frame) + 1))))
