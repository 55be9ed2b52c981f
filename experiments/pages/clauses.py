"""Clauses, and how those of different groups, times, swept values and conditions become sentences.

Whatever is not true of them all says where it holds. `methods_clauses.py` and `odd_clauses.py`
have the words.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from huechain.experiments.analysis.wording import round_for_display
from huechain.experiments.config.design import Point
from huechain.experiments.errors import alternatives, listing
from huechain.experiments.pages.drawn import Drawn, replaced

_MOST_VALUES = 20


class Value(str):
    """A setting's value within a clause. Those of a sweep can be listed in its place."""


class Counted(Value):
    """The noun after a number, which is plural unless that is 1."""


class Clause(NamedTuple):
    """A sentence, without its capital or its stop, as fixed words and `Value`s."""

    parts: tuple[str, ...]
    works: tuple[str, ...] = ()
    goes_without_saying: bool = False
    """True of what is switched off, which is stated only beside runs in which it is on."""


NOTHING = Clause((), (), True)


def clause(*pieces: object, works: Iterable[str] = ()) -> Clause:
    """Text and other clauses, end to end. Anything else becomes a `Value`."""
    parts, cited = list[str](), list(works)
    for piece in pieces:
        if isinstance(piece, Clause):
            parts += piece.parts
            cited += piece.works
        else:
            parts.append(piece if isinstance(piece, str) else Value(in_full(piece)))
    return Clause(tuple(parts), tuple(cited))


def in_full(value: object) -> str:
    """A value as it would be typed, never cut short. A drawn number is its range."""
    if isinstance(value, Drawn):
        return f"{in_full(value.low)} to {in_full(value.high)}"
    value = replaced(value, in_full)
    text = json.dumps(round_for_display(value), ensure_ascii=False, default=str)
    return text.removesuffix(".0") if isinstance(value, float) else text


def all_of(items: Iterable[object]) -> str:
    """`a, b and c`, never cut short."""
    every = list(items)
    return listing(every, most=len(every))


def one_of(values: Iterable[str]) -> str:
    """The distinct values, as `a, b or c`."""
    distinct = list(dict.fromkeys(values))
    if len(distinct) > _MOST_VALUES:
        distinct[_MOST_VALUES - 1 :] = [f"one of {len(distinct) - _MOST_VALUES + 1:,} more"]
    return alternatives(distinct)


def listed(items: Sequence[Clause], separator: str = ", ", last: str = " and ") -> Clause:
    """Some clauses as `a, b and c`."""
    pieces: list[object] = []
    for place, item in enumerate(items):
        if place:
            pieces.append(last if place == len(items) - 1 else separator)
        pieces.append(item)
    return clause(*pieces)


def joined(clauses: Iterable[Clause]) -> Clause:
    """Several clauses as one, with semicolons."""
    said = [each for each in clauses if each.parts]
    all_are_off = all(each.goes_without_saying for each in said)
    return listed(said, "; ", "; ")._replace(goes_without_saying=all_are_off)


def after(opening: str, said: Clause) -> Clause:
    """The clause with some words before it, if it says anything."""
    return said._replace(parts=(opening, *said.parts)) if said.parts else said


def apart(noun: str, by_name: Mapping[str, Clause]) -> Clause:
    """One clause from those of each group or kind, which are named if they differ."""
    if len(set(by_name.values())) == 1:
        return next(iter(by_name.values()))
    return joined(after(f"in the {noun} {name}, ", own) for name, own in by_name.items())


def over_time(forms: Mapping[int, Clause]) -> Clause:
    """One clause from the forms that it takes from each generation on."""
    changes: dict[int, Clause] = {}
    for generation, form in forms.items():
        if [form] != list(changes.values())[-1:]:
            changes[generation] = form
    if len(changes) == 1:
        return changes[0]
    dated = []
    for (start, form), end in zip(changes.items(), [*list(changes)[1:], None], strict=True):
        if start == 0:
            when = f"before generation {end}"
        elif end is None:
            when = f"from generation {start}"
        elif end == start + 1:
            when = f"in generation {start}"
        else:
            when = f"in generations {start} to {end - 1}"
        dated.append(after(f"{when}, ", form))
    return joined(dated)


def over_conditions(said: Mapping[Point, Clause]) -> Iterator[str]:
    """One topic's sentences, from its clause at every point of a design."""
    if all(each.goes_without_saying for each in said.values()):
        return
    conditions = dict.fromkeys(point.condition for point in said)
    names_by_text: dict[str, list[str | None]] = defaultdict(list)
    for name in conditions:
        own = {point: each for point, each in said.items() if point.condition == name}
        for text in _over_the_sweep(own):
            names_by_text[text].append(name)
    for text, names in names_by_text.items():
        if len(names) == len(conditions):
            yield text
        else:
            noun = "condition" if len(names) == 1 else "conditions"
            yield f"in the {noun} {all_of(f'“{name}”' for name in names)}, {text}"


def _over_the_sweep(said: Mapping[Point, Clause]) -> Iterator[str]:
    """Clauses that differ only in their values are merged. Others say where they hold."""
    by_wording: dict[tuple[str | None, ...], list[Point]] = defaultdict(list)
    for point, each in said.items():
        if each.parts:
            wording = tuple(None if isinstance(part, Value) else part for part in each.parts)
            by_wording[wording].append(point)
    for some in by_wording.values():
        text = "".join(map(_merged, zip(*(said[point].parts for point in some), strict=True)))
        if len(some) < len(said):
            text = f"where {', or where '.join(_limits(some, list(said)))}, {text}"
        yield text


def _limits(some: Sequence[Point], every: Sequence[Point]) -> list[str]:
    """The swept values that set `some` apart, as one or more limits that hold of just those."""
    limits = {}
    for key in every[0].swept:
        own = dict.fromkeys(in_full(point.swept[key]) for point in some)
        if len(own) < len({in_full(point.swept[key]) for point in every}):
            limits[key] = own
    within = sum(all(in_full(p.swept[key]) in own for key, own in limits.items()) for p in every)
    if within == len(some):
        return [listing(f"{key} was {one_of(own)}" for key, own in limits.items())]
    # No single limit fits, so the points are parted by the first key in which they differ.
    key = next(key for key in every[0].swept if len({in_full(p.swept[key]) for p in some}) > 1)
    parts = defaultdict(list)
    for point in some:
        parts[in_full(point.swept[key])].append(point)
    return [limit for part in parts.values() for limit in _limits(part, every)]


def _merged(parts: Sequence[str]) -> str:
    """One place in a clause, over a sweep. After `1 or 5`, a noun is plural."""
    return max(parts, key=len) if isinstance(parts[0], Counted) else one_of(parts)
