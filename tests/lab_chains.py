"""Simulated chains, as a lab would record them. All but `learn` is plain NumPy."""

import numpy as np
import pandas as pd

from huechain.experiments import learn

WORDS = ["bem", "dax", "fep", "wug"]
FERDINAND = """\
participant,condition,distribution,correct_mapping,produced_mapping,trainset,trajectory,iteration
p2,C,U,"0,0,0,0,0,0,1,1,1,1","0,0,0,1,1,1,1,1,1,1","0,1,2,3,4,5,6,7,8,9,9",1,2
p3,I,U,"0,0,0,0,0,0,1,1,1,1","0,0,0,1,1,1,1,1,1,1","0,1,2,3,4,5,6,7,8,9",s3,1
p1,C,U,"0,1,0,1,0,1,0,1,0,1","0,0,0,0,0,0,1,1,1,1","0,1,2,3,4,5,6,7,8,9",1,1
p4,C,L,"1,1,0,1,0,1,0,1,0,0","1,1,1,1,1,0,0,0,0,0","0,0,0,1,2,3,4,5,6,7,8",2,1
"""
"""Made-up people, in the form of the file of `ferdinand2020`."""


def lab_chains(colours, settings, *, chains=3, generations=4, shown=10, seed=0, wcs=None):
    """Each participant sees some of the last one's answers, and names every colour by `match`.

    Generation 0 is four words in equal blocks.
    """
    rng, blocks = np.random.default_rng(seed), []
    for chain in range(1, chains + 1):
        terms = np.roll(np.take(WORDS, np.arange(len(colours)) * 4 // len(colours)), chain)
        last = pd.DataFrame({"colour": colours, "term": terms, "trained": False})
        blocks.append(last.assign(chain=chain, generation=0))
        for generation in range(1, generations + 1):
            trained = rng.permutation(len(colours)) < shown
            curves = learn(last[["term", "colour"]][trained], overrides=settings, wcs=wcs)
            weights = curves.pivot(index="term", columns="colour", values="membership")
            terms = [rng.choice(weights.index, p=weights[c] / weights[c].sum()) for c in colours]
            last = pd.DataFrame({"colour": colours, "term": terms, "trained": trained})
            blocks.append(last.assign(chain=chain, generation=generation))
    table = pd.concat(blocks, ignore_index=True)
    return table[["chain", "generation", "colour", "term", "trained"]]
