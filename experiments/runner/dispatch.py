"""Feeds runs to a pool, a few tasks at a time, so that memory does not grow with the sweep."""

from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import lru_cache, partial
from itertools import islice

from huechain.experiments.config.design import Run
from huechain.experiments.config.experiment import Experiment
from huechain.experiments.errors import RunError
from huechain.experiments.runner.executors import Pool
from huechain.experiments.runner.tasks import Outcome, Recipe, perform

_SECONDS_A_TASK = 0.25
_MOST_RUNS_A_TASK = 64


def outcomes(
    experiment: Experiment, runs: Iterator[Run], pool: Pool
) -> Generator[Outcome, None, None]:
    """Quick runs go several to a task. How they are grouped changes no result."""
    recipe = lru_cache(_MOST_RUNS_A_TASK)(partial(Recipe.of, experiment))
    under_way: set[Future[Outcome]] = set()
    batch = 1
    try:
        while True:
            for _ in range(pool.capacity() - len(under_way)):
                if task := [(recipe(run.point), run) for run in islice(runs, batch)]:
                    under_way.add(pool.executor.submit(perform, task))
            if not under_way:
                return
            done, under_way = wait(under_way, timeout=5, return_when=FIRST_COMPLETED)
            for outcome in (future.result() for future in done):
                pace = outcome.seconds / (len(outcome.finished) + len(outcome.failures))
                batch = max(
                    1, min(2 * batch, _MOST_RUNS_A_TASK, int(_SECONDS_A_TASK / (pace + 1e-9)))
                )
                yield outcome
    except Exception as error:
        raise RunError(
            f"the workers were lost ({type(error).__name__}: {str(error).strip()}). "
            "Finished runs are stored, and the same command takes up the rest."
        ) from error
    finally:
        for future in under_way:
            future.cancel()
