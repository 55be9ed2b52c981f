"""What a fit finds, and what it writes."""

import tomllib
import warnings

import numpy as np
import pandas as pd
import pytest

from huechain.experiments import (
    InputError,
    InputWarning,
    RunError,
    compare,
    interview,
    run_experiment,
    simulate,
)

pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")
QUIET = {"workers": 1, "figures": False, "progress": False}


def dial(view):
    """The colour noise, read with a little chance. The word noise has no effect on it."""
    return (
        view.phase.noise.colour + 0.01 * np.random.default_rng(view.agents[0].learner.seed).normal()
    )


def fussy(view):
    if view.phase.noise.colour > 0.35:
        raise ArithmeticError("too noisy")
    return 0


@pytest.fixture(scope="module")
def dialled(tmp_path_factory):
    """A config whose target has a `dial` of 0.3."""
    model = {"replicates": 2, "generations": 1, "space": {"hues": 6}, "population": {"size": 1}}
    model["record"] = {"measures": [dial]}
    truth = model | {"replicates": 12, "noise": {"colour": 0.3}}
    target = run_experiment(truth, tmp_path_factory.mktemp("dialled"), **QUIET).path
    return model | {"fit": {"target": str(target), "by": ["dial"], "trials": 50}}


def warnings_of(function, *arguments, **options):
    with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
        found = function(*arguments, **options)
    return found, " ".join(str(each.message) for each in caught)


@pytest.mark.slow
@pytest.mark.parametrize(("bottleneck", "noise"), [(15, 0.1), (50, 0.35)])
def test_a_fit_recovers_the_bottleneck_and_noise_that_made_its_target(
    fit, tmp_path, bottleneck, noise
):
    model = {"replicates": 12, "generations": 3, "space": {"hues": 30}, "population": {"size": 8}}
    truth = {"transmission.bottleneck": bottleneck, "noise.colour": noise, "replicates": 100}
    target = run_experiment(model, tmp_path / "target", overrides=truth, **QUIET).path
    aim = {"target": str(target), "by": ["agreement", "complexity", "change", "overlap"]}
    ranges = {
        "transmission.bottleneck": {"low": 5, "high": 120, "log": True},
        "noise.colour": {"low": 0, "high": 0.6},
    }
    found = fit(model | {"fit": aim, "ranges": ranges})
    assert found.best["transmission.bottleneck"] == pytest.approx(bottleneck, rel=0.25)
    assert found.best["noise.colour"] == pytest.approx(noise, abs=0.08)
    assert found.estimates["constrained"].all()


def test_a_key_that_counts_is_found_and_one_that_does_not_earns_a_warning(fit, dialled):
    ranges = {"noise.colour": {"low": 0, "high": 0.9}, "noise.word": {"low": 0, "high": 0.5}}
    found, said = warnings_of(fit, dialled | {"ranges": ranges})
    assert found.best["noise.colour"] == pytest.approx(0.3, abs=0.03)
    assert "do not constrain noise.word:" in said
    assert "edge" not in said


def test_a_best_point_at_the_edge_of_its_range_earns_a_warning(fit, dialled):
    ranges = {"noise.colour": {"low": 0.4, "high": 0.9}}
    found, said = warnings_of(fit, dialled | {"ranges": ranges}, "fit.trials=30")
    assert "edge of the range of noise.colour" in said
    assert "constrain" not in said
    assert found.estimates["at_edge"].all()


def test_so_does_a_posterior_that_its_range_cuts_off(fit, dialled):
    keys = ("fit.trials=40", "fit.keep=16", "fit.finalists=1")
    for low, is_cut_off in ((0.4, True), (0, False)):
        ranges = {"noise.colour": {"low": low, "high": 0.9}}
        found, said = warnings_of(fit, dialled | {"ranges": ranges}, *keys, posterior=True)
        assert found.estimates["at_edge"].item() == is_cut_off
        assert ("interval ends at the edge" in said) == is_cut_off


def idle(view):
    return view.phase.communication.rounds + dial(view)


def test_best_toml_drops_the_keys_that_the_winner_leaves_unused(fit, tmp_path):
    model = {"replicates": 3, "generations": 1, "space.hues": 6, "record.measures": [idle]}
    target = run_experiment(model, tmp_path / "target", **QUIET).path
    ranges = {"communication.rounds": {"low": 0, "high": 2}}
    ranges["communication.tolerance"] = {"low": 0.5, "high": 3}
    aim = {"target": str(target), "by": ["idle"], "trials": 10, "finalists": 2}
    found, _ = warnings_of(fit, model | {"communication.games": 3, "fit": aim, "ranges": ranges})
    assert found.best["communication.rounds"] == 0
    assert len(simulate(found.path / "best.toml").runs) == 3


def test_an_end_of_a_range_that_beats_the_search_wins(fit, imported, chains):
    aim = {"target": imported(chains), "by": "likelihood", "trials": 2}
    config = {"replicates": 1, "space.hues": 20, "transmission.production": "match", "fit": aim}
    config["ranges"] = {
        "transmission.sharpness": {"low": 1, "high": 50},
        "noise.word": {"low": 0.01, "high": 0.9},
    }
    found = fit(config)
    assert found.best == {"transmission.sharpness": 1, "noise.word": 0.01}
    assert found.scores["score"].item() == found.trials["score"].min()
    assert list(found.estimates["score_at_low"]) == [found.scores["score"].item()] * 2


def test_a_search_of_one_range_closes_in(fit, dialled):
    """Points drawn at random would lie 0.25 from the truth, on average."""
    found = fit(dialled | {"ranges": {"noise.colour": {"low": 0, "high": 0.9}}}, "fit.trials=80")
    last_points = found.trials.query("stage == 'search'")["noise_colour"].tail(20)
    assert (last_points - 0.3).abs().mean() < 0.125


def test_setting_a_key_takes_its_range_away(fit, config):
    found = fit(config, "noise.colour=0.25", "fit.trials=2")
    assert list(found.best) == ["transmission.bottleneck"]
    assert tomllib.loads((found.path / "best.toml").read_text())["noise"] == {"colour": 0.25}


def test_pooled_conditions_may_have_any_name_and_ranges_of_their_own(fit, config):
    own = {"name": "two\nlines", "ranges": {"noise.word": {"low": 0, "high": 0.2}}}
    config |= {"conditions": [own, {"name": "plain"}]}
    with pytest.raises(InputError, match="`huechain rank`"):
        fit(config)
    found = fit(config, "fit.pool=true", "fit.trials=2")
    assert "conditions.two\nlines.noise.word" in found.best
    assert len(simulate(found.path / "best.toml").runs) == found.scores["n_systems"].item() == 8


def test_results_in_memory_are_a_target_as_their_folder_is(fit, config, target):
    in_memory = simulate(target / "config.toml")
    by_results = fit(config | {"fit": config["fit"] | {"target": in_memory}}, "fit.trials=2")
    pd.testing.assert_frame_equal(by_results.trials, fit(config, "fit.trials=2").trials)


def test_one_system_is_fitted_by_distance(fit, config, caplog):
    one = simulate({"replicates": 1, "generations": 1, "space.hues": 20})
    with caplog.at_level("INFO", "huechain"):
        scores = fit(config | {"fit": {"target": one, "trials": 2}}).scores.iloc[0]
    assert "is scored by `distance`" in caplog.text
    assert scores["score"] == scores["distance"]
    assert np.isnan(scores["energy"])


def test_figures_that_were_not_drawn_again_earn_a_warning(fit, config):
    found, said = warnings_of(fit, config, out="same")
    assert "drawn" not in said
    (found.path / "figures").mkdir()
    assert "not drawn again" in warnings_of(fit, config, "fit.trials=14", out="same")[1]


def test_the_winner_is_the_finalist_with_the_best_mean_on_fresh_seeds(fit, config):
    found = fit(config)
    trials, keys = found.trials, ["transmission_bottleneck", "noise_colour"]
    assert trials["stage"].value_counts().to_dict() == {
        "search": 12,
        "final": 6,
        "ends": 4,
        "best": 1,
    }
    assert trials["seed"].is_unique
    assert trials["transmission_bottleneck"].dtype.kind == "i"
    means = trials[trials["stage"] == "final"].groupby(keys)["score"].mean()
    assert means.idxmin() == tuple(found.best.values())
    leaders = trials[trials["stage"] == "search"].nsmallest(2, "score")
    assert set(leaders.set_index(keys).index) < set(means.index)
    assert found.scores["score"].item() == trials["score"].iloc[-1]
    pd.testing.assert_frame_equal(pd.read_parquet(found.path / "trials.parquet"), trials)


def test_best_toml_gives_the_very_systems_that_were_scored(fit, made_up_survey):
    config = {
        "replicates": 2,
        "generations": 2,
        "space": {"kind": "chips", "need": "wcs:odd", "foci": [1, 2, 3, 4, 5, 6]},
        "population": {"size": 2},
        "fit": {"target": "wcs:odd", "held_out": "wcs:even", "trials": 3, "finalists": 1},
        "ranges": {
            "transmission.bottleneck": {
                "first": {"low": 8, "high": 12},
                "last": {"low": 30, "high": 60},
                "steps": 3,
            }
        },
    }
    found = fit(config, wcs=made_up_survey)
    best = found.path / "best.toml"
    first, middle, last = tomllib.loads(best.read_text())["sweep"]["transmission.bottleneck"]
    assert [first, last] == list(found.best.values())
    assert abs(middle - (first + last) / 2) <= 0.5
    assert not (found.path / "inputs").exists(), "nothing of the survey is copied"
    results = simulate(best, wcs=made_up_survey)
    for _, row in found.scores.iterrows():
        table = compare(
            results, overall=True, pool=True, languages=row["source"], wcs=made_up_survey
        )
        scores = row[table.columns.intersection(row.index)]
        assert {"energy", "energy_low", "distance"} < set(scores.index)
        assert table.iloc[0][scores.index].to_dict() == pytest.approx(scores.to_dict())
    types = results.generations.query("generation == 2")["system_type"].value_counts()
    stored = pd.read_csv(found.path / "types.csv", index_col="system_type")["n_systems"]
    assert stored.to_dict() == types.to_dict()

    without = fit(config, "fit.held_out=''", wcs=made_up_survey)
    pd.testing.assert_frame_equal(without.trials, found.trials)


def test_a_gap_in_measures_is_in_the_targets_standard_deviations(fit, config, target):
    found = fit(config, "fit.by=[agreement,complexity]", "fit.trials=2")
    theirs = pd.read_parquet(target / "generations.parquet").query("generation == 2")
    ours = simulate(found.path / "best.toml").generations.query("generation == 2")
    gaps = [
        (ours[m].mean() - theirs[m].mean()) / theirs[m].std() for m in ("agreement", "complexity")
    ]
    assert found.scores["score"].item() == pytest.approx(np.sqrt(np.mean(np.square(gaps))))


def test_a_naming_table_is_a_target_at_its_last_generation(fit, made_up_survey, tmp_path):
    model = {
        "replicates": 2,
        "generations": 2,
        "space": {"kind": "chips"},
        "population": {"size": 2},
    }
    results = run_experiment(
        model, tmp_path / "runs", wcs=made_up_survey, overrides=["space.need=wcs"], **QUIET
    )
    table = pd.concat([interview(results, generations=[generation]) for generation in (1, 2)])
    table = table[["run", "generation", "participant", "colour", "term"]]
    table = table.rename(columns={"term": "label", "run": "chain"}).fillna({"participant": "all"})
    table.to_csv(tmp_path / "table.csv", index=False)
    config = model | {"fit": {"trials": 2, "finalists": 1, "repeats": 2}}
    config["ranges"] = {"noise.colour": {"low": 0, "high": 0.5}}
    by_table = fit(
        config, f"fit.target={tmp_path / 'table.csv'}", "columns.term=label", wcs=made_up_survey
    )
    by_folder = fit(config, f"fit.target={results.path}", wcs=made_up_survey)
    pd.testing.assert_frame_equal(by_table.trials, by_folder.trials)


def test_best_toml_takes_the_files_that_it_names_along(fit, config, tmp_path):
    need = tmp_path / "need.csv"
    need.write_text("from,to,weight\n0,9,1\n10,19,5\n")
    found = fit(config, f"space.need={need}", "fit.trials=2")
    need.unlink()
    assert simulate(found.path / "best.toml").colours["need"].max() == pytest.approx(5 / 60)


def test_a_failing_trial_is_reported_and_the_rest_go_on(fit, config):
    found, said = warnings_of(fit, config | {"record": {"measures": [fussy]}})
    trials = found.trials
    failed = trials["error"].notna()
    assert failed[trials["stage"] == "search"].any()
    assert failed.equals(trials["noise_colour"] > 0.35)
    assert trials["score"].isna().equals(failed)
    assert trials["error"][failed].str.contains("too noisy").all()
    assert f"{failed.sum()} of 23 trials failed" in said
    listed = (found.path / "failures.txt").read_text()
    assert all(f"seed {seed})" in listed for seed in trials["seed"][failed])
    assert found.best["noise.colour"] <= 0.35


def test_a_fit_in_which_every_trial_fails_has_no_answer(fit, config):
    with pytest.raises(RunError, match="no run has a value of agreement"):
        fit(config, "population.size=1", "fit.by=[agreement]", "fit.trials=3")
