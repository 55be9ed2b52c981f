"""Writes a results folder, so that a kill at any moment leaves one that can be resumed."""

import itertools
import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyarrow as pa
import tomli_w

from huechain.experiments.config.design import Run
from huechain.experiments.config.experiment import Experiment
from huechain.experiments.errors import InputError, RunError, counted, warn
from huechain.experiments.store import older
from huechain.experiments.store.differences import (
    differences,
    first_difference,
    may_have_other_code,
    runs_to_check,
    what_changed,
    with_stored_values,
)
from huechain.experiments.store.files import (
    TEMPORARY,
    is_disk_full,
    locked,
    replacing,
    save,
    sha256_of,
)
from huechain.experiments.store.folder import (
    JOURNAL,
    PROVENANCE,
    STAGED,
    MergedRuns,
    ResultsFolder,
    StoredInput,
    provenance_of,
)
from huechain.experiments.store.journal import DamageError, Inspection, Journal, Packed, connect
from huechain.experiments.store.tables import write_parquet

Redo = Callable[[Experiment, list[Run]], Iterable[tuple[Run, Mapping[str, pa.Table] | str]]]
"""Does some runs again, and gives each one's tables, or its error."""


@contextmanager
def open_writer(path: Path, experiment: Experiment, redo: Redo | None = None) -> Iterator["Writer"]:
    """Lock a folder for writing. With no `redo`, runs that other code may have made are refused."""
    if (path / PROVENANCE).is_file():
        # If that file is someone else's, this raises before a lock is left in their folder.
        ResultsFolder(path)
    with locked(path, PROVENANCE, "run"), storing(path, "runs"), ExitStack() as open_files:
        yield Writer(path, experiment, redo, open_files)


@contextmanager
def storing(path: Path, unit: str) -> Iterator[None]:
    """Say what is safe, if the work in a folder is stopped or a write fails."""
    try:
        yield
    except KeyboardInterrupt:
        logging.getLogger("huechain").warning("Stopped. The same command takes up the rest.")
        raise
    except (OSError, sqlite3.DatabaseError, DamageError) as error:
        problem = "the disk is full. Make room" if is_disk_full(error) else "writing failed"
        raise RunError(
            f"{path}: {problem} ({error}). "
            f"Stored {unit} are safe, and the same command takes up the rest."
        ) from error


@contextmanager
def writable_journal(path: Path, found: Inspection, noun: str) -> Iterator[Journal]:
    """Open a journal for more runs or trials, with the sound ones that were `found` in it.

    One that is missing, damaged or of an older format is made anew.
    """
    usable = False
    if path.exists() and not found.damaged:
        with older.open_journal(path) as journal:
            usable = journal.takes_more()
    if not usable:
        _renew_journal(path, found, noun)
    with connect(path) as database:
        yield Journal(database)


def _renew_journal(path: Path, found: Inspection, noun: str) -> None:
    with replacing(path) as file:
        file.touch()
        with connect(file) as database:
            new = Journal(database)
            new.lay_out()
            if found.runs:
                with older.open_journal(path) as old:
                    for run in found.runs:
                        new.add({run: old.packed(run)})
        # SQLite would undo in the new journal a write that was cut short in the old.
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
        if found.damaged:
            names = (path.with_name(f"damaged-{n}-{path.name}") for n in itertools.count(1))
            aside = path.replace(next(name for name in names if not name.exists()))
            warn(
                f"{path}: was damaged, and is set aside as {aside.name}, which you may delete. It "
                f"gave {counted(len(found.runs), f'sound {noun}')}. The rest are done again."
            )


class Writer:
    """Adds runs to a locked folder. The tables that it has stay listed until new ones are whole."""

    def __init__(
        self, path: Path, experiment: Experiment, redo: Redo | None, open_files: ExitStack
    ) -> None:
        self._path, self._open_files = path, open_files
        self._left_out: set[str] = set()
        """Tables that the release which began the folder did not record, and so no run gets."""
        self.experiment = experiment
        """The experiment to run, with any number that is stored a little differently as stored."""
        self.stored: set[str] = set()
        """The ids of the runs that the folder held when it was opened."""
        self._waiting: set[str] = set()
        if old := _folder_with_runs(path):
            self._take_up(old, redo)
        has_journal = (path / JOURNAL).exists()
        self.complete = len(self.stored) == experiment.design.n_runs and not has_journal
        """Whether there is nothing to do."""
        if self.complete:
            # A run may have stopped after it listed its tables, and before it cleared up.
            for name in (f"config.toml{TEMPORARY}", "failures.txt"):
                (path / name).unlink(missing_ok=True)
            return
        self._provenance = provenance_of(self.experiment, old.provenance if old else None)
        if old:
            self._save_inputs(kept=old.provenance.inputs)
            self._save_provenance()
        else:
            # Here the provenance comes first, since it is what marks the folder as ours.
            self._save_provenance()
            self._save_inputs(kept={})
        if not (path / ".gitattributes").exists():
            save(self._path / ".gitattributes", b"# Files here must keep their hashes.\n* -text\n")
        sound = Inspection(self._waiting, damaged=old is not None and old.inspection.damaged)
        self._journal = open_files.enter_context(writable_journal(path / JOURNAL, sound, "run"))

    def add(self, runs: Mapping[str, Mapping[str, Packed]]) -> None:
        """Store some finished runs, by their ids, in one step."""
        self._journal.add(
            {
                run: {name: table for name, table in tables.items() if name not in self._left_out}
                for run, tables in runs.items()
            }
        )
        self._waiting.update(runs)

    def finish(self, failures: Sequence[str]) -> None:
        """Write the tables, in the design's order whatever the order of the work."""
        if self.complete:
            return
        design, tables = self.experiment.design, {}
        self._journal.start_reading()
        merged = MergedRuns(ResultsFolder(self._path), self._journal, self._waiting)
        for name in merged.table_names:
            with replacing(self._path / f"{name}.parquet{STAGED}") as file:
                write_parquet(file, merged.blocks(name, design.runs(), whole_runs=False))
                tables[name] = sha256_of(file)
        # This one step changes from all the old tables to all the new.
        self._provenance.tables = tables
        self._save_provenance()
        for name in tables:
            (self._path / f"{name}.parquet{STAGED}").replace(self._path / f"{name}.parquet")
        save(self._path / "failures.txt", "\n".join(failures).encode() or None)
        self._open_files.close()
        (self._path / JOURNAL).unlink()

    def _take_up(self, old: ResultsFolder, redo: Redo | None) -> None:
        """Count the folder's runs as done, if they are among those that the experiment would do."""
        old.verify()
        self.experiment = with_stored_values(old, self.experiment)
        if found := differences(old, self.experiment):
            listed = "".join(f"\n  {difference}" for difference in found[:10])
            raise InputError(f"{self._path}: holds another experiment:{listed}\nUse another --out.")
        self._waiting, self.stored = set(old.waiting_runs), old.written_runs | old.waiting_runs
        self._check_the_code(old, redo)
        # A run may have stopped in the middle of renaming its tables.
        for name in old.provenance.tables:
            if (path := old.table_path(name)).suffix == STAGED:
                path.replace(path.with_suffix(""))

    def _check_the_code(self, old: ResultsFolder, redo: Redo | None) -> None:
        """If other code may have made the stored runs, refuse them unless a few come out alike."""
        plugins, environments = old.provenance.plugins, old.provenance.environments
        if old.provenance.is_of_this_release and not may_have_other_code(plugins, environments):
            return
        remedy = "Use another --out. This folder can still be read, summarised and plotted."
        if redo is None:
            raise InputError(f"{self._path}: other code may have read its chains. {remedy}")
        chosen = runs_to_check(self.experiment.design, self.stored)
        for run, tables in redo(self.experiment, chosen):
            if isinstance(tables, str):
                raise InputError(f"{self._path}: its run {run.id} now fails ({tables}). {remedy}")
            if difference := first_difference(old, run, tables):
                raise InputError(
                    f"{self._path}: its runs were made by other code. Done again, {run.id} "
                    f"{difference}. {what_changed(plugins, environments)} {remedy}"
                )
            self._left_out |= tables.keys() - old.table_names()

    def _save_inputs(self, kept: Mapping[str, StoredInput]) -> None:
        (self._path / "inputs").mkdir(exist_ok=True)
        for name, file in self.experiment.inputs.files.items():
            if kept.get(name) != self._provenance.inputs[name]:
                save(self._path / self._provenance.inputs[name].file, file.content)

    def _save_provenance(self) -> None:
        provenance = self._provenance
        save(self._path / PROVENANCE, provenance.model_dump_json(indent=2).encode())
        copies = {name: stored.file for name, stored in provenance.inputs.items()}
        config = provenance.config | ({"inputs": copies} if copies else {})
        save(self._path / "config.toml", tomli_w.dumps(config).encode())


def _folder_with_runs(path: Path) -> ResultsFolder | None:
    """The folder, if it has any trace of finished runs, which another experiment must not take."""
    if not (path / PROVENANCE).exists():
        return None
    folder = ResultsFolder(path)
    has_tables = folder.provenance.tables or older.has_unlisted_tables(path)
    return folder if has_tables or folder.inspection.runs or folder.inspection.damaged else None
