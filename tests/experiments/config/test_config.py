import re
import subprocess
import sys
import tomllib

import numpy as np
import pytest
from running import INPUTS, command, every_feature, run

from huechain.experiments import (
    InputError,
    InputWarning,
    estimate_experiment,
    list_experiments,
    show_experiment,
)
from huechain.experiments.config.experiment import load_experiment

DESIGN_DEFAULTS = """
seed = 0
replicates = 10
generations = 50
space = {kind = "hue", hues = 100, need = "uniform", need_smoothing = 0.0, unique_hues = []}
population = {scheme = "generations", size = 10}
transmission = {bottleneck = 40, production = "best", invention = 0.002}
noise = {colour = 0.1, word = 0.0, jitter = 0.0}
start = {system = "english", n_terms = 12}
[learner]
kind = "bayes"
reliability = 0.8
min_width = 1.0
salient_hues = []
background_salience = 0.05
"""
GROUPS = "population.groups = [{name = 'a', size = 3}, {name = 'b', learner.kind = 'hebb'}]\n"


def load(text, *overrides):
    return load_experiment(tomllib.loads(text), overrides)


def test_the_defaults():
    spelled_out, bare = load(DESIGN_DEFAULTS), load("")
    assert (
        spelled_out.setup(spelled_out.design.points[0]).resolved()
        == bare.setup(bare.design.points[0]).resolved()
    )


@pytest.mark.parametrize(("name", "runs"), [("notepad.toml", 2), ("unquoted-sweep.toml", 4)])
def test_configs_as_users_save_them(name, runs, tmp_path):
    assert len(run(INPUTS / name, tmp_path).runs) == runs


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("american.toml", "noise.color is not a key. Did you mean noise.colour?"),
        ("misplaced-seed.toml", "`seed` belongs above the first table"),
        ("not-a-number.toml", "noise.colour must be a number from 0 to 1"),
    ],
)
def test_the_command_refuses_a_bad_config_briefly_and_writes_nothing(name, message, tmp_path):
    done = command("run", INPUTS / name, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert name in done.stderr
    assert message in done.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[Noise]\ncolour = 0.2", "Did you mean noise.colour?"),
        ("bottleneck = 5", "Did you mean transmission.bottleneck?"),
        ("learner.reliabilty = 0.5", "Did you mean learner.reliability?"),
        ("sweep.noise.color = [0.1]", "Did you mean noise.colour?"),
        ("[learner]\nreplicates = 3", "`replicates` belongs above the first table"),
        ("[sweep]\ngenerations = 3", "`generations` belongs above the first table"),
        ("sweep.seed = [1, 2]", "seed cannot vary"),
        ("noise = 3", "noise must be a table"),
        ("noise.jitter = inf", "noise.jitter must be a number from 0 to"),
        ("noise.colour = true", "noise.colour must be a number"),
        ("transmission.bottleneck = [10, 20]", "list them under [sweep]"),
        ("transmission.bottleneck = 2.5", "must be a whole number"),
        ("population.scheme = 'Kirby'", "one of generations, replacement, overlapping"),
        ("learner.kind = 'baies'", "must be one of bayes, continuous"),
        ("learner.reliability = 1.5", 'a number from 0 to 1, or "infer"'),
        ("sweep.noise.colour = [0.1, 7]", "at noise.colour = 7: noise.colour must be"),
        ("sweep.noise.colour = [1, 1.0]", "lists a value twice"),
        ("sweep.noise.colour = []", "must be a list of values"),
        ("conditions = [{name = 'a'}, {name = 'a'}]", "a `name` of its own"),
        (
            "sweep.noise.word = [0]\nconditions = [{name = 'a', noise.word = 1}]",
            "both swept and set",
        ),
        ("learner.min_width = 2", "learner.min_width is set, but nothing would use it"),
        ("sweep.learner.min_width = [1, 2]", "learner.min_width in [sweep] is set, but nothing"),
        ("learner.background_salience = 0.5", "no hue is salient"),
        ("start.n_terms = 4", "start.system is not random"),
        ("space = {kind = 'taxonomy', hues = 40}", "space.kind is not hue"),
        ("population.contact = 0.1", "only one group"),
        ("population.rewiring = 0.5", "not small_world"),
        ("noise.word = 0.3\nsweep.noise.word = [0, 0.1]", "always replace it"),
        ("conditions = [{name = 'a', start.n_terms = 3}]", "in the condition 'a' is set"),
        (GROUPS + "population.size = 4", "each group has its own size"),
        (GROUPS + "sweep.population.groups.b.learner.exponent = [1, 2]", "hebb has no such key"),
        (GROUPS + "sweep.population.groups.c.size = [1]", "nothing named 'c'"),
        ("schedule = [{generation = 60, noise.word = 0.1}]", "ends before generation 60"),
        ("schedule = [{generation = 5, space.hues = 9}]", "cannot change space.hues"),
        ("schedule = [{generation = 5, noise.word = 9}]", "at generation 5: noise.word must be"),
        ("schedule = [{noise.word = 0.1}]", "needs a `generation`"),
        ("population = {scheme = 'replacement', size = 1}", "no neighbour"),
        ("population = {scheme = 'overlapping', size = 1}", "no neighbour"),
        ("population = {network = 'lattice', size = 7}", "not prime"),
        ("population = {network = 'small_world', size = 4}", "needs more than 4 agents"),
        ("population.network = 'star'", "must be complete, ring"),
        ("population.teachers = 11", "at most 10 to choose from"),
        ("population = {scheme = 'replacement', teachers = 4}", "at most 2 to choose from"),
        ("noise.word = 0.2\nschedule = [{generation = 1, noise.word = 0}]", "from generation 1"),
        ("learner = {kind = 'map', decision = 'sample'}", "map has no such key"),
        (
            "transmission = {fixed_terms = true, examples_per_term = 3, production = 'match'}",
            "transmission.production is set, but",
        ),
        ("population.scheme = 'overlapping'\ntransmission.bottleneck = 1", "at least 2"),
        ("transmission.examples_per_term = 3", "needs transmission.fixed_terms"),
        ("noise.jitter = 0.5", "would do nothing"),
        ("space.need = [1, 2]", "lists 2 weights"),
        ("space = {hues = 2, need = [0, 0]}", "every weight is 0"),
        ("space.need = 'wcs'", "needs its own chips"),
        ("space.unique_hues = [7, 26, 19, 30]", "in order around the circle"),
        ("learner.salient_hues = [100]", "the circle has 100 hues"),
        ("learner = {kind = 'continuous', min_width = 0}", "Set learner.min_width or noise.jitter"),
        ("learner.kind = 'som'\nspace.kind = 'taxonomy'", "does not fit the taxonomy space"),
        ("learner = {exclusivity = 1, secondary = ['teal']}", "names 'teal'"),
        ("start = {system = 'random', n_terms = 101}", "at most the 100 colours"),
        ("start.system = 'English'", 'must be "english", "none"'),
        ("space.hues = 1_000_000_000", "from 2 to 2,000"),
        ("population.size = 1_000_000_000", "from 1 to 10,000"),
        ("population.size = 10_000\ntransmission.bottleneck = 100_000", "utterances a generation"),
        ("generations = 1_000_000", "keep less in [record]"),
        ("replicates = 1_000_000\nsweep.noise.word = [0, 1]", "2,000,000 runs"),
    ],
)
def test_bad_configs(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(text)


@pytest.mark.parametrize(
    "text",
    [
        "learner = {min_width = 2, exponent = 2}\nsweep.learner.kind = ['bayes', 'continuous']",
        "start.n_terms = 4\nsweep.start.system = ['english', 'random']",
        "sweep.population.scheme = ['generations', 'replacement']\npopulation.degree = 6",
        GROUPS + "learner.exponent = 2\nsweep.population.groups.0.size = [1, 2]",
        "sweep.space.kind = ['hue', 'taxonomy']\nspace.hues = 30",
        "space = {need_smoothing = 0.5, hues = 2}\n"
        "schedule = [{generation = 1, space.need = [1, 0]}]",
    ],
)
def test_a_key_that_some_run_uses_is_allowed_and_the_stored_config_runs_again(text, tmp_path):
    first = run(tomllib.loads(text), tmp_path, "replicates=1", "generations=1")
    assert run(first.path / "config.toml", tmp_path).naming.equals(first.naming)


def test_set_takes_toml_or_text_and_moves_keys_in_and_out_of_the_sweep():
    fixed = load_experiment("bottleneck", ["transmission.bottleneck=7", "start.system=none"])
    assert not fixed.design.sweep
    assert fixed.resolved["transmission"]["bottleneck"] == 7
    assert fixed.resolved["start"]["system"] == "none"
    assert load_experiment("chain", ['sweep."population.size"=[1, 2]']).design.n_runs == 40
    with pytest.raises(InputError, match=r"section\.key=VALUE"):
        load_experiment("chain", ["noise.colour"])


def test_a_dict_may_hold_numpy_values_and_ranges():
    config = {
        "seed": np.int64(3),
        "sweep": {"noise.word": np.linspace(0, 1, 3), "generations": range(2)},
    }
    assert load_experiment(config).design.n_runs == 60


@pytest.mark.parametrize(
    "ranged", [{"ranges": {"noise.word": {"low": 0, "high": 1}}}, {"ranges.noise.word.low": 0}]
)
def test_a_plain_run_leaves_out_a_conditions_ranges_and_says_so(ranged, tmp_path):
    small, rival = {"replicates": 1, "generations": 1}, {"name": "a", "noise.colour": 0}
    with pytest.warns(InputWarning, match=r"read \[fit\] and \[ranges\]"):
        results = run(small | {"conditions": [rival | ranged]}, tmp_path, out="ranged")
    plain = run(small | {"conditions": [rival]}, tmp_path)
    assert results.generations.equals(plain.generations)


@pytest.mark.parametrize("name", ["", "a.b"])
@pytest.mark.parametrize(("tables", "more"), [("groups", {}), ("kinds", {"share": 0.5})])
def test_a_name_that_no_key_could_hold_is_refused_in_words(name, tables, more):
    with pytest.raises(InputError, match="name must be some text with no dot"):
        load_experiment({f"population.{tables}": [{"name": name} | more]})


def test_smoothing_mixes_in_uniform_need(tmp_path):
    space = {"hues": 2, "need": [6, 2], "need_smoothing": 0.2}
    assert run({"space": space, "replicates": 1}, tmp_path).colours[
        "need"
    ].tolist() == pytest.approx([0.7, 0.3])


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(n, marks=[pytest.mark.slow] * n.startswith(("neural", "contest")))
        for n in list_experiments()
    ],
)
def test_every_shipped_experiment_runs_from_what_show_prints(name, survey_for_name, tmp_path):
    (tmp_path / "copy.toml").write_text(show_experiment(name), encoding="utf-8")
    short = ["replicates=1", "generations=1", *["schedule=[]"] * (name != "loanword")]
    assert load_experiment(name, wcs=survey_for_name).design.n_runs
    results = run(tmp_path / "copy.toml", tmp_path, *short, wcs=survey_for_name)
    # The contest's neural condition sets its own ten generations.
    further = 9 if name.startswith("contest") else 0
    assert len(results.generations) == 2 * results.planned_runs + further


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["run", "--help"],
        ["list"],
        ["run", str(INPUTS / "american.toml")],
        ["run", "kirby", "--set=learner.min_width=2"],
    ],
)
def test_help_and_config_errors_load_nothing_heavy(arguments):
    script = (
        "import atexit, sys; from huechain.experiments.cli import main\n"
        "heavy = {'mesa', 'numba', 'seaborn', 'pandas'}\n"
        "atexit.register(lambda: print(heavy & sys.modules.keys()))\n"
        "main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.stdout.endswith("set()\n")


@pytest.mark.slow
def test_a_dry_run_writes_nothing_and_foresees_the_disk(tmp_path):
    done = command("run", "chain", "--dry-run", cwd=tmp_path)
    assert done.stdout.startswith("20 runs. Estimated time: ")
    assert not any(tmp_path.iterdir())
    size = sum(path.stat().st_size for path in run({}, tmp_path).path.glob("*.parquet"))
    assert 0.5 < estimate_experiment({}).disk_bytes / size < 3


def test_the_closing_summary(tmp_path):
    done = command(
        "run", "chain", "--set=generations=20", "--no-figures", "--workers=1", cwd=tmp_path
    )
    assert done.stdout.startswith("runs,n_terms,agreement,")
    for part in (
        "20 runs",
        "noise: colour 0.1; word 0.0; jitter 0.0",
        "is seen to drift",
        "results/chain",
    ):
        assert part in done.stderr.replace("\\", "/")


@pytest.mark.parametrize("kind", ["map", "weak_bayes"])
def test_a_stored_configs_defaults_do_not_undo_another_kind(kind, tmp_path):
    small = {"replicates": 1, "generations": 2}
    stored = run(small, tmp_path).path / "config.toml"
    change = f"learner.kind={kind}"
    assert run(stored, tmp_path, change).naming.equals(run(small, tmp_path, change).naming)


def test_the_stored_config_gives_every_run_the_settings_that_it_had(tmp_path):
    groups = [{"name": "a", "learner.reliability": 0.5}, {"name": "b", "learner.kind": "map"}]
    conditions = [{"name": "plain"}, {"name": "mixed", "population.groups": groups}]
    for config in ({"conditions": conditions}, {"population.groups": groups}, every_feature()):
        typed = load_experiment(config)
        stored = load_experiment(typed.resolved)
        for points in zip(typed.design.points, stored.design.points, strict=True):
            assert typed.setup(points[0]).resolved() == stored.setup(points[1]).resolved()
    assert load_experiment({"population.groups": groups}).resolved["start"]["system"] == "english"


def test_a_swept_table_is_merged_with_its_fixed_keys():
    swept = load("population.size = 4\nsweep.population = [{network = 'ring'}, {teachers = 1}]")
    settings = [swept.setup(point).settings.population for point in swept.design.points]
    assert [(each.size, each.network) for each in settings] == [(4, "ring"), (4, "complete")]


def test_a_dotted_key_may_be_in_quotes_anywhere():
    assert load('"noise.colour" = 0.5').resolved == load("[noise]\ncolour = 0.5").resolved


def test_the_default_random_start_fits_a_small_space(tmp_path):
    small = run({"replicates": 1, "space.hues": 5, "start.system": "random"}, tmp_path)
    assert small.generations["n_terms"][0] == 5
