"""Where runs wait until the tables are written: one SQLite file, so a run is whole or absent."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

_OPTIONS = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
_LAYOUT = """
PRAGMA page_size = 16384;
CREATE TABLE parts (name TEXT, run TEXT, rows BLOB, PRIMARY KEY (name, run));
CREATE TABLE schemas (name TEXT, schema BLOB, UNIQUE (name, schema));
"""


class Packed(NamedTuple):
    """One run's rows of one table, in Arrow's stream format."""

    schema: bytes
    rows: bytes


def pack(table: pa.Table) -> Packed:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=_OPTIONS) as stream:
        stream.write_table(table)
    return Packed(table.schema.serialize().to_pybytes(), sink.getvalue().to_pybytes())


class Journal:
    def __init__(self, path: Path, *, new: bool = False) -> None:
        uri = f"{path.absolute().as_uri()}?mode={'rwc' if new else 'rw'}"
        self._database = sqlite3.connect(uri, uri=True, timeout=120)
        if new:
            self._database.executescript(_LAYOUT)

    def close(self) -> None:
        self._database.close()

    def add(self, runs: Mapping[str, Mapping[str, Packed]]) -> None:
        parts = [
            (name, run, packed) for run, tables in runs.items() for name, packed in tables.items()
        ]
        with self._database as database:
            database.executemany(
                "INSERT OR REPLACE INTO parts VALUES (?, ?, ?)",
                [(name, run, packed.rows) for name, run, packed in parts],
            )
            database.executemany(
                "INSERT OR IGNORE INTO schemas VALUES (?, ?)",
                {(name, packed.schema) for name, _, packed in parts},
            )

    def runs(self) -> set[str]:
        return {
            run for (run,) in self._database.execute("SELECT run FROM parts WHERE name = 'runs'")
        }

    def schemas(self) -> dict[str, list[pa.Schema]]:
        """The forms that each table has: runs differ in their columns if some keys are swept."""
        found: dict[str, list[pa.Schema]] = {}
        query = "SELECT name, schema FROM schemas ORDER BY name, length(schema) DESC, schema"
        for name, schema in self._database.execute(query).fetchall():
            found.setdefault(name, []).append(pa.ipc.read_schema(pa.py_buffer(schema)))
        return found

    def rows(self, name: str, run: str) -> pa.Table | None:
        query = "SELECT rows FROM parts WHERE name = ? AND run = ?"
        for (rows,) in self._database.execute(query, (name, run)).fetchall():
            options = pa.ipc.IpcReadOptions(use_threads=False)
            return pa.ipc.open_stream(rows, options=options).read_all()
        return None
