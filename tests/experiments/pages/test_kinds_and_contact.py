"""What the methods, the report and the live page say of kinds, frozen groups and loanwords."""

from pathlib import Path

import pytest
from running import run

from huechain.experiments import methods_paragraph, simulate
from huechain.experiments.config.design import Design
from huechain.experiments.config.keys import assigned
from huechain.experiments.pages.live.answers import Answerer, Request, Screen
from huechain.experiments.pages.live.settings import Choice, Preset, Served
from huechain.experiments.plots import write_report

BOLD = {"name": "bold", "share": 0.4, "learner.reliability": 0.5, "transmission.frequency": 2}
DONOR = {"name": "town", "size": 3, "frozen": True, "start.system": "random"}
AZUL = {"term": "azul", "colours": [12, 13], "speakers": 0.3, "examples": 5, "group": "farm"}
CONFIG = {
    "replicates": 1,
    "generations": 3,
    "space.hues": 20,
    "population.kinds": [BOLD],
    "population.groups": [DONOR, {"name": "farm", "contact": 0.2}],
    "schedule": [{"generation": 2, "introduce": AZUL}],
}


def test_the_methods_state_each_new_key():
    text = methods_paragraph(simulate(CONFIG | {"communication.rounds": 1}))
    for said in (
        "The group town was frozen",
        "An utterance that an agent heard was from another group with probability 0.2.",
        "with the probability of contact of that agent's group",
        "of the kind bold with probability 0.4, and otherwise of the kind default.",
        "in the kind bold, each new agent was a Bayesian learner (Dowman), with reliability = 0.5",
        "in the kind bold, to score a word, its membership was multiplied by its number of "
        "examples to the power 2",
        "At the end of generation 2, a random share of 0.3 of the adults of the group farm heard "
        "the word “azul” 5 times each, with the colours 12 and 13",
    ):
        assert said in text


def test_the_methods_give_the_ranges_of_drawn_keys():
    vary = {
        "population.kinds.bold.share": {"low": 0.1, "high": 1},
        "population.kinds.bold.transmission.informativeness": {"low": 0, "high": 3},
        "population.groups.farm.contact": {"low": 0, "high": 0.25},
        "schedule.0.introduce.speakers": {"low": 0.2, "high": 0.75},
    }
    config = CONFIG | {"vary": vary, "population.groups": [DONOR, {"name": "farm"}]}
    config["schedule"] = [{"generation": 2, "introduce": {"term": "azul", "colours": [12]}}]
    text = methods_paragraph(simulate(config))
    for said in (
        "probability 0.1 to 1, and otherwise",
        "power 0 to 3",
        "probability 0 to 0.25",
        "share of 0.2 to 0.75",
    ):
        assert said in text


@pytest.mark.slow
def test_the_report_draws_a_kind_that_is_seldom_born(tmp_path):
    kinds = [BOLD, {"name": "rare", "share": 1e-6}]
    config = CONFIG | {"population.kinds": kinds, "space": {"kind": "grid", "shape": [4, 5]}}
    del config["space.hues"]
    page = write_report(run(config, tmp_path)).read_text(encoding="utf-8")
    for said in ("Each group or kind", "A frozen group is left out", "Everyone who is not frozen"):
        assert said in page


@pytest.fixture
def ask():
    preset = Preset("mine", "", Path(), Design(assigned({}, CONFIG)))
    answerer, screens = Answerer(), [Screen(Choice.opening(preset))]

    def ask(**wanted):
        request = Request(**wanted).model_dump_json()
        screen, reply = answerer.answer(Served([preset], preset), screens[-1], request)
        screens.append(screen)
        assert "problem" not in reply, reply["problem"]
        return reply

    return ask


def test_the_live_page_shows_each_part_as_the_tables_have_it(ask):
    groups = simulate(CONFIG).groups
    for name in ("town", "farm", "default", "bold"):
        reply = ask(goal=3, group=name)
        while len(reply["history"]["rows"]) + reply["history"]["first"] < 4:
            reply = ask(goal=3, group=name)
        row = groups.query("group == @name").iloc[-1]
        shown = reply["history"]["rows"][-1]["measures"]
        assert shown == pytest.approx({key: row[key] for key in shown})
        assert name in (reply["present"]["agent"]["group"], reply["present"]["agent"]["kind"])


def test_the_live_page_has_controls_for_the_new_keys_and_teaches_a_kind(ask):
    form = ask()["settings"]["form"]
    controls = {each["key"]: (each["section"], each["text"]) for each in form["controls"]}
    assert controls["population.kinds.bold.share"] == ("kind bold", "0.4")
    assert controls["population.groups.farm.contact"] == ("group farm", "0.2")
    assert controls["population.groups.town.frozen"] == ("group town", "true")
    assert "30% of the adults of farm hear “azul” 5 times each" in form["notes"][-1]

    def curve(group, **change):
        lesson = ask(view="lesson", group=group, examples=[("a", 3)], **change)["lesson"]
        return lesson["curves"][0]["membership"]

    assert curve("bold") != curve("default")
    assert curve("bold", key="population.kinds.bold.learner.reliability", value="0.8") == curve(
        "default"
    )
