"""Times every learner and extension, as a multiple of the default learner.

    python benchmarks/learners.py [costs] [growth] [--only PATTERN] [--quick]

`costs` changes one setting at a time, and `growth` shows how costs grow. `--only` keeps the rows
whose names match a regular expression, and `--quick` takes one turn at each in place of five.

Times are CPU times of a further run in memory, with its measures. Chips need the survey.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("HUECHAIN_PLAIN", None)

import argparse
import re
import statistics
import sys
import time
import warnings

from huechain.experiments import InputError, InputWarning, simulate
from huechain.learners.registry import BUILT_IN

ROUNDS = 1 if "--quick" in sys.argv else 5
SECONDS_A_TIMING = 0.5
CHIPS = {"space.kind": "chips"}
INFER = {"learner.reliability": "infer"}


class Timer:
    """Times a further run of one config: the checks and tables of a first run are taken away."""

    def __init__(self, config):
        self.config = config
        simulate(config | {"replicates": 1, "generations": 1})
        self.runs, self.slow = 1, self.seconds(1) > 3 * SECONDS_A_TIMING
        while not self.slow and self.seconds_a_run() * self.runs < SECONDS_A_TIMING / 2:
            self.runs *= 3

    def seconds(self, runs):
        began = time.process_time()
        simulate(self.config | {"replicates": runs})
        return time.process_time() - began

    def seconds_a_run(self):
        return (self.seconds(1 + self.runs) - self.seconds(1)) / self.runs


def ratio(timer, baseline):
    """Take turns, so that a busy spell falls on both, and give the ratio of the medians."""
    rounds = 1 if timer.slow else ROUNDS
    pairs = [(timer.seconds_a_run(), baseline.seconds_a_run()) for _ in range(rounds)]
    times, baselines = zip(*pairs, strict=True)
    return statistics.median(times) / statistics.median(baselines)


def variants(on_chips):
    """Each extension of the default learner, alone and with `infer`, and each other learner."""
    extensions = {
        "near_miss": 15 if on_chips else 3,
        "exclusivity": 0.5,
        "contrast": 0.5,
        "decision": "sample",
        "exponent": 2,
        "width_bias": 1,
        "salient_hues": [1, 100, 200, 300] if on_chips else [5, 20, 40, 70],
    }
    yield "reliability = 1", {"learner.reliability": 1}
    yield "infer", INFER
    for key, value in extensions.items():
        yield f"{key} = {value}", {f"learner.{key}": value}
        yield f"infer, {key} = {value}", INFER | {f"learner.{key}": value}
    for kind in sorted(set(BUILT_IN) - {"bayes", "neural"}):
        yield kind, {"learner.kind": kind}
    yield "continuous, jitter", {"learner.kind": "continuous", "noise.jitter": 2, "generations": 3}


def settings():
    """The name and the config of every row, with the config that it is a change to."""
    for space, base in (("hues", {}), ("chips", CHIPS)):
        yield f"{space}, the defaults", base, base
        for name, change in variants(space == "chips"):
            length = {key: change[key] for key in change.keys() & {"generations"}}
            yield f"{space}, {name}", base | change, base | length


def costs(pattern):
    for name, config, base in settings():
        if not re.search(pattern, name):
            continue
        try:
            if config == base:
                print(f"{name}: {1000 * Timer(base).seconds_a_run():.1f} ms a run", flush=True)
            else:
                print(f"{name}: {ratio(Timer(config), Timer(base)):.1f}x", flush=True)
        except InputError as error:
            print(f"{name}: skipped. {error}")


def growth(pattern):
    """With invention 1 every example is a new word, so there the bottleneck counts the words."""
    bottleneck = "transmission.bottleneck"
    for base, key, values in (
        ({}, bottleneck, (40, 400, 4000)),
        ({}, "space.hues", (20, 200, 2000)),
        ({"space.hues": 2000}, bottleneck, (200, 600, 2000, 6000)),
        ({"transmission.invention": 1}, bottleneck, (40, 400, 4000)),
        ({"learner.salient_hues": [5, 20, 40, 70]}, bottleneck, (40, 400, 4000)),
        (INFER, bottleneck, (40, 400, 4000)),
        ({"learner.exclusivity": 0.5}, bottleneck, (40, 400, 4000)),
        ({"learner.exclusivity": 0.5}, "space.hues", (100, 1000)),
        ({"learner.kind": "continuous"}, bottleneck, (40, 400, 4000)),
        (CHIPS, bottleneck, (40, 400, 4000)),
    ):
        name = f"{base or 'defaults'}, {key} {values[1:]} against {values[0]}"
        if not re.search(pattern, name):
            continue
        try:
            first, *rest = [Timer(base | {key: n, "generations": 10}) for n in values]
            print(f"{name}: {', '.join(f'{ratio(t, first):.1f}x' for t in rest)}", flush=True)
        except InputError as error:
            print(f"{name}: skipped. {error}")


if __name__ == "__main__":
    parts = {"costs": costs, "growth": growth}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--only", default="")
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()
    if not set(arguments.parts) <= parts.keys():
        sys.exit(__doc__)
    warnings.simplefilter("ignore", InputWarning)
    for part in arguments.parts or parts:
        parts[part](arguments.only)
