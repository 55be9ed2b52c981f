"""`[vary]` and `space.need_variation`: what runs draw, what is stored, and what is refused."""

import gc
import weakref
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from running import assert_same_tables, run

from huechain.experiments import (
    InputError,
    IteratedLearningModel,
    build_model,
    compare,
    interview,
    learn,
    simulate,
    summarise,
)
from huechain.experiments.config.experiment import load_experiment
from huechain.experiments.config.vary import Draw
from huechain.learners import Learner, LearnerSettings, Settings, Space

BOTTLENECK = "transmission.bottleneck"
SMALL = {"replicates": 4, "generations": 2, "space.hues": 20, "population.size": 3}
RANGES = {BOTTLENECK: {"low": 5, "high": 40}, "noise.colour": {"low": 0, "high": 1}}
GROUPED = {"population.groups": [{"name": "a", "size": 2}, {"name": "b", "size": 2}]}
VARIED = SMALL | {"vary": RANGES}


def between(low, high, **more):
    return {"low": low, "high": high} | more


def setup_of(config, *overrides, point=0, wcs=None):
    experiment = load_experiment(config, overrides, wcs)
    return experiment.setup(experiment.design.points[point])


def draws(key, low, high, n=6000, config=SMALL, **more):
    ranges = setup_of(config | {"vary": {key: between(low, high, **more)}}).ranges
    return [Draw.of(ranges, seed).values[key] for seed in range(n)]


@pytest.fixture(scope="module")
def varied():
    return simulate(VARIED)


def test_a_run_is_the_plain_run_with_its_drawn_values(varied):
    assert varied.drawn == ["transmission_bottleneck", "noise_colour"]
    assert varied.runs["transmission_bottleneck"].dtype == np.int64
    assert varied.runs["noise_colour"].nunique() == 4
    for row in varied.runs.itertuples():
        values = {BOTTLENECK: row.transmission_bottleneck, "noise.colour": row.noise_colour}
        plain = simulate(SMALL | values)
        pd.testing.assert_frame_equal(plain.runs, varied.runs[["run", "replicate", "seed"]])
        ours, theirs = (each.read("naming", runs=[row.run]) for each in (varied, plain))
        pd.testing.assert_frame_equal(ours, theirs)
        assert varied.settings(row.run) == plain.settings(row.run)
        assert varied.timeline(row.run)[0].noise.colour == row.noise_colour


def test_each_key_has_a_stream_of_its_own(varied):
    alone = simulate(SMALL | {"vary": {"noise.colour": RANGES["noise.colour"]}})
    assert list(alone.runs["noise_colour"]) == list(varied.runs["noise_colour"])
    assert abs(np.corrcoef(draws("noise.word", 0, 1), draws("noise.colour", 0, 1))[0, 1]) < 0.05


def test_the_draws_of_a_seed_never_change():
    assert draws(BOTTLENECK, 1, 1000, n=3) == [822, 217, 118]


@pytest.mark.parametrize(
    ("key", "low", "high", "values"),
    [(BOTTLENECK, 3, 5, [3, 4, 5]), ("population.degree", 2, 6, [2, 4, 6])],
)
def test_whole_numbers_are_equally_likely_with_their_ends(key, low, high, values):
    ring = SMALL | {"population.size": 9, "population.network": "ring"}
    counts = Counter(draws(key, low, high, config=ring))
    assert sorted(counts) == values
    assert {type(value) for value in counts} == {int}
    assert all(abs(count - 2000) < 130 for count in counts.values())


def test_log_draws_evenly_over_the_logarithm():
    match = SMALL | {"transmission.production": "match"}
    drawn = draws("transmission.sharpness", 1, 16, config=match, log=True)
    assert np.quantile(drawn, [0.25, 0.5, 0.75]) == pytest.approx([2, 4, 8], rel=0.06)


def test_every_way_to_a_model_gives_the_run(tmp_path):
    config = VARIED | {"space.need_variation": 1}
    results = run(config, tmp_path)
    stored = results.runs.iloc[2]
    last = results.generations.query("run == @stored.run").iloc[-1]
    for model in (
        results.model(stored.run),
        build_model(config, 2),
        IteratedLearningModel(config, seed=int(stored.seed)),
    ):
        assert model.phase.transmission.bottleneck == stored.transmission_bottleneck
        np.testing.assert_array_equal(model.phase.need, results.need(stored.run))
        model.step()
        model.step()
        assert model.measures()["complexity"] == last["complexity"]


def test_a_folder_grows_reruns_and_refuses_other_ranges(tmp_path):
    config = VARIED | {"space.need_variation": 0.5}
    whole = run(config, tmp_path, workers=2)
    run(config, tmp_path, "replicates=2", out="grown")
    assert_same_tables(run(config, tmp_path, out="grown").path, whole.path)
    assert_same_tables(run(whole.path / "config.toml", tmp_path).path, whole.path)
    assert "bottleneck" not in whole.config["transmission"]
    for change in (f"vary.{BOTTLENECK}.high=41", f"vary.{BOTTLENECK}.log=true", f"{BOTTLENECK}=22"):
        with pytest.raises(InputError, match=BOTTLENECK):
            run(config, tmp_path, change, out="grown")


def test_summaries_pool_over_the_draws(varied):
    assert set(summarise(varied)["runs"]) == {4}


def test_set_fixes_sweeps_or_draws_a_key():
    def drawn(config, *overrides):
        return load_experiment(config, overrides).design.drawn

    assert setup_of(VARIED, f"{BOTTLENECK}=7").for_run(1).settings.transmission.bottleneck == 7
    assert drawn(VARIED, "vary={}") == []
    size = {"vary": {"population.groups.a.size": between(2, 3)}}
    assert drawn(GROUPED | size, "population.groups.0.size=4") == []
    assert drawn(VARIED, f"sweep.{BOTTLENECK}=[7,8]") == ["noise.colour"]
    assert drawn(SMALL | {"conditions": [{"name": "a", "vary": RANGES}]}, "noise.colour=0") == [
        BOTTLENECK
    ]
    for config in (SMALL | {BOTTLENECK: 9}, SMALL | {"sweep": {BOTTLENECK: [7, 8]}}):
        assert drawn(config, f"vary.{BOTTLENECK}={{low=3, high=4}}") == [BOTTLENECK]


def test_a_condition_can_fix_a_key_draw_one_or_move_an_end():
    conditions = [
        {"name": "fixed", BOTTLENECK: 7},
        {"name": "narrow", f"vary.{BOTTLENECK}.high": 6},
        {"name": "sure", "vary": {"learner.reliability": between(0.9, 1)}},
    ]
    results = simulate(VARIED | {"learner.reliability": 0.5, "conditions": conditions})
    for row in results.runs.itertuples():
        settings = results.settings(row.run)
        if row.condition == "fixed":
            assert settings[BOTTLENECK] == 7
            assert pd.isna(row.transmission_bottleneck)
        else:
            assert settings[BOTTLENECK] == row.transmission_bottleneck
        assert row.condition != "narrow" or settings[BOTTLENECK] in (5, 6)
        sure = row.condition == "sure"
        assert settings["learner.reliability"] == (row.learner_reliability if sure else 0.5)
        results.replay(row.run)


def test_a_drawn_value_holds_until_the_schedule_sets_one_which_may_be_drawn_too():
    config = VARIED | {"schedule": [{"generation": 2, BOTTLENECK: 99}]}
    own = setup_of(config).for_run(1)
    assert [each.transmission.bottleneck for each in own.world.phases.values()] == [
        own.draw.values[BOTTLENECK],
        99,
    ]
    own = setup_of(config, f"vary.schedule.0.{BOTTLENECK}={{low=60, high=70}}").for_run(1)
    assert 60 <= own.world.phases[2].transmission.bottleneck <= 70


def test_the_keys_of_groups_and_kinds_can_vary():
    population = {
        "groups": [{"name": "a", "size": 2}, {"name": "b", "size": 2}],
        "kinds": [{"name": "odd", "share": 0.5, "transmission.informativeness": 1}],
    }
    ranges = {
        "population.groups.b.learner.reliability": between(0.1, 0.2),
        "population.groups.a.size": between(5, 6),
        "population.kinds.odd.share": between(0.1, 0.3),
    }
    a, b = build_model({"population": population, "vary": ranges}).phase.groups
    assert a.size in (5, 6)
    assert b.size == 2
    assert {kind.blueprint.settings.reliability for kind in a.kinds} == {0.8}
    assert all(0.1 <= kind.blueprint.settings.reliability <= 0.2 for kind in b.kinds)
    assert 0.1 < min(kind.share for kind in a.kinds) < 0.3


class Reach(Learner):
    class Settings(LearnerSettings):
        steps: int = 1
        floor: float = 0.0

    def curve(self, colours):
        near = self.space.distances[colours].min(axis=0) <= self.settings.steps
        return np.where(near, 1, self.settings.floor)


class Blurred(Space):
    class Settings(Settings):
        blur: float = 1.0
        step: float = 1.0

    def __init__(self, settings):
        super().__init__(range(12))
        self.settings = settings

    @property
    def distances(self):
        return self.settings.step * np.abs(np.subtract.outer(self.labels, self.labels))

    @property
    def perceived_distances(self):
        return self.distances**self.settings.blur


def test_the_keys_of_plug_ins_can_vary_and_keep_their_types(tmp_path):
    ranges = {"learner.steps": between(1, 4), "learner.floor": between(0, 1)}
    config = {"replicates": 3, "generations": 1, "learner.kind": Reach, "space.kind": Blurred}
    results = run(config | {"vary": ranges | {"space.blur": between(1, 2)}}, tmp_path)
    assert results.runs["learner_steps"].dtype == np.int64
    assert (results.runs["learner_floor"] % 1).all()
    for row in results.runs.itertuples():
        assert results.space(row.run).size == 12
        assert results.replay(row.run).world.space.settings.blur == row.space_blur
    with pytest.raises(InputError, match=r"space\.step would change the colours"):
        load_experiment(config | {"vary": {"space.step": between(1, 2)}})


@pytest.mark.parametrize(
    ("ranges", "others", "message"),
    [
        (RANGES, {"sweep": {BOTTLENECK: [5, 6]}}, r"both in \[vary\] and in \[sweep\]"),
        (RANGES, {BOTTLENECK: 9}, r"nothing would use it: \[vary\] draws it"),
        (RANGES, {"conditions": [{"name": "a", BOTTLENECK: 9}]}, "always replace it"),
        ({}, {"conditions": [{"name": "a", BOTTLENECK: 9, "vary": RANGES}]}, "also varies it"),
        (RANGES, {"schedule": [{"generation": 1, BOTTLENECK: 9}]}, "the schedule replaces it"),
        ({BOTTLENECK: between(9, 5)}, {}, "reversed"),
        ({BOTTLENECK: between(5, 9.5)}, {}, "high ends.*whole number.*9.5"),
        ({BOTTLENECK: {"low": 5}}, {}, "high is missing"),
        ({BOTTLENECK: between(5, 9, step=2)}, {}, "step is not part of a range"),
        ({BOTTLENECK: [5, 9]}, {}, r"use \[sweep\]"),
        ({BOTTLENECK: between("5", 9)}, {}, "low must be a number"),
        ({}, {"Vary": RANGES}, r"Did you mean \[vary\]"),
        (RANGES, {"sweep": {f"vary.{BOTTLENECK}.high": [8, 9]}}, "always replace its `high`"),
        ({"population.groups.0.size": between(2, 3)}, GROUPED, "with the name"),
        (
            {"population.groups.a.size": between(2, 3)},
            GROUPED | {"sweep": {"population.groups.0.size": [4, 5]}},
            "always replace it",
        ),
        ({"seed": 3}, {}, "move it to the top"),
        ({"noise.word": between(0, 0.5, log=True)}, {}, "low must be above 0"),
        ({"noise.word": between(0.5, 1.5)}, {}, "from 0 to 1, not 1.5"),
        ({"noise.jitter": between(0, 3)}, {}, "would do nothing"),
        ({"transmission.production": between(1, 2)}, {}, "must be text"),
        ({"transmission.fixed_terms": between(0, 1)}, {}, "true or false"),
        ({"transmission.botleneck": between(1, 2)}, {}, f"Did you mean {BOTTLENECK}"),
        ({"start.n_terms": between(3, 4)}, {}, r"n_terms in \[vary\] is set, but nothing"),
        ({"learner.decay": between(1, 2)}, {}, "bayes has no such key"),
        ({"space.hues": between(20, 30)}, {}, "would change the colours"),
        ({"generations": between(2, 4)}, {}, "must be the same for all"),
        ({"record.every": between(1, 2)}, {}, "must be the same for all"),
        (
            {"schedule.0.generation": between(1, 2)},
            {"schedule": [{"generation": 2, BOTTLENECK: 9}]},
            "mix the schedule's phases",
        ),
        (
            {"population.size": between(2, 9), "population.teachers": between(1, 4)},
            {},
            "draws population.size = 2 and population.teachers = 4",
        ),
    ],
)
def test_what_is_refused_before_any_run(ranges, others, message):
    with pytest.raises(InputError, match=message):
        load_experiment({"generations": 2, "vary": ranges} | others)


def test_a_key_that_only_some_draws_use_is_kept():
    ranges = {"communication.rounds": between(0, 1)}
    assert setup_of(SMALL | {"communication.games": 3, "vary": ranges}).ranges


def log_ratios(config, runs, wcs=None):
    """The logarithm of each run's need over the shared one, less its mean."""
    setup = setup_of(config, wcs=wcs)
    needs = np.array([setup.for_run(seed).world.phases[0].need for seed in range(runs)])
    np.testing.assert_allclose(needs.sum(axis=1), 1)
    logs = np.log(needs / setup.world.phases[0].need)
    return logs - logs.mean(axis=1, keepdims=True), setup.space.distances


@pytest.mark.parametrize(("space", "width"), [("hue", 12.5), ("chips", 40)])
def test_the_need_varies_by_smooth_noise_of_the_given_size(made_up_survey, space, width):
    config = {"space": {"kind": space, "need_variation": 0.4}}
    logs, distances = log_ratios(config, 400, made_up_survey)
    np.testing.assert_allclose(logs.std(axis=1), 0.4)

    def correlations_under(width):
        kernel = np.exp(-0.5 * (distances / width) ** 2)
        kernel /= np.linalg.norm(kernel, axis=1, keepdims=True)
        fields = np.random.default_rng(0).normal(size=(4000, len(kernel))) @ kernel.T
        fields -= fields.mean(axis=1, keepdims=True)
        return np.corrcoef((fields / fields.std(axis=1, keepdims=True)).T)

    errors = [
        np.abs(np.corrcoef(logs.T) - correlations_under(width * k)).mean() for k in (1, 0.7, 1.4)
    ]
    assert errors[0] < min(0.06, *errors[1:])


def test_one_noise_serves_every_need_of_a_run_and_learners_know_the_result():
    first, later = [0, *range(1, 20)], [*range(1, 21)]
    space = {"hues": 20, "need": first, "need_variation": 1}
    config = {"space": space, "schedule": [{"generation": 2, "space.need": later}]}
    before, after = setup_of(config).for_run(3).world.phases.values()
    assert before.need[0] == 0
    ratio = (before.need[1:] / first[1:]) / (after.need[1:] / later[1:])
    np.testing.assert_allclose(ratio, ratio[0])
    np.testing.assert_array_equal(before.groups[0].kinds[0].blueprint.need, before.need)


def test_the_table_of_colours_has_each_runs_need():
    results = simulate(SMALL | {"space.need_variation": 0.5})
    needs = [rows["need"].to_numpy() for _, rows in results.colours.groupby("run", sort=False)]
    np.testing.assert_array_equal(needs, [results.need(each) for each in results.runs["run"]])
    assert len(np.unique(needs, axis=0)) == 4


def test_compare_can_take_each_runs_own_need(made_up_survey):
    config = {"replicates": 2, "generations": 1, "space": {"kind": "chips", "need_variation": 1}}
    config["vary"] = {"space.lightness": between(0.5, 1)}
    results = simulate(config, wcs=made_up_survey)
    table = compare(results, overrides=["space.need=own"], exact=True, wcs=made_up_survey)
    own = results.generations.query("generation == 1")
    np.testing.assert_allclose(table["complexity"], own["complexity"])


def test_interviews_from_shares_have_each_runs_own_word_noise():
    ranges = {"noise.word": between(0, 0.8)}
    results = simulate(SMALL | {"vary": ranges})
    answers = interview(results, generations=[0])
    last = results.runs.iloc[-1]
    plain = interview(simulate(SMALL | {"noise.word": last.noise_word}), generations=[0])
    ours, theirs = (list(each["term"][each["run"] == last.run]) for each in (answers, plain))
    assert ours == theirs


def test_a_command_with_no_runs_refuses_to_vary_the_need():
    examples = pd.DataFrame({"term": ["a"], "colour": [3]})
    with pytest.raises(InputError, match="makes no runs"):
        learn(examples, overrides=["space.need_variation=1", "learner.knows_need=true"])


def test_spaces_that_runs_drew_are_not_kept(made_up_survey):
    config = {"space": {"kind": "chips", "need": "wcs"}, "vary.space.lightness": between(0.5, 1)}
    setup = setup_of(config, wcs=made_up_survey)
    spaces = [weakref.ref(setup.for_run(seed).space) for seed in range(10)]
    gc.collect()
    assert sum(space() is not None for space in spaces) <= 4
