"""Times whole runs through the public API, recording included, beside plain NumPy.

    python benchmarks/speed.py [--quick] [PART ...]

The parts are engine, communication, chips, twins, short, workers, scaling and memory. With none it
does all, or with `--quick` the first four, on a fifth of the work, in about a minute.
`chips` needs the World Color Survey; Windows has no `memory`.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Each of these would slow one side of a comparison.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("NPY_DISABLE_CPU_FEATURES", None)
os.environ.pop("HUECHAIN_PLAIN", None)

import math
import statistics
import subprocess
import sys
import time
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import plain
from threadpoolctl import threadpool_info

from huechain.experiments import InputError, build_model, run_experiment, simulate
from huechain.experiments.studies.references import overlapping_config
from huechain.learners import Examples

ROUNDS = 3
QUICK = "--quick" in sys.argv


def seconds(function, *arguments, clock=time.process_time):
    began = clock()
    function(*arguments)
    return clock() - began


def run(config, workers=1):
    with TemporaryDirectory() as folder:
        run_experiment(config, folder, workers=workers, figures=False, progress=False)


def compare(label, ours, our_count, theirs, their_count):
    """Take turns, so that a busy spell falls on both, and give the median of the ratios."""
    ours(1)
    if QUICK:
        our_count, their_count = math.ceil(our_count / 5), math.ceil(their_count / 5)
    pairs = [
        (seconds(theirs, their_count) / their_count, seconds(ours, our_count) / our_count)
        for _ in range(ROUNDS)
    ]
    ratios = [slow / fast for slow, fast in pairs]
    slow, fast = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
    print(
        f"{label}: {statistics.median(ratios):.1f}x (from {min(ratios):.1f} to {max(ratios):.1f}); "
        f"{fast:.3g} ms against {slow:.4g} ms of CPU"
    )


def engine():
    compare(
        "generations, a run of the defaults",
        *(lambda runs: run({"replicates": runs}), 200),
        *(lambda runs: plain.generations(runs, 50), 3),
    )
    compare(
        "overlapping, a run of typology at bottleneck 60",
        *(lambda runs: run(overlapping_config(60) | {"replicates": runs}), 60),
        *(lambda runs: plain.overlapping(runs, 20), 10),
    )


def communication():
    informative = {"transmission.informativeness": 1}
    compare(
        "informativeness 1, a run of the defaults otherwise",
        *(lambda runs: run(informative | {"replicates": runs}), 200),
        *(lambda runs: plain.with_games(runs, 50), 3),
    )
    with_games = informative | {"communication": {"rounds": 3, "games": 20}}
    compare(
        "the same with 3 rounds of 20 games",
        *(lambda runs: run(with_games | {"replicates": runs}), 40),
        *(lambda runs: plain.with_games(runs, 50, rounds=3), 1),
    )


def chips():
    """One learner's whole life: 60 examples of the terms of an evolved population."""
    try:
        model = build_model({"space": {"kind": "chips"}, "transmission": {"bottleneck": 60}})
    except InputError as error:
        print(f"chips: skipped. {error}")
        return
    for _ in range(30):
        model.step()
    lives = [agent.learner.examples for agent in model.agents]
    blueprint = model.agents[0].learner.blueprint
    radii = np.geomspace(8, 140, 24)[:, None, None]
    balls = np.unique((blueprint.space.distances <= radii).reshape(-1, 330), axis=0)
    dense = plain.DenseLearner(balls, np.ones(330), 0.8)

    def ours(life):
        learner = blueprint.learner(blueprint)
        learner.learn(Examples(life.term, life.colour))
        return learner.lexicon().membership

    def theirs(life):
        terms, rows = np.unique(life.term, return_inverse=True)
        counts = np.zeros((len(terms), 330))
        np.add.at(counts, (rows, life.colour), 1)
        return dense.memberships(counts)

    def repeated(learn):
        return lambda count: [learn(lives[index % len(lives)]) for index in range(count)]

    np.testing.assert_allclose(ours(lives[0]), theirs(lives[0]), rtol=1e-9)
    compare("chips, one learner", repeated(ours), 5000, repeated(theirs), 500)


def twins():
    """What `fast/` gains over the package's own plain core."""

    def defaults(runs):
        run({"replicates": runs})

    def plainly(runs):
        with patch.dict(os.environ, HUECHAIN_PLAIN="1"):
            defaults(runs)

    compare("a run of the defaults, beside HUECHAIN_PLAIN=1", defaults, 200, plainly, 3)


def short():
    """What the checks and tables add to one run of five generations."""
    config = {"replicates": 1, "generations": 5}

    def bare(count):
        for _ in range(count):
            build_model(config).run_model()

    def in_memory(count):
        return [simulate(config).generations for _ in range(count)]

    def stored(count):
        for _ in range(count):
            run(config)

    for name, slower in (("simulate", in_memory), ("run_experiment", stored)):
        slower(1)
        compare(f"a short model alone, beside {name}", bare, 200, slower, 50)


def workers():
    """Wall time, start-up included, on a sweep that takes one worker over a minute."""
    sweep = {"sweep": {"transmission.bottleneck": [10, 20, 40, 80]}}
    run(sweep | {"replicates": 1})
    replicates = int(80 * 50 / seconds(run, sweep | {"replicates": 50}))
    times = {1: 0.0, 2: 0.0}
    # In this order, a steady drift in the machine's speed cancels.
    for count in (1, 2, 2, 1):
        config = sweep | {"replicates": replicates}
        times[count] += seconds(run, config, count, clock=time.perf_counter) / 2
    one, two = times.values()
    print(f"two workers: {one / two:.2f}x ({4 * replicates} runs, {two:.0f} s against {one:.0f} s)")


def scaling():
    for scheme in ("generations", "replacement", "overlapping"):
        base = {"replicates": 4, "generations": 20, "population.scheme": scheme}
        run(base)
        for key, low in (
            ("population.size", 10),
            ("population.size", 100),
            ("generations", 100),
            ("replicates", 10),
        ):
            pairs = [
                [seconds(run, base | {key: n}) for n in (low, 10 * low)] for _ in range(ROUNDS)
            ]
            ratio = statistics.median(large / small for small, large in pairs)
            print(f"{scheme}, {key} {10 * low} against {low}: {ratio:.1f}x the CPU time")


def memory():
    """The peak of `huechain run` with one worker, figures included."""
    peaks = []
    for replicates in (500, 5000):
        with TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "huechain.experiments", "run", "chain", "--workers=1"]
            command += ["--set=population.size=10", f"--set=replicates={replicates}"]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen([*command, f"--out={folder}"], **quiet)
            _, status, usage = os.wait4(process.pid, 0)
            assert status == 0
            peaks.append(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
    print(
        f"peak memory, 5000 runs against 500: {peaks[1] / peaks[0]:.2f}x "
        f"({peaks[1]:.0f} MB against {peaks[0]:.0f} MB)"
    )


if __name__ == "__main__":
    # `memory` is first, since a child's peak is never less than its parent's size.
    everything = (memory, engine, communication, chips, twins, short, workers, scaling)
    parts = {part.__name__: part for part in everything}
    wanted = set(sys.argv[1:]) - {"--quick"}
    if not wanted <= parts.keys():
        sys.exit(__doc__)
    for blas in threadpool_info():
        print(f"{blas['internal_api']} {blas['version']}, kernel {blas.get('architecture')}")
    for name, part in parts.items():
        if name in (wanted or (list(parts)[1:5] if QUICK else parts)):
            part()
