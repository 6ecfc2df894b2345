"""Molecules as chemists draw them, in SVG, with what two of them share marked."""

from typing import Any

from engine.data import molecules

_SIZE = (260, 180)  # of the view box; the picture scales to its container
_MARK = (1.0, 0.72, 0.1, 0.45)  # amber, which reads on a light page and on a dark one
_SEARCH_STEPS = 2_000  # of the search for a common part, after which the best so far stands
_SEARCH_SECONDS = 1
_FEWEST_SHARED_BONDS = 2


def draw_molecule(smiles: str, shared_with: str | None = None) -> str | None:
    """An `<svg>` element, or `None` if `smiles` is no molecule.

    It holds only paths, and none of the user's text. It has no background, and its bonds take the
    page's text colour.

    Args:
        smiles: What to draw.
        shared_with: Another molecule. Their largest common substructure is marked.
    """
    molecule = molecules.parse(smiles)
    if molecule is None:
        return None
    from rdkit.Chem.Draw import rdMolDraw2D

    other = None if shared_with is None else molecules.parse(shared_with)
    atoms, bonds = ([], []) if other is None else shared_substructure(molecule, other)
    drawer = rdMolDraw2D.MolDraw2DSVG(*_SIZE)
    options: Any = drawer.drawOptions()
    options.clearBackground = False
    options.setHighlightColour(_MARK)
    rdMolDraw2D.PrepareAndDrawMolecule(drawer, molecule, highlightAtoms=atoms, highlightBonds=bonds)
    drawer.FinishDrawing()
    text = drawer.GetDrawingText()
    return text[text.index("<svg") :].replace("#000000", "currentColor")


def shared_substructure(molecule: Any, other: Any) -> tuple[list[int], list[int]]:
    """The atoms and bonds of the largest part that RDKit's `molecule` shares with `other`.

    It has whole rings, unless that loses most of it, as between two fused systems that differ in
    one atom. The search has a limit, so the part may not be the very largest.
    """
    tidy = _shared(molecule, other, whole_rings=True)
    largest = _shared(molecule, other, whole_rings=False)
    return tidy if 2 * len(tidy[0]) > len(largest[0]) else largest


def _shared(molecule: Any, other: Any, whole_rings: bool) -> tuple[list[int], list[int]]:
    from rdkit.Chem import rdFMCS

    class Limit(rdFMCS.MCSProgress):
        steps = 0

        def __call__(self, statistics: Any, parameters: Any) -> bool:
            self.steps += 1
            return self.steps < _SEARCH_STEPS

    parameters: Any = rdFMCS.MCSParameters()
    parameters.BondCompareParameters.RingMatchesRingOnly = True
    parameters.BondCompareParameters.CompleteRingsOnly = whole_rings
    parameters.ProgressCallback = Limit()
    parameters.Timeout = _SEARCH_SECONDS
    found = rdFMCS.FindMCS([molecule, other], parameters)
    if found.numBonds < _FEWEST_SHARED_BONDS:
        return [], []
    atoms = molecule.GetSubstructMatch(found.queryMol)
    if not atoms:
        return [], []
    ends = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in found.queryMol.GetBonds()]
    return list(atoms), [molecule.GetBondBetweenAtoms(atoms[u], atoms[v]).GetIdx() for u, v in ends]
