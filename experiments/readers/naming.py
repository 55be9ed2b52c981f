"""The naming systems of a researcher's table, each kept apart from the others."""

from collections.abc import Sequence
from contextlib import suppress
from graphlib import CycleError
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from huechain.experiments.analysis.systems import naming_shares, oldest_first
from huechain.experiments.errors import counted, named, warn
from huechain.experiments.readers.answers import (
    SYSTEM_COLUMNS,
    Answers,
    is_answer,
    read_answers,
)
from huechain.experiments.readers.columns import is_of_shares
from huechain.experiments.readers.table import GRID_CELL, warn_of_twins
from huechain.experiments.readers.text import TextFile
from huechain.learners.spaces.palette import Palette

_MOST_WARNINGS = 3


class TableSystem(NamedTuple):
    """One system of a naming table."""

    name: str
    shares: pd.DataFrame
    """A row for each chip that was shown, by its label, and a column for each term."""
    origin: dict[str, Any]
    """Its value in each column that tells systems apart."""
    answers: pd.DataFrame | None
    """`speaker` (empty if unknown), `chip`, `term` (null for no answer) and `count`. It is None
    where the table gives only shares."""
    exact: bool
    """Whether these are a model's own shares, from the exported table `naming`."""


def read_naming_systems(
    file: TextFile, palette: Palette, by: Sequence[str] = ()
) -> list[TableSystem]:
    """Each system of a naming table, on the chips that its speakers were shown."""
    answers = read_answers(file, palette, by)
    _warn_of_another_grid(answers, palette)
    exact = answers.exported == "naming"
    rows_of: dict[tuple[Any, ...], list[int]] = {}
    for row, key in enumerate(answers.systems.to_numpy().tolist()):
        rows_of.setdefault(tuple(key), []).append(row)
    systems, singles = [], _single_answers(answers, palette)
    doubts: list[str] = []
    for key, rows in rows_of.items():
        origin = dict(zip(answers.systems.columns, key, strict=True))
        name, its = _system_name(file, origin, bool(answers.exported)), answers.rows.iloc[rows]
        given = its[is_answer(its)]
        if given.empty:
            warn(f"{file.name}: left out {name}, which has no answer.")
            continue
        warn_of_twins(f"{file.name}: in {name},", given["term"], "terms")
        shares = naming_shares(its["place"], its["term"].where(is_answer(its)), its["count"])
        if exact:
            shares = _as_in_its_folder(shares, given, palette.size)
        if doubt := _doubts_about_chips(palette, shares.index, given["place"]):
            doubts.append(f"{file.name}: in {name}, {doubt}")
        shares = shares.rename(index=palette.labels.__getitem__)
        own = None if singles is None else singles.iloc[rows].reset_index(drop=True)
        systems.append(TableSystem(name, shares, origin, own, exact))
    for doubt in doubts[:_MOST_WARNINGS]:
        warn(doubt)
    if more := len(doubts[_MOST_WARNINGS:]):
        warn(f"{file.name}: chips were not shown or not named in {counted(more, 'more system')}.")
    return systems


def _single_answers(answers: Answers, palette: Palette) -> pd.DataFrame | None:
    table, rows = answers.table, answers.rows
    speakers = table.columns.get("speaker", "")
    are_shares = is_of_shares(table.headings.get("count", "")) or (rows["count"] % 1).any()
    if are_shares and not any(speakers):
        return None
    return pd.DataFrame(
        {
            "speaker": speakers,
            "chip": pd.Index(palette.labels)[rows["place"]],
            "term": rows["term"].where(is_answer(rows)),
            "count": rows["count"],
        }
    )


def _system_name(file: TextFile, origin: dict[str, Any], exported: bool) -> str:
    """As in `Berik`, `3@10` for a chain and generation, or `3@10/children` with more columns."""
    first = [str(origin[name]) for name in ("language", "run", "chain") if name in origin]
    name = "/".join(first) or Path(file.name).stem
    if "generation" in origin:
        name += f"@{origin['generation']}"
    others = [column for column in origin if column not in [each.name for each in SYSTEM_COLUMNS]]
    if exported:
        # A run's name already stands for its replicate and swept values.
        others = [column for column in others if column == "group"]
    return "/".join([name, *(str(origin[column]) for column in others)])


def _as_in_its_folder(shares: pd.DataFrame, given: pd.DataFrame, size: int) -> pd.DataFrame:
    """A run was shown every chip, and its ties go to the oldest term."""
    codes, terms = pd.factorize(given["term"])
    # Rows that were sorted again no longer tell the terms' ages.
    with suppress(CycleError):
        shares = shares[terms[oldest_first(given["place"].to_numpy(), codes)]]
    return shares.reindex(range(size), fill_value=1 / shares.shape[1])


def _warn_of_another_grid(answers: Answers, palette: Palette) -> None:
    """A smaller grid's codes are all cells of this one too, but they keep to one corner of it."""
    typed = set(answers.table["chip"])
    if palette.grid is None or not all(map(GRID_CELL.fullmatch, typed)):
        return
    rows, columns = palette.grid[answers.rows["place"].unique()].T
    coloured = palette.grid[palette.grid[:, 1] > 0]
    if not columns.all():
        return
    last_row, last_column = coloured.max(axis=0)
    if rows.max() < last_row or columns.max() <= last_column / 2:
        warn(
            f"{answers.table.name}: its cells reach only row {chr(ord('A') + rows.max())} and "
            f"column {columns.max()}, so its grid may not be the survey's or the palette's, which "
            f"has hues to {chr(ord('A') + last_row)}{last_column}. If it is another grid, convert "
            "the codes, or describe your chips in space.palette."
        )


def _doubts_about_chips(palette: Palette, shown: pd.Index, answered: pd.Series) -> str:
    doubts = []
    if len(shown) < palette.size:
        doubts.append(
            f"{len(shown)} of the {palette.size} chips were shown. The need, the frontier and the "
            f"survey leave out the other {palette.size - len(shown)}."
        )
    if unnamed := [palette.labels[place] for place in np.setdiff1d(shown, answered)]:
        doubts.append(
            f"nobody named {named('chip', unnamed)}, where every term now has an equal share. "
            "If a chip was never shown, remove its rows."
        )
    return " Also, ".join(doubts)
