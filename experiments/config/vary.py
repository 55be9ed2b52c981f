"""The table `[vary]`: numbers that each run draws for itself, and the ranges that they come from.

It stays in the config as ordinary keys, such as `vary.transmission.bottleneck.high`. So `--set`,
a sweep, a condition and a fit can each give an end, as they give any other key.
"""

import hashlib
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from huechain.experiments.analysis.wording import heading
from huechain.experiments.config.keys import (
    Document,
    assigned,
    by_name,
    dotted,
    overlap,
    shown,
    without,
)
from huechain.experiments.config.schema import TOP_LEVEL, suggestion, validated
from huechain.experiments.errors import InputError, errors_about, listing
from huechain.learners.component import Section

Values = dict[str, float]
"""A number for each range, by the range's name."""
RANGE_FORM = "{low = 0.1, high = 0.9}"
_DIGITS = 6


class Bounds(Section):
    """A range as it is typed."""

    low: float
    high: float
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

    @classmethod
    def checked(cls, name: str, key: str, bounds: Bounds) -> "Range":
        low, high = bounds.low, bounds.high
        if low > high:
            raise InputError(
                f"the range is reversed: low is {low:g}, and high {high:g}. Swap them."
            )
        if bounds.log and low <= 0:
            raise InputError(f"with log = true, low must be above 0, not {low:g}.")
        return cls(name, key, low, high, bounds.log)

    @property
    def column(self) -> str:
        """Its name in tables, which is written as a swept key's is."""
        return self.name.replace(".", "_")

    @property
    def label(self) -> str:
        """Its name in figures, with any unit in brackets."""
        key = drawn_key(self.key) or self.key
        words, bracket, unit = heading(key.replace(".", "_")).partition(" (")
        end = self.name.partition(key)[2].replace(".", ", ")
        return words + end + bracket + unit

    def __str__(self) -> str:
        scale = " on a log scale" if self.log else ""
        return f"from {shown(as_typed(self.low))} to {shown(as_typed(self.high))}{scale}"

    def value_at(self, position: float) -> float:
        """The value at a position, short enough to type."""
        low, high = self.outer_bounds
        value = self.rounded(between(low, high, position, self.log))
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

    def find_unit(self, try_value: Callable[[float], object]) -> int:
        """Ask the key itself, a plug-in's too. `try_value` raises `InputError` if it is refused."""

        def takes(value: float) -> bool:
            try:
                try_value(value)
            except InputError:
                return False
            return True

        if not (self.low.is_integer() and self.high.is_integer()):
            return 0
        if takes(self.low + 0.5):
            return 0
        return 1 if self.low == self.high or takes(self.low + 1) else 2


def between(start: float, end: float, share: float, log: bool) -> float:
    return float(start * (end / start) ** share if log else start + (end - start) * share)


def as_typed(value: float) -> Any:
    """A whole number without its `.0`."""
    return int(value) if float(value).is_integer() else value


class Draw(NamedTuple):
    """What one run drew."""

    values: Values
    seed: int | None = None
    """The run's. Without one, the need does not vary."""

    @classmethod
    def of(cls, ranges: Iterable[Range], seed: int) -> "Draw":
        values = {one.key: one.value_at(stream(seed, one.key) / 2**64) for one in ranges}
        return cls(values, seed)

    def __str__(self) -> str:
        drawn = listing((f"{key} = {shown(value)}" for key, value in self.values.items()), 20)
        return f"where [vary] draws {drawn}" if drawn else ""


def stream(seed: int, key: str) -> int:
    """64 random bits for one key of one run. No other key, and nothing in the run, changes them."""
    return int.from_bytes(hashlib.sha256(f"{seed} vary {key}".encode()).digest()[:8])


def drawn_key(key: str) -> str | None:
    """The key that `vary.KEY`, or a part of it such as `vary.KEY.low`, has each run draw."""
    if not key.startswith("vary."):
        return None
    key = key.removeprefix("vary.")
    before, _, last = key.rpartition(".")
    return before if before and last in Bounds.model_fields else key


def drawn_keys(table: Mapping[str, Any]) -> list[str]:
    """The keys that a config, or a condition, has in `[vary]`."""
    flat = dotted({key: value for key, value in table.items() if overlap(key, "vary")})
    return list(dict.fromkeys(filter(None, map(drawn_key, flat))))


def read_vary(table: Any) -> tuple[Range, ...]:
    """Check the form of `[vary]`. Whether the keys take such values is checked by `Setup`."""
    if not isinstance(table, Mapping):
        raise InputError(f'[vary] must be a table, of lines such as "noise.word" = {RANGE_FORM}.')
    entries: dict[str, Document] = {}
    for name, value in dotted(table).items():
        key, _, part = name.rpartition(".")
        if name in TOP_LEVEL:
            raise InputError(f"{name} is under [vary].{suggestion(f'vary.{name}')}")
        if not key or part not in Bounds.model_fields:
            hint = " To try listed values, use [sweep]." if isinstance(value, list) else ""
            raise InputError(
                f"in [vary], {name} is not part of a range. Each line is a key with `low`, `high` "
                f'and perhaps `log`, as in "noise.colour" = {RANGE_FORM}.{hint}'
            )
        entries.setdefault(key, {})[part] = value
    ranges = []
    for key, entry in entries.items():
        with errors_about(f"in [vary], {key}"):
            if key.partition(".")[0] in (*TOP_LEVEL, "record", "vary"):
                raise InputError(
                    "the runs' tables are pooled, so this must be the same for all. Remove it."
                )
            if fnmatchcase(key, "schedule.*.generation"):
                raise InputError("the pooled tables would mix the schedule's phases. Use [sweep].")
            ranges.append(Range.checked(key, key, validated(Bounds, entry)))
    return tuple(ranges)


def making_way(document: Document, keys: Iterable[str]) -> Document:
    """A config that is about to be given these keys, less what would contradict them.

    A key that gets a value is no longer drawn, and one that gets a range loses its value.
    """
    for key in [by_name(key, document) for key in keys]:
        if drawn := drawn_key(key):
            document = without(document, drawn)
        elif key in drawn_keys(document):
            for part in Bounds.model_fields:
                document = without(document, f"vary.{key}.{part}")
    return document


def changed(document: Document, changes: Document) -> Document:
    """A config under a condition, which may fix a key that is drawn, or draw one that is fixed."""
    return assigned(making_way(document, changes), changes)
