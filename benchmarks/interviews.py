"""Times what interviews add to a default run, and `compare --overall` on many systems.

    python benchmarks/interviews.py [--systems 5000] [--against OTHER/bin/huechain]

The first part stores 100 default runs with and without the table `adults`, by turns, and takes the
median ratio of their CPU times. The second needs the survey. Each install makes its own folder of
short runs with about twelve words, and scores it as one set.
"""

import argparse
import statistics
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from commands import cost_of

from huechain.experiments import run_experiment
from huechain.experiments.runner import recorder

MANY = """
generations = 1
space.kind = "chips"
population.size = 6
transmission = {bottleneck = 50, production = "match", sharpness = 4}
start = {system = "random", n_terms = 12}
"""


def stored(with_adults: bool) -> tuple[float, int]:
    """The CPU time and the bytes of 100 default runs."""
    record_run = recorder.record_run

    def without_adults(setup, seed):
        tables = record_run(setup, seed)
        del tables["adults"]
        return tables

    left_out = {"record_run": without_adults, "adults_table": lambda model, seed: None}
    context = nullcontext() if with_adults else patch.multiple(recorder, **left_out)
    with TemporaryDirectory() as folder, context:
        began = time.process_time()
        results = run_experiment(
            {"replicates": 100}, folder, workers=1, figures=False, progress=False
        )
        seconds = time.process_time() - began
        assert ("adults" in results.tables) == with_adults
        return seconds, sum(path.stat().st_size for path in Path(folder).glob("*.parquet"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--systems", type=int, default=5000)
    parser.add_argument("--against", help="Another install's `huechain`.")
    options = parser.parse_args()

    stored(True)
    pairs = [(stored(True), stored(False)) for _ in range(9)]
    for place, what in enumerate(["time", "folder"]):
        ratio = statistics.median(ours[place] / without[place] for ours, without in pairs)
        print(f"Interviews add {ratio - 1:.1%} to a default run's {what}", flush=True)

    installs = [str(Path(sys.executable).with_name("huechain")), options.against]
    for install in filter(None, installs if options.systems else []):
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "many.toml").write_text(f"replicates = {options.systems}\n{MANY}")
            cost_of([install, "run", "many.toml", "--no-figures"], folder)
            cost = cost_of([install, "compare", "results/many", "--overall"], folder)
        print(
            f"{install}: {options.systems:,} systems in {cost.seconds:.1f} s "
            f"({cost.cpu_seconds:.1f} s of CPU), {cost.megabytes:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main()
