"""Finding and reading a copy of the survey."""

import io
import shutil
import subprocess
import sys
import zipfile
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from made_up_survey import CELLS, CHIPS, TERMS, UNNAMED, spelling

from huechain.experiments import simulate
from huechain.experiments.errors import InputError
from huechain.experiments.readers.wcs import SurveyMissingError, load_survey

ZIP, LAB, ANSWERS = "WCS-Data-20110316.zip", "cnum-vhcm-lab-new.txt", "WCS-Data-20110316/term.txt"
WORDS, BEST = "WCS-Data-20110316/dict.txt", "WCS-Data-20110316/foci-exp.txt"


@pytest.fixture
def unzipped(made_up_survey, tmp_path):
    shutil.unpack_archive(made_up_survey / ZIP, tmp_path)
    shutil.copy(made_up_survey / LAB, tmp_path)
    return tmp_path


def read(content):
    return pd.read_csv(io.BytesIO(content), keep_default_na=False)


def test_shares_are_those_of_the_answers_given(survey, unzipped):
    rows = [line.split("\t") for line in (unzipped / ANSWERS).read_text().splitlines()]
    said = Counter((int(row[0]), int(row[2]), row[3]) for row in rows if row[3] != "*")
    asked = Counter(key[:2] for key in said.elements())
    assert len(survey.answers) == len(rows) > said.total()
    assert {number: system.shape[1] for number, system in survey.languages.items()} == TERMS
    for (language, chip, term), count in said.items():
        assert (
            survey.languages[language].loc[chip, spelling(language, term)]
            == count / asked[language, chip]
        )
    assert survey.languages[UNNAMED[0]].loc[UNNAMED[1]].tolist() == [0.25] * 4


def test_the_survey_is_read_again_only_if_a_file_has_changed(unzipped):
    first = load_survey(unzipped)
    assert load_survey(unzipped) is first
    lines = (unzipped / ANSWERS).read_text().splitlines(keepends=True)
    (unzipped / ANSWERS).write_text("".join(line for line in lines if not line.startswith("1\t")))
    assert set(first.languages) - set(load_survey(unzipped).languages) == {1}


def test_chips_come_in_the_order_of_their_numbers(survey, made_up_survey):
    assert survey.palette.labels == list(range(1, CHIPS + 1))
    assert sorted(survey.palette.cells) == sorted(f"{row}{column}" for row, column in CELLS)
    for line in (made_up_survey / LAB).read_text().splitlines()[1:]:
        number, row, column, *_, light, a, b = line.split("\t")
        assert survey.palette.cells[int(number) - 1] == row + column
        assert survey.palette.lab[int(number) - 1].tolist() == [float(light), float(a), float(b)]


@pytest.mark.parametrize("layout", ["zip itself", "unzipped", "flat", "nested", "windows", "env"])
def test_every_layout_reads_alike(layout, survey, made_up_survey, unzipped, monkeypatch):
    place = unzipped
    if layout == "zip itself":
        place = made_up_survey / ZIP
    elif layout == "flat":
        for file in list((unzipped / ANSWERS).parent.iterdir()):
            shutil.move(file, unzipped)
    elif layout == "nested":
        place = shutil.copytree(made_up_survey, unzipped / "a [1]/b").parent
    elif layout == "windows":
        for file in (unzipped / ANSWERS, unzipped / LAB, unzipped / WORDS):
            file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setenv("HUECHAIN_WCS", str(unzipped / ("" if layout == "env" else "elsewhere")))
    found = load_survey(None if layout == "env" else place)
    assert found.answers.equals(survey.answers)
    assert found.palette_csv() == survey.palette_csv()


def test_what_is_missing_is_named(unzipped):
    (unzipped / LAB).unlink()
    with pytest.raises(SurveyMissingError, match=f"lacks the survey's {LAB}. Run `huechain fetch"):
        load_survey(unzipped)
    with pytest.raises(SurveyMissingError, match="nowhere"):
        load_survey(unzipped / "nowhere")


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        (ANSWERS, lambda text: ""),
        (ANSWERS, lambda text: "<html>Not found</html>"),
        (ANSWERS, lambda text: text[: text.rindex("\t") + 1]),
        (ANSWERS, lambda text: "".join(text.splitlines(keepends=True)[:-3])),
        (ANSWERS, lambda text: text + text),
        (ANSWERS, lambda text: text.replace("1\t1\t2\t", "1\t1\t999\t")),
        (LAB, lambda text: "<html>Not found</html>"),
        (LAB, lambda text: text[: len(text) // 2]),
        (LAB, lambda text: text.replace("95.0", "nan")),
        (LAB, lambda text: text.replace("\tA\t", "\tZ\t")),
    ],
)
def test_a_damaged_file_is_refused(unzipped, name, damage):
    (unzipped / name).write_text(damage((unzipped / name).read_text()))
    with pytest.raises(InputError, match=f"{name.rpartition('/')[2]}: is damaged"):
        load_survey(unzipped).need_csv()


@pytest.mark.parametrize("damage", [lambda b: b[:-50], lambda b: b[:200] + bytes(50) + b[250:]])
def test_a_damaged_zip_is_refused(made_up_survey, tmp_path, damage):
    shutil.copy(made_up_survey / LAB, tmp_path)
    (tmp_path / ZIP).write_bytes(damage((made_up_survey / ZIP).read_bytes()))
    with pytest.raises(InputError, match="is damaged"):
        load_survey(tmp_path).need_csv()


def test_the_survey_as_input_files(survey):
    palette, need = read(survey.palette_csv()), read(survey.need_csv())
    assert list(palette) == ["chip", "l", "a", "b", "cell"]
    assert np.array_equal(palette[["l", "a", "b"]], survey.palette.lab)
    assert need["colour"].tolist() == survey.palette.labels
    np.testing.assert_allclose(need["weight"], survey.need, rtol=0, atol=1e-15)
    start = read(survey.language_csv(4)).pivot(index="colour", columns="term", values="share")
    np.testing.assert_allclose(start.fillna(0)[survey.languages[4].columns], survey.languages[4])
    with pytest.raises(InputError, match=r"no language 9.*1 to 8"):
        survey.language_csv(9)


@pytest.mark.parametrize("dictionary", ["own spellings", "one spelling", "absent"])
def test_groups_from_two_languages_share_no_word(unzipped, dictionary):
    if dictionary == "absent":
        (unzipped / WORDS).unlink()
    elif dictionary == "one spelling":
        (unzipped / WORDS).write_text("".join(f"{n}\t1\tmip\tNA\n" for n in TERMS))
    groups = [{"name": f"g{n}", "size": 1, "start": {"system": f"wcs:{n}"}} for n in (2, 3)]
    config = {"replicates": 1, "generations": 1, "space": {"kind": "chips", "need": "uniform"}}
    config |= {"population": {"groups": groups, "contact": 0}}
    results = simulate(config, wcs=unzipped)
    assert results.generations["agreement"].tolist() == [0, 0]
    expected = {"own spellings": spelling(2, "NA"), "one spelling": "mip (2)", "absent": "NA (2)"}
    assert expected[dictionary] in set(results.naming["term"])


def test_words_are_spelled_as_the_dictionary_first_has_them(unzipped):
    entries = ["7 NA mip", "7 NA mipu", "7 LB tov", "7 7 tov", "7 WK ??", r"7 G ca{\x96}a"]
    entries += ["8 NA mip", "8 LB NA", '8 7 "zan', "8 WK ca\u0303", "8 G c\u00e3"]
    lines = ["{0}\t1\t{2}\t{1}\n".format(*entry.split()) for entry in entries]
    (unzipped / WORDS).write_text("".join(lines), encoding="utf-8")
    words = {number: set(each) for number, each in load_survey(unzipped).languages.items()}
    assert words[7] == {"mip (7)", "tov (7, LB)", "tov (7, 7)", "WK (7)", "caña", "F (7)"}
    assert words[8] == {"mip (8)", "NA", '"zan', "cã (8, WK)", "cã (8, G)", "F (8)"}


def test_a_best_example_is_a_chip_once_for_a_speaker_and_term(survey, unzipped):
    assert len(survey.best_examples.merge(survey.answers)) == len(survey.best_examples) > 100
    (unzipped / BEST).write_bytes(b"1\t2\t1\tNA\tA1\r1\t2\t1\tNA\tA0\r1\t2\t2\tX\tB3\r")
    white, other = (survey.palette.cells.index(cell) + 1 for cell in ("A0", "B3"))
    assert load_survey(unzipped).best_examples.to_numpy().tolist() == [
        [1, 2, spelling(1, "NA"), white],
        [1, 2, "X (1)", other],
    ]
    (unzipped / BEST).write_bytes(b"1\t2\t1\tNA\tB39\r")
    with pytest.raises(InputError, match="is damaged"):
        len(load_survey(unzipped).best_examples)
    (unzipped / BEST).unlink()
    with pytest.raises(SurveyMissingError, match="lacks foci-exp"):
        len(load_survey(unzipped).best_examples)


def test_the_real_best_examples_have_the_published_peaks(real_survey):
    counts = real_survey.best_examples["chip"].value_counts()
    by_cell = dict(zip(real_survey.palette.cells, real_survey.palette.labels, strict=True))
    assert [counts[by_cell[cell]] for cell in ("C9", "G1", "F17")] == [752, 665, 351]


def test_an_unknown_name_is_answered_with_the_near_ones(unzipped):
    names = "1\tW. Tarahumara\n2\tCof{\\x87}n\n3\tCentral Tarahumara\n"
    (unzipped / ANSWERS).with_name("lang.txt").write_text(names)
    for typed, near in [("kofan", r"Cofán \(2\)\?"), ("Tarahumara", r"W.*\(1\) or Central")]:
        with pytest.raises(InputError, match=f"Did you mean {near}"):
            load_survey(unzipped).choose(f"wcs:{typed}")


def test_importing_the_reader_is_light():
    code = "import sys, huechain.experiments.readers.wcs; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "seaborn", "mesa", "pooch"} & set(loaded)


def test_the_real_survey_is_read_whole(real_survey, shared_data):
    answers = real_survey.answers
    assert len(answers) == 863_280
    assert len(real_survey.languages) == 110
    assert answers.groupby(["language", "speaker"]).ngroups == 2_616
    assert answers.groupby("term", observed=True)["language"].nunique().max() == 1
    assert answers["term"].nunique() == sum(
        each.shape[1] for each in real_survey.languages.values()
    )
    assert {"wãwanakoko", "lobu"} <= set(real_survey.languages[1])
    assert answers["term"].isna().sum() == 24_037
    chips = zipfile.Path(shared_data / "wcs" / ZIP, "WCS-Data-20110316/chip.txt").read_text()
    assert real_survey.palette.cells == [line.split()[3] for line in chips.splitlines()]


def test_the_real_need_is_close_to_the_published_one(real_survey, published_need):
    assert np.corrcoef(real_survey.need, published_need)[0, 1] >= 0.99
