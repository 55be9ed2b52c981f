"""The tables as CSV, for R and for spreadsheets."""

import codecs
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from huechain.experiments.errors import InputError
from huechain.experiments.store.files import replacing, user_path, writing
from huechain.experiments.store.results import ResultsOrPath, opened

# Excel reads UTF-8 only after a byte-order mark. R and pandas skip it.
_OPENING = codecs.BOM_UTF8 + b'"run","replicate"'
_FORMULA = r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]"
_NEGATIVE_NUMBER = r"-[0-9]+(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?"


def export_results(results: ResultsOrPath, out: str | Path | None = None) -> list[Path]:
    """Write every table as CSV into `out`, by default the folder's `csv/`, and give the paths.

    Text that a spreadsheet would take for a formula gets an apostrophe in front.
    """
    results = opened(results)
    if out is None and not results.on_disk:
        raise InputError(
            f"{results.label}: has no folder of its own. Give `out`, a folder for CSV."
        )
    out = results.path / "csv" if out is None else user_path(out)
    paths = [out / f"{table}.csv" for table in results.tables]
    with writing(out):
        for path in paths:
            _refuse_a_stranger(path)
        out.mkdir(parents=True, exist_ok=True)
        for table, path in zip(results.tables, paths, strict=True):
            with replacing(path) as partial, partial.open("wb") as file:
                file.write(codecs.BOM_UTF8)
                for index, chunk in enumerate(results.chunks(table)):
                    options = pyarrow.csv.WriteOptions(include_header=index == 0)
                    pyarrow.csv.write_csv(_harmless(chunk), file, options)
    return paths


def as_csv(table: pd.DataFrame) -> str:
    """A small table as CSV, in which no heading or cell is a formula."""
    table = table.rename(columns=lambda name: _defused(str(name)))
    for name in table.select_dtypes(exclude=["number", "bool"]):
        cells = table[name].astype(object)
        table[name] = [_defused(cell) if isinstance(cell, str) else cell for cell in cells]
    return str(table.to_csv(index=False, lineterminator="\n"))


def _refuse_a_stranger(path: Path) -> None:
    if path.exists():
        with path.open("rb") as file:
            if file.read(len(_OPENING)) != _OPENING:
                raise InputError(f"{path}: is not a file that export wrote. Use another --out.")


def _harmless(chunk: pd.DataFrame) -> pa.Table:
    if "chances" in chunk:
        # CSV has no lists, so the numbers share a cell.
        cells = chunk["chances"].map(lambda each: " ".join(map(str, each)), na_action="ignore")
        chunk = chunk.assign(chances=cells)
    table = pa.Table.from_pandas(chunk, preserve_index=False)
    names = [_defused(name) for name in table.column_names]
    return pa.table(list(map(_defused_column, table.columns)), names)


def _defused_column(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if column.type not in (pa.string(), pa.large_string()):
        return column
    coded = column.combine_chunks().dictionary_encode()
    return pa.array(map(_defused, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)


def _defused(text: str) -> str:
    """Text that a spreadsheet would take for a formula, with an apostrophe in front."""
    is_formula = re.match(_FORMULA, text) and not re.fullmatch(_NEGATIVE_NUMBER, text)
    return "'" + text if is_formula else text
