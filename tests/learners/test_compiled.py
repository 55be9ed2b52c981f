"""Compiled code on disk is never stale, and never mixed."""

import ast
import importlib
import inspect
import os
import shutil
import subprocess
import sys
import typing
from functools import cache
from pathlib import Path

import numba
import pytest

import huechain.learners
from huechain.learners.fast.compiled import kernel_sources

HEAD = "from huechain.learners.fast.compiled import inlined, kernel\n"
CALLER = f"""{HEAD}
from huechain.experiments.callee import part
@kernel
def whole(x):
    return part(x)
"""
ASK = """
from huechain.simulation.caller import whole
print(whole(1), sum(whole.stats.cache_hits.values()))
"""
# This process has chosen a name for its code when another compiles the kernel for other types.
RACE = """
import subprocess, sys
from numba.core.caching import IndexDataCacheFile
from huechain.simulation.caller import whole
def overtaken(self, overloads):
    other = "from huechain.simulation.caller import whole; whole(0.5)"
    subprocess.run([sys.executable, "-B", "-c", other], check=True)
IndexDataCacheFile._save_index = overtaken
whole(1)
"""


@pytest.fixture
def install(tmp_path):
    """A package with a kernel in `simulation` that calls one in `experiments`."""
    root, learners = tmp_path / "huechain", Path(huechain.learners.__file__).parent
    for folder in ("learners/fast", "simulation", "experiments"):
        (root / folder).mkdir(parents=True)
    for file in ("arrays.py", "fast/compiled.py"):
        shutil.copy(learners / file, root / "learners" / file)
    for folder in ("", "learners", "learners/fast", "simulation", "experiments"):
        (root / folder / "__init__.py").touch()
    (root / "simulation/caller.py").write_text(CALLER)
    write_callee(tmp_path, "x + 1")
    return tmp_path


def write_callee(install, value):
    source = f"{HEAD}@inlined\ndef part(x):\n    return {value}\n"
    (install / "huechain/experiments/callee.py").write_text(source)


def run(install, script):
    env = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-B", "-c", script]
    return subprocess.check_output(command, cwd=install, env=env, text=True).split()


def test_an_upgrade_of_a_callee_in_another_package_compiles_its_caller_anew(install):
    assert run(install, ASK) == ["2", "0"]
    write_callee(install, "x + 2")
    assert run(install, ASK) == ["3", "0"]
    assert run(install, ASK) == ["3", "1"]
    assert len(list(install.rglob("*.nbc"))) == 1


def test_two_processes_that_compile_at_once_do_not_mix_their_code(install):
    run(install, RACE)
    ask = ASK.replace("whole(1)", "whole(0.25)")
    assert run(install, ask) == ["1.25", "1"]


def names_in(code):
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from names_in(inner)


def test_kernels_read_nothing_from_a_file_that_the_cache_does_not_watch():
    root = Path(huechain.learners.__file__).parents[1]
    names = [".".join(file.relative_to(root).with_suffix("").parts) for file in kernel_sources()]
    watched = [importlib.import_module(f"huechain.{name}") for name in names]
    kernels = {
        value.py_func
        for module in watched
        for value in vars(module).values()
        if isinstance(value, numba.core.dispatcher.Dispatcher)
    }
    assert len(kernels) > 40
    unwatched = set()
    for function in kernels:
        module = sys.modules[function.__module__]
        hints = {getattr(hint, "__name__", "") for hint in typing.get_type_hints(function).values()}
        for name in (hints | set(names_in(function.__code__))) & vars(module).keys():
            home = imported_from(module).get(name, module.__name__)
            if home.startswith("huechain") and sys.modules[home] not in watched:
                unwatched.add(f"{function.__name__} reads {name} from {home}")
    assert not unwatched


@cache
def imported_from(module):
    imports = ast.walk(ast.parse(inspect.getsource(module)))
    return {
        alias.asname or alias.name: node.module
        for node in imports
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }


EVERY_FAMILY = """
import sys
from huechain.experiments import simulate
chips = {"space": {"kind": "chips", "palette": sys.argv[1]}, "start.n_terms": 4}
neural = {"learner": {"kind": "neural", "steps": 5}, "communication.rounds": 2}
neural |= {"transmission": {"fixed_terms": True, "production": "match"}}
for config in (
    {"space.hues": 12, "transmission.informativeness": 1, "communication.rounds": 1},
    {"space.hues": 12, "population.scheme": "overlapping"},
    {"space.hues": 12, "learner": {"reliability": "infer", "near_miss": 2, "contrast": 0.5}},
    chips,
    chips | neural,
):
    print(simulate(config | {"replicates": 1, "generations": 2}).generations["complexity"].sum())
print("numba.np.random.generator_methods" in sys.modules)  # Only the compiler imports it.
"""


@pytest.mark.slow
def test_stored_code_runs_without_the_compiler():
    chips = Path(__file__).parents[1] / "data/pinned/chips.csv"
    command = [sys.executable, "-c", EVERY_FAMILY, chips]
    first, again = (subprocess.check_output(command, text=True).split() for _ in range(2))
    assert again == [*first[:-1], "False"]
