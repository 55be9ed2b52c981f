"""The scorecard: what a naming system is like, in measures that the literature uses.

None of them is weighted by need. A measure that a system cannot have is NaN.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull, QhullError
from scipy.spatial.distance import pdist
from scipy.special import xlogy

from huechain.experiments.analysis.intervals import jackknife_interval
from huechain.experiments.analysis.systems import modal_map
from huechain.experiments.people.answers import NamingSystem
from huechain.learners.arrays import Floats, Ints
from huechain.learners.spaces.space import Space

WARM_COLUMNS, COOL_COLUMNS = range(1, 13), range(15, 32)
_ON_THE_HULL = 1e-9
_NO_SPREAD = 1e-7


class Chips(NamedTuple):
    """What some measures need of a system's colours, with a row for each."""

    lab: Floats | None
    hue_column: Ints | None


def consensus(system: NamingSystem, chips: Chips) -> float:
    """The chance that two different speakers give a colour the same word, averaged over colours.

    A speaker who named a colour several times counts by the share of each word.
    """
    answers = system.answers
    if answers is None or len(system.speakers) < 2:
        return np.nan
    n_colours, n_terms = system.shares.shape
    rows = np.searchsorted(system.colours, answers.colour)
    turns, turn = np.unique(answers.speaker * n_colours + rows, return_inverse=True)
    cells, cell = np.unique(turn * n_terms + answers.term, return_inverse=True)
    own = np.bincount(cell, answers.weight / np.bincount(turn, answers.weight)[turn])
    row, term = turns[cells // n_terms] % n_colours, cells % n_terms
    pooled = np.bincount(row * n_terms + term, own, n_colours * n_terms).reshape(n_colours, -1)
    agreeing = (pooled**2).sum(axis=1) - np.bincount(row, own**2, n_colours)
    speakers = np.bincount(turns % n_colours, minlength=n_colours)
    pairs = speakers * (speakers - 1)
    return float(np.mean(agreeing[pairs > 0] / pairs[pairs > 0])) if pairs.any() else np.nan


def terms_per_speaker(system: NamingSystem, chips: Chips) -> float:
    """The words that a speaker uses, averaged over the speakers who gave any answer."""
    answers = system.answers
    if answers is None or not system.speakers:
        return np.nan
    used = np.unique(answers.speaker * len(system.terms) + answers.term)
    return len(used) / len(np.unique(answers.speaker))


def convexity(system: NamingSystem, chips: Chips) -> float:
    """Each modal word's chips as a share of those in their CIELAB hull, averaged by size.

    After Steinert-Threlkeld & Szymanik. Chips that span no volume count as convex.
    """
    if chips.lab is None:
        return np.nan
    modal, total = modal_map(system.shares), 0.0
    for word in np.unique(modal):
        own = modal == word
        try:
            faces = ConvexHull(chips.lab[own]).equations
        except QhullError:
            total += own.sum()
            continue
        inside = (chips.lab @ faces[:, :3].T + faces[:, 3] <= _ON_THE_HULL).all(axis=1)
        total += own.sum() ** 2 / (inside | own).sum()
    return total / len(modal)


def well_formedness(system: NamingSystem, chips: Chips) -> float:
    """Over all pairs of chips, the mean of s where they share a modal word and of 1 − s if not.

    After Regier, Kay & Khetarpal (2007), with their similarity s = exp(−0.001 d²).
    """
    if chips.lab is None or len(chips.lab) < 2:
        return np.nan
    similarity = np.exp(-0.001 * pdist(chips.lab, "sqeuclidean"))
    same_word = pdist(modal_map(system.shares)[:, None], "cityblock") == 0
    return float(np.where(same_word, similarity, 1 - similarity).mean())


def warm_advantage(system: NamingSystem, chips: Chips) -> float:
    """The mean surprisal of the cool chips less that of the warm ones, in bits.

    After Gibson et al. (2017): a chip's surprisal is Σ q(w|c) log₂ 1/P(c|w), with a uniform prior.
    """
    if chips.hue_column is None:
        return np.nan
    warm, cool = (np.isin(chips.hue_column, each) for each in (WARM_COLUMNS, COOL_COLUMNS))
    if not (warm.any() and cool.any()):
        return np.nan
    shares = system.shares[:, system.shares.any(axis=0)]
    surprisal = -xlogy(shares, shares / shares.sum(axis=0)).sum(axis=1) / np.log(2)
    return float(surprisal[cool].mean() - surprisal[warm].mean())


MEASURES: dict[str, Callable[[NamingSystem, Chips], float]] = {
    measure.__name__: measure
    for measure in (consensus, terms_per_speaker, convexity, well_formedness, warm_advantage)
}
ROWS = ("n_terms", "complexity", "inefficiency", *MEASURES)
"""The rows of `compare --scorecard`."""


def scorecard(
    system: NamingSystem, space: Space, names: Iterable[str] = MEASURES
) -> dict[str, float]:
    """The measures in `names`. All are NaN where nobody had a word."""
    chips = Chips(None, None)
    if (palette := space.palette) is not None:
        columns = None if palette.grid is None else palette.grid[system.colours, 1]
        chips = Chips(palette.lab[system.colours], columns)
    return {name: MEASURES[name](system, chips) if system.terms else np.nan for name in names}


def scorecard_gaps(systems: pd.DataFrame, languages: pd.DataFrame) -> pd.DataFrame:
    """For each of `ROWS`, the two sets' means and deviations, and the `gap` between the means.

    The gap is in the languages' standard deviations. Its 95% interval is the jackknife's, over both
    sets. Both tables have a row for each system, as `compare` gives them.
    """
    return pd.DataFrame(
        {"measure": name}
        | _gap(*(each[name].dropna().astype(float) for each in (systems, languages)))
        for name in ROWS
    )


def _gap(ours: pd.Series, theirs: pd.Series) -> dict[str, float]:
    deviation, size = theirs.std(), len(theirs)
    whole = (ours.mean() - theirs.mean()) / deviation if deviation > _NO_SPREAD else np.nan
    low = high = np.nan
    if len(ours) > 1 and size > 2 and not np.isnan(whole):
        without_a_system = whole - (ours - ours.mean()) / (len(ours) - 1) / deviation
        # The languages' mean and deviation with each left out, from its distance to their mean.
        away = theirs - theirs.mean()
        means = theirs.mean() - away / (size - 1)
        variances = ((away**2).sum() - away**2 * size / (size - 1)) / (size - 2)
        deviations = np.sqrt(variances.where(variances > _NO_SPREAD**2))
        without_a_language = (ours.mean() - means) / deviations
        low, high = jackknife_interval(whole, without_a_system.values, without_a_language.values)
    return {
        "mean": ours.mean(),
        "sd": ours.std(),
        "language_mean": theirs.mean(),
        "language_sd": theirs.std(),
        "gap": whole,
        "gap_low": low,
        "gap_high": high,
    }
