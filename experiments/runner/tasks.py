"""What a worker is sent and what it sends back, for an experiment and for a fit alike.

A task holds its inputs, so no disk is shared.
"""

import gc
import json
import time
import traceback
import uuid
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from importlib import import_module
from itertools import islice
from typing import Any, NamedTuple

from huechain.experiments.config.checks import SetupChecker
from huechain.experiments.config.design import Design, Run
from huechain.experiments.config.experiment import Experiment
from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.setup import Setup
from huechain.experiments.errors import InputWarning
from huechain.experiments.pools import Pool
from huechain.experiments.readers.text import TextFile
from huechain.learners.component import plugin_of

Work = Callable[[Setup, int], Any]
"""What to do with one run's settings and seed. It is sent to the workers."""

_SECONDS_A_TASK = 0.25
_MOST_RUNS_A_TASK = 64
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class Parcel(NamedTuple):
    """The files and plug-ins of one call, in a form that can be pickled and hashed."""

    call: str
    """No two calls share it, so a worker uses nothing that it built for an earlier one."""
    files: tuple[tuple[str, TextFile], ...]
    plugins: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, inputs: Inputs) -> "Parcel":
        return cls(uuid.uuid4().hex, tuple(inputs.files.items()), tuple(inputs.plugins.items()))


class Recipe(NamedTuple):
    """One set of settings as JSON, with all that a worker needs to build its `Setup`."""

    settings: str
    parcel: Parcel
    needs_checking: bool
    """An experiment's settings were all checked beforehand, but a trial's are new."""

    @classmethod
    def of(cls, design: Design, point: int, parcel: Parcel, needs_checking: bool) -> "Recipe":
        return cls(json.dumps(design.settings_at(design.points[point])), parcel, needs_checking)


Task = tuple[tuple[Recipe, Run], ...]


class Failure(NamedTuple):
    """Why a run or a trial has no result."""

    error: str
    traceback: str = ""

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        text = f"{type(error).__name__}: {error}"
        if plugin := plugin_of(error):
            text = f"in the plug-in {plugin}, {text}"
        return cls(text, "".join(traceback.format_exception(error)))


class Outcome(NamedTuple):
    """What came of one task."""

    results: list[Any]
    """For each run, what the work gave, or a `Failure`."""
    seconds: float


def dispatch(
    pool: Pool, work: Work, tasks: Iterable[Task]
) -> closing[Generator[tuple[Task, Outcome], None, None]]:
    """Give each task with its outcome as it ends. Leaving the context cancels the rest."""
    return closing(pool.results(partial(perform, work), tasks, _import_the_engine))


def do_runs(
    pool: Pool, work: Work, experiment: Experiment, runs: Iterable[Run]
) -> Generator[dict[Run, Any], None, None]:
    """Yield what the work gave for some of an experiment's runs at a time, or their `Failure`.

    Quick runs go several to a task. How they are grouped changes no result.
    """
    parcel, waiting, batch = Parcel.of(experiment.inputs), iter(runs), 1

    @lru_cache(1)
    def recipe(point: int) -> Recipe:
        return Recipe.of(experiment.design, point, parcel, needs_checking=False)

    def tasks() -> Iterator[Task]:
        while task := tuple((recipe(run.point), run) for run in islice(waiting, batch)):
            yield task

    with dispatch(pool, work, tasks()) as outcomes:
        for task, outcome in outcomes:
            that_fit = int(_SECONDS_A_TASK * len(task) / (outcome.seconds + 1e-9))
            batch = max(1, min(2 * batch, _MOST_RUNS_A_TASK, that_fit))
            yield {run: result for (_, run), result in zip(task, outcome.results, strict=True)}


def perform(work: Work, task: Task) -> Outcome:
    """Do each run. One that raises does not stop the rest."""
    began, results = time.perf_counter(), []
    for recipe, run in task:
        try:
            with _collecting_rarely():
                results.append(work(_setup_for(recipe, run), run.seed))
        except Exception as error:
            results.append(Failure.of(error))
        # A model and its agents hold one another, so only a collection frees their arrays.
        gc.collect(generation=1)
    return Outcome(results, time.perf_counter() - began)


def _import_the_engine() -> None:
    import_module("huechain.experiments.runner.recorder")


def _setup_for(recipe: Recipe, run: Run) -> Setup:
    shared = _builder_for(recipe.parcel)(recipe.settings, recipe.needs_checking)
    own = shared.for_run(run.seed)
    if shared.ranges:
        # Only the extremes of `[vary]` could be checked beforehand.
        SetupChecker().check_settings(own)
    return own


@lru_cache(1)
def _builder_for(parcel: Parcel) -> Callable[[str, bool], Setup]:
    """What builds the setups of one call. A new call frees the tables of the last.

    The files are parsed once, and a setup is built once for all the replicates that a worker gets.
    """
    inputs = Inputs.holding(dict(parcel.files), dict(parcel.plugins))

    @lru_cache(2)
    def build(settings: str, needs_checking: bool) -> Setup:
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            setup = Setup(json.loads(settings), inputs)
            if needs_checking:
                SetupChecker().check(setup)
        return setup

    return build


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """Dead agents are freed at once, but many live ones set off searches of the whole heap."""
    usual = gc.get_threshold()
    # Another thread may have raised it already, and that thread will put it back.
    ours = 0 < usual[0] < _OBJECTS_BETWEEN_COLLECTIONS
    if ours:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        if ours:
            gc.set_threshold(*usual)
