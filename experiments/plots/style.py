"""How every figure looks, and how it is saved."""

import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Literal

import matplotlib.style
from cycler import cycler
from matplotlib.figure import Figure
from numpy.typing import NDArray

from huechain.experiments.errors import InputError
from huechain.experiments.plots.lettering import find_fonts

Width = Literal["one", "two"]
INCHES = {"one": 85 / 25.4, "two": 175 / 25.4}
# Okabe & Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#000000", "#56b4e9", "#d55e00", "#009e73", "#cc79a7")
# A date would make each copy of a figure differ.
_METADATA: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}
_RC: dict[str, Any] = {
    "axes.labelsize": 8,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 8,
    "figure.labelsize": 8,
    "figure.titlesize": 8,
    "font.size": 8,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.title_fontsize": 7,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
    "svg.fonttype": "none",
    "svg.hashsalt": "huechain",
    "xtick.labelsize": 7,
    "xtick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.labelsize": 7,
    "ytick.major.size": 2.5,
    "ytick.major.width": 0.6,
}


def paper_style() -> AbstractContextManager[None]:
    """Within this block, figures have the package's style. After it, Matplotlib is as it was."""
    return matplotlib.style.context(["default", _RC])


def new_figure(
    nrows: int = 1,
    ncols: int = 1,
    *,
    width: Width = "one",
    height: float | None = None,
    **subplot_kw: Any,
) -> tuple[Figure, NDArray[Any]]:
    """A figure one or two journal columns wide, and its grid of axes. `height` is in inches.

    Other keywords, such as `sharex`, go to `Figure.subplots`.
    """
    check_width(width)
    height = height or nrows * min(2.6, 0.5 + 0.6 * INCHES[width] / ncols)
    with paper_style():
        figure = Figure(figsize=(INCHES[width], height), layout="constrained")
        return figure, figure.subplots(nrows, ncols, squeeze=False, **subplot_kw)


def save_figure(
    figure: Figure, stem: str | Path, formats: Sequence[str] = ("pdf", "png")
) -> list[Path]:
    """Write `stem.pdf` and so on, with TrueType fonts. The same figure gives the same bytes."""
    check_formats(formats)
    paths = [Path(f"{stem}.{suffix}") for suffix in formats]
    with paper_style(), warnings.catch_warnings():
        # `find_fonts` says this once, and in the user's terms.
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not")
        find_fonts(figure)
        # Each pass of the layout moves things a little, so it is done once for every format.
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        for path, suffix in zip(paths, formats, strict=True):
            figure.savefig(path, metadata=_METADATA[suffix])
    return paths


def check_width(width: str) -> None:
    if width not in INCHES:
        raise InputError(f'a figure is "one" or "two" columns wide, not {width!r}.')


def check_formats(formats: Sequence[str]) -> None:
    if isinstance(formats, str) or not formats or not set(formats) <= set(_METADATA):
        raise InputError(f"the formats are a list of pdf, svg or png, not {formats!r}.")
