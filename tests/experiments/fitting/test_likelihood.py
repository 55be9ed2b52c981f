"""The probability of a participant's answers. All the chains here are simulated."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from lab_chains import lab_chains
from made_up_survey import CHIPS

from huechain.experiments import (
    InputError,
    InputWarning,
    RunError,
    build_model,
    import_chains,
    learn,
    likelihood,
)
from huechain.experiments.config.experiment import load_experiment
from huechain.experiments.people.participants import load_participants, survey_participants
from huechain.experiments.people.predictions import (
    fit_nuisance,
    guess_log_chances,
    predict,
    simulated_participants,
)
from huechain.experiments.plots import learning_curve_plot
from huechain.experiments.plots.style import new_figure
from huechain.experiments.readers.wcs import load_survey
from huechain.learners.base import Examples

SPACE = "space.hues=20"
pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")


def scores(results, *overrides, **options):
    """With no word noise, and a sharpness of 1, unless the overrides say otherwise."""
    plain = ["replicates=1", "transmission.sharpness=1", "noise.word=0"]
    return likelihood(results, overrides=[*plain, *overrides], **options)


def session(shown, said):
    """One participant, who is shown pairs of a hue and a name, and then answers."""
    rows = [{"hue": hue, "taught": name} for hue, name in shown]
    rows += [{"hue": hue, "term": name} for hue, name in said]
    return pd.DataFrame(rows).assign(chain=1, generation=1)


def test_it_is_the_product_of_the_speakers_chances(imported, chains):
    speaker = ["transmission.sharpness=2", "transmission.frequency=0.5", "noise.word=0.1"]
    speaker += ["transmission.informativeness=1", "transmission.invention=0.01"]
    found = scores(imported(chains), "learner.reliability=0.7", *speaker)
    by_turn = dict(list(chains.groupby(["chain", "generation"])))
    assert len(found) == 9
    for row in found.itertuples():
        before, own = (by_turn[int(row.chain), row.generation - back] for back in (1, 0))
        shown = before[own["trained"].to_numpy()][["term", "colour"]]
        curves = learn(shown, overrides=[SPACE, "learner.reliability=0.7"])
        membership = curves.pivot(index="term", columns="colour", values="membership")
        factor = shown["term"].value_counts() ** 0.5 / membership.mean(axis=1)
        weights = membership.mul(factor, axis=0) ** 2
        meant = weights / weights.sum()
        said = 0.99 * (0.9 * meant + 0.1 * (1 - meant) / (len(meant) - 1))
        chances = [
            said[colour][term] for colour, term in zip(own["colour"], own["term"], strict=True)
        ]
        assert row.log_likelihood == pytest.approx(np.log(chances).sum())
        assert (row.n_shown, row.n_answers) == (10, 20)


def test_the_chances_are_those_with_which_the_engines_agents_speak(imported):
    keys = [SPACE, "transmission.production=match", "transmission.sharpness=3", "noise.word=0.2"]
    keys += ["transmission.invention=0", "population.size=1", "transmission.bottleneck=9"]
    model = build_model({}, overrides=keys)
    model.step()
    (agent,), rng = model.adults(), np.random.default_rng(0)
    spoken = pd.Series(agent.say(7, rng.random(), rng.random() / 0.2) for _ in range(4000))
    heard = pd.DataFrame(
        {"taught": agent.learner.examples.term, "hue": agent.learner.examples.colour}
    )
    shown = heard.value_counts().rename("trained").reset_index().astype({"taught": str})
    frequencies = spoken.astype(str).value_counts(normalize=True).sort_index()
    rows = [
        pd.concat([shown, pd.DataFrame({"hue": [7], "term": [word]})]).assign(
            chain=word, generation=1
        )
        for word in frequencies.index
    ]
    chances = np.exp(scores(imported(pd.concat(rows)), *keys[1:5])["log_likelihood"])
    assert chances.sum() == pytest.approx(1)
    assert list(chances) == pytest.approx(list(frequencies), abs=0.025)


def test_ties_new_words_and_impossible_answers(imported):
    shown, best = (
        [(0, "a"), (10, "b")],
        ["transmission.production=best", "transmission.invention=0.1"],
    )
    results = imported(session(shown, [(0, "a"), (5, "b"), (3, "new")]))
    assert scores(results, *best)["log_likelihood"].item() == pytest.approx(
        np.log(0.9 * 0.45 * 0.1)
    )
    with pytest.warns(InputWarning, match="-inf in 1 row"):
        assert (
            scores(imported(session(shown, [(0, "b")])), *best)["log_likelihood"].item() == -np.inf
        )


def test_with_fixed_terms_a_word_that_was_not_shown_is_known(imported):
    rows = session([(0, "a")], [(10, "b")])
    results = imported(rows, SPACE, "transmission.fixed_terms=true")
    curves = learn(pd.DataFrame({"term": ["a"], "hue": [0]}), overrides=[SPACE])
    # With no example, a membership is that of the prior: the mean arc holds 10.5 of the 20 hues.
    expected = np.log(0.525 / (0.525 + curves["membership"][10]))
    assert scores(results)["log_likelihood"].item() == pytest.approx(expected)


def test_a_learner_with_chance_in_it_is_averaged_over(imported):
    results = imported(session([(0, "a"), (1, "a"), (8, "b")], [(3, "a")]))
    keys = [
        "learner.decision=sample",
        "transmission.invention=0",
        "sweep.learner.reliability=[0.9]",
    ]
    with pytest.warns(InputWarning, match="a mean over 200 learners"):
        mean = np.exp(scores(results, *keys, "replicates=200")["log_likelihood"].item())
    # A sampled learner has the hue in a term or not, with the chance of its membership.
    examples = pd.DataFrame({"term": list("aab"), "hue": [0, 1, 8]})
    curves = learn(examples, overrides=[SPACE, "learner.reliability=0.9"])
    a, b = curves.query("colour == 3")["membership"]
    assert mean == pytest.approx(0.5 + (a - b) / 2, abs=0.07)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["bayes", "weak_bayes", "prototype"])
def test_it_prefers_the_learner_that_made_the_chains(imported, kind):
    chains = lab_chains(range(20), [SPACE, f"learner.kind={kind}"], chains=40, generations=2)
    found = scores(imported(chains), "sweep.learner.kind=[bayes,weak_bayes,prototype]", total=True)
    assert found.set_index("learner_kind")["log_likelihood"].idxmax() == kind


@pytest.mark.slow
@pytest.mark.parametrize("reliability", [0.2, 0.6, 0.95])
def test_it_prefers_the_reliability_that_made_the_chains(imported, reliability):
    settings = [SPACE, f"learner.reliability={reliability}"]
    chains = lab_chains(range(20), settings, chains=60, generations=2)
    found = scores(imported(chains), "sweep.learner.reliability=[0.2,0.6,0.95]", total=True)
    assert found.set_index("learner_reliability")["log_likelihood"].idxmax() == reliability


def test_simulated_participants_answer_with_the_chances_that_are_scored(imported):
    _, [person] = load_participants(imported(session([(0, "a"), (9, "b")], [(3, "a")])))
    keys = [SPACE, "transmission.production=match", "noise.word=0.1", "transmission.invention=0.2"]
    experiment = load_experiment({}, keys)
    setup = experiment.setup(experiment.design.points[0])
    [drawn] = simulated_participants([person._replace(counts=np.array([4000.0]))], setup, seed=0)
    each = [person._replace(answers=Examples(np.array([n]), np.array([3]))) for n in range(3)]
    chances = np.exp(predict(each, setup, seed=0).log_chances({}))
    assert chances.sum() == pytest.approx(1)
    assert np.bincount(drawn.answers.term) / 4000 == pytest.approx(chances, abs=0.025)
    # The invented word is a third that the person had.
    assert guess_log_chances([drawn]) == pytest.approx(4000 * np.log(1 / 3))


def test_a_fit_maximises_it_and_scores_held_out_chains(fit, imported, chains):
    ours, others = imported(chains.query("chain < 3")), imported(chains.query("chain == 3"))
    aim = {"target": str(ours.path), "held_out": str(others.path), "by": "likelihood"}
    config = {"replicates": 1, "space": {"hues": 20}, "transmission": {"production": "match"}}
    config |= {
        "noise": {"word": 0},
        "fit": aim | {"trials": 40},
        "ranges": {"transmission.sharpness": {"low": 0.1, "high": 4}},
    }
    found = fit(config)
    grid = np.linspace(0.1, 4, 40)
    keys = {"replicates": 1, "noise.word": 0, "sweep.transmission.sharpness": grid}
    curve = likelihood(ours, overrides=keys, total=True)
    assert found.scores["log_likelihood"][0] == pytest.approx(
        curve["log_likelihood"].max(), abs=0.1
    )
    for place, results in enumerate([ours, others]):
        again = likelihood(results, found.path / "best.toml", total=True)
        assert found.scores["log_likelihood"][place] == pytest.approx(
            again["log_likelihood"].item()
        )

    posterior = fit(config, "fit.trials=64", posterior=True).estimates.iloc[0]
    weights = np.exp(curve["log_likelihood"] - curve["log_likelihood"].max())
    ends = np.quantile(grid, [0.05, 0.95], weights=weights, method="inverted_cdf")
    assert [posterior["lower"], posterior["upper"]] == pytest.approx(ends, abs=0.12)

    with pytest.raises(InputError, match=r"transmission\.bottleneck cannot vary"):
        fit(config | {"ranges": {"transmission.bottleneck": {"low": 5, "high": 9}}})
    with pytest.raises(RunError, match="some answers could never be given"):
        fit(
            config
            | {"transmission": {}, "ranges": {"learner.reliability": {"low": 0.2, "high": 0.9}}}
        )


def test_those_whose_training_is_unknown_are_left_out_and_named(imported, chains):
    whole = scores(imported(chains))
    with pytest.warns(InputWarning, match=r"left out 3 participants \(chain 1 at generation 1"):
        rest = scores(imported(chains.query("generation > 0")))
    assert list(rest["log_likelihood"]) == pytest.approx(
        list(whole.query("generation > 1")["log_likelihood"])
    )
    taught = chains.assign(taught=chains.groupby(["chain", "colour"])["term"].shift())
    told = scores(imported(taught.query("generation > 0")))
    assert list(told["log_likelihood"]) == pytest.approx(list(whole["log_likelihood"]))


def test_what_cannot_be_scored_is_refused(imported, chains):
    with pytest.raises(InputError, match="column `trained`"):
        likelihood(imported(chains.drop(columns="trained")))
    results = imported(chains)
    with pytest.raises(InputError, match="other colours"):
        likelihood(results, {"space": {"hues": 30}})
    with pytest.raises(InputError, match=r"noise\.colour cannot vary"):
        scores(results, "sweep.noise.colour=[0,0.2]")
    with pytest.warns(InputWarning, match=r"left out transmission\.bottleneck"):
        scores(results, "transmission.bottleneck=5")


@pytest.mark.slow
def test_every_learner_on_chips_can_be_scored_without_the_survey(imported, made_up_survey):
    chains = lab_chains(range(1, CHIPS + 1), ["space.kind=chips"], chains=1, wcs=made_up_survey)
    results = imported(
        chains, "space.kind=chips", "transmission.fixed_terms=true", wcs=made_up_survey
    )
    found = scores(results, "sweep.learner.kind=[bayes,prototype,neural]", total=True)
    assert np.isfinite(found["log_likelihood"]).all()
    assert found["log_likelihood"].nunique() == 3


NUISANCE = ["transmission_sharpness", "noise_word"]


def test_the_nuisance_numbers_beat_a_grid_and_give_the_same_again_when_set(imported, chains):
    results = imported(chains)
    (found,) = likelihood(results, overrides=["replicates=1"], total=True).itertuples()
    grid = {"sweep.transmission.sharpness": np.geomspace(0.3, 5, 7), "replicates": 1}
    grid = likelihood(results, overrides=grid | {"sweep.noise.word": [0, 0.05, 0.2]}, total=True)
    assert 0 < found.log_likelihood - grid["log_likelihood"].max() < 2
    assert (found.fitted_numbers, *set(grid["fitted_numbers"])) == (2, 0)
    keys = [f"transmission.sharpness={found.transmission_sharpness}"]
    again = scores(results, *keys, f"noise.word={found.noise_word}")
    assert again["log_likelihood"].sum() == pytest.approx(found.log_likelihood, rel=1e-12)
    one = likelihood(results, overrides=["replicates=1", "noise.word=0.3"])
    assert one[["noise_word", "fitted_numbers"]].drop_duplicates().values.tolist() == [[0.3, 1]]


def test_the_nuisance_numbers_of_simulated_people_are_recovered(imported, chains):
    _, people = load_participants(imported(chains))
    keys = [SPACE, "transmission.production=match", "learner.kind=exemplar"]
    true, free = (
        (experiment := load_experiment({}, keys + more)).setup(experiment.design.points[0])
        for more in (["transmission.sharpness=3", "noise.word=0.2"], [])
    )
    many = [person._replace(counts=person.counts * 100) for person in people]
    found = fit_nuisance([predict(simulated_participants(many, true, 0), free, 0)])
    assert found == pytest.approx({"transmission.sharpness": 3, "noise.word": 0.2}, rel=0.1)


def test_rows_pool_by_chain_and_condition_under_one_pair(imported, chains):
    results = imported(chains.assign(condition=np.where(chains["chain"] < 3, "a", "b")))
    each, *pooled = (
        likelihood(results, overrides=["replicates=1"], by=by) for by in ((), "chain", "condition")
    )
    assert list(each["bits"]) == pytest.approx(list(-each["log_likelihood"] / 20 / np.log(2)))
    taught = chains[chains["trained"] > 0]
    before = chains.assign(generation=chains["generation"] + 1)
    shown = taught[["chain", "generation", "colour"]].merge(before)
    had = pd.concat([shown, chains.query("generation > 0")]).groupby(["chain", "generation"])
    assert list(each["guess_bits"]) == pytest.approx(list(np.log2(had["term"].nunique())))
    for column, rows in zip(["chain", "condition"], pooled, strict=True):
        for score in ("bits", "guess_bits"):
            assert list(rows[score]) == pytest.approx(list(each.groupby(column)[score].mean()))
    assert list(pooled[1]["n_participants"]) == [6, 3]
    assert len(pd.concat([each, *pooled])[NUISANCE].drop_duplicates()) == 1
    with pytest.raises(InputError, match=r"--by lab: choose among person.*generation"):
        likelihood(results, by="lab")
    with pytest.raises(InputError, match="for the survey's speakers"):
        likelihood(results, examples=5)


def test_a_model_that_does_worse_than_guessing_says_so(imported, chains):
    with pytest.warns(InputWarning, match="this model does worse than guessing. Leave"):
        found = scores(imported(chains), "transmission.sharpness=50", total=True)
    assert found["bits"].item() > found["guess_bits"].item()


def test_a_config_chooses_among_given_words_where_the_people_did(imported):
    results = imported(session([(0, "a")], [(10, "b")]), SPACE, "transmission.fixed_terms=true")
    config = {"space.hues": 20, "transmission.production": "match"}
    assert scores(results, config=config).equals(scores(results))
    inventing = scores(results, "transmission.invention=0.01", config=config)
    assert inventing["log_likelihood"].item() == pytest.approx(np.log(0.01))


def test_a_fit_takes_the_nuisance_numbers_from_its_target_alone(fit, imported, chains):
    ours, others = imported(chains.query("chain < 3")), imported(chains.query("chain == 3"))
    aim = {"target": ours, "held_out": others, "by": "likelihood", "trials": 2, "finalists": 1}
    config = {"replicates": 1, "space.hues": 20, "transmission.production": "match", "fit": aim}
    found = fit(config | {"ranges": {"learner.reliability": {"low": 0.5, "high": 0.9}}})
    keys = {"replicates": 1, "learner.reliability": found.best["learner.reliability"]}
    pair, its_own = (likelihood(each, overrides=keys)[NUISANCE].iloc[0] for each in (ours, others))
    assert found.scores[NUISANCE].values.tolist() == [list(pair)] * 2 != [list(its_own)] * 2
    best = (found.path / "best.toml").read_text()
    assert "3 numbers fitted" in best
    assert tomllib.loads(best)["noise"]["word"] == found.best["noise.word"] == pair["noise_word"]
    held_out = likelihood(others, found.path / "best.toml", total=True)
    assert found.scores["bits"][1] == pytest.approx(held_out["bits"].item())


def test_a_speaker_is_asked_the_rest_of_their_own_answers_with_a_heard_word(made_up_survey):
    survey = load_survey(made_up_survey)
    who, people = survey_participants(survey, [1, 3], 5, seed=0)
    for row, person in zip(who.itertuples(), people, strict=True):
        own = survey.answers.query("language == @row.language and speaker == @row.speaker")
        words = own.dropna(subset="term").set_index("chip")["term"].astype(str)
        heard = dict(zip(person.shown.term, words[person.shown.colour + 1], strict=True))
        rest = words.drop(person.shown.colour + 1).loc[lambda w, h=heard: w.isin(h.values())]
        asked = zip(person.answers.colour + 1, map(heard.get, person.answers.term), strict=True)
        assert dict(asked) == rest.to_dict()
        assert (row.n_shown, person.n_words) == (5, len(set(heard.values())))
    first = survey_participants(survey, [3], 5, seed=0)[1][0].shown.colour
    assert list(people[list(who["language"]).index(3)].shown.colour) == list(first)
    assert list(survey_participants(survey, [3], 9, seed=0)[1][0].shown.colour[:5]) == list(first)
    assert list(survey_participants(survey, [3], 5, seed=1)[1][0].shown.colour) != list(first)

    real, turned = (survey_participants(survey, [3], 9, 0, turned=t)[1][0] for t in (False, True))
    before, after = (
        survey.palette.grid[np.append(each.shown.colour, each.answers.colour)]
        for each in (real, turned)
    )
    steps = (after - before)[before[:, 1] > 0] % before[:, 1].max()
    assert len(np.unique(steps, axis=0)) == 1
    assert steps[0, 0] == 0 < steps[0, 1]
    with pytest.raises(InputError, match="no speaker can be scored"):
        survey_participants(survey, [1], CHIPS, seed=0)


def test_the_learning_curve_and_its_figure(made_up_survey, command_here, tmp_path):
    options = {"overrides": ["learner.kind=exemplar"], "speakers": 2, "wcs": made_up_survey}
    rows = likelihood("wcs:odd", examples=[4, 20], turned=True, by="language", **options)
    assert len(rows) == 2 * 2 * 4
    assert set(rows["n_participants"]) == {2}
    alone = likelihood("wcs:odd", examples=20, by="language", **options)
    assert list(alone["bits"]) == list(rows.query("system == 'real' and examples == 20")["bits"])
    ax = learning_curve_plot(rows, ax=new_figure()[1][0, 0])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [
        "real",
        "turned",
        "Guessing",
    ]
    assert ax.lines[0].get_ydata()[1] == pytest.approx(alone["bits"].mean())
    done = command_here(
        *("likelihood", "wcs:1,2", "--examples", "4,20", "--total", "--wcs", made_up_survey),
        *("--set", "learner.kind=exemplar", "--figure", tmp_path / "curve.svg"),
    )
    assert done.returncode == 0
    assert len(done.stdout.splitlines()) == 3
    assert "Examples heard" in (tmp_path / "curve.svg").read_text()


def test_a_fit_takes_the_same_speakers(fit, made_up_survey):
    aim = {"target": "wcs:odd", "by": "likelihood", "examples": 9, "speakers": 2, "trials": 2}
    config = {"replicates": 1, "space.kind": "chips", "transmission.production": "match"}
    config |= {"learner.kind": "exemplar", "ranges": {"learner.decay": {"low": 0.01, "high": 1}}}
    found = fit(config | {"fit": aim | {"finalists": 1}}, wcs=made_up_survey)
    keys = {"learner.kind": "exemplar", "learner.decay": found.best["learner.decay"]}
    options = {"examples": 9, "speakers": 2, "total": True, "wcs": made_up_survey}
    same = likelihood("wcs:odd", overrides=keys, **options)
    assert found.scores["bits"].item() == pytest.approx(same["bits"].item())
    with pytest.raises(InputError, match=r"fit\.examples is set, but nothing would use it"):
        fit(config | {"fit": aim | {"by": "energy"}, "replicates": 2}, wcs=made_up_survey)


def test_guessing_is_among_a_persons_own_words_whatever_later_people_invent(imported):
    first = session([(0, "a"), (9, "b")], [(1, "a"), (8, "b")])
    later = session([(0, "a"), (9, "b")], [(1, "c"), (8, "d"), (3, "a")]).assign(generation=2)
    found = scores(imported(pd.concat([first, later])))
    assert found["guess_bits"].tolist() == pytest.approx([1, 2])


@pytest.mark.slow
def test_the_nuisance_numbers_are_the_best_of_two_local_ones(shared_data, tmp_path):
    """A vague speaker who never slips is a local best here, and a sharp one who does is better."""
    lab = import_chains("ferdinand2020", tmp_path / "lab")
    free, sharp = (
        likelihood(lab, overrides=["learner.reliability=0.2", *more], total=True).iloc[0]
        for more in ([], ["transmission.sharpness=1.7"])
    )
    assert free["log_likelihood"] >= sharp["log_likelihood"]
    assert free["noise_word"] > 0.2
