"""The table `[ranges]`: which numbers are varied, between which bounds, and where they go."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from huechain.experiments.config.design import Design
from huechain.experiments.config.keys import Document, assigned, dotted
from huechain.experiments.config.schema import validated
from huechain.experiments.config.vary import RANGE_FORM, Bounds, Range, Values, between
from huechain.experiments.errors import InputError, errors_about
from huechain.learners.component import Section


class _Ends(Section):
    """A spread as it is typed."""

    first: Bounds
    last: Bounds
    steps: int = Field(ge=2, le=1000)
    log: bool = False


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
        return self.in_order({one.name: one.value_at(float(position)) for one, position in pairs})

    @staticmethod
    def in_order(values: Values) -> Values:
        """Where both ends of a range of `[vary]` are fitted, the lower is `low`."""
        values = dict(values)
        for low, high in filter(None, map(_pair_of, list(values))):
            if low in values and high in values:
                values[low], values[high] = sorted((values[low], values[high]))
        return values

    def positions_of(self, values: Values) -> list[float]:
        return [one.position_of(values[one.name]) for one in self.each]

    def applied(self, document: Document, values: Values) -> Document:
        """A copy of a config with these values. A spread becomes a sweep, or else conditions."""
        single = {one.key: values[one.name] for one in self.each if one.name == one.key}
        document = with_values(document, single)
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
            first.rounded(between(*ends, step / (spread.steps - 1), spread.log))
            for step in range(spread.steps)
        ]


def read_ranges(table: Mapping[str, Any]) -> Ranges:
    """Check the form of `[ranges]`. Whether the keys take such values is checked elsewhere."""
    ranges, spreads = [], []
    for key, entry in range_entries(table).items():
        with errors_about(f"in [ranges], {key}"):
            if "first" not in entry and "last" not in entry:
                ranges.append(_checked(key, key, validated(Bounds, entry)))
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
        # In `vary.noise.word.low = {low = 0, high = 0.1}`, the first `low` is part of the key.
        ends = [entry[end] for end in entry.keys() & {"low", "high"}]
        if entry.keys() & {"first", "last"} or not all(isinstance(end, dict) for end in ends):
            entries[key] = entry
        else:
            entries |= range_entries(entry, f"{key}.")
    return entries


def _checked(name: str, key: str, bounds: Bounds) -> Range:
    if bounds.low == bounds.high:
        raise InputError(
            f"the range is empty, since low and high are both {bounds.low:g}. Fix the key."
        )
    return Range.checked(name, key, bounds)


def _pair_of(key: str) -> tuple[str, str] | None:
    """If a key is an end of a range of `[vary]`, the keys of both its ends."""
    match = re.fullmatch(r"((?:conditions\..+\.)?vary\..+)\.(?:low|high)", key)
    return (f"{match[1]}.low", f"{match[1]}.high") if match else None


def with_values(document: Document, values: Values) -> Document:
    """As `assigned`, but where a value passes the other end of a range of `[vary]`, they swap."""
    document = assigned(document, values)
    if pairs := set(filter(None, map(_pair_of, values))):
        given = dotted(document)
        for name, changes in Design(document).conditions.items():
            given |= dotted({"vary": document.get("vary", {})}, f"conditions.{name}.")
            given |= dotted(changes, f"conditions.{name}.")
        for low, high in pairs:
            ends = given.get(low), given.get(high)
            if all(isinstance(end, int | float) for end in ends) and given[low] > given[high]:
                document = assigned(document, {low: given[high], high: given[low]})
    return document
