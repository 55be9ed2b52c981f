"""`sensitivity`: how much of each final measure's variance is owed to each key, and to chance.

These are Sobol indices, of an output that has chance in it. Two samples A and B cover the ranges.
A is then run again with each key in turn taken from B, and once more unchanged. Every trial has a
seed of its own.
"""

import logging
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from huechain.experiments.config.source import ConfigSource, Overrides
from huechain.experiments.config.vary import Values
from huechain.experiments.errors import InputError, errors_about, listing, warn
from huechain.experiments.fitting.folder import describe, open_folder
from huechain.experiments.fitting.objectives import measured
from huechain.experiments.fitting.plan import MAX_TRIALS, load_plan
from huechain.experiments.fitting.ranges import Ranges
from huechain.experiments.fitting.searches import sobol_positions
from huechain.experiments.fitting.targets import run_to_the_end
from huechain.experiments.fitting.trials import MEASURED, Trial, TrialRunner
from huechain.experiments.pools import choose_pool
from huechain.experiments.runner.progress import progress_bar
from huechain.experiments.store.files import user_path
from huechain.learners.arrays import Floats

CHANCE = "chance"
"""Stands in the column `key` for the variance that remains when every key is fixed."""
FEWEST_SAMPLES = 8
FEWEST_FOR_INTERVALS = 64
"""With fewer, some intervals hold the truth less than 90% of the time."""
_LEVEL, _RESAMPLES, _RESAMPLES_AT_ONCE = 0.95, 999, 100
_NUMBERS = [f"{index}{end}" for index in ("first_order", "total") for end in ("", "_low", "_high")]


@dataclass(frozen=True)
class Sensitivity:
    """What a sensitivity analysis found. Its folder has the same tables."""

    path: Path
    indices: pd.DataFrame = field(repr=False)
    """For each measure, a row for each range and one for `chance`, with any 95% intervals."""
    trials: pd.DataFrame = field(repr=False)
    """A row for each trial, with the mean of each final measure over its runs."""


def sensitivity(
    config: ConfigSource,
    out: str | Path | None = None,
    *,
    samples: int = 128,
    overrides: Overrides = (),
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    figures: bool = True,
    progress: bool = True,
    wcs: str | Path | None = None,
) -> Sensitivity:
    """Give the first-order and total Sobol indices of each final measure, over `[ranges]`.

    It takes `samples` × (ranges + 3) trials. Only those that `out` (by default
    `results/NAME-sensitivity`) lacks are done. The other arguments are those of `fit`.
    """
    plan = load_plan(config, overrides, wcs)
    with errors_about(plan.source.label):
        plan.inputs.check_columns()
    n_stages = len(plan.ranges.each) + 3
    most = MAX_TRIALS // n_stages
    if not FEWEST_SAMPLES <= samples <= most:
        raise InputError(f"samples must be from {FEWEST_SAMPLES} to {most:,}, not {samples}.")
    path = Path("results", f"{plan.source.name}-sensitivity") if out is None else user_path(out)
    with (
        choose_pool(workers, scheduler, executor) as pool,
        open_folder(path, describe(plan, "sensitivity")) as folder,
    ):
        with progress_bar(plan.source.name, 0, samples * n_stages, progress, "trials") as advance:
            runner = TrialRunner(plan, folder, pool, run_to_the_end, measured, advance)
            trials = runner.run_stages(_stages(plan.ranges, samples, runner.seed_for("sampler")))
        failed = np.reshape([bool(trial.failure) for trial in trials], (n_stages, samples))
        runner.report_failures(fatal=(~failed.any(axis=0)).sum() < FEWEST_SAMPLES)
        table = _indices_table(trials, plan.ranges, samples, runner.seed_for("bootstrap"))
        found = Sensitivity(path, table, runner.table())
        folder.save_table("trials.parquet", found.trials)
        folder.save_table("indices.csv", table)
        if figures and len(table):
            from huechain.experiments.fitting.figures import index_figures, save_figures

            save_figures(index_figures(table, plan.ranges, CHANCE), path / "figures")
        else:
            folder.warn_of_old_figures()
    return found


def _stages(ranges: Ranges, samples: int, seed: int) -> dict[str, list[Values]]:
    names = ["A", "B", "A again", *(f"A, {one.name} from B" for one in ranges.each)]
    stages = design(sobol_positions(samples, 2 * len(ranges.each), seed))
    return {
        name: [ranges.values_at(point) for point in positions]
        for name, positions in zip(names, stages, strict=True)
    }


def _indices_table(trials: list[Trial], ranges: Ranges, samples: int, seed: int) -> pd.DataFrame:
    rows, constant, undefined, partial = [], [], [], []
    for name, values in pd.DataFrame([trial.scores for trial in trials]).items():
        measure = str(name).removeprefix(MEASURED)
        outputs = values.to_numpy(float).reshape(-1, samples)
        outputs = outputs[:, np.isfinite(outputs).all(axis=0)]
        if outputs.shape[1] < FEWEST_SAMPLES:
            undefined.append(measure)
        elif _is_constant(outputs[:2]):
            constant.append(measure)
        else:
            found, count = estimate(outputs, seed), outputs.shape[1]
            for one, first, total in zip(ranges.each, found.first_order, found.total, strict=True):
                rows.append([measure, one.name, *first, *total, count])
            rows.append([measure, CHANCE, np.nan, np.nan, np.nan, *found.chance, count])
            if count < samples:
                partial.append(measure)
    for measures, reason in (
        (constant, "never varied"),
        (undefined, "seldom or never had a value"),
    ):
        if measures:
            logging.getLogger("huechain").info("Left out %s, which %s.", listing(measures), reason)
    if partial:
        warn(
            f"some trials gave no value of {listing(partial)}. The indices rest on the other "
            "samples, and hold only where there is a value. The column `samples` counts them."
        )
    table = pd.DataFrame(rows, columns=["measure", "key", *_NUMBERS, "samples"])
    if (too_few := table["samples"] < FEWEST_FOR_INTERVALS).any():
        table.loc[too_few, table.columns.str.endswith(("_low", "_high"))] = np.nan
        logging.getLogger("huechain").info(
            "Indices from fewer than %d samples are rough, and have no intervals, which would "
            "miss the truth too often. Raise --samples.",
            FEWEST_FOR_INTERVALS,
        )
    return table


def _is_constant(outputs: Floats) -> bool:
    """Rounding error is no variance."""
    return bool(np.ptp(outputs) <= 1e-12 * np.abs(outputs).max())


class Indices(NamedTuple):
    """Shares of an output's variance. Each is an estimate, and then its interval's two ends."""

    first_order: Floats
    """A row for each key."""
    total: Floats
    chance: Floats


def design(positions: Floats) -> list[Floats]:
    """The samples A, B, A again, and A with each key from B. `positions` is A beside B."""
    a, b = np.hsplit(positions, 2)
    columns = np.arange(a.shape[1])
    return [a, b, a, *(np.where(columns == key, b, a) for key in columns)]


def estimate(outputs: Floats, seed: int) -> Indices:
    """The indices, from a row of `outputs` for each sample of the `design`."""

    def of_resamples(chosen: np.ndarray, axis: int) -> Floats:
        return variance_shares(outputs[:, chosen.astype(np.int64)])

    interval = stats.bootstrap(
        [np.arange(outputs.shape[1])],
        of_resamples,
        n_resamples=_RESAMPLES,
        batch=_RESAMPLES_AT_ONCE,
        confidence_level=_LEVEL,
        method="percentile",
        random_state=np.random.default_rng(seed),
    ).confidence_interval
    rows = np.column_stack([variance_shares(outputs), interval.low, interval.high])
    first_order, total = np.split(rows[1:], 2)
    return Indices(first_order, total, rows[0])


def variance_shares(outputs: Floats) -> Floats:
    """Chance, then each key's first-order index, then each key's total index."""
    a, b, again, *with_one_from_b = outputs - outputs[:2].mean(axis=(0, -1))[..., None]
    mixed = np.array(with_one_from_b)
    variance = (a**2 + b**2).mean(axis=-1) / 2
    chance = ((a - again) ** 2).mean(axis=-1) / 2
    # A was run twice, and the mean of the two has less chance in it.
    first_order = (b * (mixed - (a + again) / 2)).mean(axis=-1)
    # Two trials differ by chance even where the key does nothing, so that much is taken off.
    total = ((mixed - a) ** 2 + (mixed - again) ** 2).mean(axis=-1) / 4 - chance
    parts = np.concatenate([chance[None], first_order, total])
    return np.asarray(np.divide(parts, variance, out=np.zeros_like(parts), where=variance > 0))
