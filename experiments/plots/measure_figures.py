"""A folder's figures of measures: over generations, and at the end against swept or drawn keys."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import pandas as pd
from matplotlib.axes import Axes

from huechain.experiments.analysis.intervals import mean_intervals
from huechain.experiments.analysis.wording import heading
from huechain.experiments.plots.experiment import (
    GROUP_MEASURES,
    StoredExperiment,
    matching,
    measure_names,
    run_count,
)
from huechain.experiments.plots.legends import is_numeric
from huechain.experiments.plots.measures import (
    draw_heat,
    draw_intervals,
    draw_scatter,
    draw_survival,
    tally_ages,
)
from huechain.experiments.plots.panels import (
    Drawn,
    Layout,
    Page,
    callout_inches,
    file_name,
    have_same_ticks,
    lay_out,
    legend_on_top,
    lowest_panels,
    pages,
    remove_label,
)
from huechain.experiments.plots.style import INCHES, Width

_LINES = (6, 12)
_AXIS = (200, 16)
_AGAINST_DRAWS = ("n_terms", "agreement", "complexity")
_MOST_GENERATIONS, _MOST_REPLICATES = 300, 1000


def measure_figures(experiment: StoredExperiment, width: Width) -> Iterator[Drawn]:
    """Every measure that was recorded: the whole population's, and then each group's."""
    part = experiment.part_noun
    for table, name, whose, keys in (
        ("generations", "measures", "", experiment.keys),
        ("groups", "groups", f" of each {part}", [*experiment.keys, part]),
    ):
        if not experiment.keeping(table):
            continue
        final = experiment.final(table).rename(columns={"group": part})
        known = dict.fromkeys([*experiment.results.measures, *GROUP_MEASURES])
        measures = [name for name in known if name in final]
        layout = lay_out(final[keys], [_LINES])
        intervals, note = _over_generations(experiment, table, layout, keys, measures)
        when = f"{whose} in each generation"
        yield from line_figures(name, intervals, "generation", layout, width, when, note)
        if experiment.keys:
            layout = lay_out(final[keys], [_AXIS, _LINES])
            intervals = mean_intervals(layout.rows(final), keys, measures)
            x, when = next(iter(layout.levels)), f"{whose} in the last generation"
            yield from line_figures(f"final_{name}", intervals, x, layout, width, when)
        if table == "generations" and len(keys) > 1:
            yield from _heat_maps(final, keys, measures, width)


def drawn_figures(experiment: StoredExperiment, width: Width) -> Iterator[Drawn]:
    """The main measures of each run's last generation, against each value that it drew."""
    runs = experiment.results.runs
    drawn = [column for column in experiment.results.drawn if column in runs]
    if not (drawn and experiment.keeping("generations")):
        return
    final = experiment.final("generations").merge(
        runs[["run", *drawn]], on="run", suffixes=("_", "")
    )
    measures = [name for name in _AGAINST_DRAWS if final[name].notna().any()]
    for x in drawn:
        rows = final.dropna(subset=x)
        if rows.empty:
            continue
        layout = lay_out(rows[experiment.keys], [_LINES])
        hue, rows = layout.hue(), layout.rows(rows)
        across = 3 if width == "two" else 1
        for page in pages(f"drawn_{file_name(x)}", measures, layout.facets, width, 1.9, across):
            for ax, measure, facet in page.panels:
                draw_scatter(ax, matching(rows, facet), x, measure, hue)
                hue.add_legend(ax)
            _name_x_once_a_column(page)
            legend_on_top(page.figure)
            caption = (
                f"{measure_names(measure for _, measure, _ in page.panels)} in the last "
                "generation, against the value that each run drew. Each dot is a run. Any larger "
                "mark is the mean of a bin of neighbouring runs, with its 95% interval."
            )
            if len(drawn) > 1:
                caption += " The runs also differ in their other drawn values."
            yield Drawn(page.name, page.figure, caption + layout.note)


def lifetime_figures(experiment: StoredExperiment, width: Width) -> Iterator[Drawn]:
    """The survival of the terms that were ever modal, if any of them died."""
    conditions = [each for each in experiment.keeping("lifetimes") if each.settings.generations]
    if not conditions:
        return
    layout = lay_out(pd.DataFrame([each.values for each in conditions]), [_LINES])
    tallies = pd.concat(
        tally_ages(layout.rows(chunk[chunk["ever_modal"]]), by=experiment.keys)
        for chunk in experiment.chunks("lifetimes")
    )
    if not tallies["died"].any():
        return
    runs = run_count(len(each.runs) for each in conditions if layout.shows(each.values))
    caption = (
        "The share of terms that some speaker still knows at each age, of those that were ever in "
        f"the modal map. Each curve pools {runs}. Terms that outlive their run count until it ends "
        f"(the Kaplan-Meier estimate).{layout.note}"
    )
    hue, across = layout.hue(), 3 if width == "two" else 1
    for page in pages("lifetimes", ["lifetime"], layout.facets, width, 2.2, across):
        for ax, _, facet in page.panels:
            found = [(look, own) for look, own in hue.split(matching(tallies, facet)) if len(own)]
            draw_survival(ax, found, only_modal=True)
            hue.add_legend(ax)
        legend_on_top(page.figure)
        yield Drawn(page.name, page.figure, caption)


def line_figures(
    name: str,
    intervals: pd.DataFrame,
    x: str,
    layout: Layout,
    width: Width,
    when: str,
    note: str = "",
) -> Iterator[Drawn]:
    """Draw `mean_intervals` against `x`, with a line for each level of the layout's other key.

    In the caption, `when` follows the names of the measures, and `note` comes last.
    """
    hue, along = layout.hue(x), layout.levels.get(x, [])
    height, across = 1.7, 4 if width == "two" else 2
    if along and not is_numeric(along):
        height += callout_inches(along)
        across = max(1, min(across, int(INCHES[width] / (0.7 + 0.13 * len(along)))))
    for page in pages(name, _defined(intervals), layout.facets, width, height, across):
        first: dict[str, Axes] = {}
        counts: list[int] = []
        for ax, measure, facet in page.panels:
            rows = matching(intervals, facet | {"measure": measure})
            draw_intervals(ax, rows, x, measure, hue, along)
            hue.add_legend(ax)
            counts += list(rows["runs"])
            if first.setdefault(measure, ax) is not ax:
                ax.sharey(first[measure])
                ax.autoscale(axis="y")
        _name_x_once_a_column(page)
        _name_y_once_a_row(page)
        legend_on_top(page.figure)
        caption = _means_caption(page, when, counts)
        if max(counts, default=0) > 1:
            banded = x == "generation" and intervals[x].nunique() > 1
            caption += f" {'Bands' if banded else 'Bars'} are 95% intervals over the runs."
            if (intervals["low"].isna() & (intervals["runs"] > 1)).any():
                caption += " There is none where all runs agree."
        yield Drawn(page.name, page.figure, caption + layout.note + note)


def _name_x_once_a_column(page: Page) -> None:
    """Ticks that only repeat those below lose their numbers too."""
    axes = [ax for ax, _, _ in page.panels]
    alike = have_same_ticks(ax.xaxis for ax in axes)
    for ax in set(axes) - set(lowest_panels(axes)):
        remove_label(ax.xaxis)
        ax.tick_params(axis="x", labelbottom=not alike)


def _name_y_once_a_row(page: Page) -> None:
    """Panels of one measure share their y axis."""
    for (left, before, _), (ax, measure, _) in pairwise(page.panels):
        if measure == before and ax.get_position().y0 == left.get_position().y0:
            remove_label(ax.yaxis)
            ax.tick_params(axis="y", labelleft=False)


def _means_caption(page: Page, when: str, counts: Iterable[int]) -> str:
    measures = measure_names(measure for _, measure, _ in page.panels)
    return f"{measures}{when}. Each value is a mean over {run_count(counts)}."


def _over_generations(
    experiment: StoredExperiment, table: str, layout: Layout, keys: list[str], measures: list[str]
) -> tuple[pd.DataFrame, str]:
    """The `mean_intervals` of each generation, and a note. One condition is read at a time."""
    parts, notes = [], set()
    for condition in filter(lambda each: layout.shows(each.values), experiment.keeping(table)):
        rows = experiment.results.read(table, runs=condition.runs[:_MOST_REPLICATES])
        rows = rows.rename(columns={"group": experiment.part_noun})
        kept = layout.rows(rows[rows["generation"].isin(condition.generations(_MOST_GENERATIONS))])
        if len(kept):
            parts.append(mean_intervals(kept, [*keys, "generation"], measures))
            if kept["generation"].nunique() < rows["generation"].nunique():
                notes.add(
                    f" Long runs are drawn at about {_MOST_GENERATIONS} of their generations."
                )
            if len(condition.runs) > _MOST_REPLICATES:
                notes.add(f" Only each condition's first {_MOST_REPLICATES:,} runs are used.")
    return pd.concat(parts), "".join(sorted(notes))


def _heat_maps(
    final: pd.DataFrame, keys: list[str], measures: list[str], width: Width
) -> Iterator[Drawn]:
    """The last generation against two keys at once."""
    layout = lay_out(final[keys], [(500, 16)] * 2)
    means = mean_intervals(layout.rows(final), keys, measures)
    height = 1.7 + callout_inches(next(iter(layout.levels.values())))
    across = 2 if width == "two" else 1
    for page in pages("heat_maps", _defined(means), layout.facets, width, height, across):
        counts: list[int] = []
        for ax, measure, facet in page.panels:
            rows = matching(means, {"measure": measure})
            draw_heat(ax, matching(rows, facet), layout.levels, heading(measure), rows["mean"])
            counts += list(matching(rows, facet)["runs"])
        caption = _means_caption(page, " in the last generation", counts)
        yield Drawn(page.name, page.figure, f"{caption} A blank cell has no value.{layout.note}")


def _defined(means: pd.DataFrame) -> list[str]:
    """The measures that have a value somewhere."""
    known = means["mean"].notna().groupby(means["measure"], sort=False).any()
    return list(known.index[known])
