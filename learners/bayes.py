"""The Bayesian learner: a hypothesis space, a likelihood and a way of deciding."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from huechain.learners.arrays import Floats, Ints
from huechain.learners.bayes_settings import (
    BayesSettings,
    CommonSettings,
    MapSettings,
    WeakSettings,
)
from huechain.learners.examples import Examples
from huechain.learners.learner import TIE, Blueprint, Learner, Lexicon

if TYPE_CHECKING:
    from huechain.learners.shortcuts import Inference


class Bayes(Learner):
    """Dowman's model on whole-number hues or chips, and Xu & Tenenbaum's on a taxonomy."""

    Settings: ClassVar[type[CommonSettings]] = BayesSettings
    reads = ("reliability", "positive", "cue")

    def __init__(self, blueprint: Blueprint, seed: int = 0, known: Sequence[int] = ()) -> None:
        super().__init__(blueprint, seed, known)
        self._inference: Inference = blueprint.shared
        # While examples come one at a time, only the terms that they change are computed again.
        # That bypasses `fit`, so a subclass with its own does without.
        own_fit = type(self).fit is not Bayes.fit
        self._by_term = self._inference.terms_stand_alone and not (known or own_fit)
        self._tallies: dict[int, _Tally] = {}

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
        # Not through `super`: this and `best_terms` are the inner loop of the overlapping scheme.
        self._singly.append((term, colour))
        self._lexicon = None
        if self._by_term:
            if (tally := self._tallies.get(term)) is None:
                tally = self._tallies[term] = _Tally(self.space.size)
            tally.count_at[colour] += 1
            tally.stale = True

    def best_terms(self, colour: int) -> list[int]:
        if self._by_term:
            best = second = 0.0
            for term, tally in self._tallies.items():
                if tally.stale:
                    self._refit(tally)
                membership = tally.curve_at[colour]
                if membership > best:
                    winner, best, second = term, membership, best
                elif membership > second:
                    second = membership
            if second < best * TIE:
                return [winner]
        return super().best_terms(colour)

    def lexicon(self) -> Lexicon:
        if self._lexicon is None and self._by_term and self._tallies:
            for tally in self._tallies.values():
                if tally.stale:
                    self._refit(tally)
            terms = sorted(self._tallies)
            curves = [self._tallies[term].curve for term in terms]
            self._lexicon = Lexicon(np.array(terms), np.array(curves))
        return self._lexicon or super().lexicon()

    def _refit(self, tally: "_Tally") -> None:
        tally.stale = False
        if not self._inference.fill(tally.counts, tally.curve):
            colours = np.arange(self.space.size).repeat(tally.counts)
            tally.curve[:] = self.fit(Examples(0 * colours, colours), np.array([0]))


class _Tally:
    """One term's counts and curve. The `_at` views read one colour faster than NumPy does."""

    __slots__ = ("count_at", "counts", "curve", "curve_at", "stale")

    def __init__(self, colours: int) -> None:
        self.counts, self.curve = np.zeros(colours, dtype=np.int64), np.empty(colours)
        self.count_at, self.curve_at = self.counts.data, self.curve.data
        self.stale = True


class WeakBayes(Bayes):
    """`bayes` without the size principle."""

    Settings = WeakSettings


class MapBayes(Bayes):
    """`bayes` with the single best hypothesis in place of the average."""

    Settings = MapSettings
