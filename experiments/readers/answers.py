"""A table of people's answers, row by row: as a tidy table, as counts, or as a log of trials."""

import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from huechain.experiments.errors import InputError, how_to_name, listing, named, quoted, warn
from huechain.experiments.readers.columns import (
    ANSWER,
    CHAIN,
    GENERATION,
    LANGUAGE,
    RUN,
    SHARE,
    SPEAKER,
    TAUGHT,
    TRAINED,
    Column,
    colour_column,
    headings_of,
    plain_heading,
    read_sheet,
)
from huechain.experiments.readers.sheet import Sheet, counts_up
from huechain.experiments.readers.table import Table, warn_of_twins
from huechain.experiments.readers.text import TextFile
from huechain.experiments.readers.trial_logs import (
    PHASE,
    is_training,
    take_answers,
    without_training,
)
from huechain.learners.spaces.space import Space

if TYPE_CHECKING:
    import pandas as pd

NO_ANSWER = ("*", "?")
SYSTEM_COLUMNS = (LANGUAGE, RUN, CHAIN, GENERATION)
"""Rows that differ in one of these belong to different naming systems."""
LIKE_NO_ANSWER = re.compile(
    r"[-–—.]|--|\?\?|#?n/a|<na>|nan|null|undefined|none|missing|#[a-z/0]+[!?]", re.IGNORECASE
)
"""What programs and people write in place of an answer. Each could also be a word."""


class Answers(NamedTuple):
    """A naming table's rows, checked."""

    table: Table
    """The cells as text, for messages and for any extra column."""
    rows: "pd.DataFrame"
    """For each row of `table`: `place` in the space, `term` (null for no answer) and `count`,
    which is null where the colour was only taught, and not asked about."""
    systems: "pd.DataFrame"
    """For each row, the columns that tell systems apart. A column of numbers holds numbers."""
    exported: str
    """`naming` or `answers` if the file is that table of a results folder, and otherwise empty."""


def read_answers(
    file: TextFile, space: Space, by: Sequence[str] = (), with_training: bool = False
) -> Answers:
    """Read a naming table. Language, run, chain, generation and `by` tell its systems apart.

    `with_training` also reads what people were taught, which is otherwise left out.
    """
    # Checking a config loads this module, and needs no pandas.
    import pandas as pd

    colour = colour_column(space)
    sheet = read_sheet(file, [colour, ANSWER])
    exported, keys = _exported_table(sheet.header)
    by_name = {name: _column_for(sheet, name) for name in [*keys, *by]}
    apart = list(dict.fromkeys([*SYSTEM_COLUMNS, *by_name.values()]))
    extra = [TRAINED, TAUGHT] if with_training or exported == "answers" else []
    optional = list(dict.fromkeys([*apart, SPEAKER, SHARE, *extra]))
    advice = "If one tells systems apart, they are now pooled: keep them apart with --by HEADING."
    table = take_answers(sheet, [colour, ANSWER], optional, advice)
    if exported == "answers" and table.has_values("count"):
        table = table.with_column(PHASE, ["test" if n else "training" for n in table["count"]])
    if not with_training:
        table = without_training(table)
    for name, column in by_name.items():
        if column.name not in table:
            raise InputError(
                f"{file.name}: has no column `{name}` to keep apart. "
                f"Its headings are {quoted(headings_of(sheet.header))}."
            )
    asked = ~is_training(table)
    rows = pd.DataFrame({"place": table.colours(colour.name, space), "term": None, "count": np.nan})
    tests = table.where(asked)
    rows.loc[asked, "term"] = words_or_null(tests["term"])
    rows.loc[asked, "count"] = tests.numbers("count", low=0) if tests.has_values("count") else 1.0
    if not is_answer(rows).any():
        raise InputError(f"{file.name}: holds no answer. Fill in the terms.")
    labels = {
        column.name: _labels(table, column.name, bool(exported))
        for column in apart
        if column.name in table and (column.name == "language" or any(table[column.name]))
    }
    answers = Answers(table, rows, pd.DataFrame(labels, rows.index, dtype=object), exported)
    _warn_of_doubts(answers, tests)
    return answers


def words_or_null(cells: Sequence[str]) -> list[str | None]:
    return [None if cell in ("", *NO_ANSWER) else cell for cell in cells]


def usual_name(heading: str, columns: Mapping[str, str] | None) -> str:
    """What the package calls a column that tells systems apart: `speaker` for `subject`."""
    own = {plain_heading(str(given)): name for name, given in dict(columns or {}).items()}
    for column in (*SYSTEM_COLUMNS, SPEAKER):
        if column.rank(own.get(plain_heading(heading), heading)) is not None:
            return column.name
    return heading


def is_answer(rows: "pd.DataFrame") -> "pd.Series":
    """Which rows have a term that somebody gave."""
    return rows["term"].notna() & (rows["count"] > 0)


def warn_of_missing_answers(table: Table) -> None:
    """Say which rows have no term, and which terms look as if they were meant as none."""
    terms = table["term"]
    missing = [word is None for word in words_or_null(terms)]
    if lines := table.lines_where(missing):
        count = f"{sum(missing)} of {len(terms)}"
        warn(f"{table.name}: left out {count} answers, which are missing: {lines}.")
    if odd := [repr(term) for term in dict.fromkeys(terms) if LIKE_NO_ANSWER.fullmatch(term)]:
        warn(
            f"{table.name}: counted {listing(odd)} as a term. For no answer, leave the cell empty."
        )
    if "NA" in terms:
        logging.getLogger("huechain").info("%s: NA counts as a term.", table.name)


def warn_of_row_numbers(table: Table, column: str) -> None:
    """A column headed `n` may number the trials, and count nothing."""
    if len(table.lines) > 2 and counts_up(table[column]):
        warn(
            f"{table.name}: read `{table.headings[column]}` as counts, but it looks like the "
            f"numbers of the rows. If so, leave it out with {how_to_name(column, '')}."
        )


def _exported_table(header: list[str]) -> tuple[str, list[str]]:
    """Which table of a results folder has this header, and its columns that tell systems apart."""
    if header[:2] == ["run", "replicate"] and {"generation", "colour", "term"} <= set(header):
        if header[-3:] == ["colour", "term", "share"]:
            return "naming", header[:-3]
        if "participant" in header[: header.index("colour")]:
            return "answers", header[: header.index("participant")]
    return "", []


def _column_for(sheet: Sheet, name: str) -> Column:
    """The column that `--by` names."""
    name = usual_name(name, dict(sheet.file.columns))
    for column in (*SYSTEM_COLUMNS, SPEAKER):
        if column.name == name:
            return column
    if name in ("chip", "colour", "term", "count"):
        raise InputError(f"--by {name}: a system is made of all its rows. Choose another column.")
    return Column(name, (plain_heading(name),))


def _labels(table: Table, column: str, exported: bool) -> Sequence[Any]:
    """A label is as it was typed, so `007` is not `7`. Only a generation is always a number."""
    cells = table[column] if exported else table.filled(column)
    is_setting = exported and column not in ("run", "condition", "group")
    are_plain = all(re.fullmatch(r"0|-?[1-9]\d{0,14}", cell) for cell in set(cells))
    if column == "generation" or is_setting or (are_plain and column != "language"):
        with suppress(InputError):
            numbers = table.numbers(column).tolist()
            if all(number.is_integer() and abs(number) < 2**53 for number in numbers):
                return [int(number) for number in numbers]
            if is_setting:
                return list(numbers)
    warn_of_twins(f"{table.name}:", cells, f"{column}s")
    return [cell or None for cell in cells]


def _warn_of_doubts(answers: Answers, tests: Table) -> None:
    table = answers.table
    warn_of_missing_answers(tests)
    if "count" in tests:
        warn_of_row_numbers(tests, "count")
    if "speaker" in table:
        if "speaker" not in answers.systems:
            warn_of_twins(f"{table.name}:", table["speaker"], "speakers")
        who = answers.systems.assign(speaker=table["speaker"], place=answers.rows["place"])
        again = who[is_answer(answers.rows) & (who["speaker"] != "")].duplicated()
        if again.any():
            lines = named("line", [table.lines[row] for row in again.index[again]])
            warn(
                f"{table.name}: a speaker names a chip again on {lines}. "
                "Every answer counts, so remove any that is a copy."
            )
