"""What an experiment would cost, from a short trial that writes nothing."""

import io
import math
import time
import warnings
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich.filesize import decimal

from huechain.experiments.config.experiment import load_experiment
from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import Document, assigned
from huechain.experiments.config.setup import Setup, changes_by_generation
from huechain.experiments.config.source import ConfigSource, Overrides
from huechain.experiments.errors import InputWarning, counted
from huechain.experiments.pools import count_workers

_POINTS_TRIED = 8
_STAGES_TRIED = 12
_GENERATIONS_TRIED = 50
_SECONDS_A_TRIAL = 0.3


class Estimate(NamedTuple):
    """The size of an experiment, and a guess at its time and its room on disk."""

    runs: int
    workers: int
    seconds: float
    disk_bytes: int

    def __str__(self) -> str:
        return (
            f"{counted(self.runs, 'run')}. "
            f"Estimated time: {timedelta(seconds=math.ceil(self.seconds))} "
            f"with {counted(self.workers, 'worker')}, plus start-up and figures. "
            f"Estimated disk: {decimal(self.disk_bytes)}, and more until the run ends."
        )


def estimate_experiment(
    config: ConfigSource,
    *,
    overrides: Overrides = (),
    workers: int | None = None,
    wcs: str | Path | None = None,
) -> Estimate:
    """Check a config, and estimate its cost from a few generations of a few of its runs.

    Each stage of a schedule is tried, however late it comes.
    """
    experiment = load_experiment(config, overrides, wcs)
    design = experiment.design
    count = min(count_workers(workers), design.n_runs)
    tried = np.random.default_rng(0).permutation(len(design.points))[:_POINTS_TRIED]
    costs = [
        _cost_of_a_run(experiment.setup(design.points[point]), experiment.inputs) for point in tried
    ]
    seconds, size = np.mean(costs, axis=0) * design.n_runs
    return Estimate(design.n_runs, count, float(seconds / count), int(size))


def _cost_of_a_run(setup: Setup, inputs: Inputs) -> tuple[float, float]:
    """The seconds and the bytes of one whole run, as the sum of the stages of its schedule."""
    end = setup.settings.generations
    # The document has the middle of each range of [vary] already.
    stages: dict[int, Document] = {1: setup.document | {"schedule": [], "vary": {}}}
    document = stages[1]
    for first, changes in changes_by_generation(setup.settings.schedule).items():
        if first <= end:
            stages[first] = document = assigned(document, changes)
    documents, lengths = list(stages.values()), np.diff([*stages, end + 1])
    # Of very many stages some are tried, and those between are taken to cost something between.
    tried = np.unique(np.linspace(0, len(stages) - 1, _STAGES_TRIED).round().astype(int))
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        trials = [
            _trial(Setup(documents[stage], inputs), _SECONDS_A_TRIAL / len(tried))
            for stage in tried
        ]
    shares = lengths / end if end else np.ones(1)
    seconds, size = (
        float(np.interp(np.arange(len(stages)), tried, costs) @ shares)
        for costs in zip(*trials, strict=True)
    )
    return seconds, size


def _trial(setup: Setup, seconds: float) -> tuple[float, float]:
    """The seconds and the bytes of a whole run with no schedule, from a trial of `seconds`."""
    import pyarrow.parquet as pq

    from huechain.experiments.runner.recorder import Recorder

    model = setup.model(seed=0)
    recorder = Recorder(setup, model)
    generations, record = setup.settings.generations, setup.settings.record
    times: list[float] = []
    recorder.observe()
    # The first step loads the kernels, so it does not count against the trial's time.
    while len(times) < min(generations, _GENERATIONS_TRIED) and sum(times[1:]) < seconds:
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
