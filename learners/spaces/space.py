"""Spaces: the things that words name, and all that the rest of the package may know of them.

Inside the package a colour is its index in its space. Files and tables use its label.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from huechain.learners.arrays import Bools, Floats, Ints
from huechain.learners.component import Component
from huechain.learners.spaces.cielab import blend_around, english_centres, lab_to_srgb, srgb_to_hex

if TYPE_CHECKING:
    from huechain.learners.spaces.hypotheses import Hypotheses
    from huechain.learners.spaces.palette import Palette

Label = int | str
Read = Callable[[str, str], Any]
"""Gives what a file holds, from its format (such as `"text"`) and its name in the config."""

MAX_COLOURS = 2000
EMPTY = -1
"""Marks a cell of a layout that holds no item."""
_MOST_RADII = 24


@dataclass(frozen=True, eq=False)
class Layout:
    """Where figures and pages put each item of a space."""

    places: Ints
    """A row and a column for each item. No two items share a place."""
    row_title: str = ""
    column_title: str = ""
    row_names: Sequence[str] = ()
    """Tick labels, one for each row. With none, the rows are numbered from 0."""
    column_names: Sequence[str] = ()
    breaks: Sequence[int] = ()
    """The columns that are no neighbours of the one to their left."""
    form: Literal["grid", "ring", "tiles"] = "grid"
    """A `ring` is one row whose ends meet. The places of `tiles` mean nothing."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "places", np.asarray(self.places))

    @classmethod
    def tiles(cls, size: int) -> "Layout":
        """A tile for each item, in rows, in the order of the labels."""
        columns = min(size, math.ceil(math.sqrt(4 * size)))
        return cls(np.column_stack(np.divmod(np.arange(size), columns)), form="tiles")

    @property
    def items(self) -> Ints:
        """The item in each row and column, or `EMPTY`."""
        items = np.full(self.places.max(axis=0) + 1, EMPTY)
        items[tuple(self.places.T)] = np.arange(len(self.places))
        return items


class Space(Component, ABC):
    """A finite set of items, with the distances between them and the hypotheses over them.

    A subclass takes its `Settings` in `__init__`, passes its items' labels on to this class, and
    writes `distances`. All else has a default.
    """

    kind: str = ""
    """Its name in a learner's `spaces`. The default is the name of the class."""
    noun: str = "item"
    """What one item is called. The plural adds an s."""
    unit: str = "units of distance"
    """What distances are measured in, in the plural."""
    meanings: str = ""
    """Its hypotheses and their prior, as a noun phrase for the ODD description."""
    has_colours: bool = False
    """Whether `hex` is how the items look, rather than a way to tell them apart."""
    is_circle: bool = False
    """Whether items 0, 1, 2, ... lie a unit apart on a circle, with real points between them."""
    counts_repeats: bool = True
    """Whether hearing one item named twice is two pieces of evidence."""
    has_basic_level: bool = False
    has_fixed_sizes: bool = False
    """Whether its hypotheses have sizes of their own, in place of the number of their items."""
    learner_defaults: ClassVar[dict[str, Any]] = {}
    """Keys of `[learner]` whose default differs here, for the learners that have them."""
    defaults: ClassVar[dict[str, Any]] = {"start.system": "random"}
    starts: tuple[str, ...] = ()
    """The named start systems that only this space has."""
    unique_hues: Sequence[int] = ()
    """The indices of red, yellow, green and blue, if terms are to be given types by them."""
    foci: Ints | None = None
    """The indices of white, black, red, yellow, green and blue, if systems are typed by them."""
    is_survey: bool = False
    """Whether the items are the World Color Survey's own chips."""

    def __init__(self, labels: Sequence[Label]) -> None:
        self.labels = [label.item() if isinstance(label, np.generic) else label for label in labels]
        self.size = len(self.labels)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.kind = cls.kind or cls.__name__

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the tables that can be computed again."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A space never changes, so copies of a model share it."""
        return self

    @classmethod
    def from_settings(cls, settings: Any, read: Read) -> "Space":
        """Build it from its `Settings`, or raise `ValueError`. `read("text", name)` is a file."""
        return cls(settings)

    def describe(self) -> tuple[str, tuple[str, ...]]:
        """What follows "agents named" in the methods paragraph, and the works that it cites.

        `{size}` stands for the number of items, and `{key}` for the value of a setting.
        """
        return self.phrase or f"{{size}} {self.noun}s", self.citations

    @property
    @abstractmethod
    def distances(self) -> Floats:
        """The distance between each two items."""

    @property
    def perceived_distances(self) -> Floats:
        """The distances as learners see them. Measures use `distances`."""
        return self.distances

    @property
    def points(self) -> Floats | None:
        """A row of coordinates for each item, as learners see it. None if nothing lies between."""
        return self.palette.perceived_lab if self.palette else None

    def distances_from(self, points: Floats) -> Floats:
        """From each row of `points` to each item, as learners see it. Euclidean by default."""
        from scipy.spatial.distance import cdist

        return np.asarray(cdist(points, self.points))

    @property
    def tolerance(self) -> float:
        """How far off a guess may be, unless the config says: a fifth of the greatest distance."""
        return float(self.distances.max()) / 5

    def sets(self) -> Bools:
        """What a word might mean: a row for each hypothesis, and a column for each item.

        The default is every distinct ball around an item, with up to 24 radii.
        """
        radii = np.unique(self.perceived_distances)
        if len(radii) > _MOST_RADII:
            radii = radii[np.linspace(0, len(radii) - 1, _MOST_RADII).round().astype(int)]
        return balls(self.perceived_distances, radii)

    @cached_property
    def hypotheses(self) -> "Hypotheses":
        """The `sets`, all equally likely."""
        from huechain.learners.spaces.hypotheses import Hypotheses

        return Hypotheses.from_sets(np.asarray(self.sets(), dtype=bool))

    @cached_property
    def layout(self) -> Layout:
        """Where figures and pages put each item. The default is a tile for each."""
        return Layout.tiles(self.size)

    @property
    def names(self) -> list[str]:
        """What a page calls each item."""
        return [str(label) for label in self.labels]

    @cached_property
    def hex(self) -> list[str]:
        """Each item as `#rrggbb`. By default it is painted by its place in the list."""
        return srgb_to_hex(lab_to_srgb(blend_around(english_centres(self.size), self.size)))

    def paint(self, unique_hues: Sequence[int] = ()) -> list[str]:
        """Each item's colour in figures and pages. Only a circle is painted by unique hues."""
        return self.hex

    @property
    def palette(self) -> "Palette | None":
        """The items as chips in CIELAB, or None if they have no place there."""
        return None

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
        return np.exp(-0.5 * (self.perceived_distances / deviation) ** 2)

    def index(self, label: Label | float) -> int:
        """Find an item by its label, in either letter case, or raise `ValueError`."""
        try:
            return self._indices[plain_spelling(label)]
        except KeyError:
            raise ValueError(f"{plain_spelling(label)!r} is not {self._expected()}") from None

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {plain_spelling(label): index for index, label in enumerate(self.labels)}

    def _expected(self) -> str:
        return f"one of the {self.size} in this space ({self.labels[0]} to {self.labels[-1]})"


def balls(distances: Floats, radii: Floats) -> Bools:
    """The distinct sets of items that lie within one of `radii` of an item."""
    every = (distances <= radii[:, None, None]).reshape(-1, len(distances))
    packed = np.packbits(every, axis=1)
    # Whole rows as single items sort in the same order as with `axis=0`, and far faster.
    _, first = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True)
    return np.asarray(every[first])


def sorted_labels(names: Sequence[str]) -> Sequence[Label]:
    """Put names in numeric order, as numbers, if all are whole numbers. Otherwise leave them."""
    numeric = all(re.fullmatch(r"[0-9]{1,15}", name) for name in names)
    return sorted(map(int, names)) if numeric else names


def plain_spelling(label: Label | float) -> str:
    """Reduce the ways of typing one label to one: `07`, `7.0` and `7`, or `F07` and `f7`."""
    text = str(label).casefold()
    whole = re.fullmatch(r"([a-z]?) ?0*(\d+)(?:[.,]0{1,2})?", text)
    return whole[1] + whole[2] if whole else text
