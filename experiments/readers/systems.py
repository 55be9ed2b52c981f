"""Start files and need files: a value for every colour."""

from itertools import compress

import numpy as np

from huechain.experiments.errors import InputError, how_to_name, listing, named, warn
from huechain.experiments.readers.answers import (
    SYSTEM_COLUMNS,
    warn_of_missing_answers,
    warn_of_row_numbers,
    words_or_null,
)
from huechain.experiments.readers.columns import (
    FROM,
    NEED,
    SPEAKER,
    START_SHARE,
    TERM,
    TO,
    colour_column,
    has_layout,
    read_sheet,
    read_table,
    take_columns,
)
from huechain.experiments.readers.table import Table
from huechain.experiments.readers.text import TextFile
from huechain.experiments.readers.trial_logs import take_answers, without_training
from huechain.learners.arrays import Bools, Floats, Ints
from huechain.learners.spaces.space import Space


def read_need(file: TextFile, space: Space) -> Floats:
    """The weight of each colour, not yet normalised."""
    table = read_table(file, [colour_column(space), NEED], [FROM, TO, NEED])
    need, given = np.zeros(space.size), np.zeros(space.size, dtype=bool)
    weights = table.numbers("weight", low=0)
    for row, colours in enumerate(_colours_by_row(table, space)):
        _mark(given, colours, table, row, space, "has a weight already. Give each colour one row")
        need[colours] = weights[row]
    _require_all(given, table, space, "weight")
    return need


def read_start(file: TextFile, space: Space) -> dict[str, Floats]:
    """Each term's share of the answers for each colour, with terms in the order listed.

    The file gives those shares, or else the answers themselves, as a naming table does.
    """
    colour = colour_column(space)
    optional = [START_SHARE, SPEAKER, *SYSTEM_COLUMNS]
    sheet = read_sheet(file, [colour, TERM], [FROM, TO, TERM])
    shown = np.zeros(space.size, dtype=bool)
    if has_layout(sheet, [FROM, TO]):
        table = take_columns(sheet, [FROM, TO, TERM], [colour, *optional]).unpacked()
    else:
        table = without_training(take_answers(sheet, [colour, TERM], optional))
        shown[table.colours(colour.name, space)] = True
        if not any(words := words_or_null(table["term"])):
            raise InputError(f"{table.name}: holds no answer. Fill in the terms.")
        warn_of_missing_answers(table)
        table = table.where(words)
    _require_one_system(table)
    system = _tally(table, space)
    totals = np.sum(list(system.values()), axis=0)
    _require_all(shown | (totals > 0), table, space, "term")
    system = {term: share for term, share in system.items() if share.any()}
    if not system:
        raise InputError(f"{file.name}: holds no answer. Every share or count is 0.")
    unnamed = totals == 0
    uneven = listing(compress(space.labels, (abs(totals - 1) > 0.02) & ~unnamed))
    if uneven and _gives_shares(table):
        warn(f"{file.name}: the shares of {uneven} do not sum to 1, so they were scaled.")
    if unnamed.any():
        colours = named(colour.name, list(compress(space.labels, unnamed)))
        warn(f"{file.name}: nobody named {colours}, where every term now has an equal share.")
    totals[unnamed] = len(system)
    return {term: np.where(unnamed, 1, share) / totals for term, share in system.items()}


def _require_one_system(table: Table) -> None:
    for column in (column.name for column in SYSTEM_COLUMNS):
        if column in table and len(values := dict.fromkeys(filter(None, table[column]))) > 1:
            raise InputError(
                f"{table.name}: holds several systems, since `{table.headings[column]}` is "
                f"{listing(values)}. Keep the rows of one, or pool them with "
                f"{how_to_name(column, '')}."
            )


def _gives_shares(table: Table) -> bool:
    """Whether the rows are shares of a whole, and not answers or counts of them."""
    heading = table.headings.get("share", "")
    return START_SHARE.rank(heading) == 0 and "speaker" not in table


def _tally(table: Table, space: Space) -> dict[str, Floats]:
    """For each term, the sum of its rows' shares or counts at each colour."""
    terms, as_shares = table.terms(), _gives_shares(table)
    amounts = np.ones(len(terms))
    if table.has_values("share"):
        amounts = table.numbers("share", low=0, empty=1.0 if as_shares else None)
        warn_of_row_numbers(table, "share")
    system = {term: np.zeros(space.size) for term in dict.fromkeys(terms)}
    given = {term: np.zeros(space.size, dtype=bool) for term in system}
    in_a_range = np.zeros(space.size, dtype=bool)
    for row, colours in enumerate(_colours_by_row(table, space)):
        if as_shares:
            _mark(given[terms[row]], colours, table, row, space, "has this term already")
        elif "from" in table and "share" not in table and "speaker" not in table:
            remedy = "has a term already. Ranges include both ends; for two terms, add a `share`"
            _mark(in_a_range, colours, table, row, space, remedy)
        system[terms[row]][colours] += amounts[row]
    again = listing(compress(space.labels, np.sum(list(system.values()), axis=0) > 1))
    if again and not {"share", "speaker", "from"} & table.columns.keys():
        warn(f"{table.name}: has several rows for {again}. Each was counted as one answer.")
    return system


def _colours_by_row(table: Table, space: Space) -> list[Ints]:
    colour = colour_column(space).name
    if "from" not in table:
        return list(table.colours(colour, space)[:, None])
    if colour in table:
        raise InputError(f"{table.name}: has both `colour` and `from,to`. Keep one of them.")
    if not space.is_circle:
        raise InputError(f"{table.name}: `from,to` ranges need the hue circle. List each `colour`.")
    ends = zip(table.colours("from", space), table.colours("to", space), strict=True)
    return [(low + np.arange((high - low) % space.size + 1)) % space.size for low, high in ends]


def _mark(given: Bools, colours: Ints, table: Table, row: int, space: Space, twice: str) -> None:
    if given[colours].any():
        raise table.error(row, f"the colour {space.labels[colours[given[colours]][0]]} {twice}.")
    given[colours] = True


def _require_all(given: Bools, table: Table, space: Space, what: str) -> None:
    if missing := list(compress(space.labels, ~given)):
        raise InputError(
            f"{table.name}: gives no {what} for colour {listing(missing)}. "
            f"All {space.size} colours need one."
        )
