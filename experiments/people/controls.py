"""Systems that nobody speaks, to show how much a good score means."""

import numpy as np

from huechain.experiments.analysis.efficiency import (
    BETAS,
    accuracy,
    anneal,
    complexity,
    gaussian_meanings,
)
from huechain.experiments.errors import InputError
from huechain.learners.arrays import Floats, Ints
from huechain.learners.spaces.palette import Palette

# The control of Carlsson, Dubhashi & Regier (2024).
PROTOTYPES = (3, 10)
SHARPNESS = (0.001, 0.005)
COMPLEXITY = (0.84, 2.65)
_MOST_REJECTIONS = 1000


def hue_rotations(grid: Ints, columns: int) -> dict[int, Ints]:
    """For each turn of 1 to `columns` − 1 hue columns, the rows that make `system[rows]` turn.

    The greys, in column 0, stay. A turn that leads to a cell outside `grid` is left out.
    """
    cells = [(row, column) for row, column in grid.tolist()]
    places = {cell: place for place, cell in enumerate(cells)}
    rotations = {}
    for turn in range(1, columns):
        sources = [(row, column and (column - turn - 1) % columns + 1) for row, column in cells]
        if set(sources) == places.keys() and sources != cells:
            rotations[turn] = np.array([places[cell] for cell in sources])
    return rotations


def nearest_optima(systems: list[Floats], palette: Palette, need: Floats) -> list[Floats]:
    """For each system, the information bottleneck's optimum at the β where it falls least short."""
    meanings = gaussian_meanings(palette)
    optima = [optimum for _, optimum in anneal(need, meanings, BETAS)]

    def costs(system: Floats) -> Floats:
        return np.asarray(complexity(system, need) - BETAS * accuracy(system, need, meanings))

    # Annealing can lag, so as on the frontier each β takes the best of all that were found.
    of_optima = np.array([costs(optimum) for optimum in optima])
    best, least = of_optima.argmin(axis=0), of_optima.min(axis=0)
    return [optima[best[(costs(system) - least).argmin()]] for system in systems]


def gaussian_systems(
    palette: Palette, need: Floats, count: int, *, seed: int, by_need: bool = False
) -> list[Floats]:
    """Draw systems with q ∝ exp(−c·distance²) to random prototype chips.

    Only those as complex as a survey language are kept, until there are `count`. With `by_need`, a
    chip is as likely to be a prototype as it is to be talked about.
    """
    rng = np.random.default_rng(seed)
    return [_gaussian_system(palette, need, rng, by_need) for _ in range(count)]


def _gaussian_system(
    palette: Palette, need: Floats, rng: np.random.Generator, by_need: bool
) -> Floats:
    for _ in range(_MOST_REJECTIONS):
        terms = rng.integers(*PROTOTYPES, endpoint=True)
        if by_need:
            prototypes = rng.choice(palette.size, terms, replace=False, p=need)
        else:
            prototypes = rng.permutation(palette.size)[:terms]
        squares = palette.distances[:, prototypes] ** 2
        system = np.exp(-rng.uniform(*SHARPNESS) * (squares - squares.min(axis=1, keepdims=True)))
        system /= system.sum(axis=1, keepdims=True)
        if COMPLEXITY[0] <= complexity(system, need) <= COMPLEXITY[1]:
            return np.asarray(system)
    raise InputError(
        f"Random Gaussian systems do not reach {COMPLEXITY[0]} to {COMPLEXITY[1]} bits on this "
        "palette and need. Use more chips, or a more even need."
    )
