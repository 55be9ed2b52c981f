"""How often the 90% intervals of `huechain fit --posterior` hold the truth, over simulated labs.

    python benchmarks/posterior.py --labs 100
    python benchmarks/posterior.py --labs 100 --by complexity change

Each lab's people are the model, at a bottleneck and a sharpness drawn from the prior. The lab asks
about some of the hues, and gets one answer for each. To save time, twenty labs in a row share a
seed for their trials, whose runs are made only once.
"""

import argparse
import tempfile
import warnings
from concurrent.futures import Executor, Future
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from huechain.experiments import InputWarning, fit, import_chains, simulate

HUES, CHAINS = 24, 12
MODEL = {
    "replicates": CHAINS,
    "generations": 2,
    "space": {"hues": HUES},
    "population": {"size": 1},
    "start": {"system": "english"},
    "transmission": {"production": "match"},
}
RANGES = {
    "transmission.bottleneck": {"low": 8, "high": 120, "log": True},
    "transmission.sharpness": {"low": 0.5, "high": 20, "log": True},
}
LABS_A_SEED = 20


class Remembering(Executor):
    """Does each task once, however many fits ask for it."""

    def __init__(self):
        self._outcomes = {}

    def submit(self, perform, task):
        key = tuple((recipe.settings, run) for recipe, run in task)
        if key not in self._outcomes:
            self._outcomes[key] = perform(task)
        future = Future()
        future.set_result(self._outcomes[key])
        return future


def lab_table(config, rng, fewest_hues=8):
    """One answer for each of some hues, from each run and generation, drawn from their shares."""
    naming = simulate(config, progress=False).naming
    hues = rng.choice(naming["colour"].unique(), rng.integers(fewest_hues, HUES + 1), replace=False)
    naming = naming[naming["colour"].isin(hues)]
    luck = np.log(naming["share"]) + rng.gumbel(size=len(naming))
    answers = naming.loc[
        luck.groupby([naming[c] for c in ("run", "generation", "colour")]).idxmax()
    ]
    answers = answers.rename(columns={"run": "chain", "colour": "hue"})
    return answers[["chain", "generation", "hue", "term"]]


def intervals(labs, by, folder, trials=200):
    """A row for each lab and key, with the truth and its interval."""
    rng, executor, rows = np.random.default_rng(0), Remembering(), []
    quiet = {"workers": 1, "figures": False, "progress": False}
    for number in range(labs):
        bottleneck, sharpness = np.exp(rng.uniform(*np.log([[7.5, 0.5], [120.5, 20]])))
        truth = dict(zip(RANGES, [round(bottleneck), sharpness], strict=True))
        table = lab_table(MODEL | truth | {"seed": 1000 + number}, rng)
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            lab = import_chains(table, folder / f"lab{number}", overrides={"space.hues": HUES})
            aim = {"target": lab, "by": by, "trials": trials, "finalists": 1, "repeats": 2}
            config = MODEL | {"seed": number // LABS_A_SEED, "fit": aim, "ranges": RANGES}
            found = fit(config, folder / f"fit{number}", posterior=True, executor=executor, **quiet)
        rows.append(found.estimates.assign(truth=list(truth.values())))
    table = pd.concat(rows, ignore_index=True)
    return table.assign(
        covered=table["truth"].between(table["lower"], table["upper"]),
        width=np.log(table["upper"] / table["lower"]) / np.log(table["high"] / table["low"]),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--labs", type=int, default=100)
    parser.add_argument("--by", nargs="+", default="energy", help="measures, in place of energy")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table = intervals(options.labs, options.by, Path(folder))
    for key, rows in table.groupby("key", sort=False):
        low, high = binomtest(int(rows["covered"].sum()), len(rows)).proportion_ci()
        print(
            f"{key}: covered in {rows['covered'].sum()} of {len(rows)} ({low:.0%} to {high:.0%}), "
            f"by intervals that span {rows['width'].mean():.0%} of the range"
        )


if __name__ == "__main__":
    main()
