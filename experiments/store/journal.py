"""Where finished work waits: one SQLite file, so that a run or a trial is whole or absent.

Each entry is a few named tables under an id. The code calls it a run, though it may be the scores
of a fit's trial. `docs/reference/storage.md` describes the layout. Nothing is unpacked before
it has matched its checksum.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import pyarrow as pa

# Small pieces keep far below SQLite's limit of 1 GB a value, and can be unpacked one at a time.
_ROWS_A_PIECE = 100_000
# Starting the compressor for each column of a short table costs time, and saves little room.
_FEWEST_ROWS_COMPRESSED = 1000
_COMPRESSED = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
_PLAIN = pa.ipc.IpcWriteOptions(use_threads=False)
_READING = pa.ipc.IpcReadOptions(use_threads=False)
_LAYOUT = [
    "CREATE TABLE runs (run TEXT PRIMARY KEY, contents BLOB, checksum INTEGER)",
    "CREATE TABLE pieces (run TEXT, name TEXT, number INTEGER, rows BLOB, "
    "PRIMARY KEY (run, name, number))",
]
_CONTENTS_REMEMBERED = 2000
_NOT_DAMAGE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY_ROLLBACK)


class Packed(NamedTuple):
    """A table as one or more pieces, each in Arrow's stream format."""

    pieces: list[bytes]
    checksums: list[int]
    form: int
    """The checksum of the schema, which tells apart tables with different columns."""


def pack(table: pa.Table) -> Packed:
    """Cut a table into pieces for the journal. An empty one still has a piece, for its schema."""
    pieces = []
    options = _COMPRESSED if len(table) >= _FEWEST_ROWS_COMPRESSED else _PLAIN
    for start in range(0, max(len(table), 1), _ROWS_A_PIECE):
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema, options=options) as stream:
            stream.write_table(table.slice(start, _ROWS_A_PIECE))
        pieces.append(sink.getvalue().to_pybytes())
    checksums = [zlib.crc32(piece) for piece in pieces]
    return Packed(pieces, checksums, zlib.crc32(table.schema.serialize()))


def unpack(piece: bytes) -> pa.Table:
    return pa.ipc.open_stream(piece, options=_READING).read_all()


class DamageError(Exception):
    """Part of a journal is not as it was written."""


class Inspection(NamedTuple):
    """The ids of a journal's sound runs, and whether anything else in it is damaged."""

    runs: set[str]
    damaged: bool


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """Open the file of an existing journal, however damaged it is."""
    with closing(sqlite3.connect(sqlite_uri(path.absolute()), uri=True, timeout=120)) as database:
        yield database


def sqlite_uri(path: PurePath) -> str:
    """The address by which SQLite opens a file without ever creating it."""
    uri = path.as_uri()
    if not uri.startswith("file:///"):
        # SQLite refuses a host, so the server of a Windows network path goes into the path.
        uri = "file:////" + uri.removeprefix("file://")
    return f"{uri}?mode=rw"


class Journal:
    """Finished runs, by their ids. Reading a damaged one raises `DamageError`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        # Writing the tables asks for a run's contents once for each table.
        self._contents = lru_cache(_CONTENTS_REMEMBERED)(self._read_contents)

    def lay_out(self) -> None:
        """Make the tables of a new, empty journal."""
        self._database.executescript(";".join(["PRAGMA page_size = 16384", *_LAYOUT]))

    def add(self, runs: Mapping[str, Mapping[str, Packed]]) -> None:
        """Store the tables of some runs in one transaction."""
        with self._database as database:
            for run, tables in runs.items():
                contents = {name: [each.form, each.checksums] for name, each in tables.items()}
                text = json.dumps(contents).encode()
                database.execute(
                    "INSERT OR REPLACE INTO runs VALUES (?, ?, ?)",
                    (run, text, zlib.crc32(run.encode() + text)),
                )
                database.executemany(
                    "INSERT OR REPLACE INTO pieces VALUES (?, ?, ?, ?)",
                    (
                        (run, name, number, piece)
                        for name, packed in tables.items()
                        for number, piece in enumerate(packed.pieces)
                    ),
                )

    def inspect(self, planned: Iterable[str]) -> Inspection:
        """Check every run. The `planned` ids are tried if the journal cannot list its own."""
        try:
            self._check_structure()
            candidates = [run for (run,) in self.query("SELECT run FROM runs")]
            damaged = False
        except DamageError:
            candidates, damaged = list(planned), True
        sound = set()
        for run in candidates:
            try:
                for name in self._contents(run):
                    for _ in self._checked_pieces(name, run):
                        pass
                sound.add(run)
            except DamageError:
                damaged = True
        return Inspection(sound, damaged)

    def start_reading(self) -> None:
        """Lock the file once for all the reads to come, which is faster. Nothing more is added."""
        self.query("BEGIN")

    def takes_more(self) -> bool:
        """Whether runs can be added. A damaged header can make a sound file read-only."""
        try:
            self.query("BEGIN IMMEDIATE")
            self.query("PRAGMA user_version = 0")
        except DamageError:
            return False
        finally:
            self._database.rollback()
        return True

    def schemas(self, runs: Iterable[str]) -> dict[str, list[pa.Schema]]:
        """The forms that each table has in `runs`, which differ if some keys are swept."""
        examples = {
            (name, form): run for run in runs for name, (form, _) in self._contents(run).items()
        }
        found: dict[str, list[pa.Schema]] = {}
        for (name, _), run in examples.items():
            found.setdefault(name, []).append(next(self.pieces(name, run)).schema)
        return found

    def pieces(self, name: str, run: str) -> Iterator[pa.Table]:
        """A run's rows of one table, a piece at a time, or nothing if it lacks that table."""
        return map(unpack, self._checked_pieces(name, run))

    def packed(self, run: str) -> dict[str, Packed]:
        """A run as `add` takes it."""
        return {
            name: Packed(list(self._checked_pieces(name, run)), checksums, form)
            for name, (form, checksums) in self._contents(run).items()
        }

    def query(self, statement: str, *values: object) -> list[tuple[Any, ...]]:
        """The rows that an SQL statement gives. Any sign of damage becomes `DamageError`."""
        try:
            return self._database.execute(statement, values).fetchall()
        # SQLite's message may quote damaged text, and a damaged length may be huge.
        except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
            if getattr(error, "sqlite_errorcode", None) in _NOT_DAMAGE:
                raise
            raise DamageError(error) from error

    def _check_structure(self) -> None:
        layout = self.query("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")
        if layout != [(statement,) for statement in _LAYOUT]:
            raise DamageError("its layout has changed")
        self._check_pages()

    def _check_pages(self) -> None:
        if self.query("PRAGMA integrity_check(1)") != [("ok",)]:
            raise DamageError("its pages do not fit together")

    def _read_contents(self, run: str) -> dict[str, tuple[int, list[int]]]:
        """Each table that a run has, with its form and the checksums of its pieces."""
        match self.query("SELECT contents, checksum FROM runs WHERE run = ?", run):
            case [(bytes(text), checksum)] if zlib.crc32(run.encode() + text) == checksum:
                return dict(json.loads(text))
        raise DamageError(f"the run {run} does not match its checksum")

    def _checked_pieces(self, name: str, run: str) -> Iterator[bytes]:
        _, checksums = self._contents(run).get(name, (0, []))
        statement = "SELECT rows FROM pieces WHERE run = ? AND name = ? AND number = ?"
        for number, checksum in enumerate(checksums):
            match self.query(statement, run, name, number):
                case [(bytes(piece),)] if zlib.crc32(piece) == checksum:
                    yield piece
                case _:
                    raise DamageError(f"the run {run} does not match its checksum")
