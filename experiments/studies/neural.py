"""The neural agent under learning, communication and both, against its authors' own code."""

from huechain.experiments.config.keys import Document
from huechain.experiments.people.compare import compare
from huechain.experiments.studies.references import Reference
from huechain.experiments.studies.study import Findings, Study, StudyRunner

CHAIN: Document = {
    "generations": 10,
    "space": {"kind": "chips", "need": "wcs"},
    "learner": {"kind": "neural"},
    "population": {"size": 1},
    "start": {"system": "untrained", "n_terms": 10},
    "transmission": {"bottleneck": 300, "production": "match", "fixed_terms": True},
    "noise": {"colour": 0.0},
    "record": {"every": 10},
}
"""Their chain under learning alone. With `GAMES` it is under both pressures."""
GAMES: Document = {"communication": {"rounds": 1000, "games": 50}}
_NO_LEARNING = {"population": {"scheme": "closed"}, "transmission": {"bottleneck": 0}}
REFERENCE = Reference(
    runs=22,
    measures=("complexity", "accuracy", "n_terms", "gnid"),
    judged=("complexity", "gnid"),
    rising=("complexity",),
    conditions={
        "learning": ({}, [(1.248, 0.398), (1.050, 0.363), (2.82, 0.80), (0.552, 0.154)]),
        "both": (GAMES, [(2.057, 0.192), (1.932, 0.188), (4.96, 0.65), (0.209, 0.041)]),
        "communication": (
            GAMES | _NO_LEARNING,
            [(2.389, 0.129), (2.239, 0.131), (6.14, 0.56), (0.208, 0.031)],
        ),
    },
)


def run(runner: StudyRunner) -> Findings:
    config = CHAIN | {
        "replicates": 12 if runner.quick else 100,
        "conditions": REFERENCE.as_conditions(),
    }
    compared = runner.run(config, lambda results: compare(results, exact=True, wcs=runner.wcs))
    return REFERENCE.judge(compared)


STUDY = Study(
    citation="The agent and the three conditions of Carlsson, Dubhashi & Regier (2024).",
    note="The figures are references from running their public code, not from the paper: 22 runs "
    'of 10 generations with 10 words, under the published need. Ours have need = "wcs". The '
    "tolerance is 3.5 standard errors of the difference. This sets model beside model, so both "
    "sides are exact shares.",
    run=run,
    draw=REFERENCE.draw,
)
