"""Molecules, with RDKit: from SMILES to graphs of atoms and bonds, and their scaffolds.

RDKit is imported only when a molecule is read.
"""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from engine.core import limits
from engine.core.errors import InputError
from engine.data.attributes import Attributes, as_text
from engine.data.collection import Graphs, build_graphs
from engine.data.mapping.report import Report

_ELEMENTS = ("C", "N", "O", "S", "F", "Cl", "Br", "I", "P")
ATOM_FEATURES = (
    *_ELEMENTS,
    "another element",
    "one hydrogen",
    "two hydrogens",
    "three or more hydrogens",
    "positive",
    "negative",
    "aromatic",
    "in a ring",
    "sp",
    "sp2",
)
BOND_FEATURES = ("double", "triple", "aromatic", "conjugated", "in a ring")
LONGEST_SMILES = 2_000  # characters, enough for a large peptide; ring perception is not linear
_REMEMBERED = 20_000  # scaffolds, since each split of a collection asks for them again


def chemistry() -> Any:
    """RDKit's `Chem` module."""
    try:
        from rdkit import Chem
    except ImportError:
        raise InputError("Molecules need RDKit. Install it with: pip install rdkit") from None
    return Chem


def parse(smiles: str) -> Any | None:
    """The RDKit molecule of `smiles`, or `None` if that is empty, too long or not a molecule."""
    chem = chemistry()
    from rdkit.rdBase import BlockLogs

    smiles = smiles.strip()
    if not 0 < len(smiles) <= LONGEST_SMILES or not smiles.isascii():
        return None
    options = chem.SmilesParserParams()
    options.parseName = False  # or "No structure" would begin with a nitrogen
    with BlockLogs():
        return chem.MolFromSmiles(smiles, options)


def molecule_graphs(
    smiles: pd.Series,
    ids: list[str],
    labels: dict[str, str],
    attributes: Attributes,
    name: str,
    report: Report,
) -> Graphs:
    """A graph for each row. One that does not parse keeps its place, with no atoms and no class.

    Args:
        smiles: The molecules, indexed by the row numbers that a person sees.
        ids: Each row's id.
        labels: The known classes, by id.
        attributes: The table's columns, of which that of the SMILES has the role "molecule".
        name: What the table is called.
        report: Takes the numbers of the rows that do not parse.
    """
    limits.check_size("graphs", len(ids), name)
    atoms, bonds, ends = [], [], []
    sizes = np.zeros(len(ids), np.int64)
    first_atom = 0
    for row, text in enumerate(as_text(smiles)):
        molecule = parse(text)
        if molecule is None:
            continue
        atom_flags, bond_flags, bond_ends = _flags(molecule)
        atoms.append(atom_flags)
        bonds.append(bond_flags)
        ends.append(bond_ends + first_atom)
        sizes[row] = len(atom_flags)
        first_atom += len(atom_flags)
        limits.check_size("nodes", first_atom, name)
    if not first_atom:
        raise InputError(
            f"No row of column '{smiles.name}' in {name} is a molecule that RDKit can read. "
            "Give the column of SMILES the role 'molecule'."
        )

    failed = np.flatnonzero(sizes == 0)
    unreadable = {ids[row] for row in failed}
    atom_matrix, bond_matrix = np.concatenate(atoms), np.concatenate(bonds)
    graphs = build_graphs(
        name,
        ids,
        {graph: label for graph, label in labels.items() if graph not in unreadable},
        np.repeat(np.arange(len(ids)), sizes),
        np.concatenate(ends).T,
        Attributes.of(len(atom_matrix), atom_matrix, list(ATOM_FEATURES)),
        Attributes.of(len(bond_matrix), bond_matrix, list(BOND_FEATURES)),
        replace(report, notes=[]),  # it would only count the failures again, as empty graphs
        attributes,
    )
    report.summary = graphs.report.summary
    if len(failed):
        report.notes.append(_failure_note(smiles.index[failed].tolist()))
    return replace(graphs, report=report)


def smiles_of(graphs: Graphs) -> pd.Series | None:
    """The SMILES of each of `graphs`, or `None` if they are not molecules."""
    columns = graphs.attributes.columns("molecule")
    return as_text(graphs.attributes.table[columns[0]]) if columns else None


def unreadable_rows(graphs: Graphs) -> np.ndarray:
    """[graphs], true for each molecule whose SMILES did not parse."""
    if smiles_of(graphs) is None:
        return np.zeros(len(graphs), bool)
    return np.diff(graphs.node_ptr) == 0


@lru_cache(_REMEMBERED)
def scaffold(smiles: str) -> str:
    """The rings of `smiles` and what links them (Bemis and Murcko 1996). Empty without rings."""
    molecule = parse(smiles)
    if molecule is None:
        return ""
    from rdkit.Chem.Scaffolds import MurckoScaffold

    chemistry().RemoveStereochemistry(molecule)
    return MurckoScaffold.MurckoScaffoldSmiles(mol=molecule)


def _failure_note(rows: list[int], most: int = 50) -> str:
    numbers = ", ".join(map(str, rows[:most])) + (", …" if len(rows) > most else "")
    return (
        f"Rows that RDKit cannot read as a molecule, or of over {LONGEST_SMILES:,} characters: "
        f"{len(rows):,} (rows {numbers}). They keep their place, and get no class."
    )


def _flags(molecule: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `ATOM_FEATURES` and the `BOND_FEATURES` of a molecule, and each bond's two atoms."""
    # By number, which is several times quicker than RDKit's iterators.
    atoms = [molecule.GetAtomWithIdx(number) for number in range(molecule.GetNumAtoms())]
    bonds = [molecule.GetBondWithIdx(number) for number in range(molecule.GetNumBonds())]
    ends = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in bonds]
    return (
        np.array([_atom_flags(atom) for atom in atoms], bool).reshape(-1, len(ATOM_FEATURES)),
        np.array([_bond_flags(bond) for bond in bonds], bool).reshape(-1, len(BOND_FEATURES)),
        np.array(ends, np.int64).reshape(-1, 2),
    )


def _atom_flags(atom: Any) -> list[bool]:
    element, hydrogens, charge = atom.GetSymbol(), atom.GetTotalNumHs(), atom.GetFormalCharge()
    hybridisation = atom.GetHybridization().name
    return [
        *[element == each for each in _ELEMENTS],
        element not in _ELEMENTS,
        hydrogens == 1,
        hydrogens == 2,
        hydrogens >= 3,
        charge > 0,
        charge < 0,
        atom.GetIsAromatic(),
        atom.IsInRing(),
        hybridisation == "SP",
        hybridisation == "SP2",
    ]


def _bond_flags(bond: Any) -> list[bool]:
    order = bond.GetBondTypeAsDouble()
    return [order == 2, order == 3, bond.GetIsAromatic(), bond.GetIsConjugated(), bond.IsInRing()]
