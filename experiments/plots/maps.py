"""Pictures of modal maps: a run's lineage, and one generation on its space's grid."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from huechain.experiments.analysis.typology import LETTERS
from huechain.experiments.errors import InputError
from huechain.experiments.plots.lettering import Callout, draw_callouts, literal, points, shortened
from huechain.experiments.plots.modal_maps import NONE, ModalMaps, chip_grid, paint
from huechain.experiments.plots.style import axes_or_current
from huechain.learners.arrays import Floats, Ints
from huechain.learners.spaces.hue_circle import HueCircle
from huechain.learners.spaces.space import Space

NEWCOMER = "#c9c9c9"
"""The paint of a word that is not the founders'."""


def ink(colour: str) -> Floats:
    """A colour, darkened if a line of it would not show on white."""
    rgb = np.array(to_rgb(colour))
    return np.asarray(rgb * 0.62 / max(0.62, rgb @ [0.2126, 0.7152, 0.0722]))


def colour_axis(ax: Axes, space: Space, unique_hues: Sequence[int] = ()) -> None:
    """Lay the colours of a space along x, in the order of its labels."""
    ax.set_xlim(-0.5, space.size - 0.5)
    if not isinstance(space, HueCircle):
        ticks = range(0, space.size, 1 + int(space.size * 9 / points(ax)[0]))
        names = shortened(str(space.labels[tick]) for tick in ticks)
        ax.set_xticks(ticks, map(literal, names))
        ax.tick_params(axis="x", labelrotation=90)
        ax.set_xlabel("Chip" if space.kind == "chips" else "Object")
    elif len(unique_hues):
        ax.set_xticks(unique_hues, map("{}\n{}".format, LETTERS, unique_hues))
        for hue in unique_hues:
            ax.axvline(hue, color="black", linewidth=0.5, linestyle=":")
        ax.set_xlabel(f"Hue (0 to {space.size - 1})")
    else:
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        ax.set_xlabel("Hue")


def lineage_plot(
    naming: pd.DataFrame,
    *,
    space: Space,
    terms: pd.DataFrame | None = None,
    unique_hues: Sequence[int] = (),
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """One run's modal map in each generation, from its rows of `naming`.

    A term is painted as its prototype in `terms`, or else as the most central colour that it names.
    Its `legend` is the names of the terms: the first generation's above, and the last one's below.
    """
    present = np.unique(naming["generation"])
    if not len(present):
        raise InputError("there are no rows to draw. Check the run's id.")
    # A generation in which nobody had a word has no rows, and must show as a gap.
    step = max(pd.Series(np.diff(present)).mode(), default=1)
    generations = np.union1d(present, np.arange(present[0], present[-1], step)).tolist()
    maps = ModalMaps.of(naming, space, generations, terms)
    return draw_lineage(axes_or_current(ax), maps, unique_hues, legend)


def draw_lineage(
    ax: Axes,
    maps: ModalMaps,
    unique_hues: Sequence[int],
    legend: bool = True,
    by_founders: bool = False,
) -> Axes:
    """Draw each of a run's maps as a row. `by_founders` uses `founders_paint`, and else grey."""
    if by_founders:
        founders = founders_paint(maps, unique_hues)
        colours = [founders.get(term, NEWCOMER) for term in maps.terms]
        borders = draw_cells(ax, maps.modal, maps.modal, colours)
    else:
        borders = draw_cells(ax, maps.modal, maps.prototype, paint(maps.space, unique_hues))
    borders.set(color="white", linewidth=0.3)
    colour_axis(ax, maps.space, unique_hues)
    last = len(maps.generations) - 1
    ticks = MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]).tick_values(0, max(1, last))
    rows = [int(row) for row in ticks if 0 <= row <= last]
    ax.set_yticks(rows, [str(maps.generations[row]) for row in rows])
    ax.set_ylabel("Generation")
    if legend:
        draw_callouts(ax, _names(maps, 0), "top")
    if legend and last:
        draw_callouts(ax, _names(maps, last), "bottom")
    return ax


def founders_paint(maps: ModalMaps, unique_hues: Sequence[int]) -> dict[str, str]:
    """The colour of each term of the first map, in the order in which they first name a colour."""
    colours = paint(maps.space, unique_hues)
    first = zip(maps.modal[0], maps.prototype[0], strict=True)
    return {maps.terms[term]: colours[prototype] for term, prototype in first if term != NONE}


def _names(maps: ModalMaps, row: int) -> list[Callout]:
    """Each term points to the middle of its longest stretch."""
    callouts = []
    for term in maps.widest_first(row):
        edges = np.flatnonzero(np.diff(maps.modal[row] == term, prepend=False, append=False))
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
    """The commonest term for each chip, from one system's `colour`, `term` and `share`.

    A term is painted as its prototype in `terms`, or else as the most central chip that it names.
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
    """Draw one of the maps on the grid."""
    from scipy.ndimage import distance_transform_edt

    chips = chip_grid(maps.space)
    modal, prototype = (np.append(each[row], NONE)[chips] for each in (maps.modal, maps.prototype))
    borders = draw_cells(ax, modal, prototype, maps.space.hex)
    halo = withStroke(linewidth=0.7, foreground="white")
    borders.set(color="black", linewidth=0.3, path_effects=[halo], clip_on=False, in_layout=False)
    grid_axes(ax, chips)
    callouts = []
    for term in maps.widest_first(row):
        depth = distance_transform_edt(np.pad(modal == term, 1))[1:-1, 1:-1]
        y, x = divmod(int(depth.argmax()), depth.shape[1])
        callouts.append(Callout(maps.terms[term], x, y))
    if legend:
        draw_callouts(ax, callouts, "top")
    return ax


def grid_axes(ax: Axes, chips: Ints) -> None:
    rows = range(0, len(chips), 1 + int(len(chips) * 9 / points(ax)[1]))
    ax.set_yticks(rows, [chr(ord("A") + row) for row in rows])
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    ax.set(xlim=(-0.5, chips.shape[1] - 0.5), ylim=(len(chips) - 0.5, -0.5))
    ax.set(xlabel="Hue column", ylabel="Lightness row")
    ax.spines[:].set_visible(False)


def draw_cells(ax: Axes, modal: Ints, prototype: Ints, colours: Sequence[str]) -> Line2D:
    """Paint each cell as its term's prototype, and give the line that parts different terms."""
    rgba = to_rgba_array([*colours, "#ffffff00"])[prototype]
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
