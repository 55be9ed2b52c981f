"""How the chips look to agents."""

import numpy as np
import pytest

from huechain.learners.spaces.palette import Perception


def ring(degrees, chroma=40):
    angles = np.radians(degrees)
    lightness = np.full(len(angles), 50)
    return np.column_stack([lightness, chroma * np.cos(angles), chroma * np.sin(angles)])


def test_the_defaults_change_nothing():
    lab = ring([0, 10, 200, 300])
    np.testing.assert_array_equal(Perception().apply(lab), lab)


@pytest.mark.parametrize(
    ("key", "weights"),
    [("lightness", [0.5, 1, 1]), ("red_green", [1, 0.5, 1]), ("blue_yellow", [1, 1, 0.5])],
)
def test_each_weight_scales_its_own_axis_alone(key, weights):
    lab = np.array([[50.0, 10, -40], [80, -20, 60]])
    np.testing.assert_allclose(Perception(**{key: 0.5}).apply(lab), lab * weights)


def test_the_pull_turns_hues_towards_its_own_and_keeps_their_chroma():
    turn = np.degrees(0.5)
    seen = Perception(hue_pull=0.5, pull_towards=240).apply(ring([240, 60, 150, 330]))
    np.testing.assert_allclose(seen, ring([240, 60, 150 + turn, 330 - turn]))


def test_vivid_warm_colours_look_lighter_and_cool_or_grey_ones_do_not():
    lab = np.vstack([ring([240, 150, 60]), ring([60], chroma=10), ring([60], chroma=0)])
    seen = Perception(warm_lightness=0.25, pull_towards=240).apply(lab)
    np.testing.assert_allclose(seen[:, 0], [50, 60, 70, 55, 50])
    np.testing.assert_array_equal(seen[:, 1:], lab[:, 1:])


def test_warm_lightness_acts_on_the_weighted_and_pulled_colour():
    perception = Perception(lightness=0.5, hue_pull=np.pi / 6, pull_towards=240, warm_lightness=1)
    # The pull leaves 150° at 60° from 240°, whose cosine is a half.
    assert perception.apply(ring([150]))[0, 0] == pytest.approx(25 + 40 / 2)


def test_the_weight_comes_first_and_greys_stay():
    perception = Perception(blue_yellow=0.5, chroma_knee=10, hue_pull=1, pull_towards=180)
    # The weight takes b* to 30, the one chroma that the knee leaves alone.
    seen = perception.apply(np.array([[50.0, 0, 60], [50, 0, 0]]))
    np.testing.assert_allclose(seen, [*ring([90 + np.degrees(1)], 30), [50, 0, 0]])


@pytest.mark.parametrize(
    "keys",
    [
        {"blue_yellow": -1},
        {"lightness": -1},
        {"red_green": -1},
        {"chroma_knee": -1},
        {"hue_pull": 1.1},
        {"warm_lightness": -1},
    ],
)
def test_bad_values_are_refused(keys):
    with pytest.raises(ValueError, match="than or equal to"):
        Perception(**keys)
