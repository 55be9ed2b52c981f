"""The measures and the controls, against their definitions."""

import numpy as np
import pandas as pd
import plain_efficiency as plain
import pytest
from made_up_survey import HUE_COLUMNS

from huechain.experiments.analysis.distance import Distances
from huechain.experiments.analysis.efficiency import (
    accuracy,
    capacity_achieving_need,
    complexity,
    gaussian_meanings,
)
from huechain.experiments.analysis.systems import count_modal_terms, naming_shares
from huechain.experiments.errors import InputError
from huechain.experiments.people.controls import gaussian_systems, hue_rotations


@pytest.fixture(params=["uneven", "with zeros"])
def need(request, uneven_need):
    need = uneven_need * (1 if request.param == "uneven" else np.arange(len(uneven_need)) % 3)
    return need / need.sum()


@pytest.fixture
def systems(survey):
    return [system.to_numpy() for system in survey.languages.values()]


def test_complexity_and_accuracy(survey, systems, need):
    meanings = gaussian_meanings(survey.palette)
    for system in systems:
        assert complexity(system, need) == pytest.approx(plain.complexity(system, need), abs=1e-12)
        expected = plain.accuracy(system, need, survey.palette.lab)
        assert accuracy(system, need, meanings) == pytest.approx(expected, abs=1e-12)


def test_distances(systems, need):
    distances = Distances(systems, need)
    for system in systems:
        gnid = [plain.gnid(system, other, need) for other in systems]
        variation = [plain.variation_of_information(system, other, need) for other in systems]
        assert distances.gnid(system) == pytest.approx(gnid, abs=1e-12)
        assert distances.variation_of_information(system) == pytest.approx(variation, abs=1e-12)


def test_one_word_says_nothing(systems, need):
    one_word = np.ones((len(need), 1))
    assert complexity(one_word, need) == 0
    np.testing.assert_array_equal(
        Distances([systems[0], one_word], need).gnid(one_word), [1, np.nan]
    )


def test_capacity_of_the_z_channel():
    need = capacity_achieving_need(np.array([[1, 0, 0], [0.5, 0.5, 0]]), tolerance=1e-10)
    assert need == pytest.approx([0.6, 0.4])


def test_capacity_spreads_each_term_evenly_over_its_chips():
    need = capacity_achieving_need(np.eye(2)[[0, 0, 0, 1]], tolerance=1e-10)
    assert need == pytest.approx([1 / 6, 1 / 6, 1 / 6, 1 / 2])


def test_an_unnamed_chip_makes_no_rare_term_modal():
    system = naming_shares(pd.Series([1, 1, 1, 2]), pd.Series(["b", "b", "a", None]))
    assert system.loc[2].tolist() == [0.5, 0.5]
    assert count_modal_terms(system.to_numpy()) == 1


def test_rotation_moves_each_hue_along_its_row_and_leaves_the_greys(survey):
    cells = np.array(survey.palette.cells)
    rotations = hue_rotations(survey.palette.grid, HUE_COLUMNS)
    assert list(rotations) == list(range(1, HUE_COLUMNS))
    source = dict(zip(cells, cells[rotations[3]], strict=True))
    assert [source[cell] for cell in ("C4", "B3", "E1", "D0")] == ["C1", "B10", "E8", "D0"]


def test_rotation_never_reaches_for_a_chip_that_was_not_shown(survey):
    grid = survey.palette.grid
    assert list(hue_rotations(grid[grid[:, 1] % 2 == 0], HUE_COLUMNS)) == [2, 4, 6, 8]
    assert not hue_rotations(grid[grid[:, 1] < 6], HUE_COLUMNS)
    assert not hue_rotations(grid[grid[:, 1] == 0], HUE_COLUMNS)


def test_the_gaussian_control(survey, need):
    first, again, other = (gaussian_systems(survey.palette, need, 200, seed=s) for s in (0, 0, 1))
    assert all(map(np.array_equal, first, again))
    assert not any(map(np.array_equal, first, other))
    assert {system.shape[1] for system in first} == set(range(3, 11))
    for system in first:
        assert 0.84 <= complexity(system, need) <= 2.65
        # The log odds of two Gaussians of one width are linear in CIELAB.
        odds, axes = np.log(system[:, 0] / system[:, 1]), np.c_[survey.palette.lab, system.sum(1)]
        assert axes @ np.linalg.lstsq(axes, odds)[0] == pytest.approx(odds, abs=1e-8)


def test_a_control_that_cannot_be_drawn(survey):
    with pytest.raises(InputError, match="more even need"):
        gaussian_systems(survey.palette, np.eye(survey.palette.size)[0], 1, seed=0)
