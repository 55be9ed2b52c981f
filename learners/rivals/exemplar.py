"""The exemplar model of category learning: a word is all the examples that were heard of it."""

from typing import Any

import numpy as np

from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import Examples, Learner, LearnerSettings
from huechain.learners.component import setting
from huechain.learners.references import NOSOFSKY
from huechain.learners.spaces.space import Space

_DECAY_ACROSS_THE_SPACE = 10
_LEAST = np.finfo(float).tiny


class ExemplarSettings(LearnerSettings):
    """The keys of `exemplar`."""

    decay: float = setting(
        0.2,
        "Decay of similarity",
        "An example counts for exp(−decay × distance). The default is 10 over the space's greatest "
        "distance, to two digits.",
        always_stated=True,
        ge=0,
        le=1000,
    )

    @classmethod
    def defaults_on(cls, space: Space) -> dict[str, Any]:
        decay = _DECAY_ACROSS_THE_SPACE / (space.distances.max() or 1)
        return super().defaults_on(space) | {"decay": min(float(f"{decay:.2g}"), 1000.0)}


class Exemplar(Learner):
    """membership(w, x) ∝ Σ over the examples e of w of exp(−decay × distance(x, e)).

    With `match`, this is the generalized context model of Nosofsky (1986), with no response bias
    or attention weights. One factor scales all the words, so that the highest membership is 1. A
    word that was never heard has no examples, and so no members.
    """

    Settings = ExemplarSettings
    phrase = "an exemplar learner (after Nosofsky, 1986)"
    details = (
        "a colour's membership in a word was the sum, over the word's examples, of exp(−{decay} × "
        "the perceived distance from the example). One factor scaled all of an agent's words, so "
        "that the highest membership was 1"
    )
    citations = (NOSOFSKY,)

    def fit(self, examples: Examples, terms: Ints) -> Floats:
        similarity = np.exp(self._log_similarity(examples))
        totals = (terms[:, None] == examples.term) @ similarity
        return np.asarray(totals / (totals.max() or 1))

    def log_membership(self) -> Floats:
        """Far from the examples a membership is too small for a float, but its log is not."""
        examples, terms = self.examples, self.lexicon().terms
        logs = self._log_similarity(examples)
        if type(self).fit is not Exemplar.fit or np.exp(logs.min(initial=0)) > _LEAST:
            return super().log_membership()
        totals = np.array(
            [np.logaddexp.reduce(logs[examples.term == term], axis=0) for term in terms]
        )
        return np.asarray(totals - totals.max())

    def _log_similarity(self, examples: Examples) -> Floats:
        """A row for each example, and a column for each colour."""
        return np.asarray(-self.settings.decay * self.space.perceived_distances[examples.colour])
