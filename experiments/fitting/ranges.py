"""The table `[ranges]`: which numbers are varied, between which bounds, and where they go."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from huechain.experiments.analysis.wording import heading
from huechain.experiments.config.keys import Document, assigned
from huechain.experiments.config.schema import validated
from huechain.experiments.errors import InputError, errors_about
from huechain.learners.component import Section

Values = dict[str, float]
"""A number for each range, by the range's name."""
_DIGITS = 6
RANGE_FORM = "{low = 0.1, high = 0.9}"


class _Bounds(Section):
    """A range as it is typed."""

    low: float
    high: float
    log: bool = False


class _Ends(Section):
    """A spread as it is typed."""

    first: _Bounds
    last: _Bounds
    steps: int = Field(ge=2, le=1000)
    log: bool = False


@dataclass(frozen=True)
class Range:
    """One number that is varied. A *position* runs from 0 at `low` to 1 at `high`."""

    name: str
    """Its key, or for an end of a spread the key with `.first` or `.last`."""
    key: str
    low: float
    high: float
    log: bool = False
    unit: int = 0
    """1 for a key that takes whole numbers, 2 for even ones, and 0 for any number."""

    @property
    def column(self) -> str:
        """Its name in tables, which is written as a swept key's is."""
        return self.name.replace(".", "_")

    @property
    def label(self) -> str:
        """Its name in figures, with any unit in brackets."""
        words, bracket, unit = heading(self.key.replace(".", "_")).partition(" (")
        end = self.name.removeprefix(self.key).replace(".", ", ")
        return words + end + bracket + unit

    def value_at(self, position: float) -> float:
        """The value at a position, short enough to type."""
        low, high = self.outer_bounds
        value = self.rounded(_between(low, high, position, self.log))
        return min(max(value, self.rounded_end(self.low)), self.rounded_end(self.high))

    def position_of(self, value: float) -> float:
        low, high = self.outer_bounds
        if self.log:
            return math.log(value / low) / math.log(high / low)
        return (value - low) / (high - low)

    def rounded(self, value: float) -> float:
        if self.unit:
            return self.unit * round(value / self.unit)
        return float(f"{value:.{_DIGITS}g}")

    def rounded_end(self, bound: float) -> float:
        return int(bound) if self.unit else bound

    @property
    def outer_bounds(self) -> tuple[float, float]:
        """Half a unit more on each side gives the end values their fair share of positions."""
        return self.low - self.unit / 2, self.high + self.unit / 2


@dataclass(frozen=True)
class Spread:
    """A key that takes several values in each trial, evenly spaced between two fitted ends."""

    key: str
    steps: int
    log: bool


@dataclass(frozen=True)
class Ranges:
    """All the numbers that are varied, in the order of the config."""

    each: tuple[Range, ...]
    spreads: tuple[Spread, ...]

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(one.key for one in self.each))

    def values_at(self, positions: Sequence[float]) -> Values:
        pairs = zip(self.each, positions, strict=True)
        return {one.name: one.value_at(float(position)) for one, position in pairs}

    def positions_of(self, values: Values) -> list[float]:
        return [one.position_of(values[one.name]) for one in self.each]

    def applied(self, document: Document, values: Values) -> Document:
        """A copy of a config with these values. A spread becomes a sweep, or else conditions."""
        single = {one.key: values[one.name] for one in self.each if one.name == one.key}
        document = assigned(document, single)
        spread = {each.key: self._spread_values(each, values) for each in self.spreads}
        if not spread:
            return document
        first, *others = spread.values()
        # A sweep may not list a value twice, and would cross two keys that should move together.
        if not others and len(set(first)) == len(first):
            return document | {"sweep": document.get("sweep", {}) | spread}
        conditions = []
        for condition in document.get("conditions") or [{}]:
            for step in range(len(first)):
                name = ", ".join(filter(None, [condition.get("name"), f"step {step + 1}"]))
                changes = {key: steps[step] for key, steps in spread.items()}
                conditions.append(condition | {"name": name} | changes)
        return document | {"conditions": conditions}

    def _spread_values(self, spread: Spread, values: Values) -> list[float]:
        first, last = (one for one in self.each if one.key == spread.key)
        ends = values[first.name], values[last.name]
        return [
            first.rounded(_between(*ends, step / (spread.steps - 1), spread.log))
            for step in range(spread.steps)
        ]


def read_ranges(table: Mapping[str, Any]) -> Ranges:
    """Check the form of `[ranges]`. Whether the keys take such values is checked elsewhere."""
    ranges, spreads = [], []
    for key, entry in range_entries(table).items():
        with errors_about(f"in [ranges], {key}"):
            if "first" not in entry and "last" not in entry:
                ranges.append(_checked(key, key, validated(_Bounds, entry)))
                continue
            ends = validated(_Ends, entry)
            for name, bounds in (("first", ends.first), ("last", ends.last)):
                bounds = bounds.model_copy(update={"log": bounds.log or ends.log})
                ranges.append(_checked(f"{key}.{name}", key, bounds))
            spreads.append(Spread(key, ends.steps, ends.log))
    if len({spread.steps for spread in spreads}) > 1:
        raise InputError("in [ranges], spreads move together, so give them the same `steps`.")
    return Ranges(tuple(ranges), tuple(spreads))


def range_entries(table: Any, prefix: str = "") -> dict[str, Document]:
    """Each range by its dotted key, whether that was typed in quotes or as nested tables."""
    if not isinstance(table, Mapping):
        raise InputError(f'[ranges] must be a table, of lines such as "noise.word" = {RANGE_FORM}.')
    entries = {}
    for name, entry in table.items():
        key = prefix + name
        if not isinstance(entry, dict) or not entry:
            raise InputError(f"in [ranges], {key} must be a range such as {RANGE_FORM}.")
        if entry.keys() & {"low", "high", "first", "last"}:
            entries[key] = entry
        else:
            entries |= range_entries(entry, f"{key}.")
    return entries


def _checked(name: str, key: str, bounds: _Bounds) -> Range:
    low, high = bounds.low, bounds.high
    if low == high:
        raise InputError(f"the range is empty, since low and high are both {low:g}. Fix the key.")
    if low > high:
        raise InputError(f"the range is reversed: low is {low:g}, and high {high:g}. Swap them.")
    if bounds.log and low <= 0:
        raise InputError(f"with log = true, low must be above 0, not {low:g}.")
    return Range(name, key, low, high, bounds.log)


def _between(start: float, end: float, share: float, log: bool) -> float:
    return float(start * (end / start) ** share if log else start + (end - start) * share)
