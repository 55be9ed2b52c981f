"""Three studies that hold the engine to a separate implementation's runs.

`bottleneck`: the number of terms that each scheme keeps.
`stability`: a speaker who prefers the informative word keeps most of English.
`communication`: learning alone makes languages simple, and communication alone informative.
"""

import itertools
import tomllib
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from huechain.experiments.config.keys import Document, assigned
from huechain.experiments.config.source import show_experiment
from huechain.experiments.plots.style import new_figure
from huechain.experiments.studies.study import (
    Findings,
    Reference,
    Study,
    StudyRunner,
    as_conditions,
    draw_conditions,
    higher,
    near_mean,
    reference_rows,
)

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


SPEAKER_MEASURES = ("kept", "agreement", "n_terms", "complexity", "success")
SPEAKER_RUNS = 40


def _speaker(keys: dict[str, float], *figures: tuple[float, float]) -> Reference:
    return Reference({"transmission": keys}, dict(zip(SPEAKER_MEASURES, figures, strict=True)))


SPEAKERS = {
    "the default speaker": _speaker(
        {}, (0.229, 0.135), (0.516, 0.066), (9.28, 0.96), (2.170, 0.129), (0.284, 0.021)
    ),
    "informativeness 1": _speaker(
        {"informativeness": 1},
        *((0.737, 0.064), (0.856, 0.027), (5.20, 0.41), (2.084, 0.080), (0.371, 0.012)),
    ),
    "the same, bottleneck 200": _speaker(
        {"informativeness": 1, "bottleneck": 200},
        *((0.632, 0.041), (0.949, 0.009), (8.00, 0.68), (2.919, 0.107), (0.664, 0.029)),
    ),
    "frequency 1": _speaker({"frequency": 1}, (0.244, 0.020), (1, 0), (1, 0), (0, 0), (0.125, 0)),
}


def _run_stability(runner: StudyRunner) -> Findings:
    config = {
        "replicates": 40 if runner.quick else 400,
        "record": {"measures": ["kept", "success"]},
        "conditions": as_conditions(SPEAKERS),
    }
    final = runner.last_generations(config)[["condition", "replicate", *SPEAKER_MEASURES]]
    judged = ("kept", "agreement", "n_terms")
    return Findings(reference_rows(final, SPEAKERS, SPEAKER_RUNS, judged), final)


STABILITY = Study(
    citation="References from a plain NumPy implementation of the speaker's score.",
    note="The defaults, from English, after 50 generations. The tolerance is 3.5 standard errors "
    "of the difference.",
    run=_run_stability,
    draw=partial(draw_conditions, references=SPEAKERS),
)


PRESSURE_MEASURES = ("complexity", "success", "n_terms", "agreement")
JUDGED = ("complexity", "success")
PRESSURE_RUNS = 100


def _pressure(keys: dict[str, object], *figures: tuple[float, float]) -> Reference:
    return Reference(keys, dict(zip(PRESSURE_MEASURES, figures, strict=True)))


PRESSURES = {
    "learning": _pressure({}, (1.468, 0.135), (0.202, 0.013), (6.02, 0.84), (0.487, 0.074)),
    "both": _pressure(
        {"communication": {"rounds": 3, "games": 20}},
        *((1.889, 0.149), (0.316, 0.031), (7.96, 0.83), (0.497, 0.058)),
    ),
    "communication": _pressure(
        {"communication": {"rounds": 1, "games": 20}, "population": {"scheme": "closed"}},
        *((2.304, 0.228), (0.468, 0.062), (10.11, 1.10), (0.535, 0.076)),
    ),
}


def _run_communication(runner: StudyRunner) -> Findings:
    config = {
        "replicates": 40 if runner.quick else 400,
        "generations": 30,
        "space": {"hues": 40},
        "start": {"system": "random"},
        "transmission": {"bottleneck": 20, "invention": 0},
        "record": {"measures": ["success"]},
        "conditions": as_conditions(PRESSURES),
    }
    final = runner.last_generations(config)[["condition", "replicate", *PRESSURE_MEASURES]]
    rows = reference_rows(final, PRESSURES, PRESSURE_RUNS, JUDGED)
    for measure in JUDGED:
        values = dict(iter(final.groupby("condition")[measure]))
        for lower, upper in itertools.pairwise(PRESSURES):
            rows.append(higher(f"{measure}: {upper} above {lower}", values[lower], values[upper]))
    return Findings(rows, final)


COMMUNICATION = Study(
    citation="The design of Kirby, Tamariz, Cornish & Smith (2015), and of Carlsson, Dubhashi & "
    "Regier (2024).",
    note="The figures are references from a plain NumPy implementation, not theirs. The tolerance "
    "is 3.5 standard errors of the difference.",
    run=_run_communication,
    draw=partial(draw_conditions, references=PRESSURES),
)
