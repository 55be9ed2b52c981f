"""The model under Mesa's own tools. CI runs these on two versions of Mesa."""

import copy
import pickle
import pickletools

import mesa
import numpy as np
import pandas as pd
import pytest

from huechain.experiments import (
    InputError,
    InputWarning,
    IteratedLearningModel,
    build_model,
    simulate,
)
from huechain.experiments.runner.recorder import Recorder
from huechain.simulation.channel import Channel

KEYS = {"generations": 4, "space_hues": 20, "transmission_bottleneck": 10}
SCHEMES = ["generations", "replacement", "overlapping", "closed"]


def stepped(model, steps=3):
    rows = []
    for _ in range(steps):
        model.step()
        rows.append(model.measures())
    return pd.DataFrame(rows)


def test_batch_run_gives_the_rows_of_the_same_runs():
    config = {"generations": 4, "space.hues": 20, "transmission.bottleneck": 10, "replicates": 1}
    results = simulate(config)
    seed = int(results.runs["seed"][0])
    parameters = KEYS | {"transmission_bottleneck": [10, 30], "rng": seed}
    found = pd.DataFrame(
        mesa.batch_run(
            IteratedLearningModel, parameters, data_collection_period=1, display_progress=False
        )
    )
    assert set(found["transmission_bottleneck"]) == {10, 30}
    found = found.query("transmission_bottleneck == 10")
    assert len(found) >= 4
    expected = results.generations.set_index("generation").loc[found["generation"]]
    for name in results.measures:
        np.testing.assert_allclose(found[name], expected[name])


@pytest.mark.filterwarnings("ignore:The `iterations` keyword")
def test_unseeded_iterations_differ():
    rows = mesa.batch_run(IteratedLearningModel, KEYS, iterations=3, display_progress=False)
    assert len({row["complexity"] for row in rows}) == 3


def test_run_model_ends_and_the_collector_has_every_generation():
    model = IteratedLearningModel(seed=1, record_measures=["kept"], **KEYS)
    model.run_model()
    assert (model.generation, model.running) == (4, False)
    model.step()
    table = model.datacollector.get_model_vars_dataframe()
    assert table["generation"].tolist() == [0, 1, 2, 3, 4, 5]
    assert table.iloc[-1].to_dict() == model.measures()
    assert not build_model({"generations": 0}).running


def test_a_collector_of_ones_own_sees_the_agents():
    model = build_model({"generations": 2})
    collector = mesa.DataCollector(
        {"terms": lambda model: model.measures()["n_terms"]},
        {"words": lambda agent: len(agent.learner.lexicon().terms)},
    )
    collector.collect(model)
    assert collector.get_agent_vars_dataframe()["words"].tolist() == [6] * 10
    assert collector.get_model_vars_dataframe()["terms"].tolist() == [6]


def test_change_is_right_though_nobody_measured_the_generation_before():
    watched, unwatched = build_model({}), build_model({})
    expected = stepped(watched).iloc[-1].to_dict()
    for _ in range(3):
        unwatched.step()
    assert unwatched.measures() == expected


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copy_goes_on_alike_until_it_is_given_another_seed(scheme, clone):
    games = {"communication_rounds": 1, "transmission_informativeness": 1}
    model = IteratedLearningModel(seed=3, population_scheme=scheme, **KEYS, **games)
    stepped(model, 2)
    same, reseeded, reseeded_alike = (clone(model) for _ in range(3))
    reseeded.reset_rng(9)
    reseeded_alike.reset_rng(9)
    expected, diverged = stepped(model), stepped(reseeded)
    pd.testing.assert_frame_equal(stepped(same), expected)
    pd.testing.assert_frame_equal(stepped(reseeded_alike), diverged)
    assert not diverged.equals(expected)
    assert set(same.agents) == set(same.places)
    assert (same.steps, same.generation) == (5, 5)
    assert [a.unique_id for a in same.places] == [a.unique_id for a in model.places]
    assert len(same.datacollector.get_model_vars_dataframe()) == 6


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_recorded_run_numbers_its_agents_as_mesa_does(scheme):
    config = {"generations": 3, "population.scheme": scheme, "communication.rounds": 1}
    results = simulate(config | {"replicates": 1, "record.memberships": True})
    model = build_model(config)
    for generation in range(4):
        if generation:
            model.step()
        rows = results.memberships.query("generation == @generation")
        assert set(rows["agent"]) == {agent.unique_id for agent in model.adults()}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_agents_of_a_recorded_run_are_the_living(scheme, monkeypatch):
    seen, observe = [], Recorder.observe

    def look(recorder):
        seen.append((set(recorder._model.agents), set(recorder._model.places)))
        observe(recorder)

    monkeypatch.setattr(Recorder, "observe", look)
    config = {"generations": 3, "population.scheme": scheme, "communication.rounds": 1}
    simulate(config | {"replicates": 1}, workers=1)
    assert [(len(agents), agents == places) for agents, places in seen] == [(10, True)] * 4


@pytest.mark.parametrize("scheme", ["generations", "replacement", "closed"])
def test_after_an_interrupt_the_next_step_begins_that_generation_again(scheme, monkeypatch):
    model = IteratedLearningModel(seed=1, population_scheme=scheme, communication_rounds=1, **KEYS)

    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Channel, "carry", interrupt)
        with pytest.raises(KeyboardInterrupt):
            model.step()
    assert (model.generation, set(model.agents)) == (0, set(model.places))
    assert stepped(model)["generation"].tolist() == [1, 2, 3]
    assert model.datacollector.get_model_vars_dataframe()["generation"].tolist() == [0, 1, 2, 3]
    assert all(len(agent.learner.examples.term) for agent in model.agents if agent.unique_id > 10)
    assert max(agent.unique_id for agent in model.agents) > 10


def test_a_pickle_holds_no_itertools_object_and_no_large_table():
    model = build_model({"learner.salient_hues": [3]})
    model.step()
    stored = pickle.dumps(model)
    assert "itertools" not in {argument for _, argument, _ in pickletools.genops(stored)}
    assert len(stored) < 500_000


def test_removing_one_agent_is_refused_and_removing_all_ends_the_run():
    model = build_model({})
    with pytest.raises(RuntimeError, match="cannot leave its place"):
        model.agents[0].remove()
    assert len(model.agents) == 10
    model.remove_all_agents()
    assert (len(model.agents), model.running, model.measures()["n_agents"]) == (0, False, 0)
    with pytest.raises(RuntimeError, match="every agent has been removed"):
        model.step()


def test_seeds_and_generators():
    def run(**seeding):
        return stepped(IteratedLearningModel(**KEYS, **seeding))

    assert run(seed=5).equals(run(rng=5))
    assert run(rng=np.random.default_rng(5)).equals(run(rng=np.random.default_rng(5)))
    unseeded = IteratedLearningModel(**KEYS)
    assert stepped(unseeded).equals(run(seed=unseeded.run_seed))
    with pytest.warns(InputWarning, match="pass `seed=`"):
        IteratedLearningModel({"seed": 4})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"transmission_botleneck": 3}, "Did you mean transmission.bottleneck"),
        ({"config": "bottleneck"}, "differ in transmission_bottleneck"),
        ({"seed": 1, "rng": 1}, "Give one"),
        ({"seed": -1}, "a seed is a whole number"),
        ({"replicates": 3}, "a model is one run"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        IteratedLearningModel(**arguments)
