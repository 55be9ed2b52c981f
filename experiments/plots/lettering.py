"""Users' text in figures: as typed, in a font that has its letters, and clear of other text."""

import textwrap
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager, get_font
from matplotlib.text import Annotation, Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import ScaledTranslation

from huechain.experiments.errors import warn
from huechain.learners.arrays import Floats

LONGEST = 28
"""The most letters that a label has."""
_MOST_LINES = 5
_MAIN_FONT = "DejaVu Sans"
_LARGEST, _SMALLEST, _LEADING = 7.0, 5.0, 1.15
_LEADER = (6.0, 16.0)
_OPPOSITE = {"top": "bottom", "bottom": "top"}
_GAP = (np.nan, np.nan)
_UNSCALED: dict[str, Any] = {"scalex": False, "scaley": False, "clip_on": False, "in_layout": False}


def literal(text: object) -> str:
    """Text that Matplotlib will not read as mathematics."""
    return str(text).replace("$", r"\$")


def shortened(texts: Iterable[str]) -> list[str]:
    """Labels of a length that a figure has room for. Those that this makes alike get a number."""
    short = ["\n".join(map(_cut, _lines(text))) for text in texts]
    counts = Counter(short)
    return [text if counts[text] == 1 else f"{text} ({n})" for n, text in enumerate(short, 1)]


def _lines(text: str) -> list[str]:
    """A long title such as `A: 1; B: 2` gets a line for each setting, so that none is cut out."""
    settings = text.split("; ")
    is_title = len(settings) <= _MOST_LINES and all(": " in each for each in settings)
    return settings if is_title and len(text) > LONGEST else [text]


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST else f"{text[:18]}…{text[-9:]}"


def points(ax: Axes) -> tuple[float, float]:
    """The width and height of a plot. A figure's layout, which comes later, seldom lessens them."""
    return ax.bbox.width * 72 / ax.figure.dpi, ax.bbox.height * 72 / ax.figure.dpi


def label_axes(ax: Axes, x: str, y: str) -> None:
    """Name both axes, in lines that fit along them."""
    for axis, text, room in zip((ax.xaxis, ax.yaxis), (x, y), points(ax), strict=True):
        axis.set_label_text(with_unit(text, room))


def with_unit(text: str, room: float) -> str:
    """As `wrapped`, but the first break comes before the scale or the unit."""
    if text_width(text, 8) > room:
        text = text.replace(", log", ",\nlog") if ", log" in text else text.replace(" (", "\n(", 1)
    return wrapped(text, room)


def wrapped(text: str, room: float) -> str:
    """Literal text, in lines of at most so many points at the size of a title."""
    if text_width(text, 8) > room:
        text = text.replace("; ", ";\n")
    lines = []
    for line in text.split("\n"):
        excess = text_width(line, 8) / room
        letters = max(8, int(0.95 * len(line) / excess)) if excess > 1 else len(line) + 1
        lines.append(textwrap.fill(line, letters, max_lines=3, placeholder="…"))
    return literal("\n".join(lines))


def text_width(text: str, size: float) -> float:
    """The width of a text's longest line, in points."""
    return size * max(map(_line_width, text.split("\n")))


@lru_cache(maxsize=4096)
def _line_width(line: str) -> float:
    """At a size of one point, in the fonts that `find_fonts` will give it."""
    font = FontProperties(family=[_MAIN_FONT, *_families_for(line)], size=1)
    with without_glyph_warnings():
        return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]


def find_fonts(figure: Figure) -> set[str]:
    """Give each text the further fonts that its letters need. Return the letters that none has."""
    letters = set()
    for text in figure.findobj(Text):
        if families := _families_for(text.get_text()):
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *families])))
        letters |= set(text.get_text())
    return {letter for letter in letters if not (letter.isascii() or _family_with(letter))}


def warn_of_glyphs(lacking: set[str], formats: Iterable[str]) -> None:
    """Tell the user of letters that a saved figure will show as boxes."""
    # An SVG holds text, and its viewer finds the fonts.
    if lacking and set(formats) != {"svg"}:
        warn(
            f"no installed font has {', '.join(sorted(lacking))}, so PDF and PNG figures show a "
            "box. Install a font that has it, such as Noto Sans, or use SVG."
        )


@contextmanager
def without_glyph_warnings() -> Iterator[None]:
    """Silence Matplotlib on missing letters: `warn_of_glyphs` says it once, in the user's terms."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not")
        yield


def _families_for(text: str) -> list[str]:
    """The fonts that Matplotlib is to fall back on. To list all would open every font's file."""
    return sorted({_family_with(letter) for letter in text if not letter.isascii()} - {""})


@cache
def _family_with(letter: str) -> str:
    """The first font in Matplotlib's list that has a letter, or the empty string."""
    for font in sorted(fontManager.ttflist, key=lambda font: (font.name != _MAIN_FONT, font.name)):
        is_plain = font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
        if is_plain and get_font(font.fname).get_char_index(ord(letter)):
            return font.name
    return ""


class Callout(NamedTuple):
    """A name, and the place in a plot that its line leads to."""

    text: str
    x: float
    y: float | None = None
    """With no `y`, its line stops at the edge."""


def draw_callouts(ax: Axes, callouts: Sequence[Callout], side: Literal["top", "bottom"]) -> None:
    """Write names along one edge, and move the title or the axis out of their way.

    The limits of `ax` must be final. Where even small upright names cannot all fit, the first ones
    are kept, and the rest counted.
    """
    if not callouts:
        return
    width, height = points(ax)
    kept = _fitting(callouts, width)
    texts = shortened(callout.text for callout in kept)
    lengths = np.array([text_width(text, _LARGEST) for text in texts])
    level = (lengths + 5).sum() <= width
    size = _LARGEST if level else min(_LARGEST, width / len(kept) / _LEADING)
    room = lengths + 5 if level else np.full(len(kept), size * _LEADING)

    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    wanted = np.array([(min(callout.x, right) - left) / (right - left) for callout in kept])
    spread = _spread(wanted, room / width)
    places = left + spread * (right - left)
    # Lines that lean far need more height, or they would run together.
    leader = float(np.clip(abs(spread - wanted).max() * width / 6, *_LEADER))
    edge, sign = (top, 1) if side == "top" else (bottom, -1)
    beyond = edge + sign * (top - bottom) * leader / height

    inches = sign * (leader + 1.5) / 72
    outside = ax.transData + ScaledTranslation(0, inches, ax.figure.dpi_scale_trans)
    look: dict[str, Any] = {
        "size": size,
        "rotation": 0 if level else 90,
        "ha": "center",
        "in_layout": False,
    }
    for place, text in zip(places, map(literal, texts), strict=True):
        ax.text(place, edge, text, transform=outside, va=_OPPOSITE[side], **look)
    leaders = []
    for callout, place in zip(kept, places, strict=True):
        leaders += [(place, beyond), (callout.x, edge if callout.y is None else callout.y), _GAP]
    ax.plot(*np.transpose(leaders), color="0.3", linewidth=0.35, **_UNSCALED)
    if dots := [(callout.x, callout.y) for callout in kept if callout.y is not None]:
        ax.plot(*np.transpose(dots), "o", ms=2.4, color="black", mec="white", mew=0.4, **_UNSCALED)
    lines = 1 + max(text.count("\n") for text in texts)
    _make_room(ax, side, leader + (lines * size if level else lengths.max() * size / _LARGEST))


def _make_room(ax: Axes, side: str, taken: float) -> None:
    """Keep so many points clear beyond an edge."""
    if side == "bottom":
        ax.spines["bottom"].set_position(("outward", taken + 6))
        return
    # A layout and a title make way for tick labels. One blank label is far quicker to place than
    # a tick for each name.
    ax.xaxis.remove_overlapping_locs = False
    ax.set_xticks([np.mean(ax.get_xlim())], [" "], minor=True)
    blank = {"labeltop": True, "labelbottom": False, "labelsize": 2, "labelrotation": 0}
    ax.tick_params(axis="x", which="minor", length=0, pad=taken + 1, **blank)


def callout_points(names: Sequence[str], width: float) -> float:
    """About how much height `draw_callouts` will take, along an edge of so many points."""
    lengths = [text_width(text, _LARGEST) for text in shortened(names)]
    level = sum(lengths) + 5 * len(lengths) <= width
    return _LEADER[0] + 6 + (_LARGEST if level else max(lengths))


def _fitting(callouts: Sequence[Callout], width: float) -> list[Callout]:
    """Those that there is room for, from left to right."""
    most = max(2, int(width / (_SMALLEST * _LEADING)))
    if len(callouts) > most:
        callouts = [*callouts[: most - 1], Callout(f"+{len(callouts) - most + 1} more", np.inf)]
    return sorted(callouts, key=lambda callout: callout.x)


def _spread(wanted: Floats, room: Floats) -> Floats:
    """The centres nearest to those `wanted`, in order, at which labels fit between 0 and 1."""
    packed = room.cumsum() - room / 2
    # The slack before a label may never shrink. Halfway between pushing the labels right and
    # pushing them left, the furthest move is least.
    rightwards = np.maximum.accumulate(wanted - packed)
    leftwards = np.minimum.accumulate((wanted - packed)[::-1])[::-1]
    return np.asarray(packed + ((rightwards + leftwards) / 2).clip(0, max(0, 1 - room.sum())))


class Arrow(Annotation):
    """An arrow from the edge of one box to that of another, which passes behind the rest.

    It lives here, so that a process that only renders figures need not load pandas.
    """

    def __init__(self, source: Text, target: Text, look: dict[str, Any]) -> None:
        self._boxes = source, target
        edges = {"patchA": source.get_bbox_patch(), "patchB": target.get_bbox_patch()}
        super().__init__("", target.get_position(), source.get_position(), arrowprops=look | edges)

    def draw(self, renderer: RendererBase) -> None:
        # A box finds its outline only when it is drawn, which is after this.
        for box in self._boxes:
            box.update_bbox_position_size(renderer)
        super().draw(renderer)
