"""Headings: the usual ones, the user's own, and those that are left out."""

import re
import warnings
import zipfile

import openpyxl
import pandas as pd
import pytest

from huechain.experiments import InputError, InputWarning, learn
from huechain.experiments.cli.options import column_headings, column_overrides
from huechain.experiments.config.experiment import load_experiment
from huechain.experiments.readers.naming import read_naming_systems
from huechain.experiments.readers.networks import read_edges
from huechain.experiments.readers.spaces import (
    read_distances,
    read_palette,
    read_similarities,
    read_tree,
)
from huechain.experiments.readers.systems import read_need, read_start
from huechain.experiments.readers.text import TextFile
from huechain.learners.spaces.hue_circle import HueCircle

pytestmark = pytest.mark.filterwarnings("error::huechain.experiments.errors.InputWarning")


def file(text):
    return TextFile("theirs.csv", text.encode())


TWO = read_palette(file("hex\n#000000\n#ffffff"))
CLEAN = learn(pd.DataFrame({"term": ["red", "red", "red"], "hue": [3, 9, 3]}))


@pytest.fixture
def learn_from(tmp_path):
    def learned(text, *overrides, **options):
        (tmp_path / "theirs.csv").write_text(text, encoding="utf-8")
        return learn(tmp_path / "theirs.csv", overrides=overrides, **options)

    return learned


def start(text):
    return {term: shares.tolist() for term, shares in read_start(file(text), TWO).items()}


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (lambda f: read_need(f, TWO), "chip,weight\n1,1\n2,3"),
        (lambda f: read_start(f, TWO), "chip,term\n1,a\n2,b"),
        (lambda f: read_naming_systems(f, TWO), "chip,term\n1,a\n2,b"),
        (read_palette, "chip,hex\n1,#000000\n2,#ffffff"),
        (read_tree, "node,height,children\nA,1,B 1\nB,0.5,2 3"),
        (lambda f: read_edges(f, 3), "source,target\n1,2\n2,3"),
    ],
)
def test_every_reader_names_what_it_left_out_in_one_warning(read, text):
    header, first, second = text.splitlines()
    wider = f",{header},rt,,unused,Notes\n0,{first},412,x,,\n1,{second},,,,slow"
    with pytest.warns(InputWarning) as caught:
        read(file(wider))
    [warning] = caught
    unheaded = header.count(",") + 4
    assert f"left out the columns `rt`, `column {unheaded}` and `Notes`." in str(warning.message)


@pytest.mark.parametrize(
    "text",
    [
        '"","term","hue","Freq"\n"1","red",3,2\n"2","red",9,1\n"3","blue",50,0\n',
        '"term" "hue" "n"\n"1" "red" 3 2\n"2" "red" 9 1\n',
        "term\thue\tN\n1\tred\t3\t2\n2\tred\t9\t1\n",
        "term,hue,V1\nred,3,2\nred,9,1\n",
        "V1,term,hue\n1,red,3\n2,red,9\n3,red,3\n",
        "Unnamed: 0,term,hue,0\n0,red,3,2\n1,red,9,1\n",
        "Response,Hue,reliability\nred,3,NA\nred,9,NA\nred,3,NA\n",
    ],
)
def test_as_r_and_pandas_write_examples(text, learn_from):
    pd.testing.assert_frame_equal(learn_from(text), CLEAN)


def test_a_frames_named_index_is_read():
    counts = pd.DataFrame({"term": "red", "hue": [3, 9, 3]}).value_counts().to_frame()
    assert learn(counts).equals(CLEAN)


def test_a_usual_heading_outranks_a_looser_one():
    with pytest.warns(InputWarning, match="left out the column `n`"):
        assert read_need(file("chip,n,weight\n1,9,1\n2,9,3"), TWO).tolist() == [1, 3]
    with pytest.raises(InputError, match=r"could both be the term.*--column term=word"):
        read_naming_systems(file("chip,word,response\n1,a,b"), TWO)


def test_row_names_are_the_colours_only_if_nothing_else_could_be():
    with pytest.warns(InputWarning, match="the row names were read as that"):
        assert read_need(file(",p\n1,3\n0,1"), HueCircle(2)).tolist() == [1, 3]
    with pytest.raises(InputError, match="Only `chip` is missing"):
        read_need(file(",item,p\n1,2,3\n2,1,1"), TWO)


def test_a_matrix_from_rs_write_table():
    plain = read_similarities(file(",a,b,c\na,9,7,1\nb,7,9,2\nc,1,2,9")).nodes
    assert read_similarities(file('"a" "b" "c"\n"a" 9 7 1\n"b" 7 9 2\n"c" 1 2 9')).nodes == plain
    assert read_distances(file(",a,b,c\na,0\nb,2,0\nc,8,7,0")).nodes == plain
    with pytest.raises(InputError, match=r"space\.similarities"):
        read_distances(file(",a,b,c\na,9,7,1\nb,7,9,2\nc,1,2,9"))


def test_own_headings_in_python_and_on_the_command_line(learn_from, tmp_path, command_here):
    text = "Colour,Angle (100),2019\nred,3,2\nred,9,1"
    columns = {"term": "colour", "hue": "Angle (100)", "count": 2019}
    assert learn_from(text, columns=columns).equals(CLEAN)
    typed = [f"{name}={heading}" for name, heading in columns.items()]
    assert learn_from(text, *column_overrides(typed)).equals(CLEAN)
    done = command_here("learn", tmp_path / "theirs.csv", *(f"--column={each}" for each in typed))
    assert (done.stderr, done.stdout) == ("", CLEAN.to_csv(index=False, lineterminator="\n"))


@pytest.mark.parametrize("columns", [{"count": "times"}, {"trem": "term"}, {"count": ""}])
def test_a_heading_that_no_file_uses_is_refused(columns, learn_from):
    with pytest.raises(InputError, match="no input file has a column"):
        learn_from("term,hue\nred,3", columns=columns)


@pytest.mark.parametrize("typed", [["term"], ["=label"], ["term=a", "term=b"]])
def test_bad_column_options(typed):
    with pytest.raises(InputError, match="--column"):
        column_headings(typed)


def test_one_table_of_headings_serves_a_configs_files(tmp_path):
    for name, text in {
        "need.csv": "item,talk\n0,1\n1,3",
        "start.csv": "hue,label\n0,a\n1,b",
        "ties.csv": "from,to,friends\n1,2,1\n2,3,1\n1,3,0",
    }.items():
        (tmp_path / name).write_text(text)
    config = {
        "columns": {"colour": "item", "need": "talk", "term": "label", "tie": "friends"},
        "space": {"hues": 2, "need": str(tmp_path / "need.csv")},
        "start": {"system": str(tmp_path / "start.csv")},
        "population": {"size": 3, "network": str(tmp_path / "ties.csv")},
    }
    experiment = load_experiment(config)
    world = experiment.setup(experiment.design.points[0]).world
    assert world.phases[0].need.tolist() == pytest.approx([0.25, 0.75])
    assert world.edges.tolist() == [[0, 1], [1, 2]]
    experiment.inputs.check_columns()


@pytest.mark.parametrize("repeated", [[], ["chip"], ["language", "chip"]])
def test_an_index_is_read_whichever_of_its_levels_are_columns_too(repeated):
    tidy = pd.DataFrame({"language": list("aabb"), "chip": [1, 2, 1, 2], "term": list("xyyx")})
    indexed = tidy.set_index(["language", "chip"], drop=False)[[*repeated, "term"]]
    systems = read_naming_systems(TextFile.of_table(indexed, "the table", None), TWO)
    assert {each.name: each.shares["x"].tolist() for each in systems} == {"a": [1, 0], "b": [0, 1]}


def test_a_file_over_the_limit_is_refused_and_never_cut_short(learn_from, monkeypatch):
    text = "term,hue\nred,3\nred,9\nred,3\n"
    monkeypatch.setattr("huechain.experiments.readers.text.MAX_FILE_BYTES", 40)
    assert learn_from(text).equals(CLEAN)
    with pytest.raises(InputError, match="is over the limit"):
        learn_from(text + "red,5\n" * 3)


def test_a_cell_that_is_merged_down_counts_in_each_row(tmp_path):
    heard = pd.DataFrame({"term": list("aaabbb"), "hue": [1, 1, 9, 40, 45, 50]})
    heard.groupby(["term", "hue"]).size().rename("count").to_excel(tmp_path / "t.xlsx")
    with warnings.catch_warnings(action="error"):
        pd.testing.assert_frame_equal(learn(tmp_path / "t.xlsx"), learn(heard))


@pytest.mark.parametrize(
    ("stored", "words"),
    [
        ("><f>A3</f><v /></c>", None),
        ("><f>A3</f><v>0</v></c>", None),
        (' t="str"><f>A3</f><v>tov</v></c>', {"mip", "tov"}),
        (' t="str"><f>A3</f><v></v></c>', {"mip"}),
    ],
)
def test_a_formula_needs_its_stored_value(tmp_path, stored, words):
    book = openpyxl.Workbook()
    for row in (["term", "hue"], ["=A3", 1], ["mip", 2]):
        book.active.append(row)
    book.save(tmp_path / "first.xlsx")
    path = tmp_path / "t.xlsx"
    with zipfile.ZipFile(tmp_path / "first.xlsx") as first, zipfile.ZipFile(path, "w") as copy:
        for name in first.namelist():
            copy.writestr(name, re.sub("><f>.*?</c>", stored, first.read(name).decode()))
    if words:
        with warnings.catch_warnings(action="ignore"):
            assert set(learn(path)["term"]) == words
    else:
        with pytest.raises(InputError, match="formula with no stored value in cell A2"):
            learn(path)


def test_workbooks(tmp_path):
    examples = pd.DataFrame({"term": ["NA", "007"], "hue": [1.234, 20], "positive": True})
    with pd.ExcelWriter(tmp_path / "t.XLSX", engine="openpyxl") as book:
        examples.drop(columns="positive").to_excel(book, sheet_name="data", startrow=2, index=False)
        examples.to_excel(book, sheet_name="pilot")
    continuous = {"overrides": ["learner.kind=continuous"]}
    with pytest.warns(InputWarning, match="read the sheet 'data', and left out 'pilot'"):
        read = learn(tmp_path / "t.XLSX", **continuous)
    assert read.equals(learn(examples.drop(columns="positive"), **continuous))
    for typed, message in (("1.234", "line 3.*ambiguous"), ("#DIV/0!", "line 3.*not a number")):
        pd.DataFrame({"term": "a", "hue": [1, typed]}).to_excel(tmp_path / "t.xlsx", index=False)
        with pytest.raises(InputError, match=message):
            learn(tmp_path / "t.xlsx", **continuous)
    (tmp_path / "t.xlsx").write_text("term,hue\nred,1")
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        learn(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("text", "hues", "message"),
    [
        ("term,hue\na,30%\nb,60%", 100, "are percentages"),
        ("term,hue\na,0.5\nb,5.9", 100, "look like radians"),
        ("term,hue\na,10\nb,95", 360, "percentages of a turn"),
        ("n,term,hue\n1,a,10\n2,a,15\n3,a,12", 100, "looks like the numbers of the rows"),
        ("a,15\nterm,hue\na,10", 100, "left out line 1, above the header"),
        ("term,hue\nred,10\nred.,12", 100, "red/red. differ only in"),
    ],
)
def test_doubtful_examples(text, hues, message, learn_from):
    with pytest.warns(InputWarning, match=message):
        learn_from(text, "learner.kind=continuous", f"space.hues={hues}")


@pytest.mark.parametrize(("count", "message"), [(0.5, "not whole"), (0, "add up"), (1e9, "add up")])
def test_bad_counts(count, message, learn_from):
    with pytest.raises(InputError, match=message):
        learn_from(f"term,hue,count\nred,1,{count}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("l,a,b\n62.8,0.22,0.12\n45.2,-0.03,-0.31", "as in Oklab"),
        ("l,a,b\n50,0,100\n50,60,100\n25,120,100\n50,180,80", "as in HSL"),
    ],
)
def test_palettes_on_another_scale(text, message):
    with pytest.warns(InputWarning, match=message):
        read_palette(file(text))


def test_hex_codes():
    assert read_palette(file("hex\n#1FA055FF\n#f00")).hex == ["#1fa055", "#ff0000"]
    with pytest.raises(InputError, match="not opaque"):
        read_palette(file("hex\n#FF1FA055\n#ff0000"))


@pytest.mark.parametrize(
    "text",
    [
        "chip,term,Freq\n1,a,4\n1,b,0\n2,a,1\n2,b,3",
        "language,speaker,chip,response\nx,1,1,a\nx,1,2,a\nx,2,2,b\nx,3,2,b\nx,4,2,b",
    ],
)
def test_naming_tables_as_starts(text):
    assert start(text) == {"a": [1, 0.25], "b": [0, 0.75]}


def test_a_start_with_missing_answers():
    with pytest.warns(InputWarning, match=r"left out 1 of 3 answers|nobody named chip 2"):
        assert start("speaker,chip,term\n1,1,a\n2,1,b\n1,2,*") == {"a": [0.5] * 2, "b": [0.5] * 2}


def test_a_start_is_one_system():
    with pytest.raises(InputError, match="several systems, since `gen` is 1 and 2"):
        start("gen,chip,term\n1,1,a\n1,2,a\n2,1,b\n2,2,b")
