"""The models that Xu & Tenenbaum (2007) set against their Bayesian one. They fit every space."""

from collections.abc import Callable
from functools import cache

import numpy as np

from huechain.learners.arrays import TIE, Floats, Ints
from huechain.learners.base import Blueprint, Learner
from huechain.learners.references import XU_TENENBAUM


class _Similarity(Learner):
    """Judges a colour by its similarity to the examples: 1 − distance/(largest distance).

    The paper's ratings of similarity are not to hand, so distances stand in.
    """

    @classmethod
    def prepare(cls, blueprint: Blueprint) -> Floats:
        distances = blueprint.space.perceived_distances
        return 1 - distances / (distances.max() or 1.0)

    def _to_examples(self, colours: Ints) -> Floats:
        similarity: Floats = self.shared
        return similarity[self.space.counted(colours)]


class AverageSimilarity(_Similarity):
    """Membership is the mean similarity to the term's examples."""

    phrase = "an average-similarity learner (Xu & Tenenbaum, 2007)"
    details = (
        "a colour's membership in a word was its mean similarity to the word's examples. "
        "Similarity was 1 − perceived distance / greatest perceived distance"
    )
    citations = (XU_TENENBAUM,)

    def curve(self, colours: Ints) -> Floats:
        curve: Floats = self._to_examples(colours).mean(axis=0)
        return curve


class MaxSimilarity(_Similarity):
    """Membership is the similarity to the term's nearest example."""

    phrase = "a maximum-similarity learner (Xu & Tenenbaum, 2007)"
    details = (
        "a colour's membership in a word was its similarity to the word's nearest example. "
        "Similarity was 1 − perceived distance / greatest perceived distance"
    )
    citations = (XU_TENENBAUM,)

    def curve(self, colours: Ints) -> Floats:
        curve: Floats = self._to_examples(colours).max(axis=0)
        return curve


class Hebb(Learner):
    """Each hypothesis is a feature, weighted by the examples that have it.

    The paper gives no equation, so this form is ours.
    """

    phrase = "a Hebbian learner (after Xu & Tenenbaum, 2007)"
    details = (
        "the features were the space's hypotheses: {meanings}. A colour's membership in a word was "
        "the number of features that it shared with each example, summed over the examples and "
        "scaled to peak at 1. The prior played no part"
    )
    citations = (XU_TENENBAUM,)

    @classmethod
    def prepare(cls, blueprint: Blueprint) -> Callable[[int], Floats]:
        features = blueprint.space.hypotheses

        @cache
        def in_common_with(colour: int) -> Floats:
            """How many features each colour shares with this one."""
            return features.spread(features.counts(np.array([colour])))

        return in_common_with

    def curve(self, colours: Ints) -> Floats:
        score = np.sum([self.shared(colour) for colour in self.space.counted(colours)], axis=0)
        return np.asarray(score / (score.max() or 1))


class Subset(Learner):
    """The smallest hypothesis that holds every example; the mean of several that tie."""

    phrase = "a subset learner (Xu & Tenenbaum, 2007)"
    details = (
        "the hypotheses were {meanings}. A word meant the smallest of those that held the most of "
        "its examples, and membership was the mean over any that tied. The prior played no part"
    )
    citations = (XU_TENENBAUM,)

    @classmethod
    def prepare(cls, blueprint: Blueprint) -> Floats:
        return blueprint.space.hypotheses.sizes(np.ones(blueprint.space.size))

    def curve(self, colours: Ints) -> Floats:
        held = self.space.hypotheses.counts(np.unique(colours))
        sizes = np.where(held == held.max(), self.shared, np.inf)
        return self.space.hypotheses.average((sizes * TIE <= sizes.min()).astype(float))
