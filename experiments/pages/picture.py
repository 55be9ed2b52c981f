"""A space, as the plain data from which `static/picture.js` draws it on both pages."""

from huechain.experiments.analysis.typology import LETTERS
from huechain.experiments.config.keys import Document
from huechain.learners.spaces.hue_circle import HueCircle
from huechain.learners.spaces.space import Space

_NO_COLOUR = "#dfe3e8"


def shown_space(space: Space) -> Document:
    """What a space says of itself: its noun, its layout, and each item's name and paint."""
    layout = space.layout
    return {
        "noun": space.noun,
        "labels": [str(label) for label in space.labels],
        "names": space.names,
        "paint": space.paint() if space.has_colours else [_NO_COLOUR] * space.size,
        "paint_for_words": None if space.has_colours else _hues_far_apart(),
        "form": layout.form,
        "places": layout.places.tolist(),
        "row_names": list(map(str, layout.row_names)),
        "column_names": list(map(str, layout.column_names)),
        "breaks": list(map(int, layout.breaks)),
        "landmarks": dict(zip(LETTERS, map(int, space.unique_hues), strict=False)),
    }


def _hues_far_apart() -> list[str]:
    """Steps of 13 in 34 are near the golden angle, so words of about one age look unlike."""
    hues = HueCircle(34).hex
    return [hues[13 * step % 34] for step in range(34)]
