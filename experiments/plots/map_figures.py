"""A folder's figures of single runs: modal maps, the founders' words, and one agent's terms."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch

from huechain.experiments.analysis.catalogue import ALWAYS
from huechain.experiments.analysis.intervals import mean_intervals
from huechain.experiments.analysis.wording import heading
from huechain.experiments.errors import counted
from huechain.experiments.plots.experiment import (
    Condition,
    RunMaps,
    Setting,
    StoredExperiment,
    evenly,
    matching,
    measure_names,
    run_count,
    sample,
    sample_note,
    title_of,
)
from huechain.experiments.plots.legends import (
    is_numeric,
    labelled_legend,
    level_names,
    share_legend,
)
from huechain.experiments.plots.lettering import callout_points, points, with_unit, wrapped
from huechain.experiments.plots.maps import (
    NEWCOMER,
    draw_lineage,
    draw_mode_map,
    founders_paint,
    map_inches,
    name_inches,
)
from huechain.experiments.plots.measures import draw_intervals
from huechain.experiments.plots.membership import is_contoured, membership_figure
from huechain.experiments.plots.modal_maps import has_grid, is_line
from huechain.experiments.plots.panels import (
    Drawn,
    Layout,
    callout_inches,
    columns_for,
    file_name,
    lay_out,
    panels,
    share_labels,
    sheets,
)
from huechain.experiments.plots.style import INCHES, Width, blank_figure
from huechain.experiments.store.results import ReplayError
from huechain.learners.spaces.space import Space

if TYPE_CHECKING:
    from huechain.simulation.model import ColourModel

_MOST_LINEAGES, _MOST_MAPPED, _MOST_GENERATIONS = 12, 6, 200
_DATA_TO_LABELS = 1.6
"""How much taller a lineage is than the labels above and below it."""
_COLUMNS = {"one": 2, "two": 4}
_MOST_ROWS, _MOST_FOUNDERS = 3, 12
_ROW_INCHES, _MEANS_INCHES = 1.55, 2.2


def map_figures(experiment: StoredExperiment, width: Width) -> Iterator[Drawn]:
    """Mode maps for the conditions whose space is a grid, and lineages for the others."""
    conditions = experiment.with_maps()
    if others := [each for each in conditions if not has_grid(each.space)]:
        yield from _lineages(*_first_runs(experiment, others, _MOST_LINEAGES), width)
    if gridded := [each for each in conditions if has_grid(each.space)]:
        yield from _mode_maps(*_first_runs(experiment, gridded, _MOST_MAPPED), width)


def _first_runs(
    experiment: StoredExperiment, conditions: Sequence[Condition], most: int
) -> tuple[list[RunMaps], str]:
    """At most so many maps, of some conditions' first runs, and what the caption says of them."""

    def speakers(condition: Condition) -> list[str | None]:
        # Groups are drawn apart, since their common modal map would hide one of them.
        kept = experiment.speakers(condition)
        return [group for group in kept if group is not None] or [None]

    shown = sample(conditions, max(1, most // max(len(speakers(each)) for each in conditions)))
    found = [
        maps
        for each in shown
        for maps in experiment.maps(each, each.runs[0], speakers(each), _MOST_GENERATIONS)
    ]
    note = _paint_note(found) + sample_note(len(shown), len(conditions), "conditions")
    if len(found) > most:
        note += f" Only the first {most} groups are shown."
    return found[:most], note


def _paint_note(found: Sequence[RunMaps]) -> str:
    central = "the most central colour that it names in that panel"
    known = {each.has_prototypes for each in found if each.maps.space.has_colours}
    sentences = []
    if known == {True, False}:
        sentences.append(
            f"Each term is painted as its prototype or, in a group or without `terms`, {central}."
        )
    elif known:
        sentences.append(
            f"Each term is painted as {'its prototype' if True in known else central}."
        )
    if nouns := _nouns(each.maps.space for each in found if not each.maps.space.has_colours):
        sentences.append(f"The space gives no {nouns} a colour, so paint only tells terms apart.")
    return " ".join(sentences)


def _nouns(spaces: Iterable[Space]) -> str:
    """Such as `hue`, or `hue or object`."""
    return " or ".join(dict.fromkeys(space.noun for space in spaces))


def _opening(part: Sequence[RunMaps]) -> str:
    colour = _nouns(each.maps.space for each in part)
    runs = counted(len({each.run for each in part}), "run")
    return (
        f"The modal map, which is the word that most speakers use for each {colour}, in {runs}: "
        "each condition's first."
    )


def _lineages(found: list[RunMaps], note: str, width: Width) -> Iterator[Drawn]:
    above, below = ([_names(each, row) for each in found] for row in (0, -1))
    columns = min(len(found), columns_for(max(map(len, above + below)), width))
    if len({each.group for each in found}) == 2 or len(found) == 4:
        columns = min(columns, 2)
    room = (INCHES[width] / columns - 0.6) * 72
    labels = sum(max(callout_points(names, room) for names in edge) for edge in (above, below)) / 72
    # The ticks below a panel, and its title.
    labels += 0.45 if any(each.maps.space.unique_hues for each in found) else 0.3
    labels += max(name_inches(each.maps.space) for each in found)
    title = 0.15 * max(len(each.condition.values) + (each.group is not None) for each in found)
    height = labels + max(2.4 if len(found) == 1 else 1.3, _DATA_TO_LABELS * (labels + title))
    note = f"The first generation's terms are named above, and the last one's below. {note}"
    if any((np.diff(each.maps.generations) > 1).any() for each in found):
        note += " Only some generations are drawn, each as one row."
    for name, part in sheets("lineages", found, columns, height):
        figure, axes = panels([each.title for each in part], columns, width, height)
        for ax, each in zip(axes, part, strict=True):
            draw_lineage(ax, each.maps)
        share_labels(figure)
        yield Drawn(name, figure, f"{_opening(part)} {note}")


def _mode_maps(found: list[RunMaps], note: str, width: Width) -> Iterator[Drawn]:
    shown = [(each, row) for each in found for row in evenly(range(len(each.maps.generations)), 3)]
    names = [_names(each, row) for each, row in shown]
    columns = min(len(shown), columns_for(max(map(len, names)), width))
    if columns < 3:
        shown = [(each, row) for each, row in shown if row in (0, len(each.maps.generations) - 1)]
    height = max(map_inches(each.maps.space, INCHES[width] / columns) for each in found)
    height += 0.2 + max(map(callout_inches, names))
    for name, part in sheets("mode_maps", shown, columns, height):
        titles = [
            f"{each.title}\nGeneration: {each.maps.generations[row]}".strip() for each, row in part
        ]
        figure, axes = panels(titles, columns, width, height)
        for ax, (each, row) in zip(axes, part, strict=True):
            draw_mode_map(ax, each.maps, row)
        share_labels(figure)
        yield Drawn(name, figure, f"{_opening([each for each, _ in part])} {note}")


def _names(run: RunMaps, row: int) -> list[str]:
    return [run.maps.terms[term] for term in run.maps.widest_first(row)]


def inheritance_figures(experiment: StoredExperiment, width: Width) -> Iterator[Drawn]:
    """A grid of lineages in the founders' colours, above the means of a few measures."""
    conditions = [
        each
        for each in experiment.keeping("naming")
        if not has_grid(each.space) and "kept" in each.settings.record.measures
    ]
    if not conditions:
        return
    most = _COLUMNS[width]
    layout = lay_out(
        pd.DataFrame([each.values for each in conditions]), [(most, most), (_MOST_ROWS, _MOST_ROWS)]
    )
    layout = layout._replace(facets=layout.facets[:1])
    runs = [
        next(experiment.maps(each, each.runs[0], [None], _MOST_GENERATIONS))
        for each in conditions
        if layout.shows(each.values)
    ]
    if not any(founders_paint(run.maps) for run in runs):
        return
    columns, rows = _headings(layout)
    heights = [0.85 + _ROW_INCHES * len(rows)]
    if layout.levels and all(experiment.holds(run.condition, "generations") for run in runs):
        across = next(iter(layout.levels.values()))
        heights.append(_MEANS_INCHES + (0 if is_numeric(across) else callout_inches(across)))
    figure = blank_figure(width, sum(heights), len(columns))
    upper, *lower = figure.subfigures(len(heights), height_ratios=heights, squeeze=False).flat
    _draw_grid(upper, runs, columns, rows)
    caption = (
        "What is left of the founders' words. Each panel has the word that most speakers use for "
        f"each {_nouns(run.maps.space for run in runs)}, in {counted(len(runs), 'run')}: each "
        "condition's first. A founders' word keeps its colour of generation 0 wherever it goes, "
        "and all other words are grey."
    )
    if lower:
        caption += _draw_means(lower[0], experiment, layout, most)
    if layout.facets[0]:
        caption += f" Only one setting of the other keys is shown ({title_of(layout.facets[0])})."
    if len(conditions) < len(experiment.conditions):
        caption += " Only conditions that record “kept” and “naming”, off a grid, are shown."
    yield Drawn("inheritance", figure, caption + layout.note)


def _headings(layout: Layout) -> tuple[list[Setting], list[Setting]]:
    """The setting of each column, and of each row."""
    sides = [[{key: level} for level in levels] for key, levels in layout.levels.items()]
    while len(sides) < 2:
        sides.append([{}])
    return sides[0], sides[1]


def _draw_grid(
    part: SubFigure, runs: Sequence[RunMaps], columns: list[Setting], rows: list[Setting]
) -> None:
    grid = part.subplots(len(rows), len(columns), squeeze=False)
    paints = [founders_paint(run.maps) for run in runs]
    extents = {(run.maps.space.size, tuple(run.maps.generations)) for run in runs}
    for ax, (row, column) in zip(grid.flat, product(rows, columns), strict=True):
        found = [run for run in runs if (row | column).items() <= run.condition.values.items()]
        if not found:
            ax.set_axis_off()
            continue
        run, (across, down) = found[0], points(ax)
        draw_lineage(ax, run.maps, legend=False, by_founders=True)
        ax.spines[:].set_visible(False)
        if len(extents) == 1:
            ax.label_outer(remove_inner_ticks=True)
        if row is rows[0]:
            ax.set_title(wrapped(title_of(column), across))
        if row and column is columns[0]:
            beside = {"xycoords": ax.yaxis.label, "xytext": (-5, 0), "textcoords": "offset points"}
            look = {"rotation": 90, "ha": "right", "va": "center", "weight": "bold"}
            ax.annotate(wrapped(title_of(row), down), (0, 0.5), **beside, **look)
    # Random founders differ from run to run, and then no one legend is true.
    if all(each == paints[0] for each in paints) and len(paints[0]) <= _MOST_FOUNDERS:
        handles = [Patch(facecolor=colour) for colour in (*paints[0].values(), NEWCOMER)]
        labelled_legend(grid[0, 0], handles, [*level_names(list(paints[0])), "any other word"])
        share_legend(part)


def _draw_means(part: SubFigure, experiment: StoredExperiment, layout: Layout, most: int) -> str:
    """Draw the last generation's means, and give the caption's sentences on them."""
    final = layout.rows(experiment.final("generations"))
    extra = [name for name in experiment.results.measures if name not in ALWAYS]
    asked_for = [name for name in extra if final[name].notna().any()]
    measures = list(dict.fromkeys(["kept", *asked_for, *ALWAYS]))[:most]
    x = next(iter(layout.levels))
    means, hue = mean_intervals(final, list(layout.levels), measures), layout.hue(x)
    axes = part.subplots(1, most)
    for ax, measure in zip(axes, measures, strict=True):
        rows = matching(means, {"measure": measure})
        draw_intervals(ax, rows, x, measure, hue, layout.levels[x])
        hue.add_legend(ax)
        part.supxlabel(" ".join(ax.get_xlabel().split()))
        ax.set(xlabel="", ylabel="", title=with_unit(heading(measure), points(ax)[0]))
    axes[0].set_ylabel("Mean at the end")
    share_legend(part)
    bars = " Bars are 95% intervals over the runs." if means["runs"].max() > 1 else ""
    return (
        f" Below are {measure_names(measures)} in the last generation. Each value is a mean over "
        f"{run_count(means['runs'])}.{bars}"
    )


def membership_figures(
    experiment: StoredExperiment, width: Width, run_plugins: bool
) -> Iterator[Drawn]:
    """For each kind of space, replay the first run of its middle condition."""
    results = experiment.results
    if results.imported:
        return
    # The plug-ins of results in memory are the caller's own, and have run already.
    if results.on_disk and results.provenance["plugins"] and not run_plugins:
        experiment.skip(
            "The figure of one agent's terms is left out, since it would run this folder's "
            "plug-in. If you trust its code, add --run-plugins."
        )
        return
    kinds: dict[str, list[Condition]] = {}
    for condition in experiment.conditions:
        kinds.setdefault(condition.space.kind, []).append(condition)
    for kind, conditions in kinds.items():
        condition = conditions[(len(conditions) - 1) // 2]
        try:
            model = results.replay(condition.runs[0])
        except ReplayError as error:
            experiment.skip(
                "The figure of one agent's terms is left out, since its run cannot be replayed.",
                error,
            )
            continue
        if model.adults():
            name = "membership" if len(kinds) == 1 else f"membership_{file_name(kind)}"
            yield _first_adult(name, model, condition, width)


def _first_adult(name: str, model: "ColourModel", condition: Condition, width: Width) -> Drawn:
    space, adult = model.world.space, model.adults()[0]
    curves = adult.membership()
    titles = [
        condition.title,
        adult.group and f"Group: {adult.group}",
        adult.kind and f"Kind: {adult.kind}",
        f"Generation: {model.generation}",
    ]
    caption = (
        f"The membership of each {space.noun} in the terms of one adult, in the last generation "
        f"of 1 run, {condition.runs[0]}."
    )
    if is_line(space) and space.has_colours:
        caption += f" Each curve is painted as its peak, and the strip shows the {space.noun}s."
    elif is_contoured(space, curves["term"].nunique()):
        caption += (
            f" Each {space.noun} is as strong as its membership. Contours are at 0.5 (dashed) and "
            "0.9, and a dot marks the peak."
        )
    figure = membership_figure(curves, space, width, "; ".join(filter(None, titles)))
    return Drawn(name, figure, caption)
