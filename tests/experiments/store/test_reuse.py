"""Stored work is used again if, and only if, today's call would give the same."""

import os
import sys
from functools import cached_property

import numpy as np
import pytest
import tomli_w
from running import assert_same_tables, command, run

from huechain.experiments import InputError, import_chains, load_results, sensitivity, simulate
from huechain.experiments.readers.wcs import Survey
from huechain.learners.spaces.space import Space

pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")

SMALL = {"replicates": 2, "generations": 2, "space.hues": 24, "population.size": 2}
RANGES = {"replicates": 1, "ranges": {"transmission.bottleneck": {"low": 4, "high": 40}}}
QUIETLY = {"workers": 1, "figures": False, "progress": False}
CELL = """
import dataclasses, functools, typing
import numpy as np
from pydantic import Field, field_validator
from huechain.learners import Learner, LearnerSettings

class Own(LearnerSettings):
    {settings}

{helper}

class Smooth(Learner):
    Settings = Own

    @classmethod
    def prepare(cls, blueprint):
        return np.exp(-0.5 * (blueprint.space.distances / {width}) ** 2)

    def curve(self, colours):
        density = self.shared[colours].sum(axis=0)
        return density / density.max()
"""
IN_SETTINGS = "blueprint.settings.width"
HIDING_PLACES = {
    "function": ("pass", "def width(): return W", "width()"),
    "cached function": ("pass", "@functools.cache\ndef width(): return W", "width()"),
    "vectorised function": ("pass", "@np.vectorize\ndef width(x): return W", "width(1)"),
    "function's attribute": ("pass", "def width(): return width.w\nwidth.w = W", "width()"),
    "dataclass": ("pass", "@dataclasses.dataclass\nclass P:\n    w: float\np = P(W)", "p.w"),
    "array": ("pass", "a = np.array([W])", "a[0]"),
    "property": ("width = property(lambda self: W)", "", IN_SETTINGS),
    "class variable": ("width: typing.ClassVar[float] = W", "", IN_SETTINGS),
}


@pytest.fixture
def notebook(monkeypatch):
    """Runs a cell as Jupyter does, in `__main__`, and gives a config with its learner."""
    main = type(sys)("__main__")
    monkeypatch.setitem(sys.modules, "__main__", main)

    def execute(width, place="cached function", above=""):
        settings, helper, use = HIDING_PLACES[place]
        cell = CELL.format(settings=settings, helper=helper, width=use)
        exec(above + cell.replace("W", str(width)), vars(main))
        return SMALL | {"learner.kind": main.Smooth}

    execute.names = vars(main)
    return execute


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_an_edited_cell_gives_new_numbers_and_its_old_folder_is_refused(place, notebook, tmp_path):
    before = run(notebook(0.5, place), tmp_path, out="old")
    edited = notebook(9.0, place)
    with pytest.raises(InputError, match=r"made by other code.*python:Smooth has changed"):
        run(edited, tmp_path, out="old")
    after = run(edited, tmp_path).generations
    assert not after.equals(before.generations)
    assert after.equals(simulate(edited).generations)


def test_a_helper_that_alone_is_edited_counts_in_runs_and_in_searches(notebook, tmp_path):
    def analyse(out):
        return sensitivity(config | RANGES, tmp_path / out, samples=8, **QUIETLY).trials

    config = notebook(0.5)
    runs, trials = run(config, tmp_path, out="runs"), analyse("trials")
    exec("@functools.cache\ndef width(): return 9.0", notebook.names)
    with pytest.raises(InputError, match="made by other code"):
        run(config, tmp_path, out="runs")
    with pytest.raises(InputError, match="scored by other code"):
        analyse("trials")
    new_runs, new_trials = run(config, tmp_path), analyse("new")
    assert not new_runs.generations.equals(runs.generations)
    assert not new_trials.equals(trials)
    config = notebook(9.0, "function")
    assert_same_tables(new_runs.path, run(config, tmp_path).path)
    assert new_trials.equals(analyse("plain"))


def test_a_new_comment_does_not_block_resuming(notebook, tmp_path):
    run(notebook(2.0), tmp_path, out="runs")
    sensitivity(notebook(2.0) | RANGES, tmp_path / "trials", samples=8, **QUIETLY)
    config = notebook(2.0, above="# A comment.\n")
    extended = run(config, tmp_path, "replicates=3", out="runs")
    assert_same_tables(extended.path, run(config, tmp_path, "replicates=3").path)
    assert len(sensitivity(config | RANGES, tmp_path / "trials", samples=8, **QUIETLY).trials) == 32
    # The stored pickle holds the cached helper, so it replays after the notebook is gone.
    notebook.names.clear()
    assert load_results(extended.path).replay(extended.runs["run"][2]).as_stored


@pytest.mark.slow
def test_workers_get_the_cell_as_it_now_is(notebook, tmp_path):
    import loky

    with loky.ProcessPoolExecutor(1) as lasting:
        for width in (0.5, 9.0):
            config = notebook(width) | RANGES
            here, there = (
                sensitivity(
                    config, tmp_path / f"{out}{width}", samples=8, executor=executor, **QUIETLY
                )
                for out, executor in (("here", None), ("there", lasting))
            )
            assert here.trials.equals(there.trials)


def test_an_edit_that_only_one_condition_feels_is_noticed(tmp_path):
    def config(answer):
        def own(view):
            return answer

        conditions = [{"name": name} for name in "abcde"]
        conditions[1]["record.measures"] = [own]
        return SMALL | {"replicates": 1, "generations": 0, "conditions": conditions}

    run(config(1), tmp_path, out="out")
    with pytest.raises(InputError, match="differs in `own` of `generations`"):
        run(config(2), tmp_path, out="out")


def test_a_measure_that_gains_a_column_is_noticed(tmp_path):
    columns = {"one": 1}

    def own(view):
        return dict(columns)

    run(SMALL | {"record.measures": [own]}, tmp_path, out="out")
    columns["two"] = 2
    with pytest.raises(InputError, match=r"has `\w*two` in `generations` too"):
        run(SMALL | {"record.measures": [own]}, tmp_path, out="out")


def line_of_items(scale):
    class Line(Space):
        def __init__(self):
            super().__init__(list(range(8)))

        @classmethod
        def from_settings(cls, settings, read):
            return cls()

        @cached_property
        def distances(self):
            return scale(abs(np.arange(8.0)[:, None] - np.arange(8)))

        def sets(self):
            return np.concatenate([self.distances <= reach for reach in (0.5, 1.5, 2.5, 99)])

    return {"replicates": 2, "generations": 2, "population.size": 2, "space.kind": Line}


def test_a_users_space_resumes_until_its_runs_change(tmp_path):
    run(line_of_items(lambda steps: steps), tmp_path, out="out")
    # This changes the stored description of the space, as rounding might, but no run.
    nearly = line_of_items(lambda steps: np.where(steps == 7, 7 + 1e-6, steps))
    assert run(nearly, tmp_path, "replicates=3", out="out").finished
    with pytest.raises(InputError, match="made by other code"):
        run(line_of_items(lambda steps: 2 * steps), tmp_path, "replicates=3", out="out")


ON_CHIPS = {"replicates": 1, "generations": 1, "population": {"size": 2}}
ON_CHIPS["space"] = {"kind": "chips", "need": "wcs"}


def test_the_surveys_need_may_differ_in_its_last_digits(made_up_survey, tmp_path, monkeypatch):
    rows = "".join(f"a,{n},{chip},{'xy'[chip % 2]}\n" for n in (0, 1) for chip in range(1, 30))
    (tmp_path / "chains.csv").write_text(f"chain,generation,chip,term\n{rows}")
    need_of, options = Survey.need_of, QUIETLY | {"wcs": made_up_survey}
    calls = [
        lambda more: run(ON_CHIPS, tmp_path, f"replicates={more}", out="runs", **options),
        lambda _: sensitivity(ON_CHIPS | RANGES, tmp_path / "trials", samples=8, **options),
        lambda _: import_chains(
            tmp_path / "chains.csv",
            tmp_path / "lab",
            overrides=["space.kind=chips", "space.need=wcs"],
            wcs=made_up_survey,
        ),
    ]

    def compute_the_need_with_an_error_of(size):
        def disturbed(survey, numbers):
            need = need_of(survey, numbers)
            return need + size * np.random.default_rng(0).random(len(need))

        monkeypatch.setattr(Survey, "need_of", disturbed)

    unbroken = run(ON_CHIPS, tmp_path, "replicates=2", **options)
    for call in calls:
        call(1)
    compute_the_need_with_an_error_of(3e-14)
    for call in calls:
        call(2)
    assert_same_tables(tmp_path / "runs", unbroken.path)
    compute_the_need_with_an_error_of(1e-6)
    for call in calls:
        with pytest.raises(InputError, match="holds another"):
            call(3)


@pytest.mark.slow
def test_the_real_surveys_need_resumes_under_other_blas_kernels(shared_data, tmp_path):
    (tmp_path / "c.toml").write_text(tomli_w.dumps(ON_CHIPS))
    arguments = ["run", tmp_path / "c.toml", "--out", tmp_path / "out", "--no-figures"]
    for replicates, kernel in enumerate(["Nehalem", "Haswell"], start=1):
        options = ["--wcs", shared_data / "wcs", "--set", f"replicates={replicates}"]
        done = command(*arguments, *options, env=os.environ | {"OPENBLAS_CORETYPE": kernel})
        assert done.returncode == 0, done.stderr
    assert load_results(tmp_path / "out").colours.groupby("colour")["need"].nunique().max() == 1
