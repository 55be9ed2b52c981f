"""The compiled twins give the run of the plain model, which `HUECHAIN_PLAIN=1` asks for."""

import os
import subprocess
import sys
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from running import run, stored_tables
from speech_paths import counting_compiled_loops

from huechain.experiments import build_model
from huechain.learners import Examples
from huechain.learners.bayes.learner import Bayes
from huechain.simulation import schemes
from huechain.simulation.fast import conversations, speech
from huechain.simulation.production import Best

pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")

SCHEMES = ["generations", "replacement", "overlapping", "closed"]
CHIPS = Path(__file__).parents[1] / "data/pinned/chips.csv"


@contextmanager
def path(plain):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HUECHAIN_PLAIN", str(int(plain)))
        yield


def history(config, generations, plain):
    """For each generation, all that must be equal, and the floats that must be close."""
    with path(plain):
        model = build_model({key: value for key, value in config.items() if value is not None})
        states = []
        for _ in range(generations):
            model.step()
            agents = [
                (each.unique_id, each.age, each.learner.seed, *map(list, each.learner.examples[:2]))
                for each in model.places
            ]
            living = [each.unique_id for each in model.agents]
            floats = [*model.snapshot_of(model.places), *model.measured()]
            states.append(((agents, living, model.rng.bit_generator.state), floats))
    return states


def assert_both_paths_agree(config, generations):
    fast, plain = (history(config, generations, plain) for plain in (False, True))
    for (state, floats), (plain_state, plain_floats) in zip(fast, plain, strict=True):
        assert state == plain_state
        for found, expected in zip(floats, plain_floats, strict=True):
            np.testing.assert_allclose(found * 1.0, expected * 1.0, rtol=1e-9, atol=1e-12)


def one_of(*values):
    return st.sampled_from(values)


RULES = one_of(
    {"production": "best"},
    {"production": "hypothesis"},
    {"production": "best", "informativeness": 1.5},
    {"production": "best", "informativeness": 100, "frequency": 100},
    {"production": "match"},
    {"production": "match", "sharpness": 3, "frequency": 0.5},
)
GAMES = one_of(
    {"rounds": 0},
    {"rounds": 2, "games": 3, "invention": 0.1},
    {"rounds": 1, "games": 3, "game": "discriminate", "feedback": "always"},
)
CONFIGS = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 1000),
        "space.hues": st.integers(3, 20),
        "learner.kind": one_of("bayes", "weak_bayes", "subset"),
        "start.system": one_of("english", "none", "untrained"),
        "population.scheme": one_of(*SCHEMES),
        "population.size": st.integers(3, 7),
        "population.teachers": one_of("all", "all", 2),
        "transmission": RULES,
        "transmission.bottleneck": st.integers(2, 30),
        "transmission.invention": one_of(0, 0.05, 0.5),
        "noise.word": one_of(0, 0.3),
        "noise.jitter": one_of(0, 1),
        "communication": GAMES,
    }
)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(CONFIGS)
def test_fast_equals_plain_over_sizes_and_settings(config):
    assert_both_paths_agree(config, generations=3)


SPACES = {
    "hue": {"space.hues": 16},
    "chips": {"space": {"kind": "chips", "palette": CHIPS}, "start.n_terms": 4},
    "grid": {"space": {"kind": "grid", "shape": [3, 4]}, "start.n_terms": 4},
    "taxonomy": {"space.kind": "taxonomy", "start.n_terms": 4},
}
EXTENSIONS = {
    "none": {},
    "weak": {"kind": "weak_bayes"},
    "map": {"kind": "map"},
    "sample": {"decision": "sample"},
    "certain": {"reliability": 1},
    "infer": {"reliability": "infer"},
    "infer, exponent": {"reliability": "infer", "exponent": 2},
    "exponent": {"exponent": 2.5},
    "near_miss": {"near_miss": 3, "reliability": 0.7},
    "exclusivity": {"exclusivity": 0.5},
    "contrast": {"contrast": 0.7},
    "width_bias": {"width_bias": 2},
    "knows_need": {"knows_need": True},
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("space", "extension"),
    # A node's size is its height, whatever the need.
    [pair for pair in product(SPACES, EXTENSIONS) if pair != ("taxonomy", "knows_need")],
)
def test_tables_are_the_same_on_every_scheme(space, extension, tmp_path):
    config = SPACES[space] | {
        "replicates": 1,
        "generations": 4,
        "learner": EXTENSIONS[extension],
        "population.size": 4,
        "transmission": {"bottleneck": 12, "invention": 0.03},
        "communication": {"rounds": 1, "games": 2},
        "record": {"memberships": True, "measures": ["kept", "neighbour_agreement"]},
        "sweep": {"population.scheme": SCHEMES},
    }
    tables = []
    for plain in (False, True):
        with path(plain):
            tables.append(stored_tables(run(config, tmp_path).path))
    found, expected = tables
    assert found.keys() == expected.keys() >= {"generations", "terms", "naming", "memberships"}
    # The lists in `adults` are of single precision.
    pd.testing.assert_frame_equal(found.pop("adults"), expected.pop("adults"), rtol=1e-6)
    for name, table in expected.items():
        pd.testing.assert_frame_equal(found[name], table, rtol=1e-9, atol=1e-12, obj=name)


@pytest.mark.slow
def test_a_plain_run_never_loads_numba():
    config = {"replicates": 1, "generations": 2, "space.hues": 12, "communication.rounds": 1}
    config["sweep"] = {"population.scheme": SCHEMES}
    code = "import sys, huechain.experiments as e; "
    code += f"e.simulate({config}, workers=1); assert 'numba' not in sys.modules"
    subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"HUECHAIN_PLAIN": "1"}, check=True
    )


TEACHING = {
    "the defaults": ({}, True),
    "much invention and noise": ({"transmission.invention": 0.4, "noise.colour": 0.5}, True),
    "no noise": ({"noise.colour": 0}, True),
    "an uneven need": ({"space.need": [0, 1, 5] * 4, "noise.colour": 0.5}, True),
    "match": ({"transmission.production": "match"}, True),
    "word noise": ({"noise.word": 0.2}, False),
    "jitter": ({"noise.jitter": 1}, False),
    "a word first": ({"transmission.production": "hypothesis"}, False),
}


@pytest.mark.parametrize("case", TEACHING)
def test_teaching_is_compiled_where_it_can_be_and_gives_the_plain_run(case, monkeypatch):
    keys, is_compiled = TEACHING[case]
    speak, calls = speech._speak, []
    monkeypatch.setattr(speech, "_speak", lambda *given: calls.append(1) or speak(*given))
    assert_both_paths_agree({"space.hues": 12, "population.size": 4} | keys, generations=4)
    assert len(calls) == (4 if is_compiled else 0)


def test_both_paths_drop_the_turns_of_a_teacher_with_no_words():
    heard = []
    for plain in (False, True):
        with path(plain):
            model = build_model({"transmission.invention": 0.2, "noise.colour": 0.3})
            blueprint = model.places[0].learner.blueprint
            for agent in model.places[::2]:
                agent.learner, agent.is_founder = Bayes(blueprint), False
            model.step()
            heard.append([list(map(list, each.learner.examples[:2])) for each in model.places])
    assert heard[0] == heard[1]
    assert all(10 < len(terms) < 40 for terms, _ in heard[0])


OVERLAPPING = {"population.scheme": "overlapping", "population.size": 5, "space.hues": 20}
OVERLAPPING |= {"transmission.bottleneck": 12, "transmission.invention": 0.05}
GROUPS = [{"name": "coast", "size": 3}, {"name": "hills", "size": 4, "learner.reliability": 0.5}]
CASES = {
    "the defaults": {},
    "no start": {"start.system": "none"},
    "salience": {"learner.salient_hues": [3, 11], "learner.reliability": 0.5},
    "noise": {"noise": {"word": 0.2, "colour": 0.2, "jitter": 2}},
    "match": {"transmission.production": "match", "transmission.sharpness": 2.5},
    "the score": {"transmission.informativeness": 1, "transmission.frequency": 0.5},
    "fixed terms": {"transmission.fixed_terms": True, "transmission.invention": None},
    "many words": {"transmission.invention": 0.8, "transmission.bottleneck": 30},
    "games": {"communication": {"rounds": 1, "games": 4}},
    "a ring": {"population.network": "ring"},
    "groups": {"population.size": None, "population": {"groups": GROUPS, "contact": 0.3}},
    "reliable": {"learner.reliability": 1},
    "weak": {"learner.kind": "weak_bayes"},
    "chips": {"space.hues": None} | SPACES["chips"],
    "a new size": {
        "schedule": [{"generation": 3, "population.size": 8, "transmission.bottleneck": 6}]
    },
}


def generations_compiled(keys, generations=6):
    with counting_compiled_loops() as loops:
        assert_both_paths_agree(OVERLAPPING | keys, generations)
    return len(loops)


@pytest.mark.parametrize("case", CASES)
def test_the_compiled_conversations_run_and_give_the_plain_run(case):
    assert generations_compiled(CASES[case]) == 6


def test_they_do_once_those_born_under_an_earlier_need_have_died():
    keys = {"schedule": [{"generation": 2, "space.need": [1] * 10 + [5] * 10}]}
    assert generations_compiled(keys, generations=2) == 1
    assert generations_compiled(keys, generations=8) >= 5


def test_they_do_when_a_generation_takes_several_blocks(monkeypatch):
    monkeypatch.setattr(schemes, "_CONVERSATIONS_AT_ONCE", 7)
    assert generations_compiled({}) == 6


def test_they_do_for_terms_that_are_beyond_the_tables(monkeypatch):
    shallow = conversations.curve_tables
    fitted = []
    fit = conversations.CompiledLoop._fit_by_a_learner

    def tables(learner, most_examples):
        work = shallow(learner, most_examples)
        return work._replace(tables=work.tables._replace(depth=2))

    monkeypatch.setattr(conversations, "curve_tables", tables)
    monkeypatch.setattr(
        conversations.CompiledLoop,
        "_fit_by_a_learner",
        lambda self, place: fitted.append(fit(self, place)),
    )
    assert generations_compiled({}) == 6
    assert fitted


class OwnScheme(schemes.Overlapping):
    pass


class OwnRule(Best):
    pass


class OwnLearner(Bayes):
    pass


@pytest.mark.parametrize(
    "keys",
    [
        {"population.scheme": OwnScheme},
        {"transmission.production": OwnRule},
        {"learner.kind": OwnLearner},
    ],
    ids=lambda keys: next(iter(keys)),
)
def test_a_subclass_runs_its_own_code(keys):
    assert generations_compiled(keys, generations=2) == 0


def test_examples_with_more_columns_keep_to_the_plain_path():
    model = build_model(OVERLAPPING | {"start.system": "none"})
    with counting_compiled_loops() as loops:
        model.step()
        wrong = Examples(np.array([0]), np.array([3]), positive=np.array([False]))
        model.places[0].learner.learn(wrong)
        model.step()
    assert len(loops) == 1
