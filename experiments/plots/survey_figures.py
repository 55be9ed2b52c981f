"""A folder's figures that set runs on the survey's chips beside its languages."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from huechain.experiments.analysis.intervals import mean_intervals
from huechain.experiments.analysis.systems import count_modal_terms
from huechain.experiments.errors import counted, listing
from huechain.experiments.people.measurer import SystemMeasurer
from huechain.experiments.plots.experiment import (
    Condition,
    StoredExperiment,
    run_count,
    sample,
    sample_note,
)
from huechain.experiments.plots.languages import (
    Measurers,
    language_maps,
    language_name,
    system_maps,
)
from huechain.experiments.plots.legends import levels_of, looks_of
from huechain.experiments.plots.lettering import wrapped
from huechain.experiments.plots.maps import draw_mode_map
from huechain.experiments.plots.measure_figures import line_figures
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
from huechain.experiments.plots.survey import draw_plane
from huechain.experiments.readers.wcs import Survey
from huechain.experiments.store.systems import stored_systems
from huechain.learners.arrays import Floats

_MOST_CONDITIONS, _MOST_PATHS = 6, 20
MOST_RUNS, MOST_GENERATIONS = 100, 30


class Chains(NamedTuple):
    """One condition's runs, with a row of `measures` for each run and generation."""

    condition: Condition
    measurer: SystemMeasurer
    measures: pd.DataFrame
    """`vi` and `gnid` are means over the `languages` that have the run's first `size`."""
    last: tuple[Floats, list[str]] | None
    """The first run's last system and its terms, unless nobody had a word."""


def survey_figures(experiment: StoredExperiment, width: Width) -> Iterator[Drawn]:
    """The efficiency plane, the nearest languages and, with fixed terms, the distance to them."""
    conditions = [each for each in experiment.keeping("naming") if each.space.is_survey]
    if not conditions or not (survey := experiment.survey):
        return
    shown = sample(conditions, _MOST_CONDITIONS)
    measurers = Measurers(experiment.results, survey)
    if measurers.chips_vary:
        experiment.skip(
            "The figures beside the survey's languages are left out, since the participants did "
            "not all see the same chips."
        )
        return
    chains = []
    for condition in shown:
        run = condition.runs[0]
        measurer = measurers.of(condition, run, experiment.generations(condition, run, 1)[-1])
        chains.append(measure_chains(experiment, condition, measurer))
    note = " Each condition is measured under the need of its last generation."
    if any(each.settings.population.groups for each in shown):
        note += " A run's groups are pooled."
    note += sample_note(len(shown), len(conditions), "conditions")
    if chains := [each for each in chains if len(each.measures)]:
        yield _planes(chains, width, note)
        yield from _nearest_languages(chains, survey, width, note)
    if fixed := [each for each in chains if each.condition.settings.transmission.fixed_terms]:
        yield from _distances(experiment, fixed, width, note)


def _planes(chains: list[Chains], width: Width, note: str) -> Drawn:
    """Complexity against accuracy. A frontier belongs to one need, so each need has a panel."""
    names = pd.Series([each.condition.title or "Evolved" for each in chains])
    # With one swept key, each condition keeps the look that it has in the other figures.
    values = pd.DataFrame([each.condition.values for each in chains])
    levels = values.iloc[:, 0] if values.shape[1] == 1 else names
    looks = dict(zip(names, map(looks_of(levels_of(levels)).__getitem__, levels), strict=True))
    by_need: dict[SystemMeasurer, dict[str, pd.DataFrame]] = {}
    for each, title in zip(chains, looks, strict=True):
        paths = each.measures[each.measures["run"].isin(each.condition.runs[:_MOST_PATHS])]
        by_need.setdefault(each.measurer, {})[title] = paths.assign(series=title)
    titles = ["\n".join(each) if len(by_need) > 1 else "" for each in by_need.values()]
    height = 3.4 if len(titles) == 1 and width == "two" else 2.5
    figure, axes = panels(titles, 2 if width == "two" else 1, width, height)
    for ax, (measurer, series) in zip(axes, by_need.items(), strict=True):
        own = {title: looks[title] for title in series}
        draw_plane(
            ax,
            pd.concat(series.values()),
            measurer.frontier,
            measurer.measure_languages(),
            "series",
            own,
        )
    legend_on_top(figure)
    runs = run_count(min(_MOST_PATHS, len(each.condition.runs)) for each in chains)
    caption = (
        "Complexity and accuracy, with the frontier and the languages of the World Color Survey. "
        f"It shows {runs} of each condition, at up to {MOST_GENERATIONS + 1} generations, "
        f"each as a thin line that ends at its marker.{note}"
    )
    return Drawn("efficiency", figure, caption)


def _nearest_languages(
    chains: list[Chains], survey: Survey, width: Width, note: str
) -> Iterator[Drawn]:
    shown = []
    for condition, measurer, _, last in chains:
        if last and (measures := measurer.measure(last[0]))["nearest_language"] is not None:
            number = int(measures["nearest_language"] or 0)
            title = f"{language_name(survey, number)}, at gNID {measures['gnid']:.2f}"
            shown += [
                (
                    condition.title or "Evolved",
                    system_maps(survey.palette, measurer.palette, *last),
                ),
                (title, language_maps(survey, number)),
            ]
    if not shown:
        return
    columns = 2 if width == "two" else 1
    height = (
        0.2 + INCHES[width] / columns / 4 + max(callout_inches(maps.terms) for _, maps in shown)
    )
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


def _distances(
    experiment: StoredExperiment, chains: list[Chains], width: Width, note: str
) -> Iterator[Drawn]:
    measures = pd.concat([each.measures for each in chains], ignore_index=True)
    counts = measures.groupby("size")["languages"].first()
    keys = list(chains[0].condition.values)
    if not counts.any():
        experiment.skip(
            "The distance to the survey is left out, since no language has "
            f"{listing(counts.index)} terms."
        )
        return
    compared = measures[measures["languages"] > 0]
    layout = lay_out(compared[keys], [(_MOST_CONDITIONS, _MOST_CONDITIONS)])
    intervals = mean_intervals(compared, [*keys, "generation"], ["vi", "gnid"])
    sizes = listing((f"{count} with {size}" for size, count in counts.items()), most=20)
    when = (
        ", from each generation to the survey's languages that have as many modal terms as the run "
        "began with"
    )
    note = f" The survey has {sizes}. At most {MOST_RUNS} runs of a condition are used.{note}"
    heading = "Mean distance to the survey's languages with as many terms."
    if not counts.all():
        heading += f" None has {listing(counts.index[counts == 0])} terms."
    name = "distance_to_survey"
    for drawn in line_figures(name, intervals, "generation", layout, width, when, note):
        drawn.figure.supxlabel(wrapped(heading, INCHES[width] * 70))
        drawn.figure.set_figheight(drawn.figure.get_figheight() + 0.3)
        yield drawn


def measure_chains(
    experiment: StoredExperiment, condition: Condition, measurer: SystemMeasurer
) -> Chains:
    """Measure a condition's first runs, at some of their generations."""
    runs, results = condition.runs[:MOST_RUNS], experiment.results
    named = results.read("naming", runs=runs, columns=["generation"])["generation"].unique()
    generations = np.intersect1d(condition.generations(MOST_GENERATIONS), named).tolist()
    end = experiment.generations(condition, runs[0], 1)[-1]
    spaces = dict.fromkeys(runs, condition.space)
    systems = stored_systems(results, spaces, generations) if generations else ()
    rows, last = [], None
    sizes: dict[str, int] = {}
    for run, generation, on_all_chips, terms in systems:
        if not terms:
            continue
        system = on_all_chips[measurer.shown]
        # Fixed terms are the start's, even if one of them is later nowhere the commonest.
        size = sizes.setdefault(run, count_modal_terms(system))
        pairs = pd.DataFrame(measurer.pair(system))
        alike = pairs.loc[pairs["language_terms"] == size, ["vi", "gnid"]]
        origin = {**condition.values, "run": run, "generation": generation, "size": size}
        distances = {"languages": len(alike), **alike.mean()}
        rows.append(origin | measurer.measure(system) | distances)
        if (run, generation) == (runs[0], end):
            last = system, terms
    return Chains(condition, measurer, pd.DataFrame(rows), last)
