"""The figures of a fit, a posterior, a ranking, a sensitivity analysis and a power analysis."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from huechain.experiments.analysis.contrasts import Comparison
from huechain.experiments.analysis.systems import modal_map
from huechain.experiments.analysis.wording import heading, setting_text
from huechain.experiments.config.vary import Range
from huechain.experiments.errors import counted
from huechain.experiments.fitting.objectives import Distance, Objective
from huechain.experiments.fitting.ranges import Ranges
from huechain.experiments.fitting.searches import POSTERIOR_LEVEL, effective_trials
from huechain.experiments.fitting.targets import Ending
from huechain.experiments.fitting.trials import SCORE
from huechain.experiments.plots import paper_style, save_figure
from huechain.experiments.plots.decisions import USUAL_AIM, draw_estimates, draw_power, ranking_plot
from huechain.experiments.plots.experiment import matching, title_of
from huechain.experiments.plots.legends import labelled_legend, level_names, levels_of, looks_of
from huechain.experiments.plots.lettering import label_axes, literal, shortened, wrapped
from huechain.experiments.plots.maps import draw_mode_map
from huechain.experiments.plots.modal_maps import ModalMaps, is_line
from huechain.experiments.plots.panels import (
    Drawn,
    lay_out,
    legend_on_top,
    panels,
    share_labels,
    sheets,
)
from huechain.experiments.plots.style import COLOURS
from huechain.experiments.store.files import writing
from huechain.learners.arrays import Floats, Ints
from huechain.learners.spaces.space import Space

_BLUE, _ORANGE = COLOURS[:2]
_COLUMNS, _HEIGHT, _BINS = 3, 1.8, 16
_MOST_PAIRS = 5
_ROW_INCHES, _LABEL_POINTS = 0.27, 110
_LOWEST_SHOWN, _HIGHEST_SHOWN = -0.5, 1.5
_LOG_ABOVE = 100
"""Scores that span this ratio get a logarithmic axis."""


def save_figures(figures: Iterable[Drawn], folder: Path) -> None:
    """Write each figure as PDF and PNG, and their captions in `captions.txt`."""
    captions = []
    with writing(folder), paper_style():
        folder.mkdir(exist_ok=True)
        for name, figure, caption in figures:
            save_figure(figure, folder / name)
            captions.append(f"{name}\n{caption}\n")
        (folder / "captions.txt").write_bytes("\n".join(captions).encode())


def fit_figures(
    trials: pd.DataFrame,
    estimates: pd.DataFrame,
    ranges: Ranges,
    objective: Objective,
    outcomes: list[Any],
) -> Iterator[Drawn]:
    """The figures of a search or of a posterior. `outcomes` are those of the last trial's runs."""
    estimates = estimates.set_index("key")
    if "weight" in trials:
        yield from _posterior(trials[trials["weight"] > 0], estimates, ranges)
    else:
        yield _progress(trials, objective.label)
    yield from _scores(trials, estimates, ranges, objective.label)
    target = objective.target
    if not objective.is_likelihood and target.need[target.common_colours].any():
        yield _nearest(Distance(target, target.common_colours), outcomes)


def _progress(trials: pd.DataFrame, label: str) -> Drawn:
    search, fresh = _stage(trials, "search"), _stage(trials, "best")[SCORE].item()
    figure, (ax,) = panels([""], 1, "one", 2.3)
    _dots(ax, search["trial"], search[SCORE], label="Trial")
    best_so_far = search[SCORE].cummin()
    ax.step(search["trial"], best_so_far, where="post", color="black", label="Best so far")
    ax.axhline(fresh, color=_ORANGE, linestyle="dashed", label="Winner, on fresh seeds")
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    _score_axis(ax, search[SCORE])
    label_axes(ax, "Trial", label)
    ax.legend()
    legend_on_top(figure)
    caption = (
        f"The score of each of the search's {len(search):,} trials. Lower is better. The best so "
        "far owes something to luck, and the winner's score on fresh seeds does not."
    )
    return Drawn("progress", figure, caption)


def _scores(
    trials: pd.DataFrame, estimates: pd.DataFrame, ranges: Ranges, label: str
) -> Iterator[Drawn]:
    # If an end won, the ends were tried again from there.
    search, n_ranges = _stage(trials, "search"), len(ranges.each)
    ends = trials[trials["stage"] == "ends"].tail(2 * n_ranges).dropna(subset=SCORE)
    caption = (
        f"The score of each of {len(search):,} trials, against each number that was fitted. Lower "
        "is better. The other numbers vary too, and so the lower edge of a cloud is what counts."
    )
    if len(ends):
        caption += " A diamond has one number at an end of its range, and the others at their best."
    for name, part in sheets("scores", ranges.each, _COLUMNS, _HEIGHT):
        figure, axes = panels([""] * len(part), _COLUMNS, "two", _HEIGHT)
        for ax, one in zip(axes, part, strict=True):
            _dots(ax, search[one.column], search[SCORE], label="Trial")
            best = estimates["best"][one.name]
            ax.axvline(best, color=_ORANGE, linestyle="dashed", label="Best value")
            if len(own := ends[ends["trial"] // 2 % n_ranges == ranges.each.index(one)]):
                ax.plot(own[one.column], own[SCORE], "D", color="black", label="End of the range")
            _score_axis(ax, pd.concat([search[SCORE], ends[SCORE]]))
            _range_axis(ax, one, label)
            ax.legend()
        for ax in axes[1:]:
            ax.sharey(axes[0])
        axes[0].autoscale(axis="y")
        _name_y_once_a_row(axes)
        legend_on_top(figure)
        yield Drawn(name, figure, caption)


def _posterior(kept: pd.DataFrame, estimates: pd.DataFrame, ranges: Ranges) -> Iterator[Drawn]:
    weights = kept["weight"]
    caption = (
        f"The approximate posterior of each number, with its median and its central "
        f"{POSTERIOR_LEVEL:.0%} interval. It rests on about "
        f"{effective_trials(weights.to_numpy()):.0f} trials. The prior is even along each axis."
    )
    for name, part in sheets("posterior", ranges.each, _COLUMNS, _HEIGHT):
        figure, axes = panels([""] * len(part), _COLUMNS, "two", _HEIGHT)
        for ax, one in zip(axes, part, strict=True):
            found = estimates.loc[one.name]
            interval = f"{POSTERIOR_LEVEL:.0%} interval"
            ax.axvspan(found["lower"], found["upper"], color="0.88", label=interval)
            ax.hist(kept[one.column], _bins(one), weights=weights, color=_BLUE, label="Posterior")
            ax.axvline(found["median"], color=_ORANGE, linestyle="dashed", label="Median")
            _range_axis(ax, one, "Probability")
            ax.legend()
        _name_y_once_a_row(axes)
        legend_on_top(figure)
        yield Drawn(name, figure, caption)


def _bins(one: Range) -> list[float]:
    """Even steps along the axis. A whole number never lies on an edge."""
    edges = (np.geomspace if one.log else np.linspace)(*one.outer_bounds, _BINS + 1)
    if one.unit and not one.log:
        step = one.unit * np.ceil((one.high - one.low + one.unit) / one.unit / _BINS)
        edges = np.arange(edges[0], edges[-1] + step - one.unit / 2, step)
    return list(edges)


def _stage(trials: pd.DataFrame, stage: str) -> pd.DataFrame:
    return trials[(trials["stage"] == stage) & trials["error"].isna()]


def _dots(ax: Axes, x: pd.Series, y: pd.Series, label: str) -> None:
    ax.plot(x, y, "o", color=_BLUE, markersize=2.5, markeredgewidth=0, alpha=0.6, label=label)


def _score_axis(ax: Axes, scores: pd.Series) -> None:
    if 0 < _LOG_ABOVE * scores.min() < scores.max():
        ax.set_yscale("log")
        ax.yaxis.set_major_formatter(FuncFormatter(_short_number))


def _range_axis(ax: Axes, one: Range, y_label: str) -> None:
    """Lay the whole of a range along x."""
    if one.log:
        ax.set_xscale("log")
        decades = np.log10(one.high / one.low)
        steps = (1,) if decades > 2 else (1, 2, 5) if decades > 0.7 else (1, 1.5, 2, 3, 4, 5, 6, 8)
        ax.xaxis.set_major_locator(LogLocator(subs=steps))
        ax.xaxis.set_major_formatter(FuncFormatter(_short_number))
        ax.xaxis.set_minor_formatter(NullFormatter())
    else:
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=bool(one.unit)))
    ax.update_datalim([(one.low, 0), (one.high, 0)], updatey=False)
    ax.autoscale(axis="x")
    label_axes(ax, one.label, y_label)


def _short_number(value: float, place: int) -> str:
    return f"{value:g}"


def _name_y_once_a_row(axes: list[Axes]) -> None:
    for place, ax in enumerate(axes):
        if place % _COLUMNS:
            ax.set_ylabel("")


def _nearest(distance: Distance, endings: list[Ending]) -> Drawn:
    """Pairs at even steps from the best to the worst, so that the figure does not flatter."""
    target = distance.target
    runs = target.as_members(endings)
    gnids = distance.gnids(runs)[0]
    order = gnids.min(axis=1).argsort(kind="stable")
    titles, shown = [], []
    for rank in np.linspace(0, len(order) - 1, min(_MOST_PAIRS, len(order))).round().astype(int):
        row = gnids[order[rank]]
        nearest = target.members[row.argmin()]
        titles += [
            f"Fitted system, rank {rank + 1} of {len(order)}",
            f"{nearest.name}, at gNID {row.min():.2f}",
        ]
        shown += [runs[order[rank]], nearest]
    figure, axes = panels(titles, 2, "two", 0.65 if is_line(target.space) else 1.1)
    for ax, system in zip(axes, distance.systems(shown), strict=True):
        # Where nobody has a word, all colours are painted alike.
        system = system if system.size else np.ones((len(system), 1))
        _draw_system(ax, system, target.space, distance.colours)
    share_labels(figure)
    caption = (
        "Last systems of the best settings on fresh seeds (left), each beside the nearest of the "
        f"target's {len(target.members)} (right). They are ranked by that gNID, and shown at even "
        "steps from the best to the worst."
    )
    if target.space.has_colours:
        caption += " Each term is painted as its most central colour."
    return Drawn("nearest_languages", figure, caption)


def _draw_system(ax: Axes, system: Floats, space: Space, colours: Ints) -> None:
    labels = [space.labels[colour] for colour in colours]
    naming = pd.DataFrame(
        {"colour": labels, "term": modal_map(system), "generation": 0, "share": 1}
    )
    draw_mode_map(ax, ModalMaps.of(naming, space, [0]), 0, legend=False)


def index_figures(table: pd.DataFrame, ranges: Ranges, chance: str) -> Iterator[Drawn]:
    """A panel for each measure. `chance` is the `key` of the rows that are no range's."""
    labels = [wrapped(one.label.partition(" (")[0], _LABEL_POINTS) for one in ranges.each]
    labels.append("Chance")
    height = 0.45 + _ROW_INCHES * len(labels)
    caption = (
        "The share of each final measure's variance that each key accounts for alone (first order) "
        "and together with the others (total), and the share that is chance, which remains when "
        f"every key is fixed. They rest on up to {table['samples'].max():,} samples."
    )
    if table["total_low"].notna().any():
        caption += " Bars are 95% bootstrap intervals."
    ends = table.filter(regex="^(first_order|total)")
    lowest, highest = min(0, ends.min().min()), max(1, ends.max().max())
    limits = max(lowest, _LOWEST_SHOWN) - 0.04, min(highest, _HIGHEST_SHOWN) + 0.04
    if lowest < _LOWEST_SHOWN or highest > _HIGHEST_SHOWN:
        caption += " Some run off the axis, and need more samples."
    for name, part in sheets("indices", list(table["measure"].unique()), _COLUMNS, height):
        titles = [heading(measure).partition(" (")[0] for measure in part]
        figure, axes = panels(titles, _COLUMNS, "two", height)
        for place, (ax, measure) in enumerate(zip(axes, part, strict=True)):
            rows = table[table["measure"] == measure].reset_index()
            keys, rest = rows[rows["key"] != chance], rows[rows["key"] == chance]
            ax.axvline(0, color="0.7", linewidth=0.5)
            draw_estimates(ax, keys, "first_order", -0.16, "First order", COLOURS[0], "o")
            draw_estimates(ax, keys, "total", 0.16, "Total", COLOURS[1], "s")
            draw_estimates(ax, rest, "total", 0, "Chance", "black", "D")
            ax.set_yticks(np.arange(len(labels)), labels)
            ax.tick_params(labelleft=place % _COLUMNS == 0)
            ax.set(xlim=limits, ylim=(len(labels) - 0.5, -0.5), xlabel="Share of the variance")
            ax.legend()
        legend_on_top(figure)
        yield Drawn(name, figure, caption)


def ranking_figures(
    scores: pd.DataFrame, label: str, confusion: pd.DataFrame | None, data_sets: int
) -> Iterator[Drawn]:
    """The figures of a ranking. `label` says what the score is."""
    yield _ranked_scores(scores, label)
    if confusion is not None:
        yield _confusion(confusion, data_sets)


def _ranked_scores(scores: pd.DataFrame, label: str) -> Drawn:
    figure, (left, right) = panels(["", ""], 2, "two", 0.6 + _ROW_INCHES * len(scores))
    ranking_plot(scores, ax=left).set_xlabel(label)
    ranking_plot(scores, x="difference", ax=right).tick_params(labelleft=False)
    legend_on_top(figure)
    caption = (
        "Each model's score on data that it was not fitted to (left), and its paired difference "
        "from the best model (right). Lower is better. Bars are 95% jackknife intervals, over the "
        "target's languages or chains and each model's own runs. Controls have no fitted number."
    )
    return Drawn("scores", figure, caption)


def _confusion(shares: pd.DataFrame, data_sets: int) -> Drawn:
    # A column has no room for a name, so it takes the number of its model's row.
    numbers = [str(number) for number in range(1, len(shares) + 1)]
    names = [f"{n}. {literal(name)}" for n, name in enumerate(shortened(shares.index), 1)]
    height = 0.5 + 0.4 * len(names)
    figure, (ax,) = panels([""], 1, "one" if len(names) <= _MOST_PAIRS else "two", height)
    ax.pcolormesh(shares, vmin=0, vmax=1, cmap="Blues", edgecolors="white")
    for (row, column), share in np.ndenumerate(shares.to_numpy()):
        colour = "white" if share > 0.6 else "black"
        ax.text(column + 0.5, row + 0.5, f"{share:.0%}", ha="center", va="center", color=colour)
    middles = np.arange(len(names)) + 0.5
    ax.set_xticks(middles, numbers)
    ax.set_yticks(middles, names)
    ax.set(ylim=(len(names), 0), xlabel="Ranked first", ylabel="Made the data")
    ax.spines[:].set_visible(False)
    caption = (
        f"Each fitted model (rows) made {counted(data_sets, 'data set')} of the target's design. "
        "A cell is the share of them on which a model (columns, by number) was ranked first. Data "
        "of this size tell the models apart where the diagonal is dark."
    )
    return Drawn("confusion", figure, caption)


def power_figures(table: pd.DataFrame, comparison: Comparison) -> Iterator[Drawn]:
    """A panel for each measure, with power against the number of runs."""
    layout = lay_out(table[[comparison.column, *comparison.others]], [(7, 7)])
    ((hue, levels),) = layout.levels.items()
    looks, base = looks_of(levels), f"“{setting_text(comparison.column, comparison.baseline)}”"
    lines = [Line2D([], [], **look) for look in looks.values()]
    cells = [(name, facet) for name in table["measure"].unique() for facet in layout.facets]
    caption = (
        "The chance that an experiment with so many chains in each condition finds a difference "
        f"from {base}, in that its 95% interval excludes 0. Bars are 95% intervals of that chance, "
        f"which rests on {table['simulated_runs'].min():,} or more runs a condition. The dotted "
        f"line is at {USUAL_AIM}.{layout.note}"
    )
    for name, part in sheets("power", cells, _COLUMNS, 1.7):
        titles = [
            "; ".join(filter(None, [heading(measure).partition(" (")[0], title_of(facet)]))
            for measure, facet in part
        ]
        figure, axes = panels(titles, _COLUMNS, "two", 1.7)
        for ax, (measure, facet) in zip(axes, part, strict=True):
            rows = matching(table, facet | {"measure": measure})
            draw_power(ax, rows, hue, looks, levels_of(table["runs"]))
            labelled_legend(ax, lines, level_names(levels, hue), f"{heading(hue)}, against {base}")
        share_labels(figure)
        legend_on_top(figure)
        yield Drawn(name, figure, caption)
