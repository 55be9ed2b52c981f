"""A folder's figures that set runs on the survey's chips beside its languages."""

import math
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from huechain.experiments.analysis.efficiency import accuracy, complexity, gaussian_meanings
from huechain.experiments.analysis.intervals import mean_intervals
from huechain.experiments.analysis.systems import count_modal_terms
from huechain.experiments.errors import InputWarning, counted, listing
from huechain.experiments.people.answers import NamingSystem
from huechain.experiments.people.best_examples import best_examples
from huechain.experiments.people.interviews import SURVEY_SPEAKERS
from huechain.experiments.people.measurer import SystemMeasurer
from huechain.experiments.people.runs import note_on_interviews, run_systems
from huechain.experiments.people.scorecard import scorecard_gaps
from huechain.experiments.people.sources import survey_systems
from huechain.experiments.plots.experiment import (
    Condition,
    PooledSeries,
    Setting,
    StoredExperiment,
    language_name,
    run_count,
    sample,
    sample_note,
)
from huechain.experiments.plots.lettering import wrapped
from huechain.experiments.plots.maps import draw_mode_map, map_inches
from huechain.experiments.plots.measure_figures import line_figures
from huechain.experiments.plots.modal_maps import ModalMaps, places
from huechain.experiments.plots.panels import (
    Drawn,
    callout_inches,
    lay_out,
    legend_on_top,
    panels,
    share_labels,
    sheets,
)
from huechain.experiments.plots.style import INCHES, Width
from huechain.experiments.plots.survey import best_examples_plot, efficiency_plot, scorecard_plot
from huechain.experiments.readers.wcs import Survey, SurveyMissingError
from huechain.experiments.store.systems import shown_colours

_MOST_CONDITIONS, _MOST_PATHS, _MOST_RUNS, _MOST_GENERATIONS = 6, 20, 100, 30
_SERIES = "condition"


class _Ends(NamedTuple):
    """A condition, and the last system of each of its first runs in which somebody had a word."""

    condition: Condition
    systems: dict[str, NamingSystem]


def survey_figures(experiment: StoredExperiment, width: Width) -> Iterator[Drawn]:
    """Runs are interviewed, and measured under the survey's need, as `compare` does by default."""
    conditions = [each for each in experiment.keeping("naming") if each.space.is_survey]
    if not conditions or not (survey := experiment.survey):
        return
    results, shown = experiment.results, sample(conditions, _MOST_CONDITIONS)
    if len({chips.tobytes() for chips in shown_colours(results).values()}) > 1:
        experiment.skip(
            "The figures beside the survey's languages are left out, since the participants did "
            "not all see the same chips."
        )
        return
    spaces = {run: each.space for each in shown for run in each.runs[:_MOST_RUNS]}
    last = {run: system for run, _, system in run_systems(results, spaces) if system.terms}
    ends = [_Ends(each, {run: last[run] for run in each.runs if run in last}) for each in shown]
    ends = [each for each in ends if each.systems]
    if not ends:
        return
    measurer = experiment.measurer(next(iter(last.values())).colours)
    note = f"{note_on_interviews(results)} Systems are measured under the survey's need."
    if any(each.settings.population.groups for each in shown):
        frozen = any(group.frozen for each in shown for group in each.settings.population.groups)
        note += f" A run's groups are pooled{', less those that are frozen' if frozen else ''}."
    note += sample_note(len(shown), len(conditions), "conditions")
    languages = survey_systems(survey, survey.languages).values()
    cards = pd.DataFrame([measurer.card(each.on(measurer.shown)) for each in languages])
    yield _plane(experiment, ends, measurer, cards, width, note)
    yield _scorecard(ends, measurer, cards, width, note)
    yield from _nearest_languages(ends, measurer, survey, width, note)
    yield from _best_examples(experiment, conditions, survey, width)
    if fixed := [
        each.condition for each in ends if each.condition.settings.transmission.fixed_terms
    ]:
        yield from _distances(experiment, fixed, measurer, width, note)


def _histories(
    experiment: StoredExperiment, conditions: list[Condition], most_runs: int
) -> Iterator[tuple[Condition, str, int, NamingSystem]]:
    """The systems of each condition's first runs at some generations, in no set order."""
    results = experiment.results
    owners = {run: each for each in conditions for run in each.runs[:most_runs]}
    wanted = {
        run: experiment.generations(each, run, _MOST_GENERATIONS) for run, each in owners.items()
    }
    named = results.read("naming", runs=list(owners), columns=["generation"])["generation"].unique()
    generations = np.intersect1d(np.concatenate(list(wanted.values())), named).tolist()
    if not generations:
        return
    spaces = {run: each.space for run, each in owners.items()}
    # Runs may differ in length, which `compare` would warn of.
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        for run, generation, system in run_systems(results, spaces, generations):
            if system.terms and generation in wanted[run]:
                yield owners[run], run, generation, system


def _series(condition: Condition) -> Setting:
    """A column and a value for a legend. A lone swept key keeps its look of the other figures."""
    return condition.values if len(condition.values) == 1 else {_SERIES: condition.title}


def _hue(condition: Condition) -> str | None:
    return next(iter(_series(condition))) if condition.values else None


def _plane(
    experiment: StoredExperiment,
    ends: list[_Ends],
    measurer: SystemMeasurer,
    languages: pd.DataFrame,
    width: Width,
    note: str,
) -> Drawn:
    """Each run's path on the plane of complexity and accuracy."""
    conditions, meanings = [each.condition for each in ends], gaussian_meanings(measurer.palette)
    rows = [
        _series(condition)
        | {
            "run": run,
            "generation": generation,
            "complexity": complexity(system.shares, measurer.need),
            "accuracy": accuracy(system.shares, measurer.need, meanings),
        }
        for condition, run, generation, system in _histories(experiment, conditions, _MOST_PATHS)
    ]
    # The order of the rows decides that of the legend.
    runs_in_order = pd.DataFrame({"run": [run for each in conditions for run in each.runs]})
    paths = runs_in_order.merge(pd.DataFrame(rows))
    figure, (ax,) = panels([""], 1, width, 3.4 if width == "two" else 2.5)
    hue = _hue(conditions[0])
    efficiency_plot(paths, frontier=measurer.frontier, languages=languages, hue=hue, ax=ax)
    legend_on_top(figure)
    runs = run_count(min(_MOST_PATHS, len(each.runs)) for each in conditions)
    caption = (
        "Complexity and accuracy, with the frontier and the languages of the World Color Survey. "
        f"It shows {runs} of each condition, at up to {_MOST_GENERATIONS + 1} generations, "
        f"each as a thin line that ends at its marker.{note}"
    )
    return Drawn("efficiency", figure, caption)


def _scorecard(
    ends: list[_Ends], measurer: SystemMeasurer, languages: pd.DataFrame, width: Width, note: str
) -> Drawn:
    table = pd.concat(
        scorecard_gaps(pd.DataFrame(map(measurer.card, systems.values())), languages).assign(
            **_series(condition)
        )
        for condition, systems in ends
    )
    row_inches = max(0.32, 0.075 * len(ends))
    figure, (ax,) = panels([""], 1, width, 0.6 + row_inches * table["measure"].nunique())
    scorecard_plot(table, hue=_hue(ends[0].condition), ax=ax)
    legend_on_top(figure)
    caption = (
        f"The scorecard of the last generation: how far the mean over "
        f"{run_count(len(each.systems) for each in ends)} of each condition is from that of "
        f"{counted(len(languages), 'language')} of the World Color Survey, in their standard "
        f"deviations. Bars are 95% jackknife intervals over both sets.{note}"
    )
    return Drawn("scorecard", figure, caption)


def _nearest_languages(
    ends: list[_Ends], measurer: SystemMeasurer, survey: Survey, width: Width, note: str
) -> Iterator[Drawn]:
    shown = []
    for condition, systems in ends:
        system = systems.get(condition.runs[0])
        if system and (nearest := measurer.nearest(system.shares))["nearest_language"] is not None:
            number = int(nearest["nearest_language"] or 0)
            title = f"{language_name(survey, number)}, at gNID {nearest['gnid']:.2f}"
            ours = ModalMaps.of_system(survey.palette, system.colours, system.shares, system.terms)
            theirs = ModalMaps.of_language(survey, number)
            shown += [(condition.title or "Evolved", ours), (title, theirs)]
    if not shown:
        return
    columns = 2 if width == "two" else 1
    height = 0.2 + map_inches(survey.palette, INCHES[width] / columns)
    height += max(callout_inches(maps.terms) for _, maps in shown)
    for name, part in sheets("nearest_languages", shown, 2, height * 2 / columns):
        figure, axes = panels([title for title, _ in part], columns, width, height)
        for ax, (_, maps) in zip(axes, part, strict=True):
            draw_mode_map(ax, maps, 0)
        share_labels(figure)
        caption = (
            f"The last modal map of {counted(len(part) // 2, 'run')}, each condition's first, and "
            "then that of the survey's language that is nearest to it by gNID. Each term is "
            f"painted as its most central chip.{note}"
        )
        yield Drawn(name, figure, caption)


def _best_examples(
    experiment: StoredExperiment, conditions: list[Condition], survey: Survey, width: Width
) -> Iterator[Drawn]:
    """The histogram of each series of runs, after that of the survey."""
    results, palette = experiment.results, survey.palette
    if "adults" not in results.tables:
        if not results.answered:
            experiment.skip("The best examples are left out, since these runs did not keep them.")
        return
    if palette.layout.form != "grid":
        return
    series = PooledSeries(conditions)
    chosen, note = series.rows(best_examples(results)), series.note
    chips = {title: rows["colour"] for title, rows in chosen.groupby("series", sort=False)}
    if not chips:
        return
    try:
        shown = [("The survey's speakers", survey.best_examples["chip"]), *chips.items()]
        note = f" The survey's speakers could choose several chips for a word.{note}"
    except SurveyMissingError as error:
        shown = list(chips.items())
        experiment.skip(
            "The survey's best examples are left out, since this copy lacks them.", error
        )
    columns = 2 if width == "two" and len(shown) > 3 else 1
    height = 0.3 + map_inches(palette, INCHES[width] / columns - 1)
    figure, axes = panels([title for title, _ in shown], columns, width, height)
    for ax, (_, labels) in zip(axes, shown, strict=True):
        cells = np.take(palette.cells, places(labels, palette))
        best_examples_plot(pd.DataFrame({"cell": cells}), ax=ax)
    figure.set_figheight(figure.get_figheight() + 0.15 * math.ceil(len(shown) / columns))
    runs = run_count(chosen.groupby("series")["run"].nunique())
    caption = (
        f"How often each chip is a word's best example, in the last generation of {runs} in each "
        f"panel. Each of a run's {SURVEY_SPEAKERS} speakers chooses the peak of each word's "
        f"membership. Each scale ends at the highest count among the hues.{note}"
    )
    yield Drawn("best_examples", figure, caption)


def _distances(
    experiment: StoredExperiment,
    conditions: list[Condition],
    measurer: SystemMeasurer,
    width: Width,
    note: str,
) -> Iterator[Drawn]:
    """The mean distance from each generation to the languages that have as many terms."""
    found = [
        (condition, run, generation, system.shares)
        for condition, run, generation, system in _histories(experiment, conditions, _MOST_RUNS)
    ]
    # Fixed terms are the start's, even if one of them is later nowhere the commonest.
    rows, first_sizes = [], dict[str, int]()
    for condition, run, generation, shares in sorted(found, key=lambda each: each[2]):
        size, pairs = first_sizes.setdefault(run, count_modal_terms(shares)), measurer.pair(shares)
        alike = pairs["language_terms"] == size
        origin = {**condition.values, "run": run, "generation": generation, "size": size}
        means = {
            name: pd.Series(pairs[name][alike]).mean() for name in ("vi", "gnid") if alike.any()
        }
        rows.append(origin | {"languages": alike.sum()} | means)
    measures = pd.DataFrame(rows)
    counts = measures.groupby("size")["languages"].first()
    keys = list(conditions[0].values)
    if not counts.any():
        experiment.skip(
            "The distance to the survey is left out, since no language has "
            f"{listing(counts.index)} terms."
        )
        return
    compared = measures[measures["languages"] > 0]
    values = pd.DataFrame([each.values for each in conditions])
    drawn_values = values.merge(compared[keys].drop_duplicates()) if keys else values
    layout = lay_out(drawn_values, [(_MOST_CONDITIONS, _MOST_CONDITIONS)])
    intervals = mean_intervals(compared, [*keys, "generation"], ["vi", "gnid"])
    sizes = listing((f"{count} with {size}" for size, count in counts.items()), most=20)
    when = (
        ", from each generation to the survey's languages that have as many modal terms as the run "
        "began with"
    )
    note = f" The survey has {sizes}. At most {_MOST_RUNS} runs of a condition are used.{note}"
    heading = "Mean distance to the survey's languages with as many terms."
    if not counts.all():
        heading += f" None has {listing(counts.index[counts == 0])} terms."
    name = "distance_to_survey"
    for drawn in line_figures(name, intervals, "generation", layout, width, when, note):
        drawn.figure.supxlabel(wrapped(heading, INCHES[width] * 70))
        drawn.figure.set_figheight(drawn.figure.get_figheight() + 0.3)
        yield drawn
