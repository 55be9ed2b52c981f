"""Pictures of modal maps: a run's lineage, and one generation on its space's grid."""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from huechain.experiments.analysis.typology import LETTERS
from huechain.experiments.errors import InputError
from huechain.experiments.plots.lettering import (
    Callout,
    draw_callouts,
    literal,
    points,
    shortened,
    text_width,
)
from huechain.experiments.plots.modal_maps import NONE, ModalMaps, is_line, left_to_right
from huechain.experiments.plots.panels import callout_inches
from huechain.experiments.plots.style import COLOURS, axes_or_current, whole_numbers
from huechain.learners.arrays import Floats, Ints
from huechain.learners.spaces.space import EMPTY, Layout, Space

NEWCOMER = "#c9c9c9"
"""The paint of a word that is not the founders'."""
_TERM_COLOURS = (
    *(colour for colour in COLOURS if colour != "#000000"),
    *("#f0e442", "#882255", "#999933", "#332288", "#ffaabb", "#99ddff", "#bbcc33", "#aa4499"),
)
"""For the terms of a space that has no colours. None is grey, which is for newcomers."""
_TALLEST_MAP = 3.0


def ink(colour: str) -> Floats:
    """A colour, darkened if a line of it would not show on white."""
    rgb = np.array(to_rgb(colour))
    return np.asarray(rgb * 0.62 / max(0.62, rgb @ [0.2126, 0.7152, 0.0722]))


def colour_axis(ax: Axes, space: Space, unique_hues: Sequence[int] = ()) -> None:
    """Lay the colours of a space along x, in the order of `left_to_right`."""
    ax.set_xlim(-0.5, space.size - 0.5)
    title, order = literal(space.noun.capitalize()), left_to_right(space)
    unique_hues = list(unique_hues) or list(space.unique_hues)
    if not is_numbered(space):
        ticks, names = range(0, space.size, 1 + int(space.size * 9 / points(ax)[0])), space.names
        ax.set_xticks(ticks, map(literal, shortened(names[order[tick]] for tick in ticks)))
        ax.tick_params(axis="x", labelrotation=90)
    elif unique_hues:
        ax.set_xticks(unique_hues, map("{}\n{}".format, LETTERS, unique_hues))
        for hue in unique_hues:
            ax.axvline(hue, color="black", linewidth=0.5, linestyle=":")
        title += f" (0 to {space.size - 1})"
    else:
        ax.xaxis.set_major_locator(whole_numbers())
    ax.set_xlabel(title)


def is_numbered(space: Space) -> bool:
    """Whether the colours stand on a line at the places that their names give."""
    names = np.take(space.names, left_to_right(space)).tolist()
    return is_line(space) and names == list(map(str, range(space.size)))


def name_inches(space: Space) -> float:
    """The further height that `colour_axis` takes where it writes names upright."""
    return 0 if is_numbered(space) else callout_inches(space.names)


def map_inches(space: Space, width: float) -> float:
    """The height at which a map so many inches wide has cells that are about square."""
    rows, columns = space.layout.items.shape
    return min(width * rows / (columns - 1 or 1), 0.7 * width, _TALLEST_MAP)


def lineage_plot(
    naming: pd.DataFrame,
    *,
    space: Space,
    terms: pd.DataFrame | None = None,
    unique_hues: Sequence[int] = (),
    by_founders: bool = False,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """One run's modal map in each generation, from its rows of `naming`.

    A term is painted as its prototype in `terms`, or else as the most central colour that it names.
    With `by_founders`, the first generation's terms keep their paint, and newer ones are grey.
    Its `legend` is the names of the terms: the first generation's above, and the last one's below.
    """
    present = np.unique(naming["generation"])
    if not len(present):
        raise InputError("there are no rows to draw. Check the run's id.")
    # A generation in which nobody had a word has no rows, and must show as a gap.
    step = max(pd.Series(np.diff(present)).mode(), default=1)
    generations = np.union1d(present, np.arange(present[0], present[-1], step)).tolist()
    maps = ModalMaps.of(naming, space, generations, terms)
    return draw_lineage(axes_or_current(ax), maps, unique_hues, legend, by_founders)


def draw_lineage(
    ax: Axes,
    maps: ModalMaps,
    unique_hues: Sequence[int] = (),
    legend: bool = True,
    by_founders: bool = False,
) -> Axes:
    """Draw each of a run's maps as a row. `by_founders` uses `founders_paint`, and else grey."""
    painted_as, colours = _paint(maps, unique_hues)
    if by_founders:
        founders = founders_paint(maps)
        painted_as, colours = maps.modal, [founders.get(term, NEWCOMER) for term in maps.terms]
    order = left_to_right(maps.space)
    borders = draw_cells(ax, maps.modal[:, order], painted_as[:, order], colours)
    borders.set(color="white", linewidth=0.3)
    colour_axis(ax, maps.space, unique_hues)
    last = len(maps.generations) - 1
    rows = [int(row) for row in whole_numbers().tick_values(0, max(1, last)) if 0 <= row <= last]
    ax.set_yticks(rows, [str(maps.generations[row]) for row in rows])
    ax.set_ylabel("Generation")
    if legend:
        draw_callouts(ax, _names(maps, 0), "top")
    if legend and last:
        draw_callouts(ax, _names(maps, last), "bottom")
    return ax


def _paint(maps: ModalMaps, unique_hues: Sequence[int] = ()) -> tuple[Ints, list[str]]:
    """Some colours, and each cell's place among them: its term's prototype, or its term's own."""
    if maps.space.has_colours:
        return maps.prototype, maps.space.paint(unique_hues)
    return maps.modal, list(islice(cycle(_TERM_COLOURS), len(maps.terms)))


def founders_paint(maps: ModalMaps) -> dict[str, str]:
    """The colour of each term of the first map, in the order in which they first name a colour."""
    painted_as, colours = _paint(maps)
    first = zip(maps.modal[0], painted_as[0], strict=True)
    return {maps.terms[term]: colours[place] for term, place in first if term != NONE}


def _names(maps: ModalMaps, row: int) -> list[Callout]:
    """Each term points to the middle of its longest stretch."""
    callouts, modal = [], maps.modal[row, left_to_right(maps.space)]
    for term in maps.widest_first(row):
        edges = np.flatnonzero(np.diff(modal == term, prepend=False, append=False))
        start, stop = max(edges.reshape(-1, 2), key=np.ptp)
        callouts.append(Callout(maps.terms[term], (start + stop - 1) / 2))
    return callouts


def mode_map(
    naming: pd.DataFrame,
    *,
    space: Space,
    terms: pd.DataFrame | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """One system's modal map in its space's layout, from its `colour`, `term` and `share`.

    A term is painted as its prototype in `terms`, or else as the most central colour that it names.
    Its `legend` is the names of the terms.
    """
    if "generation" not in naming:
        naming = naming.assign(generation=0)
    generations = np.unique(naming["generation"]).tolist()
    if len(generations) != 1:
        raise InputError(
            f"a mode map shows one generation, and these rows hold {len(generations)}."
        )
    maps = ModalMaps.of(naming, space, generations, terms)
    return draw_mode_map(axes_or_current(ax), maps, 0, legend)


def draw_mode_map(ax: Axes, maps: ModalMaps, row: int, legend: bool = True) -> Axes:
    """Draw one of the maps in its space's layout."""
    from scipy.ndimage import distance_transform_edt

    items, (painted_as, colours) = maps.space.layout.items, _paint(maps)
    modal, painted = (
        np.where(items == EMPTY, NONE, each[row, items]) for each in (maps.modal, painted_as)
    )
    borders = draw_cells(ax, modal, painted, colours)
    halo = withStroke(linewidth=0.7, foreground="white")
    borders.set(color="black", linewidth=0.3, path_effects=[halo], clip_on=False, in_layout=False)
    grid_axes(ax, maps.space.layout)
    if is_tiled := maps.space.layout.form == "tiles":
        _name_tiles(ax, maps.space, points(ax)[0] / items.shape[1])
    # The middle of a tile holds its name.
    callouts, lift = [], 0.35 if is_tiled else 0
    for term in maps.widest_first(row):
        depth = distance_transform_edt(np.pad(modal == term, 1))[1:-1, 1:-1]
        # In a thin region many cells are equally deep, and the first is at its edge.
        deepest = np.argwhere(depth == depth.max())
        y, x = deepest[len(deepest) // 2].tolist()
        callouts.append(Callout(maps.terms[term], x, y - lift))
    if legend:
        draw_callouts(ax, callouts, "top")
    return ax


def grid_axes(ax: Axes, layout: Layout) -> None:
    """Name the rows and columns of a layout."""
    rows, columns = layout.items.shape
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
    ax.set(xlabel=literal(layout.column_title), ylabel=literal(layout.row_title))
    ax.spines[:].set_visible(False)
    width, height = points(ax)
    if layout.form == "tiles":
        ax.set(xticks=[], yticks=[])
        return
    widest = max((text_width(name, 7) for name in shortened(set(layout.column_names))), default=0)
    for axis, names, spacing in (
        (ax.xaxis, layout.column_names, (widest + 4) * columns / width),
        (ax.yaxis, layout.row_names, 9 * rows / height),
    ):
        if names:
            ticks = [tick for tick in range(0, len(names), 1 + int(spacing)) if names[tick]]
            axis.set_ticks(ticks, [literal(shortened([names[tick]])[0]) for tick in ticks])
        else:
            axis.set_major_locator(whole_numbers())
    if rows == 1 and not layout.row_names:
        ax.set_yticks([])


def _name_tiles(ax: Axes, space: Space, room: float) -> None:
    """Write each item's name in its tile of so many points, unless that would be too small."""
    names = shortened(space.names)
    size = min(7, 0.9 * room / max(text_width(name, 1) for name in names))
    if size >= 3:
        halo = withStroke(linewidth=1, foreground="white")
        for (row, column), name in zip(space.layout.places, names, strict=True):
            ax.text(
                column, row, literal(name), size=size, ha="center", va="center", path_effects=[halo]
            )


def draw_cells(ax: Axes, modal: Ints, painted_as: Ints, colours: Sequence[str]) -> Line2D:
    """Paint each cell as one of `colours`, and give the line that parts different terms."""
    rgba = to_rgba_array([*colours, "#ffffff00"])[painted_as]
    ax.imshow((rgba * 255).round().astype(np.uint8), aspect="auto", interpolation="nearest")
    framed = np.pad(modal, 1, constant_values=NONE)
    row, column = np.nonzero(np.diff(framed[1:-1], axis=1))
    below, across = np.nonzero(np.diff(framed[:, 1:-1], axis=0))
    starts = (
        np.concatenate([np.column_stack([column, row]), np.column_stack([across, below])]) - 0.5
    )
    ends = starts + np.repeat([[0, 1], [1, 0]], [len(row), len(below)], axis=0)
    x, y = np.stack([starts, ends, starts * np.nan], axis=1).reshape(-1, 2).T
    (borders,) = ax.plot(x, y, scalex=False, scaley=False, solid_capstyle="projecting")
    if (modal == NONE).all():
        ax.text(0.5, 0.5, "Nobody has a word", transform=ax.transAxes, ha="center", va="center")
    return borders
