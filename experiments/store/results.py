"""An experiment's results as DataFrames: from a folder, from memory, or from several folders."""

import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import pandas as pd
import pyarrow as pa

from huechain.experiments.analysis.catalogue import definition
from huechain.experiments.analysis.convergence import convergence
from huechain.experiments.config.design import Run
from huechain.experiments.config.experiment import Experiment
from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import Document, assigned
from huechain.experiments.config.schema import RunSettings
from huechain.experiments.config.setup import Setup, stored_timeline
from huechain.experiments.config.spaces import build_need, build_space
from huechain.experiments.config.vary import Draw, as_typed, drawn_keys
from huechain.experiments.errors import InputError, InputWarning, listing, warn
from huechain.experiments.store.differences import what_changed
from huechain.experiments.store.files import user_path
from huechain.experiments.store.folder import PROVENANCE, Provenance, ResultsFolder, provenance_of
from huechain.experiments.store.tables import as_text, labelled_blocks
from huechain.learners.arrays import Floats
from huechain.learners.spaces.space import Space

if TYPE_CHECKING:
    from huechain.experiments.store.replay import ReplayedModel

RunTables = Mapping[Run, Mapping[str, pa.Table]]


class ReplayError(InputError):
    """A stored run cannot be had again. The message says why. Its tables can still be read."""


def load_results(folder: str | Path) -> "Results":
    """Open a results folder, finished or not. This runs no plug-in's code."""
    results = Results(user_path(folder))
    if not results.finished:
        warn(f"{folder}: only {len(results.runs)} of its {results.planned_runs} runs are stored.")
    return results


def _table(name: str) -> "cached_property[pd.DataFrame]":
    return cached_property(lambda results: results.read(name))


class Results:
    """Each table is an attribute, read when first asked for.

    `docs/reference/tables.md` has their columns. It shows the runs that the folder held when it was
    opened, even if more are added.
    """

    runs = _table("runs")
    generations = _table("generations")
    terms = _table("terms")
    naming = _table("naming")
    colours = _table("colours")
    lifetimes = _table("lifetimes")
    transitions = _table("transitions")
    groups = _table("groups")
    group_naming = _table("group_naming")
    memberships = _table("memberships")
    adults = _table("adults")
    answers = _table("answers")
    training = _table("training")

    def __init__(self, path: Path) -> None:
        self._path = path
        self.label = str(path)
        """What messages call these results."""
        self.on_disk = True
        """False for the results of `simulate`, which have no `path`."""
        self._latest = ResultsFolder(path.absolute() if path.is_dir() else path)
        self._stamp = (self._latest.path / PROVENANCE).read_bytes()
        self._describe(self._latest)
        # Reading it now shows at once whether the folder is damaged.
        self.runs = self.read("runs")

    def _describe(self, folder: ResultsFolder) -> None:
        self._opened, self._ids = folder, folder.run_ids()
        self._columns: dict[str, list[str]] = {}
        if not self._ids:
            raise InputError(f"{self.label}: no run has finished yet. Run the same command again.")
        design = self._opened.design
        self.tables = self._opened.table_names()
        """The names of the tables that it holds."""
        self.axes = list(design.columns)
        """The columns that tell conditions apart: `condition`, and one for each swept key."""
        self.drawn = [key.replace(".", "_") for key in design.drawn]
        """The columns of `runs` that hold what each run drew from `[vary]`."""
        self.imported = self._opened.provenance.imported
        """For a lab's own chains, the name of their table in `inputs/`. Otherwise it is empty."""
        if self.imported and "runs" not in self._opened.provenance.tables:
            raise InputError(f"{self.label}: its import was cut short. Run the same command again.")
        # A lab's conditions need not have as many chains each.
        self.planned_runs = len(self._ids) if self.imported else design.n_runs
        self.finished = len(self._ids) == self.planned_runs

    def __repr__(self) -> str:
        return f"<Results of {len(self._ids)} runs in {self.label}: {', '.join(self.tables)}>"

    def __getitem__(self, column: object) -> NoReturn:
        # A plot that is given the results in place of a table comes here, for its first column.
        raise InputError(
            "these are whole results, and one table of them is needed, as in `results.generations`."
            f" They have {listing(self.tables, most=20)}."
        )

    @property
    def path(self) -> Path:
        """The folder."""
        return self._path

    @property
    def config(self) -> Document:
        """The resolved config."""
        config: Document = self.provenance["config"]
        return config

    @property
    def provenance(self) -> dict[str, Any]:
        """The config, the package versions, and the hash of each input and plug-in."""
        return self._opened.provenance.model_dump()

    @property
    def inputs(self) -> Inputs:
        """The stored copies of the files that the config names."""
        return self._opened.inputs

    @cached_property
    def answered(self) -> set[str]:
        """The runs that have `answers`, and are measured by them: a lab's, real or simulated."""
        chunks = self.chunks("answers", ["run"]) if "answers" in self.tables else ()
        return {run for chunk in chunks for run in chunk["run"].unique()}

    @cached_property
    def convergence(self) -> pd.DataFrame:
        """For each condition and measure, whether its mean has settled, and split R-hat."""
        measures = [name for name in self.measures if name != "attested"]
        return convergence(self.chunks("generations"), self.axes, measures)

    @cached_property
    def measures(self) -> list[str]:
        """The columns of `generations` that have a mean, the user's own measures included."""
        if "generations" not in self.tables:
            return []
        names = self._columns_of("generations")
        return [
            name
            for name in names[names.index("generation") + 1 :]
            if name not in ("n_agents", "system_type")
        ]

    @property
    def definitions(self) -> dict[str, str]:
        """A sentence on each of `measures`. That of a user's is from its docstring, or empty."""
        components = self._opened.provenance.components
        own = {name.partition(":")[2]: each.get("phrase", "") for name, each in components.items()}
        return {name: definition(name) or own.get(name, "") for name in self.measures}

    def read(
        self,
        table: str,
        *,
        runs: Collection[str] | None = None,
        columns: Sequence[str] | None = None,
    ) -> pd.DataFrame:
        """Part of a table, for when the whole would not fit in memory. `runs` may be one id."""
        runs = [runs] if isinstance(runs, str) else runs
        return pa.concat_tables(self._blocks(table, runs, columns)).to_pandas()

    def chunks(self, table: str, columns: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
        """A table in pieces, each of whole runs."""
        return (block.to_pandas() for block in self._blocks(table, None, columns))

    def model(self, run: str) -> "ReplayedModel":
        """That run at generation 0, built from the stored inputs, to replay exactly.

        It warns at the first generation that no longer gives the stored row. A run of another
        release is first replayed to its end, and raises `ReplayError` if it differs.
        """
        if not self._opened.provenance.is_of_this_release:
            self.replay(run)
        return self._replayed(run)

    def replay(self, run: str) -> "ReplayedModel":
        """That run at its last generation. Raises `ReplayError` unless it comes out as stored."""
        stored = self._opened.provenance
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            model = self._replayed(run)
            for _ in range(self.timeline(run)[0].generations):
                model.step()
        if model.difference:
            cause = what_changed(stored.plugins, stored.environments)
            raise self._no_replay(run, f"it {model.difference}. {cause}")
        if "generations" not in self.tables and not stored.is_of_this_release:
            raise self._no_replay(
                run, "another release made it, and there is no `generations` to check it against."
            )
        return model

    def _replayed(self, run: str) -> "ReplayedModel":
        from huechain.experiments.store.replay import ReplayedModel

        seed = self._run(run).seed
        try:
            setup = self._setup(run)
        except InputError as error:
            raise self._no_replay(run, str(error).removeprefix(f"{self.label}: ")) from error
        stored = self.read("generations", runs=[run]) if "generations" in self.tables else None
        return ReplayedModel(setup, seed, f"{self.label}: the replay of {run}", stored)

    def _no_replay(self, run: str, reason: str) -> ReplayError:
        return ReplayError(f"{self.label}: the run {run} cannot be replayed: {reason}")

    def settings(self, run: str) -> Document:
        """Every setting of one run by its dotted key. This loads its plug-in, if it has one."""
        return self._setup(run).resolved()

    def timeline(self, run: str) -> dict[int, RunSettings]:
        """A run's settings, with their defaults, from each generation at which they change."""
        document = assigned(self._document(run), self._draw(run).values)
        return stored_timeline(document, self._opened.provenance.components)

    def space(self, run: str) -> Space:
        """The colours that a run's words name."""
        return build_space(self.timeline(run)[0], self.inputs)

    def need(self, run: str, generation: int = 0) -> Floats:
        """A run's own need at a generation, which a schedule may have changed."""
        timeline = self.timeline(run)
        then = timeline[max(first for first in timeline if first <= generation)]
        return build_need(then.space, self.space(run), self.inputs, self._run(run).seed)

    def _blocks(
        self, table: str, runs: Collection[str] | None, columns: Sequence[str] | None
    ) -> Iterator[pa.Table]:
        if table not in self.tables:
            raise InputError(
                f"{self.label}: has no table {table!r}, only {listing(self.tables, most=20)}. "
                "The config and its [record] decide which are kept."
            )
        folder, holds_no_others = self._present()
        wanted = self._ids if runs is None else {self._run(run).id for run in runs}
        whole = runs is None and holds_no_others
        names = self._checked_columns(table, columns) if columns else None
        return folder.blocks(table, names, None if whole else wanted)

    def _columns_of(self, table: str) -> list[str]:
        if table not in self._columns:
            self._columns[table] = next(self._blocks(table, (), None)).column_names
        return self._columns[table]

    def _checked_columns(self, table: str, columns: Sequence[str]) -> list[str]:
        """The names as they are stored, where a swept key has `_` for its dots."""
        known = self._columns_of(table)
        names = [name if name in known else name.replace(".", "_") for name in columns]
        if unknown := [name for name in names if name not in known]:
            raise InputError(
                f"{self.label}: the table {table} has no column {listing(unknown)}, only "
                f"{listing(known, most=30)}."
            )
        return names

    def _present(self) -> tuple[ResultsFolder, bool]:
        """The folder as it is now, and whether it surely has no run that was added since."""
        if self._stamp != (stamp := (self._opened.path / PROVENANCE).read_bytes()):
            self._latest, self._stamp = ResultsFolder(self._opened.path), stamp
        return self._latest, self._latest is self._opened and not self._latest.has_journal

    @cached_property
    def _runs_by_id(self) -> dict[str, Run]:
        return {run.id: run for run in self._opened.design.runs() if run.id in self._ids}

    def _run(self, run: str) -> Run:
        if run not in self._ids:
            raise InputError(
                f"{self.label}: has no run {run!r}. The `run` column of `runs` has them."
            )
        return self._runs_by_id[run]

    def _document(self, run: str) -> Document:
        design = self._opened.design
        return design.settings_at(design.points[self._run(run).point])

    def _draw(self, run: str) -> Draw:
        """What a run drew, as `runs` has it. Drawing again would need a plug-in's code."""
        row = self._drawn_by_run[run] if self.drawn else {}
        values = {key: row[key.replace(".", "_")] for key in drawn_keys(self._document(run))}
        return Draw({key: as_typed(value) for key, value in values.items()}, self._run(run).seed)

    @cached_property
    def _drawn_by_run(self) -> dict[str, Document]:
        rows: dict[str, Document] = self.runs.set_index("run").to_dict("index")
        return rows

    def _setup(self, run: str) -> Setup:
        if self.imported:
            raise InputError(f"{self.label}: its chains were imported, and no model made them.")
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            return Setup(self._document(run), self.inputs, self._draw(run))


class _NoFolder(ResultsFolder):
    """Answers for a folder that was never written."""

    def __init__(self, experiment: Experiment, runs: RunTables) -> None:
        self._experiment = experiment
        self.design, self.inputs = experiment.design, experiment.inputs
        in_order = sorted(runs, key=lambda run: (run.point, run.replicate))
        self._runs = {run: runs[run] for run in in_order}

    @cached_property
    def provenance(self) -> Provenance:  # type: ignore[override]
        return provenance_of(self._experiment, None)

    def run_ids(self) -> set[str]:
        return {run.id for run in self._runs}

    def table_names(self) -> list[str]:
        return sorted({name for tables in self._runs.values() for name in tables})

    def blocks(
        self, name: str, columns: Sequence[str] | None = None, runs: Collection[str] | None = None
    ) -> Iterator[pa.Table]:
        every = [(run, tables[name]) for run, tables in self._runs.items() if name in tables]
        schemas = {table.schema for _, table in every}
        wanted = [(run, table) for run, table in every if runs is None or run.id in runs]
        for block in labelled_blocks(self.design, schemas, wanted):
            yield as_text(block.select(columns or block.column_names))


class MemoryResults(Results):
    """What `simulate` gives: all of `Results` but a `path`."""

    def __init__(self, experiment: Experiment, runs: RunTables) -> None:
        self.label, self.on_disk = "the simulation", False
        self._describe(_NoFolder(experiment, runs))

    @property
    def path(self) -> Path:
        raise InputError(
            f"{self.label} is in memory, and has no folder. Pass `out=`, or use `run_experiment`."
        )

    def _present(self) -> tuple[ResultsFolder, bool]:
        return self._opened, True


ResultsOrPath = Results | str | Path


def load_tables(folders: ResultsOrPath | Sequence[ResultsOrPath], table: str) -> pd.DataFrame:
    """One table of several results folders, with the column `folder` to say which.

    A column that only some folders have is null in the others. Run ids can repeat between
    folders, so group by `folder` and `run`.
    """
    return stacked({name: results.read(table) for name, results in open_all(folders).items()})


def opened(folder: ResultsOrPath) -> Results:
    """The results themselves, or those of the folder at a path."""
    return folder if isinstance(folder, Results) else load_results(folder)


def open_all(folders: ResultsOrPath | Sequence[ResultsOrPath]) -> dict[str, Results]:
    """Open one or more results, each under the name that the column `folder` gives it."""
    every = [
        opened(each) for each in ([folders] if isinstance(folders, ResultsOrPath) else folders)
    ]
    if not every:
        raise InputError("no results folder was given. Name at least one.")
    places = {results.path.resolve() if results.on_disk else id(results) for results in every}
    if len(places) < len(every):
        raise InputError("a results folder is named twice, and its runs would count twice.")
    labels = [results.label for results in every]
    # Results in memory may share a label.
    return {
        label if labels.count(label) == 1 else f"{label} ({number})": results
        for number, (label, results) in enumerate(zip(labels, every, strict=True), start=1)
    }


def stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Join tables end to end, with each one's name in the column `folder`."""
    everywhere = set.intersection(*(set(table) for table in tables.values()))
    parts = []
    for name, table in tables.items():
        # Gaps would otherwise turn whole numbers into floats.
        whole = [column for column in table.select_dtypes("int") if column not in everywhere]
        parts.append(table.astype(dict.fromkeys(whole, "Int64")).assign(folder=name))
    frame = pd.concat(parts, ignore_index=True)
    return frame[["folder", *frame.columns.drop("folder")]]
