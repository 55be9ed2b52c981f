"""All that reads the folders of earlier releases, which are in formats 1 and 2.

`docs/reference/storage.md` lists how they differ from today's.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from huechain.experiments.config.design import Design, Point
from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import Document
from huechain.experiments.errors import InputError
from huechain.experiments.readers.networks import read_edges
from huechain.experiments.readers.sheet import find_sheet, lines_of
from huechain.experiments.readers.spaces import listed_names, read_palette, read_tree
from huechain.experiments.readers.systems import read_need, read_start
from huechain.experiments.readers.text import TextFile
from huechain.experiments.store.journal import (
    DamageError,
    Inspection,
    Journal,
    Packed,
    connect,
    pack,
)
from huechain.learners.spaces.palette import Palette

UNNUMBERED_SEARCH = 2
"""The format of a `search.json` that does not give its own."""
_DESCRIBED_IN = {"config.toml": "provenance.json", "best.toml": "search.json"}
_RENAMED = {("space.foci", "english"): "wcs"}
"""For a key and a value of formats 1 and 2, the value that means the same today."""
_OWN_SCORE = re.compile(r"score|distance|to_languages|from_languages|gap_.*")
"""In format 2, a trial's other scores were measures, and had nothing before their names."""
_NOT_COMPARABLE = (
    "the target's content",
    "the content of wcs:need",
    "the content of python:",
    "the source of python:",
)
"""How those keys of a search's description begin that format 2 filled with hashes of its own."""

_POINT = "<point>"
"""Stands for `.` in a chip's name, which today's reader might take for a decimal point."""
_WHERE = {"colour": "color hue chip cnum object", "from": "", "to": ""}
_PALETTE = {
    "chip": "colour color cnum",
    "l": "l*",
    "a": "a*",
    "b": "b* blue",
    "r": "red",
    "g": "green",
    "hex": "srgb",
    "cell": "grid",
}
_TREE = dict.fromkeys(["node", "height", "children", "basic", "hypothesis"], "")
_FORMS: dict[Callable[..., Any], tuple[Mapping[str, str], Sequence[str]]] = {
    read_need: (_WHERE | {"weight": "p need"}, ["colour weight", "from to weight"]),
    read_start: (_WHERE | {"term": "word", "share": ""}, ["colour term", "from to term"]),
    read_palette: (_PALETTE, ["l a b", "hex", "r g b"]),
    read_tree: (_TREE, ["node height children"]),
    read_edges: ({"source": "from", "target": "to"}, ["source target"]),
}
"""For each reader, the other headings that its columns could have, and the sets that it needed."""


def in_todays_words(config: Document) -> Document:
    """A stored config with today's values, but for those that the runs' ids were made from."""
    as_stored = {key: config[key] for key in ("sweep", "conditions") if key in config}
    return dict(_renamed(config)) | as_stored


class OlderDesign(Design):
    """Gives today's values to the settings that the sweep and the conditions set, too."""

    def settings_at(self, point: Point) -> Document:
        return dict(_renamed(super().settings_at(point)))


def config_as_meant(path: Path, config: Document) -> Document:
    """The config of a file, in today's words if an earlier release wrote it into its folder."""
    # Anyone may have files of these names, and then the config is their own.
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(path.with_name(_DESCRIBED_IN[path.name]).read_bytes())
        if stored["environments"] and stored.get("format_version", UNNUMBERED_SEARCH) <= 2:
            return dict(_renamed(config))
    return config


def search_in_todays_words(stored: Document, today: Document) -> Document:
    """The description of a search in format 2. What cannot be compared is taken from `today`.

    Its trials are used only if some of them come out the same again.
    """
    kept = {key: value for key, value in stored.items() if not key.startswith(_NOT_COMPARABLE)}
    taken = {key: value for key, value in today.items() if key.startswith(_NOT_COMPARABLE)}
    return dict(_renamed(kept)) | taken


def _renamed(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {inner: _renamed(item, f"{key}.{inner}") for inner, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, key) for item in value]
    return _RENAMED.get((".".join(key.split(".")[-2:]), value), value)


def has_unlisted_tables(folder: Path) -> bool:
    """An extension in format 1 left its earlier tables out of the provenance until it ended."""
    return (folder / "runs.parquet").exists()


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """Open an existing journal of any format, however damaged it is."""
    with connect(path) as database:
        journal = Journal(database)
        with suppress(DamageError):
            tables = journal.query("SELECT name FROM sqlite_master")
            if ("parts",) in tables:
                journal = _Format1Runs(database)
            elif ("scores",) in tables:
                journal = _Format2Trials(database)
        yield journal


class _Format1Runs(Journal):
    """A journal of format 1, which can only be read. It has no checksums."""

    def inspect(self, planned: Iterable[str]) -> Inspection:
        """With no checksums to vouch for the rest, any sign of damage rules out every run."""
        try:
            self._check_pages()
            runs = {run for (run,) in self.query("SELECT run FROM parts WHERE name = 'runs'")}
            for name in self.schemas(runs):
                for run in runs:
                    for piece in self.pieces(name, run):
                        piece.validate(full=True)
        except (DamageError, pa.ArrowException, OSError, TypeError, ValueError):
            return Inspection(set(), damaged=True)
        return Inspection(runs, damaged=False)

    def takes_more(self) -> bool:
        return False

    def schemas(self, runs: Iterable[str]) -> dict[str, list[pa.Schema]]:
        found: dict[str, list[pa.Schema]] = {}
        for name, schema in self.query("SELECT name, schema FROM schemas"):
            found.setdefault(name, []).append(pa.ipc.read_schema(pa.py_buffer(schema)))
        return found

    def packed(self, run: str) -> dict[str, Packed]:
        return {name: pack(rows) for name in self.schemas([run]) for rows in self.pieces(name, run)}

    def _checked_pieces(self, name: str, run: str) -> Iterator[bytes]:
        for (rows,) in self.query("SELECT rows FROM parts WHERE name = ? AND run = ?", name, run):
            yield rows


class _Format2Trials(Journal):
    """The journal of a search in format 2, which can only be read. It has no checksums."""

    def inspect(self, planned: Iterable[str]) -> Inspection:
        try:
            self._check_pages()
            trials = {trial for (trial,) in self.query("SELECT trial FROM scores")}
            for trial in trials:
                self.packed(trial)
        except (DamageError, pa.ArrowException, AttributeError, TypeError, ValueError):
            return Inspection(set(), damaged=True)
        return Inspection(trials, damaged=False)

    def takes_more(self) -> bool:
        return False

    def packed(self, run: str) -> dict[str, Packed]:
        ((text,),) = self.query("SELECT scores FROM scores WHERE trial = ?", run)
        scores = {
            name if _OWN_SCORE.fullmatch(name) else f"measure {name}": score
            for name, score in json.loads(text).items()
        }
        return {"scores": pack(pa.Table.from_pylist([scores]))}

    def _checked_pieces(self, name: str, run: str) -> Iterator[bytes]:
        return iter(self.packed(run)[name].pieces)


def inputs_of_format(version: int) -> type[Inputs]:
    """The class that reads a folder's stored files as the release that stored them did."""
    return {1: _Format1Inputs, 2: _Format2Inputs}.get(version, Inputs)


class _Format2Inputs(Inputs):
    """Their runs were made from that release's reading of a file, right or wrong."""

    def parsed(self, read: Callable[..., Any], file: TextFile, *context: Hashable) -> Any:
        return super().parsed(_second_palette if read is read_palette else read, file, *context)


class _Format1Inputs(Inputs):
    """The first release ignored the columns that it did not know."""

    def parsed(self, read: Callable[..., Any], file: TextFile, *context: Hashable) -> Any:
        if read in _FORMS:
            file = super().parsed(_as_first_read, file, read)
        return super().parsed(_first_palette if read is read_palette else read, file, *context)


def _second_palette(file: TextFile) -> Palette:
    """Columns named `l`, `a` and `b` were read as CIELAB, even beside those of HSL or sRGB."""
    columns = {name: name for name in "lab"} | dict(file.columns)
    try:
        return read_palette(replace(file, columns=tuple(columns.items())))
    except InputError:
        return read_palette(file)


def _first_palette(file: TextFile) -> Palette:
    """Its chips have the names that the tables use: the first release took `1.0` for a name."""
    marked = _second_palette(file)
    labels = [x.replace(_POINT, ".") if isinstance(x, str) else x for x in marked.labels]
    return Palette(labels, marked.lab, marked.grid)


def _as_first_read(file: TextFile, read: Callable[..., Any]) -> TextFile:
    """The file with only the columns that the first release read, under their plain names."""
    headings, layouts = _FORMS[read]
    known = {alias: name for name, others in headings.items() for alias in (name, *others.split())}

    def names(header: list[str]) -> list[str | None]:
        return [known.get(cell.casefold().lstrip("# ")) for cell in header]

    def is_header(header: list[str]) -> bool:
        return any(set(names(header)).issuperset(layout.split()) for layout in layouts)

    # It read every file as text, whatever its name.
    file = replace(file, name=f"{file.name} (as first read)")
    sheet = find_sheet(file, lines_of(file), is_header)
    if sheet is None:
        # A list of edges with no header, which is read as it always was.
        return file
    columns = {name: sheet.cells(place) for place, name in enumerate(names(sheet.header)) if name}
    if read is read_tree:
        columns["children"] = [",".join(listed_names(cell)) + "," for cell in columns["children"]]
    if read is read_palette and "chip" in columns:
        columns["chip"] = [cell.replace(".", _POINT) for cell in columns["chip"]]
    text = io.StringIO()
    # The separator stays, since it tells which mark is the decimal one.
    writer = csv.writer(text, delimiter=sheet.separator, quoting=csv.QUOTE_ALL)
    writer.writerows([columns, *zip(*columns.values(), strict=True)])
    return replace(file, content=text.getvalue().encode())
