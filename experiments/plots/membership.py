"""What one learner takes its terms to mean."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from huechain.experiments.errors import InputError
from huechain.experiments.plots.lettering import (
    Callout,
    draw_callouts,
    literal,
    shortened,
    warn_of_glyphs,
    wrapped,
)
from huechain.experiments.plots.maps import colour_axis, grid_axes, ink, map_inches, name_inches
from huechain.experiments.plots.modal_maps import central, has_grid, is_line, left_to_right, places
from huechain.experiments.plots.panels import callout_inches, panels, share_labels
from huechain.experiments.plots.style import (
    COLOURS,
    FORMATS,
    INCHES,
    Look,
    Width,
    axes_or_current,
    colour_bar,
    encoded,
    paper_style,
    settle,
)
from huechain.experiments.store.files import writing
from huechain.learners.arrays import TIE, Floats, Ints
from huechain.learners.spaces.space import EMPTY, Space

_DASHES = ("-", (0, (4, 1.2)), (0, (1, 1)))
_MOST_CONTOURED = 36
_ROW_INCHES, _MOST_ROWS, _TALLEST_FIGURE = 0.14, 50, 10
_CONTOURS = (0.5, 0.9)


def membership_plot(
    curves: pd.DataFrame,
    *,
    space: Space,
    unique_hues: Sequence[int] = (),
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """One learner's `term`, `colour` and `membership`.

    On a circle or a line these are curves. On a grid they are contours at 0.5 (dashed) and
    0.9, over cells as strong as their highest membership. Elsewhere each term is a shaded row.
    Its `legend` is the names of the terms, or the colour bar of the rows.
    """
    ax = axes_or_current(ax)
    rows, names = pd.factorize(curves["term"])
    membership = np.full((len(names), space.size), np.nan)
    membership[rows, places(curves["colour"], space)] = curves["membership"]
    if len(curves) != membership.size or np.isnan(membership).any():
        raise InputError("these rows are not one learner's: each term needs each colour once.")
    terms = [str(name) for name in names]
    peaks = [central(space, curve >= curve.max() * TIE) for curve in membership]
    callouts = []
    if is_line(space):
        callouts = _draw_curves(ax, space, unique_hues, terms, membership, peaks)
    elif is_contoured(space, len(terms)):
        callouts = _draw_contours(ax, space, terms, membership, peaks)
    else:
        _draw_rows(ax, space, terms, membership, legend)
    if legend:
        draw_callouts(ax, callouts, "top")
    if not terms:
        ax.text(0.5, 0.5, "No words", transform=ax.transAxes, ha="center", va="center")
    return ax


def is_contoured(space: Space, terms: int) -> bool:
    """Whether so many terms are drawn as contours, each in a panel of its own in a figure."""
    return has_grid(space) and terms <= _MOST_CONTOURED


def membership_figure(curves: pd.DataFrame, space: Space, width: Width, title: str = "") -> Figure:
    """A whole figure of one learner's terms, of a height that suits its space."""
    terms = curves["term"].unique()
    if is_line(space):
        height = 2.1 + callout_inches(terms) + name_inches(space)
    elif is_contoured(space, len(terms)):
        return _term_by_term(curves, space, width, title)
    else:
        height = 0.9 + _ROW_INCHES * np.clip(len(terms), 5, _MOST_ROWS) + name_inches(space)
    figure, (ax,) = panels([title], 1, width, height)
    membership_plot(curves, space=space, ax=ax)
    return figure


def draw_learned(curves: pd.DataFrame, space: Space, path: Path) -> None:
    """Draw `term`, `colour` and `membership` in the format that the path's suffix names."""
    suffix = path.suffix.removeprefix(".").lower()
    if suffix not in FORMATS:
        raise InputError(f"{path}: is not the name of a figure. End it in .pdf, .svg or .png.")
    with paper_style():
        figure = membership_figure(curves, space, "two")
    warn_of_glyphs(settle(figure), [suffix])
    with writing(path):
        path.write_bytes(encoded(figure, suffix))


def _term_by_term(curves: pd.DataFrame, space: Space, width: Width, title: str) -> Figure:
    """Overlapping contours are hard to follow, so each term has a panel."""
    terms = [rows for _, rows in curves.groupby("term", sort=False)] or [curves]
    # The fewest columns that fit on a page. A map half a page wide is large enough.
    for columns in range(min(len(terms), 1 if width == "one" else 2), len(terms) + 1):
        height = 0.5 + map_inches(space, INCHES[width] / columns)
        if height * math.ceil(len(terms) / columns) <= _TALLEST_FIGURE:
            break
    figure, axes = panels([""] * len(terms), columns, width, height)
    for ax, rows in zip(axes, terms, strict=True):
        membership_plot(rows, space=space, ax=ax)
    share_labels(figure)
    figure.suptitle(wrapped(title, INCHES[width] * 70))
    return figure


def _draw_curves(
    ax: Axes,
    space: Space,
    unique_hues: Sequence[int],
    terms: list[str],
    membership: Floats,
    peaks: list[int],
) -> list[Callout]:
    order = left_to_right(space)
    colours, membership = np.take(space.paint(unique_hues), order), membership[:, order]
    peaks = np.argsort(order)[peaks].tolist()
    for turn, term in enumerate(np.argsort(peaks, kind="stable")):
        colour, dashes = ink(colours[peaks[term]]), _DASHES[turn % len(_DASHES)]
        ax.plot(membership[term], color=colour, linestyle=dashes)
    if space.has_colours:
        strip = (-0.5, space.size - 0.5, -0.08, -0.02)
        ax.imshow(
            to_rgba_array(colours)[None], extent=strip, aspect="auto", interpolation="nearest"
        )
    ax.set(ylim=(-0.08, 1.03), yticks=[0, 0.25, 0.5, 0.75, 1], ylabel="Membership (probability)")
    colour_axis(ax, space, unique_hues)
    highest_first = np.argsort(-membership.max(axis=1), kind="stable")
    return [Callout(terms[n], peaks[n], membership[n, peaks[n]]) for n in highest_first]


def _draw_rows(ax: Axes, space: Space, terms: list[str], membership: Floats, legend: bool) -> None:
    if terms:
        image = ax.imshow(
            membership, "YlGnBu", vmin=0, vmax=1, aspect="auto", interpolation="nearest"
        )
        if legend:
            colour_bar(ax, image, label="Membership")
    rows = range(0, len(terms), 1 + len(terms) // (_MOST_ROWS + 1))
    ax.set_yticks(rows, map(literal, shortened(terms[row] for row in rows)))
    ax.set_ylabel("Term")
    colour_axis(ax, space)


def _draw_contours(
    ax: Axes, space: Space, terms: list[str], membership: Floats, peaks: list[int]
) -> list[Callout]:
    """Outline each term's membership on the grid. `peaks` has each one's best chip."""
    chips = space.layout.items
    empty = chips == EMPTY
    # On white, a term for the lightest chips would not show.
    ax.set_facecolor("0.88")
    paint = space.hex if space.has_colours else [COLOURS[0]] * space.size
    faded = to_rgba_array(paint, alpha=membership.max(axis=0, initial=0).clip(0, 1))[chips]
    ax.imshow(faded, aspect="auto", interpolation="nearest")
    # Blocks that are no neighbours, such as the greys and the first hue, are contoured apart.
    breaks = list(space.layout.breaks)
    for first, block in zip([0, *breaks], np.hsplit(chips, breaks), strict=True):
        if (block != EMPTY).any():
            for curve, peak in zip(membership, peaks, strict=True):
                colour = ink(space.hex[peak]) if len(terms) > 1 else np.zeros(3)
                _contour(ax, first, block, curve, colour)
    ax.imshow(
        np.dstack([np.ones((*chips.shape, 3)), empty]),
        aspect="auto",
        interpolation="nearest",
        zorder=1.8,
    )
    grid_axes(ax, space.layout)
    cells = space.layout.places[peaks]
    return [Callout(term, x, y) for term, (y, x) in zip(terms, cells, strict=True)]


def _contour(ax: Axes, first: int, chips: Ints, curve: Floats, colour: Floats) -> None:
    from scipy.ndimage import distance_transform_edt

    nearest = distance_transform_edt(chips == EMPTY, return_distances=False, return_indices=True)
    height = np.pad(curve[chips[tuple(nearest)]], 1, mode="edge")
    y, x = (np.r_[-0.5, np.arange(size), size - 0.5] for size in chips.shape)
    for level, dashes in zip(_CONTOURS, ("dashed", "solid"), strict=True):
        # Rounding must not lift a membership of exactly a half above it.
        if height.min() < level / TIE < height.max():
            look: Look = {"colors": [colour], "linewidths": 0.7, "linestyles": dashes}
            lines = ax.contour(first + x, y, height, [level / TIE], zorder=1.5, **look)
            lines.set_path_effects([withStroke(linewidth=1.3, foreground="white")])
