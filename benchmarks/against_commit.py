"""Times this checkout beside any other commit, which it installs in a scratch environment.

    python benchmarks/against_commit.py COMMIT [WORD ...] [--quick] [--python ITS_PYTHON]

Words choose the rows whose names hold them. `--quick` takes fewer and shorter turns at the first
three rows, in about a minute. `--python` names an environment that has the commit already.
A ratio above 1 is in this checkout's favour. The chips need the World Color Survey.
Compiling raises the peak of memory, so read that from a second call. `commands.py` compares whole
commands.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

ROUNDS, SECONDS_A_TURN = 7, 1.5
QUICK_ROUNDS, QUICK_SECONDS, QUICK_ROWS = 5, 1.0, ["defaults", "overlapping", "chips"]

_HUES_40 = {"space.hues": 40, "learner.salient_hues": [7, 19, 26, 30], "learner.reliability": 0.5}
WORK = {
    "generations, the defaults": {},
    "overlapping": _HUES_40
    | {"population.scheme": "overlapping", "start.system": "none", "generations": 20}
    | {"transmission.bottleneck": 60, "transmission.invention": 0.001, "noise.colour": 0},
    "chips": {"space.kind": "chips", "space.need": "wcs", "learner.reliability": 0.45}
    | {"population.size": 24, "generations": 20},
    "replacement": {"population.scheme": "replacement", "generations": 20},
    "games": {"transmission.informativeness": 1, "communication": {"rounds": 3, "games": 20}},
    "infer": {"learner.reliability": "infer", "generations": 5},
    "infer with contrast": {"learner": {"reliability": "infer", "contrast": 0.5}, "generations": 1},
    "near_miss": {"learner.near_miss": 2, "generations": 20},
    "contrast": {"learner.contrast": 0.5, "generations": 20},
    "exclusivity": {"learner.exclusivity": 0.5, "generations": 20},
    "reliability = 1": {"learner.reliability": 1, "noise.colour": 0, "generations": 20},
    "continuous": {"learner.kind": "continuous"},
}

# Either version runs this: it reads configs, and answers with the CPU seconds of each, and
# its peak megabytes so far.
TIMER = """
import json, resource, sys, tempfile, time
from huechain.experiments import run_experiment
for line in sys.stdin:
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        run_experiment(json.loads(line), folder, workers=1, figures=False, progress=False)
        seconds = time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), flush=True)
"""


class Version:
    """A process that stays alive, so that imports and compiling are paid before the timing."""

    def __init__(self, python, scratch):
        self.python = python
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([python, "-c", TIMER], cwd=scratch, **pipes)

    def seconds(self, config, runs):
        print(json.dumps(config | {"replicates": runs}), file=self.process.stdin, flush=True)
        seconds, self.peak = map(float, self.process.stdout.readline().split())
        return seconds

    def seconds_a_run(self, config, runs):
        """Of a further run: less the first, which pays for the checks, tables and folder."""
        return (self.seconds(config, 1 + runs) - self.seconds(config, 1)) / runs

    def runs_for_a_turn(self, config, seconds_a_turn):
        self.seconds(config, 1)
        runs = 4
        while (seconds := self.seconds(config, runs)) < seconds_a_turn / 4:
            runs *= 4
        return max(4, round(runs * seconds_a_turn / seconds))


def install(commit, scratch):
    venv.create(scratch / "venv", with_pip=True)
    python = scratch / "venv/bin/python"
    source = f"git+{Path(__file__).resolve().parents[1].as_uri()}@{commit}"
    subprocess.run([python, "-m", "pip", "install", "-q", source], check=True)
    return python


def report(label, pairs, unit):
    """Each pair is the other commit's figure and then ours."""
    ratios = [theirs / ours for theirs, ours in pairs]
    theirs, ours = (statistics.median(figures) for figures in zip(*pairs, strict=True))
    print(
        f"{label}: {statistics.median(ratios):.2f}x (from {min(ratios):.2f} to {max(ratios):.2f}); "
        f"{ours:.3g} against {theirs:.4g} {unit}",
        flush=True,
    )


def compare(versions, words, rounds, seconds_a_turn):
    """The two take turns, so that a busy spell falls on both."""

    def wanted(label):
        return not words or any(word in label for word in words)

    for label in filter(wanted, WORK):
        turns = [
            (version, version.runs_for_a_turn(WORK[label], seconds_a_turn)) for version in versions
        ]
        pairs = [
            [1000 * version.seconds_a_run(WORK[label], runs) for version, runs in turns]
            for _ in range(rounds)
        ]
        report(label, pairs, "ms of CPU a further run")
        report("  the peak memory so far", [[version.peak for version in versions]], "MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("commit")
    parser.add_argument("words", nargs="*")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--python")
    arguments = parser.parse_intermixed_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ.pop("OPENBLAS_CORETYPE", None)
    os.environ.pop("HUECHAIN_PLAIN", None)
    with TemporaryDirectory() as folder:
        theirs = arguments.python or install(arguments.commit, Path(folder))
        versions = [Version(theirs, folder), Version(sys.executable, folder)]
        if arguments.quick:
            compare(versions, arguments.words or QUICK_ROWS, QUICK_ROUNDS, QUICK_SECONDS)
        else:
            compare(versions, arguments.words, ROUNDS, SECONDS_A_TURN)
