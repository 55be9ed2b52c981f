"""A user's own colours: a palette, or a taxonomy from a tree or from a matrix."""

import re
from itertools import chain

import numpy as np

from huechain.experiments.errors import InputError, named, quoted, warn
from huechain.experiments.readers.columns import (
    BASIC,
    CELL,
    CHILDREN,
    CIELAB,
    HEIGHT,
    HEX,
    HYPOTHESIS,
    NODE,
    PALETTE_CHIP,
    RGB,
    has_layout,
    is_named_by_user,
    places_of,
    plain_heading,
    read_sheet,
    read_table,
    take_columns,
)
from huechain.experiments.readers.sheet import Sheet, find_sheet, lines_of
from huechain.experiments.readers.table import GRID_CELL, Table, warn_of_twins, without_point
from huechain.experiments.readers.text import TextFile
from huechain.learners.arrays import Floats, Ints
from huechain.learners.spaces.cielab import hex_to_srgb, srgb_to_lab
from huechain.learners.spaces.palette import Palette
from huechain.learners.spaces.space import sorted_labels
from huechain.learners.spaces.taxonomy import Node, Taxonomy

MAX_COLOURS = 2000
# 1, with room for rounding.
_OKLAB_LIMIT = 1.001
_CODINGS = {"CIELAB": CIELAB, "hex codes": (HEX,), "sRGB": RGB}
_MARKS = re.compile(r"[,;]")


def read_palette(file: TextFile) -> Palette:
    """Chips in the order of their numbers, or else as listed. Of two codings, the first is read."""
    sheet = read_sheet(file, *_CODINGS.values())
    coding = _coding(sheet)
    advice = f"The colours were read as {coding}."
    table = take_columns(sheet, _CODINGS[coding], [PALETTE_CHIP, CELL], advice)
    count = len(table.lines)
    _check_size(file, count)
    names = table.filled("chip") if "chip" in table else [str(row + 1) for row in range(count)]
    names = [without_point(name) for name in names]
    lab = _lab(table)
    as_listed = Palette(names, lab)
    for row, name in enumerate(names):
        if as_listed.index(name) != row:
            raise table.error(row, f"the chip {name} is listed again below. Give each one row.")
    labels = sorted_labels(names)
    order = [as_listed.index(label) for label in labels]
    return Palette(labels, lab[order], _grid(table)[order] if "cell" in table else None)


def _check_size(file: TextFile, colours: int) -> None:
    """Refuse a space with too few or too many colours."""
    if not 2 <= colours <= MAX_COLOURS:
        raise InputError(f"{file.name}: has {colours} colours. A space takes 2 to {MAX_COLOURS}.")


def _coding(sheet: Sheet) -> str:
    """The first coding that the file has. A bare `l` may be HSL's, and a bare `b` may be blue."""
    found = [name for name, columns in _CODINGS.items() if has_layout(sheet, columns)]
    if found[0] != "CIELAB" or any(is_named_by_user(sheet.file, axis) for axis in CIELAB):
        return found[0]
    lab, rgb = places_of(sheet, CIELAB), places_of(sheet, RGB)
    b_is_blue = "sRGB" in found and lab["b"] == rgb["blue"]
    l_is_hsl = {"h", "s", "l"} <= set(map(plain_heading, sheet.header)) and (
        plain_heading(sheet.header[lab["l"][0]]) == "l"
    )
    if l_is_hsl and len(found) == 1:
        raise InputError(
            f"{sheet.file.name}: `l` stands beside `h` and `s`, so it may be HSL's and not "
            "CIELAB's. Give a column `hex`, or if it is CIELAB's, head it `L*`."
        )
    return found[1] if b_is_blue or l_is_hsl else found[0]


def _lab(table: Table) -> Floats:
    if "l" in table:
        return _typed_lab(table)
    if "hex" in table:
        return srgb_to_lab(hex_to_srgb(table.hex_codes("hex")))
    rgb = np.column_stack([table.numbers(column.name, 0, 255) for column in RGB])
    return srgb_to_lab(rgb / 255 if rgb.max() > 1 else rgb)


def _typed_lab(table: Table) -> Floats:
    lightness = table.numbers("l")
    opponent = np.column_stack([table.numbers(axis) for axis in "ab"])
    beyond = (lightness < 0) | (lightness > 100) | (np.abs(opponent) > 200).any(axis=1)
    for row in np.flatnonzero(beyond).tolist():
        raise table.error(
            row,
            "in CIELAB, l must be from 0 to 100, and a and b from -200 to 200. "
            "If this is HSL or another scale, convert it, or give a column `hex`.",
        )
    doubt = ""
    if lightness.max() <= _OKLAB_LIMIT:
        doubt = "no lightness is above 1, as in Oklab, but CIELAB's runs from 0 to 100"
    elif 0 < np.abs(opponent).max() <= _OKLAB_LIMIT:
        doubt = "no a or b is beyond ±1, as in Oklab, but CIELAB's reach about ±100"
    elif opponent.min() >= 0 and opponent.any() and len(opponent) > 3:
        doubt = "no a or b is negative, as in HSL or LCh, so in CIELAB no chip is green or blue"
    if doubt:
        warn(
            f"{table.name}: {doubt}. The colours were read as CIELAB. "
            "If they are on another scale, convert them, or give a column `hex`."
        )
    return np.column_stack([lightness, opponent])


def _grid(table: Table) -> Ints:
    cells = []
    for row, cell in enumerate(table["cell"]):
        parts = GRID_CELL.fullmatch(cell.upper())
        if parts is None:
            raise table.error(row, f"{cell!r} is not a grid cell such as F17.")
        cells.append((ord(parts[1]) - ord("A"), int(parts[2])))
    return np.array(cells, dtype=np.int64)


def read_tree(file: TextFile) -> Taxonomy:
    """A row for each node. A child that has no row is an object."""
    table = read_table(file, [NODE, HEIGHT, CHILDREN], optional=[BASIC, HYPOTHESIS])
    names, heights = table.filled("node"), table.numbers("height", low=0)
    children = _children(table)
    _check_size(file, len({child for listed in children for child in listed} - set(names)))
    by_case = {name.casefold(): name for name in names}
    for row, listed in enumerate(children):
        for child in listed:
            if by_case.get(child.casefold(), child) != child and child not in names:
                node = by_case[child.casefold()]
                raise table.error(row, f"{child} differs from the node {node} only in letter case.")
    warn_of_twins(f"{file.name}:", chain(names, *children), "nodes or objects")
    basic, hypothesis = (
        table.truths(column, usual).tolist() if column in table else [usual] * len(names)
        for column, usual in (("basic", False), ("hypothesis", True))
    )
    try:
        return Taxonomy(list(map(Node, names, heights.tolist(), children, basic, hypothesis)))
    except ValueError as error:
        raise InputError(f"{file.name}: {error}.") from None


def _children(table: Table) -> list[tuple[str, ...]]:
    """Where other cells have commas, one with only spaces is one name, unless it lists a node."""
    cells, nodes = table.filled("children"), set(table["node"])
    with_marks = {name for cell in cells if _MARKS.search(cell) for name in listed_names(cell)}
    children, joined = [], []
    for cell in cells:
        names = listed_names(cell)
        if len(names) > 1 and not _MARKS.search(cell):
            if cell in nodes and not nodes.issuperset(names):
                names = (cell,)
            elif with_marks and not set(names) & (nodes - with_marks):
                names = (cell,)
                joined.append(cell)
        children.append(names)
    if joined:
        warn(
            f"{table.name}: read {quoted(joined)} as one object each, since other children are "
            "separated by commas. Put commas between several, or a comma after a single one."
        )
    return children


def listed_names(cell: str) -> tuple[str, ...]:
    """Names are separated by commas or semicolons if there are any, and otherwise by spaces."""
    names = _MARKS.split(cell) if _MARKS.search(cell) else cell.split()
    return tuple(filter(None, map(str.strip, names)))


def read_similarities(file: TextFile) -> Taxonomy:
    """A square table with the objects' names along the top and down the side. Half may be empty."""
    corner, names, matrix = _read_matrix(file, "similarity")
    other_kind = "If they are distances, give the file as space.distances"
    _check_diagonal(file, matrix, other_kind)
    # Only a diagonal can show which way the numbers run.
    if np.isnan(matrix.diagonal()).all() or re.search("dist|dissim", corner):
        warn(
            f"{file.name}: was read as similarities, so a larger number means more alike. "
            f"{other_kind}. If not, fill the diagonal with the largest similarity."
        )
    return _clustered(file, names, matrix)


def read_distances(file: TextFile) -> Taxonomy:
    """The same table, in which a larger number means less alike."""
    corner, names, matrix = _read_matrix(file, "distance")
    other_kind = "If they are similarities, give the file as space.similarities"
    _check_diagonal(file, -matrix, other_kind)
    if np.isnan(matrix.diagonal()).all() and not re.search("dist|dissim", corner):
        warn(
            f"{file.name}: was read as distances, so a larger number means less alike. "
            f"{other_kind}. If not, fill the diagonal with 0."
        )
    return _clustered(file, names, -matrix)


def _read_matrix(file: TextFile, kind: str) -> tuple[str, list[str], Floats]:
    """The corner cell in lower case, the objects, and the matrix with both its halves."""
    sheet = find_sheet(file, lines_of(file), lambda cells: sum(map(bool, cells[1:])) > 2)
    if sheet is None:
        raise InputError(
            f"{file.name}: line 1 is not the header, and none follows. "
            "It needs the names of three or more objects."
        )
    header = sheet.header
    names = list(filter(None, header[1:]))
    _check_size(file, len(names))
    side = [name.casefold() for name in sheet.cells(0)]
    if sorted(side) != sorted({name.casefold() for name in names}) or len(side) != len(names):
        raise InputError(
            f"{file.name}: the header and the first column must name each object once."
        )
    if unnamed := [n + 1 for n in range(1, len(header)) if not header[n] and any(sheet.cells(n))]:
        warn(f"{file.name}: left out {named('column', unnamed)}, with no object's name above.")
    columns = {f"{kind} to {name}": sheet.cells(header.index(name, 1)) for name in names}
    table = Table(file.name, sheet.separator, list(sheet.rows), columns)
    order = [side.index(name.casefold()) for name in names]
    matrix = np.column_stack([table.numbers(column, empty=np.nan) for column in columns])[order]
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    for row, column in np.argwhere(~np.isclose(matrix, matrix.T) & ~np.eye(len(names), dtype=bool)):
        problem = f"{names[row]} and {names[column]} need one {kind}, the same both ways."
        raise table.error(order[row], problem)
    return header[0].casefold(), names, matrix


def _check_diagonal(file: TextFile, similarity: Floats, other_kind: str) -> None:
    if (similarity.diagonal() < similarity[~np.eye(len(similarity), dtype=bool)].max()).any():
        raise InputError(
            f"{file.name}: by these numbers an object is less like itself than two others are "
            f"alike. {other_kind}. If the diagonal means nothing, leave it empty."
        )


def _clustered(file: TextFile, names: list[str], similarity: Floats) -> Taxonomy:
    try:
        return Taxonomy.from_similarities(names, similarity)
    except ValueError as error:
        raise InputError(f"{file.name}: {error}.") from None
