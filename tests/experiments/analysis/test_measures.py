"""Stored rows against plain sums over the curves of replayed agents."""

import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from running import every_feature, run
from scipy.stats import entropy

from huechain.experiments import IteratedLearningModel, build_model
from huechain.experiments.analysis.measures import measure
from huechain.experiments.analysis.typology import classify
from huechain.simulation.production import Snapshot


def bits(weights):
    return entropy(list(weights), base=2)


def entropy_of(labels, need):
    return bits(pd.Series(need).groupby(pd.factorize(pd.Series(labels))[0]).sum())


@pytest.mark.parametrize("plain", ["0", "1"])
def test_measures_by_their_definitions(plain, tmp_path, monkeypatch):
    monkeypatch.setenv("HUECHAIN_PLAIN", plain)
    need = np.arange(20) / 190
    config = {"space": {"hues": 20, "need": need}, "population": {"size": 4}, "generations": 6}
    results = run(
        config,
        tmp_path,
        "replicates=1",
        "transmission.bottleneck=15",
        "transmission.invention=0.05",
    )
    model, last_map = results.model(results.runs["run"][0]), None
    for row in results.generations.itertuples():
        snapshot = model.snapshot()
        spans = list(itertools.pairwise(snapshot.first))
        said = np.array([snapshot.terms[a:b][snapshot.use[a:b].argmax(axis=0)] for a, b in spans])
        modal = [min(Counter(c).items(), key=lambda item: (-item[1], item[0]))[0] for c in said.T]
        pairs = [(one == other) @ need for one, other in itertools.permutations(said, 2)]
        share = {word: (said == word).mean(axis=0) for word in np.unique(snapshot.terms)}
        joint = np.array(list(share.values())) * need
        held = np.array([(snapshot.membership[a:b] > 0.5).sum(axis=0) for a, b in spans])
        assert row.n_terms == len(set(modal))
        assert row.agreement == pytest.approx(np.mean(pairs))
        assert row.complexity == pytest.approx(
            bits(need) + bits(joint.sum(axis=1)) - bits(joint.ravel())
        )
        assert (row.coverage, row.overlap) == ((held > 0).mean(), (held > 1).mean())
        if last_map:
            both = entropy_of(list(zip(modal, last_map, strict=True)), need)
            assert row.change == pytest.approx(
                2 * both - entropy_of(modal, need) - entropy_of(last_map, need)
            )
        terms = results.terms[results.terms["generation"] == row.generation]
        for (word, shares), term in zip(share.items(), terms.itertuples(), strict=True):
            curves = snapshot.membership[snapshot.terms == word]
            assert (term.term, term.modal, term.speakers) == (
                model.world.spell(word),
                word in modal,
                len(curves),
            )
            assert (term.usage, term.extent) == pytest.approx((shares @ need, shares.mean()))
            assert curves.mean(axis=0)[term.prototype] == pytest.approx(curves.mean(axis=0).max())
        last_map = modal
        model.step()


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.integers(1, 5), st.integers(2, 9), st.permutations(range(6)), st.integers(0, 1000))
def test_numbering_the_words_anew_changes_no_measure(agents, colours, numbers, seed):
    """The shares are drawn so that none tie: a tie goes to the older word."""
    rng, numbers = np.random.default_rng(seed), np.array(numbers)
    known = [rng.choice(6, rng.integers(1, 7), replace=False) for _ in range(agents)]
    use = np.concatenate([rng.dirichlet(np.ones(len(own)), colours).T for own in known])
    first, terms = np.cumsum([0, *map(len, known)]), np.concatenate(known)
    membership, need = rng.random(use.shape), rng.dirichlet(np.ones(colours))
    last_map, owners = rng.integers(6, size=colours), np.arange(agents).repeat(np.diff(first))

    def measured(numbers):
        rows = np.lexsort((numbers[terms], owners))
        snapshot = Snapshot(first, numbers[terms][rows], membership[rows], use[rows], need)
        return measure(snapshot, numbers[last_map], 1 - np.eye(colours))

    before, after = measured(np.arange(6)), measured(numbers)
    np.testing.assert_allclose(after[:7], before[:7], atol=1e-12)
    assert after.modal_map.tolist() == numbers[before.modal_map].tolist()
    order = numbers[before.terms].argsort()
    for name in ("share", "modal", "usage", "extent", "prototype", "speakers"):
        np.testing.assert_allclose(getattr(after, name) * 1, getattr(before, name)[order] * 1)


@settings(derandomize=True, deadline=None, database=None, max_examples=8)
@given(
    st.lists(
        st.sampled_from(["b", "a", "NA", "w4", "7", "é"]), min_size=3, max_size=3, unique=True
    ),
    st.sampled_from(["generations", "replacement", "overlapping"]),
)
def test_spelling_the_words_anew_changes_no_measure(words, scheme):
    def generations(words):
        start = pd.DataFrame({"from": [0, 3, 8], "to": [2, 7, 11], "term": words})
        config = {"space.hues": 12, "start.system": start, "population.scheme": scheme}
        config |= {"generations": 4, "transmission": {"bottleneck": 8, "invention": 0.1}}
        model = IteratedLearningModel(config, seed=1, record_measures=["kept", "success"])
        model.run_model()
        return model.datacollector.get_model_vars_dataframe()

    pd.testing.assert_frame_equal(generations(words), generations(["x", "y", "z"]))


def test_the_start_has_central_prototypes(tmp_path):
    results = run({"replicates": 1, "generations": 0}, tmp_path)
    assert results.terms["prototype"].tolist() == [1, 9, 21, 41, 65, 86]
    assert results.generations.iloc[0][
        ["n_terms", "agreement", "coverage", "overlap"]
    ].tolist() == pytest.approx([6, 1, 1, 0])


def test_every_run_replays_with_its_agents_inspected(tmp_path):
    results = run(every_feature(), tmp_path, "replicates=1", "record.memberships=true")
    for run_id, stored in results.memberships.groupby("run"):
        model = results.model(run_id)
        for generation in range(5):
            curves = {agent: agent.membership() for agent in model.agents}
            rows = stored[stored["generation"] == generation]
            replayed = [curves[agent] for agent in model.adults()]
            if replayed:
                expected = rows[["term", "colour", "membership"]].reset_index(drop=True)
                pd.testing.assert_frame_equal(
                    pd.concat(replayed, ignore_index=True), expected, check_exact=True
                )
            assert len(rows) == sum(map(len, replayed))
            model.step()


def test_replay_needs_none_of_the_users_files(tmp_path):
    (tmp_path / "start.csv").write_text("from,to,term\n90,9,NA\n10,89,007\n")
    (tmp_path / "config.toml").write_text(
        'replicates = 1\ngenerations = 2\nstart.system = "start.csv"'
    )
    results = run(tmp_path / "config.toml", tmp_path)
    (tmp_path / "start.csv").write_text("from,to,term\n0,99,other\n")
    curves = results.model(results.runs["run"][0]).agents[0].membership()
    assert curves.groupby("term", sort=False)["membership"].sum().to_dict() == {"NA": 20, "007": 80}
    assert run(results.path / "config.toml", tmp_path).naming.equals(results.naming)


def test_what_is_recorded_changes_no_value(tmp_path):
    config = every_feature() | {"generations": 5, "replicates": 1}
    full, thin = run(config, tmp_path), run(config, tmp_path, "record.every=3")
    for name in ("generations", "terms", "naming", "groups"):
        kept = full.read(name).query("generation in (0, 3, 5)").reset_index(drop=True)
        pd.testing.assert_frame_equal(thin.read(name), kept, check_dtype=False)
    assert thin.lifetimes.equals(full.lifetimes)
    assert thin.transitions.equals(full.transitions)
    few = run({"replicates": 1}, tmp_path, 'record.tables=["generations"]')
    assert sorted(path.stem for path in few.path.glob("*.parquet")) == ["generations", "runs"]


def test_lifetimes_and_transitions_follow_from_the_other_tables(tmp_path):
    typed = {"space": {"unique_hues": [1, 21, 41, 65]}, "replicates": 2, "generations": 300}
    results = run(typed, tmp_path, "transmission.bottleneck=20")
    seen = results.terms.groupby(["run", "term"], sort=False).agg(
        birth=("generation", "min"), last=("generation", "max"), ever_modal=("modal", "any")
    )
    lives = results.lifetimes.set_index(["run", "term"]).loc[seen.index]
    assert lives[["birth", "ever_modal"]].equals(seen[["birth", "ever_modal"]])
    np.testing.assert_array_equal(lives["death"], (seen["last"] + 1).where(seen["last"] < 300))
    np.testing.assert_array_equal(lives["lifetime"], lives["death"] - lives["birth"])
    moves = Counter(
        (run_id, *move)
        for run_id, types in results.generations.groupby("run")["system_type"]
        for move in itertools.pairwise(types)
    )
    stored = results.transitions.set_index(["run", "from_type", "to_type"])["transitions"]
    assert stored.to_dict() == moves
    start = results.terms.query("generation == 0 and replicate == 0")
    assert start["type"].tolist() == ["R", "orange", "Y", "G", "B", "purple"]
    assert results.generations.iloc[0][["system_type", "attested", "n_basic"]].tolist() == [
        "R|Y|G|B",
        True,
        6,
    ]


def test_a_basic_term_needs_four_examples_in_half_the_adults():
    model = build_model({"population": {"size": 4}, "transmission": {"bottleneck": 0}})
    model.step()
    lessons = {0: ([0, 5, 15, 20], 4), 1: ([40, 50, 60, 66], 2), 2: ([85] * 4, 1), 3: ([30] * 3, 4)}
    for word, (hues, hearers) in lessons.items():
        for agent, hue in itertools.product(model.places[:hearers], hues):
            agent.learner.hear(word, hue)
    found = classify(model.adults(), [1, 21, 41, 65])
    assert found.types == {0: "RY", 1: "GB", 2: "purple"}
    assert (found.basic, found.system) == ({0, 1}, "RY|GB")


def test_a_unique_hue_that_no_term_holds_or_that_two_hold_alike_is_nobodys():
    model = build_model(
        {"population.size": 1, "transmission.bottleneck": 0, "learner.kind": "subset"}
    )
    model.step()
    for word, hues in {0: [0, 1, 20, 22], 1: [20, 21, 22, 45]}.items():
        for hue in hues:
            model.places[0].learner.hear(word, hue)
    assert classify(model.adults(), [1, 21, 41, 65]).types == {0: "R", 1: "G"}
