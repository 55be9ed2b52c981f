"""Fitting the ends of the ranges of `[vary]`."""

import tomllib

import pytest

from huechain.experiments import InputError, likelihood, rank, sensitivity, simulate
from huechain.experiments.fitting.plan import load_plan
from huechain.experiments.fitting.rivals import load_rivals

KEY = "transmission.bottleneck"
LOW, HIGH = f"vary.{KEY}.low", f"vary.{KEY}.high"
WIDE = {"low": 5, "high": 60}
QUIET = {"workers": 1, "figures": False, "progress": False}


@pytest.fixture
def ends(config):
    """Both ends share one range, so they often cross, and neither has a value."""
    fit = config["fit"] | {"trials": 10, "keep": 4, "finalists": 1}
    return config | {"fit": fit, "vary": {KEY: {"log": True}}, "ranges": {LOW: WIDE, HIGH: WIDE}}


@pytest.mark.parametrize("posterior", [False, True])
def test_fitted_ends_are_whole_and_sorted_everywhere(ends, fit, posterior):
    found = fit(ends, posterior=posterior)
    lows, highs = (found.trials[name.replace(".", "_")] for name in (LOW, HIGH))
    assert (lows <= highs).all()
    assert lows.dtype.kind == "i"
    assert lows.nunique() > 3
    assert list(found.estimates["best"]) == [found.best[LOW], found.best[HIGH]]
    stored = tomllib.loads((found.path / "best.toml").read_text())["vary"]["transmission"]
    assert stored["bottleneck"] == {"low": found.best[LOW], "high": found.best[HIGH], "log": True}
    best = simulate(found.path / "best.toml")
    assert best.runs["transmission_bottleneck"].between(found.best[LOW], found.best[HIGH]).all()
    last = best.generations.query("generation == 2")
    assert last["complexity"].mean() == pytest.approx(found.trials["complexity"].iloc[-1])


def test_an_end_that_passes_a_fixed_one_swaps_with_it(config):
    plan = load_plan(config | {"vary": {KEY: {"low": 20}}, "ranges": {HIGH: WIDE}}, (), None)
    for high, expected in ((8, (8, 20)), (20, (20, 20)), (50, (20, 50))):
        (drawn,) = plan.setups_at({HIGH: high})[0].ranges
        assert (drawn.low, drawn.high) == expected


def test_set_fixes_an_end_or_the_whole_key(ends):
    def ranges(*overrides):
        config = ends | {"ranges": ends["ranges"] | {"noise.word": {"low": 0, "high": 0.5}}}
        return load_plan(config, overrides, None).ranges.keys

    assert ranges(f"{LOW}=4") == [HIGH, "noise.word"]
    assert ranges(f"{KEY}=9") == ["noise.word"]
    assert ranges("vary.noise.word={low=0, high=0.1}") == [LOW, HIGH]


@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        ({LOW: WIDE, HIGH: WIDE, KEY: WIDE}, r"both drawn for each run and in \[ranges\]"),
        ({HIGH: WIDE}, "low is missing"),
        ({LOW: WIDE, HIGH: {"low": 5, "high": 10**6}}, "high end of the range"),
        ({f"vary.{KEY}": WIDE}, "give ranges to"),
    ],
)
def test_refusals(ends, ranges, message):
    with pytest.raises(InputError, match=message):
        load_plan(ends | {"ranges": ranges}, (), None)


def test_sensitivity_to_an_end(ends, tmp_path):
    config = {key: value for key, value in ends.items() if key != "fit"}
    found = sensitivity(config | {"replicates": 1}, tmp_path / "out", samples=8, **QUIET)
    assert set(found.indices["key"]) == {LOW, HIGH, "chance"}


@pytest.mark.slow
def test_rivals_share_what_they_can_use_and_may_fix_it_or_draw_more(ends, tmp_path):
    decay = {"vary.learner.decay.high": {"low": 0.5, "high": 2}}
    conditions = [
        {"name": "drawn"},
        {"name": "fixed", KEY: 9},
        {"name": "fitted", "ranges": {KEY: WIDE}},
        {"name": "exemplar", "learner.kind": "exemplar"},
    ]
    config = ends | {"conditions": conditions, "ranges": ends["ranges"] | decay}
    config["vary"] = config["vary"] | {"learner.decay": {"low": 0.1}}
    plans = dict(load_rivals(config, (), None))
    assert {name: plan.ranges.keys for name, plan in plans.items()} == {
        "drawn": [LOW, HIGH],
        "fixed": [],
        "fitted": [KEY],
        "exemplar": [LOW, HIGH, *decay],
    }
    drawn = [[one.key for one in plan.setups_at(plan.middle)[0].ranges] for plan in plans.values()]
    assert drawn == [[KEY], [], [], [KEY, "learner.decay"]]
    quick = {"fit.trials": 1, "fit.folds": 2, "fit.by": "distance"}
    scores = rank(config, tmp_path / "out", overrides=quick, **QUIET).scores.set_index("model")
    assert list(scores["fitted_numbers"][list(plans)]) == [2, 0, 1, 3]


@pytest.mark.parametrize(
    "override", ["vary.learner.reliability={low=0.5, high=1}", "space.need_variation=1"]
)
def test_a_likelihood_draws_nothing(chains, imported, override):
    with pytest.raises(InputError, match="draws none"):
        likelihood(imported(chains), overrides=[override])
