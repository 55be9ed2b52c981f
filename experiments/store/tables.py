"""Whole tables, a block of runs at a time: from the journal, to Parquet, and back."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from huechain.experiments.config.design import Design, Run
from huechain.experiments.store.journal import Journal

_ROWS_A_BLOCK = 100_000
_RUNS_A_BLOCK = 100


def journal_blocks(
    journal: Journal, name: str, design: Design, runs: Iterable[Run]
) -> Iterator[pa.Table]:
    """At least one block, each of whole runs, with the columns that say which run a row is of."""
    schema = _common_schema(journal.schemas()[name])
    axes = {column: pa.array(values) for column, values in design.columns.items()}
    block: list[tuple[Run, pa.Table]] = []
    rows = 0
    for run in runs:
        if (table := journal.rows(name, run.id)) is None:
            continue
        if rows >= _ROWS_A_BLOCK or len(block) == _RUNS_A_BLOCK:
            yield _labelled(block, schema, axes)
            block, rows = [], 0
        block.append((run, _conformed(table, schema)))
        rows += len(table)
    yield _labelled(block, schema, axes)


def _common_schema(schemas: Sequence[pa.Schema]) -> pa.Schema:
    """Every column of any run. One that is a number in some runs and text in others is text."""
    types: dict[str, pa.DataType] = {}
    for field in (field for schema in schemas for field in schema):
        if types.setdefault(field.name, field.type) != field.type:
            types[field.name] = pa.string()
    return pa.schema(types)


def _conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    if table.schema == schema:
        return table
    columns = [
        table[name] if name in table.schema.names else pa.nulls(len(table)) for name in schema.names
    ]
    return pa.table(columns, names=schema.names).cast(schema)


def _labelled(
    block: list[tuple[Run, pa.Table]], schema: pa.Schema, axes: dict[str, pa.Array]
) -> pa.Table:
    runs = [run for run, _ in block]
    owners = np.arange(len(runs), dtype=np.int32).repeat([len(table) for _, table in block])
    points = pa.array([run.point for run in runs], pa.int64())
    labels = {
        "run": pa.array([run.id for run in runs], pa.string()),
        "replicate": pa.array([run.replicate for run in runs], pa.int64()),
        **{column: values.take(points) for column, values in axes.items()},
    }
    # Parquet encodes text much faster from a dictionary, and reads it back as plain text.
    columns = {
        column: pa.DictionaryArray.from_arrays(owners, values)
        if values.type == pa.string()
        else values.take(owners)
        for column, values in labels.items()
    }
    rows = pa.concat_tables([table for _, table in block] or [schema.empty_table()])
    return pa.table(columns | dict(zip(rows.column_names, rows.columns, strict=True)))


def as_text(table: pa.Table) -> pa.Table:
    """A block of the journal as Parquet would give it back."""
    fields = [
        f.with_type(pa.string()) if pa.types.is_dictionary(f.type) else f for f in table.schema
    ]
    return table.cast(pa.schema(fields))


def write_parquet(path: Path, blocks: Iterator[pa.Table]) -> None:
    """Each block becomes one row group, so no run is split between two."""
    first = next(blocks)
    options = {"compression": "zstd", "store_schema": False, "write_statistics": False}
    # The workers are idle by now, so one block is encoded while the next is read.
    with pq.ParquetWriter(path, first.schema, **options) as writer, ThreadPoolExecutor(1) as thread:
        writing = None
        for block in filter(len, chain([first], blocks)):
            if writing:
                writing.result()
            writing = thread.submit(writer.write_table, block, len(block))
        if writing:
            writing.result()


def parquet_blocks(
    path: Path, columns: Sequence[str] | None = None, runs: Collection[str] | None = None
) -> Iterator[pa.Table]:
    """At least one block, each of whole runs."""
    with pq.ParquetFile(path) as file, pq.ParquetFile(path, read_dictionary=["run"]) as index:
        wanted = None if runs is None else pa.array(runs, pa.string())
        found = False
        for group in range(file.num_row_groups):
            keep = None
            if wanted is not None:
                ids = index.read_row_group(group, ["run"], use_threads=False)[
                    "run"
                ].combine_chunks()
                listed = pc.is_in(ids.dictionary, wanted)
                if not listed.true_count or not (keep := listed.take(ids.indices)).true_count:
                    continue
            block = file.read_row_group(group, columns, use_threads=False)
            found = True
            yield block if keep is None else block.filter(keep)
        if not found:
            yield file.schema_arrow.empty_table().select(columns or file.schema_arrow.names)


def split_by_run(block: pa.Table, design: Design) -> Iterator[tuple[str, pa.Table]]:
    """Undo `journal_blocks`."""
    runs = pc.run_end_encode(block["run"].combine_chunks())
    rows = block.drop_columns(["run", "replicate", *design.columns])
    ends = runs.run_ends.to_pylist()
    for run, start, end in zip(runs.values.to_pylist(), [0, *ends], ends, strict=False):
        yield run, rows.slice(start, end - start)
