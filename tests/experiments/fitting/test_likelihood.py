"""The probability of a participant's answers. All the chains here are simulated."""

import numpy as np
import pandas as pd
import pytest
from lab_chains import lab_chains
from made_up_survey import CHIPS

from huechain.experiments import InputError, InputWarning, RunError, build_model, learn, likelihood
from huechain.experiments.config.experiment import load_experiment
from huechain.experiments.people.likelihood import (
    guess_log_chances,
    load_participants,
    log_chances,
    simulated_participants,
)
from huechain.learners.base import Examples

SPACE = "space.hues=20"
pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")


def scores(results, *overrides, **options):
    return likelihood(results, overrides=["replicates=1", *overrides], **options)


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
    chances = np.exp(log_chances(each, setup, seed=0))
    assert chances.sum() == pytest.approx(1)
    assert np.bincount(drawn.answers.term) / 4000 == pytest.approx(chances, abs=0.025)
    assert guess_log_chances([drawn]) == pytest.approx(4000 * np.log(1 / 2))


def test_a_fit_maximises_it_and_scores_held_out_chains(fit, imported, chains):
    ours, others = imported(chains.query("chain < 3")), imported(chains.query("chain == 3"))
    aim = {"target": str(ours.path), "held_out": str(others.path), "by": "likelihood"}
    config = {"replicates": 1, "space": {"hues": 20}, "transmission": {"production": "match"}}
    config |= {
        "fit": aim | {"trials": 40},
        "ranges": {"transmission.sharpness": {"low": 0.1, "high": 4}},
    }
    found = fit(config)
    grid = np.linspace(0.1, 4, 40)
    curve = likelihood(
        ours, overrides={"replicates": 1, "sweep.transmission.sharpness": grid}, total=True
    )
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
