"""Colour spaces: the things that words name.

Inside the package a colour is its index in its space. Files and tables use its label.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from huechain.learners.arrays import Floats, Ints
from huechain.learners.cielab import hex_to_srgb, lab_to_srgb, srgb_to_hex, srgb_to_lab

if TYPE_CHECKING:
    from huechain.learners.hypotheses import Hypotheses

Label = int | str

# Where each English term starts on 100 hues: Berlin & Kay's hue columns, with gaps split evenly.
ENGLISH_STARTS = {"orange": 5, "yellow": 15, "green": 29, "blue": 55, "purple": 76, "red": 98}
PRIMARIES = ("red", "yellow", "green", "blue")
_PAINT = {
    "red": "#d7263d",
    "orange": "#f28522",
    "yellow": "#f2d21f",
    "green": "#1fa055",
    "blue": "#1f6fd0",
    "purple": "#8a3fb0",
    "black": "#000000",
    "white": "#ffffff",
}
_BALL_RADII = np.geomspace(8, 140, 24)


class Space(ABC):
    """A finite set of colours, with the distances between them and the hypotheses over them."""

    kind: ClassVar[str]
    counts_repeats: ClassVar[bool] = True
    """Whether hearing one colour named twice is two pieces of evidence."""
    has_basic_level = False

    def __init__(self, labels: Sequence[Label]) -> None:
        self.labels = list(labels)
        self.size = len(self.labels)

    @property
    @abstractmethod
    def distances(self) -> Floats:
        """The distance between each two colours."""

    @property
    @abstractmethod
    def hex(self) -> list[str]:
        """Each colour as `#rrggbb`."""

    @property
    @abstractmethod
    def hypotheses(self) -> "Hypotheses":
        """The sets of colours that a word might mean."""

    def counted(self, colours: Ints) -> Ints:
        """Those of a term's examples that count as evidence."""
        return colours if self.counts_repeats else np.unique(colours)

    def landmarks(self) -> dict[str, int]:
        """A typical red, green and so on, where the space has such colours."""
        return {}

    def basic_level_bias(self, bias: float) -> Floats | float:
        """What multiplies the prior of each hypothesis, if basic-level ones are favoured."""
        return 1.0

    def blur(self, deviation: float) -> Floats:
        """The chance that Gaussian error moves each row's colour to each column's."""
        density = self._gaussian(deviation)
        return np.asarray(density / density.sum(axis=1, keepdims=True))

    def _gaussian(self, deviation: float) -> Floats:
        return np.exp(-0.5 * (self.distances / deviation) ** 2)

    def index(self, label: Label | float) -> int:
        """Find a colour by its label, in either letter case, or raise `ValueError`."""
        try:
            return self._indices[_spelling(label)]
        except KeyError:
            raise ValueError(f"{_spelling(label)!r} is not {self._expected()}") from None

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {_spelling(label): index for index, label in enumerate(self.labels)}

    def _expected(self) -> str:
        return f"one of the {self.size} in this space ({self.labels[0]} to {self.labels[-1]})"


def sorted_labels(names: Sequence[str]) -> Sequence[Label]:
    """Put names in numeric order, as numbers, if all are whole numbers. Otherwise leave them."""
    numeric = all(re.fullmatch(r"\d{1,15}", name) for name in names)
    return sorted(map(int, names)) if numeric else names


def _lab_of(names: Iterable[str]) -> Floats:
    return srgb_to_lab(hex_to_srgb(_PAINT[name] for name in names))


def _spelling(label: Label | float) -> str:
    """Reduce the ways of typing one label to one: `07`, `7.0` and `7`, or `F07` and `f7`."""
    text = str(label).casefold()
    whole = re.fullmatch(r"([a-z]?) ?0*(\d+)(?:[.,]0{1,2})?", text)
    return whole[1] + whole[2] if whole else text


class HueCircle(Space):
    """Dowman's circle: hue 0 is in the reds, and hues rise through yellow, green and blue."""

    kind = "hue"

    def __init__(self, hues: int = 100) -> None:
        super().__init__(range(hues))

    @cached_property
    def distances(self) -> Floats:
        apart = np.abs(np.subtract.outer(np.arange(self.size), np.arange(self.size)))
        return np.asarray(np.minimum(apart, self.size - apart), dtype=float)

    @cached_property
    def hex(self) -> list[str]:
        return self.paint()

    @cached_property
    def hypotheses(self) -> "Hypotheses":
        from huechain.learners.hypotheses import Hypotheses

        return Hypotheses.arcs(self.size)

    def paint(self, unique_hues: Sequence[int] = ()) -> list[str]:
        """Colour the circle as English divides it, or around four given unique hues."""
        anchors = dict(zip(PRIMARIES, unique_hues, strict=False)) or self._english_centres()
        at, paint = list(anchors.values()), _lab_of(anchors).T
        lab = [np.interp(np.arange(self.size), at, axis, period=self.size) for axis in paint]
        return srgb_to_hex(lab_to_srgb(np.column_stack(lab)))

    def landmarks(self) -> dict[str, int]:
        return {name: int(at) % self.size for name, at in self._english_centres().items()}

    def _english_centres(self) -> dict[str, float]:
        starts = np.array(list(ENGLISH_STARTS.values()))
        centres = (starts + (np.roll(starts, -1) - starts) % 100 / 2) * self.size / 100
        return dict(zip(ENGLISH_STARTS, centres.tolist(), strict=True))

    def _gaussian(self, deviation: float) -> Floats:
        # Wider than twice the circle, a wrapped Gaussian is flat to every digit.
        deviation = min(deviation, 2 * self.size)
        apart = np.arange(self.size) + self.size * np.arange(-20, 21)[:, None]
        wrapped = np.exp(-0.5 * (apart / deviation) ** 2).sum(axis=0)
        return np.asarray(wrapped[self.distances.astype(int)])

    def _expected(self) -> str:
        return f"a whole number from 0 to {self.size - 1}: the circle has {self.size} hues"


class Palette(Space):
    """Chips at positions in CIELAB. `grid` gives each one's Munsell row (A is 0) and column."""

    kind = "chips"

    def __init__(self, labels: Sequence[Label], lab: Floats, grid: Ints | None = None) -> None:
        super().__init__(labels)
        self.lab = lab
        self.grid = grid

    @cached_property
    def distances(self) -> Floats:
        return np.asarray(np.linalg.norm(self.lab[:, None] - self.lab, axis=2))

    @cached_property
    def hex(self) -> list[str]:
        return srgb_to_hex(lab_to_srgb(self.lab))

    @cached_property
    def hypotheses(self) -> "Hypotheses":
        """The distinct sets of chips within one of 24 radii of a chip."""
        from huechain.learners.hypotheses import Hypotheses

        balls = (self.distances <= _BALL_RADII[:, None, None]).reshape(-1, self.size)
        _, first = np.unique(np.packbits(balls, axis=1), axis=0, return_index=True)
        return Hypotheses.from_sets(balls[first])

    def landmarks(self) -> dict[str, int]:
        nearest = np.linalg.norm(_lab_of(_PAINT)[:, None] - self.lab, axis=2).argmin(axis=1)
        return dict(zip(_PAINT, nearest.tolist(), strict=True))

    @cached_property
    def cells(self) -> list[str]:
        """Each chip's grid cell, such as `F17`; empty without a grid."""
        if self.grid is None:
            return []
        return [f"{chr(ord('A') + row)}{column}" for row, column in self.grid]

    @cached_property
    def _indices(self) -> dict[str, int]:
        names = (*enumerate(self.cells), *enumerate(self.labels))
        return {_spelling(name): index for index, name in names}

    def _expected(self) -> str:
        return super()._expected() + (", or a grid cell such as F17" if self.cells else "")
