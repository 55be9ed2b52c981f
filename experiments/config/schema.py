"""Every config key, with its default and its range. `docs/config.md` is generated from these."""

from typing import Any, Literal, get_args

from pydantic import Field

from huechain.learners.component import Section
from huechain.simulation.settings import (
    Communication,
    Noise,
    PopulationSettings,
    SpaceSettings,
    StartSettings,
    Transmission,
)
from huechain.simulation.settings import GroupSettings as GroupSettings  # TRANSITIONAL

MAX_RUNS = 1_000_000
MAX_GENERATIONS = 1_000_000

OptionalTable = Literal[
    "generations",
    "terms",
    "naming",
    "colours",
    "lifetimes",
    "transitions",
    "groups",
    "group_naming",
]
Tables = list[dict[str, Any]]


class ExperimentSettings(Section):
    """The keys that belong to the experiment as a whole, and so cannot be swept."""

    seed: int = Field(default=0, ge=0, lt=2**63, description="Every run's seed is derived from it.")
    replicates: int = Field(
        default=10, ge=1, le=MAX_RUNS, description="Runs for each set of settings."
    )
    sweep: dict[str, Any] = Field(
        default={}, description="Keys and their values: every combination is run."
    )
    conditions: Tables = Field(default=[], description="Sets of settings, each with a `name`.")
    fit: dict[str, Any] = Field(default={}, description="What `huechain fit` aims at.")
    ranges: dict[str, Any] = Field(
        default={}, description="The keys that `fit` and `sensitivity` vary, with their bounds."
    )
    columns: dict[str, str] = Field(
        default={},
        description='Your own headings for the columns of input files, as in `term = "label"`.',
    )
    inputs: dict[str, str] = Field(
        default={},
        description="Where to read each named file instead. A stored `config.toml` has this.",
    )


class Record(Section):
    """What is kept of a run."""

    every: int = Field(
        default=1, ge=1, description="Keep every nth generation, with the first and the last."
    )
    tables: list[OptionalTable | Literal["runs"]] = Field(
        default=list(get_args(OptionalTable)),
        description="The tables to keep. `runs` is always kept.",
    )
    memberships: bool = Field(default=False, description="Also keep every adult's curves.")
    measures: list[str] = Field(
        default=[], description="More columns of `generations`: built-in measures, or your own."
    )


class RunSettings(Section):
    """One run's settings. The learner's are checked apart, because they depend on its kind."""

    generations: int = Field(
        default=50, ge=0, le=MAX_GENERATIONS, description="Steps after the start."
    )
    space: SpaceSettings = SpaceSettings()
    learner: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    population: PopulationSettings = PopulationSettings()
    transmission: Transmission = Transmission()
    noise: Noise = Noise()
    communication: Communication = Communication()
    start: StartSettings = StartSettings()
    record: Record = Record()
    schedule: Tables = Field(default=[], description="Changes, each from its `generation` on.")
