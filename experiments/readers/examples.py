"""A table of examples for one learner."""

import numpy as np

from huechain.experiments.errors import InputError, how_to_name, warn
from huechain.experiments.readers.answers import warn_of_row_numbers
from huechain.experiments.readers.columns import (
    COUNT,
    CUE,
    POSITIVE,
    RELIABILITY,
    TERM,
    colour_column,
    read_table,
)
from huechain.experiments.readers.table import Table
from huechain.experiments.readers.text import TextFile
from huechain.learners.arrays import Floats, Ints
from huechain.learners.base import Examples, Learner
from huechain.learners.spaces.space import Space

_EXTRAS = (RELIABILITY, POSITIVE, CUE)
_MOST_COUNTED = 1_000_000


def read_examples(
    file: TextFile, space: Space, learner: type[Learner]
) -> tuple[tuple[str, ...], Examples]:
    """The terms in the order in which they first appear, and the examples, which number them so."""
    colour = colour_column(space)
    table = read_table(file, [TERM, colour], optional=[COUNT, *_EXTRAS])
    table = table.without_gaps("term", colour.name).unpacked()
    if table.has_values("count"):
        table = _repeated(table)
    extras = [extra.name for extra in _EXTRAS if table.has_values(extra.name)]
    for column in extras:
        if column not in learner.reads:
            raise InputError(
                f"{file.name}: this learner cannot use the column `{table.headings[column]}`. "
                'Remove it, or set learner.kind = "bayes".'
            )
    numbers = {term: number for number, term in enumerate(dict.fromkeys(table.terms()))}
    return tuple(numbers), Examples(
        np.array([numbers[term] for term in table["term"]]),
        _hues(table, space, learner.real_hues)
        if space.is_circle
        else table.colours(colour.name, space),
        table.numbers("reliability", 0, 1, empty=np.nan) if "reliability" in extras else None,
        table.truths("positive", empty=True) if "positive" in extras else None,
        np.array(table["cue"]) if "cue" in extras else None,
    )


def _repeated(table: Table) -> Table:
    """Each row as often as its count. The rows take turns, since some learners mind the order."""
    counts, heading = table.numbers("count", low=0), table.headings["count"]
    for row in np.flatnonzero(counts % 1).tolist():
        raise table.error(
            row,
            f"the count {table['count'][row]} is not whole. "
            f"If `{heading}` counts no examples, say so with {how_to_name('count', '')}.",
        )
    if not 0 < counts.sum() <= _MOST_COUNTED:
        raise InputError(
            f"{table.name}: `{heading}` must add up to between 1 and {_MOST_COUNTED:,}."
        )
    warn_of_row_numbers(table, "count")
    rows = np.repeat(np.arange(len(counts)), counts.astype(np.int64))
    turns = np.concatenate([np.arange(count) for count in counts])
    return table.select(rows[turns.argsort(kind="stable")].tolist())


def _warn_of_another_scale(table: Table, hues: Floats, size: int) -> None:
    several_terms, fractional = len(set(table["term"])) > 1, (hues % 1).any()
    if any(cell.endswith("%") for cell in table["colour"]):
        looks = "are percentages, and 30% is read as the hue 0.3"
    elif fractional and hues.max() <= 1:
        looks = "all lie between 0 and 1, so they look like fractions of a turn"
    elif several_terms and fractional and hues.max() <= 2 * np.pi < size / 3:
        looks = "all lie between 0 and 2π, so they look like radians"
    elif several_terms and hues.max() <= 100 < size / 1.5:
        looks = "all lie between 0 and 100, so they look like percentages of a turn"
    else:
        return
    warn(f"{table.name}: the hues {looks}. A turn is {size} hues here: rescale them if need be.")


def _hues(table: Table, space: Space, real: bool) -> Floats | Ints:
    hues = table.numbers("colour")
    _warn_of_another_scale(table, hues, space.size)
    for row, (hue, typed) in enumerate(zip(hues, table["colour"], strict=True)):
        if not 0 <= hue < space.size:
            raise table.error(
                row,
                f"the hue {typed} is off the circle, which has {space.size} hues counted from 0. "
                "Rescale the hues, or set space.hues.",
            )
        if hue % 1 and not real:
            raise table.error(
                row, f'the hue {typed} is not whole. Round it, or set learner.kind = "continuous".'
            )
    return hues if real else hues.astype(np.int64)
