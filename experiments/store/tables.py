"""An experiment's tables: joined from those of single runs, and kept as Parquet files.

A table is handled in blocks of many runs, so that it never has to be in memory whole.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from huechain.experiments.config.design import Design, Run

_ROWS_A_BLOCK = 50_000
_RUNS_A_BLOCK = 100
_NUMBERS_A_ROW = 5
"""So many numbers in a list, as in the table `adults`, take about the memory of a row."""


def write_parquet(path: Path, blocks: Iterator[pa.Table]) -> None:
    """Write each block as one row group. There must be a block, though it may be empty."""
    first = next(blocks)
    options = {"compression": "zstd", "store_schema": False, "write_statistics": False}
    # Arrow's own allocator would take fresh memory, where the runs have just freed plenty.
    options["memory_pool"] = pa.system_memory_pool()
    # Arrow is given open files, since it would take a path such as `pilot-09:30` for an address.
    with path.open("wb") as file, pq.ParquetWriter(file, first.schema, **options) as writer:
        for block in filter(len, chain([first], blocks)):
            # Parquet keeps a column's dictionary only if all its chunks share it.
            writer.write_table(block.unify_dictionaries(), len(block))
    pa.default_memory_pool().release_unused()


@contextmanager
def open_table(path: Path) -> Iterator["ParquetTable"]:
    with pa.OSFile(str(path)) as file:
        yield ParquetTable(file)


class ParquetTable:
    """A stored table. Each run's rows are together, and a long run's span several row groups."""

    def __init__(self, file: pa.NativeFile) -> None:
        self._file = pq.ParquetFile(file)
        self._coded = pq.ParquetFile(file, metadata=self._file.metadata, read_dictionary=["run"])
        self.schema = self._file.schema_arrow
        self._latest_group = lru_cache(1)(self._file.read_row_group)

    def blocks(
        self, columns: Sequence[str] | None = None, runs: Collection[str] | None = None
    ) -> Iterator[pa.Table]:
        """Give at least one block, each of whole runs."""
        wanted = None if runs is None else pa.array(runs, pa.string())
        held: list[pa.Table] = []
        last_run = None
        for group in range(self._file.num_row_groups):
            ids, keep = self._ids(group), None
            if wanted is not None:
                listed = pc.is_in(ids.dictionary, wanted)
                if not listed.true_count or not (keep := listed.take(ids.indices)).true_count:
                    continue
            if held and ids[0].as_py() != last_run:
                yield pa.concat_tables(held)
                held = []
            block = self._file.read_row_group(group, columns, use_threads=False)
            held.append(block if keep is None else block.filter(keep))
            last_run = ids[-1].as_py()
        yield pa.concat_tables(
            held or [self.schema.empty_table().select(columns or self.schema.names)]
        )

    def pieces(self, run: str) -> Iterator[pa.Table]:
        """A run's rows, a row group at a time."""
        for group, start, length in self._places.get(run, ()):
            yield self._latest_group(group, use_threads=False).slice(start, length)

    @cached_property
    def _places(self) -> dict[str, list[tuple[int, int, int]]]:
        """Where each run's rows are: the row group, the first row and the number of rows."""
        places: dict[str, list[tuple[int, int, int]]] = {}
        for group in range(self._file.num_row_groups):
            ids = self._ids(group)
            starts = np.flatnonzero(np.diff(ids.indices.to_numpy(), prepend=-1))
            lengths = np.diff(starts, append=len(ids))
            for run, start, length in zip(
                ids.take(starts).to_pylist(), starts.tolist(), lengths.tolist(), strict=True
            ):
                places.setdefault(run, []).append((group, start, length))
        return places

    def _ids(self, group: int) -> pa.DictionaryArray:
        return self._coded.read_row_group(group, ["run"], use_threads=False)["run"].combine_chunks()


def labelled_blocks(
    design: Design, schemas: Iterable[pa.Schema], pairs: Iterable[tuple[Run, pa.Table]]
) -> Iterator[pa.Table]:
    """Give one table of many runs as one or more blocks, which say whose each row is.

    `schemas` are the forms that the table has in those runs. No table of `pairs` is split. Text
    is in dictionaries, which Parquet encodes much faster.
    """
    schema = _common_schema(schemas)
    axes = {column: pa.array(values) for column, values in design.columns.items()}
    block: list[tuple[Run, pa.Table]] = []
    rows = 0
    for run, table in pairs:
        if rows >= _ROWS_A_BLOCK or len(block) == _RUNS_A_BLOCK:
            yield _labelled(block, schema, axes)
            block, rows = [], 0
        block.append((run, _conformed(table, schema)))
        lists = [column for column in table.columns if pa.types.is_list(column.type)]
        rows += len(table) + sum(len(pc.list_flatten(column)) for column in lists) // _NUMBERS_A_ROW
    yield _labelled(block, schema, axes)


def label_columns(design: Design) -> list[str]:
    """The columns that say which run a row is of."""
    return ["run", "replicate", *design.columns]


def as_text(table: pa.Table) -> pa.Table:
    """Decode any dictionaries, so that a block is as Parquet would give it back."""
    return table.cast(pa.schema([field.with_type(_plain(field.type)) for field in table.schema]))


def _plain(kind: pa.DataType) -> pa.DataType:
    """A type as Parquet gives it back."""
    if pa.types.is_list(kind):
        return pa.list_(pa.field("element", kind.value_type))
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _common_schema(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """Every column of any run, in an order that does not depend on the order of the runs."""
    types: dict[str, set[pa.DataType]] = {}
    for schema in sorted(schemas, key=lambda schema: (-len(schema), schema.names)):
        for field in schema:
            types.setdefault(field.name, set()).add(field.type)
    return pa.schema({name: _common_type(found) for name, found in types.items()})


def _common_type(types: set[pa.DataType]) -> pa.DataType:
    """A column that is a number in some runs and text in others is text."""
    if len(types) > 1:
        types = {_plain(kind) for kind in types} - {pa.null()}
    if len(types) == 1:
        return next(iter(types))
    return pa.float64() if types <= {pa.bool_(), pa.int64(), pa.float64()} else pa.string()


def _conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    if table.schema == schema:
        return table
    columns = [
        table[field.name].cast(field.type)
        if field.name in table.schema.names
        else pa.nulls(len(table), field.type)
        for field in schema
    ]
    return pa.table(columns, schema=schema)


def _labelled(
    block: Sequence[tuple[Run, pa.Table]], schema: pa.Schema, axes: dict[str, pa.Array]
) -> pa.Table:
    runs = [run for run, _ in block]
    owners = np.arange(len(runs), dtype=np.int32).repeat([len(table) for _, table in block])
    points = pa.array([run.point for run in runs], pa.int64())
    labels = {
        "run": pa.array([run.id for run in runs], pa.string()),
        "replicate": pa.array([run.replicate for run in runs], pa.int64()),
        **{column: values.take(points) for column, values in axes.items()},
    }
    columns = {
        column: pa.DictionaryArray.from_arrays(owners, values)
        if values.type == pa.string()
        else values.take(owners)
        for column, values in labels.items()
    }
    rows = pa.concat_tables([table for _, table in block] or [schema.empty_table()])
    return pa.table(columns | dict(zip(rows.column_names, rows.columns, strict=True)))
