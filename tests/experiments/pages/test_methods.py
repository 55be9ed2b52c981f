"""The methods paragraph is true of each condition and group."""

import re
import shutil
import subprocess

import pandas as pd
import pytest
from running import command, run

from huechain.experiments import import_chains, methods_paragraph, simulate
from huechain.learners import references
from huechain.learners.component import keys_of
from huechain.simulation.laboratory import Laboratory
from huechain.simulation.settings import SECTIONS


def methods(**config):
    return methods_paragraph(simulate({"replicates": 1, "generations": 1} | config))


def test_a_sweep_lists_its_values_and_cites_in_full():
    text = methods(replicates=2, sweep={"transmission.bottleneck": [8, 30]})
    paragraph, *works = text.strip().split("\n\n")
    for part in ("4 runs", "8 or 30 examples", "reliability = 0.8", "the English terms"):
        assert part in paragraph
    for part in ("game", "schedule", "misperceived", "score"):
        assert part not in paragraph
    assert works == [references.DOWMAN]


def test_what_is_not_true_of_every_condition_says_of_which():
    text = methods(
        generations=3,
        start={"system": "random"},
        schedule=[{"generation": 3, "transmission.bottleneck": 10}],
        conditions=[
            {"name": "long", "generations": 4},
            {"name": "short", "generations": 2, "space.hues": 8},
            {"name": "kirby", "population.scheme": "replacement"},
        ],
    )
    for part in (
        "In the conditions “long” and “kirby”, the founders spoke 12 words assigned at random.",
        "In the condition “short”, the founders spoke 8 words assigned at random.",
        "In the condition “short”, a learner remembered 40 examples from its teachers.",
        "“long” and “kirby”, before generation 3, a learner remembered 40 examples from its "
        "teachers; from generation 3, a learner remembered 10 examples from its teachers.",
        "In the condition “kirby”, agents lived on a ring of degree 2.",
        references.KIRBY,
    ):
        assert part in text


def test_groups_are_named_and_jitter_has_its_unit():
    groups = [{"name": "coast", "size": 5}, {"name": "hills", "learner.reliability": 0.6}]
    text = methods(population={"groups": groups}, noise={"jitter": 2})
    assert "In the group coast, each new agent was a Bayesian learner (Dowman), with rel" in text
    assert (
        "= 0.8; in the group hills, each new agent was a Bayesian learner (Dowman), with " in text
    )
    assert "coast (of size 5) and hills (of size 10)" in text
    assert "by up to 2 hues" in text


def test_a_swept_component_says_where_its_words_hold():
    sweep = {"transmission.production": ["best", "match"], "communication.rounds": [0, 2]}
    text = methods(sweep=sweep, transmission={"informativeness": 1, "sharpness": 3})
    for part in (
        'Where transmission.production was "best", speakers said the word of highest score.',
        'Where transmission.production was "match", scores were raised to the power 3 before',
        "divided by its size to the power 1.",
        "Where communication.rounds was 0, no games were played.",
        "a Gaussian of deviation 5 hues",
    ):
        assert part in text


def test_perception_is_given_as_formulas(made_up_survey, monkeypatch):
    monkeypatch.setenv("HUECHAIN_WCS", str(made_up_survey))
    keys = {"blue_yellow": 0.6, "chroma_knee": 20, "hue_pull": 0.8, "pull_towards": 225}
    text = methods(space={"kind": "chips"} | keys, start={"system": "random"})
    for part in ("multiplied by 0.6", "/ln(1 + 30/k) with k = 20", "s = 0.8 and t = 225°"):
        assert part in text


def test_laboratory_chains_on_a_taxonomy():
    transmission = {"fixed_terms": True, "examples_per_term": 4}
    text = methods(
        space={"kind": "taxonomy"}, transmission=transmission, learner={"basic_bias": 10}
    )
    for part in ("4 examples of each term", "took each word in turn", "none was invented"):
        assert part in text
    assert "reliability = 1 and basic_bias = 10" in text
    assert text.endswith(f"\n\n{references.XU_TENENBAUM}\n")


def test_sharpness_is_not_stated_where_examples_of_each_term_replace_the_rule():
    conditions = [
        {"name": "each", "transmission.examples_per_term": 3},
        {"name": "match", "transmission.sharpness": 2},
    ]
    text = methods(transmission={"fixed_terms": True, "production": "match"}, conditions=conditions)
    assert "In the condition “match”, scores were raised to the power 2" in text
    assert text.count("scores were raised") == 1


def test_a_lone_agent_has_no_network_and_no_partner():
    text = methods(population={"size": 1}, communication={"rounds": 1})
    assert "The population had 1 agent. Over time" in text
    assert "started 10 games with itself." in text
    assert "network" not in text
    assert "neighbour" not in text


def test_a_network_is_named_only_where_and_when_there_is_one():
    text = methods(population={"groups": [{"name": "one", "size": 1}, {"name": "many"}]})
    assert ". In the group many, the agents of a group lived on a complete network." in text
    growth = [{"generation": 2, "population.size": 5}]
    text = methods(generations=2, population={"size": 1}, schedule=growth)
    assert "From generation 2, agents lived on a complete network." in text
    assert "complete network" in methods(population={"size": 2, "network": "ring"})


def test_games_that_a_schedule_turns_on_and_off():
    rounds = [{"generation": at, "communication.rounds": n} for at, n in ((2, 3), (4, 0))]
    text = methods(generations=4, schedule=rounds, population={"size": 3})
    assert (
        "Before generation 2, no games were played; in generations 2 to 3, each generation played "
        "3 rounds of games; from generation 4, no games were played. In generations 2 to 3, in a "
        "round, each adult started 10 games"
    ) in text


def test_what_no_generation_heard_is_not_stated():
    text = methods(schedule=[{"generation": 1, "transmission.bottleneck": 7}])
    assert ". A learner remembered 7 examples" in text
    assert "40" not in text
    for part in ("remembered", "learned", "probability"):
        assert part not in methods(generations=0)


@pytest.mark.parametrize(
    ("keys", "model"),
    [
        ({}, "iterated learning"),
        ({"transmission.bottleneck": 0}, "an agent-based model"),
        ({"generations": 0}, "an agent-based model"),
        ({"sweep": {"transmission.bottleneck": [0, 5]}}, "an agent-based model"),
        ({"schedule": [{"generation": 1, "transmission.bottleneck": 0}]}, "an agent-based model"),
        ({"schedule": [{"generation": 2, "transmission.bottleneck": 0}]}, "iterated learning"),
    ],
)
def test_runs_are_of_iterated_learning_only_if_each_condition_teaches(keys, model):
    games = {"generations": 2, "space.hues": 8, "communication": {"rounds": 1, "invention": 0.1}}
    assert re.match(f"We made . runs? of {model}[.,]", methods(**games | keys))


def test_conditions_differ_only_in_keys_whose_values_differ():
    same = {"noise.word": 0.1, "learner.reliability": 0.8}
    conditions = [
        {"name": "a", "noise.word": 0.1, "transmission.bottleneck": 40, "space.hues": 20},
        {"name": "b", "learner.width_bias": 1} | same,
    ]
    text = methods(conditions=conditions, sweep={"noise.colour": [0.2]})
    assert "Conditions differed in space.hues and learner.width_bias." in text
    assert "differed in name only" in methods(conditions=[{"name": n} | same for n in "ab"])


def test_a_clause_is_not_claimed_for_swept_values_where_it_is_false():
    sweep = {"transmission.informativeness": [0, 1], "transmission.frequency": [0, 1]}
    assert (
        "Where transmission.informativeness was 0 and transmission.frequency was 1, or where "
        "transmission.informativeness was 1, speakers said the word of highest score."
    ) in methods(sweep=sweep, space={"hues": 8})


def test_long_values_are_whole_and_files_have_no_folder(tmp_path):
    (tmp_path / "start.csv").write_text("term,from,to\nall,0,99\n")
    salient = list(range(40))
    text = methods(learner={"salient_hues": salient}, start={"system": tmp_path / "start.csv"})
    assert f"salient_hues = {salient}" in text
    assert "the system of start.csv." in text


def test_items_that_are_not_colours_go_by_their_own_noun():
    text = methods(space={"kind": "grid", "shape": [3, 4]}, communication={"rounds": 1})
    for part in ("12 items on a grid of 3 × 4", "guessed an item", "deviation 1 steps"):
        assert part in text
    assert "colour" not in text.partition("\n")[0]


def test_a_measure_is_given_the_tolerance_that_it_reads():
    text = methods(record={"measures": ["kept", "success"]}, communication={"tolerance": 3})
    assert "We also measured kept and success (with a tolerance of 3 hues)." in text


def test_every_key_is_in_the_paragraph():
    """A new key needs a clause, unless the paragraph words it together with others."""
    worded_with_others = {
        "space": {"kind", "need", "need_smoothing"},
        "population": {"scheme", "network", "degree", "rewiring", "connected", "groups", "kinds"},
        "transmission": {"production"},
        "communication": {"game", "tolerance", "context", "feedback"},
        "start": {"system", "n_terms"},
    }
    for section, settings in SECTIONS.items():
        silent = {
            name
            for name, key in keys_of(settings).items()
            if not (key.clause or Laboratory.clauses.get(f"{section}.{name}"))
        }
        assert silent == worded_with_others.get(section, set())


@pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")
def test_a_lab_is_said_to_have_shown_only_what_it_showed(tmp_path):
    rows = [
        {"chain": chain, "generation": generation, "hue": 8 * hue, "term": "ab"[hue > 5]}
        for chain in "xy"
        for generation in (1, 2)
        for hue in range(12)
    ]
    results = import_chains(pd.DataFrame(rows), tmp_path, overrides=["space.hues=100"])
    text = methods_paragraph(results)
    assert "Participants named 12 of the 100 hues on a circle." in text
    assert "In the measures, every colour that was asked about counted equally." in text
    assert "weights" not in text


@pytest.mark.slow
def test_the_command_prints_latex_that_compiles_with_users_text_as_typed(
    tmp_path, made_up_survey, monkeypatch
):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex and pdftotext")
    conditions = [{"name": r"50% & \input{x}"}, {"name": "b", "population.scheme": "replacement"}]
    # The formula of perception has signs that LaTeX does not read as they are.
    monkeypatch.setenv("HUECHAIN_WCS", str(made_up_survey))
    chips = {"space.kind": "chips", "space.hue_pull": 0.5, "start.system": "random"}
    conditions.append({"name": "c"} | chips)
    results = run({"replicates": 1, "generations": 1, "conditions": conditions}, tmp_path)
    body = command("methods", results.path, "--format", "latex").stdout
    start = r"\documentclass{article}\usepackage[T1]{fontenc}\begin{document}\raggedright"
    (tmp_path / "m.tex").write_text(f"{start}\n{body}\\end{{document}}", encoding="utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "m.tex"], cwd=tmp_path, check=True)
    typeset = subprocess.check_output(["pdftotext", "m.pdf", "-"], cwd=tmp_path, text=True)
    assert r"50% & \input{x}" in " ".join(typeset.split())
    assert "Syntax without natural selection" in " ".join(typeset.split())
