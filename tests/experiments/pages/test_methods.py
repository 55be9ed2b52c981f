"""The methods paragraph is true of each condition and group."""

import shutil
import subprocess

import pytest
from running import command, run

from huechain.experiments import methods_paragraph, simulate
from huechain.learners import references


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
        "In the condition “short”, no setting changed",
        "“long” and “kirby”, those were the first settings, and a schedule changed",
        "In the condition “kirby”, agents lived on a ring of degree 2.",
        references.KIRBY,
    ):
        assert part in text


def test_groups_are_named_and_jitter_has_its_unit():
    groups = [{"name": "coast", "size": 5}, {"name": "hills", "learner.reliability": 0.6}]
    text = methods(population={"groups": groups}, noise={"jitter": 2})
    assert "In the group coast, each agent was a Bayesian learner (Dowman), with rel" in text
    assert "= 0.8; in the group hills, each agent was a Bayesian learner (Dowman), with " in text
    assert "coast (of size 5) and hills (of size 10)" in text
    assert "by up to 2 hues" in text


def test_a_swept_component_says_where_its_words_hold():
    sweep = {"transmission.production": ["best", "match"], "communication.rounds": [0, 2]}
    text = methods(sweep=sweep, transmission={"informativeness": 1, "sharpness": 3})
    for part in (
        'Where transmission.production was "best", speakers said the word of highest score.',
        "in proportion to their score to the power 3.",
        "over its size to the power 1.",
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
