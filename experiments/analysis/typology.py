"""Types of term and of system: Kay & Maffi's by the four unique hues, and on chips by six foci."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from huechain.learners.arrays import TIE, Ints

if TYPE_CHECKING:
    from huechain.simulation.agents import Speaker

LETTERS = "RYGB"
DERIVED = ("orange", "lime", "turquoise", "purple")
ATTESTED = ("RY|GB", "R|YGB", "R|Y|GB", "R|YG|B", "R|Y|G|B")
WALS_COUNTS = {"R": 102, "Y": 98, "G": 32, "B": 33, "RY": 15, "GB": 83, "YG": 1, "YGB": 2}
"""Terms of each type in the survey's languages, tallied from WALS 134A and 135A (Kay & Maffi)."""
ENOUGH_EXAMPLES = 4
FOCUS_LETTERS = "WKRYGB"
"""White, black, red, yellow, green and blue, in the order of `space.foci`."""
NO_TYPE = "none"


class Typology(NamedTuple):
    """`types` has each term that some adult has heard often enough."""

    types: dict[int, str]
    basic: set[int]

    @property
    def system(self) -> str:
        """The types of the basic terms, derived ones aside, such as `R|Y|GB`."""
        types = [self.types[term] for term in self.basic if self.types[term] not in DERIVED]
        return "|".join(sorted(types, key=lambda t: [LETTERS.index(x) for x in t])) or NO_TYPE


def classify(adults: Sequence["Speaker"], unique_hues: Sequence[int]) -> Typology:
    """A term is basic if half the adults have it, and takes its commonest type among them."""
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for adult in adults:
        terms, membership = adult.learner.lexicon()
        if adult.session:
            terms, membership = adult.session.snapshot.terms, adult.session.snapshot.use
        elif (heard := adult.examples_by_term()) is not None:
            enough = heard >= ENOUGH_EXAMPLES
            terms, membership = terms[enough], membership[enough]
        if not len(terms):
            continue
        at_unique = membership[:, unique_hues]
        best = (at_unique >= at_unique.max(axis=0) * TIE) & (at_unique > 0)
        # A hue that no term holds, or that two hold alike, is nobody's.
        winners = np.where(best.sum(axis=0) == 1, best.argmax(axis=0), -1)
        for row, term in enumerate(terms.tolist()):
            won = "".join(x for x, winner in zip(LETTERS, winners, strict=True) if winner == row)
            peak = int((membership[row] >= membership[row].max() * TIE).argmax())
            votes[term][won or _derived(peak, unique_hues, membership.shape[1])] += 1
    return Typology(
        {term: counts.most_common(1)[0][0] for term, counts in votes.items()},
        {term for term, counts in votes.items() if 2 * counts.total() >= len(adults)},
    )


def _derived(peak: int, unique_hues: Sequence[int], hues: int) -> str:
    """Named for the last unique hue at or before its peak."""
    return DERIVED[int(np.argmin((peak - np.array(unique_hues)) % hues))]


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
