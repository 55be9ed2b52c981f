"""What each measure says of itself. A new built-in measure is one function, and one line here."""

import inspect
import math
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeVar

from huechain.learners.arrays import Ints

BUILT_IN = {
    "success": "huechain.experiments.analysis.measures:success",
    "kept": "huechain.experiments.analysis.measures:kept",
    "loan_share": "huechain.experiments.analysis.measures:loan_share",
    "terms_per_agent": "huechain.experiments.analysis.measures:terms_per_agent",
    "neighbour_agreement": "huechain.experiments.analysis.measures:neighbour_agreement",
}
WITH_GAMES = "success"
"""Recorded unasked wherever games are played."""
WITH_INTRODUCTIONS = "loan_share"
"""Recorded unasked wherever a word is introduced."""

Function = TypeVar("Function", bound=Callable[..., Any])
SHARE, AT_LEAST_0, ANY_NUMBER = (0.0, 1.0), (0.0, math.inf), (-math.inf, math.inf)


class About(NamedTuple):
    """How figures, tables and the report speak of a column."""

    label: str = ""
    limits: tuple[float, float] = ANY_NUMBER
    definition: str = ""
    drifts: bool = False
    """Whether it drifts by its nature, so that `settled` does not judge it."""


_STANDARD = {
    "n_terms": About(
        "Number of terms", AT_LEAST_0, "The words that are the commonest for at least one colour."
    ),
    "agreement": About(
        "Agreement (probability)",
        SHARE,
        "The chance that two different adults use the same word for a needed colour.",
    ),
    "complexity": About(
        "Complexity (bits)", AT_LEAST_0, "The information that a word carries about the colour."
    ),
    "change": About(
        "Change (bits)",
        AT_LEAST_0,
        "The variation of information between this generation's commonest words and the last's.",
    ),
    "coverage": About(
        "Coverage (share of colours)",
        SHARE,
        "The share of colours for which an adult has a term of membership above 0.5.",
    ),
    "overlap": About(
        "Overlap (share of colours)",
        SHARE,
        "The share of colours for which an adult has several terms of membership above 0.5.",
    ),
}
ALWAYS = tuple(_STANDARD)
"""The measures that every run records."""
_WHERE_THEY_APPLY = {
    "n_basic": About(
        "Number of basic terms",
        AT_LEAST_0,
        "The terms that at least half the adults have heard four times.",
    ),
    "attested": About(
        "Attested systems (share)", SHARE, "Whether the system is of a type that Kay & Maffi found."
    ),
    "agreement_between": About(
        "Intergroup agreement (probability)",
        SHARE,
        "The chance that adults of different groups, or of different kinds, use the same word for "
        "a needed colour.",
    ),
}
RESERVED = frozenset(
    {*ALWAYS, *BUILT_IN, *_WHERE_THEY_APPLY, "system_type", "n_agents"}
    | {"folder", "run", "replicate", "condition", "generation", "group", "is_kind"}
    | {"burn_in", "last_generation", "measure", "part", "runs", "value"}
)
"""Columns that huechain's own tables and summaries use, so that a user's measure may not."""


def shown_as(
    label: str,
    limits: tuple[float, float],
    reads: tuple[str, ...] = (),
    drifts: bool = False,
) -> Callable[[Function], Function]:
    """Give a built-in measure its axis label, its range, and the config keys that it reads."""

    def describe(function: Function) -> Function:
        vars(function).update(label=label, limits=limits, reads=reads, drifts=drifts)
        return function

    return describe


class Measure(NamedTuple):
    """A function of a `View`, which gives the value of a column or a dict of several."""

    function: Callable[..., Any]
    column: str
    definition: str
    reads: tuple[str, ...]
    plugin: str
    """The config's name for it, if it is the user's."""

    @classmethod
    def of(cls, function: Callable[..., Any], column: str, plugin: str = "") -> "Measure":
        """Its definition is the first paragraph of the function's docstring."""
        text = inspect.getdoc(function) if inspect.isfunction(function) else None
        definition = " ".join((text or "").partition("\n\n")[0].split())
        return cls(function, column, definition, getattr(function, "reads", ()), plugin)


class MeasurePlan(NamedTuple):
    """What a run measures beyond `ALWAYS`."""

    extra: tuple[Measure, ...] = ()
    unique_hues: tuple[int, ...] = ()
    foci: Ints | None = None


def built_in(name: str) -> Measure:
    return Measure.of(resolve_name(BUILT_IN[name]), name)


def about(column: str) -> About:
    """What is known of a column. Of a user's own, nothing is."""
    if column not in BUILT_IN:
        return _STANDARD.get(column) or _WHERE_THEY_APPLY.get(column) or About()
    found = built_in(column)
    described = {key: value for key, value in vars(found.function).items() if key in About._fields}
    return About(**described, definition=found.definition)


def definition(column: str) -> str:
    return about(column).definition
