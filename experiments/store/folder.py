"""A results folder as it stands on disk.

`provenance.json` is the one authority on what the folder is for, and is only ever replaced whole.
The runs are those of the Parquet tables that it lists, and any more in `journal.sqlite`.
"""

import platform
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cache, cached_property
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
from pydantic import BaseModel, ValidationError

from huechain.experiments.config.design import Design, Run
from huechain.experiments.config.experiment import Experiment
from huechain.experiments.config.inputs import SURVEY, Inputs
from huechain.experiments.config.objects import is_code
from huechain.experiments.errors import InputError, warn
from huechain.experiments.readers.text import TextFile
from huechain.experiments.store import older
from huechain.experiments.store.files import as_hashed, safe_name, sha256_of
from huechain.experiments.store.journal import DamageError, Inspection, Journal
from huechain.experiments.store.tables import as_text, label_columns, labelled_blocks, open_table

FORMAT_VERSION = 3
PROVENANCE, JOURNAL = "provenance.json", "journal.sqlite"
STAGED = ".new"
"""Ends the name of a whole table that has yet to take the place of the old one."""
_PACKAGES = ("huechain", "mesa", "networkx", "numba", "numpy", "pandas", "pyarrow", "scipy")


class StoredInput(BaseModel):
    """Where the copy of an input file is, and its hash."""

    file: str
    sha256: str


class Versioned(BaseModel):
    """The one field that every format, past or future, has."""

    format_version: int


class Provenance(Versioned):
    """The contents of `provenance.json`."""

    name: str
    config: dict[str, Any]
    inputs: dict[str, StoredInput]
    plugins: dict[str, str]
    components: dict[str, dict[str, Any]] = {}
    """What each plug-in says of itself."""
    environments: list[dict[str, str]]
    """The versions of Python and of the packages, for each installation that added runs."""
    tables: dict[str, str]
    """The SHA-256 of each Parquet file."""
    imported: str = ""
    """If the runs are a lab's own chains: the name of their table among the inputs."""

    @property
    def is_of_this_release(self) -> bool:
        """Whether no other release of huechain made any of the runs."""
        releases = {each.get("huechain") for each in self.environments}
        return self.format_version == FORMAT_VERSION and releases == {environment()["huechain"]}


@cache
def environment() -> dict[str, str]:
    """The versions of Python and of the packages. An upgrade does not change the loaded code."""
    return {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}


def provenance_of(experiment: Experiment, old: Provenance | None) -> Provenance:
    """The provenance of a new folder, or of one that had `old` and is being extended."""
    environments = list(old.environments) if old else []
    if environment() not in environments:
        if environments:
            warn(f"the stored runs were made with other package versions. {PROVENANCE} lists both.")
        environments.append(environment())
    inputs, plugins = (dict(old.inputs), dict(old.plugins)) if old else ({}, {})
    for name, file in experiment.inputs.files.items():
        # A notebook's newest code gave the stored runs again, and it alone is sure to give the new.
        if name not in inputs or (is_code(name) and inputs[name].sha256 != file.sha256):
            copy = _name_of_copy(name, file.sha256, inputs.values())
            inputs[name] = StoredInput(file=f"inputs/{copy}", sha256=file.sha256)
            plugins.pop(name, None)
    return Provenance(
        format_version=FORMAT_VERSION,
        name=old.name if old else experiment.name,
        config=experiment.resolved,
        inputs=inputs,
        plugins=experiment.inputs.plugins | plugins,
        components=(old.components if old else {}) | experiment.inputs.components,
        environments=environments,
        tables=old.tables if old else {},
        imported=experiment.imported,
    )


def _name_of_copy(name: str, sha256: str, others: Iterable[StoredInput]) -> str:
    """A name that any file system takes, and that differs from the others' in more than case."""
    if name.startswith(SURVEY):
        name = f"wcs-{name.removeprefix(SURVEY)}.csv"
    copy = safe_name(name)
    if any(f"inputs/{copy}".casefold() == other.file.casefold() for other in others):
        return f"{sha256[:12]}-{copy}"
    return copy


class ResultsFolder:
    """Reads a folder of any format, finished or not, and checks what it reads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not (path / PROVENANCE).is_file():
            problem = f"has no {PROVENANCE}" if path.is_dir() else "is not a folder"
            raise InputError(f"{path}: {problem}, so it holds no results of `huechain run`.")
        text = (path / PROVENANCE).read_bytes()
        try:
            version = Versioned.model_validate_json(text).format_version
            if version > FORMAT_VERSION:
                raise InputError(
                    f"{path}: is in the newer format {version}, and this huechain reads up to "
                    f"{FORMAT_VERSION}. Upgrade huechain."
                )
            self.provenance = Provenance.model_validate_json(text)
        except ValidationError:
            raise self._damaged(f"{PROVENANCE} cannot be read") from None
        self._is_older = version < FORMAT_VERSION
        if self._is_older:
            self.provenance.config = older.in_todays_words(self.provenance.config)
        self._verified: set[Path] = set()

    @cached_property
    def design(self) -> Design:
        return (older.OlderDesign if self._is_older else Design)(self.provenance.config)

    @cached_property
    def inputs(self) -> Inputs:
        """The stored copies of the files that the config names."""
        headings = tuple(self.design.headings.items())
        files = {
            name: replace(self._input(stored), columns=headings)
            for name, stored in self.provenance.inputs.items()
        }
        kind = older.inputs_of_format(self.provenance.format_version)
        return kind.holding(files, self.provenance.plugins)

    @property
    def has_journal(self) -> bool:
        return (self.path / JOURNAL).exists()

    @cached_property
    def written_runs(self) -> set[str]:
        """The ids of the runs in the Parquet tables."""
        if "runs" not in self.provenance.tables:
            return set()
        with open_table(self.table_path("runs")) as table:
            return {run for block in table.blocks(["run"]) for run in block["run"].to_pylist()}

    @cached_property
    def inspection(self) -> Inspection:
        """What the journal held when it was first looked at."""
        if not self.has_journal:
            return Inspection(set(), damaged=False)
        with self._journal() as journal:
            return journal.inspect(run.id for run in self.design.runs())

    @cached_property
    def waiting_runs(self) -> set[str]:
        """The ids of the sound runs that only the journal has."""
        return self.inspection.runs - self.written_runs

    def run_ids(self) -> set[str]:
        """The ids of all the sound runs, with a warning if the journal is damaged."""
        runs = self.written_runs | self.waiting_runs
        if self.inspection.damaged:
            remedy = "Run the same command again, and any damaged run is done afresh."
            if not runs:
                raise InputError(f"{self.path}: {JOURNAL} is damaged. {remedy}")
            warn(f"{self.path}: {JOURNAL} is damaged, and only sound runs are read. {remedy}")
        return runs

    def table_names(self) -> list[str]:
        if not self.waiting_runs:
            return sorted(self.provenance.tables)
        with self._journal() as journal:
            return MergedRuns(self, journal, self.waiting_runs).table_names

    def blocks(
        self, name: str, columns: Sequence[str] | None = None, runs: Collection[str] | None = None
    ) -> Iterator[pa.Table]:
        """A table in the design's order, as one or more blocks of whole runs."""
        if not self.waiting_runs:
            with open_table(self.table_path(name)) as table:
                yield from table.blocks(columns, runs)
            return
        wanted = (run for run in self.design.runs() if runs is None or run.id in runs)
        with self._journal() as journal:
            merged = MergedRuns(self, journal, self.waiting_runs)
            for block in merged.blocks(name, wanted, whole_runs=True):
                yield as_text(block.select(columns or block.column_names))

    def table_path(self, name: str) -> Path:
        """Find the file that has a table's listed hash, or raise `InputError`."""
        usual = self.path / f"{name}.parquet"
        # A run may have stopped after it listed its new tables, and before it renamed them.
        for path in filter(Path.is_file, [usual, usual.with_name(usual.name + STAGED)]):
            if path in self._verified or sha256_of(path) == self.provenance.tables[name]:
                self._verified.add(path)
                return path
        problem = "is not as it was written" if usual.exists() else "is missing"
        raise self._damaged(f"{usual.name} {problem}")

    def verify(self) -> None:
        """Raise `InputError` if a stored table is not as it was written."""
        for name in self.provenance.tables:
            self.table_path(name)

    @contextmanager
    def _journal(self) -> Iterator[Journal]:
        try:
            with older.open_journal(self.path / JOURNAL) as journal:
                yield journal
        except (sqlite3.DatabaseError, DamageError) as error:
            raise InputError(
                f"{self.path}: {JOURNAL} cannot be read ({error}). If a run is writing here, open "
                "the folder again. Otherwise run the same command again, where it can write."
            ) from None

    def _input(self, stored: StoredInput) -> TextFile:
        if not (self.path / stored.file).is_file():
            raise self._damaged(f"{stored.file} is missing")
        file = TextFile.read(self.path / stored.file)
        if (content := as_hashed(file.content, stored.sha256)) is None:
            raise self._damaged(f"{stored.file} is not as it was written")
        return replace(file, content=content)

    def _damaged(self, problem: str) -> InputError:
        return InputError(
            f"{self.path}: is damaged: {problem}. Restore it from a copy, "
            "or run the experiment again into a new folder."
        )


class MergedRuns:
    """Reads the runs `waiting` from the open journal, and any others from the folder's tables."""

    def __init__(self, folder: ResultsFolder, journal: Journal, waiting: Collection[str]) -> None:
        self._folder, self._journal, self._waiting = folder, journal, waiting
        self._schemas = journal.schemas(waiting) if waiting else {}
        self.table_names = sorted({*folder.provenance.tables, *self._schemas})

    def blocks(self, name: str, runs: Iterable[Run], *, whole_runs: bool) -> Iterator[pa.Table]:
        """Give a table's rows for `runs`, in their order, as `labelled_blocks` does.

        Without `whole_runs` a long run is split, so that memory does not grow with its length.
        """
        folder, schemas = self._folder, list(self._schemas.get(name, ()))
        labels, is_written = label_columns(folder.design), name in folder.provenance.tables
        with open_table(folder.table_path(name)) if is_written else nullcontext() as table:
            if table:
                schemas.append(table.schema.empty_table().drop_columns(labels).schema)

            def pieces(run: Run) -> Iterable[pa.Table]:
                if run.id in self._waiting:
                    return self._journal.pieces(name, run.id)
                if table:
                    return (piece.drop_columns(labels) for piece in table.pieces(run.id))
                return ()

            pairs = ((run, piece) for run in runs for piece in pieces(run))
            if whole_runs:
                pairs = (
                    (run, pa.concat_tables(piece for _, piece in its_pairs))
                    for run, its_pairs in groupby(pairs, key=lambda pair: pair[0])
                )
            yield from labelled_blocks(folder.design, schemas, pairs)
