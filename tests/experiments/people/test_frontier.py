"""The frontier and its cache."""

import logging

import numpy as np
import pandas as pd
import plain_efficiency as plain
import pytest

from huechain.experiments.analysis.efficiency import (
    BETAS,
    accuracy,
    anneal,
    complexity,
    gaussian_meanings,
    inefficiency,
    trace_frontier,
)
from huechain.experiments.people.measurer import cached_frontier
from huechain.learners.spaces.palette import Palette


@pytest.fixture(scope="module")
def meanings(survey):
    return gaussian_meanings(survey.palette)


@pytest.fixture(scope="module")
def frontier(uneven_need, meanings):
    return trace_frontier(uneven_need, meanings)


def test_it_rises_from_one_word_to_a_word_for_each_chip(frontier, uneven_need, survey):
    assert frontier.iloc[0].tolist() == [1, 0, 0]
    assert (frontier.diff().iloc[1:] >= -1e-12).all(axis=None)
    most = plain.accuracy(np.eye(len(uneven_need)), uneven_need, survey.palette.lab)
    assert frontier["accuracy"].iloc[-1] == pytest.approx(most, abs=1e-6)


@pytest.mark.parametrize("near", [1.02, 1.1, 1.5, 4])
def test_the_textbook_update_does_no_better(frontier, uneven_need, meanings, near):
    beta, spent, gained = frontier.iloc[(frontier["beta"] - near).abs().argmin()]
    textbook = plain.least_cost(uneven_need, meanings, beta, np.random.default_rng(0), 200)
    assert spent - beta * gained <= textbook + 1e-4


def test_it_meets_the_exact_answer_for_two_chips():
    """With two equally needed chips, the optimum is a symmetric channel (Mrs Gerber's lemma)."""

    def information(error):
        return 1 + error * np.log2(error) + (1 - error) * np.log2(1 - error)

    error = np.linspace(0.5, 1e-12, 100_001)
    # Annealing keeps the symmetry, so every point that it finds lies on this curve.
    frontier = trace_frontier(np.full(2, 0.5), np.array([[0.9, 0.1], [0.1, 0.9]]))
    for beta, spent, gained in frontier.to_numpy():
        least = (information(error) - beta * information(0.1 + 0.8 * error)).min()
        assert (spent - beta * gained) / beta == pytest.approx(least / beta, abs=1e-4)


def test_optimal_systems_waste_nothing_and_languages_do(frontier, uneven_need, meanings, survey):
    def point(system):
        return complexity(system, uneven_need), accuracy(system, uneven_need, meanings)

    for _, system in anneal(uneven_need, meanings, BETAS):
        assert system.sum(axis=1) == pytest.approx(1)
        assert inefficiency(*point(system), frontier) == pytest.approx(0, abs=1e-3)
    for language in survey.languages.values():
        at = point(language.to_numpy())
        assert 0 < inefficiency(*at, frontier) == pytest.approx(plain.inefficiency(*at, frontier))


def test_chips_of_no_need_change_nothing(uneven_need, meanings):
    need = np.where(np.arange(len(uneven_need)) < 20, uneven_need, 0) / uneven_need[:20].sum()
    costs = [
        frontier["complexity"] / frontier["beta"] - frontier["accuracy"]
        for frontier in (trace_frontier(need, meanings), trace_frontier(need[:20], meanings[:20]))
    ]
    np.testing.assert_allclose(*costs, atol=1e-3)


@pytest.mark.parametrize(
    ("lightness", "bits"), [([50], 0), ([50, 50], 0), ([0, 1000], 1), ([0, 0, 1000, 1000], 1)]
)
def test_odd_palettes(lightness, bits):
    palette = Palette(range(len(lightness)), np.outer(lightness, [1.0, 0, 0]))
    frontier = trace_frontier(np.full(palette.size, 1 / palette.size), gaussian_meanings(palette))
    assert frontier.iloc[-1, 1:].tolist() == pytest.approx([bits, bits], abs=1e-9)


class TestCache:
    need = np.array([0.5, 0.3, 0.2])
    meanings = np.full((3, 3), 0.1) + 0.7 * np.eye(3)

    @pytest.fixture(autouse=True)
    def cache(self, tmp_path, monkeypatch, caplog):
        caplog.set_level(logging.INFO, "huechain")
        monkeypatch.setenv("HUECHAIN_CACHE", str(tmp_path / "cache"))
        return tmp_path / "cache"

    def check(self, need=need, meanings=meanings):
        pd.testing.assert_frame_equal(
            cached_frontier(need, meanings), trace_frontier(need, meanings), check_exact=True
        )

    def test_each_problem_is_computed_once(self, caplog):
        for _ in range(2):
            self.check()
            self.check(need=self.need[::-1])
            self.check(meanings=np.eye(3))
        assert caplog.text.count("Computing the frontier") == 3

    @pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-24], lambda b: b[:-1] + b"?"])
    def test_a_damaged_file_is_replaced(self, cache, damage):
        self.check()
        [file] = cache.glob("*/*")
        sound = file.read_bytes()
        file.write_bytes(damage(sound))
        self.check()
        assert file.read_bytes() == sound

    def test_the_file_of_another_need_is_not_trusted(self, cache):
        self.check(need=self.need[::-1], meanings=np.eye(3))
        [other] = cache.glob("*/*")
        self.check()
        [own] = set(cache.glob("*/*")) - {other}
        other.replace(own)
        self.check()

    def test_it_works_where_nothing_can_be_written(self, cache):
        cache.write_text("a file, where a folder should be")
        self.check()


@pytest.mark.slow
def test_the_real_frontier_meets_the_reference(real_survey, published_need, shared_data):
    ours = cached_frontier(published_need, gaussian_meanings(real_survey.palette))
    theirs = pd.read_csv(shared_data / "efficiency/frontier.csv").query("0.5 <= complexity <= 5")
    reached = np.interp(theirs["complexity"], ours["complexity"], ours["accuracy"])
    np.testing.assert_allclose(reached, theirs["accuracy"], rtol=0, atol=0.01)
