"""The Bayesian learner: a hypothesis space, a likelihood and a way of deciding."""

from typing import ClassVar

import numpy as np

from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import Blueprint, Examples, Learner
from huechain.learners.bayes.posterior import Posterior
from huechain.learners.bayes.prior import hypotheses_of
from huechain.learners.bayes.settings import (
    BayesSettings,
    CommonSettings,
    MapSettings,
    WeakSettings,
)
from huechain.learners.references import DOWMAN, XU_TENENBAUM


class Bayes(Learner):
    """Dowman's model on whole-number hues or chips, and Xu & Tenenbaum's on a taxonomy."""

    Settings: ClassVar[type[CommonSettings]] = BayesSettings
    phrase = "a Bayesian learner (Dowman)"
    citations = (DOWMAN,)
    reads = ("reliability", "positive", "cue")

    @classmethod
    def prepare(cls, blueprint: Blueprint) -> Posterior:
        return Posterior(blueprint)

    def fit(self, examples: Examples, terms: Ints) -> Floats:
        posterior: Posterior = self.shared
        return posterior.fit(examples, np.asarray(terms), self.seed)

    def inferred_reliability(self) -> float:
        """The posterior mean of p."""
        belief = np.exp(self.shared.log_belief_in_reliability(self.examples))
        return float(belief @ self.shared.likelihood.reliabilities)

    @classmethod
    def phrase_on(cls, space_kind: str) -> str:
        if cls is Bayes and space_kind == "taxonomy":
            return "a Bayesian learner (Xu & Tenenbaum, 2007)"
        return cls.phrase

    @classmethod
    def citations_on(cls, space_kind: str) -> tuple[str, ...]:
        return (XU_TENENBAUM,) if cls is Bayes and space_kind == "taxonomy" else cls.citations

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
            if part.prior and settings.prior:
                raise ValueError(
                    "learner.prior would replace the `prior` in learner.hypotheses. Give only one"
                )
            if part.cues.keys() != settings.hypotheses[0].cues.keys():
                raise ValueError("in learner.hypotheses, give every space the same `cues`")
            for label in {label for colours in part.sets for label in colours}:
                try:
                    blueprint.space.index(label)
                except ValueError as error:
                    raise ValueError(f"in learner.hypotheses, {error}") from None
        if bool(settings.prior) != ("prior" in blueprint.functions):
            raise ValueError('learner.prior must name the function that is `functions["prior"]`')
        if settings.prior:
            hypotheses_of(blueprint)  # Call the function now, in case it fails.


class WeakBayes(Bayes):
    """`bayes` without the size principle."""

    Settings = WeakSettings
    phrase = "a weak Bayesian learner (Xu & Tenenbaum, 2007)"
    citations = (XU_TENENBAUM,)


class MapBayes(Bayes):
    """`bayes` with the single best hypothesis in place of the average."""

    Settings = MapSettings
    phrase = "a learner that takes the most probable hypothesis (Xu & Tenenbaum, 2007)"
    citations = (XU_TENENBAUM,)
