"""Times whole commands, from the start of the process to its exit, and their peak memory.

    python benchmarks/commands.py [--against OTHER/bin/huechain] [--repeats 2] [--compiling]

The commands are the tutorial's `run`, `run fitted` (which needs the survey), and `report` on the
tutorial's folder, whose figures are drawn. Two installs take turns, and the best time of each
counts. An untimed run comes first, so compiling and the survey's frontier are not in the times.
With `--compiling` every command compiles afresh, as the first after an install does.
Memory is that of the command and all its workers together, sampled 20 times a second. Pages that
processes share count once for each, as `top` shows them.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import psutil

from huechain.experiments.readers.wcs import SurveyMissingError, load_survey

TUTORIAL = """
seed = 1
replicates = 10
generations = 30

[sweep]
"transmission.bottleneck" = [10, 20, 40]
"noise.colour" = [0.0, 0.3]
"""
RUN, REPORT = "run noise.toml", "report results/noise"
FITTED = "run fitted"
FEWER_RUNS = ["--set", "replicates=1", "--set", "transmission.bottleneck=31", "--workers", "1"]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost_of(command: list[str], folder: Path, compiling: bool = False) -> Cost:
    """Run a command in a folder. It must succeed."""
    # A forced BLAS kernel, or a lack of bytecode, would slow one install more than another.
    unfair = "OPENBLAS_CORETYPE", "PYTHONDONTWRITEBYTECODE"
    env = {name: value for name, value in os.environ.items() if name not in unfair}
    with TemporaryFile() as messages, TemporaryDirectory() as kernels:
        if compiling:
            env["NUMBA_CACHE_DIR"] = kernels
        began, peak, cpu = time.perf_counter(), 0, {}
        process = psutil.Popen(
            command, cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=messages
        )
        while process.poll() is None:
            # A process may end while it is being looked at.
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            time.sleep(0.05)
        seconds = time.perf_counter() - began
        if process.returncode:
            messages.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{messages.read().decode()}")
    return Cost(seconds, sum(cpu.values()), peak / 2**20)


def measure(
    installs: list[str], commands: list[str], repeats: int, compiling: bool
) -> dict[str, list[Cost]]:
    """For each command, each install's least time and greatest memory."""
    costs = {command: [[] for _ in installs] for command in commands}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "noise.toml").write_text(TUTORIAL)
        for install in installs:
            cost_of([install, *RUN.split(), *FEWER_RUNS], folder)
            if FITTED in commands:
                cost_of([install, *FITTED.split(), *FEWER_RUNS], folder)
            shutil.rmtree(folder / "results")
        for _ in range(repeats):
            for place, install in enumerate(installs):
                for command in commands:
                    cost = cost_of([install, *command.split()], folder, compiling)
                    costs[command][place].append(cost)
                shutil.rmtree(folder / "results")
    return {
        command: [min(each)._replace(megabytes=max(c.megabytes for c in each)) for each in found]
        for command, found in costs.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--against", type=Path, help="another install's `huechain`")
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--compiling", action="store_true")
    parser.add_argument("--no-survey", action="store_true", help=f"leave out `{FITTED}`")
    options = parser.parse_args()
    installs = [shutil.which("huechain", path=Path(sys.executable).parent)]
    if options.against:
        installs.append(str(options.against.absolute()))
    commands = [RUN, REPORT]
    if not options.no_survey:
        try:
            load_survey()
        except SurveyMissingError as error:
            sys.exit(f"{error} Or add --no-survey.")
        commands.append(FITTED)
    print(f"{psutil.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f} at the start")
    costs = measure(installs, commands, options.repeats, options.compiling)
    for command, (ours, *others) in costs.items():
        print(f"huechain {command}")
        for name, cost in zip(("this", "other"), (ours, *others), strict=False):
            print(
                f"  {name:6}{cost.seconds:6.1f} s{cost.cpu_seconds:7.1f} s of CPU"
                f"{cost.megabytes:7.0f} MB"
            )
        for other in others:
            print(
                f"  {other.seconds / ours.seconds:.2f}× as fast, "
                f"in {ours.megabytes / other.megabytes:.2f}× the memory"
            )


if __name__ == "__main__":
    main()
