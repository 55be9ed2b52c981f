"""What an experiment would cost, from a short trial that writes nothing."""

import io
import math
import time
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich.filesize import decimal

from huechain.experiments.config.experiment import load_experiment
from huechain.experiments.config.setup import Setup
from huechain.experiments.config.source import ConfigSource
from huechain.experiments.runner.run import count_workers

_POINTS_TRIED = 8
_GENERATIONS_TRIED = 50
_SECONDS_A_TRIAL = 0.3


class Estimate(NamedTuple):
    runs: int
    workers: int
    seconds: float
    disk_bytes: int

    def __str__(self) -> str:
        return (
            f"{self.runs:,} runs. Estimated time: {timedelta(seconds=math.ceil(self.seconds))} "
            f"with {self.workers} worker{'s' * (self.workers > 1)}, plus start-up and figures. "
            f"Estimated disk: {decimal(self.disk_bytes)}, and more until the run ends."
        )


def estimate_experiment(
    config: ConfigSource,
    *,
    overrides: Sequence[str] = (),
    workers: int | None = None,
    wcs: str | Path | None = None,
) -> Estimate:
    """Check a config, and scale up the first generations of a few of its runs."""
    experiment = load_experiment(config, overrides, wcs)
    design = experiment.design
    count = min(count_workers(workers), design.n_runs)
    tried = np.random.default_rng(0).permutation(len(design.points))[:_POINTS_TRIED]
    costs = [_trial(experiment.setup(design.points[point])) for point in tried]
    seconds, size = np.mean(costs, axis=0) * design.n_runs
    return Estimate(design.n_runs, count, float(seconds / count), int(size))


def _trial(setup: Setup) -> tuple[float, float]:
    """The seconds and the bytes of one whole run."""
    import pyarrow.parquet as pq

    from huechain.experiments.runner.recorder import Recorder
    from huechain.simulation.model import ColourModel

    model = ColourModel(setup.world, seed=0)
    recorder = Recorder(setup, model)
    generations, record = setup.settings.generations, setup.settings.record
    times: list[float] = []
    recorder.observe()
    # The first step loads the kernels, so it does not count against the trial's time.
    while len(times) < min(generations, _GENERATIONS_TRIED) and sum(times[1:]) < _SECONDS_A_TRIAL:
        began = time.perf_counter()
        model.step()
        recorder.observe()
        times.append(time.perf_counter() - began)
    size = 0
    for table in recorder.tables().values():
        pq.write_table(table, file := io.BytesIO(), compression="zstd")
        size += file.tell() - pq.read_metadata(file).serialized_size
    kept = (generations // record.every + 1) / (len(times) // record.every + 1)
    return float(np.mean(times[1:] or times or [0])) * generations, size * kept
