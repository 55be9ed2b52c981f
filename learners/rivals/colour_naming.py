"""The models of colour terms that Dowman sets against his own.

They follow his description in section 2.2, not the original papers, and the formulas are ours.
"""

from itertools import combinations
from typing import Any

import numpy as np
from pydantic import Field

from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import Blueprint, Examples, Learner, LearnerSettings
from huechain.learners.component import Share, setting
from huechain.learners.references import DOWMAN
from huechain.learners.spaces.cielab import lab_to_srgb
from huechain.learners.spaces.hue_circle import PRIMARIES
from huechain.learners.spaces.space import Label, Space

_LEAST_LOG = np.log(np.finfo(float).tiny)
_LAST_RADIUS = 0.5
_OPPOSED = {("red", "green"), ("yellow", "blue")}


class PrototypeSettings(LearnerSettings):
    """The keys of `prototype`."""

    prototypes: list[Label] = Field(
        default=[],
        description="The innate foci. Empty means a typical red, orange, yellow, green, blue and "
        "purple, with black and white on chips.",
    )
    min_size: float = Field(
        default=1.0, gt=0, description="The least size, in hues or CIELAB units."
    )


class Prototype(Learner):
    """Lammens (1994): a term takes the innate focus nearest its examples, and learns a size."""

    Settings = PrototypeSettings
    phrase = "a learner with fixed prototypes (as Dowman describes it)"
    details = (
        "a word took the innate focus that had the least mean squared distance from its examples. "
        "Membership was a Gaussian of the perceived distance from that focus, whose deviation was "
        "the root of that mean, and at least {min_size} {unit}. The foci were the {prototypes}, or "
        "if none were listed a typical red, orange, yellow, green, blue and purple, with black and "
        "white on chips"
    )
    citations = (DOWMAN,)
    spaces = ("hue", "chips")

    @classmethod
    def check(cls, blueprint: Blueprint) -> None:
        blueprint.indices("prototypes")

    @classmethod
    def prepare(cls, blueprint: Blueprint) -> Floats:
        foci = blueprint.indices("prototypes") or list(blueprint.space.landmarks().values())
        return blueprint.space.perceived_distances[foci] ** 2

    def curve(self, colours: Ints) -> Floats:
        return np.exp(self._log_curve(colours))

    def log_membership(self) -> Floats:
        """Far from the focus a membership is too small for a float, but its log is not."""
        logs, examples = super().log_membership(), self.examples
        for row, term in zip(logs, self.lexicon().terms, strict=True):
            if (lost := row < _LEAST_LOG).any():
                row[lost] = self._log_curve(examples.colour[examples.term == term])[lost]
        return logs

    def _log_curve(self, colours: Ints) -> Floats:
        squared: Floats = self.shared
        spread = squared[:, colours].mean(axis=1)
        variance = max(spread.min(), self.settings.min_size**2)
        return np.asarray(-squared[spread.argmin()] / (2 * variance))


class SomSettings(LearnerSettings):
    """The keys of `som`."""

    map_side: int = Field(
        default=5, ge=2, le=20, description="The map is a square of this many units a side."
    )
    epochs: int = Field(default=10, ge=1, le=1000, description="Passes of batch training.")


class SelfOrganisingMap(Learner):
    """Honkela (1997): a map of the examples' red, green and blue, labelled with the terms heard.

    A colour's membership in a term is that term's share of the examples around its nearest unit.
    """

    Settings = SomSettings
    phrase = "a self-organising map (as Dowman describes it)"
    details = (
        "a square map with {map_side} units a side began at random, and was trained on the sRGB "
        "values of all the examples in {epochs} batch passes, while its Gaussian neighbourhood "
        "shrank from half the side to half a unit. A colour's membership in a word was the word's "
        "share of the examples around the colour's nearest unit"
    )
    citations = (DOWMAN,)
    spaces = ("hue", "chips")

    @classmethod
    def prepare(cls, blueprint: Blueprint) -> tuple[Floats, Floats]:
        side = blueprint.settings.map_side
        units = np.indices((side, side), dtype=float).reshape(2, -1).T
        space: Any = blueprint.space
        # Clipping to what a screen can show would move the saturated chips.
        return lab_to_srgb(space.perceived_lab, clip=False), _squared_distances(units, units)

    def fit(self, examples: Examples, terms: Ints) -> Floats:
        rgb, apart = self.shared
        if not len(examples.term):
            return np.full((len(terms), len(rgb)), 0.5)
        heard = rgb[examples.colour]
        units = self.rng().random((len(apart), 3))

        def pull(radius: float) -> Floats:
            """How much each example counts for each unit."""
            squared = apart[:, _squared_distances(units, heard).argmin(axis=0)]
            near = np.exp((squared.min(axis=1, keepdims=True) - squared) / (2 * radius**2))
            return np.asarray(near / near.sum(axis=1, keepdims=True))

        for radius in np.geomspace(self.settings.map_side / 2, _LAST_RADIUS, self.settings.epochs):
            units = pull(radius) @ heard
        shares = (terms[:, None] == examples.term) @ pull(_LAST_RADIUS).T
        return np.asarray(shares[:, _squared_distances(units, rgb).argmin(axis=0)].clip(0, 1))


def _squared_distances(rows: Floats, columns: Floats) -> Floats:
    return np.asarray(((rows[:, None] - columns) ** 2).sum(axis=2))


class OpponentSettings(LearnerSettings):
    """The keys of `opponent`."""

    reliability: Share = setting(
        0.8,
        "Assumed reliability",
        "The chance that an example is right.",
        always_stated=True,
        slider=(0, 1, 0.01),
    )
    foci: list[Label] = Field(
        default=[],
        description="Where red, yellow, green and blue peak, then black and white on chips. "
        "Empty means typical ones.",
    )


class Opponent(Learner):
    """Kay & McDaniel (1978): a term takes the innate fuzzy set that explains its examples best.

    The sets are the opponent responses, their unions, and the intersections of two of them.
    """

    Settings = OpponentSettings
    phrase = "a learner with innate opponent fuzzy sets (as Dowman describes it)"
    details = (
        "there were innate responses for red, yellow, green and blue, and on chips for black and "
        "white. They peaked at the {foci}, or at typical colours if none were listed. Each was 1 "
        "at its own focus and 0 at the others. A fuzzy set was one response, the maximum of two or "
        "three, or the rescaled minimum of two that were not opposed. A word's membership was the "
        "set under which its examples were likeliest, if each was drawn from the set with "
        "probability {reliability}, and otherwise at random"
    )
    citations = (DOWMAN,)
    spaces = ("hue", "chips")

    @classmethod
    def check(cls, blueprint: Blueprint) -> None:
        names = _response_names(blueprint.space)
        foci = _foci(blueprint)
        if not len(set(foci)) == len(foci) == len(names):
            raise ValueError(f"learner.foci must give a different colour for {', '.join(names)}")

    @classmethod
    def prepare(cls, blueprint: Blueprint) -> tuple[Floats, Floats]:
        response = dict(zip(_response_names(blueprint.space), _responses(blueprint), strict=True))
        unions = [
            np.max(parts, axis=0) for n in (1, 2, 3) for parts in combinations(response.values(), n)
        ]
        meets = [
            np.minimum(response[a], response[b])
            for a, b in combinations(response, 2)
            if (a, b) not in _OPPOSED
        ]
        sets = np.array([fuzzy / fuzzy.max() for fuzzy in unions + meets if fuzzy.any()])
        p = blueprint.settings.reliability
        chance = p * sets / sets.mean(axis=1, keepdims=True) + 1 - p
        return sets, np.log(np.maximum(chance, np.finfo(float).tiny))

    def curve(self, colours: Ints) -> Floats:
        sets, log_chance = self.shared
        return np.asarray(sets[log_chance[:, np.sort(colours)].sum(axis=1).argmax()])


def _response_names(space: Space) -> tuple[str, ...]:
    return PRIMARIES if space.is_circle else (*PRIMARIES, "black", "white")


def _foci(blueprint: Blueprint) -> list[int]:
    typical = blueprint.space.landmarks()
    return blueprint.indices("foci") or [typical[name] for name in _response_names(blueprint.space)]


def _responses(blueprint: Blueprint) -> Floats:
    """Each response is 1 at its own focus and 0 at the others, and together they sum to 1."""
    space, foci = blueprint.space, _foci(blueprint)
    if space.is_circle:
        hues = np.arange(space.size)
        return np.array([np.interp(hues, foci, peak, period=space.size) for peak in np.eye(4)])
    closeness = 1 / np.maximum(space.perceived_distances[foci], 1e-9) ** 4
    return np.asarray(closeness / closeness.sum(axis=0))
