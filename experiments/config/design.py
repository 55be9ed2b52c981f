"""An experiment's design: which settings it tries, and the runs that follow."""

import hashlib
import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from huechain.experiments.config.keys import Document, dotted, overlap, shown
from huechain.experiments.config.schema import (
    MAX_RUNS,
    TOP_LEVEL,
    ExperimentSettings,
    suggestion,
    validated,
)
from huechain.experiments.config.vary import changed, drawn_keys
from huechain.experiments.errors import InputError

MAX_POINTS = 50_000


@dataclass(frozen=True, eq=False)
class Point:
    """One combination of swept values, under one condition if there are any."""

    swept: Document
    condition: str | None
    changes: Document
    """The condition's keys."""

    @cached_property
    def identity(self) -> str:
        """With the seed and the replicate, all that a run's id depends on. It must never change."""
        return canonical([self.condition, self.swept | self.changes])

    def __str__(self) -> str:
        parts = [f"{key} = {shown(value)}" for key, value in self.swept.items()]
        if self.condition:
            parts.insert(0, f"condition {self.condition!r}")
        return ", ".join(parts)


class Run(NamedTuple):
    """One replicate of one point."""

    id: str
    seed: int
    replicate: int
    point: int
    """Its place in `Design.points`."""


def canonical(value: Any) -> str:
    """One text for equal values, whether a number was typed as 1 or as 1.0."""

    def number(text: str) -> float:
        return int(float(text)) if float(text).is_integer() else float(text)

    return json.dumps(
        json.loads(json.dumps(value, default=str), parse_float=number), sort_keys=True
    )


class Design:
    """Checks the sweep and the conditions. The settings that they give are checked elsewhere."""

    def __init__(self, document: Document) -> None:
        whole = {
            key: value for key, value in document.items() if key in ExperimentSettings.model_fields
        }
        experiment = validated(ExperimentSettings, whole)
        self.seed, self.replicates = experiment.seed, experiment.replicates
        self.base = {key: value for key, value in document.items() if key not in whole}
        self.sweep = _axes(experiment.sweep)
        self.conditions = _conditions(experiment.conditions, self.sweep)
        self.is_for_a_fit = bool(document.get("fit") or document.get("ranges")) or any(
            overlap(key, "ranges") for table in experiment.conditions for key in table
        )
        """Whether it has a target or ranges, which a plain run leaves out."""
        self.drawn = _drawn(self.base, self.sweep, self.conditions)
        """The keys that some runs, or all, draw for themselves."""
        self.headings = experiment.columns
        self.stored_inputs = experiment.inputs
        n_points = math.prod(map(len, self.sweep.values())) * (len(self.conditions) or 1)
        self.n_runs = n_points * self.replicates
        if n_points > MAX_POINTS or self.n_runs > MAX_RUNS:
            raise InputError(
                f"{n_points:,} sets of settings give {self.n_runs:,} runs, and the limits are "
                f"{MAX_POINTS:,} and {MAX_RUNS:,}. Sweep fewer values, or lower `replicates`."
            )

    @cached_property
    def points(self) -> list[Point]:
        conditions = self.conditions or {"": {}}
        return [
            Point(dict(zip(self.sweep, values, strict=True)), name or None, changes)
            for name, changes in conditions.items()
            for values in itertools.product(*self.sweep.values())
        ]

    def settings_at(self, point: Point) -> Document:
        return changed(self.base, point.changes | point.swept)

    def run(self, point: int, replicate: int) -> Run:
        digest = hashlib.sha256(f"{self.seed} {replicate} {self.points[point].identity}".encode())
        # 63 bits fit Parquet's integers. The letter keeps spreadsheets from reading a number.
        seed = int.from_bytes(digest.digest()[:8]) >> 1
        return Run(f"r{seed:016x}", seed, replicate, point)

    def runs(self) -> Iterator[Run]:
        for point in range(len(self.points)):
            for replicate in range(self.replicates):
                yield self.run(point, replicate)

    @cached_property
    def columns(self) -> dict[str, list[Any]]:
        """The columns that tell points apart, with a value for each point."""
        columns = (
            {"condition": [point.condition for point in self.points]} if self.conditions else {}
        )
        for key, axis in self.sweep.items():
            values = [point.swept[key] for point in self.points]
            types = set(map(type, axis))
            if types == {int, float}:
                values = [float(value) for value in values]
            elif types not in ({int}, {float}, {bool}):
                values = [
                    v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in values
                ]
            columns[key.replace(".", "_")] = values
        return columns


def _check_variable(key: str, where: str) -> None:
    if key in TOP_LEVEL and key != "generations":
        raise InputError(f"{key} cannot vary in {where}.{suggestion(f'{where}.{key}')}")


def _axes(sweep: Document) -> dict[str, list[Any]]:
    axes = dotted(sweep)
    for key, values in axes.items():
        _check_variable(key, "[sweep]")
        if not isinstance(values, list) or not values:
            # A top-level key typed at the end of the file lands here.
            moved = suggestion(f"sweep.{key}") if key in TOP_LEVEL else ""
            raise InputError(f"in [sweep], {key} must be a list of values, such as [1, 2].{moved}")
        if len(set(map(canonical, values))) < len(values):
            raise InputError(f"in [sweep], {key} lists a value twice. Raise `replicates` instead.")
    for key, other in itertools.combinations(axes, 2):
        if overlap(key, other):
            raise InputError(f"[sweep] has both {key} and {other}. Keep one.")
    return axes


def _drawn(base: Document, sweep: Document, conditions: dict[str, Document]) -> list[str]:
    for name, changes in conditions.items():
        for key in changes.keys() & drawn_keys(changes | sweep):
            raise InputError(f"the condition {name!r} sets {key}, and also varies it. Keep one.")
    keys = [key for table in (base, sweep, *conditions.values()) for key in drawn_keys(table)]
    for key in keys:
        if key in sweep:
            raise InputError(
                f"{key} is both in [vary] and in [sweep]. Keep it in [vary] for each run to draw "
                "its own value, or in [sweep] to compare listed values."
            )
    return list(dict.fromkeys(keys))


def _conditions(tables: list[Document], sweep: Document) -> dict[str, Document]:
    conditions: dict[str, Document] = {}
    for table in tables:
        name = table.get("name")
        if not isinstance(name, str) or not name or name in conditions:
            raise InputError("each of [[conditions]] needs a `name` of its own, in quotes.")
        # A condition's `ranges` are for a ranking, which reads them from the document.
        conditions[name] = dotted(
            {key: table[key] for key in table if key != "name" and not overlap(key, "ranges")}
        )
        for key in conditions[name]:
            _check_variable(key, "[[conditions]]")
            if any(overlap(key, axis) for axis in sweep):
                raise InputError(
                    f"{key} is both swept and set by the condition {name!r}. Keep one."
                )
    return conditions
