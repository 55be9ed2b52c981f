"""How every figure looks, and how it is saved."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure, SubplotParams
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from huechain.experiments.errors import InputError
from huechain.experiments.plots.lettering import find_fonts, warn_of_glyphs, without_glyph_warnings
from huechain.experiments.store.files import writing

Width = Literal["one", "two"]
Look = dict[str, Any]
"""Keywords for an artist."""
INCHES = {"one": 85 / 25.4, "two": 175 / 25.4}
_MARGIN_INCHES = 0.6
_LARGE_SVG = 250_000
# Okabe & Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#000000", "#56b4e9", "#d55e00", "#009e73", "#cc79a7")
_SAVING: dict[str, dict[str, Any]] = {
    # A date would make each copy of a figure differ.
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
    # Pillow's default level takes half as long again, for a file that is 8% smaller.
    "png": {"pil_kwargs": {"compress_level": 3}},
}
FORMATS = tuple(_SAVING)
_RC: dict[str, Any] = {
    "axes.formatter.useoffset": False,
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
    "svg.fonttype": "none",
    "svg.hashsalt": "huechain",
    "xtick.labelsize": 7,
    "xtick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.labelsize": 7,
    "ytick.major.size": 2.5,
    "ytick.major.width": 0.6,
}


@contextmanager
def paper_style() -> Iterator[None]:
    """The journal style of the package's own figures, for use as `with paper_style():`.

    Text is 7 or 8 points, lines are thin, and the colours suit colour-blind readers. Make the
    figure and its plots within the block. After it, Matplotlib is as it was.
    """
    # A notebook turns interactive at its first figure. If that were undone with the style, the
    # notebook would show no later figure.
    is_interactive = matplotlib.is_interactive()
    try:
        with matplotlib.style.context(["default", _RC]):
            try:
                yield
            finally:
                is_interactive = matplotlib.is_interactive()
    finally:
        matplotlib.interactive(is_interactive)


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
    figure = blank_figure(width, height, ncols)
    with paper_style():
        return figure, figure.subplots(nrows, ncols, squeeze=False, **subplot_kw)


def blank_figure(width: Width, height: float, ncols: int) -> Figure:
    """A figure with no axes yet, which is to have `ncols` of them side by side."""
    # Labels are fitted before the layout is done, so the axes start at about their final width.
    share = min(0.6, _MARGIN_INCHES * ncols / INCHES[width])
    margins = SubplotParams(left=share / ncols, right=1, wspace=share / (1 - share))
    with paper_style():
        size = INCHES[width], height
        figure = Figure(figsize=size, layout="constrained", subplotpars=margins)
    # With a canvas, the figure keeps one renderer, and so measures each text only once.
    FigureCanvasAgg(figure)
    return figure


def save_figure(
    figure: Figure, stem: str | Path, formats: Sequence[str] = ("pdf", "png")
) -> list[Path]:
    """Write `stem.pdf` and so on, with TrueType fonts. The same figure gives the same bytes."""
    check_formats(formats)
    warn_of_glyphs(settle(figure), formats)
    paths = [Path(f"{stem}.{suffix}") for suffix in formats]
    for path, suffix in zip(paths, formats, strict=True):
        with writing(path):
            path.write_bytes(encoded(figure, suffix))
    return paths


def encoded_for_a_page(figure: Figure) -> tuple[str, bytes]:
    """A figure's suffix and content: SVG, whose text a browser sets, unless PNG is far smaller."""
    settle(figure)
    svg = encoded(figure, "svg", dpi=200)
    if len(svg) > _LARGE_SVG and len(png := encoded(figure, "png", dpi=200)) < len(svg) / 2:
        return "png", png
    return "svg", svg


def settle(figure: Figure) -> set[str]:
    """Fix a figure's fonts and layout, and give the letters that no font has."""
    with paper_style(), without_glyph_warnings():
        lacking = find_fonts(figure)
        # Each pass of the layout moves things a little, so it is done once for every format.
        if layout := figure.get_layout_engine():
            layout.execute(figure)
        figure.set_layout_engine(None)
    return lacking


def encoded(figure: Figure, suffix: str, dpi: int = 300) -> bytes:
    """The content of a figure's file in one format."""
    content = io.BytesIO()
    with paper_style(), without_glyph_warnings():
        figure.savefig(content, format=suffix, dpi=dpi, **_SAVING[suffix])
    return content.getvalue()


def axes_or_current(ax: Axes | None) -> Axes:
    """As in seaborn, a plot with no `ax` goes to pyplot's current axes."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.gca()


def colour_bar(ax: Axes, shaded: ScalarMappable, **options: Any) -> None:
    """Put the scale of an image or a mesh beside its axes, in vector graphics.

    As pixels, each bar would hold a canvas as large as the whole figure until the file is written.
    """
    shades = ax.figure.colorbar(shaded, ax=ax, **options).solids
    assert shades is not None
    # Edges in the shades' own colours close the seams that PDF viewers show between them.
    shades.set(rasterized=False, edgecolor="face", linewidth=0.2)


def whole_numbers(most: int = 5) -> MaxNLocator:
    """Ticks at round whole numbers, which part an axis into at most so many steps."""
    return MaxNLocator(most, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)


def check_width(width: str) -> None:
    if width not in INCHES:
        raise InputError(f'a figure is "one" or "two" columns wide, not {width!r}.')


def check_formats(formats: Sequence[str]) -> None:
    if isinstance(formats, str) or not formats or not set(formats) <= set(FORMATS):
        raise InputError(f"the formats are a list of pdf, svg or png, not {formats!r}.")
