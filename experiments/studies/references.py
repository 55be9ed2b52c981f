"""Three studies that hold the engine to a separate implementation's runs.

`bottleneck`: the number of terms that each scheme keeps.
`stability`: a speaker who prefers the informative word keeps most of English.
`communication`: learning alone makes languages simple, and communication alone informative.
"""

import itertools
import tomllib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from huechain.experiments.analysis.wording import heading
from huechain.experiments.config.keys import Document, assigned
from huechain.experiments.config.source import show_experiment
from huechain.experiments.plots.style import COLOURS, new_figure
from huechain.experiments.studies.study import Findings, Row, Study, StudyRunner, higher, near_mean

BOTTLENECKS = (10, 20, 40, 80, 160)
AT_THE_ENDS = {10: (4.06, 100), 160: (19.2, 30)}
"""The reference's mean terms after 50 generations, and its number of runs."""


def overlapping_config(bottleneck: int) -> Document:
    """The salient condition of the shipped `typology`, without the typology measures."""
    config = tomllib.loads(show_experiment("typology"))
    salient = config.pop("conditions")[0]["learner"]
    del config["sweep"], config["space"]["unique_hues"]
    config["learner"] |= salient
    return assigned(config, {"transmission.bottleneck": bottleneck})


def _run_bottleneck(runner: StudyRunner) -> Findings:
    runs = 100 if runner.quick else 600
    defaults = runner.last_generations({"generations": 20, "replicates": runs})["n_terms"]
    overlapping = runner.last_generations(overlapping_config(80) | {"replicates": runs})["n_terms"]
    sweep = {"replicates": runs // 5, "sweep": {"transmission.bottleneck": BOTTLENECKS}}
    rise = runner.last_generations(sweep)[["transmission_bottleneck", "replicate", "n_terms"]]
    terms = dict(iter(rise.groupby("transmission_bottleneck")["n_terms"]))
    rows = [
        near_mean("the defaults, 20 generations: n_terms", defaults, 8.26, 0.93, 100, errors=3),
        near_mean("overlapping, bottleneck 80: n_terms", overlapping, 5.80, 0.86, 600, errors=3),
    ]
    for bottleneck, (mean, count) in AT_THE_ENDS.items():
        # These references give no deviation, so ours stands in.
        label, own = f"bottleneck {bottleneck}, 50 generations: n_terms", terms[bottleneck]
        rows.append(near_mean(label, own, mean, own.std(), count, errors=3))
    for narrow, wide in itertools.pairwise(BOTTLENECKS):
        rows.append(higher(f"n_terms rises from {narrow} to {wide}", terms[narrow], terms[wide]))
    return Findings(rows, rise)


def _draw_bottleneck(data: pd.DataFrame) -> Figure:
    figure, ((ax,),) = new_figure()
    terms = data.groupby("transmission_bottleneck")["n_terms"].agg(["mean", "std"])
    ax.errorbar(terms.index, terms["mean"], terms["std"], marker="o", label="huechain: mean ± sd")
    ax.plot(list(AT_THE_ENDS), [mean for mean, _ in AT_THE_ENDS.values()], "kx", label="reference")
    ax.set(xscale="log", xlabel="Bottleneck (examples)", ylabel="Terms after 50 generations")
    ax.set_xticks(BOTTLENECKS, map(str, BOTTLENECKS))
    ax.minorticks_off()
    ax.legend()
    return figure


BOTTLENECK = Study(
    citation="References from a plain NumPy implementation of both schemes.",
    note="The tolerance is three standard errors of the difference. Each doubling of the "
    "bottleneck must add terms, by three standard errors too.",
    run=_run_bottleneck,
    draw=_draw_bottleneck,
)


class Reference(NamedTuple):
    """What a separate implementation gave in some conditions, with so many `runs` of each."""

    runs: int
    measures: Sequence[str]
    judged: Sequence[str]
    conditions: dict[str, tuple[Document, list[tuple[float, float]]]]
    """By name: a condition's keys, and its mean and deviation of each of `measures`."""
    rising: Sequence[str] = ()
    """The measures that must rise from each condition to the next."""

    def as_conditions(self) -> list[Document]:
        """The `conditions` of a config."""
        return [{"name": name, **keys} for name, (keys, _) in self.conditions.items()]

    def judge(self, final: pd.DataFrame) -> Findings:
        """Hold our runs to it. `final` has a row for each."""
        ours, rows = dict(iter(final.groupby("condition"))), []
        for name, (_, figures) in self.conditions.items():
            for measure, (mean, deviation) in zip(self.measures, figures, strict=True):
                label, values = f"{name}: {measure}", ours[name][measure]
                if measure in self.judged:
                    rows.append(near_mean(label, values, mean, deviation, self.runs))
                else:
                    rows.append(Row(label, mean, values.mean()))
        for measure in self.rising:
            for lower, upper in itertools.pairwise(self.conditions):
                label = f"{measure}: {upper} above {lower}"
                rows.append(higher(label, ours[lower][measure], ours[upper][measure]))
        return Findings(rows, final[["condition", "replicate", *self.measures]])

    def draw(self, final: pd.DataFrame) -> Figure:
        """A panel for each measure, with our means and deviations beside the reference's."""
        figure, (axes,) = new_figure(1, len(self.measures), width="two", height=2.2)
        names, places = list(self.conditions), np.arange(len(self.conditions))
        for column, (ax, measure) in enumerate(zip(axes, self.measures, strict=True)):
            ours = final.groupby("condition")[measure].agg(["mean", "std"]).loc[names]
            means, deviations = np.array([each[column] for _, each in self.conditions.values()]).T
            above, below = places - 0.12, places + 0.12
            ax.errorbar(
                ours["mean"], above, xerr=ours["std"], fmt="o", color=COLOURS[0], label="huechain"
            )
            ax.errorbar(means, below, xerr=deviations, fmt="x", color="black", label="reference")
            ax.set_yticks(places, names if ax is axes[0] else [])
            ax.set(xlabel=heading(measure).replace(" (", "\n("), ylim=(len(names) - 0.5, -0.5))
        entries = axes[0].get_legend_handles_labels()
        figure.legend(*entries, loc="outside upper center", ncols=2, title="Mean ± sd over runs")
        return figure


SPEAKERS = Reference(
    runs=40,
    measures=("kept", "agreement", "n_terms", "complexity", "success"),
    judged=("kept", "agreement", "n_terms"),
    conditions={
        "the default speaker": (
            {"transmission": {}},
            [(0.229, 0.135), (0.516, 0.066), (9.28, 0.96), (2.170, 0.129), (0.284, 0.021)],
        ),
        "informativeness 1": (
            {"transmission": {"informativeness": 1}},
            [(0.737, 0.064), (0.856, 0.027), (5.20, 0.41), (2.084, 0.080), (0.371, 0.012)],
        ),
        "the same, bottleneck 200": (
            {"transmission": {"informativeness": 1, "bottleneck": 200}},
            [(0.632, 0.041), (0.949, 0.009), (8.00, 0.68), (2.919, 0.107), (0.664, 0.029)],
        ),
        "frequency 1": (
            {"transmission": {"frequency": 1}},
            [(0.244, 0.020), (1, 0), (1, 0), (0, 0), (0.125, 0)],
        ),
    },
)


def _run_stability(runner: StudyRunner) -> Findings:
    config = {
        "replicates": 40 if runner.quick else 400,
        "record": {"measures": ["kept", "success"]},
        "conditions": SPEAKERS.as_conditions(),
    }
    return SPEAKERS.judge(runner.last_generations(config))


STABILITY = Study(
    citation="References from a plain NumPy implementation of the speaker's score.",
    note="The defaults, from English, after 50 generations. The tolerance is 3.5 standard errors "
    "of the difference.",
    run=_run_stability,
    draw=SPEAKERS.draw,
)


PRESSURES = Reference(
    runs=100,
    measures=("complexity", "success", "n_terms", "agreement"),
    judged=("complexity", "success"),
    rising=("complexity", "success"),
    conditions={
        "learning": ({}, [(1.468, 0.135), (0.202, 0.013), (6.02, 0.84), (0.487, 0.074)]),
        "both": (
            {"communication": {"rounds": 3, "games": 20}},
            [(1.889, 0.149), (0.316, 0.031), (7.96, 0.83), (0.497, 0.058)],
        ),
        "communication": (
            {"communication": {"rounds": 1, "games": 20}, "population": {"scheme": "closed"}},
            [(2.304, 0.228), (0.468, 0.062), (10.11, 1.10), (0.535, 0.076)],
        ),
    },
)


def _run_communication(runner: StudyRunner) -> Findings:
    config = {
        "replicates": 40 if runner.quick else 400,
        "generations": 30,
        "space": {"hues": 40},
        "start": {"system": "random"},
        "transmission": {"bottleneck": 20, "invention": 0},
        "record": {"measures": ["success"]},
        "conditions": PRESSURES.as_conditions(),
    }
    return PRESSURES.judge(runner.last_generations(config))


COMMUNICATION = Study(
    citation="The design of Kirby, Tamariz, Cornish & Smith (2015), and of Carlsson, Dubhashi & "
    "Regier (2024).",
    note="The figures are references from a plain NumPy implementation, not theirs. The tolerance "
    "is 3.5 standard errors of the difference.",
    run=_run_communication,
    draw=PRESSURES.draw,
)
