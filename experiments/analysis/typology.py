"""Kay & Maffi's types of term and of system, from where terms win the four unique hues."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from huechain.learners.arrays import TIE

if TYPE_CHECKING:
    from huechain.simulation.agents import Speaker

LETTERS = "RYGB"
DERIVED = ("orange", "lime", "turquoise", "purple")
ATTESTED = ("RY|GB", "R|YGB", "R|Y|GB", "R|YG|B", "R|Y|G|B")
WALS_COUNTS = {"R": 102, "Y": 98, "G": 32, "B": 33, "RY": 15, "GB": 83, "YG": 1, "YGB": 2}
"""Terms of each type in the survey's languages, tallied from WALS 134A and 135A (Kay & Maffi)."""
ENOUGH_EXAMPLES = 4


class Typology(NamedTuple):
    """`types` has each term that some adult has heard often enough."""

    types: dict[int, str]
    basic: set[int]

    @property
    def system(self) -> str:
        """The types of the basic terms, derived ones aside, such as `R|Y|GB`."""
        types = [self.types[term] for term in self.basic if self.types[term] not in DERIVED]
        return "|".join(sorted(types, key=lambda t: [LETTERS.index(x) for x in t])) or "none"


def classify(adults: Sequence["Speaker"], unique_hues: Sequence[int]) -> Typology:
    """A term is basic if half the adults have it, and takes its commonest type among them."""
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for adult in adults:
        terms, membership = adult.learner.lexicon()
        if (heard := adult.examples_by_term()) is not None:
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
