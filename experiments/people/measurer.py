"""What a naming system is measured against: chips, a need, their frontier and the survey."""

import hashlib
import logging
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd
from rich.console import Console
from rich.progress import track

from huechain.experiments.analysis.distance import Distances
from huechain.experiments.analysis.efficiency import (
    BETAS,
    COLUMNS,
    TOLERANCE,
    accuracy,
    complexity,
    gaussian_meanings,
    inefficiency,
    trace_frontier,
)
from huechain.experiments.analysis.systems import count_modal_terms, modal_map
from huechain.experiments.analysis.typology import NO_TYPE, system_type
from huechain.experiments.errors import InputError
from huechain.experiments.people.answers import NamingSystem
from huechain.experiments.people.controls import hue_rotations
from huechain.experiments.people.scorecard import ROWS, scorecard
from huechain.experiments.readers.downloads import cache_folder
from huechain.learners.arrays import Floats, Ints
from huechain.learners.spaces.palette import Palette

Measures = dict[str, float | None]

# Raise this with any change to `trace_frontier` that moves its result.
_METHOD = 1
_DOUBLE = "<f8"
_SEAL_BYTES = 32


class SystemMeasurer:
    """The measures on some of a palette's chips, by default all, under one need.

    `need` and `languages` have a row for each chip of the palette. The attributes, and the systems
    that are measured, have a row for each chip in `shown`. `names` are those of the survey's
    languages, and `foci` are six places in the palette.
    """

    def __init__(
        self,
        palette: Palette,
        need: Floats,
        languages: Mapping[int, Floats],
        shown: Ints | None = None,
        *,
        names: Mapping[int, str] | None = None,
        foci: Ints | None = None,
    ) -> None:
        shown = np.arange(palette.size) if shown is None else shown
        if not need[shown].any():
            raise InputError("The need is 0 on every chip that was shown. Set another space.need.")
        self._whole = palette, need, languages
        grid = None if palette.grid is None else palette.grid[shown]
        self.palette = Palette([palette.labels[chip] for chip in shown], palette.lab[shown], grid)
        self.need = need[shown] / need[shown].sum()
        self.languages = {number: system[shown] for number, system in languages.items()}
        self.names, self.foci, self.shown = names or {}, foci, shown
        self._hue_columns = 0 if palette.grid is None else int(palette.grid[:, 1].max())
        self._numbers = np.array(list(languages), dtype=np.int64)

    @cached_property
    def frontier(self) -> pd.DataFrame:
        """`beta`, `complexity` and `accuracy` of the optimal systems."""
        return cached_frontier(self.need, self._meanings)

    def on(self, chips: Ints) -> "SystemMeasurer":
        """The measurer for only these of its chips."""
        if len(chips) == len(self.shown):
            return self
        return SystemMeasurer(*self._whole, chips, names=self.names, foci=self.foci)

    def row(self, system: NamingSystem, but: int | None = None) -> Measures:
        """A row of `compare`. It is empty where nobody had a word."""
        return {**self.card(system), **self.nearest(system.shares, but)} if system.terms else {}

    def card(self, system: NamingSystem) -> Measures:
        """The measures of a system that need no other, those of the scorecard among them."""
        if not system.terms:
            return dict.fromkeys(ROWS)
        efficiency, card = self._efficiency(system.shares), scorecard(system, self._whole[0])
        return {"n_terms": count_modal_terms(system.shares), **efficiency, **card}

    def measure(self, system: Floats, but: int | None = None) -> Measures:
        """The measures that need only shares. The language `but` cannot be the nearest."""
        return {
            "n_terms": count_modal_terms(system),
            **self._efficiency(system),
            **self.nearest(system, but),
        }

    def measure_languages(self) -> pd.DataFrame:
        """Each survey language, as `system`, against the others."""
        return pd.DataFrame(
            {"system": number, **self.measure(system, but=number)}
            for number, system in self.languages.items()
        )

    def system_type(self, system: Floats) -> str | None:
        """Which foci share a modal word. It is None without foci, or if one was not shown."""
        if self.foci is None or not np.isin(self.foci, self.shown).all():
            return None
        if not system.shape[1]:
            return NO_TYPE
        places = [int(np.flatnonzero(self.shown == focus)[0]) for focus in self.foci]
        return system_type(modal_map(system), places)

    def pair(self, system: Floats, but: int | None = None) -> dict[str, Floats | Ints]:
        """Columns with a row for each survey language, except `but`."""
        if not self.languages:
            raise InputError("--pairs needs the survey's chips: no language names this palette.")
        columns: dict[str, Floats | Ints] = {
            "n_terms": np.full(len(self._numbers), count_modal_terms(system)),
            "language": self._numbers,
            "language_terms": self._language_terms,
            "gnid": self._distances.gnid(system),
            "vi": self._distances.variation_of_information(system),
        }
        others = self._numbers != but
        return {name: column[others] for name, column in columns.items()}

    def rotation_test(self, system: Floats) -> Measures:
        """A system's rank among its turns around the hue columns, and their mean inefficiency."""
        if not self._rotations:
            return {"rotation_rank": None, "rotated_inefficiency": None}
        own = self._efficiency(system)["inefficiency"]
        turned = np.array(
            [self._efficiency(system[rows])["inefficiency"] for rows in self._rotations.values()]
        )
        # A turn that merely equals the system counts against it, as in any permutation test.
        rank = 1 + int(np.count_nonzero(turned <= own + 1e-12))
        return {"rotation_rank": rank, "rotated_inefficiency": float(turned.mean())}

    def _efficiency(self, system: Floats) -> dict[str, float]:
        spent, gained = complexity(system, self.need), accuracy(system, self.need, self._meanings)
        wasted = inefficiency(spent, gained, self.frontier)
        return {"complexity": spent, "accuracy": gained, "inefficiency": wasted}

    def nearest(self, system: Floats, but: int | None = None) -> Measures:
        """`nearest_language` and `gnid`, which need no frontier."""
        gnid = self._distances.gnid(system) if self.languages else np.zeros(0)
        candidates = (self._numbers != but) & ~np.isnan(gnid)
        if not candidates.any():
            return {"nearest_language": None, "gnid": None}
        least = float(gnid[candidates].min())
        # At 1 the system shares nothing with any language, so none is the nearest.
        nearest = int(self._numbers[candidates][gnid[candidates].argmin()]) if least < 1 else None
        return {"nearest_language": nearest, "gnid": least}

    @cached_property
    def _meanings(self) -> Floats:
        return gaussian_meanings(self.palette)

    @cached_property
    def _distances(self) -> Distances:
        return Distances(list(self.languages.values()), self.need)

    @cached_property
    def _language_terms(self) -> Ints:
        return np.array([count_modal_terms(system) for system in self.languages.values()])

    @cached_property
    def _rotations(self) -> dict[int, Ints]:
        grid = self.palette.grid
        return {} if grid is None else hue_rotations(grid, self._hue_columns)


def cached_frontier(need: Floats, meanings: Floats) -> pd.DataFrame:
    """`trace_frontier`, kept on disk by a hash of all that it depends on."""
    inputs = np.concatenate([[_METHOD, TOLERANCE], BETAS, need, meanings.ravel()], dtype=_DOUBLE)
    key = hashlib.sha256(inputs.tobytes()).digest()
    path = cache_folder() / "frontiers" / key.hex()
    with suppress(OSError):
        stored = path.read_bytes()
        if stored == _sealed(key, stored[_SEAL_BYTES:]):
            numbers = np.frombuffer(stored, _DOUBLE, offset=_SEAL_BYTES)
            return pd.DataFrame(numbers.reshape(-1, len(COLUMNS)), columns=COLUMNS, copy=True)
    frontier = _trace_with_progress(need, meanings)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_sealed(key, frontier.to_numpy(_DOUBLE).tobytes()))
    return frontier


def _sealed(key: bytes, numbers: bytes) -> bytes:
    """Put a hash in front, which a cut, altered or misnamed file will not match."""
    return hashlib.sha256(key + numbers).digest() + numbers


def _trace_with_progress(need: Floats, meanings: Floats) -> pd.DataFrame:
    logging.getLogger("huechain").info("Computing the frontier for a need on %d chips.", len(need))
    console = Console(stderr=True)
    betas = track(
        BETAS, "Frontier", console=console, transient=True, disable=not console.is_terminal
    )
    return trace_frontier(need, meanings, betas)
