"""Dowman's learner as the paper has it: every real arc of the hue circle, integrated exactly."""

import numpy as np
from pydantic import Field

from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import Blueprint, Examples, Learner, LearnerSettings
from huechain.learners.component import Share, setting
from huechain.learners.continuous.integrals import membership
from huechain.learners.references import DOWMAN

MAX_DISTINCT_HUES = 500


class ContinuousSettings(LearnerSettings):
    """The keys of `continuous`."""

    reliability: Share = setting(
        0.8,
        "Assumed reliability",
        "The paper's p: the chance that an example is right.",
        always_stated=True,
        slider=(0, 1, 0.01),
    )
    min_width: float = Field(default=1.0, ge=0, description="Arcs narrower than this get no prior.")


class Continuous(Learner):
    """Dowman's model on real hues (equations 9 and 16)."""

    Settings = ContinuousSettings
    phrase = "a Bayesian learner that integrates over real arcs of hue (Dowman)"
    details = (
        "the hypotheses were the real arcs of the circle, with a uniform prior on their start and "
        "width, but with none for a width below {min_width}. An example had the likelihood p/|h| + "
        "(1 − p)/C inside an arc h of width |h|, and (1 − p)/C outside it, where C was the number "
        "of hues and p = {reliability}. A hue's membership in a word was the posterior probability "
        "of the arcs that held it"
    )
    citations = (DOWMAN,)
    spaces = ("hue",)
    real_hues = True

    @classmethod
    def check(cls, blueprint: Blueprint) -> None:
        settings = blueprint.settings
        if settings.salient_hues:
            raise ValueError('it has no salient hues. Set learner.kind = "bayes" for those')
        if settings.min_width >= blueprint.space.size:
            raise ValueError(f"learner.min_width must be below the {blueprint.space.size} hues")

    @classmethod
    def check_input(cls, blueprint: Blueprint, most: int, whole_hues: bool) -> None:
        if whole_hues and most > 1 and blueprint.settings.min_width == 0:
            raise ValueError(
                "with learner.min_width = 0 the integral diverges when two examples share a hue, "
                "as they will here. Set learner.min_width or noise.jitter above 0"
            )
        _check_distinct(min(most, blueprint.space.size) if whole_hues else most)

    def fit(self, examples: Examples, terms: Ints) -> Floats:
        size, settings = self.space.size, self.settings
        points, least = np.arange(size) / size, settings.min_width / size
        curves = []
        for term in terms:
            hues, counts = np.unique(examples.colour[examples.term == term], return_counts=True)
            _check_distinct(len(hues))
            if settings.min_width == 0 and (counts > 1).any():
                raise ValueError(
                    f"two examples of one term share the hue {hues[counts.argmax()]:g}, where the "
                    "integral diverges. Set learner.min_width above 0"
                )
            curves.append(membership(hues / size, counts, points, settings.reliability, least))
        return np.array(curves)


def _check_distinct(hues: int) -> None:
    if hues > MAX_DISTINCT_HUES:
        raise ValueError(
            f"it takes at most {MAX_DISTINCT_HUES} distinct hues a term, and here a term can have "
            f'{hues}. Use fewer examples, or learner.kind = "bayes"'
        )
