"""A column of SMILES, as RDKit's quick descriptors and the MACCS keys."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Self

import numpy as np
from sklearn.preprocessing import StandardScaler

from engine.core.errors import InputError
from engine.data import molecules
from engine.data.attributes import as_text
from engine.features.step import Source, Step

# Saved models go by these places, so the list is spelled out and never changes.
_PROPERTIES = """
    amw lipinskiHBA lipinskiHBD NumRotatableBonds NumHBD NumHBA NumHeavyAtoms NumAtoms
    NumHeteroatoms NumAmideBonds FractionCSP3 NumRings NumAromaticRings NumAliphaticRings
    NumSaturatedRings NumHeterocycles NumAromaticHeterocycles NumSaturatedHeterocycles
    NumAliphaticHeterocycles NumSpiroAtoms NumBridgeheadAtoms NumAtomStereoCenters
    NumUnspecifiedAtomStereoCenters labuteASA tpsa CrippenClogP CrippenMR chi0v chi1v chi2v chi0n
    chi1n chi2n hallKierAlpha kappa1 kappa2 Phi
"""
_SURFACE_BINS, _QUANTUM_NUMBERS, _MACCS_KEYS = 36, 42, 167
_WIDTH = len(_PROPERTIES.split()) + _SURFACE_BINS + _QUANTUM_NUMBERS + _MACCS_KEYS
_LARGEST_SCORE = 5.0  # standard deviations
_REMEMBERED = 20_000  # molecules, at about 1 kB each


@dataclass
class Descriptors(Step):
    """Standard scores of the signed roots of a molecule's descriptors, which are heavy-tailed.

    They are its size, polarity, lipophilicity, rings and shape; its surface area by logP,
    refractivity and partial charge (Labute 2000); its molecular quantum numbers (Nguyen et al.
    2009); and the MACCS keys. A row that is no molecule scores 0.

    Attributes:
        column: The column of SMILES.
        mean: [width].
        spread: [width], infinite for a descriptor that did not vary.
    """

    column: str
    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, source: Source) -> Self | None:
        columns = source.attributes.columns("molecule")
        if not columns:
            return None
        values = _rooted_descriptors(source, columns[0])
        values = values[~np.isnan(values).all(axis=1)]
        if not len(values):
            return None
        scaler = StandardScaler().fit(np.nan_to_num(values))
        return cls(columns[0], scaler.mean_, np.where(scaler.var_ > 0, scaler.scale_, np.inf))

    @property
    def width(self) -> int:
        return len(self.mean)

    def transform(self, source: Source) -> np.ndarray:
        # Any column of molecules will do, whatever its name.
        columns = source.attributes.columns("molecule")
        if not columns:
            raise InputError(
                "The model was trained on molecules, and this data has none. "
                "Give a table with a column of SMILES, or an SDF file."
            )
        column = self.column if self.column in columns else columns[0]
        scores = (_rooted_descriptors(source, column) - self.mean) / self.spread
        scores = np.nan_to_num(scores).clip(-_LARGEST_SCORE, _LARGEST_SCORE).astype(np.float32)
        if source.scaling != "standard":
            scores /= np.float32(np.sqrt(self.width))  # rows of about unit length, like TF-IDF's
        return scores


@lru_cache(_REMEMBERED)
def descriptors(smiles: str) -> np.ndarray:
    """The descriptors of `smiles`, or NaN for each if it is no molecule."""
    molecule = molecules.parse(smiles)
    if molecule is None:
        return np.full(_WIDTH, np.nan, np.float32)
    from rdkit.Chem import rdMolDescriptors as describe
    from rdkit.rdBase import BlockLogs

    keys = np.zeros(_MACCS_KEYS)
    with BlockLogs():
        keys[list(describe.GetMACCSKeysFingerprint(molecule).GetOnBits())] = 1
        values = [
            *_properties().ComputeProperties(molecule),
            *describe.SlogP_VSA_(molecule),
            *describe.SMR_VSA_(molecule),
            *describe.PEOE_VSA_(molecule),
            *describe.MQNs_(molecule),
        ]
    return np.nan_to_num(np.concatenate([values, keys]), posinf=0, neginf=0).astype(np.float32)


@cache
def _properties() -> Any:
    from rdkit.Chem import rdMolDescriptors

    return rdMolDescriptors.Properties(_PROPERTIES.split())


def _rooted_descriptors(source: Source, column: str) -> np.ndarray:
    rows = [descriptors(smiles) for smiles in as_text(source.column(column))]
    values = np.array(rows, np.float32).reshape(-1, _WIDTH)
    return np.sign(values) * np.sqrt(np.abs(values))
