import json
from pathlib import Path

import numpy as np
import pytest
from plain_learners import curve, plain_bayes, plain_continuous, trained

from huechain.learners.spaces.hue_circle import HueCircle
from huechain.learners.spaces.palette import Palette

REFERENCE = json.loads((Path(__file__).parents[1] / "data/membership.json").read_text())
SEEDS = range(6)


@pytest.fixture(params=["twin", "core"])
def on_both_paths(request, monkeypatch):
    monkeypatch.setenv("HUECHAIN_PLAIN", str(int(request.param == "core")))


@pytest.mark.parametrize("case", REFERENCE["continuous"], ids=lambda case: case["case"])
@pytest.mark.usefixtures("on_both_paths")
def test_continuous_matches_the_reference(case):
    settings = {key: case[key] for key in ("reliability", "min_width")}
    found = curve("continuous", case["examples"], **settings)[case["at"]]
    np.testing.assert_allclose(found, case["membership"], rtol=0, atol=1e-9)
    np.testing.assert_allclose(found, case["membership"], rtol=1e-6)


@pytest.mark.parametrize("case", REFERENCE["discrete"], ids=lambda case: case["case"])
@pytest.mark.usefixtures("on_both_paths")
def test_bayes_matches_the_reference(case):
    found = curve(
        "bayes",
        np.repeat(np.arange(case["hues"]), case["counts"]),
        space=HueCircle(case["hues"]),
        reliability=case["reliability"],
        salient_hues=[hue for hue, weight in enumerate(case.get("salience", [])) if weight == 1],
    )
    np.testing.assert_allclose(found, case["membership"], rtol=1e-6, atol=1e-106)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("p", [0.0, 0.5, 0.95, 1.0])
@pytest.mark.parametrize("salient", [[], [0, 1]])
@pytest.mark.usefixtures("on_both_paths")
def test_bayes_agrees_with_the_plain_sum(seed, p, salient):
    rng = np.random.default_rng(seed)
    hues = [2, 3, 7, 12, 17, 24][seed]
    colours = rng.integers(hues // 2 + 1, size=rng.integers(1, 30)) % hues
    weights = [1 if hue in salient or not salient else 0.05 for hue in range(hues)]
    found = curve("bayes", colours, space=HueCircle(hues), reliability=p, salient_hues=salient)
    np.testing.assert_allclose(found, plain_bayes(colours, p, weights), rtol=1e-11)


@pytest.mark.parametrize("count", [1, 3, 30, 100, 108, 109, 300])
def test_the_shortcut_on_even_arcs_stays_well_inside_the_margin_for_ties(count):
    colours = np.random.default_rng(count).normal(50, 3, count).round()
    general = curve("bayes", colours, columns={"positive": [True] * count})
    np.testing.assert_allclose(curve("bayes", colours), general, rtol=2e-13 * max(1, count / 30))


@pytest.mark.usefixtures("on_both_paths")
def test_an_arc_of_no_need_gets_no_prior():
    need = np.array([0, 0, 0, 1, 2, 3, 0, 4]) / 10
    found = curve("bayes", [3, 4, 1], space=HueCircle(8), need=need, knows_need=True)
    np.testing.assert_allclose(found, plain_bayes([3, 4, 1], 0.8, need), rtol=1e-12)


@pytest.mark.usefixtures("on_both_paths")
def test_balls_agree_with_the_plain_sum():
    palette = Palette(range(70), np.random.default_rng(1).uniform(-40, 60, (70, 3)))
    radii = np.geomspace(8, 140, 24)
    balls = {frozenset(np.flatnonzero(row <= r)) for row in palette.distances for r in radii}
    assert len(palette.hypotheses) == len(balls)
    expected = plain_bayes([3, 3, 9, 69], 0.8, np.ones(70), list(balls))
    np.testing.assert_allclose(curve("bayes", [3, 3, 9, 69], space=palette), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("p", "min_width"), [(0.8, 0), (0.8, 1), (0.4, 7.5), (1.0, 0), (1.0, 2), (0.0, 3)]
)
def test_continuous_agrees_with_quadrature(p, min_width):
    hues = np.random.default_rng(int(10 * p + min_width)).uniform(-3, 5, 4) % 20
    found = curve("continuous", hues, space=HueCircle(20), reliability=p, min_width=min_width)
    for point in (0, 3, 11, 19):
        assert found[point] == pytest.approx(plain_continuous(hues, point, p, min_width, 20), 1e-9)


@pytest.mark.parametrize(("kind", "count"), [("bayes", 10_000), ("continuous", 200)])
def test_many_examples_find_the_arc(kind, count):
    hues = np.random.default_rng(0).uniform(20, 40, count)
    found = curve(kind, hues.round() if kind == "bayes" else hues)
    assert np.isfinite(found).all()
    assert np.flatnonzero(found > 0.5).tolist() in (list(range(20, 41)), list(range(21, 40)))


def test_continuous_names_the_remedy_for_a_repeated_hue():
    with pytest.raises(ValueError, match=r"share the hue 4.*min_width"):
        curve("continuous", [4, 4, 9], min_width=0)


def test_continuous_states_its_limit():
    with pytest.raises(ValueError, match="at most 500 distinct hues"):
        curve("continuous", np.linspace(0, 99, 501))


@pytest.mark.parametrize(
    "settings",
    [{}, {"salient_hues": [3, 9]}, {"sampling": "weak"}, {"hypotheses": [{"sets": [[1, 2], [2]]}]}],
    ids=str,
)
def test_examples_one_at_a_time_give_the_curves_of_a_batch(settings):
    rng = np.random.default_rng(0)
    terms, colours = (rng.random(400) < 0.2).astype(int), rng.integers(12, size=400) % 8
    blueprint = trained("bayes", [], [], space=HueCircle(12), **settings).blueprint
    singly = blueprint.learner(blueprint)
    for count, (term, colour) in enumerate(zip(terms, colours, strict=True), start=1):
        singly.hear(term, colour)
        if count % 7 == 0:
            assert singly.examples.colour.tolist() == colours[:count].tolist()
        if count % 19 == 0:
            batch = trained("bayes", terms[:count], colours[:count], HueCircle(12), **settings)
            np.testing.assert_allclose(singly.lexicon()[1], batch.lexicon()[1], rtol=1e-11)


@pytest.mark.parametrize("colour", [-1, 12])
@pytest.mark.parametrize("plain", ["0", "1"])
def test_a_colour_outside_the_space_is_refused_one_example_at_a_time(colour, plain, monkeypatch):
    monkeypatch.setenv("HUECHAIN_PLAIN", plain)
    blueprint = trained("bayes", [], [], space=HueCircle(12)).blueprint
    learner = blueprint.learner(blueprint)
    learner.hear(0, 3)
    learner.hear(0, colour)
    with pytest.raises(ValueError, match="not in the space"):
        learner.lexicon()
