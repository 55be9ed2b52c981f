"""How well each hypothesis explains a term's examples: Dowman's equation 9, and its extensions.

Every chance is relative to that of a random colour, which is his 1/100, and a size is a part of the
whole space. So his equation 8 reads p/size + (1 − p), and his equation 7 reads 1 − p.
"""

from typing import Any

import numpy as np

from huechain.learners.arrays import Floats
from huechain.learners.base import Blueprint, Examples
from huechain.learners.bayes.prior import colour_weights
from huechain.learners.spaces.hypotheses import Hypotheses

RELIABILITY_GRID = np.arange(0.025, 1, 0.05)
"""The values of p that a learner weighs under `reliability = "infer"`."""


class Evidence:
    """Log likelihoods, with a row for each value of p and a column for each hypothesis.

    Factors of 0, which p = 1 allows, are counted apart as misses. Where every hypothesis misses
    something, those that miss least share the posterior: the limit as p nears 1.
    """

    def __init__(self, shape: tuple[int, int]) -> None:
        self.log = np.zeros(shape)
        self.misses = np.zeros(shape[1])

    def multiply(self, chance: Floats, times: Any) -> None:
        """Multiply by `chance ** times`. A chance that is 0 for one p counts as 0 for all."""
        impossible = chance == 0
        self.log += times * np.log(chance + impossible)
        self.misses += times * impossible[0]


class Likelihood:
    """The chance of some examples under each hypothesis."""

    def __init__(self, blueprint: Blueprint, hypotheses: Hypotheses) -> None:
        self._settings = settings = blueprint.settings
        self._hypotheses = hypotheses
        weights = colour_weights(blueprint)
        self._shares = weights / weights.sum()
        self._strays = blueprint.space.blur(settings.near_miss) if settings.near_miss else None
        sizes = hypotheses.sizes(weights)
        self.sizes = np.where(sizes > 0, sizes, 1)
        """A hypothesis of no size has no prior, so any size will do for it."""
        infer = settings.reliability == "infer"
        self.reliabilities = RELIABILITY_GRID if infer else np.array([settings.reliability])

    def of(self, own: Examples, rivals: Examples) -> Evidence:
        """Weigh a term's `own` examples, and those of its `rivals` as negative ones."""
        evidence = Evidence((len(self.reliabilities), len(self._hypotheses)))
        positive = own.column("positive")
        self._weigh(evidence, own.where(positive), positive=True)
        self._weigh(evidence, own.where(~positive), positive=False)
        self._weigh(evidence, rivals, positive=False, power=self._settings.exclusivity)
        return evidence

    def chances(self, p: Any, positive: bool) -> tuple[Floats, Floats]:
        """The chance of an example inside a hypothesis, and of one outside it."""
        if not positive:
            return (1 - p) / 2, (1 + p) / 2
        if self._settings.sampling == "weak":
            return (1 + p) / 2, (1 - p) / 2
        return p / self.sizes + (1 - p), 1 - p  # Dowman, equations 8 and 7.

    def origins(self, colour: int) -> tuple[Floats, Floats]:
        """For each colour, the chance that it is meant and gives an example at `colour`.

        The first is for an example that is right, and the second for a near miss.
        """
        assert self._strays is not None
        is_it = np.arange(len(self._shares)) == colour
        return self._shares * is_it, self._shares * self._strays[:, colour]

    def _weigh(
        self, evidence: Evidence, examples: Examples, positive: bool, power: float = 1.0
    ) -> None:
        """Multiply by the chance of each example, under its own p if it states one."""
        stated = examples.column("reliability")
        for value in np.unique(stated):
            if np.isnan(value):
                colours, p = examples.colour[np.isnan(stated)], self.reliabilities[:, None]
            else:
                colours, p = examples.colour[stated == value], np.array([[value]])
            if positive and self._settings.near_miss:
                for colour, times in zip(*np.unique(colours, return_counts=True), strict=True):
                    right, wrong = map(self._hypotheses.totals, self.origins(colour))
                    evidence.multiply((p * right + (1 - p) * wrong) / self.sizes, times)
            else:
                # Dowman, equation 9: n examples lie inside a hypothesis, and m outside it.
                n = self._hypotheses.counts(colours)
                m = len(colours) - n
                inside, outside = self.chances(p, positive)
                evidence.multiply(inside, power * n)
                evidence.multiply(outside, power * m)
