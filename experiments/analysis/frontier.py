"""The frontier of the information bottleneck: the most accuracy for each complexity.

The update is that of Tishby, Pereira & Bialek (1999). As in Zaslavsky et al. (2018), β is annealed
downwards: the first system has a word for each colour, and each β starts from the optimum of the
one above. Words are merged as they become redundant, so the hard part is done on few of them.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from huechain.experiments.analysis.efficiency import accuracy, complexity, entropies
from huechain.learners.arrays import Floats

# Natural languages lie just above β = 1, and above 10 the frontier hardly moves.
BETAS = 1 + np.concatenate([np.geomspace(8191, 10, 20)[:-1], np.geomspace(10, 1e-3, 230), [0]])
TOLERANCE = 1e-6
"""A β is done when an update lowers F/β by less than this many bits."""
COLUMNS = ["beta", "complexity", "accuracy"]

# These floors keep logarithms finite, and products clear of the slow subnormal numbers.
_LEAST_PROBABILITY = 1e-80
_LEAST_EXPONENT = -200.0
_NEGLIGIBLE_BITS = 1e-10


def trace_frontier(need: Floats, meanings: Floats, betas: Iterable[float] = BETAS) -> pd.DataFrame:
    """The optimum's `complexity` and `accuracy` for each of the falling `betas`, lowest first."""
    found = [
        (beta, complexity(system, need), accuracy(system, need, meanings))
        for beta, system in anneal(need, meanings, betas)
    ]
    beta = np.array(found)[::-1, 0]
    # Annealing can lag, so each β takes the best of all that were found, and of a single word.
    points = np.array([(0.0, 0.0), *(point[1:] for point in found)])
    best = (points[:, 0] - beta[:, None] * points[:, 1]).argmin(axis=1)
    return pd.DataFrame(np.column_stack([beta, points[best]]), columns=COLUMNS)


def anneal(
    need: Floats, meanings: Floats, betas: Iterable[float]
) -> Iterator[tuple[float, Floats]]:
    """Yield each of the falling `betas` with a system that minimises complexity − β·accuracy."""
    need = np.maximum(need, _LEAST_PROBABILITY)
    meanings = np.maximum(meanings, _LEAST_PROBABILITY)
    system = np.eye(len(need))
    for beta in betas:
        system = _merge_words(_settle(system, need, meanings, beta), need, meanings, beta)
        yield beta, system


def _settle(system: Floats, need: Floats, meanings: Floats, beta: float) -> Floats:
    """Repeat q(w|m) ∝ q(w)·exp(−β·KL[meaning ‖ hearer's guess]) until F stops falling."""
    needed_meanings = meanings.T * need
    cost = np.inf
    while True:
        heard = needed_meanings @ system
        scores = meanings @ (beta * np.log(heard)) + (1 - beta) * np.log(heard.sum(axis=0))
        top = scores.max(axis=1)
        scores -= top[:, None]
        system = np.exp(np.maximum(scores, _LEAST_EXPONENT, out=scores), out=scores)
        total = system.sum(axis=1)
        system /= total[:, None]
        # The normaliser gives F, up to a constant, at no further cost.
        before, cost = cost, -need @ (np.log(total) + top) / np.log(2)
        if not before - cost >= TOLERANCE * beta:
            return np.asarray(system)


def _merge_words(system: Floats, need: Floats, meanings: Floats, beta: float) -> Floats:
    """Merge each word with the one most like it, wherever that does not raise F."""
    said = need[:, None] * system
    heard = meanings.T @ said
    roots = np.sqrt(heard / heard.sum(axis=0))
    likeness = roots.T @ roots
    np.fill_diagonal(likeness, -1)
    partner = likeness.argmax(axis=1)

    def cost(said: Floats, heard: Floats) -> Floats:
        """Each word's part of F, up to a constant that no merger changes."""
        usage = entropies(said.sum(axis=0, keepdims=True))
        return (usage - entropies(said)) - beta * (usage - entropies(heard))

    apart = cost(said, heard)
    rise = cost(said + said[:, partner], heard + heard[:, partner]) - apart - apart[partner]
    merged = system.copy()
    untouched, kept = np.ones((2, len(partner)), dtype=bool)
    for word in np.argsort(rise, kind="stable")[: np.count_nonzero(rise <= _NEGLIGIBLE_BITS)]:
        other = partner[word]
        if word != other and untouched[word] and untouched[other]:
            merged[:, other] += merged[:, word]
            kept[word] = untouched[word] = untouched[other] = False
    return merged[:, kept]
