"""The ODD description has the protocol's outline, and is true of the runs at hand."""

import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from running import run

from huechain.experiments import (
    InputError,
    import_chains,
    methods_paragraph,
    odd_description,
    simulate,
)
from huechain.learners.registry import BUILT_IN
from huechain.simulation.registry import SCHEMES

SMALL = {"replicates": 1, "generations": 1, "space.hues": 12}
ELEMENTS = [
    "Purpose and patterns",
    "Entities, state variables, and scales",
    "Process overview and scheduling",
    "Design concepts",
    "Initialization",
    "Input data",
    "Submodels",
]
CONCEPTS = (
    "Basic principles, Emergence, Adaptation, Objectives, Learning, Prediction, Sensing, "
    "Interaction, Stochasticity, Collectives, Observation"
)
MANY_KEYS = {
    "generations": 3,
    "space": {"hues": 12, "need_variation": 0.3},
    "population": {
        "network": "small_world",
        "teachers": 2,
        "groups": [
            {"name": "donor", "size": 3, "frozen": True},
            {"name": "town", "size": 6, "contact": 0.2, "start.system": "none"},
        ],
        "kinds": [{"name": "few", "share": 0.3, "learner.kind": "exemplar"}],
    },
    "transmission": {"production": "match", "sharpness": 2, "frequency": 1, "informativeness": 1},
    "noise": {"word": 0.1, "jitter": 1},
    "communication": {"game": "discriminate", "least_distance": 2, "invention": 0.1},
    "vary": {"learner.reliability": {"low": 0.5, "high": 0.9}},
    "schedule": [
        {"generation": 2, "communication.rounds": 1},
        {"generation": 3, "introduce": {"term": "azul", "colours": [3]}},
    ],
    "replicates": 2,
}


def sections(results):
    """The text under each heading, by its number."""
    _, *parts = re.split(r"^([\d.]+|References).*\n[=-]+$", odd_description(results), flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def odd(keys):
    return sections(simulate(SMALL | keys))


@pytest.fixture(scope="module")
def many_keys():
    return simulate(MANY_KEYS)


def test_it_has_the_protocols_elements_and_concepts_and_marks_the_gaps():
    results = simulate(SMALL)
    text, said = odd_description(results), sections(results)
    assert re.findall(r"^\d (.+)\n=+$", text, re.M) == ELEMENTS
    assert ", ".join(re.findall(r"^4\.\d+ (.+)\n-+$", text, re.M)) == CONCEPTS
    assert re.fullmatch(r"\s*\[AUTHOR: .*purpose.*]\s*\[AUTHOR: .*patterns.*]\s*", said["1"])
    assert "Grimm, V." in said["References"]
    assert "Dowman, M." in said["References"]


def test_nothing_is_said_of_what_is_switched_off():
    said = odd({"transmission.invention": 0, "noise.colour": 0})
    assert said.pop("7.5").strip() == "This played no part in these runs."
    text = "".join(said.values())
    for word in ("game", "group", "kind", "schedule", "salien", "score", "plug-in", "{"):
        assert word not in text
    for word in ("invented", "errors", "founders", "network"):
        assert word not in said["4.9"]


def test_every_sentence_of_the_methods_paragraph_has_its_place(many_keys):
    paragraph, *works = methods_paragraph(many_keys).strip().split("\n\n")
    text = odd_description(many_keys)
    for sentence in [*re.split(r"(?<=\.) (?=[A-Z])", paragraph), *works]:
        assert sentence in text
    assert "7.6" not in sections(many_keys), "the outline should have a place for these topics"


@pytest.mark.parametrize(
    ("section", "part"),
    [
        ("2", "its place, its group, its kind, its teachers, the examples"),
        ("3", "From generation 2, all the games of a round"),
        ("3", "A frozen group only spoke."),
        ("4.4", "Before generation 2, no agent corrected or rewarded another; from generation 2"),
        ("4.9", "- The links of the network."),
        ("4.9", "- The settings that each run drew"),
        ("4.9", "- From generation 2, the partners and topics of games."),
        ("4.11", "- loan_share: "),
        ("5", "in the group town, each founder had one example of its word"),
        ("5", "In the group donor, the founders spoke as given"),
        ("6", "A fixed schedule changed communication.rounds at generation 2."),
        ("7.4", "In the kind few of the group town, a colour's membership in a word was the sum"),
        ("7.5", "From generation 2, if no colour was far enough"),
    ],
)
def test_a_statement_says_of_whom_and_when_it_is_true(many_keys, section, part):
    assert part in sections(many_keys)[section]


def test_a_drawn_key_is_given_by_its_range(many_keys):
    (line,) = re.findall("“reliability” was .*", sections(many_keys)["7.4"])
    assert re.findall(r"\d\.\d+", line) == ["0.5", "0.9"]


def test_the_steps_come_in_the_order_of_the_engine(many_keys):
    steps = re.findall(r"^([A-Z][a-z ]+)\. ", sections(many_keys)["3"], re.M)
    assert steps == [
        "Settings",
        "Turnover and teaching",
        "Games",
        "Introduced words",
        "Observation",
    ]


def test_each_scheme_has_its_own_account():
    said = odd(
        {
            "conditions": [
                {"name": name, "population.scheme": name, "transmission.bottleneck": 4}
                | ({"communication.rounds": 1} if name == "closed" else {})
                for name in SCHEMES
            ]
        }
    )
    for name in SCHEMES:
        assert f"\n\nIn the condition “{name}”, " in said["3"]
    assert "[AUTHOR" not in said["3"]
    for section, part in (("7.3", "each turn to speak"), ("4.8", "taught by the neighbours")):
        where = "".join(re.findall(f"[^.]*{part}", said[section]))
        assert "“overlapping”" in where
        assert "“laboratory”" not in where
    assert "“overlapping”" not in "".join(re.findall("[^.]*the last holder", said["4.8"]))


def test_each_learner_says_how_it_works():
    conditions = [{"name": kind, "learner.kind": kind} for kind in BUILT_IN if kind != "neural"]
    said = odd({"conditions": conditions, "transmission.bottleneck": 4})["7.4"]
    assert "[AUTHOR" not in said
    assert "{" not in said
    for each in conditions:
        assert f"“{each['name']}”" in said.partition("These settings")[0]


def test_the_bayesian_learner_is_described_under_its_own_settings():
    said = odd({"learner": {"sampling": "weak", "decision": "map", "contrast": 0.5}})["7.4"]
    assert "(1 + p)/2 inside" in said
    assert "most probable hypothesis" in said
    assert "“contrast” was 0.5. The bias against the meanings of earlier words." in said
    assert "|h|" not in said
    assert "posterior probability" not in said


def test_with_no_teaching_it_is_not_called_iterated_learning():
    games = {"population.scheme": "closed", "communication": {"rounds": 1, "invention": 0.1}}
    results = simulate(SMALL | games | {"transmission.bottleneck": 0})
    said = sections(results)
    assert "iterated" not in odd_description(results)
    assert "Nobody was taught" in said["7.3"]
    assert "taught" not in said["4.8"]


PLUG_INS = """
from huechain.learners.rivals.exemplar import Exemplar
from huechain.simulation import Game, Scheme

class Changed(Exemplar):
    pass

class Described(Exemplar):
    details = "it forgot by {decay}"

class Lazy(Scheme):
    def step(self):
        pass

class Easy(Game):
    details = "the hearer always won"

    def play(self, game, rng):
        return 1.0
"""


def test_a_plug_in_describes_itself_or_leaves_a_gap_and_is_not_run(tmp_path, monkeypatch):
    (tmp_path / "odd_parts.py").write_text(PLUG_INS)
    monkeypatch.chdir(tmp_path)
    keys = {"population.scheme": "odd_parts:Lazy", "communication.game": "odd_parts:Easy"}
    sweep = {"learner.kind": ["odd_parts:Changed", "odd_parts:Described"]}
    folder = run(SMALL | keys | {"communication.rounds": 1, "sweep": sweep}, tmp_path).path
    for name in [name for name in sys.modules if "odd_parts" in name]:
        monkeypatch.delitem(sys.modules, name)
    (tmp_path / "odd_parts.py").unlink()
    said = sections(folder)
    assert not any("odd_parts" in name for name in sys.modules)
    assert "[AUTHOR: describe how the learner odd_parts:Changed works.]\n" in said["7.4"]
    assert "it forgot by “decay”" in said["7.4"]
    assert "the sum" not in said["7.4"], "a subclass does not inherit its parent's account"
    assert "The hearer always won. [AUTHOR: check" in said["7.5"]
    for section in ("3", "4.4", "4.6", "4.7"):
        assert "[AUTHOR" in said[section]


def test_people_have_no_odd_description(tmp_path):
    rows = [
        {"chain": "x", "generation": generation, "hue": hue, "term": "ab"[hue > 5]}
        for generation in (1, 2)
        for hue in range(12)
    ]
    results = import_chains(pd.DataFrame(rows), tmp_path, overrides=["space.hues=12"])
    with pytest.raises(InputError, match="ODD describes a model"):
        odd_description(results)


def test_the_command_prints_it_and_its_latex_compiles(tmp_path, command_here):
    conditions = [{"name": r"50% & \input{x}"}, {"name": "b", "noise.colour": 0}]
    results = run(MANY_KEYS | {"conditions": conditions}, tmp_path)
    assert command_here("methods", results.path, "--odd").stdout == odd_description(results)
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex and pdftotext")
    body = command_here("methods", results.path, "--odd", "--format", "latex").stdout
    start = r"\documentclass{article}\usepackage[T1]{fontenc}\begin{document}\raggedright"
    (tmp_path / "m.tex").write_text(f"{start}\n{body}\\end{{document}}", encoding="utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "m.tex"], cwd=tmp_path, check=True)
    typeset = " ".join(
        subprocess.check_output(["pdftotext", "m.pdf", "-"], cwd=tmp_path, text=True).split()
    )
    for part in (r"50% & \input{x}", "4.9 Stochasticity", "[AUTHOR: state the purpose."):
        assert part in typeset
