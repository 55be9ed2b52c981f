import io
import re

import numpy as np
import pandas as pd
import pytest
from running import INPUTS, command

from huechain.experiments import InputError, InputWarning, learn
from huechain.experiments.readers.networks import read_edges
from huechain.experiments.readers.spaces import read_palette, read_similarities, read_tree
from huechain.experiments.readers.systems import read_need, read_start
from huechain.experiments.readers.text import TextFile
from huechain.learners.spaces.hue_circle import HueCircle

FOUR = HueCircle(4)


def file(text):
    return TextFile("theirs.csv", text.encode())


@pytest.fixture
def learn_from(tmp_path):
    def learned(text, *overrides):
        (tmp_path / "theirs.csv").write_text(text, encoding="utf-8")
        return learn(tmp_path / "theirs.csv", overrides=overrides)

    return learned


@pytest.mark.parametrize("name", ["excel-semicolons.csv", "old-mac.csv", "titled.tsv"])
def test_examples_as_users_save_them(name):
    clean = learn(INPUTS / "clean.csv")
    assert clean["term"].unique().tolist() == ["NA", "verde", "azúl"]
    assert learn(INPUTS / name).equals(clean)


@pytest.mark.parametrize(
    ("name", "message"),
    [("windows-1252.csv", "not UTF-8.*CSV UTF-8"), ("degrees.csv", "line 3.*100 hues")],
)
def test_examples_that_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        learn(INPUTS / name)


def test_the_command_warns_of_empty_cells_and_prints_full_precision(learn_from, command_here):
    done = command_here("learn", INPUTS / "empty-cell.csv")
    assert done.returncode == 0
    assert re.fullmatch(r"Warning: .*lines 3 and 4.*\n", done.stderr)
    printed = [float(line.split(",")[2]) for line in done.stdout.splitlines()[1:]]
    assert printed == learn_from("term,hue\nred,2\nred,4")["membership"].tolist()


def test_awkward_terms_print_as_typed_but_for_a_formula():
    printed = pd.read_csv(
        io.StringIO(command("learn", INPUTS / "awkward-terms.csv").stdout), dtype=str
    )
    assert printed["term"].unique().tolist() == [
        "$x^$",
        "<b>red</b>",
        "'=1+1",
        "_pale",
        "红",
        "007",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nTERM;Colour\né;1,5\né;20",
        "term and hue, as told\n\n Hue | Term \n1.5 | é\n\n20 | é\n",
        'term,hue,,\n"é","1,5",,\nterm,hue,,\ne\u0301,2e1,,',
        "term  hue\né  1.5\né  20",
    ],
)
def test_the_rest_of_their_kind(text, learn_from):
    expected = learn(
        pd.DataFrame({"term": "é", "hue": [1.5, 20]}), overrides=["learner.kind=continuous"]
    )
    assert learn_from(text, "learner.kind=continuous").equals(expected)


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        ("", [], "line 1 is not the header"),
        ("red,2\n", [], "`term` and `colour`"),
        ("term,hue\n", [], "no rows"),
        ("term,hue\nred,2,5", [], "line 2: there are more cells"),
        ("term,hue\nred,-1", [], "line 2: the hue -1 is off the circle"),
        ("term,hue\nred,100", [], "off the circle"),
        ("term,hue\nred,nan", [], "'nan' is not a number"),
        ("term,hue\nred,2.5", [], 'learner.kind = "continuous"'),
        ('term,hue\n"red,2\nblue,3', [], "line 2: a quote opens"),
        ('term,hue\nred,"1,234"', [], "ambiguous"),
        ("term,hue,colour\nred,1,2", [], "could both be the colour"),
        ("term,hue,reliability\nred,1,80", [], "must be from 0 to 1"),
        ("term,hue,positive\nred,1,maybe", [], "neither true nor false"),
        ("term,hue,cue\nred,1,some", [], "the cue 'some' is not among"),
        ("term,hue,positive\nred,1,no", ["learner.kind=hebb"], "cannot use the column `positive`"),
        ("term,hue\nred,1\nred,1", ["learner.kind=continuous", "learner.min_width=0"], "min_width"),
        ("term,object\nfep,46", ["space.kind=taxonomy"], "not one of the 45"),
        ("term,hue\nred,1", ["space.hues=2", "space.need=[1, 2]"], "learner.knows_need"),
        ("term,hue\nred,1", ["noise.colour=0.3"], "nothing would use it"),
        ("term,hue\nred,1", ["learner.min_width=3"], "nothing would use it"),
    ],
)
def test_bad_examples(text, overrides, message, learn_from):
    with pytest.raises(InputError, match=re.escape(message)):
        learn_from(text, *overrides)


def test_extra_columns_reach_the_learner(learn_from):
    plain = learn_from("term,hue\nred,10")
    assert learn_from("term,hue,Reliability\nred,10,\nred,50,0")[
        "membership"
    ].tolist() == pytest.approx(plain["membership"].tolist())
    assert (
        learn_from("term,hue,positive\nred,10,TRUE\nred,14,FALSE")["membership"][14]
        < plain["membership"][14] / 2
    )


def test_terms_that_differ_only_in_case_are_pointed_out(learn_from):
    with pytest.warns(InputWarning, match="red/Red"):
        assert learn_from("term,hue\nred,1\nRed,2")["term"].nunique() == 2


@pytest.mark.parametrize(
    "text", ["colour,weight\n3,1\n0,1\n1,2.5\n2,0", "From;To;P\n3;0;1\n1;1;2,5\n2;2;0"]
)
def test_need_files(text):
    assert read_need(file(text), FOUR).tolist() == [1, 2.5, 0, 1]


def test_start_files():
    system = read_start(file("from,to,term\n3,0,None\n1,2,NA"), FOUR)
    assert {term: row.tolist() for term, row in system.items()} == {
        "None": [1, 0, 0, 1],
        "NA": [0, 1, 1, 0],
    }
    with pytest.warns(InputWarning, match="scaled"):
        counted = read_start(file("from,to,term,share\n0,3,a,3\n0,0,b,1"), FOUR)
    assert counted["a"].tolist() == [0.75, 1, 1, 1]


def test_palettes_in_cielab_or_srgb():
    by_hex = read_palette(file("chip,hex\n10,#FF0000\n9,ffffff"))
    assert (by_hex.labels, by_hex.hex) == ([9, 10], ["#ffffff", "#ff0000"])
    np.testing.assert_allclose(by_hex.lab, [[100, 0, 0], [53.24, 80.09, 67.20]], atol=0.01)
    for text in ("R,G,B\n255,255,255\n255,0,0", "l;a;b\n100;0;0\n53,24;80,09;67,2"):
        np.testing.assert_allclose(read_palette(file(text)).lab, by_hex.lab, atol=0.01)


def test_similarities_are_clustered_by_average_linkage():
    tree = read_similarities(file(",pug,lab,cat,car\npug,9\nlab,8,9\ncat,5,3,9\ncar,1,1,1,9"))
    assert [node.height for node in tree.nodes] == pytest.approx([0.05, 4 / 7 + 0.05, 1.05])
    assert tree.distances[tree.index("lab"), tree.index("cat")] == pytest.approx(4 / 7 + 0.05)


def need(text):
    return read_need(text, FOUR)


def start(text):
    return read_start(text, FOUR)


def edges(text):
    return read_edges(text, 2)


TREE = "node,height,children\n"


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (need, "colour,weight\n0,1\n1,1", "no weight for colour 2 and 3"),
        (need, "from,to,weight\n0,2,1\n2,3,1", "line 3: the colour 2 has a weight already"),
        (need, "from;to;weight\n0;2;1.250\n3;3;300", "'1.250' is ambiguous"),
        (need, "from,to,weight\n0,3,-1", "must be at least 0"),
        (need, "from,to,weight\n0,4,1", "the circle has 4 hues"),
        (start, "from,to,term\n0,2,a", "no term for colour 3"),
        (start, "from,to,term\n0,2,a\n2,3,b", "Ranges include both ends"),
        (start, "from,to,term\n0,3,", "the term is empty"),
        (edges, "source,target\na,a\na,b", "no neighbour of its own"),
        (edges, "source,target\na,b\nb,c", "set the size to 3"),
        (read_palette, "chip,hex\n1,#000000\n01,#ffffff", "listed again"),
        (read_palette, "hex\nred\n#ffffff", "such as #1fa055"),
        (read_tree, TREE + "A,1,B 1\nB,2,2 3", "B is higher than its parent"),
        (read_tree, TREE + "A,1,1 2\nB,1,3 4", "one root"),
        (read_tree, TREE + "A,1,B 1\nB,1,A 2", "its own ancestor"),
        (read_tree, TREE + "A,1,B 1\nB,0.5,1 2", "1 is a child of A and of B"),
        (read_tree, TREE + "A,1,B 1\nB,0,2 3", "height above 0"),
        (read_tree, TREE + "A,1,1 2", "no hypothesis has any prior"),
        (read_similarities, ",a,b,c\na,9,1,2\nb,3,9,1\nc,2,1,9", "the same both ways"),
        (read_similarities, ",a,b,c\na,0,1,2\nb,1,0,1\nc,2,1,0", "distances"),
    ],
)
def test_bad_files(read, text, message):
    with pytest.raises(InputError, match=f"theirs.csv.*{re.escape(message)}"):
        read(file(text))


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(10**8 + 1)
    with pytest.raises(InputError, match="limit of 100 MB"):
        learn(tmp_path / "huge.csv")


@pytest.mark.parametrize("text", ["0 1 {}\n1 2 {}\n", "1,2\r\n3,2\r\n", "from\tto\nA\tb\nB\tc"])
def test_edge_lists(text):
    assert read_edges(file(text), 3).tolist() == [[0, 1], [1, 2]]


def test_the_diagonal_of_a_similarity_matrix_makes_no_difference():
    full, blank = (f",a,b,c\na,{d}\nb,0.7,{d}\nc,0.2,0.3,{d}" for d in ("1", ""))
    assert read_similarities(file(full)).nodes == read_similarities(file(blank)).nodes


def test_objects_with_spaces_in_their_names():
    tree = read_tree(file(TREE + 'all,1,dogs cat\ndogs,0.3,"golden retriever, poodle"'))
    assert tree.labels == ["cat", "golden retriever", "poodle"]
