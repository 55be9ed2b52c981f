"""The survey's measures written as their definitions, slowly, to test the fast ones against."""

from collections import Counter
from math import dist, exp, log2

import numpy as np


def information(joint):
    rows, columns = np.sum(joint, axis=1), np.sum(joint, axis=0)
    return sum(p * log2(p / rows[i] / columns[j]) for (i, j), p in np.ndenumerate(joint) if p > 0)


def meanings(lab):
    density = [[exp(-(dist(chip, other) ** 2) / 128) for other in lab] for chip in lab]
    return np.array([np.divide(row, sum(row)) for row in density])


def together(one, other, need):
    return sum(p * np.outer(a, b) for p, a, b in zip(need, one, other, strict=True))


def complexity(system, need):
    return information(together(np.eye(len(need)), system, need))


def accuracy(system, need, lab):
    return information(together(system, meanings(lab), need))


def inefficiency(spent, gained, frontier):
    gap, beta = min(
        ((spent - row.beta * gained) - (row.complexity - row.beta * row.accuracy), row.beta)
        for row in frontier.itertuples()
    )
    return gap / beta


def gnid(one, other, need):
    most = max(information(together(system, system, need)) for system in (one, other))
    return 1 - information(together(one, other, need)) / most


def variation_of_information(one, other, need):
    joint, first, second = Counter(), Counter(), Counter()
    for p, a, b in zip(need, one.argmax(axis=1), other.argmax(axis=1), strict=True):
        joint[a, b] += p
        first[a] += p
        second[b] += p
    return -sum(p * (log2(p / first[a]) + log2(p / second[b])) for (a, b), p in joint.items() if p)


def least_cost(need, meanings, beta, rng, updates=400):
    """The F that the textbook update reaches from a random system, with no annealing or merging."""
    system = rng.dirichlet(np.ones(len(need)), len(need))
    for _ in range(updates):
        usage = need @ system
        guesses = (system * need[:, None] / usage).T @ meanings
        divergence = (meanings[:, None] * np.log(meanings[:, None] / guesses)).sum(axis=2)
        system = usage * np.exp(-beta * divergence) + 1e-200
        system /= system.sum(axis=1, keepdims=True)
    return complexity(system, need) - beta * information(together(system, meanings, need))
