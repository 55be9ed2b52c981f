"""How well a naming system trades complexity for accuracy, and the frontier of that trade.

The measures are those of Zaslavsky et al. (2018), in bits. A system is q(term | colour), with a row
for each colour. A need sums to 1.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from huechain.learners.arrays import Floats
from huechain.learners.spaces.palette import Palette

MEANING_VARIANCE = 64.0
# Natural languages lie just above β = 1, and above 10 the frontier hardly moves.
BETAS = 1 + np.concatenate([np.geomspace(8191, 10, 20)[:-1], np.geomspace(10, 1e-3, 230), [0]])
TOLERANCE = 1e-6
"""A β is done when an update lowers F/β by less than this many bits."""
COLUMNS = ["beta", "complexity", "accuracy"]

# These floors keep logarithms finite, and products clear of the slow subnormal numbers.
_LEAST_PROBABILITY = 1e-80
_LEAST_EXPONENT = -200.0
_NEGLIGIBLE_BITS = 1e-10


def gaussian_meanings(palette: Palette) -> Floats:
    """A row for each chip: what a speaker who sees it has in mind, as a Gaussian over the chips."""
    density = np.exp(-(palette.distances**2) / (2 * MEANING_VARIANCE))
    return np.asarray(density / density.sum(axis=1, keepdims=True))


def complexity(system: Floats, need: Floats) -> float:
    """I(M;W), between the speaker's meaning and the word."""
    return mutual_information(need[:, None] * system)


def accuracy(system: Floats, need: Floats, meanings: Floats) -> float:
    """I(W;U), between the word and the colour in the world."""
    return mutual_information(meanings.T @ (need[:, None] * system))


def inefficiency(complexity: float, accuracy: float, frontier: pd.DataFrame) -> float:
    """(F − F*)/β at the β where F − F* is least, with F = complexity − β·accuracy."""
    beta, best_complexity, best_accuracy = frontier.to_numpy().T
    gap = (complexity - best_complexity) - beta * (accuracy - best_accuracy)
    least = gap.argmin()
    return float(gap[least] / beta[least])


def mutual_information(joint: Floats) -> float:
    """The information between the rows and the columns of a joint distribution."""
    rows, columns = joint.sum(axis=1), joint.sum(axis=0)
    if min(np.count_nonzero(rows), np.count_nonzero(columns)) == 1:
        return 0.0
    return max(0.0, float(entropies(rows) + entropies(columns) - entropies(joint).sum()))


def entropies(mass: Floats) -> Floats:
    """−Σ p log p down each column, with 0 log 0 = 0."""
    return np.asarray(-(mass * np.log2(np.maximum(mass, np.finfo(float).tiny))).sum(axis=0))


def capacity_achieving_need(system: Floats, tolerance: float = 1e-3) -> Floats:
    """The need under which a system carries the most information.

    Blahut-Arimoto goes from a uniform need, until the information is within `tolerance` bits.
    """
    system = system[:, system.any(axis=0)]
    negentropy = (system * np.log2(system, out=np.zeros_like(system), where=system > 0)).sum(axis=1)
    need = np.full(len(system), 1 / len(system))
    while True:
        divergence = negentropy - system @ np.log2(need @ system)
        # The capacity lies between the mean divergence and the greatest.
        if divergence.max() - need @ divergence <= tolerance:
            return need
        need = need * np.exp2(divergence)
        need /= need.sum()


def trace_frontier(need: Floats, meanings: Floats, betas: Iterable[float] = BETAS) -> pd.DataFrame:
    """The optimum's `complexity` and `accuracy` for each of the falling `betas`, lowest first.

    The update is that of Tishby, Pereira & Bialek (1999). As in Zaslavsky et al. (2018), β is
    annealed downwards: the first system has a word for each colour, and each β starts from the
    optimum of the one above. Words are merged as they become redundant, which keeps the work small.
    """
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
