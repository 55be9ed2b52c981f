"""Plots of the types of term and of system, and of the moves between them."""

from collections.abc import Collection, Mapping, Sequence
from itertools import cycle, groupby

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from huechain.experiments.analysis.intervals import ratio_interval, run_columns
from huechain.experiments.analysis.typology import ATTESTED, DERIVED, WALS_COUNTS
from huechain.experiments.errors import InputError, counted
from huechain.experiments.plots.legends import Hue, labelled_legend, require_columns
from huechain.experiments.plots.lettering import Arrow, literal, points, text_width
from huechain.experiments.plots.measures import name_axis
from huechain.experiments.plots.style import COLOURS, Look, axes_or_current
from huechain.learners.arrays import Floats

OTHER = "other"
_MOST_SYSTEM_TYPES = 10
_TERM_TYPES = [*WALS_COUNTS, *DERIVED, OTHER]
_HATCHES = ("", "/////", "", ".....", "\\\\\\\\\\", "xxxxx")
_REAL: Look = {"facecolor": "0.85", "edgecolor": "black", "linewidth": 0.4}
MOST_TYPES = 7
LEAST_SHARE = 0.01
_POINTS_FOR_ALL = 16
"""The width of an arrow that made all the changes."""
_BENDS = (0.12, 0.2, 0.3, 0.4, 0.55, 0.7, -0.2, -0.3, -0.4, -0.55, -0.7)
_ATTESTED: Look = {"facecolor": "#cfe6f5", "edgecolor": "black", "linewidth": 0.9}
_UNATTESTED: Look = {"facecolor": "white", "edgecolor": "0.3", "linewidth": 0.6, "linestyle": "--"}
_UNJUDGED: Look = {"facecolor": "0.93", "linewidth": 0}


def type_plot(
    terms: pd.DataFrame, *, hue: str | None = None, legend: bool = True, ax: Axes | None = None
) -> Axes:
    """The share of each `type` among the `basic` rows of `terms`, beside the WALS counts.

    There are bars for each value of `hue`, with 95% intervals over the runs.
    """
    require_columns(terms, "run", "type", "basic")
    series = _by_name(Hue.of(terms, hue, alone="Evolved"), terms[terms["basic"].astype(float) == 1])
    ax = axes_or_current(ax)
    evolved = {}
    for name, rows in series.items():
        counts = _counts(rows, "type", _TERM_TYPES)
        evolved[f"{name} ({counted(int(counts.sum()), 'term')})"] = counts
    wals = np.array(list(WALS_COUNTS.values()))
    real = {f"WALS ({wals.sum()} terms)": wals / wals.sum()}
    _draw_bars(ax, _TERM_TYPES, real, evolved, legend)
    ax.set(xlabel="Type of basic term", ylabel="Share of terms")
    return ax


def system_type_plot(
    generations: pd.DataFrame,
    *,
    languages: Mapping[str, float] | pd.Series | None = None,
    hue: str | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The share of each `system_type` among rows of `generations`, in order of number of terms.

    `languages` gives each type's share of the survey's languages, to draw beside them. There are
    bars for each value of `hue`, with 95% intervals over the runs. Beyond the ten types with the
    tallest bars, the rest are pooled as `other`.
    """
    require_columns(generations, "run", "system_type")
    typed = generations.dropna(subset="system_type")
    series = _by_name(Hue.of(typed, hue, alone="Evolved"), typed)
    if not any(map(len, series.values())):
        raise InputError("none of these rows has a `system_type`. Set space.foci for the runs.")
    ax = axes_or_current(ax)
    surveyed = pd.Series(languages, dtype=float)
    given = not surveyed.empty
    shares = [rows["system_type"].value_counts(normalize=True) for rows in series.values()]
    tallest = pd.concat([surveyed, *shares], axis=1).max(axis=1).sort_index()
    types = sorted(tallest.nlargest(_MOST_SYSTEM_TYPES).index, key=_terms_in)
    if len(tallest) > len(types):
        surveyed[OTHER] = surveyed.drop(types, errors="ignore").sum()
        types.append(OTHER)
    evolved = {}
    for name, rows in series.items():
        counts = _counts(rows, "system_type", types)
        evolved[f"{name} ({counted(len(counts), 'run')})"] = counts
    real = {"Survey languages": surveyed.reindex(types, fill_value=0)} if given else {}
    _draw_bars(ax, types, real, evolved, legend)
    ax.set(xlabel="Type of system", ylabel="Share of systems")
    return ax


def _by_name(hue: Hue, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each level, by its name."""
    return {name: own for name, (_, own) in zip(hue.names, hue.split(rows), strict=True)}


def _counts(rows: pd.DataFrame, column: str, types: Sequence[str]) -> Floats:
    """A row for each run, and a column for each type."""
    known = rows[column].where(rows[column].isin(types), OTHER)
    each = pd.get_dummies(known.astype(pd.CategoricalDtype(types)))
    runs = [rows[key] for key in run_columns(rows)]
    return np.asarray(each.groupby(runs, sort=False).sum(), float)


def _draw_bars(
    ax: Axes,
    types: Sequence[str],
    real: Mapping[str, Floats],
    evolved: Mapping[str, Floats],
    legend: bool,
) -> None:
    """Grey bars of the `real` languages' shares, then bars for each of the `evolved` counts."""
    step = 0.84 / (len(real) + len(evolved))
    at = np.arange(len(types)) - 0.42 + step / 2
    looks = []
    for heights in real.values():
        looks.append(_REAL)
        ax.bar(at[: len(heights)], heights, step, **_REAL)
        at = at + step
    for counts, colour, hatch in zip(evolved.values(), cycle(COLOURS), cycle(_HATCHES)):
        shares = ratio_interval(counts, np.broadcast_to(counts.sum(axis=1)[:, None], counts.shape))
        looks.append(_REAL | {"facecolor": colour, "hatch": hatch})
        ax.bar(at, shares.mean, step, **looks[-1])
        ax.vlines(at, shares.low, shares.high, color="black", linewidth=0.8)
        at = at + step
    name_axis(ax, range(len(types)), [literal(name) for name in types])
    ax.set_xlim(-0.6, len(types) - 0.4)
    if legend:
        labelled_legend(ax, [Patch(**look) for look in looks], [*real, *evolved])


def transition_plot(
    transitions: pd.DataFrame,
    *,
    attested: Collection[str] | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The commonest types of system, from left to right by number of terms, and their changes.

    It takes rows of `transitions`, and pools the rarer types as `other`. A box gives the share of
    steps that start in its type. An arrow is as wide as its share of all the changes of type, and
    is left out below 1%. Types among `attested` are marked: by default Kay & Maffi's five on the
    hue circle, and none on chips.
    """
    require_columns(transitions, "from_type", "to_type", "transitions")
    ax = axes_or_current(ax)
    types, starts, changes = _tally(transitions)
    if attested is None:
        on_chips = transitions["from_type"].str.contains("W|K").any()
        attested = () if on_chips else ATTESTED
    boxes = _draw_boxes(ax, types, starts, attested)
    # The pale arrows to and from `other` go underneath.
    for (source, target), share in sorted(changes.items(), key=lambda move: OTHER not in move[0]):
        if source != target and share >= LEAST_SHARE:
            _draw_arrow(ax, boxes, source, target, _POINTS_FOR_ALL * share)
    if legend:
        _add_legend(ax, bool(attested))
    return ax


def _terms_in(system_type: str) -> int:
    """How many terms a type such as `R|Y|GB` has."""
    return 0 if system_type == "none" else system_type.count("|") + 1


def _tally(transitions: pd.DataFrame) -> tuple[list[str], pd.Series, pd.Series]:
    """The types to draw, the share of steps that start in each, and each move's share."""
    counts = transitions.set_index(["from_type", "to_type"])["transitions"]
    seen = pd.concat([counts.droplevel(0), counts.droplevel(1)]).groupby(level=0).sum()
    common = sorted(seen.nlargest(MOST_TYPES).index, key=_terms_in)
    before, after = (
        transitions[end].where(transitions[end].isin(common), OTHER).to_numpy()
        for end in ("from_type", "to_type")
    )
    starts = counts.groupby(before).sum() / counts.sum()
    changes = counts.where((transitions["from_type"] != transitions["to_type"]).to_numpy(), 0)
    shares = changes.groupby([before, after]).sum() / max(1, changes.sum())
    types = [*common, OTHER] if len(seen) > len(common) else common
    return types, starts, shares


def _draw_boxes(
    ax: Axes, types: Sequence[str], starts: pd.Series, attested: Collection[str]
) -> dict[str, Text]:
    """A column for each number of terms, with its commonest type at the top."""

    def place_of(name: str) -> str:
        return "any" if name == OTHER else str(_terms_in(name))

    columns = {label: list(names) for label, names in groupby(types, place_of)}
    widest = max(text_width(name, 1) for name in [*types, "100.0%"])
    size = float(np.clip(0.7 * points(ax)[0] / len(columns) / widest, 5, 7))
    boxes = {}
    for x, names in enumerate(columns.values()):
        for row, name in enumerate(names):
            look = _ATTESTED if name in attested else _UNATTESTED
            # `other` can hold types of both kinds.
            if name == OTHER or not attested:
                look = _UNJUDGED
            boxes[name] = ax.text(
                x,
                1 - (row + 0.5) / len(names),
                f"{literal(name)}\n{starts.get(name, 0):.1%}",
                size=size,
                ha="center",
                va="center",
                bbox={"boxstyle": "round,pad=0.3", **look},
                zorder=4,
            )
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(0, 1), yticks=[], xlabel="Terms in the type")
    ax.set_xticks(range(len(columns)), list(columns))
    ax.spines[["left", "right", "top"]].set_visible(False)
    return boxes


def _draw_arrow(ax: Axes, boxes: dict[str, Text], source: str, target: str, width: float) -> None:
    head = f"head_length={4 + width},head_width={3 + 1.5 * width}"
    arrow = {
        "arrowstyle": f"simple,tail_width={width},{head}",
        "mutation_scale": 1,
        "connectionstyle": f"arc3,rad={_bend(ax, boxes, source, target)}",
        "facecolor": "0.7" if OTHER in (source, target) else "0.25",
        "linewidth": 0,
    }
    ax.add_artist(Arrow(boxes[source], boxes[target], arrow))


def _bend(ax: Axes, boxes: dict[str, Text], source: str, target: str) -> float:
    """The slightest curve on which an arrow misses the other boxes, or else the best there is."""
    size = np.array(points(ax))

    def centre(box: Text) -> Floats:
        return np.asarray(ax.transLimits.transform(box.get_position()) * size)

    start, end = centre(boxes[source]), centre(boxes[target])
    along = np.linspace(0, 1, 40)[:, None]

    def hits(bend: float) -> int:
        # The quadratic curve of Matplotlib's "arc3".
        control = (start + end) / 2 + bend * (end - start)[::-1] * [1, -1]
        path = (1 - along) ** 2 * start + 2 * along * (1 - along) * control + along**2 * end
        count = ((path < 0) | (path > size)).any(axis=1).sum()
        for name in boxes.keys() - {source, target}:
            letters = float(boxes[name].get_fontsize())
            reach = [text_width(max(name, "00.0%", key=len), letters) / 2 + 6, letters + 8]
            count += (abs(path - centre(boxes[name])) < reach).all(axis=1).sum()
        return int(count)

    return min(_BENDS, key=hits)


def _add_legend(ax: Axes, judged: bool) -> None:
    """It stands below the plot, where it can hide no box."""
    entries: dict[str, Line2D | Patch] = {}
    if judged:
        entries = {"Attested": Patch(**_ATTESTED), "Not attested": Patch(**_UNATTESTED)}
    for share in (0.05, 0.2):
        entries[f"{share:.0%} of changes"] = Line2D(
            [], [], color="0.3", linewidth=share * _POINTS_FOR_ALL, solid_capstyle="butt"
        )
    below_the_label = -32 / points(ax)[1]
    labelled_legend(
        ax,
        list(entries.values()),
        list(entries),
        loc="upper center",
        bbox_to_anchor=(0.5, below_the_label),
        ncols=2,
        fontsize=7,
    )
