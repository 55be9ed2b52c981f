"""Models against the survey's even-numbered languages, which none of them was fitted to."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from huechain.experiments.analysis.distance import gnids_within
from huechain.experiments.analysis.wording import heading
from huechain.experiments.config.schema import MAX_GENERATIONS
from huechain.experiments.people.answers import NamingSystem
from huechain.experiments.people.controls import gaussian_systems, nearest_optima
from huechain.experiments.people.interviews import interview_control
from huechain.experiments.people.likeness import likeness_of_sets
from huechain.experiments.people.measurer import SystemMeasurer
from huechain.experiments.people.runs import run_systems, spaces_of
from huechain.experiments.people.scorecard import ROWS, scorecard_gaps
from huechain.experiments.people.sources import survey_systems
from huechain.experiments.plots.style import COLOURS, new_figure
from huechain.experiments.readers.wcs import Survey, load_survey
from huechain.experiments.store.results import Results
from huechain.experiments.studies.study import Findings, Row, Study, StudyRunner, below, near
from huechain.learners.arrays import Floats
from huechain.learners.spaces.palette import Palette

SEEDS = (1, 2, 3)
"""No fit used these."""
SCORES = ("energy", "spread", "told_apart")
GAPS = [f"gap_{measure}" for measure in ROWS]
SIX_APART = "W|K|R|Y|G|B"
LANGUAGES, ONE_COPIED, THREE_COPIED = "The odd languages", "One, copied", "Three, copied"
FITTED = "fitted"
INGREDIENTS = {
    "informative speakers": ["transmission.informativeness=0"],
    "the survey's need": ["space.need=uniform", "space.need_smoothing=0"],
    "salient foci": ["learner.background_salience=1"],
    "weights on the axes": ["space.lightness=1", "space.blue_yellow=1"],
    "the hue pull": ["space.hue_pull=0"],
    "lighter warm colours": ["space.warm_lightness=0"],
    "noise": ["noise.colour=0", "noise.word=0"],
    "invention": ["transmission.invention=0"],
    "a drawn sharpness": ["transmission.sharpness=4.1"],
    "a drawn number of words": ["start.n_terms=5"],
    "a drawn need": ["space.need_variation=0"],
}
"""How each is left out of `fitted`. A drawn key is fixed at the middle of its range."""
REFERENCES = {
    LANGUAGES: (0.001, 0.25, 0.47),
    ONE_COPIED: (0.125, 0.0, 0.97),
    THREE_COPIED: (0.039, None, 0.95),
}
"""What separate code gave, in the order of `SCORES`."""
WITHIN = 0.02
"""Each reference's `energy` is judged to within two of its standard errors."""
EARLIER_ENERGY = 0.048
"""What separate code reached with Dowman's learner and drawn settings."""

_Set = tuple[str, str, list[NamingSystem]]
"""Its group in the figure, its name, and its systems."""


def run(runner: StudyRunner) -> Findings:
    wcs = load_survey(runner.wcs)
    even = list(survey_systems(wcs, wcs.choose("wcs:even")).values())
    measurer = SystemMeasurer(wcs.palette, wcs.need, {}, foci=wcs.palette.find_foci("wcs"))
    even_shares, even_cards = [each.shares for each in even], pd.DataFrame(map(measurer.card, even))

    def six_apart(shares: list[Floats]) -> float:
        return [measurer.system_type(each) for each in shares].count(SIX_APART) / len(shares)

    def scores(systems: list[NamingSystem]) -> dict[str, float]:
        """Against the even languages, by the functions that `compare` calls."""
        shares = [system.shares for system in systems]
        gaps = scorecard_gaps(pd.DataFrame(map(measurer.card, systems)), even_cards)["gap"]
        return {
            "n_systems": len(systems),
            **likeness_of_sets(shares, even_shares, wcs.need)._asdict(),
            **dict(zip(GAPS, gaps, strict=True)),
            "largest_gap": gaps.abs().max(),
            "six_apart": six_apart(shares),
            "language_six_apart": six_apart(even_shares),
        }

    each_seed = pd.DataFrame(
        {"group": group, "systems": name} | scores(systems)
        for group, name, systems in all_sets(runner, wcs, SEEDS[: 1 if runner.quick else None])
    )
    data = each_seed.groupby(["group", "systems"], sort=False).mean().reset_index()
    return Findings(judge(data), data)


def all_sets(runner: StudyRunner, wcs: Survey, seeds: Sequence[int]) -> Iterator[_Set]:
    """Every set, interviewed, for each seed. None takes from the even languages but six foci."""
    numbers = wcs.choose("wcs:odd")
    odd, need = list(survey_systems(wcs, numbers).values()), wcs.need_of(numbers)
    real = {
        LANGUAGES: odd,
        THREE_COPIED: _most_typical(odd, need, 3),
        ONE_COPIED: _most_typical(odd, need, 1),
    }
    optima = nearest_optima([language.shares for language in odd], wcs.palette, need)
    for seed in seeds:
        for name, systems in (real | _made_up(optima, wcs.palette, need, seed)).items():
            yield "Controls", name, systems
        for config in (FITTED, "fitted-foci"):
            (systems,) = _evolved(runner, config, seed).values()
            yield "Fitted models", config, systems
        for name, systems in _evolved(runner, "contest-winners", seed).items():
            yield "The contest", name, systems
        for name, changes in INGREDIENTS.items():
            (systems,) = _evolved(runner, FITTED, seed, changes).values()
            yield "Ingredients", f"Without {name}", systems


def _made_up(
    optima: list[Floats], palette: Palette, need: Floats, seed: int
) -> dict[str, list[NamingSystem]]:
    """The interviews of the controls that nobody speaks."""
    size = len(optima)
    made_up = {
        "Information bottleneck optima": optima,
        "Gaussian, by need": gaussian_systems(palette, need, size, seed=seed, by_need=True),
        "Gaussian, at random": gaussian_systems(palette, need, size, seed=seed),
    }
    seeds = itertools.count(seed * len(made_up) * size)
    return {
        name: [interview_control(system, next(seeds)) for system in systems]
        for name, systems in made_up.items()
    }


def _most_typical(languages: list[NamingSystem], need: Floats, count: int) -> list[NamingSystem]:
    """The `count` languages to which the rest are nearest, copied to a set of the same size."""
    gnids = gnids_within([language.shares for language in languages], need)
    choices = itertools.combinations(range(len(languages)), count)
    best = min(choices, key=lambda chosen: gnids[list(chosen)].min(axis=0).sum())
    return [languages[best[place % count]] for place in range(len(languages))]


def _evolved(
    runner: StudyRunner, config: str, seed: int, changes: Sequence[str] = ()
) -> dict[str, list[NamingSystem]]:
    """By condition, the interviews of each run's last generation."""
    overrides = [*changes, f"seed={seed}", f"record.every={MAX_GENERATIONS}"]
    if runner.quick:
        overrides += ["replicates=3", "generations=1"]

    def interviews(results: Results) -> dict[str, list[NamingSystem]]:
        of_run = {run: system for run, _, system in run_systems(results, spaces_of(results))}
        sets = defaultdict(list)
        for run in results.runs.to_dict("records"):
            sets[run.get("condition", config)].append(of_run[run["run"]])
        return sets

    return runner.run(config, interviews, overrides)


def judge(data: pd.DataFrame) -> list[Row]:
    """The study's table, from a row of scores for each set of systems."""
    rows = []
    for found in data.to_dict("records"):
        name = found["systems"]
        references = dict(zip(SCORES, REFERENCES.get(name, [None] * 3), strict=True))
        for score in (*SCORES, "largest_gap", "six_apart"):
            quantity, expected, obtained = f"{name}: {score}", references.get(score), found[score]
            # The reference does not say which three languages it copied.
            if score == "energy" and expected is not None and name != THREE_COPIED:
                rows.append(near(quantity, expected, obtained, WITHIN))
            elif score == "energy" and name == FITTED:
                rows.append(below(quantity, EARLIER_ENERGY, obtained, EARLIER_ENERGY))
            else:
                rows.append(Row(quantity, expected, obtained))
    of_languages = data["language_six_apart"].iloc[0]
    return [*rows, Row("The even languages: six_apart", None, of_languages)]


def draw(data: pd.DataFrame) -> Figure:
    figure, ((energy, spread, card),) = new_figure(
        1, 3, width="two", height=6.2, sharey=True, width_ratios=[3, 2, 5]
    )
    places = np.arange(len(data))
    energy.hlines(places, data["energy_low"], data["energy_high"], color=COLOURS[0])
    energy.plot(data["energy"], places, "o", color=COLOURS[0])
    energy.axvline(0, color="black", linestyle="dashed", linewidth=0.8)
    energy.set_xscale("symlog", linthresh=0.1, linscale=1.5)
    energy.set_xticks([0, 0.05, 0.1, 0.3], ["0", "0.05", "0.1", "0.3"])
    energy.set_xlabel("Energy, with 95% interval\n(logarithmic past 0.1)")
    energy.set_yticks(places, data["systems"])

    spread.barh(places, data["spread"], height=0.5, color="0.7")
    of_languages = data["language_spread"].iloc[0]
    line = spread.axvline(of_languages, color="black", linestyle="dashed", linewidth=0.8)
    spread.set_xlabel("Spread")

    gaps = data[GAPS].to_numpy(dtype=float)
    card.imshow(gaps, cmap="RdBu_r", vmin=-3, vmax=3, aspect="auto")
    for (row, column), gap in np.ndenumerate(gaps):
        ink = "white" if abs(gap) > 2 else "black"
        # A control has no single speakers, and so lacks two of the measures.
        text = "" if np.isnan(gap) else f"{gap:z.1f}".replace("-", "−")
        card.text(column, row, text, ha="center", va="center", fontsize="small", color=ink)
    labels = [heading(measure).split(" (")[0] for measure in ROWS]
    card.set_xticks(range(len(ROWS)), labels, rotation=40, ha="right", rotation_mode="anchor")
    card.set_title("Gap (standard deviations)", fontsize="medium")

    for ax, first in itertools.product(figure.axes, data.drop_duplicates("group").index[1:]):
        ax.axhline(first - 0.5, color="0.4", linewidth=0.6)
    figure.legend([line], ["As the even languages"], loc="outside upper left")
    return figure


STUDY = Study(
    citation="gNID of Zaslavsky et al. (2018); Gaussian control and neural agent of Carlsson, "
    "Dubhashi & Regier (2024); language game of Bleys (2015).",
    note=(
        "Every model and control gives 25 interviews, and is scored against the even languages "
        'under need = "wcs". Each figure is a mean over three seeds. The references used the '
        "published need. An ingredient is left out of `fitted` without fitting the rest again."
    ),
    run=run,
    draw=draw,
)
