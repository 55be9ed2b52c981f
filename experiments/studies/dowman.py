"""Two studies of Dowman's learner alone.

`english` is his Figures 6 and 7: the English terms after 5 examples each, and after 20.
`extensions` has three that he names: inferred reliability, exclusivity, and focal colours.
"""

from typing import Any, cast

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray

from huechain.experiments.plots.membership import membership_plot
from huechain.experiments.plots.style import new_figure
from huechain.experiments.studies.study import (
    Findings,
    Row,
    Study,
    StudyRunner,
    above,
    below,
    blueprint_of,
    near,
    trained,
)
from huechain.learners.arrays import Floats, Ints
from huechain.learners.bayes.learner import Bayes
from huechain.learners.spaces.cielab import ENGLISH_STARTS
from huechain.learners.spaces.hue_circle import HueCircle
from huechain.simulation.world import english

ENGLISH_TERMS = english(100)
REFERENCES = {
    5: {"peak": 0.9996, "floor": 0.02, "marginal": 0.34, "overlap": 0.24, "right": 0.87},
    20: {"peak": 1.0, "floor": 0.0, "marginal": 0.08, "overlap": 0.18, "right": 0.92},
}
REPORTED = {5: (0.88, 0.05), 20: (0.80, 0.03)}


def _examples(rng: np.random.Generator, each: int, whole: bool) -> tuple[Ints, NDArray[Any]]:
    """Examples of the six terms, red first, each moved by up to 5 of the 100 hues."""
    ends = np.array(list(ENGLISH_STARTS.values()))
    starts = np.roll(ends, 1)
    terms = np.arange(len(starts)).repeat(each)
    widths = ((ends - starts) % 100)[terms]
    if whole:
        return terms, (starts[terms] + rng.integers(widths) + rng.integers(-5, 6, len(terms))) % 100
    return terms, (starts[terms] + rng.uniform(0, widths) + rng.uniform(-5, 5, len(terms))) % 100


def _curves(each: int, draws: int) -> Floats:
    """Memberships by draw, term and hue."""
    rng = np.random.default_rng([0, each])
    blueprint = blueprint_of({"kind": "continuous"})
    learners = (trained(blueprint, *_examples(rng, each, whole=False)) for _ in range(draws))
    return np.array([learner.lexicon().membership for learner in learners])


def _english_rows(each: int, curves: Floats) -> list[Row]:
    reference, at = REFERENCES[each], f"{each} examples: "
    above_half = (curves > 0.5).sum(axis=1)
    shares = {
        "marginal": ("share of memberships from 0.1 to 0.9", (curves > 0.1) & (curves < 0.9)),
        "overlap": ("share of hues with two terms above 0.5", above_half > 1),
        "right": (
            "share of hues that the right term wins",
            curves.argmax(axis=1) == np.argmax(list(ENGLISH_TERMS.values()), axis=0),
        ),
    }
    peak, floor = np.median(curves.max(axis=2)), np.median(curves.min(axis=2))
    one_peak, uncovered = REPORTED[each]
    single = np.mean([_has_one_peak(curve) for curve in curves.reshape(-1, 100)])
    return [
        above(at + "median peak", reference["peak"], float(peak), 0.99),
        below(at + "median floor", reference["floor"], float(floor), 0.2),
        *(
            near(at + label, reference[key], cases.mean(), 0.05)
            for key, (label, cases) in shares.items()
        ),
        Row(at + "share of curves with one peak", one_peak, float(single)),
        Row(at + "share of hues with no term above 0.5", uncovered, (above_half == 0).mean()),
    ]


def _has_one_peak(curve: Floats) -> bool:
    steps = np.roll(curve, -1) - curve
    # Steps as small as rounding error, on a plateau near 1, are not turns.
    rising = steps[np.abs(steps) > 1e-12 * curve] > 0
    return bool((rising != np.roll(rising, 1)).sum() == 2)


def _run_english(runner: StudyRunner) -> Findings:
    curves = {each: _curves(each, 100 if runner.quick else 400) for each in REFERENCES}
    index = pd.MultiIndex.from_product(
        [list(curves), list(ENGLISH_TERMS), range(100)], names=["examples", "term", "colour"]
    )
    first_draw = pd.DataFrame({"membership": np.ravel([c[0] for c in curves.values()])}, index)
    return Findings(
        [row for item in curves.items() for row in _english_rows(*item)], first_draw.reset_index()
    )


def _draw_english(data: pd.DataFrame) -> Figure:
    figure, axes = new_figure(2, width="two", height=4.4)
    for ax, (each, curves) in zip(axes.flat, data.groupby("examples"), strict=True):
        membership_plot(curves, space=HueCircle(100), ax=ax)
        ax.set_title(f"{each} examples of each term")
    return figure


ENGLISH = Study(
    citation="Dowman, A Bayesian Approach to Colour Term Semantics, Figures 6 and 7.",
    note="The paper gives neither p nor its ranges, so its claims are judged over many draws at "
    "p = 0.8. Single peaks and full coverage describe its one draw, and are only reported.",
    run=_run_english,
    draw=_draw_english,
)


RELIABILITIES = (0.5, 0.7, 0.9)
OVERLAPS = {0: (25.4, 2), 0.5: (3.7, 1), 1: (0.44, 0.3)}
"""For each exclusivity, the reference percent and its tolerance."""
FOCAL = {5: 0.99, 7: 0.83, 11: 0.72}
"""For the first of a term's five hues, the reference membership of the middle one."""


def _inferred(truth: float) -> float:
    rng, blueprint = np.random.default_rng(0), blueprint_of({"reliability": "infer"})
    means = []
    for _ in range(20):
        hues = rng.integers(np.where(rng.random(200) < truth, 20, 100))
        means.append(
            cast(Bayes, trained(blueprint, np.zeros_like(hues), hues)).inferred_reliability()
        )
    return float(np.mean(means))


def _overlap(exclusivity: float, draws: int) -> float:
    rng, blueprint = np.random.default_rng(0), blueprint_of({"exclusivity": exclusivity})
    learners = (trained(blueprint, *_examples(rng, 5, whole=True)) for _ in range(draws))
    overlapped = [(learner.lexicon().membership > 0.5).sum(axis=0) > 1 for learner in learners]
    return float(100 * np.mean(overlapped))


def _middle_membership(first: int) -> float:
    rng = np.random.default_rng(0)
    blueprint = blueprint_of({"reliability": 0.5, "salient_hues": [7, 19, 26, 30]}, {"hues": 40})
    heard = np.arange(first, first + 5).repeat(6)
    remembered = [heard[rng.random(30) < blueprint.salience[heard]] for _ in range(2000)]
    learners = (trained(blueprint, np.zeros_like(hues), hues) for hues in remembered)
    return float(np.mean([learner.lexicon().membership[0, first + 2] for learner in learners]))


def _run_extensions(runner: StudyRunner) -> Findings:
    draws = 500 if runner.quick else 2000
    cases = [
        *(
            ("True reliability", f"{p}", "Inferred reliability", p, _inferred(p), 0.03)
            for p in RELIABILITIES
        ),
        *(
            ("Exclusivity", f"{k}", "Hues in two terms (%)", percent, _overlap(k, draws), tolerance)
            for k, (percent, tolerance) in OVERLAPS.items()
        ),
        *(
            (
                "Term's hues",
                f"{hue}-{hue + 4}",
                "Membership of middle hue",
                value,
                _middle_membership(hue),
                0.03,
            )
            for hue, value in FOCAL.items()
        ),
    ]
    rows = [
        near(f"{setting} {value}: {measure}".lower(), reference, obtained, tolerance)
        for setting, value, measure, reference, obtained, tolerance in cases
    ]
    columns = ["setting", "value", "measure", "reference", "obtained", "tolerance"]
    return Findings(rows, pd.DataFrame(cases, columns=columns))


def _draw_extensions(data: pd.DataFrame) -> Figure:
    figure, axes = new_figure(1, 3, width="two", height=2.4)
    for ax, ((setting, measure), cases) in zip(
        axes.flat, data.groupby(["setting", "measure"], sort=False), strict=True
    ):
        ax.bar(cases["value"], cases["obtained"], color="silver", label="huechain")
        ax.plot(cases["value"], cases["reference"], "kx", label="reference")
        ax.set(xlabel=setting, ylabel=measure)
    axes.flat[1].legend()
    return figure


EXTENSIONS = Study(
    citation="Dowman, A Bayesian Approach to Colour Term Semantics; Rosch (1973), from Dowman.",
    note="The paper names these extensions without formulas. The forms and references are ours.",
    run=_run_extensions,
    draw=_draw_extensions,
)
