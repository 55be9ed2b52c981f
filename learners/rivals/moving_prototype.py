"""The agent of the colour naming game: a word is one point, which moves as the word is used.

It follows the basic colour strategy of Bleys (2015), and uses only what a plug-in can use.
"""

from typing import Any

import numpy as np

from huechain.learners import Examples, LearnerSettings, Space, StepwiseLearner, setting

_DECAY_ACROSS_THE_SPACE = 10
_GREATEST_EXPONENT = 700
"""Beyond this, exp(−x) is too small for a float, and a colour would have no nearest word."""


class MovingPrototypeSettings(LearnerSettings):
    """The keys of `moving_prototype`."""

    alignment: float = setting(
        0.05,
        "Alignment rate",
        "Each example moves its word this share of the way to the colour.",
        clause="the first example of a word placed its point, and each later one moved the point "
        "{alignment} of the way to the colour",
        always_stated=True,
        ge=0,
        le=1,
    )
    decay: float = setting(
        0.2,
        "Decay of similarity",
        "Membership is exp(−decay × distance from the word's point). The default is 10 over the "
        "space's greatest distance, to two digits.",
        clause="membership was exp(−{decay} × the perceived distance from the point)",
        always_stated=True,
        ge=1e-6,
    )

    @classmethod
    def defaults_on(cls, space: Space) -> dict[str, Any]:
        decay = _DECAY_ACROSS_THE_SPACE / (space.distances.max() or 1)
        return super().defaults_on(space) | {"decay": float(f"{decay:.2g}")}


class MovingPrototype(StepwiseLearner):
    """Bleys's three operators: adoption, alignment and invention.

    A word that was never heard has no point, and so no members.
    """

    Settings = MovingPrototypeSettings
    phrase = (
        "a player of the naming game (after Bleys, 2015), for whom a word was one point, and who "
        "took a word that was new to it as an example even from a failed game"
    )
    details = (
        "a word's point lay in the perceived space, and could lie between colours. An example at t "
        "moved it from c to c + r (t − c), with r = {alignment}. No word was ever forgotten"
    )
    citations = (
        "Bleys, J. (2015). Language Strategies for the Domain of Colour. Language Science Press.",
    )
    spaces = ("hue", "chips", "grid")
    invents_when_needed = True

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.prototypes: dict[int, list[float]] = {}

    @classmethod
    def fits(cls, space: Space) -> bool:
        return space.points is not None

    @classmethod
    def check(cls, blueprint: Any) -> None:
        greatest = blueprint.space.perceived_distances.max()
        if blueprint.settings.decay * greatest > _GREATEST_EXPONENT:
            raise ValueError(
                f"learner.decay must be below {_GREATEST_EXPONENT / greatest:.3g} on this space, "
                "or the memberships of far colours would be too small to tell apart"
            )

    @classmethod
    def prepare(cls, blueprint: Any) -> Any:
        """Each colour's point, as a list: NumPy is slow on three numbers at a time."""
        return blueprint.space.points.tolist()

    def update(self, term: int, colour: int) -> None:
        """Adopt a new word at the topic t. Move a known one from c to (1 − r) c + r t."""
        topic, rate = self.shared[colour], self.settings.alignment
        old = self.prototypes.get(term)
        if old is None:
            self.prototypes[term] = topic
        elif self.space.is_circle:
            around = self.space.size
            shorter_way = (topic[0] - old[0] + around / 2) % around - around / 2
            self.prototypes[term] = [(old[0] + rate * shorter_way) % around]
        else:
            self.prototypes[term] = [c + rate * (t - c) for c, t in zip(old, topic, strict=True)]

    def after_failure(self, term: int, colour: int) -> None:
        if term not in self.prototypes:
            self.hear(term, colour)

    def fit(self, examples: Examples, terms: Any) -> Any:
        membership = np.zeros((len(terms), self.space.size))
        if self.prototypes:
            distances = self.space.distances_from(np.array(list(self.prototypes.values())))
            rows = terms.searchsorted(list(self.prototypes))
            membership[rows] = np.exp(-self.settings.decay * distances)
        return membership
