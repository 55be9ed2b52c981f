import gc
import warnings
import weakref

import mesa
import networkx as nx
import numpy as np
import pytest
from running import run

from huechain.experiments import InputError, InputWarning, build_model
from huechain.simulation.networks import mean_degree
from huechain.simulation.settings import PopulationSettings

SCHEMES = ["generations", "replacement", "overlapping"]


def teachers_of(place, scheme="replacement", **population):
    model = build_model({"population": {"scheme": scheme, "size": 12} | population})
    return set(model.communities[0].speakers(np.full(500, place)).tolist())


def test_neighbours():
    assert teachers_of(0) == {1, 11}
    assert teachers_of(0, degree=4) == {1, 2, 10, 11}
    assert teachers_of(0, network="lattice") == {1, 3, 4, 8}
    assert teachers_of(5, network="complete") == set(range(12)) - {5}
    assert teachers_of(0, network="small_world", rewiring=0) == {1, 2, 10, 11}
    assert teachers_of(0, network="small_world", rewiring=1) != {1, 2, 10, 11}
    degrees = [len(teachers_of(place, network="scale_free")) for place in range(12)]
    assert sum(degrees) == 2 * 2 * 10
    assert teachers_of(0, "generations", network="ring") == {11, 0, 1}
    assert teachers_of(0, "generations") == set(range(12))


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("count", [1, 3, 11])
def test_a_learner_has_exactly_its_number_of_teachers(scheme, count):
    assert len(teachers_of(4, scheme, network="complete", teachers=count)) == count


@pytest.mark.parametrize("scheme", SCHEMES)
def test_words_travel_only_along_a_users_edges(scheme, tmp_path):
    (tmp_path / "edges.csv").write_text("Source;Target\n1;2\n10;3\n")
    population = {"scheme": scheme, "size": 4, "network": tmp_path / "edges.csv"}
    config = {
        "population": population,
        "start": {"system": "none"},
        "transmission": {"invention": 0},
    }
    model = build_model(config)
    model.step()
    known = [set(agent.learner.lexicon().terms.tolist()) for agent in model.places]
    assert set() < known[0] | known[1] <= {0, 1}
    assert set() < known[2] | known[3] <= {2, 3}
    population["size"] = 5
    with pytest.raises(InputError, match="1 would have no neighbour"):
        build_model(config)


@pytest.mark.parametrize(
    ("scheme", "births"), [("generations", 10), ("replacement", 10), ("overlapping", 10)]
)
def test_a_step_is_one_generation_of_a_mesa_model(scheme, births):
    model = build_model({"population": {"scheme": scheme}})
    for _ in range(30):
        model.step()
    assert isinstance(model, mesa.Model)
    assert model.steps == model.generation == 30
    assert set(model.agents) == set(model.places)
    assert len(model.agents) == 10
    assert max(agent.unique_id for agent in model.agents) == pytest.approx(31 * births, abs=10)


@pytest.mark.parametrize(
    "extra", [[], ["population.teachers=3"], ["transmission.production=hypothesis"]]
)
def test_overlapping_snapshots_cover_those_past_half_their_life(extra):
    model = build_model({"population": {"scheme": "overlapping"}}, overrides=extra)
    for _ in range(3):
        model.step()
    examples = sorted(len(agent.learner.examples.term) for agent in model.agents)
    assert examples[0] < 20 <= examples[-1] < 40
    adults = sorted(agent.examples_by_term().sum() for agent in model.adults())
    assert adults == [n for n in examples if n >= 20]
    assert len(model.snapshot().first) - 1 == len(adults)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_finished_model_is_freed(scheme):
    model = build_model({"population": {"scheme": scheme}})
    model.step()
    alive, agents = weakref.ref(model), model.agents
    del model
    gc.collect()
    assert len(agents) == 10
    del agents
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_schedule_takes_effect_at_its_generation(scheme):
    changes = {"population.size": 25, "transmission.bottleneck": 8, "space.need": [0] * 99 + [1]}
    schedule = [{"generation": 2} | changes, {"generation": 9, "population": {"size": 3}}]
    model = build_model({"population": {"scheme": scheme}, "schedule": schedule})
    sizes = []
    for _ in range(9):
        model.step()
        sizes.append(len(model.agents))
        assert set(model.agents) == set(model.places)
    assert sizes == [10, *[25] * 7, 3]
    heard = np.concatenate([agent.learner.examples.colour for agent in model.agents])
    assert set(heard) == {99}
    assert len(heard) <= 3 * 8


@pytest.mark.parametrize("scheme", SCHEMES)
def test_groups_share_no_word_without_contact_and_agree_more_with_it(scheme, tmp_path):
    shorter = ["replicates=6", "generations=12", "sweep.population.contact=[0, 0.05, 0.4]"]
    results = run("contact", tmp_path, *shorter, f"population.scheme={scheme}")
    apart = results.group_naming.query("population_contact == 0")
    assert apart.groupby(["run", "term"])["group"].nunique().max() == 1
    late = results.groups.query("generation > 8")
    none, some, much = late.groupby("population_contact")["agreement_between"].mean()
    assert 0 == none < some < much


def test_groups_have_their_own_learners_and_share_a_spelling(tmp_path):
    (tmp_path / "start.csv").write_text("from,to,term\n0,49,w1\n50,99,blue\n")
    groups = [
        {"name": "a", "size": 2, "learner": {"kind": "subset"}},
        {"name": "b", "size": 3, "start": {"system": tmp_path / "start.csv"}},
        {"name": "c", "size": 1, "start": {"system": "random", "n_terms": 2}},
    ]
    config = {"replicates": 1, "generations": 1, "population": {"groups": groups}}
    results = run(config, tmp_path)
    start = results.terms.query("generation == 0").set_index("term")["speakers"]
    assert start[["blue", "red", "w1", "ww8", "ww9"]].tolist() == [5, 2, 3, 1, 1]
    between = results.groups.query("generation == 0")["agreement_between"]
    np.testing.assert_allclose(between, [0.21 * 3 / 4, 0.21 * 2 / 3, 0])
    model = results.model(results.runs["run"][0])
    model.step()
    assert [type(agent.learner).__name__ for agent in model.places] == ["Subset"] * 2 + [
        "Bayes"
    ] * 4


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    "edge",
    [
        "transmission.bottleneck=2",
        "noise.colour=1",
        "noise.word=1",
        "transmission.invention=1",
        "learner.reliability=0",
        "learner.reliability=1",
        "learner.kind=continuous",
        "space.kind=taxonomy",
        "generations=0",
        "space.hues=2",
    ],
)
def test_edge_cases_give_sound_tables(scheme, edge, tmp_path):
    small = {"replicates": 1, "generations": 2, "population": {"scheme": scheme}}
    results = run(small | {"transmission": {"bottleneck": 10}}, tmp_path, edge)
    table = results.generations
    assert table["generation"].tolist() == list(range(results.config["generations"] + 1))
    assert table[["agreement", "coverage", "overlap"]].stack().dropna().between(0, 1).all()
    assert (table["n_terms"] >= 1).all()
    shares = results.naming.groupby(["generation", "colour"])["share"].sum()
    np.testing.assert_allclose(shares, 1)


def test_hearers_who_heard_nothing_have_no_words(tmp_path):
    results = run({"replicates": 1, "generations": 2}, tmp_path, "transmission.bottleneck=0")
    last = results.generations.iloc[-1]
    assert (last["n_terms"], last["coverage"]) == (0, 0)
    assert last[["agreement", "complexity", "change"]].isna().all()
    assert set(results.terms["generation"]) == {0}
    model = results.model(last["run"])
    model.step()
    assert model.agents[0].membership().empty


def test_one_agent_with_one_surviving_word(tmp_path):
    lone = ["population.size=1", "transmission.bottleneck=1", "transmission.invention=0"]
    table = run({"replicates": 1, "generations": 3}, tmp_path, *lone).generations
    assert table["agreement"].isna().all()
    assert table.iloc[-1][["n_terms", "complexity", "change"]].tolist() == [1, 0, 0]


def test_chains_run_on_a_palette_with_jitter_in_cielab(tmp_path):
    (tmp_path / "chips.csv").write_text("chip,L*,a*,b*\nx,50,0,0\ny,50,3,4\nz,50,40,0\n")
    space = {"kind": "chips", "palette": tmp_path / "chips.csv", "need": [1, 0, 0]}
    model = build_model({"space": space, "start": {"n_terms": 2}, "noise": {"jitter": 5}})
    model.step()
    assert set(model.places[0].learner.examples.colour) == {0, 1}
    assert model.places[0].membership()["colour"].unique().tolist() == ["x", "y", "z"]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_survey_language_can_be_the_start(scheme, made_up_survey, tmp_path):
    config = {"space": {"kind": "chips", "need": "wcs"}, "start": {"system": "wcs:2"}}
    short = ["replicates=1", "generations=2", f"population.scheme={scheme}"]
    results = run(config, tmp_path, *short, wcs=made_up_survey)
    from huechain.experiments.readers.wcs import load_survey

    language = load_survey(made_up_survey).languages[2]
    start = results.naming.query("generation == 0").pivot(
        index="colour", columns="term", values="share"
    )
    np.testing.assert_allclose(start.fillna(0)[language.columns], language, atol=1e-12)
    assert results.model(results.runs["run"][0]).generation == 0


@pytest.mark.parametrize(("other", "shared"), [("wcs:3", False), ("wcs:2", True)])
def test_groups_share_words_only_if_they_start_from_one_language(other, shared, made_up_survey):
    starts = {"a": "wcs:2", "b": other}
    groups = [{"name": name, "size": 2, "start.system": start} for name, start in starts.items()]
    config = {"space.kind": "chips", "population.groups": groups}
    model = build_model(config, wcs=made_up_survey)
    ours, theirs = (set(model.places[place].membership()["term"]) for place in (0, 2))
    assert ours & theirs == (ours if shared else set())
    assert len(ours) > 1


@pytest.mark.parametrize("scheme", [*SCHEMES, "closed"])
@pytest.mark.filterwarnings("ignore:with the scheme closed")
@pytest.mark.parametrize(("size", "expected"), [(4, [0, 2, 4, 6]), (16, np.arange(8).repeat(2))])
def test_a_resized_group_is_spread_evenly_over_its_new_places(scheme, size, expected):
    schedule = [{"generation": 1, "population.size": size}]
    model = build_model({"population": {"scheme": scheme, "size": 8}, "schedule": schedule})
    founders, seen = list(model.places), []
    model.scheme.step = lambda: seen.extend(model.places)
    model.step()
    kept = {place: founders.index(agent) for place, agent in enumerate(seen) if agent in founders}
    assert set(kept.values()) == set(expected)
    assert all(expected[place] == founder for place, founder in kept.items())


def test_in_closed_one_generation_is_born_and_only_a_schedule_adds_to_it():
    config = {"population.scheme": "closed", "communication.rounds": 1}
    model = build_model(config | {"schedule": [{"generation": 3, "population.size": 15}]})
    ids = []
    for _ in range(4):
        model.step()
        ids.append(sorted(agent.unique_id for agent in model.agents))
    assert ids == [list(range(11, 21))] * 2 + [list(range(11, 26))] * 2
    assert set(model.agents) == set(model.places)
    with pytest.warns(InputWarning, match="nothing changes"):
        build_model({"population.scheme": "closed"})


def test_small_worlds_in_pieces_earn_a_warning_unless_they_must_be_connected():
    population = {"network": "small_world", "size": 50, "degree": 2, "rewiring": 0.1}

    def whole(population):
        models = [build_model({"population": population}, n) for n in range(12)]
        return [nx.is_connected(nx.Graph(m.communities[0].network.edges.tolist())) for m in models]

    with pytest.warns(
        InputWarning, match=r"about [234]\d% of small worlds .* population.connected"
    ):
        assert not all(whole(population))
    with warnings.catch_warnings(action="error"):
        assert all(whole(population | {"connected": True}))


def test_a_users_network_in_pieces_is_pointed_out_or_refused():
    population = {"size": 4, "network": nx.Graph([(0, 1), (2, 3)])}
    with pytest.warns(InputWarning, match="in several pieces"):
        build_model({"population": population})
    with pytest.raises(InputError, match="in several pieces"):
        build_model({"population": population | {"connected": True}})


@pytest.mark.parametrize(("size", "degree"), [(10, 4), (50, 2), (30, 6)])
def test_the_mean_degree_of_a_scale_free_network_is_as_the_manual_says(size, degree):
    found = mean_degree(PopulationSettings(network="scale_free", degree=degree), size, None)
    assert found == pytest.approx(degree * (1 - degree / (2 * size)))
