"""Runs an experiment, into a results folder or in memory.

The store and the engine are imported late, so that a wrong config is refused without the wait.
"""

import logging
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from huechain.experiments.config.design import Run
from huechain.experiments.config.experiment import Experiment, load_experiment
from huechain.experiments.config.setup import Setup
from huechain.experiments.config.source import ConfigSource, Overrides
from huechain.experiments.errors import InputError, RunError, warn
from huechain.experiments.pools import Pool, choose_pool, count_workers
from huechain.experiments.runner.progress import progress_bar
from huechain.experiments.runner.tasks import Failure, do_runs
from huechain.experiments.store.files import user_path

if TYPE_CHECKING:
    import pyarrow as pa

    from huechain.experiments.analysis.model import MeasuredModel
    from huechain.experiments.store.journal import Packed
    from huechain.experiments.store.results import Results
    from huechain.experiments.store.writer import Writer

_FAILURES_SHOWN = 5


def run_experiment(
    config: ConfigSource,
    out: str | Path | None = None,
    *,
    overrides: Overrides = (),
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    figures: bool = True,
    progress: bool = True,
    wcs: str | Path | None = None,
) -> "Results":
    """Run a shipped experiment, a TOML file or a dict, and return its results.

    Only the runs that `out` (by default `results/NAME`) lacks are done. `overrides` are as for
    `--set`. Runs go to `workers` processes, to the Dask `scheduler` at an address, or to any
    `executor`, where `workers` says how many it has. By default they begin in this process, and
    go to a worker for each core if they last more than a few seconds.

    Raises `InputError` before anything is written, or `RunError` once the sound runs are stored.
    """
    experiment = load_experiment(config, overrides, wcs)
    folder = Path("results", experiment.name) if out is None else user_path(out)
    place = choose_pool(workers, scheduler, executor, most=experiment.design.n_runs)

    from huechain.experiments.store.results import load_results
    from huechain.experiments.store.writer import open_writer

    with place as pool, open_writer(folder, experiment, partial(_redo, pool)) as writer:
        experiment = writer.experiment
        failures = _fill(writer, pool, progress)
    if not writer.complete and (folder / "report.html").exists():
        warn(
            f"{folder / 'report.html'} is out of date, since it was made from fewer runs. "
            "`huechain report` writes it again."
        )
    if failures:
        others = "The others are stored. " if len(failures) < experiment.design.n_runs else ""
        raise RunError(
            f"{_report_failures(failures, experiment)}\n"
            f"{others}{folder / 'failures.txt'} has every traceback."
        )
    results = load_results(folder)
    if figures:
        from huechain.experiments.plots.folder import plot_results

        # The size of a cluster or of the caller's executor says nothing of this machine.
        local = scheduler is None and executor is None
        drawers = count_workers(workers) if local else 1
        plot_results(results, wcs=wcs, run_plugins=True, workers=drawers)
    return results


def simulate(
    config: ConfigSource,
    *,
    overrides: Overrides = (),
    workers: int | None = 1,
    wcs: str | Path | None = None,
    progress: bool | None = None,
) -> "Results":
    """Run a whole experiment in memory: the tables of `run_experiment`, and no file.

    `workers=None` uses every core, if the runs last more than a few seconds. By default there is a
    progress bar unless `workers` is 1.

    Raises `InputError` before any run, or `RunError` if runs fail. That error's `results` then
    holds the others, if any finished.
    """
    experiment = load_experiment(config, overrides, wcs)
    n_runs, shown = experiment.design.n_runs, workers != 1 if progress is None else progress

    from huechain.experiments.store.results import MemoryResults

    finished: dict[Run, dict[str, pa.Table]] = {}
    failures: dict[Run, Failure] = {}
    with (
        choose_pool(workers, most=n_runs) as pool,
        progress_bar(experiment.name, 0, n_runs, shown) as advance,
        closing(do_runs(pool, _tables, experiment, experiment.design.runs())) as batches,
    ):
        for batch in batches:
            finished |= _set_failures_aside(batch, failures)
            advance(len(batch))
    if not failures:
        return MemoryResults(experiment, finished)
    error = RunError(_report_failures(failures, experiment))
    if finished:
        error.results = MemoryResults(experiment, finished)
        error.add_note("This error's `results` holds the others.")
    error.add_note(f"The first traceback:\n{next(iter(failures.values())).traceback}")
    raise error


def build_model(
    config: ConfigSource,
    replicate: int = 0,
    *,
    overrides: Overrides = (),
    wcs: str | Path | None = None,
) -> "MeasuredModel":
    """A model at generation 0, seeded as that replicate of the experiment would be."""
    experiment = load_experiment(config, overrides, wcs)
    design = experiment.design
    if len(design.points) > 1:
        raise InputError(
            f"this config has {len(design.points)} sets of settings, and a model has one. Fix each "
            "swept key, as in overrides=['transmission.bottleneck=20'], or use `Results.model`."
        )
    if replicate < 0:
        raise InputError(f"replicates count from 0, so there is no replicate {replicate}.")
    return experiment.setup(design.points[0]).model(design.run(0, int(replicate)).seed)


def _fill(writer: "Writer", pool: Pool, progress: bool) -> dict[Run, Failure]:
    """Do the runs that the folder lacks, and write its tables."""
    experiment, design = writer.experiment, writer.experiment.design
    missing = (run for run in design.runs() if run.id not in writer.stored)
    failures: dict[Run, Failure] = {}
    with (
        progress_bar(experiment.name, len(writer.stored), design.n_runs, progress) as advance,
        closing(do_runs(pool, _packed_tables, experiment, missing)) as batches,
    ):
        for batch in batches:
            finished = _set_failures_aside(batch, failures)
            writer.add({run.id: tables for run, tables in finished.items()})
            advance(len(batch))
    writer.finish(
        [
            f"{_describe(run, experiment)}: {failure.error}\n{failure.traceback}"
            for run, failure in failures.items()
        ]
    )
    return failures


def _redo(
    pool: Pool, experiment: Experiment, runs: list[Run]
) -> Iterator[tuple[Run, "dict[str, pa.Table] | str"]]:
    logging.getLogger("huechain").info(
        "The code may have changed, so %s done again as a check.",
        "1 stored run is" if len(runs) == 1 else f"{len(runs)} stored runs are",
    )
    for batch in do_runs(pool, _tables, experiment, runs):
        for run, result in batch.items():
            yield run, result.error if isinstance(result, Failure) else result


def _tables(setup: Setup, seed: int) -> "dict[str, pa.Table]":
    from huechain.experiments.runner.recorder import record_run

    return record_run(setup, seed)


def _packed_tables(setup: Setup, seed: int) -> "dict[str, Packed]":
    """The worker packs them, so that their checksums cover the journey too."""
    from huechain.experiments.store.journal import pack

    return {name: pack(table) for name, table in _tables(setup, seed).items()}


def _set_failures_aside(batch: Mapping[Run, Any], failures: dict[Run, Failure]) -> dict[Run, Any]:
    """Add the runs that failed to `failures`, and give the others."""
    failures |= {run: result for run, result in batch.items() if isinstance(result, Failure)}
    return {run: result for run, result in batch.items() if run not in failures}


def _describe(run: Run, experiment: Experiment) -> str:
    """A run's id, settings and seed."""
    point = experiment.design.points[run.point]
    settings = [str(point), f"replicate {run.replicate}", f"seed {run.seed}"]
    return f"{run.id} ({', '.join(filter(None, settings))})"


def _report_failures(failures: Mapping[Run, Failure], experiment: Experiment) -> str:
    """Say how many runs failed, with a line for each of the first few."""
    first = list(failures)[:_FAILURES_SHOWN]
    lines = [f"{_describe(run, experiment)}: {failures[run].error}" for run in first]
    return "\n  ".join([f"{len(failures)} of {experiment.design.n_runs} runs failed:", *lines])
