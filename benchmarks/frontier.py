"""Time the frontier against the `embo` package, on the survey's chips and need.

    pip install embo
    python benchmarks/frontier.py --wcs DIR

huechain is timed over its whole grid of β. embo starts afresh at each β, so it is timed at a
sample of that grid, with its default tolerance and one restart in place of its three. F/β, which
both minimise, is printed to show that the speed is not bought by stopping early.
"""

import argparse
import time

import numpy as np
import pandas as pd
from embo import InformationBottleneck
from threadpoolctl import threadpool_limits

from huechain.experiments.analysis.efficiency import gaussian_meanings, trace_frontier
from huechain.experiments.readers.wcs import load_survey

TARGET = 30


def embo_optimum(need, meanings, beta):
    """Return the CPU seconds that embo takes, and the F/β that it reaches."""
    start = time.process_time()
    # embo puts a divergence in bits into a natural exponential, so its β is ours times ln 2.
    complexity, accuracy, *_ = InformationBottleneck.beta_iter(
        1, beta * np.log(2), need, need @ meanings, meanings.T.copy(), len(need), 1, 100
    )
    return time.process_time() - start, complexity / beta - accuracy


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--wcs", help="a local copy of the survey")
    parser.add_argument("--samples", type=int, default=10, help="values of β at which to run embo")
    arguments = parser.parse_args()
    survey = load_survey(arguments.wcs)
    need, meanings = survey.need, gaussian_meanings(survey.palette)

    start = time.process_time()
    frontier = trace_frontier(need, meanings)
    ours = (time.process_time() - start) / len(frontier)

    np.random.seed(0)
    embo_optimum(np.full(3, 1 / 3), np.full((3, 3), 0.1) + 0.7 * np.eye(3), 2)  # compiles it
    middles = (np.arange(arguments.samples) + 0.5) / arguments.samples * len(frontier)
    table = pd.DataFrame(
        [
            (beta, complexity / beta - accuracy, *embo_optimum(need, meanings, beta))
            for beta, complexity, accuracy in frontier.to_numpy()[middles.astype(int)]
        ],
        columns=["beta", "huechain F/β", "embo seconds", "embo F/β"],
    )
    theirs = table["embo seconds"].mean()
    shortfall = (table["huechain F/β"] - table["embo F/β"]).max()
    print(table.to_string(index=False))
    print(f"huechain: {ours:.4f} s for each β, {ours * len(frontier):.1f} s for {len(frontier)}")
    print(f"embo: {theirs:.2f} s for each β")
    print(f"huechain is {theirs / ours:.0f} times as fast (target {TARGET})")
    print(f"its F/β less embo's is at most {shortfall:.1e} bit (lower is better)")
    return 0 if theirs / ours >= TARGET and shortfall < 1e-4 else 1


if __name__ == "__main__":
    with threadpool_limits(1):
        raise SystemExit(main())
