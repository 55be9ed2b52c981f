"""What a user reads: tables and messages on a terminal, and warnings in Python."""

import re
import sys

import numpy as np
import pandas as pd
import pytest

from huechain.experiments import InputWarning, list_experiments, simulate, summarise
from huechain.experiments.cli.running import list_
from huechain.experiments.cli.terminal import print_table

MEASURES = ["n_terms", "agreement", "complexity", "change", "coverage", "overlap", "kept"]


@pytest.fixture
def shown(capsys, monkeypatch):
    """Print on a terminal of some width, and give the lines."""

    def shown(write, what, width=80):
        monkeypatch.setenv("COLUMNS", str(width))
        for stream in (sys.stdout, sys.stderr):
            monkeypatch.setattr(stream, "isatty", lambda: True)
        write(what)
        lines = re.sub(r"\x1b\[[\d;]*m", "", "".join(capsys.readouterr())).splitlines()
        assert max(map(len, lines)) <= width
        return lines

    return shown


def read_back(lines):
    """Each printed table's cells, under the last line of their headings."""
    tables = []
    for block in "\n".join(lines).split("\n\n"):
        head, body = re.split(r"\n[─-]+\n", block)
        rows = [row.split() for row in body.splitlines()]
        tables.append(pd.DataFrame(rows, columns=head.splitlines()[-1].split()))
    return tables


@pytest.mark.parametrize("width", [50, 60, 80, 200])
def test_a_wide_table_comes_in_parts_that_keep_every_number_whole_and_labelled(shown, width):
    keys = {"transmission_informativeness": [0, 0, 1], "transmission_bottleneck": [20, 40, 20]}
    numbers = pd.DataFrame(np.random.default_rng(0).uniform(1, 20, (3, 7)), columns=MEASURES)
    parts = read_back(shown(print_table, pd.DataFrame(keys).join(numbers), width))
    assert (len(parts) == 1) == (width == 200)
    whole = pd.concat([part.set_index(["informativeness", "bottleneck"]) for part in parts], axis=1)
    assert whole.index.tolist() == [("0", "20"), ("0", "40"), ("1", "20")]
    assert whole.to_dict("list") == numbers.map("{:.3f}".format).to_dict("list")


@pytest.mark.parametrize("width", range(40, 80, 3))
def test_an_interval_stays_beside_its_estimate(shown, width):
    names = [*MEASURES[:4], "gap", "gap_low", "gap_high"]
    table = pd.DataFrame({"measure": ["a", "b"]} | dict.fromkeys(names, 0.5))
    assert list(read_back(shown(print_table, table, width))[-1])[-3:] == names[-3:]


def test_settings_are_as_typed_and_keep_a_section_that_tells_them_apart(shown):
    table = pd.DataFrame(
        {"transmission_invention": [0.01255], "communication_invention": [0.1 + 0.2], "gap": [2e-7]}
    )
    sections, _, _, row = shown(print_table, table)
    assert sections.split() == ["transmission_", "communication_"]
    assert row.split() == ["0.01255", "0.3", "2.0e-07"]


def test_long_lines_break_between_words_and_go_on_indented(shown):
    lines = shown(lambda _: list_(), None, 60)
    words = [word for entry in list_experiments().items() for word in " ".join(entry).split()]
    assert " ".join(lines).split() == words
    assert [line.split()[0] for line in lines if line[0] != " "] == list(list_experiments())


def test_the_list_of_commands_cuts_off_no_description(command_here):
    commands = command_here("--help").stdout.partition("Commands:")[2]
    assert "sensitivity" in commands
    assert "..." not in commands


def test_a_warning_points_to_the_users_own_line():
    flat = {"production": "match", "sharpness": 0.001, "fixed_terms": True}
    results = simulate({"replicates": 2, "generations": 2, "transmission": flat})
    with pytest.warns(InputWarning, match="^the simulation: complexity is below") as caught:
        summarise(results)
    assert caught[0].filename == __file__
