"""Models against the survey's even-numbered languages, which none of them was fitted to."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from huechain.experiments.analysis.chip_types import ENGLISH_FOCI, system_type
from huechain.experiments.analysis.systems import modal_map
from huechain.experiments.config.schema import MAX_GENERATIONS
from huechain.experiments.config.source import ConfigSource
from huechain.experiments.people.controls import gaussian_systems, nearest_optima
from huechain.experiments.people.likeness import LikenessTarget
from huechain.experiments.people.sources import named_systems
from huechain.experiments.plots.style import COLOURS, new_figure
from huechain.experiments.readers.wcs import Survey, load_survey
from huechain.experiments.store.results import Results
from huechain.experiments.studies import neural, survey
from huechain.experiments.studies.study import Findings, Row, Study, StudyRunner, below, near
from huechain.learners.arrays import Floats

SCORES = ("to_languages", "from_languages", "distance", "told_apart")
COMMONEST_TYPE = "W|K|R|Y|GB"
TYPE_SHARE = f"share of type {COMMONEST_TYPE}"
LANGUAGES, FITTED, FITTED_FOCI = "the odd languages", "fitted", "fitted-foci"
OPTIMA, UNFITTED = "information bottleneck optima", "chains of the study survey"
GAUSSIAN_BY_NEED, GAUSSIAN, NEURAL = "Gaussian, drawn by need", "Gaussian, at random", "neural"
NEURAL_RUNS = 22


class Reference(NamedTuple):
    """What separate code gave for one set of systems, and how ours is judged."""

    scores: tuple[float, float, float, float]
    """In the order of `SCORES`."""
    within: float | None = None
    """How near to the reference every score but `told_apart` must be."""
    distance_below: float | None = None


REFERENCES = {
    LANGUAGES: Reference((0.079, 0.078, 0.078, 0.47), within=0.01),
    FITTED: Reference((0.087, 0.141, 0.114, 1.0), distance_below=0.125),
    FITTED_FOCI: Reference((0.104, 0.170, 0.137, 1.0), distance_below=0.15),
    OPTIMA: Reference((0.146, 0.184, 0.165, 1.0), within=0.04),
    UNFITTED: Reference((0.234, 0.229, 0.232, 0.99), within=0.04),
    GAUSSIAN_BY_NEED: Reference((0.251, 0.214, 0.232, 0.99), within=0.04),
    GAUSSIAN: Reference((0.281, 0.218, 0.250, 0.94), within=0.04),
    NEURAL: Reference((0.214, 0.297, 0.256, 0.91)),
}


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
    """Each set of systems. Only `neural` takes anything from the even languages: its need."""
    odd, need = _languages(wcs, "wcs:odd"), wcs.need_of(wcs.choose("wcs:odd"))
    odd_need = {"name": "odd need", "space": {"need": "wcs:odd", "need_smoothing": 0.05}}
    unfitted = survey.CHAINS | {"replicates": len(odd), "conditions": [odd_need]}
    both_pressures = neural.CHAIN | neural.GAMES | {"replicates": NEURAL_RUNS}
    return {
        LANGUAGES: odd,
        FITTED: _evolved(runner, FITTED),
        FITTED_FOCI: _evolved(runner, FITTED_FOCI),
        OPTIMA: nearest_optima(odd, wcs.palette, need),
        UNFITTED: _evolved(runner, unfitted),
        GAUSSIAN_BY_NEED: gaussian_systems(wcs.palette, need, len(odd), seed=0, by_need=True),
        GAUSSIAN: gaussian_systems(wcs.palette, need, len(odd), seed=0),
        NEURAL: _evolved(runner, both_pressures),
    }


def judge(data: pd.DataFrame) -> list[Row]:
    """The study's table, from a row of scores for each set of systems."""
    rows = []
    for found in data.to_dict("records"):
        reference = REFERENCES[found["systems"]]
        label = f"{found['systems']} ({found['n_systems']})"
        for score, expected in zip(SCORES, reference.scores, strict=True):
            quantity, obtained = f"{label}: {score}", found[score]
            if reference.within and score != "told_apart":
                rows.append(near(quantity, expected, "reference", obtained, reference.within))
            elif reference.distance_below and score == "distance":
                limit = reference.distance_below
                rows.append(below(quantity, expected, "reference", obtained, limit))
            else:
                rows.append(Row(quantity, expected, "reference", obtained))
        rows.append(Row(f"{label}: {TYPE_SHARE}", None, "reference", found["type_share"]))
    of_languages = data["language_type_share"].iloc[0]
    return [*rows, Row(f"the even languages: {TYPE_SHARE}", None, "reference", of_languages)]


def _languages(wcs: Survey, chosen: str) -> list[Floats]:
    return [wcs.languages[number].to_numpy() for number in wcs.choose(chosen)]


def _evolved(runner: StudyRunner, config: ConfigSource) -> list[Floats]:
    """The last generation of each run."""
    overrides = [f"record.every={MAX_GENERATIONS}"]
    if runner.quick:
        overrides += ["replicates=2", "generations=1"]

    def systems_of(results: Results) -> list[Floats]:
        # The need changes no system, but it is logged, so name the one that the study scores under.
        found = named_systems(results, overrides=["space.need=wcs"], wcs=runner.wcs)
        return [named.system for named in found]

    return runner.run(config, systems_of, overrides)


def _type_share(systems: list[Floats], wcs: Survey) -> float:
    foci = [wcs.palette.index(cell) for cell in ENGLISH_FOCI]
    types = [system_type(modal_map(system), foci) for system in systems]
    return types.count(COMMONEST_TYPE) / len(types)


def draw(data: pd.DataFrame) -> Figure:
    figure, ((distance, apart, types),) = new_figure(
        1, 3, width="two", height=3, sharey=True, width_ratios=[2, 1, 1]
    )
    places = np.arange(len(data))
    distance.hlines(places, data["to_languages"], data["from_languages"], color="0.7")
    for column, label, marker, colour in [
        ("to_languages", "To the languages", ">", COLOURS[0]),
        ("from_languages", "From the languages", "<", COLOURS[1]),
        ("distance", "Distance: their mean", "o", "black"),
    ]:
        distance.plot(data[column], places, marker, color=colour, label=label)
    distance.set_yticks(places, data["systems"])
    distance.set(xlabel="gNID to the nearest of the other set", xlim=(0, None))
    distance.invert_yaxis()
    _bars(apart, data["told_apart"], "Told apart", 0.5, "Chance", "dashed")
    of_languages = data["language_type_share"].iloc[0]
    _bars(
        types,
        data["type_share"],
        f"Share {COMMONEST_TYPE}",
        of_languages,
        "The even languages",
        "dotted",
    )
    figure.legend(loc="outside upper center", ncols=5)
    return figure


def _bars(ax: Axes, shares: pd.Series, label: str, line: float, meaning: str, dashes: str) -> None:
    ax.barh(np.arange(len(shares)), shares, height=0.5, color="0.7")
    ax.axvline(line, color="black", linestyle=dashes, linewidth=0.8, label=meaning)
    ax.set(xlabel=label, xlim=(0, 1))
    ax.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])


STUDY = Study(
    citation="gNID of Zaslavsky et al. (2018); Gaussian control and neural agent of Carlsson, "
    "Dubhashi & Regier (2024).",
    note=(
        'Every set is scored against the even languages, under need = "wcs". The references used '
        "the published need, and those of the fitted rows are of a simpler model. Only the fitted "
        "rows were tuned to this score (on the odd languages), so it does not show that their "
        "theory is the better one."
    ),
    run=run,
    draw=draw,
)
