"""Times runs that draw their own settings, or have two kinds of agent, as a ratio to plain runs.

    python benchmarks/variety.py [--runs 20] [--rounds 5]

Every run has 12 agents, 20 generations, `match`, and a bottleneck that is 50 or averages 50. Each
round times `simulate` on the plain config and on the others by turns, and the median ratio of their
CPU times is reported. The chips need the survey. It fails if a ratio passes its limit.
"""

import argparse
import statistics
import sys
import time

from huechain.experiments import simulate

SHARED = {
    "generations": 20,
    "population.size": 12,
    "transmission.production": "match",
    "start.system": "random",
}
FIXED = {"transmission.bottleneck": 50, "transmission.sharpness": 2.5, "start.n_terms": 10}
DRAWN = {
    "vary.transmission.bottleneck": {"low": 38, "high": 62},
    "vary.transmission.sharpness": {"low": 2, "high": 3, "log": True},
    "vary.start.n_terms": {"low": 7, "high": 13},
    "space.need_variation": 0.4,
}
PERCEPTION = {
    "vary.space.lightness": {"low": 0.6, "high": 1},
    "vary.space.blue_yellow": {"low": 0.5, "high": 1},
}
LEARNING = {
    "name": "other",
    "share": 0.3,
    "learner.reliability": 0.6,
    "transmission.frequency": 0.5,
}
SEEING = {"name": "dichromat", "share": 0.3, "space.red_green": 0}
TWO_LEARNERS, TWO_VISIONS = (FIXED | {"population.kinds": [kind]} for kind in (LEARNING, SEEING))
CHIPS = {"space.kind": "chips", "space.need": "wcs:odd", "learner.knows_need": True}

# For each space, its keys, and the cases with their keys and their limits.
SPACES = {
    "hues": ({}, {"drawn settings and need": (DRAWN, 2), "two kinds of agent": (TWO_LEARNERS, 2)}),
    "hues, in the scheme overlapping": (
        {"population.scheme": "overlapping"},
        {"two kinds of agent": (TWO_LEARNERS, 2)},
    ),
    "hues, with learners who know the need": (
        {"learner.knows_need": True, "space.need": [1 + hue / 100 for hue in range(100)]},
        {"drawn settings and need": (DRAWN, None)},
    ),
    "chips": (
        CHIPS,
        {
            "drawn settings and need": (DRAWN, 2),
            "drawn perception too": (DRAWN | PERCEPTION, 3),
            "two kinds of agent": (TWO_VISIONS, 2),
        },
    ),
}


def seconds_a_run(config: dict, runs: int) -> float:
    """What more runs add, so that reading the config and the survey does not flatter the ratio."""
    seconds = []
    for replicates in (1, 1 + runs):
        began = time.process_time()
        simulate(SHARED | config | {"replicates": replicates})
        seconds.append(time.process_time() - began)
    return (seconds[1] - seconds[0]) / runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()

    too_slow = False
    for space, (keys, cases) in SPACES.items():
        seconds_a_run(keys | FIXED, 1)
        plain, ratios = [], {name: [] for name in cases}
        for _ in range(options.rounds):
            plain.append(seconds_a_run(keys | FIXED, options.runs))
            for name, (own, _) in cases.items():
                ratios[name].append(seconds_a_run(keys | own, options.runs) / plain[-1])
        print(f"On {space}, a plain run takes {1000 * statistics.median(plain):.0f} ms")
        for name, (_, limit) in cases.items():
            ratio = statistics.median(ratios[name])
            too_slow |= bool(limit) and ratio > limit
            print(f"  {name}: {ratio:.2f} times that (limit: {limit or 'none'})", flush=True)
    sys.exit(too_slow)


if __name__ == "__main__":
    main()
