"""The moves between types of system, as a diagram."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from huechain.experiments.analysis.typology import ATTESTED
from huechain.experiments.plots.measures import require_columns
from huechain.experiments.plots.series import labelled_legend
from huechain.experiments.plots.style import Look, axes_or_current

MOST_TYPES = 7
LEAST_SHARE = 0.01
_POINTS_FOR_ALL = 16
_ATTESTED: Look = {"facecolor": "#cfe6f5", "edgecolor": "black", "linewidth": 0.9}
_UNATTESTED: Look = {"facecolor": "white", "edgecolor": "0.3", "linewidth": 0.6, "linestyle": "--"}
_POOLED = {"facecolor": "white", "linewidth": 0}


def transition_plot(transitions: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The commonest types of system, from rows of `transitions`. The rest are pooled as `other`.

    A box gives the share of steps that start in its type. An arrow is as wide as its share of all
    the changes of type, and is left out below 1%.
    """
    require_columns(transitions, ["from_type", "to_type", "transitions"])
    ax = axes_or_current(ax)
    counts = transitions.set_index(["from_type", "to_type"])["transitions"]
    seen = pd.concat([counts.droplevel(0), counts.droplevel(1)]).groupby(level=0).sum()
    common = sorted(seen.nlargest(MOST_TYPES).index, key=lambda name: (name.count("|"), name))
    before, after = (
        transitions[end].where(transitions[end].isin(common), "other").to_numpy()
        for end in ("from_type", "to_type")
    )
    starts = counts.groupby(before).sum() / counts.sum()
    changes = counts * (transitions["from_type"] != transitions["to_type"]).to_numpy()
    shares = changes.groupby([before, after]).sum() / max(1, changes.sum())

    types = common + ["other"] * (len(seen) > len(common))
    boxes = {}
    for name, angle in zip(
        types, np.linspace(0, 2 * np.pi, len(types), endpoint=False), strict=True
    ):
        look = _ATTESTED if name in ATTESTED else _UNATTESTED
        # `other` can hold types of both kinds.
        box = {"boxstyle": "round,pad=0.3", **(_POOLED if name == "other" else look)}
        text = f"{name}\n{starts.get(name, 0):.1%}"
        boxes[name] = ax.text(
            np.sin(angle), np.cos(angle), text, size=7, ha="center", va="center", bbox=box
        )
    for (source, target), share in shares.sort_values(kind="stable").items():
        if source != target and share >= LEAST_SHARE:
            width = _POINTS_FOR_ALL * share
            head = f"head_length={4 + width},head_width={3 + 1.5 * width}"
            arrow = {
                "arrowstyle": f"simple,tail_width={width},{head}",
                "mutation_scale": 1,
                "connectionstyle": "arc3,rad=0.16",
                "patchA": boxes[source].get_bbox_patch(),
                "patchB": boxes[target].get_bbox_patch(),
                "facecolor": "0.3",
                "linewidth": 0,
            }
            ax.annotate(
                "",
                boxes[target].get_position(),
                boxes[source].get_position(),
                arrowprops=arrow,
                zorder=4,
            )
    ax.set(xlim=(-1.4, 1.4), ylim=(-1.25, 1.25))
    ax.set_axis_off()
    scale = {f"{share:.0%} of changes": share * _POINTS_FOR_ALL for share in (0.05, 0.2)}
    lines = [
        Line2D([], [], color="0.3", linewidth=width, solid_capstyle="butt")
        for width in scale.values()
    ]
    labelled_legend(
        ax, [Patch(**_ATTESTED), Patch(**_UNATTESTED), *lines], ["Attested", "Not attested", *scale]
    )
    return ax
