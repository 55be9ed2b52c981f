"""The Bayesian learner: a hypothesis space, a likelihood and a way of deciding."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from huechain.learners.arrays import Floats, Ints
from huechain.learners.bayes_settings import BayesSettings, MapSettings, WeakSettings
from huechain.learners.examples import Examples
from huechain.learners.learner import Blueprint, Learner

if TYPE_CHECKING:
    from huechain.learners.shortcuts import Inference


class Bayes(Learner):
    """Dowman's model on whole-number hues or chips, and Xu & Tenenbaum's on a taxonomy."""

    Settings = BayesSettings
    reads = ("reliability", "positive", "cue")

    def __init__(self, blueprint: Blueprint, seed: int = 0, known: Sequence[int] = ()) -> None:
        super().__init__(blueprint, seed, known)
        self._inference: Inference = blueprint.shared
        # While examples come one at a time, only the terms that they change are computed again.
        self._by_term = self._inference.shortcut is not None and not known
        self._counts: dict[int, Ints] = {}
        self._curves: dict[int, Floats] = {}
        self._stale: set[int] = set()

    @classmethod
    def check(cls, blueprint: Blueprint) -> None:
        settings = blueprint.settings
        if settings.near_miss and settings.sampling == "weak":
            raise ValueError("learner.near_miss needs strong sampling. Turn one of them off")
        for term in settings.secondary:
            if term not in blueprint.words:
                raise ValueError(f"learner.secondary names {term!r}, which is not one of the terms")
        for part in settings.hypotheses:
            if part.prior and len(part.prior) != len(part.sets):
                raise ValueError("in learner.hypotheses, give one `prior` for each of the `sets`")
            if part.cues.keys() != settings.hypotheses[0].cues.keys():
                raise ValueError("in learner.hypotheses, give every space the same `cues`")
            for label in {label for colours in part.sets for label in colours}:
                try:
                    blueprint.space.index(label)
                except ValueError as error:
                    raise ValueError(f"in learner.hypotheses, {error}") from None

    @classmethod
    def prepare(cls, blueprint: Blueprint) -> "Inference":
        from huechain.learners.shortcuts import Inference

        return Inference(blueprint)

    def fit(self, examples: Examples, terms: Ints) -> Floats:
        return self._inference.fit(examples, terms, self.seed)

    def inferred_reliability(self) -> float:
        """The posterior mean of p."""
        return self._inference.posterior.mean_reliability(self.examples)

    def learn(self, examples: Examples) -> None:
        super().learn(examples)
        self._by_term = False

    def hear(self, term: int, colour: Any) -> None:
        super().hear(term, colour)
        if self._by_term:
            if term not in self._counts:
                self._counts[term] = np.zeros(self.space.size, dtype=np.int64)
                self._curves[term] = np.empty(self.space.size)
            counts = self._counts[term]
            counts[colour] = counts[colour] + 1 if self.space.counts_repeats else 1
            self._stale.add(term)

    def candidates(self, colour: int) -> tuple[Sequence[int], list[float]]:
        if not self._by_term:
            return super().candidates(colour)
        while self._stale:
            term = self._stale.pop()
            self._inference.refit(self._counts[term], term, self.seed, self._curves[term])
        return list(self._curves), [curve.item(colour) for curve in self._curves.values()]


class WeakBayes(Bayes):
    """`bayes` without the size principle."""

    Settings = WeakSettings


class MapBayes(Bayes):
    """`bayes` with the single best hypothesis in place of the average."""

    Settings = MapSettings
