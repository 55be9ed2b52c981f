"""How often `huechain rank` puts the true model first, and holds two copies of a model equal.

    python benchmarks/ranking.py --labs 50
    python benchmarks/ranking.py --labs 50 --by likelihood
    python benchmarks/ranking.py --labs 50 --by complexity change

In each simulated lab, people learn from some of the last person's answers, and name every hue once.
They are the Bayesian learner in half the labs, and the prototype learner in the rest. The rivals
are those two, and a copy of the true one, each with its sharpness fitted.
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from huechain.experiments import InputWarning, import_chains, learn, rank

HUES, CHAINS, GENERATIONS, SHOWN, SHARPNESS = 24, 12, 2, 16, 3
SEARCH = {"trials": 10, "folds": 3, "finalists": 1, "repeats": 2}
KINDS = ["bayes", "prototype"]
START = pd.DataFrame({"colour": range(HUES), "term": np.repeat(list("abcd"), HUES // 4)})


def lab_table(kind, rng):
    """Each person hears the last one on hues drawn at random, as a run's learner does."""
    blocks = []
    for chain in range(CHAINS):
        last = START.assign(trained=0, taught=None)
        blocks.append(last.assign(chain=chain, generation=0))
        for generation in range(1, GENERATIONS + 1):
            heard = rng.integers(HUES, size=SHOWN)
            examples = last[["term", "colour"]].iloc[heard]
            curves = learn(examples, overrides={"space.hues": HUES, "learner.kind": kind})
            weights = curves.pivot(index="term", columns="colour", values="membership") ** SHARPNESS
            terms = [rng.choice(weights.index, p=weights[c] / weights[c].sum()) for c in weights]
            times = np.bincount(heard, minlength=HUES)
            last = START.assign(term=terms, trained=times, taught=last["term"].where(times > 0))
            blocks.append(last.assign(chain=chain, generation=generation))
    return pd.concat(blocks, ignore_index=True)


def rankings(labs, by, folder):
    """For each lab, whether a true model came first, and the copies' difference."""
    rng, rows = np.random.default_rng(0), []
    for number in range(labs):
        truth, other = np.roll(KINDS, number)
        kinds = {"true": truth, "copy": truth, "other": other}
        config = {
            "seed": number,
            "replicates": 1 if by == "likelihood" else CHAINS,
            "space": {"hues": HUES},
            "transmission": {"production": "match"},
            "noise": {"word": 0},
            "ranges": {"transmission.sharpness": {"low": 0.5, "high": 20, "log": True}},
        }
        if by != "likelihood":
            config |= {"generations": GENERATIONS, "population.size": 1, "start.system": START}
            config |= {"transmission.bottleneck": SHOWN, "noise.colour": 0}
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            lab = import_chains(
                lab_table(truth, rng), folder / f"lab{number}", overrides={"space.hues": HUES}
            )
            config["fit"] = SEARCH | {"target": lab, "by": by}
            models = [{"name": name, "learner.kind": kind} for name, kind in kinds.items()]
            # The second call finds the true model fitted already.
            pair, copies = (
                rank(
                    config | {"conditions": chosen},
                    folder / f"rank{number}",
                    workers=1,
                    figures=False,
                    progress=False,
                ).scores
                for chosen in (models[::2], models[:2])
            )
        low, high = copies.loc[1, ["difference_low", "difference_high"]]
        rows.append([pair["model"][0] == "true", pair["difference_low"][1] > 0, low <= 0 <= high])
    return pd.DataFrame(rows, columns=["true_is_first", "is_clear", "copies_hold_0"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--labs", type=int, default=50)
    parser.add_argument("--by", nargs="+", default=["energy"], help="a score, or some measures")
    options = parser.parse_args()
    by = options.by[0] if options.by[0] in ("energy", "distance", "likelihood") else options.by
    with tempfile.TemporaryDirectory() as folder:
        table = rankings(options.labs, by, Path(folder))
    first, clear = table["true_is_first"], table["is_clear"]
    print(f"Of {len(table)} labs, the true model came first in {first.sum()}.")
    print(f"The interval of the difference left out 0 in {(first & clear).sum()} of those,")
    print(f"and in {(~first & clear).sum()} where the other model came first.")
    print(f"Between two copies it held 0 in {table['copies_hold_0'].sum()}.")


if __name__ == "__main__":
    main()
