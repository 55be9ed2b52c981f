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
from huechain.learners.spaces.space import Space

_DECISIONS = {
    "average": "A colour's membership in a word was the posterior probability of the hypotheses "
    "that held it",
    "sample": "A word meant one hypothesis, drawn from the posterior anew with each example of it",
    "map": "A word meant its most probable hypothesis, with ties broken at random",
}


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
    def details_on(cls, space: Space, settings: CommonSettings) -> str:
        hypotheses = "the space's hypotheses were {meanings}"
        if settings.hypotheses:
            hypotheses = "the hypotheses were those listed in the settings"
        p = "p = {reliability}"
        if settings.reliability == "infer":
            p = "all words shared one p, with a uniform prior on 0.025, 0.075, ..., 0.975"
        likelihood = "(1 + p)/2 inside a hypothesis and (1 − p)/2 outside it"
        if settings.sampling == "strong":
            likelihood = "p/|h| + 1 − p inside a hypothesis h and 1 − p outside it"
        if settings.near_miss:
            p += ". A wrong example was not random, however, but a colour of h that had strayed"
        sentences = [
            hypotheses,
            f"An example had a likelihood in proportion to {likelihood}, where {p}",
            *([_size_in_words(space, settings)] if settings.sampling == "strong" else []),
            *([] if space.counts_repeats else ["A repeated example counted once"]),
            _DECISIONS[settings.decision],
        ]
        return ". ".join(sentences)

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


def _size_in_words(space: Space, settings: CommonSettings) -> str:
    weights = {"salience": settings.salient_hues, "need": settings.knows_need}
    weighted = " × ".join(name for name, is_on in weights.items() if is_on)
    share = "its share of the colours" + (f", each weighted by its {weighted}" if weighted else "")
    if space.has_fixed_sizes:
        share = f"a node's share of the root's height, and for any other set {share}"
    return f"The size |h| of a hypothesis was {share}"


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
