"""Reading a researcher's naming table."""

import warnings

import pytest

from huechain.experiments.errors import InputError
from huechain.experiments.readers.naming import read_naming_systems
from huechain.experiments.readers.text import TextFile

HEADER = "language,speaker,chip,term\n"
TIDY = HEADER + "x,1,1,NA\nx,2,1,NA\nx,1,3,NA\nx,2,3,07\n"
SHARES = {"NA": {1: 1, 3: 0.5}, "07": {1: 0, 3: 0.5}}


@pytest.fixture
def read(survey):
    def read(text):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            systems = read_naming_systems(TextFile("x.csv", text.encode()), survey.palette)
        shares = {system.name: system.shares.to_dict() for system in systems}
        return shares, "\n".join(str(warning.message) for warning in caught)

    return read


@pytest.mark.parametrize(
    "text",
    [
        TIDY,
        "\ufeffField notes\r\n\r\n" + TIDY.replace(",", " ; ").replace("\n", "\r\n"),
        "Word\tNotes\tCnum\nNA\t\t1.0\nNA\t\t01\nNA\thm\t3\n07\t\t3\n",
        "chip,term\n1e+00,NA\n1.000,NA\n3.0e+00,NA\n3,07\n",
        "cell,term\nC0,NA\nc0,NA\nE00,NA\ne0,07\n",
        "chip,colour,term\n1,grey,NA\nc0,grey,NA\n3,dark,NA\nE0,dark,07\n",
        "colour,term,count\n1,NA,2\n1,07,0\n1,unsaid,0\n3,NA,4\n3,07,4\n",
        "colour,term,share\n1,NA,1\n3,NA,0.5\n3,07,0.5\n",
    ],
)
def test_one_language_however_it_is_typed(read, text):
    shares, said = read(text)
    assert shares == {"x": SHARES}
    assert [line for line in said.splitlines() if "left out the column" not in line] == [
        "x.csv: in x, 2 of the 46 chips were shown. "
        "The need, the frontier and the survey leave out the other 44."
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("x,3,1,\nx,4,1,*\nx,3,3,?\n", "3 of 7 answers, which are missing: lines 6, 7 and 8"),
        ("x,3,,NA\n", "left out line 6, where the chip is empty"),
        ("y,1,1,*\n", "left out y, which has no answer"),
    ],
)
def test_what_is_left_out_is_said(read, rows, message):
    shares, said = read(TIDY + rows)
    assert shares == {"x": SHARES}
    assert message in said


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("x,1,3,NA\n", "names a chip again on line 6"),
        ("x,3,3,N/A\n", "counted 'N/A' as a term"),
        ("x,3,3,na\n", "NA/na differ only in letter case"),
        ("x,Bo,3,NA\nx,bo,1,NA\n", "count as different speakers"),
        ("X,3,3,NA\n", "x/X differ only in letter case"),
        ("x,3,1,a'a\nx,3,3,a\u2019a\n", "differ only in letter case or apostrophe"),
    ],
)
def test_a_doubtful_row_is_pointed_out(read, rows, message):
    assert message in read(TIDY + rows)[1]


def test_a_chip_shown_in_vain_gets_a_uniform_row(read):
    shares, said = read(TIDY + "x,1,5,*\n")
    assert [shares["x"][term][5] for term in SHARES] == [0.5, 0.5]
    assert "nobody named chip 5" in said


def test_each_language_keeps_its_own_chips_and_terms(read):
    shares, said = read(TIDY + "a,1,2,na\n")
    assert list(shares.items()) == [("x", SHARES), ("a", {"na": {2: 1}})]
    assert "letter case" not in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TIDY + "x,1,47,NA\n", "line 6: the chip '47' is not one of the 46"),
        (TIDY + "x,1,K3,NA\n", "line 6: the chip 'k3' is not"),
        (TIDY + ",1,2,NA\n", "line 6: the language is empty"),
        (HEADER + "x,1,1,*\n", "holds no answer"),
        (HEADER, "no rows"),
        ("x,1,1,NA\n", "needs a header with `chip` and `term`"),
        ("chip,term,count\n1,a,-1\n", "line 2: the count -1 must be at least 0"),
    ],
)
def test_bad_tables(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_single_answers_are_kept_by_speaker(survey):
    def answers(text):
        [system] = read_naming_systems(TextFile("x.csv", text.encode()), survey.palette)
        return system.answers

    with warnings.catch_warnings(action="ignore"):
        own, pooled = answers(TIDY + "x,01,3,*\n"), answers("chip,term,n\n1,a,3\n")
        assert answers("chip,term,percent\n1,a,75\n1,b,25\n") is None
    assert pooled.to_numpy().tolist() == [["", 1, "a", 3]]
    assert own.fillna("").to_numpy().tolist() == [
        ["1", 1, "NA", 1],
        ["2", 1, "NA", 1],
        ["1", 3, "NA", 1],
        ["2", 3, "07", 1],
        ["01", 3, "", 1],
    ]
