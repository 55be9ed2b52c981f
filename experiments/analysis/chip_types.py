"""The type of a naming system on chips: which of the six foci share a modal word."""

from collections import Counter
from collections.abc import Iterable, Sequence

from huechain.learners.arrays import Ints
from huechain.learners.spaces.palette import NAMED_FOCI

FOCUS_LETTERS = "WKRYGB"
"""White, black, red, yellow, green and blue, in the order of `space.foci`."""
ENGLISH_FOCI = NAMED_FOCI["wcs"]  # TRANSITIONAL
NO_TYPE = "none"


def system_type(modal_map: Ints, foci: Sequence[int] | Ints) -> str:
    """Group the foci by their modal word, as in `W|K|R|Y|GB`.

    `modal_map` has a word's number for each colour, and `foci` are six places in it. A focus with
    no word, which is a negative number, is in no group. With no word at all the type is `none`.
    """
    groups: dict[int, str] = {}
    for letter, focus in zip(FOCUS_LETTERS, foci, strict=True):
        word = int(modal_map[focus]) if len(modal_map) else -1
        if word >= 0:
            groups[word] = groups.get(word, "") + letter
    return "|".join(groups.values()) or NO_TYPE


def type_shares(types: Iterable[str]) -> dict[str, float]:
    """The share of each type, the commonest first."""
    counts = Counter(types)
    order = sorted(counts, key=lambda name: (-counts[name], name))
    return {name: counts[name] / counts.total() for name in order}
