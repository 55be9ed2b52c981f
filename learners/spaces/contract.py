"""The tests that every space must pass."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from huechain.learners.spaces.space import MAX_COLOURS, Layout, Space, plain_spelling


def check_space(space: type[Space], **settings: Any) -> None:
    """Raise `AssertionError` if the space that a class builds breaks the contract.

    Its labels must differ. Its distances must be finite, symmetric, not negative, and 0 from an
    item to itself. Every hypothesis must hold an item, and every item be in a hypothesis. Its
    layout must give each item a place of its own. Equal settings must give an equal space.
    """
    _require(isinstance(space, type) and issubclass(space, Space), "it must subclass `Space`")
    check_built(*(space.from_settings(space.Settings(**settings), _read_text) for _ in range(2)))


def check_built(space: Space, again: Space) -> None:
    """Test the contract on two spaces that were built from the same settings."""
    _check_items(space)
    _check_distances(space, "distances")
    _check_distances(space, "perceived_distances")
    _check_hypotheses(space)
    _check_layout(space)
    # Each worker builds the space anew, so chance in it would give the runs different spaces.
    _require(
        space.labels == again.labels
        and np.array_equal(space.distances, again.distances)
        and np.array_equal(space.sets(), again.sets()),
        "the same settings must give the same space. Take any seed as a setting",
    )


def _read_text(file_format: str, name: str) -> str:
    _require(file_format == "text", 'the format of its files must be "text"')
    return Path(name).read_text(encoding="utf-8-sig")


def _check_items(space: Space) -> None:
    _require(hasattr(space, "labels"), "its `__init__` must call `super().__init__(labels)`")
    _require(2 <= space.size <= MAX_COLOURS, f"it must have 2 to {MAX_COLOURS:,} items")
    _require(
        set(map(type, space.labels)) in ({int}, {str}),
        "its labels must be all whole numbers or all text",
    )
    _require(
        len(set(map(plain_spelling, space.labels))) == space.size,
        "its labels must differ, by more than letter case or leading zeros",
    )
    _require(len(space.names) == space.size, "`names` must name every item")
    _require(
        len(space.hex) == space.size
        and all(re.fullmatch(r"#[0-9a-fA-F]{6}", str(colour)) for colour in space.hex),
        "`hex` must give every item a colour such as #1fa055",
    )


def _check_distances(space: Space, name: str) -> None:
    distances = getattr(space, name)
    _require(
        isinstance(distances, np.ndarray)
        and distances.dtype == np.float64
        and distances.shape == (space.size, space.size),
        f"`{name}` must be a property: an array of floats, with a row and a column for each item",
    )
    _require(
        np.isfinite(distances).all() and (distances >= 0).all() and distances.any(),
        f"`{name}` must be finite, not negative, and not all 0",
    )
    _require(not distances.diagonal().any(), f"`{name}` must be 0 from an item to itself")
    _require(np.allclose(distances, distances.T), f"`{name}` must be the same both ways")


def _check_hypotheses(space: Space) -> None:
    sets = np.asarray(space.sets())
    _require(
        sets.ndim == 2 and sets.shape[1] == space.size and np.isin(sets, (0, 1)).all(),
        "`sets` must be true or false, with a row for each hypothesis and a column for each item",
    )
    _require(sets.any(axis=1).all(), "each of `sets` must hold an item")
    _require(sets.any(axis=0).all(), "each item must be in one of `sets`")


def _check_layout(space: Space) -> None:
    layout = space.layout
    _require(isinstance(layout, Layout), "`layout` must be a `Layout`")
    places = layout.places
    _require(
        places.shape == (space.size, 2)
        and places.dtype.kind in "iu"
        and 0 <= places.min() <= places.max() < 2 * MAX_COLOURS,
        "its layout must give each item a row and a column, as small whole numbers from 0",
    )
    _require(len(np.unique(places, axis=0)) == space.size, "two items share a place in its layout")
    for names, count in zip(
        (layout.row_names, layout.column_names), places.max(axis=0) + 1, strict=True
    ):
        _require(len(names) in (0, count), "its layout must name every row and column, or none")


def _require(holds: object, rule: str) -> None:
    if not holds:
        raise AssertionError(rule)
