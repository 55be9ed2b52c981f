"""Figures of several panels: their size, and which swept keys become lines, axes and panels.

No key is ever averaged away.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from huechain.experiments.analysis.wording import heading
from huechain.experiments.plots.experiment import Setting, evenly, sample_note, thinned, title_of
from huechain.experiments.plots.legends import Hue, is_numeric, levels_of, looks_of, share_legend
from huechain.experiments.plots.lettering import LONGEST, text_width, wrapped
from huechain.experiments.plots.style import INCHES, Width, new_figure

Item = TypeVar("Item")
_LINE_INCHES, _PAGE_INCHES = 0.15, 9.2
_MOST_FACETS = 12
_MOST_PANELS = {"one": 8, "two": 16}


class Drawn(NamedTuple):
    """A figure and its caption. `name` is the stem of its files."""

    name: str
    figure: Figure
    caption: str


def panels(
    titles: Sequence[str], columns: int, width: Width, height: float
) -> tuple[Figure, list[Axes]]:
    """One panel for each title. `height` is that of a panel without its title, in inches."""
    columns = min(columns, len(titles))
    rows = math.ceil(len(titles) / columns)
    texts = [wrapped(title, INCHES[width] * 72 / columns - 40) for title in titles]
    height += _LINE_INCHES * max(len(text.splitlines()) for text in texts)
    figure, grid = new_figure(rows, columns, width=width, height=rows * height)
    for ax, text in zip(grid.flat, texts, strict=False):
        ax.set_title(text)
    for spare in grid.flat[len(titles) :]:
        spare.remove()
    return figure, list(grid.flat[: len(titles)])


def sheets(
    name: str, items: Sequence[Item], columns: int, height: float
) -> Iterator[tuple[str, Sequence[Item]]]:
    """Share panels among `name`, `name_2` and so on, so that each figure fits on a page."""
    rows = math.ceil(len(items) / columns)
    count = math.ceil(rows / max(1, int(_PAGE_INCHES / (height + _LINE_INCHES))))
    size = columns * max(1, math.ceil(rows / max(1, count)))
    for sheet, first in enumerate(range(0, len(items), size), 1):
        yield name if sheet == 1 else f"{name}_{sheet}", items[first : first + size]


def file_name(name: str) -> str:
    """A user's measure or space can have any name, and a file cannot."""
    return re.sub(r"[^\w-]", "-", name)[:60]


def callout_inches(texts: Iterable[object]) -> float:
    """The most height that these names take along one edge, which is when they stand upright."""
    return 0.12 + max((text_width(str(text)[:LONGEST], 7) for text in texts), default=0) / 72


def columns_for(terms: int, width: Width) -> int:
    """How many panels fit side by side, if each must name so many terms."""
    return 1 if width == "one" or terms > 32 else 2 if terms > 20 else 3


def share_labels(figure: Figure) -> None:
    """Name the axes once, if there are several panels and they are all alike.

    Ticks that only repeat a neighbour's go too. They take room, and half the time of rendering.
    """
    axes = figure.axes
    if len({ax.get_xlabel() for ax in axes}) > 1 or len(axes) == 1:
        figure.set_figheight(figure.get_figheight() + _LINE_INCHES * len(axes))
        return
    figure.supxlabel(axes[0].get_xlabel())
    figure.supylabel(axes[0].get_ylabel())
    same_x = have_same_ticks(ax.xaxis for ax in axes)
    same_y = have_same_ticks(ax.yaxis for ax in axes)
    lowest, left = lowest_panels(axes), axes[0].get_position().x0
    for ax in axes:
        remove_label(ax.xaxis)
        remove_label(ax.yaxis)
        # An axis that is drawn as a line needs its numbers.
        if same_x and ax not in lowest and not ax.spines["bottom"].get_visible():
            ax.set_xticks([])
        if same_y and ax.get_position().x0 > left:
            ax.set_yticks([])
    figure.set_figheight(figure.get_figheight() + 2 * _LINE_INCHES)


def lowest_panels(axes: Sequence[Axes]) -> list[Axes]:
    """The last panel of each column."""
    return list({ax.get_position().x0: ax for ax in axes}.values())


def remove_label(axis: Axis) -> None:
    """Take an axis's name away. Unless it is pinned, Matplotlib still seeks a place for it."""
    axis.set_label_text("")
    axis.set_label_coords(0, 0)


def have_same_ticks(axes: Iterable[Axis]) -> bool:
    """Whether these axes have the same ends, ticks and names of ticks."""

    def ticks_of(axis: Axis) -> tuple[object, ...]:
        places = list(axis.get_majorticklocs())
        return *axis.get_view_interval(), *places, *axis.get_major_formatter().format_ticks(places)

    return len(set(map(ticks_of, axes))) == 1


def legend_on_top(figure: Figure) -> None:
    """Give the panels one legend, and make the figure taller for it."""
    if legend := share_legend(figure):
        height = legend.get_window_extent().height / figure.dpi
        figure.set_figheight(figure.get_figheight() + height + _LINE_INCHES / 2)


class Layout(NamedTuple):
    """The place of each swept key in a figure.

    `levels` has the values shown of each key within a panel. The other keys make `facets`.
    """

    levels: dict[str, list[Any]]
    facets: list[Setting]
    note: str
    """What was left out, for the caption."""

    def hue(self, x: str | None = None) -> Hue:
        """The key that makes a panel's lines, which is its first other than `x`."""
        key = next((key for key in self.levels if key != x), None)
        return Hue(key, looks_of(self.levels[key] if key else [None]))

    def shows(self, setting: Setting) -> bool:
        """Whether a panel has these values, which may be those of only some keys."""
        within = all(setting[key] in self.levels[key] for key in setting.keys() & self.levels)
        return within and any(
            all(setting[key] == facet[key] for key in setting.keys() & facet)
            for facet in self.facets
        )

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows that some panel shows."""
        for key, levels in self.levels.items():
            table = table[table[key].isin(levels)]
        return table.merge(pd.DataFrame(self.facets)) if self.facets[0] else table


def lay_out(settings: pd.DataFrame, room: Sequence[tuple[int, int]]) -> Layout:
    """Place the columns of `settings`: numbers first, and those with the most values first.

    `room` has, for each place within a panel, the most numbers and the most names that it takes.
    """
    every = {key: levels_of(settings[key]) for key in settings}
    keys = sorted(every, key=lambda key: (not is_numeric(every[key]), -len(every[key])))
    levels, note = {}, ""
    for key, (numbers, names) in zip(keys, room, strict=False):
        levels[key] = evenly(every[key], numbers if is_numeric(every[key]) else names)
        note += sample_note(len(levels[key]), len(every[key]), f"values of “{heading(key)}”")
    others = [key for key in settings if key not in levels]
    facets = settings[others].drop_duplicates().to_dict("records") if others else [{}]
    shown = [facets[place] for place in thinned(facets, _MOST_FACETS)]
    note += sample_note(len(shown), len(facets), "combinations of the other keys")
    return Layout(levels, shown, note)


class Page(NamedTuple):
    """A figure whose panels are still to be drawn. `name` is the stem of its files."""

    name: str
    figure: Figure
    panels: list[tuple[Axes, str, Setting]]
    """Each with its measure and its facet."""


def pages(
    name: str,
    measures: Sequence[str],
    facets: Sequence[Setting],
    width: Width,
    height: float,
    across: int,
) -> Iterator[Page]:
    """A panel for each measure and facet: on one page, or on a page for each measure.

    `across` is how many panels fit side by side.
    """
    fit = across // len(facets)
    if (fit and len(measures) * len(facets) <= _MOST_PANELS[width]) or len(measures) == 1:
        groups = {name: list(measures)}
    else:
        groups = {}
        for measure in measures:
            stem = f"{name}_{file_name(measure)}"
            while stem.lower() in map(str.lower, groups):
                stem += "_"
            groups[stem] = [measure]
    for stem, chosen in groups.items():
        cells = [(measure, facet) for measure in chosen for facet in facets]
        # The facets of one measure stay in one row, where they fit.
        whole_rows = fit > 0 and len(facets) > 1
        columns = fit * len(facets) if whole_rows else min(across, 2 if len(cells) == 4 else 3)
        for sheet, part in sheets(stem, cells, columns, height + 0.15 * len(facets[0])):
            figure, axes = panels([title_of(facet) for _, facet in part], columns, width, height)
            for ax in axes:
                # With nothing above the panel, the title need not be placed anew at each drawing.
                ax.set_title(ax.get_title(), y=1)
            yield Page(sheet, figure, [(ax, *cell) for ax, cell in zip(axes, part, strict=True)])
