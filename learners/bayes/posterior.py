"""From prior and likelihood to memberships: Dowman's equations 11 and 16, in logarithms."""

import numpy as np

from huechain.learners.arrays import TIE, Bools, Floats, Ints
from huechain.learners.base import NO_EXAMPLES, Blueprint, Examples, private_draw
from huechain.learners.bayes.likelihood import Evidence, Likelihood
from huechain.learners.bayes.prior import hypotheses_of
from huechain.learners.bayes.settings import CommonSettings

SAME_MISSES = 1e-9
"""Exclusivity makes misses fractions. Two totals of them that are this close are equal."""


class Posterior:
    """What all the Bayesian learners of one blueprint share. It keeps nothing about any of them."""

    def __init__(self, blueprint: Blueprint) -> None:
        self._settings: CommonSettings = blueprint.settings
        self._space = blueprint.space
        self.secondary = [blueprint.words.index(term) for term in self._settings.secondary]
        self.hypotheses = hypotheses_of(blueprint)
        self.likelihood = Likelihood(blueprint, self.hypotheses)

    def fit(self, examples: Examples, terms: Ints, seed: int) -> Floats:
        """A row of memberships for each of `terms`."""
        if ((examples.colour < 0) | (examples.colour >= self._space.size)).any():
            raise ValueError("an example's colour is not in the space")
        belief = self.log_belief_in_reliability(examples)
        prior, overlap = self.hypotheses.prior, np.zeros(len(self.hypotheses))
        # Under contrast a term's prior depends on the terms that were heard before it.
        heard_first = examples.term.tolist() if self._settings.contrast else []
        curves = {}
        for term in dict.fromkeys(heard_first + terms.tolist()):
            evidence, n_examples = self._evidence(examples, term)
            posterior = _log_posterior(evidence, prior, belief)
            weights = self._decide(posterior, (seed, term, n_examples))
            curves[term] = self.hypotheses.average(weights)
            if self._settings.contrast and n_examples:
                overlap = np.maximum(overlap, self._jaccard(meaning_of(curves[term])))
                prior = self.hypotheses.prior * (1 - self._settings.contrast * overlap)
                # Contrast at full strength could rule out every hypothesis. Then it has no say.
                prior = prior if prior.any() else self.hypotheses.prior
        return np.array([curves[term] for term in terms.tolist()]).reshape(-1, self._space.size)

    def log_belief_in_reliability(self, examples: Examples) -> Floats:
        """The log posterior of the one p that all terms share. A fixed p has it all."""
        belief = np.zeros(len(self.likelihood.reliabilities))
        if len(belief) > 1:
            for term in np.unique(examples.term):
                evidence, _ = self._evidence(examples, term)
                belief += log_sum(_log_joint(evidence, self.hypotheses.prior), axis=1)
        return belief - log_sum(belief, axis=0)

    def _evidence(self, examples: Examples, term: int) -> tuple[Evidence, int]:
        """Weigh all that bears on one term. Also count its own examples."""
        own, rivals = examples.where(examples.term == term), NO_EXAMPLES
        if self._settings.exclusivity and term not in self.secondary:
            others = ~np.isin(examples.term, [term, *self.secondary])
            rivals = self._counted(examples.where(others & examples.column("positive")))
        counted = self._counted(own)
        evidence = self.likelihood.of(counted, rivals)
        for cue in filter(None, own.column("cue").tolist()):
            evidence.log += np.log(self._cue_chances(cue))[self.hypotheses.source]
        return evidence, len(counted.term)

    def _decide(self, log_posterior: Floats, key: tuple[int, int, int]) -> Floats:
        """The weight of each hypothesis in the membership. `key` fixes a draw, if there is one."""
        mass = np.exp((log_posterior - log_posterior.max()) * self._settings.exponent)
        if self._settings.decision == "average":
            return np.asarray(mass)
        if self._settings.decision == "map":
            mass = mass >= TIE
        running = mass.cumsum()
        chosen = running.searchsorted(private_draw(*key) * running[-1], side="right")
        return np.asarray(np.arange(len(mass)) == chosen, dtype=float)

    def _counted(self, examples: Examples) -> Examples:
        """Where repeats do not count, keep the most reliable labelling of each object."""
        if self._space.counts_repeats:
            return examples
        examples = examples.where(np.argsort(-examples.column("reliability"), kind="stable"))
        labellings = np.column_stack([examples.term, examples.colour, examples.column("positive")])
        return examples.where(np.unique(labellings, axis=0, return_index=True)[1])

    def _cue_chances(self, cue: str) -> list[float]:
        """The chance of a cue in each member of the union of hypothesis spaces."""
        parts = self._settings.hypotheses
        cues = [{name.casefold(): chance for name, chance in part.cues.items()} for part in parts]
        if not cues or cue.casefold() not in cues[0]:
            raise ValueError(f"the cue {cue!r} is not among the `cues` of learner.hypotheses")
        return [chances[cue.casefold()] for chances in cues]

    def _jaccard(self, meaning: Bools) -> Floats:
        """The colours that each hypothesis shares with `meaning`, over those that either has."""
        either = self.hypotheses.totals(~meaning) + meaning.sum()
        return np.asarray(self.hypotheses.totals(meaning) / np.maximum(either, 1))


def meaning_of(membership: Floats) -> Bools:
    """The colours whose membership is above a half, and does not tie with it."""
    return membership * TIE > 0.5


def log_sum(logs: Floats, axis: int) -> Floats:
    """The logarithm of the sum of exp(logs), without overflow."""
    top = np.nan_to_num(logs.max(axis=axis, keepdims=True), neginf=0)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.exp(logs - top).sum(axis=axis)) + top.squeeze(axis))


def _log_joint(evidence: Evidence, prior: Floats) -> Floats:
    """log P(d | h) P(h), for each p and hypothesis."""
    allowed = prior > 0
    allowed &= evidence.misses <= evidence.misses[allowed].min() + SAME_MISSES
    return np.where(allowed, evidence.log + np.log(np.where(allowed, prior, 1)), -np.inf)


def _log_posterior(evidence: Evidence, prior: Floats, log_belief: Floats) -> Floats:
    """log P(h | d) by Dowman's equation 11, averaged over the belief in p."""
    joint = _log_joint(evidence, prior)
    given_p = joint - log_sum(joint, axis=1)[:, None]
    return given_p[0] if len(log_belief) == 1 else log_sum(log_belief[:, None] + given_p, axis=0)
