"""The one table of fast paths, and the twin that runs them in place of a learner's `fit`.

A path may leave a term, say because its mass would overflow, to the next path that applies, and in
the end to the plain `fit`. All agree to rounding. Which one serves a term depends on its learner
alone, never on the others in a batch. A path's module, and Numba, load when a term first needs it.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from huechain.learners.base import Blueprint, Learner, Lexicon
from huechain.learners.bayes.learner import Bayes, MapBayes, WeakBayes
from huechain.learners.bayes.prior import colour_weights
from huechain.learners.continuous.learner import Continuous
from huechain.learners.lexicons import Lexicons
from huechain.learners.spaces.hue_circle import HueCircle

if TYPE_CHECKING:
    from huechain.learners.fast.batch import Batch

_MOST_UNEVEN_HUES = 350
"""Past this, tables for arcs that differ by their start would hold too few examples to help."""
_MOST_GAINS = 16_000_000
"""Near misses with an inferred p take a float for each set and colour. This allows 250 hues."""


class Path(Protocol):
    """A way to some terms' curves."""

    def fill(self, batch: "Batch") -> int:
        """Fill the wanted rows that it can, and mark them as done. Give the number left."""


class Row(NamedTuple):
    """One path, and when it applies."""

    classes: tuple[type[Learner], ...]
    """Exact classes. A subclass has no twin, so its own code always runs."""
    applies: Callable[[Blueprint], bool]
    builder: str
    """What makes the path from a blueprint, as `module:name` in this folder."""


def _infers(blueprint: Blueprint) -> bool:
    return bool(blueprint.settings.reliability == "infer")


def has_no_extension(blueprint: Blueprint) -> bool:
    """Whether a membership is the average over sets whose masses are prior × ratio^n."""
    settings = blueprint.settings
    extended = settings.near_miss or settings.exclusivity or settings.contrast
    return settings.decision == "average" and not extended


def _on_arcs(blueprint: Blueprint) -> bool:
    return type(blueprint.space) is HueCircle and not blueprint.settings.hypotheses


def on_even_arcs(blueprint: Blueprint) -> bool:
    """Whether the hypotheses are the circle's arcs, and all those of one width are alike."""
    alike = not blueprint.settings.prior and not np.ptp(colour_weights(blueprint))
    return _on_arcs(blueprint) and alike


def _tabled_arcs(blueprint: Blueprint) -> bool:
    small = _on_arcs(blueprint) and blueprint.space.size <= _MOST_UNEVEN_HUES
    fits = small or on_even_arcs(blueprint)
    return fits and has_no_extension(blueprint) and not _infers(blueprint)


def _mixed_arcs(blueprint: Blueprint) -> bool:
    plain_mean = has_no_extension(blueprint) and blueprint.settings.exponent == 1
    return on_even_arcs(blueprint) and plain_mean and _infers(blueprint)


def _fixed_reliability(blueprint: Blueprint) -> bool:
    settings = blueprint.settings
    return not _infers(blueprint) and not (settings.near_miss and settings.reliability == 1)


def _binomial(blueprint: Blueprint) -> bool:
    settings = blueprint.settings
    return _infers(blueprint) and not (settings.near_miss or settings.exclusivity)


def _inferred_reliability(blueprint: Blueprint) -> bool:
    if _infers(blueprint) and blueprint.settings.near_miss:
        return len(blueprint.shared.hypotheses) * blueprint.space.size <= _MOST_GAINS
    return _infers(blueprint)


def _has_a_least_width(blueprint: Blueprint) -> bool:
    return type(blueprint.space) is HueCircle and blueprint.settings.min_width > 0


BAYES = (Bayes, WeakBayes, MapBayes)
TABLE = (
    Row(BAYES, _tabled_arcs, "arc_sums:for_bayes"),
    Row(BAYES, _mixed_arcs, "arc_sums:ArcMixture"),
    Row(BAYES, _fixed_reliability, "log_sums:LogSums"),
    Row(BAYES, _binomial, "inferred_sums:BinomialSums"),
    Row(BAYES, _inferred_reliability, "inferred_sums:InferredSums"),
    Row((Continuous,), _has_a_least_width, "arc_sums:for_continuous"),
)
"""Fastest first. Every path needs examples that are only terms and whole colours."""


def twin_of(blueprint: Blueprint) -> "Twin | None":
    """The twin of a blueprint's learners, or `None` if no path applies."""
    rows = [row for row in TABLE if blueprint.learner in row.classes and row.applies(blueprint)]
    return Twin([row.builder for row in rows]) if rows else None


class Twin:
    """Fits many learners of one blueprint at once.

    Neither it nor a path may hold the blueprint, which holds it: their large tables would then
    outlive the experiment, until Python next looked for cycles.
    """

    def __init__(self, builders: Sequence[str]) -> None:
        from huechain.learners.fast.batch import batch_of

        self._builders, self._batch_of = builders, batch_of
        self._paths: dict[int, Path] = {}

    def path(self, rank: int, blueprint: Blueprint) -> Path:
        """The fastest path that applies, or the second fastest, and so on."""
        if rank not in self._paths:
            self._paths[rank] = resolve_name(f"{__package__}.{self._builders[rank]}")(blueprint)
        return self._paths[rank]

    def fit(self, learners: Sequence[Learner]) -> Lexicons | None:
        """Give each learner its lexicon, and return them all, or `None` if some had to be left."""
        batch = self._batch_of(learners)
        if batch is None:
            if len(learners) > 1:
                for learner in learners:
                    self.fit([learner])
            return None
        left = len(batch.terms)
        for rank in range(len(self._builders)):
            if left:
                left = self.path(rank, learners[0].blueprint).fill(batch)
        terms, curves = batch.terms, batch.curves
        for learner, (low, high) in zip(learners, pairwise(batch.first.tolist()), strict=True):
            if left and batch.wanted[low:high].any():
                rows = low + np.flatnonzero(batch.wanted[low:high])
                curves[rows] = learner.fit(learner.examples, terms[rows])
            learner._lexicon = Lexicon(terms[low:high], curves[low:high])
        return Lexicons(batch.first, terms, curves)
