"""Users' text in figures: as typed, and in a font that has its letters."""

from functools import cache

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

from huechain.experiments.errors import warn


def literal(text: object) -> str:
    """Text that Matplotlib will not read as mathematics."""
    return str(text).replace("$", r"\$")


def find_fonts(figure: Figure) -> None:
    """Give each text the further fonts that its letters need, and warn of those that none has."""
    lacking = set()
    for text in figure.findobj(Text):
        if text.get_text().isascii():
            continue
        families = {letter: _family_with(letter) for letter in text.get_text() if letter != "\n"}
        lacking |= {letter for letter, family in families.items() if family is None}
        further = sorted({family for family in families.values() if family} - {"DejaVu Sans"})
        text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *further])))
    if lacking:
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
