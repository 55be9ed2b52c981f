"""Columns, config keys and values in words, for figures, pages and typeset tables."""

import re
from functools import cache
from pkgutil import resolve_name
from typing import Any

import numpy as np

from huechain.experiments.analysis.catalogue import about
from huechain.learners.component import in_words, keys_of
from huechain.learners.registry import BUILT_IN, built_in
from huechain.learners.spaces import SPACES
from huechain.simulation.settings import SECTIONS, IntroductionSettings, KindSettings

CONTROL = "control"
"""The `note` of a ranking's row that needs no fit."""
_HEADINGS = {
    "accuracy": "Accuracy (bits)",
    "inefficiency": "Inefficiency (bits)",
    "n_agents": "Number of adults",
    "gnid": "gNID",
    "vi": "Variation of information (bits)",
    "well_formedness": "Well-formedness",
    "warm_advantage": "Warm advantage (bits)",
    "burn_in": "Burn-in",
    "r_hat": "Split R-hat",
}


def heading(column: str) -> str:
    """A column's name, or a dotted config key, in words, with its unit in brackets."""
    column = column.replace(".", "_")
    return (
        _of_a_kind_or_word(column)
        or about(column).label
        or _HEADINGS.get(column)
        or _key_labels().get(column)
        or in_words(column)
    )


def _of_a_kind_or_word(column: str) -> str | None:
    """The heading of a key of one kind of agent, with the kind's name, or of `introduce`."""
    if word := re.fullmatch(r"schedule_\d+_introduce_(\w+)", column):
        key = keys_of(IntroductionSettings).get(word[1])
        return key.label if key else None
    of_a_kind = r"population_kinds_(.+?)_(share|(?:space|learner|transmission)_.+)"
    if kind := re.fullmatch(of_a_kind, column):
        own = keys_of(KindSettings)["share"].label if kind[2] == "share" else heading(kind[2])
        words, bracket, unit = own.partition(" (")
        return f"{words}, {kind[1]}{bracket}{unit}"
    return None


@cache
def _key_labels() -> dict[str, str]:
    """The label of every built-in key, by the column that it gets when it is swept."""
    declared = [
        *SECTIONS.items(),
        *(("space", resolve_name(path).Settings) for path in SPACES.values()),
        *(("learner", built_in(kind).Settings) for kind in BUILT_IN),
    ]
    # Where learners share a key, the first of them names it.
    return {"learner_kind": "Learner"} | {
        f"{section}_{name}": key.label
        for section, settings in reversed(declared)
        for name, key in keys_of(settings).items()
    }


def round_for_display(value: Any) -> Any:
    """Round each float in `value` to 12 digits, to print it or to match it with a stored one.

    Seeds and runs always use the value as it was given.
    """
    if isinstance(value, dict):
        return {key: round_for_display(item) for key, item in value.items()}
    if isinstance(value, list):
        return [round_for_display(item) for item in value]
    return float(f"{value:.12g}") if isinstance(value, float) else value


def value_text(value: object, column: str = "") -> str:
    """A swept value as it was typed. In a key's `column`, a name such as `small_world` is words."""
    is_name = isinstance(value, str) and re.fullmatch(r"[a-z]+(_[a-z]+)+", value)
    if is_name and column.replace(".", "_") in _key_labels():
        return str(value).replace("_", " ")
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float):
        return str(round_for_display(value)).removesuffix(".0")
    return str(value)


def setting_text(column: str, value: object) -> str:
    """Such as `Bottleneck: 40`. A condition's name speaks for itself."""
    if column == "condition":
        return str(value)
    return f"{heading(column).partition(' (')[0]}: {value_text(value, column)}"


def rounded(value: float) -> str:
    """Three decimals, and two digits of a number that these would show as 0."""
    return f"{value:.3f}" if value == 0 or abs(value) >= 0.001 else f"{value:.1e}"
