"""What studies are made of: judged rows, a runner, reference conditions, and bare learners."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray

from huechain.experiments.analysis.wording import heading
from huechain.experiments.config.inputs import Inputs
from huechain.experiments.config.keys import Document
from huechain.experiments.config.schema import MAX_GENERATIONS
from huechain.experiments.config.setup import Setup
from huechain.experiments.config.source import ConfigSource
from huechain.experiments.plots.style import COLOURS, new_figure
from huechain.experiments.pools import count_workers, local_pool
from huechain.experiments.runner.run import run_experiment
from huechain.learners.arrays import Ints
from huechain.learners.base import Blueprint, Examples, Learner
from huechain.learners.spaces.cielab import ENGLISH_STARTS
from huechain.simulation.world import Start, World

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from huechain.experiments.store.results import Results

Standing = Literal["published", "reference"]
Result = TypeVar("Result")


class Row(NamedTuple):
    """A `published` figure is from the cited work. A `reference` was computed for this project."""

    quantity: str
    reference: float | None
    source: Standing
    obtained: float
    tolerance: float | str | None = None
    """A distance from the reference, or a rule in words. A row with none only reports."""
    holds: bool | None = None


def near(
    quantity: str, reference: float, source: Standing, obtained: float, tolerance: float
) -> Row:
    return Row(
        quantity,
        reference,
        source,
        obtained,
        tolerance,
        bool(abs(obtained - reference) <= tolerance),
    )


def near_mean(
    quantity: str, values: pd.Series, mean: float, deviation: float, runs: int, errors: float = 3.5
) -> Row:
    """Hold the mean of `values` to that of a reference's runs, in standard errors of the gap."""
    error = math.sqrt(deviation**2 / runs + values.var() / values.count())
    return near(quantity, mean, "reference", values.mean(), max(errors * error, 1e-9))


def higher(quantity: str, lower: pd.Series, upper: pd.Series) -> Row:
    """Judge that `upper` has the higher mean, by at least three standard errors of the gap."""
    gap = (upper.mean() - lower.mean()) / math.hypot(upper.sem(), lower.sem())
    return above(f"{quantity}, in standard errors", None, "reference", gap, 3)


def above(
    quantity: str, reference: float | None, source: Standing, obtained: float, bound: float
) -> Row:
    return Row(quantity, reference, source, obtained, f">= {bound:g}", bool(obtained >= bound))


def below(
    quantity: str, reference: float | None, source: Standing, obtained: float, bound: float
) -> Row:
    return Row(quantity, reference, source, obtained, f"< {bound:g}", bool(obtained < bound))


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
        read: Callable[["Results"], Result],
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
    draw: Callable[[pd.DataFrame], "Figure"]


def last_generation(results: "Results") -> pd.DataFrame:
    return results.generations.groupby("run").tail(1)


class Reference(NamedTuple):
    """One condition: its keys, and each measure's mean and deviation over the reference's runs."""

    keys: Document
    measures: Mapping[str, tuple[float, float]]


def as_conditions(references: Mapping[str, Reference]) -> list[Document]:
    """The `conditions` of a config."""
    return [{"name": name, **each.keys} for name, each in references.items()]


def reference_rows(
    final: pd.DataFrame, references: Mapping[str, Reference], runs: int, judged: Collection[str]
) -> list[Row]:
    """A row for each condition and measure. The reference had so many `runs` of each."""
    rows = []
    for name, reference in references.items():
        for measure, (mean, deviation) in reference.measures.items():
            label, values = f"{name}: {measure}", final.loc[final["condition"] == name, measure]
            if measure in judged:
                rows.append(near_mean(label, values, mean, deviation, runs))
            else:
                rows.append(Row(label, mean, "reference", values.mean()))
    return rows


def draw_conditions(final: pd.DataFrame, references: Mapping[str, Reference]) -> Figure:
    """A panel for each measure, with our means and deviations beside the reference's."""
    measures = list(next(iter(references.values())).measures)
    figure, (axes,) = new_figure(1, len(measures), width="two", height=2.2)
    places = range(len(references))
    for ax, measure in zip(axes, measures, strict=True):
        ours = final.groupby("condition")[measure].agg(["mean", "std"]).loc[list(references)]
        means, deviations = zip(
            *(each.measures[measure] for each in references.values()), strict=True
        )
        above, below = [place - 0.12 for place in places], [place + 0.12 for place in places]
        ax.errorbar(
            ours["mean"], above, xerr=ours["std"], fmt="o", color=COLOURS[0], label="huechain"
        )
        ax.errorbar(means, below, xerr=deviations, fmt="x", color="black", label="reference")
        ax.set_yticks(places, references if ax is axes[0] else [])
        label = heading(measure).replace(" (", "\n(")
        ax.set(xlabel=label, ylim=(len(references) - 0.5, -0.5))
    handles, labels = axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=2, title="Mean ± sd over runs")
    return figure


def blueprint_of(learner: Document, space: Document | None = None) -> Blueprint:
    setup = Setup({"learner": learner, "space": space or {}}, Inputs())
    return setup.world.phases[0].groups[0].blueprint


def trained(blueprint: Blueprint, terms: Ints, colours: NDArray[Any]) -> Learner:
    """Term 0 is known even if it is never heard."""
    learner = blueprint.learner(blueprint, known=[0])
    learner.learn(Examples(terms, colours))
    return learner


def world_from(config: Document, start: Start) -> World:
    """The world of a config with one group and no schedule, but with other founders."""
    world = Setup(config, Inputs()).world
    (phase,) = world.phases.values()
    groups = (replace(phase.groups[0], start=start),)
    return replace(world, phases={0: replace(phase, groups=groups)})


def english_examples(rng: np.random.Generator, each: int, whole: bool) -> tuple[Ints, NDArray[Any]]:
    """Examples of the six terms, red first, each moved by up to 5 of the 100 hues."""
    ends = np.array(list(ENGLISH_STARTS.values()))
    starts = np.roll(ends, 1)
    terms = np.arange(len(starts)).repeat(each)
    widths = ((ends - starts) % 100)[terms]
    if whole:
        return terms, (starts[terms] + rng.integers(widths) + rng.integers(-5, 6, len(terms))) % 100
    return terms, (starts[terms] + rng.uniform(0, widths) + rng.uniform(-5, 5, len(terms))) % 100
