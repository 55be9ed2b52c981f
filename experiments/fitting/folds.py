"""Scores on what a model was not fitted to, with intervals from the jackknife.

A model's score is the mean over folds, by their sizes. Its variance has a part from the target's
members, each left out in turn, and a part from the model's own runs in each fold. In a difference
of two models, the same member is left out of both. Single answers are never resampled.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from huechain.experiments.analysis.intervals import jackknife_interval
from huechain.experiments.fitting.objectives import Scorer
from huechain.experiments.fitting.targets import Target
from huechain.learners.arrays import Floats, Ints


class Fold(NamedTuple):
    """One fit of each model, and the members that it is then scored on."""

    name: str
    fitted: Target
    scored: Ints
    """Places in the set that is scored: the held-out one, or else the whole target."""
    fitted_places: Ints | None = None
    """Those of the fitted members, if they are in that set too."""


def make_folds(target: Target, held_out: Target | None, count: int) -> list[Fold]:
    """The held-out set, or else `count` parts of the target. Members are dealt out in turn."""
    if held_out:
        return [Fold("target", target, np.arange(len(held_out.members)))]
    places, folds = np.arange(len(target.members)), []
    for fold in range(count):
        scored, fitted = places[places % count == fold], places[places % count != fold]
        folds.append(Fold(f"fold-{fold + 1}-of-{count}", target.part(fitted), scored, fitted))
    return folds


class Estimate(NamedTuple):
    """A number, and the ends of its interval."""

    value: float
    low: float
    high: float


class FoldScores:
    """One row of a ranking: a scorer for each fold. `sizes` say how much each member counts."""

    def __init__(self, folds: Sequence[Fold], scorers: Sequence[Scorer], sizes: Floats) -> None:
        self._pairs, self._sizes = list(zip(folds, scorers, strict=True)), sizes

    @cached_property
    def score(self) -> float:
        return self._without_member(None)

    def estimate(self) -> Estimate:
        return _estimate(self.score, [self._by_member, *self._by_run])

    def minus(self, other: "FoldScores") -> Estimate:
        """The difference from another row, paired over the members."""
        if other is self:
            return Estimate(0, 0, 0)
        with np.errstate(invalid="ignore"):
            paired = self._by_member - other._by_member
        return _estimate(self.score - other.score, [paired, *self._by_run, *other._by_run])

    @cached_property
    def _by_member(self) -> Floats:
        return np.array([self._without_member(place) for place in range(len(self._sizes))])

    @cached_property
    def _by_run(self) -> list[Floats]:
        """For each fold, its part of the score without each run in turn."""
        everyone, samples = np.arange(len(self._sizes)), []
        for fold, scorer in self._pairs:
            if scorer.n_runs > 1 and not _runs_are_scored_too(fold, scorer):
                runs = np.arange(scorer.n_runs)
                scores = [scorer.score(np.delete(runs, run), fold.scored, everyone) for run in runs]
                samples.append(
                    np.array(scores) * self._sizes[fold.scored].sum() / self._sizes.sum()
                )
        return samples

    def _without_member(self, place: int | None) -> float:
        everyone = np.arange(len(self._sizes))
        rest, total = everyone[everyone != place], 0.0
        for fold, scorer in self._pairs:
            runs, part = np.arange(scorer.n_runs), fold.scored[fold.scored != place]
            if _runs_are_scored_too(fold, scorer):
                runs = runs[fold.fitted_places != place]
            if len(part):
                total += scorer.score(runs, part, rest) * self._sizes[part].sum()
        return total / float(self._sizes[rest].sum()) if len(rest) else math.nan


def _runs_are_scored_too(fold: Fold, scorer: Scorer) -> bool:
    """Such a member is left out of both its roles at once."""
    return scorer.are_members and fold.fitted_places is not None


def _estimate(value: float, samples: list[Floats]) -> Estimate:
    """From the leave-one-out values of each independent sample."""
    if not all(np.isfinite(sample).all() for sample in samples):
        return Estimate(value, math.nan, math.nan)
    if not any(sample.any() for sample in samples):
        # Two rows that agree on every member do not differ at all.
        return Estimate(0, 0, 0)
    return Estimate(value, *jackknife_interval(value, *samples))
