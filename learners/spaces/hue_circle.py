"""The circle of hues."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from huechain.learners.arrays import Bools, Floats, read_only
from huechain.learners.component import Section, setting
from huechain.learners.spaces.cielab import blend_around, english_centres, lab_to_srgb, srgb_to_hex
from huechain.learners.spaces.space import MAX_COLOURS, Layout, Read, Space

if TYPE_CHECKING:
    from huechain.learners.spaces.hypotheses import Hypotheses

PRIMARIES = ("red", "yellow", "green", "blue")


class HueSettings(Section):
    """The keys of the hue circle."""

    hues: int = setting(100, "Number of hues", "The size of the hue circle.", ge=2, le=MAX_COLOURS)
    unique_hues: list[int] = setting(
        [],
        "Unique hues",
        "Red, yellow, green and blue. They turn on the typology, and nothing else.",
    )


class HueCircle(Space):
    """Dowman's circle: hue 0 is in the reds, and hues rise through yellow, green and blue."""

    Settings = HueSettings
    phrase = "{hues} hues on a circle"
    kind = noun = "hue"
    unit = "hues"
    meanings = "the arcs of the circle, of every start and width, all equally likely"
    has_colours = is_circle = True
    starts = ("english",)
    defaults: ClassVar[dict[str, Any]] = {}

    def __init__(self, hues: int = 100, unique_hues: Sequence[int] = ()) -> None:
        super().__init__(range(hues))
        self.unique_hues = list(unique_hues)
        descents = (np.diff(unique_hues, append=unique_hues[:1]) <= 0).sum()
        in_order = len(unique_hues) == 4 and descents == 1
        if unique_hues and not (in_order and 0 <= min(unique_hues) <= max(unique_hues) < hues):
            raise ValueError(
                "space.unique_hues must be red, yellow, green and blue: four hues from 0 to "
                f"{hues - 1}, in order around the circle"
            )

    @classmethod
    def from_settings(cls, settings: HueSettings, read: Read) -> "HueCircle":
        return cls(settings.hues, settings.unique_hues)

    @cached_property
    def distances(self) -> Floats:
        return read_only(self.distances_from(self.points))

    @property
    def points(self) -> Floats:
        return np.arange(self.size, dtype=float)[:, None]

    def distances_from(self, points: Floats) -> Floats:
        apart = np.abs(points - np.arange(self.size))
        return np.asarray(np.minimum(apart, self.size - apart))

    @property
    def tolerance(self) -> float:
        return self.size / 20

    @cached_property
    def layout(self) -> Layout:
        places = np.column_stack([np.zeros(self.size, int), np.arange(self.size)])
        return Layout(places, column_title="Hue", form="ring")

    @cached_property
    def hex(self) -> list[str]:
        return srgb_to_hex(lab_to_srgb(self.perceived_lab))

    @cached_property
    def perceived_lab(self) -> Floats:
        """Each hue's L*, a* and b*, with the circle coloured as English divides it."""
        return read_only(blend_around(english_centres(self.size), self.size))

    def sets(self) -> Bools:
        return self.hypotheses.members()

    @cached_property
    def hypotheses(self) -> "Hypotheses":
        """Every arc of the circle."""
        from huechain.learners.spaces.hypotheses import Hypotheses

        return Hypotheses.arcs(self.size)

    def paint(self, unique_hues: Sequence[int] = ()) -> list[str]:
        """Colour the circle around these unique hues, or its own, or as English divides it."""
        anchors = dict(zip(PRIMARIES, list(unique_hues) or self.unique_hues, strict=False))
        return srgb_to_hex(lab_to_srgb(blend_around(anchors, self.size))) if anchors else self.hex

    def landmarks(self) -> dict[str, int]:
        return {name: int(at) % self.size for name, at in english_centres(self.size).items()}

    def _gaussian(self, deviation: float) -> Floats:
        # Wider than twice the circle, a wrapped Gaussian is flat to every digit.
        deviation = min(deviation, 2 * self.size)
        apart = np.arange(self.size) + self.size * np.arange(-20, 21)[:, None]
        wrapped = np.exp(-0.5 * (apart / deviation) ** 2).sum(axis=0)
        return np.asarray(wrapped[self.distances.astype(int)])

    def _expected(self) -> str:
        return f"a whole number from 0 to {self.size - 1}: the circle has {self.size} hues"
