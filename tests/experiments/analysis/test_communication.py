"""The measures that a config asks for, by their definitions. `success` is with the games' tests."""

import itertools

import numpy as np
import pytest
from running import run

from huechain.experiments import InputWarning, build_model, simulate

NEED = np.arange(1, 13) / 78
MEASURES = ["success", "kept", "terms_per_agent", "neighbour_agreement"]
BASE = {"space": {"hues": 12, "need": NEED}, "record.measures": MEASURES}
GROUPS = [{"name": "a", "size": 4}, {"name": "b", "size": 6, "learner.salient_hues": [1]}]


def uses(model, agent):
    own = model.snapshot_of([agent])
    return dict(zip(own.terms.tolist(), own.use, strict=True))


@pytest.mark.parametrize("production", ["best", "match"])
@pytest.mark.parametrize(
    "population",
    [
        {},
        {"network": "small_world"},
        {"scheme": "overlapping", "network": "ring"},
        {"groups": GROUPS},
        {"groups": GROUPS, "network": "ring"},
    ],
    ids=str,
)
def test_by_their_definitions(population, production):
    transmission = {"production": production, "bottleneck": 10}
    model = build_model(BASE | {"population": population, "transmission": transmission})
    start = model.measured().modal_map
    assert model.measures()["kept"] == 1
    for _ in range(3):
        model.step()
    found, adults = model.measures(), model.adults()
    assert found["kept"] == pytest.approx(NEED[model.measured().modal_map == start].sum())
    assert found["terms_per_agent"] == pytest.approx(
        np.mean([sum(use.any() for use in uses(model, agent).values()) for agent in adults])
    )
    agreements = []
    for community in model.communities:
        edges = community.network.edges
        for pair in itertools.combinations(range(community.size), 2) if edges is None else edges:
            agents = [model.places[community.first + place] for place in pair]
            if set(agents) <= set(adults):
                one, other = (uses(model, agent) for agent in agents)
                agreements.append(sum(one[w] * other[w] @ NEED for w in one.keys() & other.keys()))
    assert found["neighbour_agreement"] == pytest.approx(np.mean(agreements))

    topics = {group.name: group.kinds[0].topic for group in model.phase.groups}
    reward = np.exp(-0.5 * (model.world.space.distances / 0.6) ** 2)
    rewards = []
    for speaker, hearer in itertools.permutations(adults, 2):
        topic, known = topics[hearer.group], dict(zip(*hearer.learner.lexicon(), strict=True))
        guesses = {word: topic * known.get(word, 1) for word in uses(model, speaker)}
        said = uses(model, speaker).items()
        rewards.append(sum(topic * u @ reward @ guesses[w] / guesses[w].sum() for w, u in said))
    assert found["success"] == pytest.approx(np.mean(rewards))


def test_with_no_words_or_no_neighbour():
    row = simulate(BASE | {"replicates": 1, "transmission.bottleneck": 0}).generations.iloc[-1]
    assert (row["kept"], row["terms_per_agent"]) == (0, 0)
    assert row[["success", "neighbour_agreement"]].isna().all()
    assert np.isnan(build_model(BASE | {"population.size": 1}).measures()["neighbour_agreement"])


def test_success_is_recorded_unasked_only_where_there_are_games():
    config = {"replicates": 1, "generations": 1, "sweep": {"communication.rounds": [0, 1]}}
    table = simulate(config).generations
    assert table["success"].notna().tolist() == (table["communication_rounds"] == 1).tolist()


def test_foci_give_systems_on_chips_a_type(tmp_path):
    chips = [f"c{n},{10 * n + 10},{n % 2 * 40},0" for n in range(7)]
    (tmp_path / "chips.csv").write_text("\n".join(["chip,l,a,b", *chips]))
    terms = [f"c{n},{term}" for n, term in enumerate("abccddd")]
    (tmp_path / "start.csv").write_text("\n".join(["chip,term", *terms]))
    space = {
        "kind": "chips",
        "palette": tmp_path / "chips.csv",
        "foci": [f"c{n}" for n in range(6)],
    }
    results = simulate({"replicates": 1, "space": space, "start.system": tmp_path / "start.csv"})
    types = results.generations["system_type"]
    assert types[0] == "W|K|RY|GB"
    counted = results.transitions.set_index(["from_type", "to_type"])["transitions"]
    assert counted.to_dict() == types.groupby([types.shift(), types]).size().to_dict()


def test_a_replay_warns_once_when_it_leaves_the_stored_rows(tmp_path, recwarn):
    results = run({"replicates": 1, "generations": 4}, tmp_path)
    faithful, reseeded, strayed = (results.model(results.runs["run"][0]) for _ in range(3))
    reseeded.reset_rng(1)
    faithful.run_model()
    reseeded.run_model()
    assert not recwarn
    strayed.step()
    # As if another NumPy gave other numbers.
    strayed.rng.random()
    with pytest.warns(
        InputWarning, match="differs from the stored run from generation 2"
    ) as caught:
        strayed.run_model()
    assert (len(caught), strayed.as_stored, faithful.as_stored) == (1, False, True)
