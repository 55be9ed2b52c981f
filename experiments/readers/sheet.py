"""A delimited file or a workbook as a header and rows of text, however it was saved."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from huechain.experiments.errors import InputError, listing, named, warn
from huechain.experiments.readers.text import TextFile

WORKBOOK = "workbook"
"""The `separator` of a sheet that came from an .xlsx file."""
_SEPARATORS = ",;\t| "
_HEADER_WITHIN = 30
_MASK = "\N{OBJECT REPLACEMENT CHARACTER}"
_QUOTED = re.compile(r'"(?:[^"]|"")*"')


@dataclass(frozen=True)
class Sheet:
    """The cells of a file. `rows` go by their line numbers, and each is as wide as the header."""

    file: TextFile
    separator: str
    header: list[str]
    rows: dict[int, list[str]]
    lines: Sequence[str] = ()
    """The file's lines as they were written."""

    def cells(self, place: int) -> list[str]:
        """One column, from the top."""
        return [row[place] for row in self.rows.values()]

    def words(self, place: int) -> list[str]:
        """A column of text. R quotes every word, so a bare `NA` among those is an empty cell."""
        cells = self.cells(place)
        if "NA" not in cells or not self.lines or self.separator == WORKBOOK:
            return cells
        # With each quoted cell masked, only the bare ones are left as they were.
        masked = (split(_QUOTED.sub(_MASK, self.lines[n - 1]), self.separator) for n in self.rows)
        marks = ["".join(row[place : place + 1]) for row in masked]
        if set(marks) - {""} != {_MASK, "NA"}:
            return cells
        return ["" if mark == "NA" else cell for cell, mark in zip(cells, marks, strict=True)]


def lines_of(file: TextFile) -> list[str]:
    """The lines of a text file, or the rows of a workbook as lines of CSV."""
    text = _workbook_as_csv(file) if file.suffix == ".xlsx" else file.text
    return io.StringIO(text, newline=None).readlines()


def possible_headers(lines: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each of the first lines, split at each separator: its place, the separator and its cells.

    Spaces separate only a line that has no other separator, since headings may hold spaces.
    """
    for start, line in enumerate(islice(lines, _HEADER_WITHIN)):
        unquoted = _QUOTED.sub("", line).strip()
        for separator in _SEPARATORS:
            if separator != " " or not set(unquoted) & set(_SEPARATORS.strip(" ")):
                yield start, separator, split(line, separator)


def find_sheet(
    file: TextFile, lines: list[str], is_header: Callable[[list[str]], bool]
) -> Sheet | None:
    """The rows below the first line that is a header, or None if no line is."""
    for start, separator, header in possible_headers(lines):
        if _lacks_a_corner(header, lines, start + 1, separator):
            header = ["", *header]
        elif separator == " " and not _same_width(header, _below(lines, start + 1, separator)):
            # A title such as "term and hue" is not a header split at its spaces.
            continue
        if is_header(header):
            _warn_of_rows_above(file, lines[:start], separator, header)
            rows = _body(file, lines, start + 1, separator, header)
            kind = WORKBOOK if file.suffix == ".xlsx" else separator
            return Sheet(file, kind, header, rows, lines)
    return None


def split(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    cut = line[: csv.field_size_limit()]
    return _tidy(next(csv.reader([cut], delimiter=separator, skipinitialspace=True), []))


def counts_up(cells: list[str]) -> bool:
    """Whether these are the numbers of the rows, as R or pandas writes them."""
    return any(cells == [str(n) for n in range(first, first + len(cells))] for first in (0, 1))


def _workbook_as_csv(file: TextFile) -> str:
    import openpyxl

    try:
        values, formulas = (
            openpyxl.load_workbook(io.BytesIO(file.content), data_only=data_only)
            for data_only in (True, False)
        )
    # A damaged workbook fails in the zip, in the XML or in openpyxl, each in its own way.
    except Exception as error:
        raise InputError(
            f"{file.name}: cannot be read as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from None
    filled = [
        sheet.title
        for sheet in formulas.worksheets
        if any(value not in (None, "") for row in sheet.values for value in row)
    ]
    if not filled:
        raise InputError(f"{file.name}: every sheet is empty.")
    if others := [repr(name) for name in filled[1:]]:
        warn(
            f"{file.name}: read the sheet {filled[0]!r}, and left out {listing(others)}. "
            "The table must come first."
        )
    worksheet = values[filled[0]]
    _require_values(file, worksheet, formulas[filled[0]])
    _fill_down_merged_cells(worksheet)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        map(_cell_text, row) for row in worksheet.values
    )
    return text.getvalue()


def _require_values(file: TextFile, values: Any, formulas: Any) -> None:
    """A program that writes a formula does not work it out, so its value is absent or 0."""
    cells = [values[cell.coordinate] for row in formulas for cell in row if cell.data_type == "f"]
    # A formula whose value is empty text has the type `str`.
    absent = [cell for cell in cells if cell.value is None and cell.data_type != "str"]
    if cells and all(cell.value == 0 for cell in cells):
        with zipfile.ZipFile(io.BytesIO(file.content)) as workbook:
            absent = cells if b'fullCalcOnLoad="1"' in workbook.read("xl/workbook.xml") else []
    if absent:
        raise InputError(
            f"{file.name}: has a formula with no stored value in "
            f"{named('cell', [cell.coordinate for cell in absent])}. Open the workbook in Excel "
            "or LibreOffice, recalculate and save it, or write the values themselves."
        )


def _fill_down_merged_cells(worksheet: Any) -> None:
    """A cell that spans several rows, as pandas writes a grouped count, belongs to each of them."""
    for merged in list(worksheet.merged_cells.ranges):
        worksheet.unmerge_cells(merged.coord)
        value = worksheet.cell(merged.min_row, merged.min_col).value
        for row in range(merged.min_row + 1, merged.max_row + 1):
            worksheet.cell(row, merged.min_col, value)


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    # A final 0 shows that 1.234 is no 1,234, which a cell of text might be.
    if isinstance(value, float) and re.fullmatch(r".*\.\d{3}", str(value)):
        return f"{value}0"
    return "" if value is None else str(value)


def _below(lines: list[str], first: int, separator: str) -> Iterator[list[str]]:
    return filter(any, (split(line, separator) for line in islice(lines, first, None)))


def _same_width(header: list[str], rows: Iterator[list[str]]) -> bool:
    return sum(map(bool, next(rows, header))) == sum(map(bool, header))


def _lacks_a_corner(header: list[str], lines: list[str], first: int, separator: str) -> bool:
    """R's `write.table` starts each row with its name, and gives that column no heading."""
    names = []
    for cells in _below(lines, first, separator):
        if len(cells) != len(header) + 1:
            return False
        names.append(cells[0])
    if not names or not all(header):
        return False
    if names == header:
        return True
    # An unquoted decimal comma also makes a row one cell too long, so more proof is needed.
    if lines[first].startswith('"') and len(set(names)) == len(names):
        return separator in " \t" or all(name.isdecimal() for name in names)
    return separator in " \t" and counts_up(names)


def _warn_of_rows_above(
    file: TextFile, above: list[str], separator: str, header: list[str]
) -> None:
    """A title says nothing, but a line as wide as the header may be data."""
    width = sum(map(bool, header))
    like_rows = [
        number
        for number, line in enumerate(above, 1)
        if sum(map(bool, split(line, separator))) == width > 1 and not line.startswith("#")
    ]
    if like_rows:
        warn(f"{file.name}: left out {named('line', like_rows)}, above the header.")


def _tidy(cells: list[str]) -> list[str]:
    return [unicodedata.normalize("NFC", cell.strip().strip("\ufeff\u200b")) for cell in cells]


def _body(
    file: TextFile, lines: list[str], skipped: int, separator: str, header: list[str]
) -> dict[int, list[str]]:
    width = max(place for place, cell in enumerate(header) if cell) + 1
    reader = csv.reader(lines[skipped:], delimiter=separator, skipinitialspace=True)
    rows = {}
    line = skipped + 1
    try:
        for cells in map(_tidy, reader):
            if any(cells[width:]):
                raise csv.Error(
                    f"there are more cells than the header's {width}. "
                    f"Put quotes around a cell that holds {separator!r}"
                )
            if any("\n" in cell and separator in cell for cell in cells):
                raise csv.Error("a quote opens here and swallows the lines below. Close it")
            if any(cells) and cells != header:
                rows[line] = (cells + [""] * len(header))[: len(header)]
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{file.name}, line {line}: {error}.") from None
    rows = _below_qualtrics_headers(file, rows)
    if not rows:
        raise InputError(f"{file.name}: has no rows below its header.")
    return rows


def _below_qualtrics_headers(file: TextFile, rows: dict[int, list[str]]) -> dict[int, list[str]]:
    """Qualtrics follows the header with a row of its questions, and one of their ids."""
    for count, cells in enumerate(islice(rows.values(), 2), 1):
        if any(cell.startswith('{"ImportId":') for cell in cells):
            lines = named("line", list(islice(rows, count)))
            file.note(f"skipped Qualtrics' {lines}.")
            return dict(islice(rows.items(), count, None))
    return rows
