"""Agents, chips and nodes are the same ones however a program or a keyboard spelled them."""

import pandas as pd
import pytest

from huechain.experiments import InputWarning, learn
from huechain.experiments.readers.naming import read_naming_systems
from huechain.experiments.readers.networks import read_edges
from huechain.experiments.readers.spaces import read_palette, read_tree
from huechain.experiments.readers.text import TextFile

FLOATS = pytest.mark.parametrize("form", [".1f", ".3e", ".0E"])


def file(text):
    return TextFile("t.csv", text.encode())


@FLOATS
def test_an_agent_saved_as_a_float_is_that_number(form):
    rows = "".join(f"{source},{target:{form}}\n" for source, target in [(1, 2), (2, 3), (3, 10)])
    edges = read_edges(file(f"source,target\n{rows}"), 4)
    assert edges.tolist() == [[0, 1], [1, 2], [2, 3]]


@FLOATS
def test_a_chip_saved_as_a_float_is_that_number(form):
    palette = read_palette(file(f"chip,hex\n{10:{form}},#ffffff\n{2:{form}},#000000\n"))
    assert (palette.labels, palette.hex) == ([2, 10], ["#000000", "#ffffff"])


@pytest.mark.parametrize("name", ["1.5", "1E5", "\N{FULLWIDTH DIGIT ONE}"])
def test_other_names_stay_as_typed(name):
    assert read_palette(file(f"chip,hex\n{name},#ffffff\n2,#000000\n")).labels == [name, "2"]


def test_a_no_break_space_does_not_split_a_node_or_an_agent_in_silence():
    tree = 'node,height,children\nbig cat,1,"lion, puma"\nall,2,"big\xa0cat, pig"\n'
    with pytest.warns(InputWarning, match="different nodes or objects"):
        read_tree(file(tree + 'top,3,"all, big cat"\n'))
    with pytest.warns(InputWarning, match="different agents"):
        read_edges(file("source,target\nAnn,Di Li\nDi\xa0Li,Bo\n"), 4)


def test_a_numbered_term_that_was_also_saved_as_a_float_earns_a_warning():
    with pytest.warns(InputWarning, match=r"1/1\.0 differ only in"):
        learn(pd.DataFrame({"term": ["1", "1.0"], "hue": [1, 2]}))


@pytest.mark.parametrize("heading", ["n()", "Percent"])
def test_dplyrs_counts_and_percentages_weight_a_naming_table(heading):
    palette = read_palette(file("hex\n#ffffff\n#000000\n"))
    table = file(f"chip,term,{heading}\n1,a,75\n1,b,25\n2,b,100\n")
    assert read_naming_systems(table, palette)[0].shares["a"].tolist() == [0.75, 0]
