"""A lab's chains as its software wrote them: each gives what the tidy table gives, or a remedy."""

import itertools
import logging
import math
import warnings
from pathlib import Path

import pandas as pd
import pytest

from huechain.experiments import (
    InputError,
    InputWarning,
    compare,
    import_chains,
    learn,
    likelihood,
    simulate,
)

FAULTS = Path(__file__).parents[2] / "data/faults"
CLEAN = pd.read_csv(FAULTS / "clean.csv", dtype=str, keep_default_na=False)
LOG = pd.read_csv(FAULTS / "trial-log/t.csv").drop(columns="participant_id")
FIXED = "transmission.fixed_terms=true"
FOUR_CHIPS = [f"space.palette={FAULTS / 'hex-stimuli/pal.csv'}"]
pytestmark = pytest.mark.filterwarnings("error::huechain.experiments.errors.InputWarning")


def text_of(fault):
    return (FAULTS / fault / "t.csv").read_text()


@pytest.fixture
def saved(tmp_path):
    """A path for a table that is given as its text, or as the name of a folder of `FAULTS`."""
    numbers = itertools.count()

    def saved(table):
        if not isinstance(table, str):
            return table
        path = tmp_path / f"t{next(numbers)}.csv"
        path.write_text(table if "\n" in table else text_of(table), encoding="utf-8")
        return path

    return saved


@pytest.fixture
def lab(tmp_path, saved):
    numbers = itertools.count()

    def lab(table, *overrides, space=("space.hues=8",), **options):
        out = tmp_path / f"lab{next(numbers)}"
        return import_chains(saved(table), out, overrides=[*space, *overrides], **options)

    return lab


def total(results, slip=0, *overrides):
    keys = ["replicates=1", "transmission.sharpness=1", f"noise.word={slip}", *overrides]
    return likelihood(results, overrides=keys, total=True)["log_likelihood"].item()


def assert_as_clean(results, lab):
    clean = lab(CLEAN)
    columns = ["generation", "colour", "term", "count", "trained", "taught"]
    pd.testing.assert_frame_equal(results.read("answers")[columns], clean.read("answers")[columns])
    pd.testing.assert_frame_equal(results.generations, clean.generations)


@pytest.mark.parametrize("fault", ["taught-na", "trial-log", "packed-answers", "three-headers"])
def test_it_is_the_clean_table(lab, fault):
    results = lab(fault)
    assert total(results) == pytest.approx(-12.8, abs=0.05)
    assert_as_clean(results, lab)


def test_colours_that_nobody_saw_count_in_no_table(lab):
    with pytest.warns(InputWarning, match="has 8 of the 16 hues"):
        half = lab(CLEAN, space=["space.hues=16"])
    for name in ("generations", "terms", "naming", "lifetimes"):
        pd.testing.assert_frame_equal(half.read(name), lab(CLEAN).read(name))


def test_the_start_is_not_a_person(lab, caplog):
    with caplog.at_level(logging.INFO, "huechain"):
        lab(CLEAN)
        lab(CLEAN.drop(columns="trained").query("generation != '0'"))
    assert caplog.text.count("with 16 answers of 2 participants") == 2


@pytest.mark.parametrize("mark", ["NA", "NaN", "null", "#N/A", "-"])
def test_a_mark_that_nobody_answers_with_was_not_taught(lab, mark):
    unquoted = text_of("taught-na").replace('"', "").replace("NA", mark)
    assert_as_clean(lab(unquoted), lab)


def test_na_is_a_word_where_someone_answers_with_it(lab):
    quoted = text_of("taught-na").replace("zan", "NA")
    with_blanks = text_of("taught-na").replace("NA", "").replace("zan", "NA").replace('"', "")
    for text in (quoted, with_blanks):
        results = lab(text)
        assert total(results) == pytest.approx(total(lab(CLEAN)))
        assert (results.read("answers")["taught"] == "NA").sum() == 3
    with pytest.raises(InputError, match="could be that word or mean that none was shown"):
        lab(quoted.replace('"', ""))


def test_a_bare_na_among_rs_quoted_words_is_no_answer(lab):
    with pytest.warns(InputWarning, match="left out 1 of 24 answers"):
        results = lab(text_of("taught-na").replace('2,0,"mip"', "2,0,NA"))
    assert set(results.naming["term"]) == {"mip", "tov", "zan"}


@pytest.mark.parametrize("labels", [("sul", "rek", "dof"), ("zan", "rek", "mip")])
def test_people_with_labels_of_their_own_choose_among_those(lab, labels):
    own = text_of("own-word-sets")
    for label, other in zip(("sul", "rek", "dof"), labels, strict=True):
        own = own.replace(label, other)
    assert total(lab(own, FIXED), 0.1) == pytest.approx(total(lab(CLEAN, FIXED), 0.1))
    assert total(lab(own, FIXED), 0.1) == pytest.approx(-13.4, abs=0.05)


def test_a_label_that_a_person_never_met_was_still_a_choice(lab):
    own = text_of("own-word-sets").replace("dof", "rek")
    shared = own.replace("sul", "mip").replace("rek", "tov")
    assert total(lab(own, FIXED), 0.1) == pytest.approx(total(lab(shared, FIXED), 0.1))


def test_people_of_one_generation_may_have_labels_of_their_own(lab):
    one = pd.read_csv(FAULTS / "own-word-sets/t.csv").query("generation == 1")
    other = one.replace({"mip": "sul", "tov": "rek", "zan": "dof"})
    both = pd.concat([one.assign(participant="x"), other.assign(participant="y")])
    assert total(lab(both, FIXED), 0.1) == pytest.approx(2 * total(lab(one, FIXED), 0.1))


def test_own_labels_need_the_names_that_were_shown(lab):
    for table, keys in [
        ("relabelled", [FIXED]),
        ("relabelled", []),
        (text_of("relabelled").replace("sul", "zan"), [FIXED]),
    ]:
        with pytest.raises(InputError, match=r"labels of their own.*column `taught`"):
            lab(table, *keys)


def with_phases(heading, training, test):
    return LOG.drop(columns="training").assign(
        **{heading: LOG["training"].map({True: training, False: test})}
    )


@pytest.mark.parametrize(
    ("log", "columns"),
    [
        (with_phases("phase", "training", "test"), {}),
        (with_phases("Block", "Learn_1", "response"), {}),
        (with_phases("what", "exposure", "production"), {}),
        (with_phases("phase", "training", ""), {}),
        (with_phases("is_test", 0, 1), {}),
        (with_phases("training", "yes", ""), {}),
        (with_phases("seen", True, False), {"phase": "seen"}),
        (LOG.assign(response=LOG["response"].mask(LOG["training"])), {}),
        (
            LOG.assign(taught=LOG["response"], response=LOG["response"].mask(LOG["training"], "x")),
            {},
        ),
    ],
)
def test_every_form_of_a_trial_log(lab, log, columns):
    assert_as_clean(lab(log, columns=columns), lab)


def test_a_whole_jspsych_log(lab):
    log = with_phases("task", "learning", "naming")
    log = log.assign(trial_type="survey-text", response='{"Q0":"' + log["response"] + '"}')
    others = {
        "trial_type": ["learn-then-test", "survey"],
        "response": [" ", '{"age":20,"sex":"f"}'],
    }
    with pytest.warns(InputWarning, match="left out (the column `trial_type`|lines 2 and 3)"):
        assert_as_clean(lab(pd.concat([pd.DataFrame(others), log])), lab)


def test_notes_on_learning_are_no_phase(lab):
    notes = CLEAN.assign(trial_notes=["learned it fast"] + [""] * 23)
    with pytest.warns(InputWarning, match="left out the column `trial_notes`"):
        assert_as_clean(lab(notes), lab)


def test_training_trials_are_counted_and_practice_is_left_out(lab):
    log = with_phases("phase", "training", "test")
    practice = log.tail(1).assign(phase="practice", response="cat")
    with pytest.warns(InputWarning, match="left out the practice trials on line 2"):
        twice = lab(pd.concat([practice, log.query("phase == 'training'"), log]))
    assert total(twice) == pytest.approx(total(lab(CLEAN.replace({"yes": "2", "no": "0"}))))


def test_a_colour_that_was_only_taught_was_not_asked_about(lab):
    log = LOG.query("training or generation < 2 or hue != 7")
    with pytest.warns(InputWarning, match="some colours have no row in generation 2"):
        results = lab(log)
    with pytest.warns(InputWarning, match="some colours have no row in generation 2"):
        again = lab(results.read("answers"))
    last = results.read("answers").query("generation == 2 and colour == 7")
    assert last[["term", "count"]].isna().all(axis=None)
    assert last["taught"].tolist() == ["zan"]
    assert likelihood(results)[["n_shown", "n_answers"]].to_numpy().tolist() == [[4, 8], [4, 7]]
    assert total(again) == pytest.approx(total(results))


def test_a_column_headed_training_may_mark_the_trained_colours(lab):
    marked = CLEAN.rename(columns={"trained": "training"})
    assert_as_clean(lab(marked), lab)
    in_blocks = marked.sort_values(["generation", "training"])
    with pytest.raises(InputError, match=r"--column phase=training.*head it `trained`"):
        lab(in_blocks)
    assert total(lab(in_blocks, columns={"trained": "training"})) == total(lab(CLEAN))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (with_phases("trained", True, False), "on one row, and not on another.*phase=trained"),
        (
            pd.concat(with_phases("phase", "train", test) for test in ("pretest", "test")),
            "not clear which hold the answers",
        ),
        (LOG.assign(response=LOG["response"].mask(LOG.index == 8, "zan")), "the person's guesses"),
        ("wide", r"a column for each colour \(0, 1, 2 and 5 more\).*must be made long[^-]*$"),
        ("chain,generation,hue,mip,tov\nA,0,1,3,4\n", "Is the table wide.*made long"),
        ("hex-stimuli", "must be that of one chip in the file space.palette"),
        ("chain,generation,hue,term\nChain,Gen,Hue?,Name?\nA,0,1,a\n", "a second header"),
        (text_of("packed-answers").replace('""}', '"",""rt"":3}'), "line 10.*several values"),
        (CLEAN.assign(term=["mip;tov", *CLEAN["term"][1:]]), "line 2.*several values"),
    ],
)
def test_what_is_unclear_is_refused_with_the_remedy(lab, table, message):
    with warnings.catch_warnings(action="ignore"), pytest.raises(InputError, match=message):
        lab(table)


def test_compare_and_starts_leave_out_training_trials_too(saved):
    log = saved("phase,chip,term\ntrain,1,x\ntrain,3,y\ntest,1,a\ntest,2,a\ntest,3,b\ntest,4,b\n")
    assert compare(log, overrides=FOUR_CHIPS)["complexity"].item() == pytest.approx(1)
    with warnings.catch_warnings(action="ignore"):
        assert compare(log, overrides=FOUR_CHIPS, by="phase")["phase"].tolist() == ["train", "test"]
    config = {"replicates": 1, "generations": 1, "start": {"system": str(log)}}
    naming = simulate(config, overrides=["space.kind=chips", *FOUR_CHIPS]).naming
    assert naming.query("generation == 0")["term"].tolist() == list("aabb")


def test_a_folders_answers_are_a_naming_table(lab):
    rows = pd.read_csv(FAULTS / "hex-stimuli/t.csv")
    results = lab(pd.concat(rows.assign(condition=c) for c in ("007", "7")), space=FOUR_CHIPS)
    ours, theirs = compare(results), compare(results.read("answers"), overrides=FOUR_CHIPS)
    columns = ["run", "condition", "generation", "n_terms", "complexity"]
    last = theirs.query("generation == 1")
    assert last[columns].to_numpy().tolist() == ours[columns].to_numpy().tolist()


def test_a_group_that_is_called_learning_is_no_phase(lab):
    both = pd.concat([CLEAN.assign(task=name, chain=name) for name in ("learning", "talking")])
    with pytest.warns(InputWarning, match="left out the column `task`"):
        assert lab(both).read("answers")["term"].count() == 48


def test_a_list_of_answers_is_several_answers():
    [row] = compare(FAULTS / "answer-lists/t.csv", overrides=FOUR_CHIPS).itertuples()
    assert (row.n_terms, row.complexity) == (2, pytest.approx(1))


@pytest.mark.parametrize(
    "cell",
    [
        *["['mi p', 'tôv']", '["mi p","t\\u00f4v"]', "['mi p' 'tôv']", "('mi p', 'tôv')"],
        *['c("mi p", "tôv")', "{'mi p', 'tôv'}", '{"Q0": ["mi p", "tôv"]}'],
    ],
)
def test_lists_as_programs_write_them(cell):
    packed, long = (pd.DataFrame({"term": terms, "hue": 3}) for terms in ([cell], ["mi p", "tôv"]))
    assert learn(packed).equals(learn(long))


@pytest.mark.parametrize("word", ["[mip]", "(blue)", "{}x", "blue, dark"])
def test_other_brackets_and_commas_are_part_of_a_word(word):
    assert set(learn(pd.DataFrame({"term": [word], "hue": 3}))["term"]) == {word}


def test_headings_with_spaces_are_listed_whole():
    path = FAULTS / "spaced-headings/t.csv"
    with pytest.raises(
        InputError, match="`Person ID`, `Trial no`, `Sample shown` and `Name given`"
    ):
        compare(path, overrides=FOUR_CHIPS)


@pytest.mark.parametrize("red", ["#ff0000", "#F00", "FF0000", "#FF0000FF", '"rgb(255, 0, 0)"'])
def test_colours_may_be_given_as_the_palettes_codes(lab, red):
    results = lab(text_of("hex-stimuli").replace("#ff0000", red), space=FOUR_CHIPS)
    assert len(results.runs) == 1
    assert results.read("answers")["colour"].tolist() == [1, 2, 3, 4] * 2


def test_hex_codes_without_a_palette_ask_for_one(lab):
    with pytest.raises(InputError, match=r"holds colour codes.*space\.palette"):
        lab("hex-stimuli", space=())


@pytest.mark.parametrize("dropped", [[], ["h", "s"]])
def test_a_palettes_l_a_and_b_may_belong_to_other_codings(lab, tmp_path, dropped):
    codings = pd.read_csv(FAULTS / "many-codings/pal.csv").drop(columns=dropped)
    codings.to_csv(tmp_path / "pal.csv", index=False)
    rows = "chain,generation,chip,term\nA,0,1,a\nA,0,2,a\nA,0,3,b\nA,0,4,b\n"
    with pytest.warns(InputWarning, match="read as sRGB"):
        results = lab(rows, space=[f"space.palette={tmp_path / 'pal.csv'}"])
    assert results.space(results.runs["run"][0]).hex == ["#b35900", "#59b300", "#0059b3", "#b300b3"]


def test_hsl_with_an_opacity_is_not_cielab(saved):
    palette = saved("h,s,l,a,b\n30,100,35,1,0\n90,100,35,1,9\n")
    with pytest.raises(InputError, match="may be HSL's"):
        compare(saved("chip,term\n1,a\n2,b\n"), overrides=[f"space.palette={palette}"])


@pytest.mark.parametrize("column", ["chain", "condition", "participant"])
def test_007_is_not_7(lab, column):
    both = pd.concat([CLEAN.assign(**{column: name}) for name in ("7", "007")]).sort_index()
    results = lab(both)
    table = results.read("answers") if column == "participant" else results.runs
    assert sorted(set(table[column])) == ["007", "7"]
    assert len(likelihood(results)) == 4


@pytest.mark.parametrize("column", ["language", "chain", "run", "speaker"])
def test_007_is_not_7_in_compare(column):
    rows = pd.DataFrame({"chip": [1, 2, 3, 4] * 2, "term": list("aabbaaab")})
    rows[column] = ["007"] * 4 + ["7"] * 4
    table = compare(rows, overrides=FOUR_CHIPS, by=[column])
    assert table["system" if column == "language" else column].tolist() == ["007", "7"]


@pytest.mark.parametrize("sharpness", [1, 10, 1000])
def test_a_chance_too_small_for_a_float_keeps_its_logarithm(lab, sharpness):
    with pytest.warns(InputWarning, match="has 2 of the 100 hues"):
        results = lab("underflow", FIXED, space=())
    with pytest.warns(InputWarning, match="worse than guessing"):
        found = total(results, 0, "learner.kind=prototype", f"transmission.sharpness={sharpness}")
    assert found == pytest.approx(-180 * sharpness, rel=0.003)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["transmission.production=match"], 0),
        (["transmission.production=match", "transmission.informativeness=1"], 0),
        (["transmission.production=best"], 0),
        (["transmission.production=hypothesis"], 0),
        (["transmission.production=match", "noise.word=0.2"], math.log(0.8)),
    ],
)
def test_memberships_too_small_for_a_float_still_differ(lab, keys, expected):
    """The hue 45 is so far from both words that each has a membership below 1e-400."""
    rows = "chain,generation,hue,term,taught\nA,1,0,,dax\nA,1,1,,wug\nA,1,45,wug,\n"
    with warnings.catch_warnings(action="ignore"):
        results = lab(rows, FIXED, space=())
    model = ["learner.kind=prototype", "learner.prototypes=[0,1]", "replicates=1", "noise.word=0"]
    found = likelihood(results, overrides=[*model, *keys])["log_likelihood"].item()
    assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("heading", "marks"), [("block", (1, 2)), ("feedback", (True, False))])
def test_training_that_only_an_unnamed_column_marks_is_refused(tmp_path, heading, marks):
    rows = [(0, hue, term, marks[1]) for hue, term in enumerate("aabb")]
    rows += [(1, 0, "a", marks[0]), (1, 3, "b", marks[0])]
    rows += [(1, hue, term, marks[1]) for hue, term in enumerate("abbb")]
    log = pd.DataFrame(rows, columns=["generation", "hue", "term", heading]).assign(chain=1)

    def answers(name, **columns):
        results = import_chains(log, tmp_path / name, overrides=["space.hues=4"], columns=columns)
        return results.read("answers").query("generation == 1")

    with pytest.raises(InputError, match=f"differ in `{heading}`.*phase={heading}.*phase="):
        answers("refused")
    assert list(answers("log", phase=heading)["trained"]) == [1, 0, 0, 1]
    with pytest.warns(InputWarning):
        assert len(answers("tests", phase="")) == 6
