"""What the server tells the page is what the downloaded config's tables hold."""

import json
import math
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from huechain.experiments import (
    InputError,
    InputWarning,
    compare,
    learn,
    list_experiments,
    simulate,
)
from huechain.experiments.config.keys import flatten
from huechain.experiments.config.schema import RunSettings
from huechain.experiments.pages.live import answers
from huechain.experiments.pages.live.server import what_to_serve
from huechain.experiments.pages.live.settings import Choice
from huechain.learners.registry import BUILT_IN, built_in

PLUGINS = """
from enum import Enum
import numpy as np
from pydantic import Field
from huechain.learners import Learner, LearnerSettings
from huechain.simulation import Production, Settings

class Shape(Enum):
    ROUND = "round"
    SHARP = "sharp"

class Smooth(Learner):
    class Settings(LearnerSettings):
        bandwidth: float = Field(default=5.0, gt=0, description="How far an example spreads.")
        shape: Shape = Shape.ROUND
        log: str = "somewhere.txt"
        paths: list[str] = ["one.txt"]

    def curve(self, colours):
        power = 2 if self.settings.shape is Shape.ROUND else 1
        density = np.exp(-(self.space.distances[colours] / self.settings.bandwidth) ** power).sum(0)
        return density / density.max()

class Loose(Production):
    class Settings(Settings):
        margin: float = Field(default=0.1, ge=0, le=1)

    def chances(self, words):
        return words.score >= (1 - self.settings.margin) * words.score.max(axis=0)

def fragile(view):
    '''Fails late.'''
    return 1 / (7 - view.generation)
"""


class Tab:
    """Keeps what the page would keep, and passes everything through JSON as the socket does."""

    def __init__(self, config=None, wcs=None):
        self.served = what_to_serve(config, wcs)
        self.screen = answers.Screen(Choice.opening(self.served.first))
        self.answerer, self.history, self.wanted = answers.Answerer(), [], {}
        self.want()

    def ask(self, **request):
        request = json.dumps(self.wanted | {"goal": self.screen.generation} | request)
        self.screen, reply = self.answerer.answer(self.served, self.screen, request)
        reply = json.loads(json.dumps(reply, allow_nan=False))
        if "history" in reply:
            self.history[reply["history"]["first"] :] = reply["history"]["rows"]
        vars(self).update({k: reply[k] for k in ("settings", "present", "lesson") if k in reply})
        return reply

    def do(self, **request):
        reply = self.ask(**request)
        assert reply.get("problem") is None
        return reply

    def want(self, **wanted):
        self.wanted |= wanted
        return self.do()

    def go(self, generation):
        while self.screen.generation != generation:
            self.do(goal=generation)

    def set(self, key, text):
        """Gives any notice of what the change took out."""
        generation = self.screen.generation
        notice = self.do(key=key, value=text)["notice"]
        if self.screen.view == "population":
            self.go(min(generation, self.settings["generations"]))
        return notice

    def refusal(self, key, text):
        before = self.screen
        reply = self.ask(key=key, value=text)
        assert self.screen is before
        return reply["problem"]

    @property
    def controls(self):
        return {control["key"]: control for control in self.settings["form"]["controls"]}

    @property
    def menus(self):
        return {menu["key"]: menu for menu in self.settings["form"]["menus"]}

    @property
    def config(self):
        return tomllib.loads(self.settings["toml"])


def assert_history_is_that_of(tab, results, group=None):
    rows = results.generations
    if group:
        rows = results.groups.query("group == @group")
    naming = results.group_naming.query("group == @group") if group else results.naming
    assert len(rows) >= len(tab.history) == tab.screen.generation + 1
    for shown, row in zip(tab.history, rows.to_dict("records"), strict=False):
        assert shown["measures"].keys() == row.keys() - {"run", "replicate", "generation", "group"}
        assert shown["measures"] == {
            k: None if pd.isna(row[k]) else row[k] for k in shown["measures"]
        }
        now = naming[naming["generation"] == row["generation"]]
        top = now[now["share"] >= now.groupby("colour")["share"].transform("max") * (1 - 1e-9)]
        words = [shown["terms"][term]["term"] for term in shown["modal"]]
        assert words == top.drop_duplicates("colour")["term"].tolist()


@pytest.fixture
def plugins(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGINS)
    (tmp_path / "start.csv").write_text(
        "colour,label\n" + "".join(f"{n},t{n // 10}\n" for n in range(30))
    )
    (tmp_path / "mine.toml").write_text("""
        generations = 9
        columns.term = "label"
        space.hues = 30
        learner.kind = "mine:Smooth"
        transmission.production = "mine:Loose"
        start.system = "start.csv"
    """)
    return tmp_path / "mine.toml"


QUICK = ("bottleneck", "contact", "growth", "laboratory", "pressures")


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=() if n in QUICK else pytest.mark.slow) for n in list_experiments()],
)
def test_a_shipped_experiments_download_repeats_it(name, survey_for_name):
    tab = Tab(wcs=survey_for_name)
    tab.set("experiment", json.dumps(name))
    for key, menu in list(tab.menus.items())[1:]:
        tab.set(key, menu["choices"][-1][0])
    tab.set("generations", "2")
    tab.go(2)
    results = simulate(tab.config, wcs=survey_for_name)
    assert len(results.runs) == 1
    assert_history_is_that_of(tab, results)


def test_a_laboratory_chain_takes_one_count_or_one_for_each_colour():
    tab = Tab({"space": {"kind": "grid", "shape": [4]}, "transmission": {"bottleneck": 3}})
    tab.set("population.scheme", '"laboratory"')
    for text, value in (("4", 4), ("5, 2, 0, 1", [5, 2, 0, 1])):
        tab.set("transmission.exposures", text)
        tab.set("generations", "2")
        tab.go(2)
        assert tab.config["transmission"]["exposures"] == value
        assert_history_is_that_of(tab, simulate(tab.config))


def test_a_sweep_and_conditions_become_menus_and_the_page_says_so():
    tab = Tab("typology")
    assert "34 sets of settings" in tab.settings["form"]["notes"][0]
    swept = [label for _, label in tab.menus["sweep.transmission.bottleneck"]["choices"]]
    assert str(tab.config["transmission"]["bottleneck"]) == swept[8]
    assert tab.config["learner"]["salient_hues"] == [7, 19, 26, 30]
    tab.set("seed", "5")
    tab.set("transmission.bottleneck", "19")
    tab.set("condition", tab.menus["condition"]["choices"][1][0])
    menu = tab.menus["sweep.transmission.bottleneck"]
    assert dict(menu["choices"])[menu["text"]] == "(set below)"
    assert "salient_hues" not in tab.config["learner"]
    tab.set("sweep.transmission.bottleneck", "2")
    assert (tab.config["transmission"]["bottleneck"], tab.config["seed"]) == (22, 5)


def test_a_config_for_a_fit_runs_as_it_stands_and_the_page_says_so():
    with pytest.warns(InputWarning):
        tab = Tab({"ranges": {"noise.colour": {"low": 0.0, "high": 0.5}}})
    assert "ranges" not in tab.config
    assert "fits nothing" in tab.settings["form"]["notes"][0]


def test_every_key_has_a_control_and_the_main_ones_come_first():
    tab = Tab()
    every = flatten(RunSettings().model_dump()).keys()
    tables = {
        "schedule",
        "population.groups",
        "population.kinds",
        "record.every",
        "record.tables",
        "record.memberships",
    }
    assert every - tab.controls.keys() == tables
    assert list(tab.controls)[:2] == ["transmission.bottleneck", "population.size"]
    sections = [control["section"] for control in tab.controls.values()]
    assert set(sections[: sections.count("")]) == {""}


@pytest.mark.parametrize(
    "kind", [kind for kind in BUILT_IN if "hue" in (built_in(kind).spaces or "hue")]
)
def test_each_learner_brings_its_own_controls_and_each_takes_its_own_text(kind):
    tab = Tab({"space": {"hues": 12}, "population": {"size": 2}})
    tab.set("learner.kind", json.dumps(kind))
    own = {key.removeprefix("learner.") for key in tab.controls if key.startswith("learner.")}
    fields = built_in(kind).Settings.model_fields.keys()
    assert own == {"kind", *fields} - {"hypotheses", "secondary", "prior"}
    shown = {key: control["text"] for key, control in tab.controls.items()}
    for key in [key for key in shown if kind == "bayes" or key.startswith("learner.")]:
        tab.set(key, shown[key])
    assert {key: control["text"] for key, control in tab.controls.items()} == shown


def test_a_key_that_loses_its_effect_is_left_out_and_comes_back():
    tab = Tab("bottleneck")
    tab.set("learner.exponent", "2")
    tab.set("space.hues", "20")
    tab.go(3)
    for key, text in [("learner.kind", '"hebb"'), ("space.kind", '"taxonomy"')]:
        tab.set(key, text)
    assert "space.hues" not in tab.controls
    assert tab.config["learner"] == {"kind": "hebb"}
    assert_history_is_that_of(tab, simulate(tab.config, overrides={"generations": 3}))
    for key, text in [("learner.kind", '"bayes"'), ("space.kind", '"hue"')]:
        tab.set(key, text)
    assert (tab.config["learner"]["exponent"], tab.config["space"]["hues"]) == (2, 20)


def test_a_shorter_run_keeps_the_part_of_the_schedule_that_it_reaches():
    tab = Tab("growth")
    tab.set("generations", "12")
    assert tab.config["schedule"] == [{"generation": 11, "transmission": {"bottleneck": 27}}]
    assert "27 from generation 11" in tab.controls["transmission.bottleneck"]["remark"]


def test_a_long_thinned_run_is_shown_whole_as_far_as_the_page_goes():
    tab = Tab({"generations": 100_000, "record": {"every": 1000, "measures": ["kept"]}})
    assert (tab.config["generations"], tab.config["record"]) == (2000, {"measures": ["kept"]})
    assert len(tab.settings["form"]["notes"]) == 2
    assert "at most 2,000" in tab.refusal("generations", "2001")


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("noise.colour", "2", "from 0 to 1, not 2"),
        ("noise.colour", "0,2", "decimal point"),
        ("noise.colour", "nan", "from 0 to 1"),
        ("noise.colour", "", "from 0 to 1"),
        ("population.size", "2.5", "a whole number"),
        ("population.size", "9" * 400, "a whole number"),
        ("population.teachers", "11", "at most 10"),
        ("seed", "-1", "at least 0"),
        ("learner.salient_hues", "7, 100", "from 0 to 99"),
        ("space.unique_hues", "1 2", "four hues"),
        ("space.kind", '"chips"', "huechain fetch-wcs"),
    ],
)
def test_a_bad_value_is_explained_and_the_run_goes_on(key, text, message):
    tab = Tab({"generations": 3})
    tab.go(2)
    assert message in tab.refusal(key, text)
    tab.go(3)
    assert_history_is_that_of(tab, simulate(tab.config))


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("noise.colour", " .25 ", 0.25),
        ("transmission.invention", "1e-3", 0.001),
        ("learner.reliability", "infer", "infer"),
        ("learner.salient_hues", "[07; 19 26]", [7, 19, 26]),
        ("transmission.fixed_terms", "true", True),
        ("record.measures", '["kept","success"]', ["kept", "success"]),
        ("seed", str(2**63 - 1), 2**63 - 1),
    ],
)
def test_values_are_read_as_they_are_typed(key, text, value):
    tab = Tab()
    tab.set(key, text)
    assert flatten(tab.config)[key] == value


def test_plugins_in_the_config_have_controls_and_the_download_runs_elsewhere(plugins, monkeypatch):
    monkeypatch.chdir(plugins.parent)
    tab = Tab("mine.toml")
    assert tab.controls["learner.bandwidth"]["help"] == "How far an example spreads."
    for key, text in [
        ("learner.kind", '"bayes"'),
        ("learner.kind", '"mine:Smooth"'),
        ("learner.bandwidth", "2"),
        ("learner.shape", '"sharp"'),
        ("transmission.margin", "0.3"),
    ]:
        tab.set(key, text)
    tab.go(4)
    Path("downloads").mkdir()
    monkeypatch.chdir("downloads")
    Path("saved.toml").write_text(tab.settings["toml"], encoding="utf-8")
    assert_history_is_that_of(tab, simulate("saved.toml"))
    tab.set("start.system", '"random"')
    assert_history_is_that_of(tab, simulate(tab.config))


def test_the_page_can_name_no_file_and_no_plugin(plugins):
    # Each of these would do, in a config beside the files.
    (plugins.parent / "other.py").write_text(PLUGINS + "open(__file__ + '.ran', 'w')")
    (plugins.parent / "other.csv").write_bytes((plugins.parent / "start.csv").read_bytes())
    tab = Tab(plugins)
    keys = [*tab.controls, "space.palette", "learner.prior", "inputs.start.csv", "schedule"]
    for key in keys:
        for name in ("other:Smooth", "other:Loose", "other:fragile", "other.csv"):
            for text in (name, json.dumps(name), json.dumps([name])):
                tab.ask(key=key, value=text)
                assert "other" not in tab.settings["toml"].replace(str(plugins.parent), "")
    assert "only the choices in its menu" in tab.refusal("learner.kind", '"other:Smooth"')
    assert "only in a config file" in tab.refusal("learner.log", "other.csv")
    assert "only the choices in its menu" in tab.refusal("experiment", json.dumps(str(plugins)))
    assert not list(plugins.parent.glob("*.ran"))


def test_a_plugin_that_fails_midway_is_named_and_the_run_is_kept(plugins):
    plugins.write_text(plugins.read_text() + 'record.measures = ["mine:fragile"]')
    tab = Tab(plugins)
    tab.go(6)
    history = list(tab.history)
    assert "in the plug-in mine:fragile: ZeroDivisionError" in tab.ask(goal=7)["problem"]
    tab.want(agent=1)
    assert tab.history == history
    assert tab.present["measures"][-1]["definition"] == "Fails late."


def test_a_slow_run_is_shown_as_it_grows_and_comes_back_whole_after_a_kill(monkeypatch):
    def reached(goal):
        tab.do(goal=goal)
        return len(tab.history) - 1

    monkeypatch.setattr(answers, "_SECONDS_BETWEEN_PICTURES", -1)
    tab = Tab({"generations": 6})
    assert [reached(4) for _ in range(5)] == [1, 2, 3, 4, 4]
    tab.answerer = answers.Answerer()
    assert reached(6) == 4
    tab.go(6)
    tab.go(5)
    assert_history_is_that_of(tab, simulate(tab.config))


def test_each_group_has_its_own_controls_system_measures_and_agents():
    tab = Tab("contact")
    tab.set("generations", "3")
    tab.set("population.contact", "0.2")
    tab.set("learner.reliability", "0.6")
    tab.set("population.groups.hills.size", "4")
    tab.set("population.groups.hills.learner.kind", '"hebb"')
    assert tab.controls["population.groups.coast.learner.reliability"]["text"] == "0.6"
    tab.go(3)
    results = simulate(tab.config)
    for group, size, kind in [("hills", 4, "hebb"), ("coast", 10, "bayes")]:
        tab.want(view="population", group=group)
        assert_history_is_that_of(tab, results, group)
        assert tab.present["agent"]["of"] == size
        tab.want(view="lesson")
        menu = tab.controls[f"population.groups.{group}.learner.kind"]
        assert tab.lesson["kind"] == json.loads(menu["text"]) == kind


@pytest.mark.parametrize("scheme", ["generations", "overlapping"])
def test_every_agent_is_shown_as_it_is_and_looking_changes_nothing(scheme):
    tab = Tab({"generations": 3, "population": {"size": 4, "scheme": scheme}})
    results = simulate(tab.config)
    model = results.model(results.runs["run"][0])
    for generation in (1, 2, 3):
        tab.go(generation)
        model.step()
        for place, agent in enumerate(model.places):
            tab.want(agent=place)
            curves, heard = tab.present["agent"]["curves"], agent.learner.examples
            assert [value for each in curves for value in each["membership"]] == (
                agent.membership()["membership"].tolist()
            )
            shown = [
                (each["term"], c) for each in curves for c, n in each["examples"] for _ in range(n)
            ]
            assert sorted(shown) == sorted(
                zip(map(model.world.spell, heard.term), heard.colour, strict=True)
            )
    assert_history_is_that_of(tab, results)


def test_the_nearest_language_is_that_of_compare(made_up_survey):
    tab = Tab({"space": {"kind": "chips"}, "start": {"system": "wcs:7"}}, made_up_survey)
    assert tab.present["nearest"]["number"] == 7
    for generations in (1, 3):
        tab.go(generations)
        results = simulate(tab.config, overrides={"generations": generations}, wcs=made_up_survey)
        (row,) = compare(results, wcs=made_up_survey).itertuples()
        assert tab.present["nearest"]["name"] == f"Language {row.nearest_language}"
        assert math.isclose(tab.present["nearest"]["gnid"], row.gnid)


@pytest.mark.slow
def test_a_real_language_is_called_by_its_name(shared_data):
    tab = Tab({"space": {"kind": "chips"}, "start": {"system": "wcs:13"}}, shared_data / "wcs")
    assert tab.present["nearest"]["name"] == "Berik"


def test_without_the_survey_or_its_chips_the_page_says_what_it_lacks(run, made_up_survey):
    stored = run(wcs=made_up_survey, space={"kind": "chips"}).path
    assert "huechain fetch-wcs" in Tab(stored / "config.toml").present["nearest"]["lacking"]
    palette = next((stored / "inputs").iterdir())
    own = Tab({"space": {"kind": "chips", "palette": str(palette)}})
    assert "not the World Color Survey's" in own.present["nearest"]["lacking"]
    assert "huechain fetch-wcs" in own.refusal("experiment", '"full-colour"')


@pytest.mark.parametrize("kind", ["bayes", "continuous", "som"])
def test_the_taught_learner_is_that_of_learn(kind):
    examples = [("wug", 10), ("dax", 60), ("wug", 14), ("wug", 14)]
    tab = Tab()
    tab.want(view="lesson", examples=examples)
    tab.set("learner.kind", json.dumps(kind))
    table = pd.DataFrame(examples, columns=["term", "hue"])
    expected = learn(table, overrides=[f"learner.kind={kind}"])
    assert [curve["term"] for curve in tab.lesson["curves"]] == ["wug", "dax"]
    shown = np.ravel([curve["membership"] for curve in tab.lesson["curves"]])
    assert shown.tolist() == expected["membership"].tolist()
    tab.set("space.hues", "20")
    assert tab.lesson["curves"] == []


def test_settings_that_only_teach_say_why_no_population_runs_until_they_are_mended(made_up_survey):
    tab = Tab({"generations": 1, "space": {"kind": "chips"}}, made_up_survey)
    assert "fixed_terms" in tab.refusal("learner.kind", '"neural"')
    tab.want(view="lesson")
    tab.set("learner.kind", '"neural"')
    tab.set("learner.steps", "5")
    reply = tab.want(view="population")
    assert "fixed_terms" in reply["refusal"]
    assert "history" not in reply
    assert "fixed_terms" in tab.do(key="population.size", value="2")["refusal"]
    tab.set("transmission.fixed_terms", "true")
    tab.go(1)
    assert_history_is_that_of(tab, simulate(tab.config, wcs=made_up_survey))


@pytest.mark.parametrize("by_way_of", [[], ['"hebb"']])
def test_a_value_of_an_earlier_learner_makes_way_and_the_others_stay(by_way_of):
    tab = Tab()
    tab.set("learner.reliability", "infer")
    tab.set("learner.exponent", "2")
    for kind in by_way_of:
        assert tab.set("learner.kind", kind) == ""
    assert 'took out learner.reliability = "infer", which' in tab.set("learner.kind", '"opponent"')
    assert tab.config["learner"] == {"kind": "opponent"}
    tab.set("learner.kind", '"bayes"')
    assert tab.config["learner"] == {"kind": "bayes", "exponent": 2}


def test_a_setting_of_the_hidden_population_does_not_block_a_lesson(plugins):
    tab = Tab(plugins)
    assert "start.csv" in tab.refusal("space.hues", "20")
    tab.want(view="lesson")
    assert 'took out start.system = "start.csv", which' in tab.set("space.hues", "20")


def test_objects_from_python_are_refused_since_no_download_could_hold_them():
    with pytest.raises(InputError, match="Save each table or plug-in as a file"):
        Tab({"record": {"measures": [assert_history_is_that_of]}})


def test_the_page_shows_what_its_run_drew_and_an_edit_fixes_it(tmp_path):
    (tmp_path / "drawn.toml").write_text(
        "generations = 2\nspace.need_variation = 1\n[vary]\n"
        '"transmission.bottleneck" = {low = 5, high = 30}\n'
        '"learner.reliability" = {low = 0.3, high = 0.6}\n'
    )
    tab = Tab(tmp_path / "drawn.toml")
    tab.go(2)
    results = simulate(tab.config)
    assert_history_is_that_of(tab, results)
    control = tab.controls["transmission.bottleneck"]
    assert control["text"] == str(results.runs["transmission_bottleneck"][0])
    assert "from 5 to 30" in control["remark"]
    tab.set("transmission.bottleneck", "7")
    assert tab.config["transmission"] == {"bottleneck": 7}
    assert list(tab.config["vary"]) == ["learner"]
    tab.set("learner.kind", '"exemplar"')
    assert "vary" not in tab.config
    assert_history_is_that_of(tab, simulate(tab.config))
