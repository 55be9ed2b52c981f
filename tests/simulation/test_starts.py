"""What generation 0 speaks."""

import numpy as np

from huechain.experiments import build_model
from huechain.simulation.world import english

ENGLISH = np.argmax(list(english(100).values()), axis=0)


def test_english_starts_where_the_design_says():
    assert list(english(100)) == ["red", "orange", "yellow", "green", "blue", "purple"]
    assert (np.flatnonzero(np.diff(ENGLISH)) + 1).tolist() == [5, 15, 29, 55, 76, 98]
    assert [int(row.sum()) for row in english(200).values()] == [14, 20, 28, 52, 42, 44]


def test_random_starts_use_every_word_and_differ_between_runs():
    config = {"space": {"hues": 14}, "start": {"system": "random"}}
    first, second = (build_model(config, replicate).agents for replicate in (0, 1))
    curves = first[0].membership()
    assert (curves.groupby("colour")["membership"].sum() == 1).all()
    assert (curves.groupby("term")["membership"].max() == 1).sum() == 12
    assert curves.equals(first[9].membership())
    assert not curves.equals(second[0].membership())


def test_with_no_start_system_each_founder_has_one_word():
    founders = build_model({"start": {"system": "none"}}).agents
    assert [agent.learner.examples.term.tolist() for agent in founders] == [[n] for n in range(10)]
