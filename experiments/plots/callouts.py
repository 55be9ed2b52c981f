"""Names of terms along the edge of a plot, each tied to its place and clear of the others."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation
from scipy.optimize import isotonic_regression

from huechain.experiments.plots.lettering import literal, points, shortened, text_width
from huechain.learners.arrays import Floats

_LARGEST, _SMALLEST, _LEADING, _LEADER = 7.0, 5.0, 1.15, 6.0


class Callout(NamedTuple):
    text: str
    x: float
    y: float | None = None
    """With no `y`, its line stops at the edge."""


def draw_callouts(ax: Axes, callouts: Sequence[Callout], side: Literal["top", "bottom"]) -> float:
    """Give the points that the names take beyond the edge. The limits of `ax` must be final.

    Where even small upright names cannot all fit, the first ones are kept, and the rest counted.
    """
    if not callouts:
        return 0
    width, height = points(ax)
    kept = _fitting(callouts, width)
    texts = shortened(callout.text for callout in kept)
    lengths = np.array([text_width(text, _LARGEST) for text in texts])
    level = (lengths + 5).sum() <= width
    size = _LARGEST if level else min(_LARGEST, width / len(kept) / _LEADING)
    room = lengths + 5 if level else np.full(len(kept), size * _LEADING)

    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    wanted = np.array([(min(callout.x, right) - left) / (right - left) for callout in kept])
    places = left + _spread(wanted, room / width) * (right - left)
    edge, sign = (top, 1) if side == "top" else (bottom, -1)
    beyond = edge + sign * (top - bottom) * _LEADER / height
    nudged = ax.transData + ScaledTranslation(0, sign / 72, ax.figure.dpi_scale_trans)
    leaders = []
    for callout, text, place in zip(kept, texts, places, strict=True):
        ax.text(
            place,
            beyond,
            literal(text),
            transform=nudged,
            size=size,
            rotation=0 if level else 90,
            ha="center",
            va="bottom" if side == "top" else "top",
        )
        end = edge if callout.y is None else callout.y
        leaders += [(place, beyond), (callout.x, edge), (callout.x, end), (np.nan, np.nan)]
    fixed = {"scalex": False, "scaley": False, "clip_on": False, "in_layout": False}
    ax.plot(*np.transpose(leaders), color="0.3", linewidth=0.35, **fixed)  # type: ignore[arg-type]
    if dots := [(callout.x, callout.y) for callout in kept if callout.y is not None]:
        look = {"markersize": 2.2, "color": "black", "mec": "white", "mew": 0.4}
        ax.plot(*np.transpose(dots), "o", **look, **fixed)  # type: ignore[arg-type]
    return float(1.5 * _LEADER + (_LARGEST if level else lengths.max() * size / _LARGEST) + 2)


def _fitting(callouts: Sequence[Callout], width: float) -> list[Callout]:
    most = max(2, int(width / (_SMALLEST * _LEADING)))
    if len(callouts) > most:
        callouts = [*callouts[: most - 1], Callout(f"+{len(callouts) - most + 1} more", np.inf)]
    return sorted(callouts, key=lambda callout: callout.x)


def _spread(wanted: Floats, room: Floats) -> Floats:
    """The centres nearest to those `wanted`, in order, at which labels fit between 0 and 1."""
    packed = room.cumsum() - room / 2
    slack = isotonic_regression(wanted - packed).x
    return np.asarray(packed + slack.clip(0, max(0, 1 - room.sum())))
