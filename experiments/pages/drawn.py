"""Settings in which each drawn number stands for its whole range, for the methods paragraph."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel

from huechain.experiments.config.keys import Document, assigned
from huechain.experiments.config.schema import Timeline
from huechain.experiments.config.setup import stored_timeline
from huechain.experiments.config.vary import as_typed, read_vary

Derived = TypeVar("Derived")
_NUMBER = re.compile(r"(\d[\d.e-]*)")


class Drawn:
    """A number that differs between runs. Arithmetic sees only `high`, so use `over_the_range`.

    It equals no one value, so it is never taken to be at its default, or to be switched off.
    """

    low: float
    high: float

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Drawn) and (self.low, self.high) == (other.low, other.high)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.low, self.high))

    def __bool__(self) -> bool:
        return True


class _DrawnInt(Drawn, int):
    pass


class _DrawnFloat(Drawn, float):
    pass


def timeline_with_ranges(document: Document, plugins: Mapping[str, Document]) -> Timeline:
    """As `stored_timeline`, with a `Drawn` wherever a number of `[vary]` is in force."""
    ranges = read_vary(document.get("vary", {}))
    lows = assigned(document, {one.key: as_typed(one.low) for one in ranges})
    highs = assigned(document, {one.key: as_typed(one.high) for one in ranges})
    timeline: Timeline = _joined(stored_timeline(lows, plugins), stored_timeline(highs, plugins))
    return timeline


def over_the_range(derive: Callable[[Any], Derived], settings: Any) -> Derived:
    """What follows from some settings, with a range for each number that their draws change."""
    derived: Derived = _joined(*map(derive, at_both_ends(settings)))
    return derived


def at_both_ends(settings: Any) -> tuple[Any, Any]:
    """The settings with every drawn number at its `low`, and at its `high`."""
    return replaced(settings, lambda one: one.low), replaced(settings, lambda one: one.high)


def replaced(value: Any, replace: Callable[[Drawn], Any]) -> Any:
    """A copy of a value or of settings, with something else for each `Drawn` in it."""
    if isinstance(value, BaseModel):
        return _updated(value, replaced(dict(value), replace))
    if isinstance(value, dict):
        return {key: replaced(item, replace) for key, item in value.items()}
    if isinstance(value, list):
        return [replaced(item, replace) for item in value]
    return replace(value) if isinstance(value, Drawn) else value


def _joined(low: Any, high: Any) -> Any:
    """Two values or settings that differ only in some numbers, as one."""
    if low == high:
        return high
    if isinstance(high, BaseModel):
        return _updated(high, _joined(dict(low), dict(high)))
    if isinstance(high, dict):
        return {key: _joined(low[key], value) for key, value in high.items()}
    if isinstance(high, list):
        return [_joined(*pair) for pair in zip(low, high, strict=True)]
    if isinstance(high, str):
        lows, highs = _NUMBER.split(low), _NUMBER.split(high)
        if lows[::2] != highs[::2]:
            return f"{low} or {high}"
        return "".join(a if a == b else f"{a} to {b}" for a, b in zip(lows, highs, strict=True))
    drawn: Drawn = _DrawnInt(high) if isinstance(high, int) else _DrawnFloat(high)
    drawn.low, drawn.high = low, high
    return drawn


def _updated(settings: BaseModel, values: Document) -> BaseModel:
    """Only keys that change are set, since a group inherits those that it does not set."""
    return settings.model_copy(update={k: values[k] for k, own in settings if own != values[k]})
