"""The energy distance between two sets of runs, straight from its definition."""

from itertools import combinations, product

import numpy as np
import pandas as pd

from huechain import experiments
from huechain.experiments.analysis.distance import Distances


def plain_energy(one, other):
    """From the runs' interviews, under a uniform need."""
    ours, theirs = (
        [
            pd.crosstab(rows["colour"], rows["term"], normalize="index").to_numpy()
            for _, rows in experiments.interview(results).groupby("run")
        ]
        for results in (one, other)
    )

    def mean_gnid(pairs):
        return np.mean([Distances([a], np.full(len(a), 1 / len(a))).gnid(b) for a, b in pairs])

    within = mean_gnid(combinations(ours, 2)) + mean_gnid(combinations(theirs, 2))
    return 2 * mean_gnid(product(ours, theirs)) - within
