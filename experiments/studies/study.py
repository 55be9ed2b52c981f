"""What studies are made of: judged rows, a runner, and bare learners."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple, TypeVar

import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray

from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import Document
from huechain.experiments.config.schema import MAX_GENERATIONS
from huechain.experiments.config.setup import Setup
from huechain.experiments.config.source import ConfigSource
from huechain.experiments.pools import count_workers, local_pool
from huechain.experiments.runner.run import run_experiment
from huechain.experiments.store.results import Results
from huechain.learners.arrays import Ints
from huechain.learners.base import Blueprint, Examples, Learner

Result = TypeVar("Result")


class Row(NamedTuple):
    """A `published` figure is from the cited work. A `reference` was computed for this project."""

    quantity: str
    reference: float | None
    obtained: float
    tolerance: float | str | None = None
    """A distance from the reference, or a rule in words. A row with none only reports."""
    holds: bool | None = None
    source: Literal["published", "reference"] = "reference"

    def published(self) -> "Row":
        return self._replace(source="published")


def near(quantity: str, reference: float, obtained: float, tolerance: float) -> Row:
    holds = bool(abs(obtained - reference) <= tolerance)
    return Row(quantity, reference, obtained, tolerance, holds)


def above(quantity: str, reference: float | None, obtained: float, bound: float) -> Row:
    return Row(quantity, reference, obtained, f">= {bound:g}", bool(obtained >= bound))


def below(quantity: str, reference: float | None, obtained: float, bound: float) -> Row:
    return Row(quantity, reference, obtained, f"< {bound:g}", bool(obtained < bound))


def near_mean(
    quantity: str, values: pd.Series, mean: float, deviation: float, runs: int, errors: float = 3.5
) -> Row:
    """Hold the mean of `values` to that of a reference's runs, in standard errors of the gap."""
    error = math.sqrt(deviation**2 / runs + values.var() / values.count())
    return near(quantity, mean, values.mean(), max(errors * error, 1e-9))


def higher(quantity: str, lower: pd.Series, upper: pd.Series) -> Row:
    """Judge that `upper` has the higher mean, by at least three standard errors of the gap."""
    gap = (upper.mean() - lower.mean()) / math.hypot(upper.sem(), lower.sem())
    return above(f"{quantity}, in standard errors", None, gap, 3)


class Findings(NamedTuple):
    """What a study found."""

    rows: list[Row]
    data: pd.DataFrame
    """What the figure is drawn from."""


@dataclass(frozen=True)
class StudyRunner:
    """Where a study runs. `quick` is for the tests: fewer runs, judged by the same rules."""

    workers: int | None = None
    wcs: str | Path | None = None
    quick: bool = False

    def last_generations(self, config: ConfigSource) -> pd.DataFrame:
        """The last row of `generations` for each run, with nothing else recorded."""
        brief = ["record.tables=['generations']", f"record.every={MAX_GENERATIONS}"]
        return self.run(config, last_generation, brief)

    def run(
        self,
        config: ConfigSource,
        read: Callable[[Results], Result],
        overrides: Sequence[str] = (),
    ) -> Result:
        """Run an experiment in a folder that lasts only while `read` reads it."""
        with TemporaryDirectory() as folder:
            options: dict[str, Any] = {"workers": self.workers, "wcs": self.wcs, "figures": False}
            return read(run_experiment(config, folder, overrides=overrides, **options))

    def map(
        self, function: Callable[..., Result], arguments: Iterable[tuple[Any, ...]]
    ) -> list[Result]:
        with local_pool(count_workers(self.workers)) as pool:
            futures = [pool.executor.submit(function, *each) for each in arguments]
            return [future.result() for future in futures]


class Study(NamedTuple):
    """A result to reproduce: how to obtain it, and how to draw it."""

    citation: str
    note: str
    """Where the source is silent or odd, and what was done about it."""
    run: Callable[[StudyRunner], Findings]
    draw: Callable[[pd.DataFrame], Figure]


def last_generation(results: Results) -> pd.DataFrame:
    return results.generations.groupby("run").tail(1)


def blueprint_of(learner: Document, space: Document | None = None) -> Blueprint:
    setup = Setup({"learner": learner, "space": space or {}}, Inputs())
    return setup.world.phases[0].groups[0].blueprint


def trained(blueprint: Blueprint, terms: Ints, colours: NDArray[Any]) -> Learner:
    """Term 0 is known even if it is never heard."""
    learner = blueprint.learner(blueprint, known=[0])
    learner.learn(Examples(terms, colours))
    return learner
