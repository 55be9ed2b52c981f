"""A file's columns by their names, and how their cells become words, colours and numbers."""

import ast
import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from typing import TypeVar

import numpy as np

from huechain.experiments.errors import InputError, listing, named, warn
from huechain.experiments.readers.sheet import WORKBOOK
from huechain.learners.arrays import Bools, Floats, Ints
from huechain.learners.spaces.space import Space

GRID_CELL = re.compile(r"([A-Za-z]) ?(\d{1,3})")
_NO_NUMBER = ("na", "nan", "#n/a")
_APOSTROPHES = dict.fromkeys([0x2018, 0x2019, 0x02BC], "'")
# Terminal codes, HTML, control characters, Markdown's stars, and punctuation at the end.
_STRAY_MARKS = re.compile(r"\x1b\[[\d;]*m|</?\w+>|&nbsp;|[\x00-\x1f*]|[.,;]+$")
# A list as Python, NumPy, JSON or R writes it, and one item of that.
_LIST = re.compile(r"\[(.*)\]|\{(.*)\}|c?\((\s*[\"'].*)\)|c\(([\d\s,]+)\)", re.DOTALL)
_ITEM = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\d+""")
_USUAL_DECIMAL_MARK = {";": ",", WORKBOOK: ""}
TRUTH = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "1,0", "+"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "0,0", "-"], False),
}
_SEVERAL_WORDS = "holds several values. Give each answer a row, with just its word in this cell"
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Table:
    """Columns of text, with the line of the file that each row came from."""

    name: str
    separator: str
    lines: list[int]
    columns: dict[str, list[str]]
    headings: dict[str, str] = field(default_factory=dict)
    """What the file calls each column."""
    of_words: Sequence[str] = ()
    """The columns that hold words."""

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def __getitem__(self, column: str) -> list[str]:
        return self.columns[column]

    def has_values(self, column: str) -> bool:
        """Whether there is such a column, with anything in it."""
        return any(self.columns.get(column, ()))

    def lines_where(self, marked: Iterable[object]) -> str:
        """Such as `lines 3 and 4`, for the rows that are `marked`. It is empty if none is."""
        lines = list(compress(self.lines, marked))
        return named("line", lines) if lines else ""

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, line {self.lines[row]}: {problem}")

    def where(self, keep: Iterable[object]) -> "Table":
        """The rows for which `keep` is true."""
        return self.select([row for row, kept in enumerate(keep) if kept])

    def select(self, rows: Sequence[int]) -> "Table":
        columns = {name: [cells[row] for row in rows] for name, cells in self.columns.items()}
        return replace(self, lines=[self.lines[row] for row in rows], columns=columns)

    def without_gaps(self, *columns: str) -> "Table":
        """Leave out the rows where one of `columns` is empty, and say which they were."""
        whole = [all(cells) for cells in zip(*(self[name] for name in columns), strict=True)]
        if not any(whole):
            raise InputError(f"{self.name}: no row has its {listing(columns)} filled in.")
        if gaps := self.lines_where(not kept for kept in whole):
            warn(f"{self.name}: left out {gaps}, where the {' or '.join(columns)} is empty.")
        return self.where(whole)

    def filled(self, column: str) -> list[str]:
        """The cells of a column in which none may be empty."""
        if "" in self[column]:
            raise self.error(self[column].index(""), f"the {column} is empty. Fill it in.")
        return self[column]

    def terms(self) -> list[str]:
        """The cells of `term`, with a warning where two are spelled almost alike."""
        warn_of_twins(f"{self.name}:", self.filled("term"), "terms")
        return self["term"]

    def unpacked(self) -> "Table":
        """Take the words out of cells such as `{"Q0": "mip"}`. Each term of a list gets a row."""
        table = self
        for column in self.of_words:
            words = table._convert(column, partial(_words_in, alone=set(table[column])))
            if column != "term" or "count" in table or "share" in table:
                for row in (row for row, own in enumerate(words) if len(own) > 1):
                    raise table.error(row, f"the {column} {table[column][row]} {_SEVERAL_WORDS}.")
            table = table.select([row for row, own in enumerate(words) for _ in own])
            table = table.with_column(column, [word for own in words for word in own])
        return table

    def with_column(self, column: str, cells: list[str]) -> "Table":
        return replace(self, columns=self.columns | {column: cells})

    def colours(self, column: str, space: Space) -> Ints:
        """The index in `space` of each cell."""
        self.filled(column)
        return np.array(self._convert(column, lambda cell: _index(cell, space)), dtype=np.int64)

    def hex_codes(self, column: str) -> list[str]:
        return self._convert(column, _hex_code)

    def holds_truths(self, column: str) -> bool:
        """Whether every cell says true or false."""
        return all(cell.casefold() in TRUTH for cell in self[column])

    def truths(self, column: str, empty: bool) -> Bools:
        def truth(cell: str) -> bool:
            if cell and cell.casefold() not in TRUTH:
                raise ValueError(f"{cell!r} is neither true nor false")
            return TRUTH.get(cell.casefold(), empty)

        return np.array(self._convert(column, truth), dtype=bool)

    def numbers(
        self,
        column: str,
        low: float = -math.inf,
        high: float = math.inf,
        empty: float | None = None,
    ) -> Floats:
        """Finite numbers from `low` to `high`. An empty cell is `empty`, or else an error."""
        cells = self.filled(column) if empty is None else self[column]
        # A mark is decimal if a cell shows so, or if it is the usual one and none shows otherwise.
        shown = {
            m for cell in set(cells) if not _could_be_thousands(cell) for m in ",." if m in cell
        }
        decimal = shown or {_USUAL_DECIMAL_MARK.get(self.separator, ".")}

        def number(cell: str) -> float:
            # R's `NA` is an empty cell, but only where that means unknown.
            is_na = cell.casefold() in _NO_NUMBER
            if empty is not None and (not cell or (is_na and math.isnan(empty))):
                return empty
            if _could_be_thousands(cell) and cell[-4] not in decimal:
                raise ValueError(
                    f"{cell!r} is ambiguous. Drop the thousands mark, or add a final 0"
                )
            value = _parse_number(cell)
            if not low <= value <= high:
                limits = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
                raise ValueError(f"{cell} must be {limits}")
            return value

        return np.array(self._convert(column, number), dtype=float)

    def _convert(self, column: str, convert: Callable[[str], _Value]) -> list[_Value]:
        values, problems = {}, {}
        for cell in dict.fromkeys(self[column]):
            try:
                values[cell] = convert(cell)
            except ValueError as error:
                problems[cell] = f"the {column} {error}."
        for cell, problem in problems.items():
            row = self[column].index(cell)
            is_all_text = all(cells[row][:1].isalpha() for cells in self.columns.values())
            if row == 0 and values and is_all_text and len(self.columns) > 1:
                problem += " If this line is a second header, as Qualtrics writes, delete it."
            raise self.error(row, problem)
        return [values[cell] for cell in self[column]]


def warn_of_twins(where: str, names: Iterable[str], kind: str) -> None:
    """Warn of names that were probably meant to be one."""
    spellings: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        bare = _STRAY_MARKS.sub("", unicodedata.normalize("NFKC", name))
        spellings.setdefault(_folded(without_point(bare or name)), []).append(name)
    groups = [group for group in spellings.values() if len(group) > 1]
    if groups:
        in_case = all(len(set(map(_folded, group))) == 1 for group in groups)
        how = "letter case or apostrophe" if in_case else "letter case, letter form or stray marks"
        twins = ["/".join(n if n.isprintable() else repr(n) for n in group) for group in groups]
        warn(
            f"{where} {listing(twins)} differ only in {how}, and count as different {kind}. "
            "Spell them alike if they are one."
        )


def without_point(label: str) -> str:
    """Write as `7` a label that pandas saved as `7.0`, or NumPy as `7.000e+00`."""
    is_float = re.fullmatch(r"\d{1,15}(\.\d+|(\.\d+)?e[-+]\d\d)", label, re.IGNORECASE)
    return str(int(float(label))) if is_float and float(label).is_integer() else label


def _hex_code(cell: str) -> str:
    """As `#1fa055`, from that, from an opaque `#1fa055ff`, from `#1a5` or from `rgb(31,160,85)`."""
    code = cell.casefold()
    if re.fullmatch(r"#[0-9a-f]{3}", code):
        return "#" + "".join(digit + digit for digit in code[1:])
    if parts := re.fullmatch(r"rgb\( *(\d+)[, ]+(\d+)[, ]+(\d+) *\)", code):
        with suppress(ValueError):
            return "#" + bytes(map(int, parts.groups())).hex()
    parts = re.fullmatch(r"#?([0-9a-f]{6})([0-9a-f]{2})?", code)
    if parts is None:
        raise ValueError(f"{cell!r} is not a colour such as #1fa055")
    if parts[2] not in (None, "ff"):
        raise ValueError(
            f"{cell!r} is not opaque, since it does not end in ff. Give six digits: #RRGGBB"
        )
    return f"#{parts[1]}"


def _index(cell: str, space: Space) -> int:
    """The place of a colour that is given by its label, its grid cell or its hex code."""
    try:
        return space.index(cell)
    except ValueError as error:
        problem = str(error)
    with suppress(ValueError):
        return space.index(without_point(cell))
    with suppress(ValueError):
        code = _hex_code(cell)
        problem += ". A hex code must be that of one chip in the file space.palette"
        return space.index(code)
    if space.palette is not None and space.palette.cells and GRID_CELL.fullmatch(cell):
        problem += (
            f". If `{cell}` is no slip, your grid may not be the survey's or the palette's, and "
            "its other codes would be read as the wrong chips. Convert all the codes, or "
            "describe your chips in space.palette"
        )
    raise ValueError(problem)


def _words_in(cell: str, alone: set[str]) -> list[str]:
    """The words of one cell, in a column whose cells are `alone`. No word at all is `[""]`."""
    if cell.startswith(('{"', "{'")) and isinstance(record := _literal(cell), dict):
        if len(record) > 1:
            raise ValueError(f"{cell} {_SEVERAL_WORDS}")
        [value] = record.values()
        if isinstance(value, dict | list):
            return _words_in(json.dumps(value), alone)
        return [_as_word(value)]
    if listed := _LIST.fullmatch(cell):
        inside = "".join(filter(None, listed.groups()))
        if not _ITEM.sub("", inside).strip(", \n"):
            return [
                _as_word(_literal(item) or item.strip("\"'")) for item in _ITEM.findall(inside)
            ] or [""]
        # Square brackets also go round a word in the phonetic alphabet.
        if re.search("[,\"]|^'", inside):
            raise ValueError(f"{cell} {_SEVERAL_WORDS}")
    parts = [part.strip() for part in re.split("[,;|]", cell)]
    if len(parts) > 1 and all(parts) and (alone.issuperset(parts) or len(set(parts)) == 1):
        raise ValueError(f"{cell!r} {_SEVERAL_WORDS}. If it is one term, join it with a hyphen")
    return [cell]


def _literal(text: str) -> object:
    """The value that JSON or Python would write so, or None."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            return parse(text)
    return None


def _as_word(value: object) -> str:
    return "" if value is None else unicodedata.normalize("NFC", str(value).strip())


def _folded(name: str) -> str:
    return name.casefold().translate(_APOSTROPHES)


def _could_be_thousands(cell: str) -> bool:
    return re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", cell) is not None


def _parse_number(cell: str) -> float:
    text = cell.replace(",", ".").replace("−", "-")
    parts = re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(%?)", text)
    if parts is None or not math.isfinite(float(parts[1])):
        has_thousands = re.match(r"[-+]?\d{1,3}[.,'\s]\d{3}", cell)
        remedy = ". Write it with no thousands mark" if has_thousands else ""
        raise ValueError(f"{cell!r} is not a number{remedy}")
    return float(parts[1]) / (100 if parts[2] else 1)
