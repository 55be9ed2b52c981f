"""How like a set of languages a set of naming systems is, by the gNID between their members."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from huechain.experiments.analysis.distance import gnids_between, gnids_within
from huechain.experiments.analysis.intervals import jackknife_interval
from huechain.learners.arrays import Floats

_ROUNDING = 1e-9


class Likeness(NamedTuple):
    """The scores of a set of systems. One that needs two members of a set is NaN without them."""

    energy: float
    """Twice the mean gNID between the sets, less the mean gNID within each.

    It is about 0 for two samples of one population, whatever their sizes.
    """
    energy_low: float
    energy_high: float
    """A 95% interval, from the jackknife over both sets."""
    spread: float
    language_spread: float
    """The mean gNID between two different members of each set."""
    to_languages: float
    """The mean, over the systems, of the gNID to the nearest language."""
    from_languages: float
    """The mean, over the languages, of the gNID to the nearest system."""
    distance: float
    """The mean of those two. It favours a set that hardly varies, and depends on the sizes."""
    told_apart: float
    """The share whose nearest neighbour is of its own set, averaged over the two sets."""


class Energy(NamedTuple):
    """An energy, and what it would be with each member of either set left out in turn."""

    value: float
    without_a_system: Floats
    without_a_language: Floats


class Within(NamedTuple):
    """What the scores need of the gNIDs within one set."""

    totals: Floats
    """Each member's summed gNID to the others."""
    nearest: Floats

    @classmethod
    def of(cls, gnids: Floats) -> "Within":
        """From the square matrix of a set's gNIDs, whose diagonal this overwrites."""
        np.fill_diagonal(gnids, 0)
        totals = gnids.sum(axis=1, dtype=float)
        np.fill_diagonal(gnids, np.inf)
        return cls(totals, gnids.min(axis=1))

    @property
    def spread(self) -> float:
        size = len(self.totals)
        return float(self.totals.sum() / (size * (size - 1))) if size > 1 else np.nan

    @property
    def spread_without_each(self) -> Floats:
        size = len(self.totals) - 1
        pairs = size * (size - 1) if size > 1 else np.nan
        return np.asarray((self.totals.sum() - 2 * self.totals) / pairs)


def likeness_of_sets(
    systems: Sequence[Floats],
    languages: Sequence[Floats],
    need: Floats,
    same: Collection[tuple[int, int]] = (),
) -> Likeness:
    """Each is q(term | colour), with a row for each colour. One with no word counts as one word.

    `same` pairs the place of a system with that of a language which is that very system. The two
    are not compared.
    """
    between = gnids_between(systems, languages, need)
    for pair in same:
        between[pair] = np.nan
    return likeness(between, gnids_within(systems, need), gnids_within(languages, need))


def likeness(between: Floats, among_systems: Floats, among_languages: Floats) -> Likeness:
    """The scores, from the gNID of each system (row) to each language. A NaN there is skipped.

    The other two are each set's own square matrix, whose diagonal this overwrites.
    """
    systems, languages = Within.of(among_systems), Within.of(among_languages)
    to_each, from_each = np.nanmin(between, axis=1), np.nanmin(between, axis=0)
    to_languages, from_languages = float(to_each.mean()), float(from_each.mean())
    told_apart = np.nan
    if min(between.shape) > 1:
        sides = _share_nearer(systems.nearest, to_each), _share_nearer(languages.nearest, from_each)
        told_apart = sum(sides) / 2
    found = energy(between, systems, languages)
    return Likeness(
        found.value,
        *jackknife_interval(*found),
        systems.spread,
        languages.spread,
        to_languages,
        from_languages,
        (to_languages + from_languages) / 2,
        told_apart,
    )


def energy(between: Floats, systems: Within, languages: Within) -> Energy:
    """The energy distance of two samples, with gNID as the distance between two members."""
    counted = ~np.isnan(between)
    total, pairs = np.nansum(between), counted.sum()

    def mean_without_each(axis: int) -> Floats:
        left = pairs - counted.sum(axis=axis)
        return np.asarray((total - np.nansum(between, axis=axis)) / np.where(left, left, np.nan))

    return Energy(
        float(2 * total / pairs - systems.spread - languages.spread),
        2 * mean_without_each(1) - systems.spread_without_each - languages.spread,
        2 * mean_without_each(0) - systems.spread - languages.spread_without_each,
    )


def _share_nearer(own: Floats, other: Floats) -> float:
    """The share that are nearer to their own set than to the other. A tie counts as half."""
    return float(np.where(np.abs(own - other) < _ROUNDING, 0.5, own < other).mean())
