"""Users' text in figures: as typed, and in a font that has its letters."""

import textwrap
from collections import Counter
from collections.abc import Iterable
from functools import cache

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

from huechain.experiments.errors import warn

LONGEST = 28


def literal(text: object) -> str:
    """Text that Matplotlib will not read as mathematics."""
    return str(text).replace("$", r"\$")


def shortened(texts: Iterable[str]) -> list[str]:
    """Labels of a length that a figure has room for. Those that this makes alike get a number."""
    short = [text if len(text) <= LONGEST else f"{text[:18]}…{text[-9:]}" for text in texts]
    counts = Counter(short)
    return [text if counts[text] == 1 else f"{text} ({n})" for n, text in enumerate(short, 1)]


def points(ax: Axes) -> tuple[float, float]:
    """The width and height of a plot. A figure's layout, which comes later, seldom lessens them."""
    return ax.bbox.width * 72 / ax.figure.dpi, ax.bbox.height * 72 / ax.figure.dpi


def label_axes(ax: Axes, x: str, y: str) -> None:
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
    """In points. A letter that the main font lacks is taken to be a wide one."""
    return size * sum(map(_letter_width, text))


@cache
def _letter_width(letter: str) -> float:
    font = get_font(findfont("DejaVu Sans"))
    if not font.get_char_index(ord(letter)):
        return 1.2
    font.set_size(100, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 65536 / 100


def find_fonts(figure: Figure) -> set[str]:
    """Give each text the further fonts that its letters need. Return the letters that none has."""
    lacking = set()
    for text in figure.findobj(Text):
        if text.get_text().isascii():
            continue
        families = {letter: _family_with(letter) for letter in text.get_text() if letter != "\n"}
        lacking |= {letter for letter, family in families.items() if family is None}
        further = sorted({family for family in families.values() if family} - {"DejaVu Sans"})
        text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *further])))
    return lacking


def warn_of_glyphs(lacking: set[str], formats: Iterable[str]) -> None:
    # An SVG holds text, and its viewer finds the fonts.
    if lacking and set(formats) != {"svg"}:
        warn(
            f"no installed font has {', '.join(sorted(lacking))}, so PDF and PNG figures show a "
            "box. Install a font that has it, such as Noto Sans, or use SVG."
        )


@cache
def _family_with(letter: str) -> str | None:
    upright = {
        font.name
        for font in fontManager.ttflist
        if font.style == "normal" and font.weight == 400 and not font.name.startswith("Last Resort")
    }
    for family in ("DejaVu Sans", *sorted(upright)):
        if get_font(findfont(FontProperties(family=[family]))).get_char_index(ord(letter)):
            return family
    return None
