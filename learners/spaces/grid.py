"""Items on a line or a grid, such as shapes that vary in size and angle."""

import math
from functools import cached_property, reduce
from typing import Annotated

import numpy as np
from pydantic import Field

from huechain.learners.arrays import Bools, Floats, read_only
from huechain.learners.component import Section, setting
from huechain.learners.spaces.space import MAX_COLOURS, Layout, Space

MAX_BOX_CELLS = 100_000_000
"""The most boxes × items, which is the size of the table of hypotheses."""


class GridSettings(Section):
    """The keys of a grid."""

    shape: list[Annotated[int, Field(ge=1)]] = setting(
        [8, 8],
        "Shape of the grid",
        "The items along each of one to three axes. Items are numbered from 0, row by row.",
        min_length=1,
        max_length=3,
    )


class Grid(Space):
    """Distance is city-block, and a word might mean any interval or box."""

    Settings = GridSettings
    kind = "grid"
    unit = "steps"
    meanings = "the boxes of the grid, which have an interval on each axis, all equally likely"

    def __init__(self, settings: GridSettings) -> None:
        self.shape = tuple(settings.shape)
        size = math.prod(self.shape)
        if not 2 <= size <= MAX_COLOURS:
            raise ValueError(f"space.shape must give 2 to {MAX_COLOURS:,} items, not {size:,}")
        boxes = math.prod(length * (length + 1) // 2 for length in self.shape)
        if boxes * size > MAX_BOX_CELLS:
            raise ValueError(
                f"space.shape gives {boxes:,} boxes × {size:,} items, and the limit is "
                f"{MAX_BOX_CELLS:,}. Use a smaller grid"
            )
        super().__init__(range(size))

    def describe(self) -> tuple[str, tuple[str, ...]]:
        if len(self.shape) == 1:
            return "{size} items on a line", ()
        shape = " × ".join(map(str, self.shape))
        return f"{{size}} items on a grid of {shape}, with city-block distances", ()

    @cached_property
    def points(self) -> Floats:
        """A row for each item, with its place on each axis."""
        return read_only(np.indices(self.shape, dtype=float).reshape(len(self.shape), -1).T)

    @cached_property
    def distances(self) -> Floats:
        return read_only(self.distances_from(self.points))

    def distances_from(self, points: Floats) -> Floats:
        return np.asarray(np.abs(points[:, None] - self.points).sum(axis=2))

    def sets(self) -> Bools:
        """A box is an interval on each axis."""
        return reduce(np.kron, map(_intervals, self.shape))

    @cached_property
    def layout(self) -> Layout:
        """The last axis runs across. A grid of three axes shows its layers side by side."""
        shape = (1, 1, *self.shape)[-3:]
        layers, _, columns = shape
        layer, row, column = np.unravel_index(np.arange(self.size), shape)
        # An empty column parts each layer from the next.
        places = np.column_stack([row, layer * (columns + 1) + column])
        if layers == 1:
            return Layout(places, "Row", "Column") if row.any() else Layout(places, "", "Item")
        names = [*map(str, range(columns)), ""] * layers
        breaks = range(columns + 1, len(names), columns + 1)
        return Layout(places, "Row", "Column, layer by layer", (), names[:-1], breaks)


def _intervals(length: int) -> Bools:
    """A row for each interval of a line, and a column for each place on it."""
    first, last = np.triu_indices(length)
    places = np.arange(length)
    return np.asarray((first[:, None] <= places) & (places <= last[:, None]))
