"""Times every learner and extension, against the default learner or against another release.

    python benchmarks/learners.py [costs] [growth] [--only WORD]
    python benchmarks/learners.py --against OTHER_PYTHON [--only WORD]

`costs` gives each setting as a multiple of the default, and `growth` shows how costs grow. With
`--against`, the Python of an environment that holds another release, it compares the time of a run,
peak memory, and the time of compiling. `--only` keeps the rows whose names hold the word.

Times are CPU times of a further run in memory, with its measures. Chips need the survey.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from contextlib import contextmanager
from tempfile import TemporaryDirectory

ROUNDS = 5
SECONDS_A_TIMING = 0.5
CHIPS = {"space.kind": "chips"}
INFER = {"learner.reliability": "infer"}
KINDS = (
    "continuous weak_bayes map average_similarity max_similarity hebb subset prototype som opponent"
)
OVERLAPPING = {
    "population.scheme": "overlapping",
    "space.hues": 40,
    "learner.salient_hues": [7, 19, 26, 30],
    "learner.reliability": 0.5,
    "start.system": "none",
    "generations": 20,
    "transmission.bottleneck": 60,
    "transmission.invention": 0.001,
    "noise.colour": 0,
}
FITTED_CHIPS = CHIPS | {
    "space.need": "wcs",
    "learner.reliability": 0.45,
    "population.size": 24,
    "generations": 20,
}

# Any release can run this. For each config it answers with CPU seconds and its peak memory so far.
WORKER = """
import json, resource, sys, time, warnings
from huechain.experiments import InputError, simulate
warnings.simplefilter("ignore")
for line in sys.stdin:
    began = time.process_time()
    try:
        simulate(json.loads(line))
    except InputError as error:
        print(json.dumps(str(error)), flush=True)
        continue
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([time.process_time() - began, megabytes]), flush=True)
"""


class RefusedError(Exception):
    """The config cannot run here."""


@contextmanager
def worker(python=sys.executable, compiled=True):
    """A process that stays alive, so that imports and compiling are paid before the timing."""
    with TemporaryDirectory() as folder:
        env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        env.pop("HUECHAIN_PLAIN", None)
        env |= {} if compiled else {"NUMBA_CACHE_DIR": folder}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([python, "-c", WORKER], cwd=folder, env=env, **pipes) as process:

            def run(config):
                print(json.dumps(config), file=process.stdin, flush=True)
                answer = json.loads(process.stdout.readline())
                if isinstance(answer, str):
                    raise RefusedError(answer)
                return answer

            yield run


class Timer:
    """Times a further run of one config: the checks and tables of a first run are taken away."""

    def __init__(self, run, config):
        self.run, self.config = run, config
        run(config | {"replicates": 1, "generations": 1})
        self.runs, self.slow = 1, self.seconds(1) > 3 * SECONDS_A_TIMING
        while not self.slow and self.seconds_a_run() * self.runs < SECONDS_A_TIMING / 2:
            self.runs *= 3

    def seconds(self, runs):
        return self.run(self.config | {"replicates": runs})[0]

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
    for kind in KINDS.split():
        yield kind, {"learner.kind": kind}
    yield "continuous, jitter", {"learner.kind": "continuous", "noise.jitter": 2, "generations": 3}


def settings():
    """The name and the config of every row, with the config that it is a change to."""
    for space, base in (("hues", {}), ("chips", CHIPS)):
        yield f"{space}, the defaults", base, base
        for name, change in variants(space == "chips"):
            length = {key: change[key] for key in change.keys() & {"generations"}}
            yield f"{space}, {name}", base | change, base | length


def costs(word):
    with worker() as run:
        for name, config, base in settings():
            try:
                if word in name and config == base:
                    print(f"{name}: {1000 * Timer(run, base).seconds_a_run():.1f} ms a run")
                elif word in name:
                    print(f"{name}: {ratio(Timer(run, config), Timer(run, base)):.1f}x", flush=True)
            except RefusedError as error:
                print(f"{name}: skipped. {error}")


def growth(word):
    """With invention 1 every example is a new word, so there the bottleneck counts the words."""
    bottleneck = "transmission.bottleneck"
    with worker() as run:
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
            try:
                if word in name:
                    first, *rest = [Timer(run, base | {key: n, "generations": 10}) for n in values]
                    print(
                        f"{name}: {', '.join(f'{ratio(t, first):.1f}x' for t in rest)}", flush=True
                    )
            except RefusedError as error:
                print(f"{name}: skipped. {error}")


def against(python, word):
    """Above 1x, this checkout is the faster."""
    rows = {"overlapping": OVERLAPPING, "chips, as fitted": FITTED_CHIPS}
    rows["overlapping on chips"] = CHIPS | {"population.scheme": "overlapping", "generations": 5}
    for name, config, _ in settings():
        # An older release takes minutes for a whole run of `infer` with an extension.
        rows[name] = config | ({"generations": 2} if "infer, " in name else {})
    with worker(python) as theirs, worker() as ours:
        for name, config in rows.items():
            try:
                if word in name:
                    speed = ratio(Timer(theirs, config), Timer(ours, config))
                    print(f"{name}: {speed:.2f}x as fast", flush=True)
            except RefusedError as error:
                print(f"{name}: skipped. {error}")
    for name in (
        "hues, the defaults",
        "overlapping",
        "chips, as fitted",
        "hues, infer, contrast = 0.5",
    ):
        for what, compiled in (("peak memory", True), ("compiling", False)):
            try:
                if word in f"{what}, {name}":
                    print(f"{what}, {name}: {first_run(python, rows[name], compiled)}", flush=True)
            except RefusedError as error:
                print(f"{what}, {name}: skipped. {error}")


def first_run(python, config, compiled):
    """Peak memory in a new process. With nothing compiled, how much longer its first run takes."""
    config, figures = config | {"replicates": 1}, []
    for each in (sys.executable, python):
        for ready in (True, compiled):  # The first of the two sees that the kernels are on disk.
            with worker(each, ready) as run:
                figures.append(run(config))
    (ours_warm, _), (ours, our_peak), (theirs_warm, _), (theirs, their_peak) = figures
    if compiled:
        return f"{our_peak:.0f} MB against {their_peak:.0f} MB"
    return f"{ours - ours_warm:.1f} s against {theirs - theirs_warm:.1f} s"


if __name__ == "__main__":
    parts = {"costs": costs, "growth": growth}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--against")
    parser.add_argument("--only", default="")
    arguments = parser.parse_args()
    if not set(arguments.parts) <= parts.keys():
        sys.exit(__doc__)
    for part in arguments.parts or ([] if arguments.against else parts):
        parts[part](arguments.only)
    if arguments.against:
        against(os.path.abspath(arguments.against), arguments.only)  # noqa: PTH100
