"""Runs trials on a pool. A trial is the whole experiment at one point of the ranges.

Its scores depend only on its values and its seed, and so the stored ones can be used again.
"""

import hashlib
import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from huechain.experiments.config.design import Design, Run
from huechain.experiments.config.keys import Document, shown, without
from huechain.experiments.config.vary import Values
from huechain.experiments.errors import RunError, counted, warn
from huechain.experiments.fitting.folder import TrialFolder
from huechain.experiments.fitting.plan import Plan
from huechain.experiments.pools import Pool
from huechain.experiments.runner.progress import Advance
from huechain.experiments.runner.tasks import Failure, Parcel, Recipe, Task, Work, dispatch
from huechain.experiments.store.differences import a_few, alike

Scores = dict[str, float]
SCORE = "score"
"""The one of a trial's scores that a fit makes small."""
MEASURED = "measure "
"""Goes before a measure's name among a trial's scores, so that it can never be one of our own."""
_FAILURES_SHOWN = 3
_UNDER_WAY = object()


class NoScoreError(Exception):
    """A trial's runs ended, but they cannot be scored. The message says why."""


@dataclass(eq=False)
class Trial:
    """One point of the ranges, with a seed of its own."""

    stage: str
    number: int
    values: Values
    seed: int
    scores: Scores = field(default_factory=dict)
    failure: Failure | None = None
    weight: float | None = None
    """Its share of a posterior."""

    @property
    def score(self) -> float:
        """Infinite for a trial that failed, which is thus worse than any other."""
        return math.inf if self.failure else self.scores[SCORE]

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {shown(value)}" for name, value in self.values.items())
        return f"{self.stage} trial {self.number} ({values}, seed {self.seed})"


def seed_of(*purpose: object) -> int:
    """A seed that no other purpose gives."""
    return int.from_bytes(hashlib.sha256(json.dumps(purpose).encode()).digest()[:6])


class TrialRunner:
    """Runs each trial once. `work` is done for every run, and `judge` scores a trial's runs."""

    def __init__(
        self,
        plan: Plan,
        folder: TrialFolder,
        pool: Pool,
        work: Work,
        judge: Callable[[list[Any]], Scores] = lambda _: {},
        advance: Advance = lambda _: None,
    ) -> None:
        self.plan, self._work, self._judge = plan, work, judge
        self._folder, self._pool, self._advance = folder, pool, advance
        self._seed = Design(plan.document).seed
        self.trials: list[Trial] = []
        """All those so far, in the order in which they were asked for."""
        self._counts: dict[str, int] = {}
        self._parcel = Parcel.of(plan.inputs)
        self._must_check = folder.may_have_other_code(plan.inputs.plugins)

    def seed_for(self, *purpose: object) -> int:
        """A seed that follows from the config's, and that nothing else uses."""
        return seed_of(self._seed, *purpose)

    def run(self, stage: str, points: Sequence[Values]) -> list[Trial]:
        """Score each point on a fresh seed. A trial that fails does not stop the rest."""
        return self.run_stages({stage: points})

    def run_stages(self, stages: Mapping[str, Sequence[Values]]) -> list[Trial]:
        """As `run`, for several stages at once, so that no worker waits between them."""
        trials = [
            self._new_trial(stage, values) for stage, points in stages.items() for values in points
        ]
        for trial in trials:
            trial.scores = self._folder.recall([trial.seed, trial.values]) or {}
        missing = [trial for trial in trials if not trial.scores]
        self._check_the_code([trial for trial in trials if trial.scores])
        self._advance(len(trials) - len(missing))
        for trial, _ in self._complete(missing):
            self._advance(1)
            if not trial.failure:
                self._folder.remember([trial.seed, trial.values], trial.scores)
        return trials

    def run_and_keep(self, stage: str, values: Values) -> tuple[Trial, list[Any]]:
        """Score one point, and give what came of each of its runs too."""
        (completed,) = self._complete([self._new_trial(stage, values)])
        self._advance(1)
        return completed

    def table(self) -> pd.DataFrame:
        """A row for each trial: its values, its scores, its measures, and the error if it failed.

        A user's measure that has the name of one of the other columns gets `measure_` before it.
        """
        table = pd.DataFrame(
            {"stage": trial.stage, "trial": trial.number, "seed": trial.seed}
            | {one.column: trial.values[one.name] for one in self.plan.ranges.each}
            | trial.scores
            for trial in self.trials
        )
        errors = [trial.failure.error if trial.failure else None for trial in self.trials]
        table["error"] = pd.array(errors, dtype="string")
        if any(weights := [trial.weight for trial in self.trials]):
            table["weight"] = weights
        names = {each: each.removeprefix(MEASURED) for each in table if each.startswith(MEASURED)}
        ours = {*table.columns.drop(list(names)), "weight"}
        for column, name in names.items():
            if name in ours:
                while name in ours or name in names.values():
                    name = f"measure_{name}"
                names[column] = name
        return table.rename(columns=names)

    def save_best(self, trial: Trial) -> None:
        """Write `best.toml`, whose runs are that trial's."""
        document, values = self._document_of(trial), trial.values
        for key in self.plan.unused_at(values):
            document = without(document, key)
        fitted = f"{counted(len(values), 'number')} fitted: {', '.join(values) or 'none'}"
        comment = f"The best settings of `huechain fit`, with {fitted}."
        self._folder.save_config("best.toml", self.plan, document, comment)

    def report_failures(self, fatal: bool = False) -> None:
        """Write `failures.txt`, and warn of the failed trials, or if `fatal` raise `RunError`."""
        failed = [(trial, trial.failure) for trial in self.trials if trial.failure]
        whole = [f"{trial}: {failure.error}\n{failure.traceback}" for trial, failure in failed]
        self._folder.save("failures.txt", "\n".join(whole).encode() if failed else None)
        if not failed:
            return
        lines = [f"\n  {trial}: {failure.error}" for trial, failure in failed[:_FAILURES_SHOWN]]
        message = (
            f"{len(failed)} of {counted(len(self.trials), 'trial')} failed:{''.join(lines)}\n"
            f"{self._folder.path / 'failures.txt'} has them all."
        )
        if fatal:
            raise RunError(f"too few trials are left to give an answer. {message}")
        warn(message)

    def _new_trial(self, stage: str, values: Values) -> Trial:
        number = self._counts[stage] = self._counts.get(stage, -1) + 1
        values = self.plan.ranges.in_order(values)
        self.trials.append(Trial(stage, number, values, self.seed_for(stage, number)))
        return self.trials[-1]

    def _check_the_code(self, stored: list[Trial]) -> None:
        """If other code may have scored these trials, refuse them unless a few come out alike."""
        if not (self._must_check and stored):
            return
        self._must_check = False
        before = {replace(trial, scores={}): trial.scores for trial in a_few(stored)}
        for trial, _ in list(self._complete(list(before))):
            then = before[trial]
            changes = [
                f"has {name} = {now}, and had {then.get(name, 'none')}"
                for name, now in trial.scores.items()
                if name not in then or not alike(now, then[name], scale=1)
            ]
            if trial.failure or changes:
                change = f"fails ({trial.failure.error})" if trial.failure else changes[0]
                raise self._folder.refusal(f"{trial} {change}", self.plan.inputs.plugins)

    def _complete(self, trials: list[Trial]) -> Iterator[tuple[Trial, list[Any]]]:
        """Run and score trials, and yield each as soon as all its runs have ended."""
        owners: dict[Run, Trial] = {}
        results: dict[Trial, dict[Run, Any]] = {}

        def tasks() -> Iterator[Task]:
            for place, trial in enumerate(trials):
                runs = self._runs_of(trial)
                results[trial] = {run: _UNDER_WAY for _, run in runs}
                # A trial is one task, unless workers would then stand idle.
                n_tasks = math.ceil(self._pool.capacity() / (len(trials) - place))
                size = math.ceil(len(runs) / n_tasks)
                for start in range(0, len(runs), size):
                    owners[runs[start][1]] = trial
                    yield runs[start : start + size]

        with dispatch(self._pool, self._work, tasks()) as outcomes:
            for task, outcome in outcomes:
                runs = [run for _, run in task]
                trial = owners.pop(runs[0])
                results[trial].update(zip(runs, outcome.results, strict=True))
                if all(result is not _UNDER_WAY for result in results[trial].values()):
                    yield trial, self._score(trial, list(results.pop(trial).values()))

    def _document_of(self, trial: Trial) -> Document:
        """The config whose runs are that trial's."""
        return self.plan.document_at(trial.values) | {"seed": trial.seed}

    def _runs_of(self, trial: Trial) -> Task:
        design = Design(self._document_of(trial))
        recipes = [
            Recipe.of(design, point, self._parcel, needs_checking=True)
            for point in range(len(design.points))
        ]
        return tuple((recipes[run.point], run) for run in design.runs())

    def _score(self, trial: Trial, results: list[Any]) -> list[Any]:
        """Give the trial its scores or its failure, and return the results that were scored."""
        trial.failure = next((each for each in results if isinstance(each, Failure)), None)
        if trial.failure:
            return []
        try:
            trial.scores = self._judge(results)
        except NoScoreError as error:
            trial.failure = Failure(str(error))
        return results
