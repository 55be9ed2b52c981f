"""Labs log a row for each trial. This tells the training trials from the answers."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from huechain.experiments.errors import InputError, counted, how_to_name, quoted, warn
from huechain.experiments.readers.columns import (
    TRAINED,
    Column,
    Layout,
    is_named_by_user,
    places_of,
    plain_heading,
    take_columns,
)
from huechain.experiments.readers.sheet import Sheet
from huechain.experiments.readers.table import TRUTH, Table
from huechain.learners.arrays import Bools

PHASE = "phase of the trial"
"""In the table of a log, the column that says `training` or `test`."""

_TRAINING = re.compile(r"(?<![a-z])(train|learn|study|expos|familiari|observ|teach)")
_PRACTICE = re.compile(r"practi[cs]e|warm.?up")
_TEST = re.compile(r"test|produc|naming|recall")
_PHASE_HEADING = re.compile(r"phase|stage|block|task|trial|part$")
_YES_OR_NO_HEADING = re.compile(r"(is_)?(train|test)(ing)?")
_LONGEST_NAME = 40
_MOST_BLOCKS = 6
_OF_A_TRIAL = {"term", "count", "share", "taught"}


def take_answers(sheet: Sheet, required: Layout, optional: Layout, advice: str = "") -> Table:
    """The rows that have a colour, which is the first of `required`. A log also gets `PHASE`."""
    phase = _phase_column(sheet, [*required, *optional])
    table = take_columns(sheet, required, [*phase, *optional], advice)
    table = table.without_gaps(required[0].name).unpacked()
    return _with_phases(table) if phase and "phase" in table else table


def is_training(table: Table) -> Bools:
    """Which rows are training trials, and so no answers."""
    return np.asarray(np.array(table.columns.get(PHASE, [""] * len(table.lines))) == "training")


def without_training(table: Table) -> Table:
    """The test trials of a log, or all of any other table."""
    training = is_training(table)
    if not training.any():
        return table
    count = counted(int(training.sum()), "training trial")
    logging.getLogger("huechain").info("%s: left out %s.", table.name, count)
    return table.where(~training)


def _phase_column(sheet: Sheet, columns: Layout) -> list[Column]:
    """The column that tells training from test, if there is one. Its cells show which it is."""
    places = places_of(sheet, [column for column in columns if column != TRAINED])
    # The user may keep the phases apart as systems. A log has a column for its colours.
    if "phase" in places or not places[columns[0].name]:
        return []
    colour = columns[0].name
    # Rows with no colour are instructions and questionnaires, whose text could say anything.
    trials = {line: row for line, row in sheet.rows.items() if row[places[colour][0]]}
    sheet = replace(sheet, rows=trials)
    of_person = [place for name in places.keys() - _OF_A_TRIAL - {colour} for place in places[name]]
    taken = {place for own in places.values() for place in own}
    given = {plain_heading(heading) for _, heading in sheet.file.columns}
    phase = Column("phase", ())
    by_user = is_named_by_user(sheet.file, phase)
    for place, heading in enumerate(map(plain_heading, sheet.header)):
        if place in taken or heading in given:
            continue
        cells = [cell.casefold() for cell in sheet.cells(place)]
        phases = [_phase_of(cell, heading) for cell in cells]
        stretches = _most_stretches(sheet, of_person, phases)
        if _YES_OR_NO_HEADING.fullmatch(heading) and set(cells) <= {*TRUTH, "", "na"}:
            # The column may instead mark the answers whose colour was trained. Then no person has
            # both a yes and a no for one colour, and the two are not in separate blocks.
            is_log = _most_stretches(sheet, [*of_person, *places[colour]], phases) > 1
            if stretches == 2 and not (is_log or by_user):
                raise InputError(
                    f"{sheet.file.name}: `{sheet.header[place]}` may tell training trials from "
                    "test trials, or say of each answer whether its colour was trained. For the "
                    f"first, use {how_to_name('phase', sheet.header[place])}. For the second, "
                    "head it `trained`."
                )
        else:
            is_named_so = _PHASE_HEADING.search(heading) or any(map(_TEST.search, set(cells)))
            # Notes may speak of learning too, but they are long, or missing from some rows.
            are_names = all(len(cell) <= _LONGEST_NAME and cell not in TRUTH for cell in cells)
            are_names &= all(cells) or bool(_PHASE_HEADING.fullmatch(heading))
            is_log = bool(is_named_so) and are_names and stretches > 1
        if is_log:
            return [replace(phase, ranks=(heading,))]
    if by_user:
        if ("phase", "") in sheet.file.columns:
            sheet.file.columns_used.add("phase")
        return [phase]
    if places.get("generation") or places.get("speaker"):
        unread = [place for place in range(len(sheet.header)) if place not in taken]
        _refuse_unnamed_phases(sheet, unread, [*of_person, *places[colour]])
    return []


def _refuse_unnamed_phases(sheet: Sheet, unread: list[int], key: list[int]) -> None:
    """A column of a few values that parts one person's rows for one colour may mark training."""
    for place in unread:
        heading, cells = sheet.header[place], sheet.cells(place)
        is_coarse = len(set(cells)) <= min(_MOST_BLOCKS, len(cells) / 2)
        is_known = TRAINED.rank(heading) is not None or heading in dict(sheet.file.columns).values()
        if is_coarse and not is_known and _most_stretches(sheet, key, cells) > 1:
            raise InputError(
                f"{sheet.file.name}: one person has several rows for one colour, and they differ "
                f"in `{heading}` ({quoted(dict.fromkeys(cells))}). If yes or 1 there marks the "
                f"training trials, use {how_to_name('phase', heading)}. If other values do, write "
                "`training` or `test` in their place. If every row is an answer, say so with "
                f"{how_to_name('phase', '')}, or keep them apart with --by {heading}."
            )


def _phase_of(cell: str, heading: str) -> str:
    """Read a cell in lower case. Under a heading such as `is_test`, a yes means a test."""
    if cell in TRUTH or (_YES_OR_NO_HEADING.fullmatch(heading) and cell in ("", "na")):
        return "training" if TRUTH.get(cell, False) != ("test" in heading) else "test"
    if _PRACTICE.search(cell):
        return "practice"
    return "training" if _TRAINING.search(cell) and "test" not in cell else "test"


def _most_stretches(sheet: Sheet, key: Sequence[int], phases: list[str]) -> int:
    """Among rows that agree in the columns of `key`, the most unbroken stretches of one phase."""
    if len(set(phases)) <= 1:
        return 1
    alike: dict[tuple[str, ...], list[str]] = {}
    for row, phase in zip(sheet.rows.values(), phases, strict=True):
        alike.setdefault(tuple(row[place] for place in key), []).append(phase)
    return max(len(list(groupby(own))) for own in alike.values())


def _with_phases(table: Table) -> Table:
    heading, cells = table.headings["phase"], [cell.casefold() for cell in table["phase"]]
    phases = [_phase_of(cell, plain_heading(heading)) for cell in cells]
    tests = {
        cell.strip("0123456789 _-")
        for cell, phase in zip(cells, phases, strict=True)
        if phase == "test" and cell not in (*TRUTH, "", "na")
    }
    if len(tests) > 1 or set(phases) == {"test"}:
        raise InputError(
            f"{table.name}: `{heading}` has the phases {quoted(dict.fromkeys(table['phase']))}, "
            "and it is not clear which hold the answers. Write `training` or `test` in each row, "
            "and remove the other trials."
        )
    if practice := table.lines_where(phase == "practice" for phase in phases):
        warn(f"{table.name}: left out the practice trials on {practice}.")
    return table.with_column(PHASE, phases).where(phase != "practice" for phase in phases)
