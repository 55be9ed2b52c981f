"""What the report's explorer shows in a real browser is what the tables say."""

import shutil
import zipfile

import pytest
from browsers import PHONE
from made_up_survey import TERMS
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from huechain.experiments import compare, simulate
from huechain.experiments.plots.experiment import StoredExperiment
from huechain.experiments.plots.map_figures import map_figures
from huechain.experiments.readers.wcs import load_survey

pytestmark = pytest.mark.slow


def run_of(results, **values):
    runs = results.runs
    for column, value in values.items():
        runs = runs[runs[column] == value]
    return runs["run"].iloc[0]


def modal_words(naming):
    """Each colour's commonest word. A tie goes to the first row."""
    return naming.loc[naming["share"].round(9).groupby(naming["colour"]).idxmax()]


def stored(results, run, generation):
    """Each colour's word and paint, from the tables."""
    key = f"run == '{run}' and generation == {generation}"
    prototypes = results.terms.query(key).set_index("term")["prototype"]
    paint = results.colours.query(f"run == '{run}'").set_index("colour")["hex"]
    return {
        (f"{row.colour}: {row.term}", paint[prototypes[row.term]])
        for row in modal_words(results.naming.query(key)).itertuples()
    }


def shown(page, picture="#picture"):
    """Each colour's word and paint, from the screen."""
    cells = page.each(f"{picture} .cell", "(cell) => [cell.textContent, cell.getAttribute('fill')]")
    return set(map(tuple, cells))


def middle(element):
    box = element.rect
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def slide(page, *keys):
    page.find("#generation").send_keys(*keys)


def leave_and_come_back(page):
    page.driver.get("about:blank")
    page.driver.back()
    page.find(".cell")


def test_the_menus_and_the_picture_agree_after_back(swept, report_of, browse):
    run = run_of(swept, transmission_bottleneck=30, replicate=2)
    with browse(report_of(swept)) as page:
        assert shown(page) == stored(swept, swept.runs["run"][0], 0)
        page.choose("#condition", "Bottleneck: 30")
        page.choose("#run", "Replicate 2")
        slide(page, Keys.END, Keys.LEFT)
        for move in (lambda _: None, leave_and_come_back, lambda page: page.driver.refresh()):
            move(page)
            assert page.chosen("#condition") == "Bottleneck: 30"
            assert page.chosen("#run") == "Replicate 2"
            assert page.text("#shown") == "7"
            assert shown(page) == stored(swept, run, 7)


def test_a_generation_that_was_not_recorded_gives_the_nearest_and_says_so(mixed, report_of, browse):
    long, sparse = (run_of(mixed, condition=name) for name in ("long", "sparse"))
    with browse(report_of(mixed)) as page:
        slide(page, Keys.RIGHT * 4)
        assert (page.text("#shown"), page.text("#moved")) == ("12", "")
        page.choose("#condition", "sparse")
        assert page.text("#shown") == "10"
        assert "no generation 12 of this run, so it shows the nearest: 10." in page.text("#moved")
        assert shown(page) == stored(mixed, sparse, 10)
        page.choose("#condition", "long")
        assert shown(page) == stored(mixed, long, 12)

        page.choose("#condition", "sparse")
        leave_and_come_back(page)
        slide(page, Keys.END)
        assert (page.text("#shown"), page.text("#moved")) == ("30", "")
        assert shown(page) == stored(mixed, sparse, 30)


def test_each_word_is_painted_as_its_group_means_it(twins, report_of, browse):
    key = f"run == '{run_of(twins, population_contact=0)}'"
    naming = twins.group_naming.query(f"{key} and generation == 60 and group == 'hills'")
    words = modal_words(naming).set_index("colour")["term"]
    paint = twins.colours.query(key).set_index("colour")["hex"]
    hues_painted = paint.index.groupby(paint)
    with browse(report_of(twins)) as page:
        page.choose("#group", "hills")
        slide(page, Keys.END)
        cells = dict(shown(page))
    assert set(cells) == {f"{hue}: {word}" for hue, word in words.items()}
    fills = [cells[f"{hue}: {word}"] for hue, word in words.items()]
    for word, fill in zip(words, fills, strict=True):
        assert word in set(words[hues_painted[fill]])
    # The whole population's prototypes would not have passed.
    prototypes = twins.terms.query(f"{key} and generation == 60").set_index("term")
    assert any(words[prototypes["prototype"][word]] != word for word in words)

    lineages = next(map_figures(StoredExperiment(twins), "two")).figure
    (ax,) = (ax for ax in lineages.axes if ax.get_title() == "Contact: 0; Group: hills")
    assert [f"#{bytes(cell[:3]).hex()}" for cell in ax.images[0].get_array().data[-1]] == fills


def test_the_sentence_is_about_the_group_that_is_picked(contact, report_of, browse):
    key = f"run == '{run_of(contact, population_contact=0)}' and generation == 4"
    counts = contact.groups.query(key).set_index("group")["n_terms"]
    whole = contact.generations.query(key)["n_terms"].item()
    assert whole not in set(counts)
    with browse(report_of(contact)) as page:
        slide(page, Keys.END)
        for group, count in counts.items():
            page.choose("#group", group)
            assert f"the group {group} has {count} terms in generation 4." in page.text("#status")
            words = modal_words(contact.group_naming.query(f"{key} and group == @group"))["term"]
            listed = zip(page.texts("#terms bdi"), page.texts("#terms small"), strict=True)
            assert dict(listed) == {word: f"({n}%)" for word, n in words.value_counts().items()}
        page.choose("#group", "All groups together")
        assert f"the whole population has {whole} terms" in page.text("#status")


def test_the_group_menu_keeps_its_name_when_the_condition_changes(report_of, browse):
    conditions = [
        {"name": "-".join(names), "population": {"groups": [{"name": n, "size": 2} for n in names]}}
        for names in ("ab", "bca", "cd")
    ]
    results = simulate({"replicates": 1, "generations": 1, "conditions": conditions})
    with browse(report_of(results)) as page:
        for condition, group in [("b-c-a", "a"), ("c-d", "All groups together"), ("a-b", "a")]:
            page.choose("#condition", condition)
            assert page.chosen("#group") == group
        for group in ("b", "All groups together"):
            page.choose("#condition", "a-b")
            page.choose("#group", group)
            page.choose("#condition", "b-c-a")
            leave_and_come_back(page)
            assert page.chosen("#group") == group


def test_each_system_has_its_nearest_language_by_name(
    full_colour, made_up_survey, report_of, browse, tmp_path
):
    wcs = shutil.copytree(made_up_survey, tmp_path / "wcs")
    with zipfile.ZipFile(wcs / "WCS-Data-20110316.zip", "a") as archive:
        names = "".join(f"{number}\t<b>Tongue {number}\n" for number in TERMS)
        archive.writestr("WCS-Data-20110316/lang.txt", names)
    survey = load_survey(wcs)
    expected = compare(full_colour, wcs=wcs, generations=[0, 2]).query("replicate == 1")
    assert len(expected) == 4
    with browse(report_of(full_colour, wcs=wcs), width=PHONE) as page:
        page.choose("#run", "Replicate 1")
        for row in expected.itertuples():
            page.choose("#condition", row.condition)
            slide(page, Keys.END if row.generation else Keys.HOME)
            assert shown(page) == stored(full_colour, row.run, row.generation)
            number = row.nearest_language
            name = f"<b>Tongue {number} (survey language {number})"
            assert page.text("#likeness").startswith(f"{name}, at gNID {row.gnid:.3f}.")
            words = survey.languages[number].round(9).idxmax(axis=1)
            cells = dict(shown(page, "#language"))
            assert set(cells) == {f"{chip}: {word}" for chip, word in words.items()}


def test_a_report_made_without_the_survey_says_what_it_lacks(full_colour, report_of, browse):
    with browse(report_of(full_colour)) as page:
        assert page.text("#skipped").startswith("Nearest languages and the other comparisons")
        assert not page.find("#nearest").is_displayed()


def test_a_tap_or_a_key_names_a_chip_on_a_labelled_grid(laboratory, report_of, browse):
    run = laboratory.runs["run"][0]
    space = laboratory.space(run)
    words = modal_words(laboratory.naming.query("run == @run and generation == 0"))
    chips = {tuple(space.grid[space.index(row.colour)]): row for row in words.itertuples()}
    with browse(report_of(laboratory), width=PHONE) as page:
        page.tap(page.find(f"#picture .cell[data-colour='{space.index(chips[2, 5].colour)}']"))
        assert page.text("#word") == f"Chip {chips[2, 5].colour} (C5): {chips[2, 5].term}"
        page.tab_to("#picture")
        page.press(Keys.RIGHT, Keys.UP)
        assert page.text("#word") == f"Chip {chips[1, 6].colour} (B6): {chips[1, 6].term}"
        x, y = middle(page.find("#picture .outline"))
        labels = {
            label.text: middle(label) for label in page.driver.find_elements(By.CLASS_NAME, "mark")
        }
        assert (labels["6"][0], labels["B"][1]) == pytest.approx((x, y), abs=3)


def test_the_keyboard_alone_plays_pauses_and_steps(mixed, report_of, browse):
    run = run_of(mixed, condition="kirby")
    with browse(report_of(mixed), width=PHONE) as page:
        page.tab_to("#condition")
        page.press(Keys.END)
        page.tab_to("#play")
        page.press(Keys.ENTER)
        page.wait_until(lambda: page.text("#shown") != "0")
        page.press(Keys.ENTER)
        assert page.text("#play") == "Play"
        earlier = int(page.text("#shown")) - 1
        page.press(Keys.LEFT)
        assert shown(page) == stored(mixed, run, earlier)

        page.press(Keys.END, Keys.LEFT, Keys.LEFT, Keys.ENTER)
        page.wait_until(lambda: (page.text("#shown"), page.text("#play")) == ("30", "Play"))
        page.tab_to("#picture")
        page.press(Keys.LEFT)
        assert page.text("#word").removeprefix("Hue ") in dict(stored(mixed, run, 30))
        assert page.text("#word").startswith("Hue 99: ")


@pytest.mark.parametrize(
    ("space", "noun", "shape"),
    [({"kind": "grid", "shape": [3, 5]}, "Item", (3, 5)), ({"kind": "taxonomy"}, "Object", None)],
)
def test_any_space_is_shown_by_its_own_layout_and_noun(space, noun, shape, report_of, browse):
    results = simulate({"replicates": 1, "generations": 1, "space": space})
    words = modal_words(results.naming.query("generation == 0"))
    with browse(report_of(results), width=PHONE) as page:
        cells = page.driver.find_elements(By.CLASS_NAME, "cell")
        assert set(dict(shown(page))) == {f"{row.colour}: {row.term}" for row in words.itertuples()}
        page.tap(cells[7])
        page.wait_until(lambda: page.text("#word").startswith(f"{noun} {words['colour'].iloc[7]}"))
        assert page.text("#word").endswith(f": {words['term'].iloc[7]}")
        if shape:
            columns, rows = map(set, zip(*map(middle, cells), strict=True))
            assert (len(rows), len(columns)) == shape


def test_a_generation_with_no_words_is_shown_as_such(report_of, browse):
    results = simulate({"replicates": 1, "generations": 1, "transmission": {"bottleneck": 0}})
    with browse(report_of(results)) as page:
        slide(page, Keys.END)
        assert page.text("#status").endswith("has 0 terms in generation 1.")
        assert set(dict(shown(page))) == {f"{hue}: no word" for hue in range(100)}
