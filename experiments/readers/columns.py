"""The columns that huechain reads, their usual headings, and which of a file's is which."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from huechain.experiments.errors import InputError, alternatives, how_to_name, listing, quoted, warn
from huechain.experiments.readers.sheet import (
    Sheet,
    counts_up,
    find_sheet,
    lines_of,
    possible_headers,
)
from huechain.experiments.readers.table import Table
from huechain.experiments.readers.text import TextFile
from huechain.learners.spaces.space import Space

ROW_NAMES = "row names"
"""What messages and `--column` call a first column that has no heading."""
_NO_HEADING = ("", "Unnamed: 0", "...1")
_ROW_NUMBER_HEADINGS = ("x", "v1", "index")
_MAKE_IT_LONG = (
    "It must be made long, with a row for each answer: use `melt` in pandas, or `pivot_longer` "
    "in R."
)


def plain_heading(heading: str) -> str:
    """Reduce the ways of typing one heading to one: `Chip ID`, `chip.id` and `#chip_id`."""
    return re.sub(r"[\s._-]+", "_", heading.casefold().lstrip("# ").strip())


@dataclass(frozen=True)
class Column:
    """A column's name in the package, and its headings.

    Each of `ranks` lists headings with spaces between them. Of a file's headings, the one in the
    earliest rank is read. Two in the same rank are an error, since either might be meant.
    """

    name: str
    ranks: tuple[str, ...]
    may_be_row_names: bool = False
    holds_words: bool = False

    def rank(self, heading: str) -> int | None:
        """The rank that lists a heading, if any does."""
        plain = plain_heading(heading)
        return next((n for n, listed in enumerate(self.ranks) if plain in listed.split()), None)


Layout = Sequence[Column]
"""Columns that together are enough for a reader."""

_COUNTS = "n n() freq frequency counts v1 0"
_SHARES = "proportion prop prob probability percent percentage"
_CHIP_NUMBERS = "chip_id chip_number chip_no chipid chipnum"

COLOUR = Column(
    "colour",
    ("colour color hue chip cnum object", f"{_CHIP_NUMBERS} stimulus"),
    may_be_row_names=True,
)
# Beside a chip's number, `colour` and `hue` only describe it.
CHIP = Column(
    "chip",
    (f"chip cnum {_CHIP_NUMBERS}", "cell grid", "colour color", "hue object", "stimulus", "hex"),
    may_be_row_names=True,
)
FROM, TO = Column("from", ("from",)), Column("to", ("to",))
TERM = Column("term", ("term word", "response answer"), holds_words=True)
# Where people answered, `word` may be what they were shown, so it does not outrank `response`.
ANSWER = Column("term", ("term word response answer",), holds_words=True)
COUNT = Column("count", ("count", _COUNTS))
SHARE = Column("count", ("count share", f"{_COUNTS} {_SHARES}"))
START_SHARE = Column("share", ("share", "count", f"{_COUNTS} {_SHARES}"))
NEED = Column("weight", ("weight p need", f"count share prior value x {_COUNTS} {_SHARES}"))

LANGUAGE = Column("language", ("language lang lnum language_id language_name system",))
SPEAKER = Column(
    "speaker",
    (
        "speaker snum speaker_id participant subject informant",
        "subj subject_id participant_id",
    ),
)
RUN = Column("run", ("run", "run_id"))
CHAIN = Column("chain", ("chain", "chain_id chain_number chain_no"))
GENERATION = Column("generation", ("generation", "gen generation_number generation_no"))
CONDITION = Column("condition", ("condition", "cond"))
TRAINED = Column("trained", ("trained", "is_trained training in_training shown seen"))
TAUGHT = Column("taught", ("taught", "taught_term shown_term training_term"), holds_words=True)

RELIABILITY = Column("reliability", ("reliability",))
POSITIVE = Column("positive", ("positive", "is_positive"))
CUE = Column("cue", ("cue",), holds_words=True)

PALETTE_CHIP = Column("chip", ("chip cnum colour color", _CHIP_NUMBERS))
CELL = Column("cell", ("cell grid",))
CIELAB = tuple(Column(axis, (f"{axis}* {axis}_star {axis}star {axis}_", axis)) for axis in "lab")
HEX = Column("hex", ("hex srgb", "hex_code hexcode"))
RGB = tuple(Column(name, (name, name[0])) for name in ("red", "green", "blue"))

NODE = Column("node", ("node",), may_be_row_names=True)
HEIGHT = Column("height", ("height",))
CHILDREN = Column("children", ("children",))
BASIC = Column("basic", ("basic", "is_basic"))
HYPOTHESIS = Column("hypothesis", ("hypothesis", "is_hypothesis"))

SOURCE = Column("source", ("source from", "v1 var1 x1 node1 node_1 ego fromnodeid"))
TARGET = Column("target", ("target to", "v2 var2 x2 node2 node_2 alter tonodeid"))
TIE_WEIGHT = Column("weight", ("weight", "weights value tie strength count n freq v3 x3"))
DIRECTION = Column("type", ("type",))


def is_of_shares(heading: str) -> bool:
    """Whether a heading is one of shares of a whole, and not of counts."""
    return plain_heading(heading) in ("share", *_SHARES.split())


def colour_column(space: Space) -> Column:
    """The column that says which colour of `space` a row is about."""
    column = COLOUR if space.palette is None else CHIP
    return replace(column, ranks=(*column.ranks, plain_heading(space.noun)))


class NoHeaderError(InputError):
    """No line of a file has the headings that its reader needs."""


def read_table(
    file: TextFile, *layouts: Layout, optional: Sequence[Column] = (), advice: str = ""
) -> Table:
    """Read the columns of each layout that the file has, and those of `optional` that it has.

    One warning names every other column, and ends with `advice`.
    """
    sheet = read_sheet(file, *layouts)
    required = [column for layout in layouts if has_layout(sheet, layout) for column in layout]
    return take_columns(sheet, list(dict.fromkeys(required)), optional, advice)


def read_sheet(file: TextFile, *layouts: Layout) -> Sheet:
    """The rows below the first line that has every column of one of the layouts."""
    lines = lines_of(file)

    def is_header(header: list[str]) -> bool:
        return any(not _missing(file, header, layout) for layout in layouts)

    sheet = find_sheet(file, lines, is_header)
    if sheet is None:
        raise _no_header(file, lines, layouts)
    # R and pandas give the rows' numbers a heading when they read their own files back.
    unheaded = ["", *sheet.header[1:]]
    numbered = plain_heading(sheet.header[0]) in _ROW_NUMBER_HEADINGS and counts_up(sheet.cells(0))
    if numbered and sheet.header[0] not in dict(file.columns).values() and is_header(unheaded):
        return Sheet(file, sheet.separator, unheaded, sheet.rows)
    return sheet


def has_layout(sheet: Sheet, layout: Layout) -> bool:
    """Whether a sheet has every column of a layout."""
    return not _missing(sheet.file, sheet.header, layout)


def take_columns(
    sheet: Sheet, required: Layout, optional: Sequence[Column] = (), advice: str = ""
) -> Table:
    """Make a table of some columns of a sheet, and warn of the rest."""
    file, headings = sheet.file, headings_of(sheet.header)
    wanted = [*required, *(column for column in optional if not _turned_off(sheet, column))]
    places: dict[str, int] = {}
    for column, candidates in _candidates(file, sheet.header, wanted, required).items():
        if len(candidates) > 1:
            first, second = (headings[place] for place in candidates[:2])
            raise InputError(
                f"{file.name}: the columns {first!r} and {second!r} could both be the "
                f"{column.name}. Rename one, or choose with {how_to_name(column.name, first)}."
            )
        if candidates:
            places[column.name] = candidates[0]
            _note_the_choice(file, column, headings[candidates[0]])
    left_out = [
        heading
        for place, heading in enumerate(headings)
        if place not in places.values() and _says_something(heading, sheet.cells(place))
    ]
    if left_out:
        columns = "column" if len(left_out) == 1 else "columns"
        unfilled = [column.name for column in wanted if column.name not in places]
        remedy = ""
        if unfilled:
            remedy = f" To read one as {alternatives(unfilled)}, use --column NAME=HEADING."
        warn(f"{file.name}: left out the {columns} {quoted(left_out)}.{remedy} {advice}".strip())
    of_words = [column.name for column in wanted if column.holds_words and column.name in places]
    return Table(
        file.name,
        sheet.separator,
        list(sheet.rows),
        {name: (sheet.words if name in of_words else sheet.cells)(n) for name, n in places.items()},
        {name: headings[place] for name, place in places.items()},
        of_words,
    )


def places_of(sheet: Sheet, columns: Layout) -> dict[str, list[int]]:
    """For each of these columns, the places in the header that could be it."""
    found = _candidates(sheet.file, sheet.header, columns, ())
    return {column.name: places for column, places in found.items()}


def is_named_by_user(file: TextFile, column: Column) -> bool:
    """Whether the user has said which heading a column has, or that it has none."""
    return any(_means(name, column) for name, _ in file.columns)


def headings_of(header: list[str]) -> list[str]:
    """A header with a name for each column that has none."""
    headings = [cell or f"column {place}" for place, cell in enumerate(header, 1)]
    if header and header[0] in _NO_HEADING:
        headings[0] = ROW_NAMES
    return headings


def check_columns_used(columns: Mapping[str, str], files: Iterable[TextFile]) -> None:
    """Refuse a heading of the user's that none of the files read so far had a use for."""
    used = {name for file in files for name in file.columns_used}
    for name, heading in columns.items():
        if name not in used:
            raise InputError(
                f'columns.{name} = "{heading}" (--column {name}={heading}): no input file has '
                f"a column `{heading or name}` that could be read as `{name}`. Check both "
                "spellings, or remove it."
            )


def _candidates(
    file: TextFile, header: list[str], columns: Sequence[Column], required: Layout
) -> dict[Column, list[int]]:
    """For each column, the places whose headings fit it best."""
    headings = headings_of(header)
    chosen = {column: _chosen(file, headings, column) for column in columns}
    taken = {place for places in chosen.values() for place in places}
    for column in columns:
        if not chosen[column]:
            ranks = {
                place: rank
                for place, heading in enumerate(headings)
                if place not in taken and (rank := column.rank(heading)) is not None
            }
            chosen[column] = [place for place in ranks if ranks[place] == min(ranks.values())]
            taken.update(chosen[column])
    # Row names are the colours only where no other column could be.
    if headings[:1] == [ROW_NAMES] and taken == set(range(1, len(headings))):
        for column in required:
            if column.may_be_row_names and not chosen[column]:
                chosen[column] = [0]
    return chosen


def _chosen(file: TextFile, headings: list[str], column: Column) -> list[int]:
    """The places that the user gave a column. One list of headings serves all their files."""
    given = [heading for name, heading in file.columns if heading and _means(name, column)]
    exact = [place for place, heading in enumerate(headings) if heading in given]
    plain = [plain_heading(heading) for heading in given]
    return exact or [place for place, cell in enumerate(headings) if plain_heading(cell) in plain]


def _means(name: str, column: Column) -> bool:
    """Whether the user's name for a column, such as `hue`, is one of this column's."""
    return name == column.name or column.rank(name) is not None


def _turned_off(sheet: Sheet, column: Column) -> bool:
    """Whether the user gave an empty heading, to say that the file has no such column."""
    names = [name for name, heading in sheet.file.columns if not heading and _means(name, column)]
    if any(column.rank(heading) is not None for heading in sheet.header):
        sheet.file.columns_used.update(names)
    return bool(names)


def _note_the_choice(file: TextFile, column: Column, heading: str) -> None:
    names = [
        name
        for name, given in file.columns
        if _means(name, column) and plain_heading(given) == plain_heading(heading)
    ]
    file.columns_used.update(names)
    if names:
        return
    if heading == ROW_NAMES:
        warn(f"{file.name}: has no `{column.name}`, so the row names were read as that.")
    elif column.name in ("count", "share", "weight") and column.rank(heading):
        logging.getLogger("huechain").info(
            "%s: read `%s` as the %s.", file.name, heading, column.name
        )


def _says_something(heading: str, cells: list[str]) -> bool:
    """Nothing is lost with an empty column, or with the numbers of the rows."""
    return any(cells) and not (heading == ROW_NAMES and counts_up(cells))


def _missing(file: TextFile, header: list[str], layout: Layout) -> list[Column]:
    found = _candidates(file, header, layout, layout)
    return [column for column in layout if not found[column]]


def _no_header(file: TextFile, lines: list[str], layouts: Sequence[Layout]) -> NoHeaderError:
    """Explain what is wrong with the line that comes nearest to being the header."""
    tries = [
        (start, header, layout, _missing(file, header, layout))
        for start, _, header in possible_headers(lines)
        for layout in layouts
    ]
    # Of lines that lack as many columns, the first is taken, split into the most cells.
    start, header, layout, missing = min(
        tries or [(0, [], layouts[0], list(layouts[0]))],
        key=lambda each: (_found_none(*each[1:]), len(each[3]), each[0], -len(each[1])),
    )
    names = [column.name for column in missing]
    if "term" in names and (series := _headings_of_colours(header)):
        return NoHeaderError(
            f"{file.name}: line {start + 1} has a column for each colour ({listing(series, 4)}), "
            f"so the table is wide. {_MAKE_IT_LONG}"
        )
    if _found_none(header, layout, missing):
        needs = ", or ".join(quoted(column.name for column in layout) for layout in layouts)
        found = (
            f" Line 1 has {quoted(cell[:40] for cell in header if cell)}." if any(header) else ""
        )
        return NoHeaderError(
            f"{file.name}: line 1 is not the header, and none follows. It needs a header with "
            f"{needs}.{found} If your headings differ, name each with {how_to_name(names[0])}."
        )
    lacks = f"Only `{names[0]}` is" if len(names) == 1 else f"{quoted(names)} are"
    may_be_wide = "term" in names and len(header) > len(layout)
    return NoHeaderError(
        f"{file.name}: line {start + 1} has the headings {quoted(headings_of(header))}. "
        f"{lacks} missing. Say which column it is with {how_to_name(names[0])}."
        + (f" Is the table wide, with answers in many columns? {_MAKE_IT_LONG}" * may_be_wide)
    )


def _found_none(header: list[str], layout: Layout, missing: list[Column]) -> bool:
    return len(missing) == len(layout) or len(header) < 2


def _headings_of_colours(header: list[str]) -> list[str]:
    """Headings that differ only in a number, as `0`, `1`, `2` or `chip1`, `F17`, `#1fa055` do."""
    series: dict[str, list[str]] = {}
    for cell in header:
        if parts := re.fullmatch(r"#[0-9a-f]{6}|[a-j]\d+|(\D*)\d+", cell.casefold()):
            series.setdefault(parts[1] or "", []).append(cell)
    longest = max(series.values(), key=len, default=[])
    return longest if len(longest) > max(3, len(header) / 2) else []
