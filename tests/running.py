"""Ways for tests to run experiments and commands."""

import itertools
import subprocess
import sys
from pathlib import Path

import pandas as pd

from huechain.experiments import run_experiment

INPUTS = Path(__file__).parent / "data/inputs"
HUECHAIN = [sys.executable, "-m", "huechain.experiments"]
_folders = itertools.count()


def run(config, tmp_path, *overrides, out=None, **options):
    """Run in this process and with no figures, unless `options` say otherwise."""
    folder = tmp_path / (out or f"out{next(_folders)}")
    options = {"workers": 1, "figures": False} | options
    return run_experiment(config, folder, overrides=overrides, **options)


def command(*arguments, **options):
    return subprocess.run(
        [*HUECHAIN, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )


def stored_tables(folder):
    """Read without the package."""
    return {path.stem: pd.read_parquet(path) for path in sorted(Path(folder).glob("*.parquet"))}


def assert_same_tables(first, second):
    first, second = stored_tables(first), stored_tables(second)
    assert first.keys() == second.keys() >= {"runs", "generations"}
    for name, table in first.items():
        pd.testing.assert_frame_equal(table, second[name], check_exact=True, obj=name)


def every_feature():
    """Short runs of each scheme on each network, with groups, teachers and a schedule."""
    groups = [
        {"name": "a", "size": 4, "learner": {"decision": "sample"}},
        {"name": "b", "size": 6, "start": {"system": "none"}, "learner": {"kind": "som"}},
    ]
    resize = [{"generation": 2, "population.size": 12}, {"generation": 3, "population.size": 6}]
    conditions = [
        *({"name": name, "population.network": name} for name in ("complete", "ring", "lattice")),
        {"name": "small", "population": {"network": "small_world", "teachers": 2}},
        {"name": "free", "population.network": "scale_free", "schedule": resize},
        {"name": "groups", "population": {"groups": groups, "contact": 0.2}},
        {"name": "noisy", "noise": {"word": 0.1, "jitter": 2}, "transmission.production": "match"},
        {"name": "typed", "space.unique_hues": [0, 4, 8, 13], "record.memberships": True},
    ]
    return {
        "replicates": 2,
        "generations": 4,
        "space": {"hues": 20},
        "transmission": {"bottleneck": 12, "invention": 0.02},
        "sweep": {"population.scheme": ["generations", "replacement", "overlapping"]},
        "conditions": conditions,
    }
