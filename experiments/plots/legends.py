"""The columns that a plot draws, how their values are told apart, and the legends for them."""

import math
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure, SubFigure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from huechain.experiments.analysis.wording import heading, value_text
from huechain.experiments.errors import InputError, listing
from huechain.experiments.plots.lettering import literal, shortened, text_width
from huechain.experiments.plots.style import COLOURS, Look

Looks = dict[Any, Look]
"""The colour, marker and dashes of each level: each value that a column takes."""
_MARKERS = "os^DvPX<>ph*"
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (2, 2)))
_GAPS = 3
"""The width of the gaps in and around an entry, in font sizes."""


def column_of(data: pd.DataFrame, name: str) -> str:
    """The column that a name means: itself, or that of a dotted key such as `noise.colour`."""
    if name in data:
        return name
    if (column := name.replace(".", "_")) in data:
        return column
    raise InputError(f"the data have no column {name!r}, only {', '.join(map(str, data))}.")


def require_columns(data: pd.DataFrame, *names: str) -> None:
    """Refuse data that lack one of these columns, or have no rows."""
    for name in names:
        column_of(data, name)
    if data.empty:
        raise InputError("there are no rows to draw.")


def is_numeric(values: Sequence[Any]) -> bool:
    return pd.Index(values).dtype.kind in "iuf"


def levels_of(column: pd.Series) -> list[Any]:
    """Numbers in rising order, and anything else in the order in which it first appears."""
    values = column.dropna().unique().tolist()
    return sorted(values) if is_numeric(values) else list(values)


def level_names(levels: Sequence[Any], column: str | None = None) -> list[str]:
    """The levels of a column as labels for a figure."""
    return [literal(name) for name in shortened(value_text(each, column or "") for each in levels)]


def looks_of(levels: Sequence[Any]) -> Looks:
    """Each level has its own marker and dashes, so that no reader depends on its colour."""
    ordered = is_numeric(levels) and len(levels) > 2
    shades = colormaps["viridis"](np.linspace(0, 0.85, len(levels)))
    colours = [tuple(shade) for shade in shades] if ordered else COLOURS
    return {
        level: {"color": colour, "marker": marker, "linestyle": dashes}
        for level, colour, marker, dashes in zip(
            levels, cycle(colours), cycle(_MARKERS), cycle(_DASHES)
        )
    }


class Hue(NamedTuple):
    """What a plot's `hue` tells apart. With no `column`, all the rows are one series."""

    column: str | None
    looks: Looks

    @classmethod
    def of(cls, data: pd.DataFrame, name: str | None, alone: str | None = None) -> "Hue":
        """The levels of the column that a user named, or else one level that is called `alone`."""
        if not name:
            return cls(None, looks_of([alone]))
        column = column_of(data, name)
        return cls(column, looks_of(levels_of(data[column])))

    @property
    def columns(self) -> list[str]:
        return [self.column] if self.column else []

    @property
    def title(self) -> str:
        return heading(self.column) if self.column else ""

    @property
    def names(self) -> list[str]:
        return level_names(list(self.looks), self.column)

    def split(self, data: pd.DataFrame) -> list[tuple[Look, pd.DataFrame]]:
        """Each level's look, and its rows."""
        return [
            (look, data[data[self.column] == level] if self.column else data)
            for level, look in self.looks.items()
        ]

    def add_legend(self, ax: Axes) -> None:
        """Name the levels of the column, if there is one."""
        if self.column:
            lines = [Line2D([], [], **look) for look in self.looks.values()]
            labelled_legend(ax, lines, self.names, self.title)


def labelled_legend(
    ax: Axes, handles: Sequence[Artist], names: Sequence[str], title: str = "", **options: Any
) -> None:
    """Give a plot its legend. Other keywords go to `Axes.legend`."""
    legend = ax.legend(handles, ["x"] * len(names), title=literal(title), handlelength=3, **options)
    _rename(legend, names)


def share_legend(figure: Figure | SubFigure) -> Legend | None:
    """Replace the legends of a figure's plots with one above them all, and return that.

    The figure needs `layout="constrained"`, which makes room for it. Legends that disagree, in
    their titles or in the look of an entry, are refused, since one legend would then mislead.
    """
    legends = [legend for ax in figure.axes if (legend := ax.get_legend())]
    if not legends:
        return None
    entries = _common_entries(legends)
    title = _common_title(legends)
    for legend in legends:
        legend.remove()
    size = legends[0].get_texts()[0].get_fontproperties().get_size_in_points()
    # A line needs length to show its dashes, and a patch does not.
    length = 3 if any(isinstance(handle, Line2D) for handle in entries.values()) else 1.5
    widths = [(length + _GAPS) * size + text_width(text, size) for text in entries]
    room = figure.bbox.width * 72 / figure.dpi
    rows = 1 if sum(widths) < room else math.ceil(len(entries) / max(1, room // max(widths)))
    shared = figure.legend(
        entries.values(),
        ["x"] * len(entries),
        title=title,
        loc="outside upper center",
        ncols=math.ceil(len(entries) / rows),
        fontsize=size,
        handlelength=length,
        columnspacing=1.5,
    )
    _rename(shared, entries)
    return shared


def _common_title(legends: Sequence[Legend]) -> str:
    # The entries of a legend without a title speak for themselves.
    titles = list(dict.fromkeys(filter(None, (each.get_title().get_text() for each in legends))))
    if len(titles) > 1:
        raise InputError(
            f"these legends are about different things: {listing(map(repr, titles))}. Give the "
            "plots one `hue`, or pass `legend=False` to those that are to be left out."
        )
    return titles[0] if titles else ""


def _common_entries(legends: Sequence[Legend]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for legend in legends:
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True):
            name = text.get_text()
            if _look(entries.setdefault(name, handle)) != _look(handle):
                raise InputError(
                    f"{name!r} looks different in two plots, so they cannot share a legend. Give "
                    "each plot the same values of `hue`, in the same order."
                )
    return entries


def _look(handle: Artist | None) -> object:
    """What a reader tells an entry by."""
    if isinstance(handle, Line2D):
        return to_hex(handle.get_color()), handle.get_marker()
    if isinstance(handle, Patch):
        return to_hex(handle.get_facecolor()), handle.get_hatch()
    return type(handle)


def _rename(legend: Legend, names: Iterable[str]) -> None:
    """Set the names late: Matplotlib before 3.10 drops an entry made with one such as `_pale`."""
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)
