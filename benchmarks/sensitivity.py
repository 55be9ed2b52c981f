"""How often the 95% intervals of `huechain sensitivity` hold the truth, by the number of samples.

    python benchmarks/sensitivity.py

The outputs are five cheap functions of three keys, with chance added. A function's true indices
are taken from 131,072 samples.
"""

import numpy as np

from huechain.experiments.fitting.searches import sobol_positions
from huechain.experiments.fitting.sensitivity import design, estimate, variance_shares

ANALYSES = 300


def ishigami(positions):
    x = 2 * np.pi * positions.T - np.pi
    return np.sin(x[0]) + 7 * np.sin(x[1]) ** 2 + 0.1 * x[2] ** 4 * np.sin(x[0])


# Each with the standard deviation of its chance.
FUNCTIONS = [
    (ishigami, 2),
    (lambda x: x @ [3, 2, 1], 0.5),
    (lambda x: 4 * x[:, 0] * x[:, 1] + 0.5 * x[:, 2], 0.3),
    (lambda x: 1 - np.exp(-5 * x[:, 0]) + 0.2 * x[:, 1], 0.1),
    (lambda x: 1.0 * (x[:, 0] + 0.5 * x[:, 1] > 0.7), 0.2),
]


def outputs(function, chance, samples, seed):
    values = np.array([function(each) for each in design(sobol_positions(samples, 6, seed))])
    return values + np.random.default_rng(seed).normal(0, chance, values.shape)


def coverage(function, chance, samples):
    """For each index, the share of analyses whose interval holds it."""
    # `estimate` lists chance last.
    truth = np.roll(variance_shares(outputs(function, chance, 2**17, seed=9999)), -1)
    covered = []
    for seed in range(ANALYSES):
        _, low, high = np.vstack(estimate(outputs(function, chance, samples, seed), seed)).T
        covered.append((low <= truth) & (truth <= high))
    return np.mean(covered, axis=0)


if __name__ == "__main__":
    for samples in (8, 16, 32, 64, 128):
        shares = np.array([coverage(*each, samples) for each in FUNCTIONS])
        print(f"{samples} samples: {shares.mean():.0%} on average, {shares.min():.0%} at worst")
