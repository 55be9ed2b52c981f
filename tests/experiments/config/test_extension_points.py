"""A scheme, a production rule, a game, a measure and a prior of one's own."""

import re
import tomllib

import numpy as np
import pytest
from running import assert_same_tables, run

from huechain.experiments import (
    InputError,
    RunError,
    build_model,
    check_measure,
    load_results,
    methods_paragraph,
    simulate,
    summarise,
)
from huechain.experiments.analysis import catalogue
from huechain.experiments.plots import plot_results
from huechain.learners.component import setting
from huechain.simulation import (
    Game,
    Production,
    Scheme,
    Settings,
    check_game,
    check_production,
    check_scheme,
    registry,
)

OWN = '''
import numpy as np
from pydantic import Field
from huechain.simulation import Game, Production, Scheme, Settings

class Fraction(Scheme):
    class Settings(Settings):
        turnover: float = Field(default=0.5, ge=0, le=1)

    phrase = "a share {turnover} of the agents was replaced"
    citations = ("A work on turnover.",)
    defaults = {"population.network": "ring"}

    def step(self):
        size = len(self.model.places)
        leaving = int(self.settings.turnover * size)
        children = self.birth(self.model.rng.permutation(size)[:leaving])
        self.teach(children)
        self.replace(children)

class Power(Production):
    class Settings(Settings):
        power: float = 1.0

    def chances(self, words):
        return words.score**self.settings.power

class Fits(Game):
    class Settings(Settings):
        enough: float = 0.5

    def play(self, game, rng):
        return game.membership is not None and game.membership[game.colour] >= self.settings.enough

def largest(view):
    """The usage of the commonest word."""
    return (view.shares @ view.need).max()

def counts(view):
    return {"words": len(view.terms), "adults": len(view.agents)} | (
        {"late": 1} if view.generation > 2 else {}
    )

def broad(sizes, members):
    return sizes**2
'''
CONFIG = """
replicates = 2
generations = 4
space.hues = 20
population = {scheme = "own:Fraction", size = 6}
transmission = {production = "own:Power", bottleneck = 10}
communication = {rounds = 1, games = 3, game = "own:Fits"}
learner.prior = "own:broad"
record.measures = ["own:largest", "own:counts"]
"""
SMALL = {"replicates": 2, "generations": 3, "space.hues": 20, "transmission.bottleneck": 10}


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.py").write_text(OWN)
    (tmp_path / "config.toml").write_text(CONFIG)
    return tmp_path / "config.toml"


def test_each_is_swept_recorded_summarised_and_named_in_the_methods(config, tmp_path):
    sweep = ["sweep.population.turnover=[0, 1]", "transmission.power=2"]
    results = run(config, tmp_path, *sweep, workers=2)
    assert_same_tables(results.path, run(results.path / "config.toml", tmp_path).path)
    table = results.generations
    assert table.query("population_turnover == 0")["change"].max() == 0
    assert table.query("population_turnover == 1")["change"].max() > 0
    usage = results.terms.groupby(["run", "generation"], sort=False)["usage"]
    np.testing.assert_allclose(table["largest"], usage.max())
    assert table["words"].tolist() == usage.size().tolist()
    assert table["late"].notna().tolist() == (table["generation"] > 2).tolist()
    assert {"largest", "words", "success"} <= set(summarise(results)["measure"])
    assert results.definitions["largest"] == "The usage of the commonest word."
    assert results.settings(table["run"][0])["communication.enough"] == 0.5

    text = methods_paragraph(load_results(results.path))
    for part in (
        "a share 0 or 1 of the agents was replaced (the scheme own:Fraction)",
        "a ring of degree 2",
        "The production rule was own:Power, with power = 2.",
        "The game was own:Fits, with enough = 0.5",
        'prior = "own:broad"',
        "the plug-in own:largest",
        "A work on turnover.",
    ):
        assert part in text


@pytest.mark.slow
def test_a_users_measure_is_plotted(config, tmp_path):
    paths = plot_results(run(config, tmp_path), formats=["svg"])
    assert any("Largest" in path.read_text(encoding="utf-8") for path in paths)


@pytest.mark.parametrize("scheme", ["generations", "replacement", "overlapping"])
def test_a_rule_that_restates_match_gives_its_tables(scheme, config):
    keys = SMALL | {"population.scheme": scheme, "transmission.informativeness": 1}
    own = simulate(keys | {"transmission": {"production": "own:Power", "power": 3}})
    built_in = simulate(keys | {"transmission": {"production": "match", "sharpness": 3}})
    assert own.naming["term"].equals(built_in.naming["term"])
    np.testing.assert_allclose(own.naming["share"], built_in.naming["share"], rtol=1e-9)


def test_a_prior_that_restates_the_width_bias_gives_its_tables(config):
    own, built_in = (
        simulate(SMALL | {"learner": keys}) for keys in ({"prior": "own:broad"}, {"width_bias": 2})
    )
    assert own.naming.equals(built_in.naming)
    assert not own.naming.equals(simulate(SMALL).naming)


def test_a_key_of_one_component_may_be_swept_beside_another(config):
    sweep = {"sweep": {"transmission.production": ["best", "own:Power"]}}
    assert len(simulate(SMALL | sweep | {"transmission.power": 2}).runs) == 4


def test_a_key_says_its_clause_and_whether_a_schedule_may_change_it():
    class Muted(Production):
        class Settings(Settings):
            words: int = setting(
                99, "Words", "", clause="they used {words:word}", can_be_scheduled=True
            )
            fixed: int = setting(1, "Fixed", "")

        phrase = "said any of their first words"

        def chances(self, words):
            chances = np.zeros(words.score.shape)
            chances[: self.settings.words] = 1
            return chances

    config = SMALL | {"transmission": {"production": Muted, "fixed_terms": True}}
    results = simulate(config | {"schedule": [{"generation": 2, "transmission.words": 1}]})
    said = results.naming.query("share > 0").groupby("generation")["term"].nunique()
    assert said[1] > 1 == said[2]
    assert "; from generation 2, speakers said any of their first words" in (
        text := methods_paragraph(results)
    )
    assert "with fixed = 1; they used 1 word." in text
    with pytest.raises(InputError, match=r"cannot change transmission\.fixed,"):
        simulate(config | {"schedule": [{"generation": 2, "transmission.fixed": 2}]})


def test_one_line_in_a_registry_builds_a_component_in(config, monkeypatch):
    monkeypatch.syspath_prepend(config.parent)
    monkeypatch.setitem(registry.SCHEMES, "fraction", "own:Fraction")
    monkeypatch.setitem(registry.PRODUCTION_RULES, "power", "own:Power")
    monkeypatch.setitem(catalogue.BUILT_IN, "largest", "own:largest")
    keys = {"population": {"scheme": "fraction", "turnover": 0.2}, "record.measures": ["largest"]}
    results = simulate(SMALL | keys | {"transmission.production": "power"})
    assert results.provenance["plugins"] == {}
    assert "largest" in set(summarise(results)["measure"])
    text = methods_paragraph(results)
    for part in ("a share 0.2 of the agents was replaced.", "rule was power", "measured largest"):
        assert part in text


@pytest.mark.parametrize(
    ("edit", "override", "message"),
    [
        (("", ""), "population.turnover=2", "population.turnover must be a number from 0 to 1"),
        (("", ""), "transmission.powr=2", "Did you mean transmission.power?"),
        (("", ""), "transmission.sharpness=2", "only the production rule `match`"),
        (("", ""), "population.scheme=own:Power", "has no Power that subclasses `Scheme`"),
        (("", ""), "record.measures=['own:nothing']", "own has no function nothing"),
        (("", ""), "record.measures=['sucess']", "must be one of success, kept"),
        (("", ""), "learner.prior=broad", 'learner.prior must be a plug-in such as "my_module'),
        (("power: float", "bottleneck: float"), "", "has the key bottleneck already"),
        (("self.replace(children)", ""), "", "own:Fraction .* must get a place of its own"),
        (("self.model.rng.perm", "np.random.perm"), "", "must give the same run"),
        (("words.score**", "words.score.T**"), "", r"own:Power .* gave the shape \(20, "),
        (("words.score**", "-words.score**"), "", "own:Power .* finite numbers of 0 or more"),
        (("return words", "words.score[0] = 0; return words"), "", "own:Power .* read-only"),
        (("def chances", "def chance"), "", "must define `chances`"),
        (("return game.membership is", "return 2 or 0 is"), "", "own:Fits .* from 0 to 1, not 2"),
        (("need).max()", "need)"), "", "own:largest .* of the type ndarray"),
        (('"words"', '"n_terms"'), "", "own:counts .* cannot have the column 'n_terms'"),
        (('"words"', '"noise_word"'), "sweep.noise.word=[0]", "the sweep has the column"),
        (("len(view.agents)", "np.random.random()"), "", "same for the same generation"),
        (("len(view.agents)", "view.agents[0].model.rng.random()"), "", "must not draw"),
        (("return (view", "view.shares[0] = 0; return (view"), "", "own:largest .* read-only"),
        (("sizes**2", "sizes[1:]"), "", "own:broad"),
    ],
)
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_a_broken_one_is_named_before_any_run(edit, override, message, config, tmp_path):
    (tmp_path / "own.py").write_text(OWN.replace(*edit))
    pattern = message if ".*" in message else re.escape(message)
    with pytest.raises(InputError, match=pattern):
        run(config, tmp_path, *filter(None, [override]), out="never")
    assert not (tmp_path / "never").exists()


LATE = "(self.model.generation if hasattr(self, 'model') else self.phase.transmission.bottleneck)"


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("        size = len", "own:Fraction"),
        ("        return words.score", "own:Power"),
        ("        return game.membership", "own:Fits"),
    ],
)
def test_one_that_raises_in_a_run_is_named_and_the_finished_runs_are_kept(
    line, name, config, tmp_path
):
    failing = f"        if {LATE} == 4: raise KeyError('late')\n{line}"
    (tmp_path / "own.py").write_text(OWN.replace(line, failing))
    late = [{"generation": 3, "transmission.bottleneck": 4}]
    conditions = [{"name": "short", "generations": 2}, {"name": "long", "schedule": late}]
    both = tomllib.loads(CONFIG) | {"conditions": conditions}
    message = f"(?s)2 of 4 runs failed.*in the plug-in {name}, KeyError: 'late'"
    with pytest.raises(RunError, match=message):
        run(both, tmp_path, out="some")
    with pytest.warns(UserWarning, match="only 2 of its 4"):
        assert set(load_results(tmp_path / "some").runs["condition"]) == {"short"}
    with pytest.raises(RunError, match=message) as caught:
        simulate(both)
    assert set(caught.value.results.generations["condition"]) == {"short"}


def test_a_measure_or_a_learner_that_fails_late_is_named():
    from huechain.learners import Learner

    def late(view):
        return view.generation if view.generation < 3 else "many"

    class Crowded(Learner):
        def curve(self, colours):
            return np.full(self.space.size, len(colours) / 30)

    with pytest.raises(RunError, match="plug-in python:late, ValueError: a measure must give"):
        simulate(SMALL | {"record.measures": [late]})
    with pytest.raises(RunError, match=r"plug-in python:Crowded, ValueError: .* from 0 to 1"):
        simulate({"replicates": 1, "learner.kind": Crowded, "transmission.bottleneck": 400})


def test_the_view_shows_the_generation():
    seen = []

    def look(view):
        seen.append((view.generation, view.terms, view.shares.shape, view.space.size))
        with pytest.raises(AttributeError):
            view.generation = 3
        return view.need.sum()

    assert build_model({"record.measures": [look]}).measures()["look"] == pytest.approx(1)
    terms = ("red", "orange", "yellow", "green", "blue", "purple")
    assert seen[-1] == (0, terms, (6, 100), 100)


def test_the_contract_checks_pass_the_built_in_and_fail_the_broken():
    from pkgutil import resolve_name

    for check, built_in in (
        (check_scheme, registry.SCHEMES),
        (check_production, registry.PRODUCTION_RULES),
        (check_game, registry.GAMES),
        (check_measure, {"own": "numpy:ndim"}),
    ):
        for name in built_in.values():
            check(resolve_name(name))
    for check, base in ((check_scheme, Scheme), (check_production, Production), (check_game, Game)):
        with pytest.raises(AssertionError, match="must define"):
            check(type("Unfinished", (base,), {}))
        with pytest.raises(AssertionError, match="must subclass"):
            check(dict)
    with pytest.raises(AssertionError, match="a number or a dict"):
        check_measure(lambda view: view.terms)
