"""Models against the survey's even-numbered languages, which none of them was fitted to."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from huechain.experiments.analysis.distance import gnids_within
from huechain.experiments.analysis.systems import modal_map
from huechain.experiments.analysis.typology import system_type
from huechain.experiments.config.schema import MAX_GENERATIONS
from huechain.experiments.config.source import ConfigSource
from huechain.experiments.people.controls import gaussian_systems, nearest_optima
from huechain.experiments.people.interviews import interview_control
from huechain.experiments.people.likeness import LikenessTarget
from huechain.experiments.people.runs import run_systems, spaces_of
from huechain.experiments.plots.style import COLOURS, new_figure
from huechain.experiments.readers.wcs import Survey, load_survey
from huechain.experiments.store.results import Results
from huechain.experiments.studies import neural, survey
from huechain.experiments.studies.study import Findings, Row, Study, StudyRunner, near
from huechain.learners.arrays import Floats

SCORES = ("energy", "spread", "distance", "told_apart")
COMMONEST_TYPE = "W|K|R|Y|GB"
TYPE_SHARE = f"share of type {COMMONEST_TYPE}"
LANGUAGES, ONE_COPIED, THREE_COPIED = "the odd languages", "one, copied", "three, copied"
FITTED, FITTED_FOCI = "fitted", "fitted-foci"
OPTIMA, UNFITTED = "information bottleneck optima", "chains of the study survey"
GAUSSIAN_BY_NEED, GAUSSIAN, NEURAL = "Gaussian, drawn by need", "Gaussian, at random", "neural"
NEURAL_RUNS = 22
REFERENCES = {
    LANGUAGES: (0.001, 0.25, 0.078, 0.47),
    ONE_COPIED: (0.125, 0.0, 0.113, 0.97),
    THREE_COPIED: (0.039, None, 0.094, 0.95),
    FITTED: (0.072, 0.14, 0.099, 0.97),
}
"""What separate code gave, in the order of `SCORES`."""
WITHIN = 0.02
"""Each reference's `energy` is judged to within two of its standard errors."""


def run(runner: StudyRunner) -> Findings:
    wcs = load_survey(runner.wcs)
    even = _languages(wcs, "wcs:even")
    target = LikenessTarget(even, wcs.need)
    data = pd.DataFrame(
        {"systems": name, "n_systems": len(systems), "n_languages": len(even)}
        | target.score(systems)._asdict()
        | {"type_share": _type_share(systems, wcs), "language_type_share": _type_share(even, wcs)}
        for name, systems in systems_by_name(runner, wcs).items()
    )
    return Findings(judge(data), data)


def systems_by_name(runner: StudyRunner, wcs: Survey) -> dict[str, list[Floats]]:
    """Each set, interviewed. Only `neural` takes anything from the even languages: its need."""
    odd, need = _languages(wcs, "wcs:odd"), wcs.need_of(wcs.choose("wcs:odd"))
    odd_need = {"name": "odd need", "space": {"need": "wcs:odd", "need_smoothing": 0.05}}
    unfitted = survey.CHAINS | {"replicates": len(odd), "conditions": [odd_need]}
    both_pressures = neural.CHAIN | neural.GAMES | {"replicates": NEURAL_RUNS}
    by_need = gaussian_systems(wcs.palette, need, len(odd), seed=0, by_need=True)
    return {
        LANGUAGES: odd,
        ONE_COPIED: _most_typical(odd, need, 1),
        THREE_COPIED: _most_typical(odd, need, 3),
        FITTED: _evolved(runner, FITTED),
        FITTED_FOCI: _evolved(runner, FITTED_FOCI),
        OPTIMA: _interviewed(nearest_optima(odd, wcs.palette, need)),
        UNFITTED: _evolved(runner, unfitted),
        GAUSSIAN_BY_NEED: _interviewed(by_need),
        GAUSSIAN: _interviewed(gaussian_systems(wcs.palette, need, len(odd), seed=0)),
        NEURAL: _evolved(runner, both_pressures),
    }


def judge(data: pd.DataFrame) -> list[Row]:
    """The study's table, from a row of scores for each set of systems."""
    rows = []
    for found in data.to_dict("records"):
        name = found["systems"]
        label = f"{name} ({found['n_systems']})"
        for score, expected in zip(SCORES, REFERENCES.get(name, [None] * 4), strict=True):
            quantity, obtained = f"{label}: {score}", found[score]
            # The reference does not say which three languages it copied.
            if score == "energy" and expected is not None and name != THREE_COPIED:
                rows.append(near(quantity, expected, "reference", obtained, WITHIN))
            else:
                rows.append(Row(quantity, expected, "reference", obtained))
        rows.append(Row(f"{label}: {TYPE_SHARE}", None, "reference", found["type_share"]))
    of_languages = data["language_type_share"].iloc[0]
    return [*rows, Row(f"the even languages: {TYPE_SHARE}", None, "reference", of_languages)]


def _languages(wcs: Survey, chosen: str) -> list[Floats]:
    return [wcs.languages[number].to_numpy() for number in wcs.choose(chosen)]


def _most_typical(languages: list[Floats], need: Floats, count: int) -> list[Floats]:
    """The `count` languages to which the rest are nearest, copied to a set of the same size."""
    gnids = gnids_within(languages, need)
    choices = itertools.combinations(range(len(languages)), count)
    best = min(choices, key=lambda chosen: gnids[list(chosen)].min(axis=0).sum())
    return [languages[best[place % count]] for place in range(len(languages))]


def _interviewed(systems: list[Floats]) -> list[Floats]:
    return [interview_control(system, seed).shares for seed, system in enumerate(systems)]


def _evolved(runner: StudyRunner, config: ConfigSource) -> list[Floats]:
    """The interviews of each run's last generation."""
    overrides = [f"record.every={MAX_GENERATIONS}"]
    if runner.quick:
        overrides += ["replicates=2", "generations=1"]

    def systems_of(results: Results) -> list[Floats]:
        return [system.shares for *_, system in run_systems(results, spaces_of(results))]

    return runner.run(config, systems_of, overrides)


def _type_share(systems: list[Floats], wcs: Survey) -> float:
    foci = wcs.palette.find_foci("wcs")
    assert foci is not None
    types = [system_type(modal_map(system), foci) for system in systems]
    return types.count(COMMONEST_TYPE) / len(types)


def draw(data: pd.DataFrame) -> Figure:
    figure, ((energy, *others),) = new_figure(
        1, 4, width="two", height=3, sharey=True, width_ratios=[2, 1, 1, 1]
    )
    places, first = np.arange(len(data)), data.iloc[0]
    energy.hlines(places, data["energy_low"], data["energy_high"], color=COLOURS[0])
    energy.plot(data["energy"], places, "o", color=COLOURS[0])
    energy.axvline(0, color="black", linestyle="dashed", linewidth=0.8)
    energy.set_yticks(places, [name[0].upper() + name[1:] for name in data["systems"]])
    energy.set_xlabel("Energy, with its 95% interval")
    energy.invert_yaxis()
    panels = [
        ("spread", "Spread", first["language_spread"]),
        ("told_apart", "Told apart", 0.5),
        ("type_share", f"Share {COMMONEST_TYPE}", first["language_type_share"]),
    ]
    for ax, (column, label, of_languages) in zip(others, panels, strict=True):
        ax.barh(places, data[column], height=0.5, color="0.7")
        line = ax.axvline(of_languages, color="black", linestyle="dashed", linewidth=0.8)
        ax.set_xlabel(label)
    figure.legend([line], ["As the even languages"], loc="outside upper center")
    return figure


STUDY = Study(
    citation="gNID of Zaslavsky et al. (2018); Gaussian control and neural agent of Carlsson, "
    "Dubhashi & Regier (2024).",
    note=(
        "Every model and control gives 25 interviews, and is scored against the even languages "
        'under need = "wcs". The references used the published need. Only the fitted rows were '
        "tuned (on the odd languages), so the table does not show that their theory is the better."
    ),
    run=run,
    draw=draw,
)
