"""The live page in a browser, against the tables of the config that it gives for download."""

# ruff: noqa: F811 (fixtures)
from contextlib import contextmanager, suppress

import pandas as pd
import psutil
import pytest
from browsers import DESKTOP, PHONE, browse, browser  # noqa: F401
from live_page import LivePage, control, serving
from running import command
from selenium.webdriver import Keys

from huechain.experiments import compare, learn, list_experiments, load_results, simulate

pytestmark = pytest.mark.slow

AWKWARD = ["<img src=x onerror=console.error(1)>", "</script>", "$x^$ &amp; 红"]
CONFIG = f"""
generations = 8
space.hues = 30
start.system = "start.csv"
record.measures = ["mine:slow_in_a_crowd"]

[[conditions]]
name = "{AWKWARD[0]}"

[[conditions]]
name = "groups"
population.groups = [{{name = "<b>hills", size = 3}}, {{name = "coast", size = 4}}]
population.contact = 0.2
"""
PLUGIN = '''
def slow_in_a_crowd(view):
    """<i>Never</i> ends among 77 agents, and holds the interpreter as compiled code would."""
    reliability = getattr(view.agents[0].learner.settings, "reliability", None)
    if (len(view.agents) == 77 or reliability == 0.77) and view.generation:
        sum(range(10**15))
    return len(view.agents)
'''
VOWELS = """
import numpy as np
from huechain.learners import Layout, Space

class Vowels(Space):
    noun = "vowel"

    def __init__(self, settings):
        super().__init__(["i", "e", "a", "o", "u"])

    @property
    def distances(self):
        return np.abs(np.arange(5.0) - np.arange(5.0)[:, None])

class Ring(Vowels):
    layout = Layout([[0, 0], [0, 2], [0, 4], [0, 3], [0, 1]], form="ring")
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory, made_up_survey):
    folder = tmp_path_factory.mktemp("served")
    rows = [f"{hue},{AWKWARD[hue // 10]}" for hue in range(30)]
    (folder / "start.csv").write_text("\n".join(["colour,term", *rows]), encoding="utf-8")
    (folder / "mine.toml").write_text(CONFIG, encoding="utf-8")
    (folder / "mine.py").write_text(PLUGIN, encoding="utf-8")
    with serving("mine.toml", "--wcs", made_up_survey, cwd=folder) as server:
        yield server


@pytest.fixture
def live(browse, server):
    @contextmanager
    def live(width=DESKTOP):
        with browse(server.address, width) as page:
            yield LivePage(page.driver)

    return live


def assert_measures_are(page, table):
    (row,) = table[table["generation"] == page.generation].to_dict("records")
    columns = row.keys() - {"run", "replicate", "generation", "group"}
    assert page.measures == {column: written(column, row[column]) for column in columns}


def written(column, value):
    if pd.isna(value):
        return "–"
    return str(value) if column.startswith("n_") else f"{value:.3f}"


def workers_of(server):
    """Its other children only track resources."""
    workers = []
    for child in server.children():
        with suppress(psutil.NoSuchProcess):
            if "--process-name" in child.cmdline():
                workers.append(child)
    return workers


def modal_terms(results, generation):
    """For each colour, its commonest `term` with its `share`, `prototype` and `hex`."""
    naming = results.naming.query("generation == @generation").astype({"term": str})
    modal = naming.loc[naming["share"].round(9).groupby(naming["colour"]).idxmax()]
    terms = results.terms.query("generation == @generation")[["term", "prototype"]]
    paint = results.colours.set_index("colour")["hex"]
    return modal.merge(terms, on="term").assign(hex=lambda rows: rows["prototype"].map(paint))


def lineage_row(page, generation, rows, hues):
    """For each hue, six pixels from the top down, of which a stripe would cover one."""
    across = (page.find("#lineage").size["width"] - 52) / hues
    middle = 38 + (generation + 0.5) * 416 / rows
    points = [(46 + (hue + 0.5) * across, middle + n) for hue in range(hues) for n in range(-3, 3)]
    found = page.pixels("#lineage", points)
    return [found[start : start + 6] for start in range(0, len(found), 6)]


def test_what_is_on_screen_is_what_the_download_runs(live, tmp_path):
    with live() as page:
        page.set("transmission.bottleneck", 25)
        page.step(3)
        # Going straight from a box to the button must not lose what was typed.
        page.reveal(control("noise.word")).send_keys(Keys.END, ".05")
        saved = page.download(tmp_path / "downloads")
        assert page.generation == 3
        assert saved.name == "mine-live.toml"
        done = command("run", saved, "--out=out", "--workers=1", "--no-figures", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        results = load_results(tmp_path / "out")
        model = results.model(results.runs["run"][0])
        assert (model.phase.transmission.bottleneck, model.phase.noise.word) == (25, 0.05)
        assert_measures_are(page, results.generations)

        page.click("#play")
        page.wait_until(lambda: "last generation" in page.text("#status"))
        assert (page.generation, page.text("#play")) == (8, "Play")
        assert_measures_are(page, results.generations)
        terms = results.terms.query("generation == 8 and modal")
        assert page.texts("#terms bdi") == terms["term"].tolist()
        usage = [int(text.partition("%")[0]) / 100 for text in page.texts("#terms small")]
        assert usage == pytest.approx(terms["usage"].tolist(), abs=0.00501)

        modal = modal_terms(results, 8)
        assert page.fills("#map") == modal["hex"].tolist()
        for generation in range(9):
            paints = [
                max(set(each), key=each.count) for each in lineage_row(page, generation, 9, 30)
            ]
            assert paints == modal_terms(results, generation)["hex"].tolist()

        page.click_at("#map", 0, 100)
        term, share = modal.loc[15, ["term", "share"]]
        assert page.texts("#map-readout") == [f"Hue 15 is {term} {share:.0%} of the time."]
        page.type("#agent", "4")
        page.settle()
        model.run_model()
        agent = model.places[3]
        curves = agent.membership().query("colour == 15")
        words, examples, memberships = zip(*page.table("#agent-learner"), strict=True)
        assert list(words) == curves["term"].tolist()
        assert list(memberships) == [f"{value:.3f}" for value in curves["membership"]]
        heard = agent.learner.examples
        counts = pd.Series(heard.colour[heard.term == heard.term.min()]).value_counts().sort_index()
        listed = [f"{hue}\u00a0×{n}" if n > 1 else str(hue) for hue, n in counts.items()]
        assert examples[0] == ", ".join(listed)

        page.click("#reset")
        assert page.generation == 0
        assert_measures_are(page, results.generations)


def test_a_bad_value_is_explained_beside_its_control_and_the_run_is_kept(live):
    with live() as page:
        page.step(2)
        before = page.measures
        page.set("noise.colour", "<b>2")
        assert 'must be a number from 0 to 1, not "<b>2"' in page.problem("noise.colour")
        assert page.find(control("noise.colour")).get_attribute("aria-invalid") == "true"
        page.set("population.size", 1)
        page.set("population.network", "ring")
        assert "lone agent" in page.problem("population.network")
        assert page.problem("population.network").endswith("The run on screen keeps complete.")
        page.set("population.size", 10)
        assert page.chosen(control("population.network")) == "complete"
        assert (page.generation, page.measures) == (2, before)
        assert (page.value("noise.colour"), page.texts(".problem:not(:empty)")) == ("0.1", [])


def test_a_click_teaches_one_learner_on_a_phone(live):
    with live(PHONE) as page:
        page.click("#show-lesson")
        examples = []
        for word, down, hue in [(AWKWARD[0], -100, 0), (AWKWARD[0], 100, 15), ("dax", 100, 15)]:
            page.type("#word", word)
            before = page.each("#lesson-learner canvas", "(chart) => chart.toDataURL()")
            page.click_at("#palette", 0, down)
            examples.append((word, hue))
            table = pd.DataFrame(examples, columns=["term", "hue"])
            curves = learn(table, overrides=["space.hues=30"]).query("colour == @hue")
            expected = [[row.term, f"{row.membership:.3f}"] for row in curves.itertuples()]
            assert [[word, value] for word, _, value in page.table("#lesson-learner")] == expected
            after = page.each("#lesson-learner canvas", "(chart) => chart.toDataURL()")
            assert after != before
        page.click("#undo")
        assert [row[:2] for row in page.table("#lesson-learner")] == [[AWKWARD[0], "0, 15"]]
        page.type("#word", " ")
        page.click_at("#palette", 0, 100)
        assert page.text("#word-problem").startswith("Type a word first")
        page.click("#clear")
        assert page.text("#word-problem") == ""
        assert page.table("#lesson-learner") == []


def test_download_during_play_saves_a_value_that_was_typed_and_not_entered(live, tmp_path):
    def tap_that_keeps_the_focus(button):
        """As in Safari. It comes just as a request leaves, so the seed must wait its turn."""
        page.driver.execute_script(
            """const page = document.getElementById("page");
            new MutationObserver((_, observer) => {
              if (page.ariaBusy !== "true") return;
              observer.disconnect();
              arguments[0].click();
            }).observe(page, { attributes: true });""",
            button,
        )

    with live() as page:
        page.set("generations", 2000)
        page.pick("#speed", "2 a second")
        page.reveal("#play").click()
        page.reveal(control("seed")).send_keys(Keys.END, "41")
        saved = page.download(tmp_path / "first", tap_that_keeps_the_focus)
        assert "seed = 41" in saved.read_text(encoding="utf-8")
        page.reveal(control("seed")).send_keys(Keys.END, "x")
        page.tap(page.find("#download"))
        page.wait_until(lambda: page.text("#message").startswith("Nothing was saved"))
        assert list(saved.parent.iterdir()) == [saved]


def test_a_tap_on_the_chart_of_what_was_learned_reads_it_and_teaches_nothing(live):
    with live(PHONE) as page:
        page.click("#show-lesson")
        page.click_at("#palette", 0, -100)
        page.tap(page.find("#lesson-learner canvas"))
        page.wait_until(lambda: "hue 13" in page.text("#lesson-learner thead"))
        page.find("#lesson-learner canvas").send_keys(Keys.ENTER)
        page.settle()
        assert page.text("#lesson-about") == "The learner bayes has 1 example."


def test_stability_opens_where_english_lasts_with_kept_in_sight_and_new_words_marked(live):
    def go_to_the_end():
        page.reveal("#scrubber").send_keys(Keys.END)
        page.wait_until(lambda: page.generation == 20)
        page.settle()
        return [len(set(pixels)) > 1 for pixels in lineage_row(page, 20, 21, 100)]

    with live(PHONE) as page:
        page.set("experiment", "stability")
        assert page.value("transmission.informativeness") == "1"
        page.set("generations", 20)
        go_to_the_end()
        page.each("#settings", "(settings) => settings.open = false")
        page.evaluate("scrollTo(0, 0)")
        kept = page.find("#headline b")
        assert (kept.text, kept.rect["y"] < 800) == (page.measures["kept"], True)
        assert float(kept.text) > 0.5

        page.set("transmission.invention", 0.05)
        page.set("sweep.transmission.informativeness", "0")
        is_striped = go_to_the_end()
        words = [title.partition(": ")[2] for title in page.texts("#map .cell")]
        is_new = [
            word not in ("red", "orange", "yellow", "green", "blue", "purple") for word in words
        ]
        # The last hue of a band has the gap that parts it from the next.
        within = [hue for hue in range(99) if words[hue] == words[hue + 1]]
        assert [is_striped[hue] for hue in within] == [is_new[hue] for hue in within]
        assert {is_new[hue] for hue in within} == {True, False}


def test_teaching_reaches_the_neural_learner(live, made_up_survey):
    with live() as page:
        page.click("#show-lesson")
        page.set("space.kind", "chips")
        assert "took out start.system" in page.text("#message")
        page.set("learner.kind", "neural")
        page.set("learner.steps", 20)
        for word, colour in [("wug", 3), ("dax", 30)]:
            page.type("#word", word)
            page.tap(page.cell("#palette", colour))
            page.wait_until(lambda: page.texts("#lesson-learner bdi")[-1:] == [word])  # noqa: B023
        shown = page.table("#lesson-learner")
        table = pd.DataFrame([row[:2] for row in shown], columns=["term", "chip"])
        settings = ["space.kind=chips", "learner.kind=neural", "learner.steps=20"]
        curves = learn(table, overrides=settings, wcs=made_up_survey).groupby("term", sort=False)
        assert [row[2] for row in shown] == [f"{each:.3f}" for each in curves.nth(30)["membership"]]
        page.click("#show-population")
        assert "fixed_terms" in page.text("#refusal")


def test_teaching_does_not_wait_for_the_population_and_loses_no_click_when_that_stops(live):
    with live() as page:
        page.step()
        page.type(control("population.size"), "77")
        page.wait_until(lambda: "Working" in page.text("#status"))
        page.reveal("#show-lesson").click()
        for hue in (3, 5, 9):
            page.tap(page.cell("#palette", hue))
        page.wait_until(lambda: [row[1] for row in page.table("#lesson-learner")] == ["3, 5, 9"])


def test_a_lesson_never_runs_the_hidden_population(live):
    with live() as page:
        page.step()
        page.click("#show-lesson")
        # A population of such learners would never get to generation 1.
        page.set("learner.reliability", 0.77)
        page.click_at("#palette", 0, 100)
        assert page.text("#lesson-about") == "The learner bayes has 1 example."


def test_with_groups_the_learner_that_is_taught_is_the_one_in_the_menu(live):
    with live() as page:
        page.set("condition", "groups")
        page.set("population.groups.<b>hills.learner.kind", "hebb")
        page.click("#show-lesson")
        for group, kind in [("<b>hills", "hebb"), ("coast", "bayes")]:
            assert page.chosen("#group") == "<b>hills"
            page.pick("#group", group)
            menus = "[data-key$='learner.kind'] select"
            assert page.each(menus, "(menu) => menu.selectedOptions[0].text") == [kind]
            assert page.text("#lesson-about").startswith(
                f"The learner {kind}, of the group {group}"
            )


def test_a_hidden_or_greyed_value_blocks_no_change(live):
    with live() as page:
        page.set("learner.reliability", "infer")
        page.set("learner.kind", "hebb")
        page.set("learner.kind", "opponent")
        assert 'took out learner.reliability = "infer"' in page.text("#message")
        assert (page.problem("learner.kind"), page.value("learner.reliability")) == ("", "0.8")

        page.set("population.size", 3)
        page.set("population.network", "small_world")
        assert "degree" in page.problem("population.network")
        assert "No effect" in page.texts("[data-key='population.degree'] .remark")[0]
        page.set("population.degree", 2)
        page.set("population.network", "small_world")
        assert (page.problem("population.network"), page.value("population.degree")) == ("", "2")


def test_arrow_keys_step_past_a_refused_option(live):
    with live() as page:
        page.set("space.kind", "taxonomy")
        page.reveal(control("learner.kind")).send_keys(Keys.ARROW_DOWN)
        page.wait_until(lambda: "continuous" in page.problem("learner.kind"))
        page.press(Keys.ARROW_DOWN)
        page.settle()
        assert page.chosen(control("learner.kind")) == "weak_bayes"
        assert page.problem("learner.kind") == ""


def test_a_message_outlasts_the_click_that_caused_it_and_no_more(live):
    with live() as page:
        page.reveal(control("noise.colour")).send_keys(Keys.END, "x")
        page.click("#step")
        assert (page.generation, bool(page.problem("noise.colour"))) == (1, True)
        page.step()
        assert (page.problem("noise.colour"), page.value("noise.colour")) == ("", "0.1")
        page.set("generations", 2)
        assert "last generation" in page.text("#status")
        page.click("#show-lesson")
        assert page.text("#status") == ""


@pytest.mark.parametrize(
    ("kind", "noun", "to_the_right"),
    [("grid", "item", "5"), ("vowels:Vowels", "vowel", "i"), ("vowels:Ring", "vowel", "e")],
)
def test_any_space_is_shown_and_taught_by_its_own_layout_and_noun(
    kind, noun, to_the_right, browse, tmp_path
):
    (tmp_path / "vowels.py").write_text(VOWELS)
    (tmp_path / "mine.toml").write_text(f'generations = 2\nspace.kind = "{kind}"')
    with serving(tmp_path / "mine.toml") as server, browse(server.address, PHONE) as page:
        page = LivePage(page.driver)
        page.step(2)
        results = simulate(page.download(tmp_path / "downloads"))
        assert_measures_are(page, results.generations)
        modal = modal_terms(results, 2)
        assert set(page.texts("#map .cell")) == {
            f"{r.colour}: {r.term}" for r in modal.itertuples()
        }
        label = results.space(results.runs["run"][0]).labels[4]
        page.tap(page.cell("#map", 4))
        page.wait_until(lambda: page.text("#map-readout").startswith(f"{noun.title()} {label} "))
        page.find("#map").send_keys(Keys.ARROW_RIGHT)
        assert page.text("#map-readout").startswith(f"{noun.title()} {to_the_right} ")
        page.click("#show-lesson")
        page.tap(page.cell("#palette", 4))
        page.wait_until(lambda: page.table("#lesson-learner"))
        assert f"Membership of {noun} {label}" in page.text("#lesson-learner thead")


def test_users_text_stays_text_and_fits_a_phone(live, tmp_path):
    with live(PHONE) as page:
        assert page.texts("#terms bdi") == page.texts("#agent-learner bdi") == AWKWARD
        assert page.texts(f"{control('condition')} option") == [AWKWARD[0], "groups"]
        assert page.texts("#definitions dd")[-1].startswith("<i>Never</i> ends")
        page.set("condition", "groups")
        assert "2 sets of settings" in page.text("#notes")
        page.set("population.groups.<b>hills.size", 5)
        page.step(2)
        page.pick("#group", "<b>hills")
        assert page.text("#agent-about").startswith("of 5, in <b>hills.")
        groups = simulate(page.download(tmp_path / "downloads")).groups
        assert_measures_are(page, groups[groups["group"] == "<b>hills"])
        page.each("details", "(section) => section.open = true")
        assert page.texts("img") == []


def test_it_listens_on_loopback_and_connects_to_nothing(live, server):
    with live() as page:
        page.step()
        processes = [server, *server.children(recursive=True)]
        sockets = [each for process in processes for each in process.net_connections()]
    listening = [each.laddr for each in sockets if each.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", server.port)]
    assert {each.laddr for each in sockets} == set(listening)


def test_pause_holds_the_run_and_a_change_during_play_does_not(live, tmp_path):
    with live() as page:
        page.set("generations", 1500)
        page.reveal("#play").click()
        page.wait_until(lambda: page.generation > 2)
        page.type(control("seed"), "4")
        reached = page.generation
        page.wait_until(lambda: page.generation > reached + 2)
        page.click("#play")
        paused = page.generation
        saved = page.download(tmp_path / "downloads")
        assert "seed = 4" in saved.read_text(encoding="utf-8")
        results = simulate(saved, overrides={"generations": paused})
        assert (page.generation, page.text("#play")) == (paused, "Play")
        assert_measures_are(page, results.generations)
        page.click("#restore")
        assert (page.generation, page.value("seed")) == (0, "0")


def test_a_tab_that_is_left_gives_up_its_process_and_back_starts_afresh(live, server):
    with live() as page:
        page.set("seed", 3)
        page.step()
        page.driver.get("about:blank")
        page.wait_until(lambda: len(workers_of(server)) == 1)
        page.driver.back()
        page.settle()
        page.step(2)
        assert (page.generation, page.value("seed"), len(workers_of(server))) == (2, "0", 1)


def test_a_process_that_dies_is_replaced(live, server):
    with live() as page:
        page.step(2)
        before = page.measures
        for worker in workers_of(server):
            worker.kill()
        page.step()
        assert "process ended" in page.text("#status")
        page.click("#reset")
        page.step(2)
        assert page.measures == before


def test_on_chips_it_names_the_nearest_language(live, tmp_path, made_up_survey):
    with live(PHONE) as page:
        assert page.texts(f"{control('experiment')} option") == [
            "mine.toml",
            "defaults",
            *list_experiments(),
        ]
        assert not page.find("#nearest").is_displayed()
        page.set("experiment", "full-colour")
        page.set("generations", 3)
        page.step(3)
        results = simulate(page.download(tmp_path / "downloads"), wcs=made_up_survey)
        assert_measures_are(page, results.generations)
        (row,) = compare(results, wcs=made_up_survey).itertuples()
        number = row.nearest_language
        said = f"Language {number} (wcs:{number}), at a gNID of {row.gnid:.3f}."
        assert page.text("#language").startswith(said)
        space, modal = results.space(results.runs["run"][0]), modal_terms(results, 3)
        page.reveal("#map").send_keys(Keys.ARROW_RIGHT)
        for _ in range(space.size):
            page.press(Keys.ARROW_RIGHT)
            _, cell, _, _, term, *_ = page.texts("#map-readout")[0].split()
            assert term == modal["term"][space.index(cell)]
        page.click("#show-lesson")
        page.tap(page.find("#palette"))
        (taught,) = page.wait_until(lambda: page.table("#lesson-learner"))
        table = pd.DataFrame({"term": ["wug"], "chip": [taught[1]]})
        settings = [
            "space.kind=chips",
            "space.need=wcs",
            "space.need_smoothing=0.05",
            "learner.knows_need=true",
        ]
        curve = learn(table, overrides=settings, wcs=made_up_survey)["membership"]
        assert taught[2] == f"{curve[space.index(taught[1])]:.3f}"


def test_without_the_survey_it_says_what_it_lacks(browse, run, made_up_survey):
    stored = run(wcs=made_up_survey, space={"kind": "chips"}).path / "config.toml"
    with serving(stored) as server, browse(server.address) as page:
        page = LivePage(page.driver)
        page.step()
        assert "The survey is not here yet. Run huechain fetch-wcs" in page.text("#language")
        page.set("experiment", "laboratory")
        assert "The survey is not here yet" in page.problem("experiment")
        page.step()
        assert (page.chosen(control("experiment")), page.generation) == ("config.toml", 2)
        server.kill()
        page.wait_until(lambda: "server has stopped" in page.text("#status"))


def test_a_taxonomy_is_shown_as_tiles(live, tmp_path):
    with live(PHONE) as page:
        page.set("experiment", "chain")
        page.set("space.kind", "taxonomy")
        page.step(2)
        results = simulate(page.download(tmp_path / "downloads"))
        assert_measures_are(page, results.generations)
        page.reveal("#map").send_keys(Keys.ARROW_LEFT)
        assert page.text("#map-readout").startswith(
            f"Object 45 is {modal_terms(results, 2)['term'][44]} "
        )


def test_the_keyboard_alone_works_every_part(live):
    def press(*keys):
        page.press(*keys)
        page.settle()

    def use(selector, *keys):
        page.tab_to(selector)
        press(*keys)

    with live() as page:
        use("#play", Keys.SPACE)
        page.wait_until(lambda: page.text("#play") == "Play" and page.generation == 8)
        use("#step")
        use("#reset", Keys.ENTER)
        assert page.generation == 0
        use("#scrubber", Keys.ARROW_RIGHT, Keys.ARROW_RIGHT)
        assert page.generation == 2
        use("[data-key='transmission.bottleneck'] [type=range]", Keys.ARROW_LEFT)
        assert page.value("transmission.bottleneck") == "39"
        # The learner's other controls change, and the focus must outlast that.
        use(control("learner.kind"), Keys.ARROW_DOWN)
        press(Keys.ARROW_DOWN)
        assert page.chosen(control("learner.kind")) == "weak_bayes"
        use("#controls details:last-child summary", Keys.ENTER)
        use("[value='\"kept\"']", Keys.SPACE)
        assert "kept" in page.measures
        use("#map", Keys.ARROW_LEFT)
        assert page.text("#map-readout").startswith("Hue 29 is")
        use("#agent", Keys.ARROW_UP)
        assert page.find("#agent").get_property("value") == "2"
    with live() as page:
        use("#show-lesson", Keys.ENTER)
        use("#palette", Keys.ARROW_RIGHT, Keys.ENTER, Keys.ARROW_UP, Keys.SPACE)
        assert page.table("#lesson-learner")[0][:2] == ["wug", "1, 3"]
        use("#undo", Keys.ENTER)
        assert page.table("#lesson-learner")[0][:2] == ["wug", "1"]


def test_a_large_setting_can_be_stopped_and_holds_up_no_other_tab(live, server, tmp_path):
    with live() as page:
        page.step(2)
        before, first_tab = page.measures, page.driver.current_window_handle
        page.type(control("population.size"), "77")
        page.wait_until(lambda: "Working" in page.text("#status"))

        page.driver.switch_to.new_window("tab")
        page.driver.get(server.address)
        other = LivePage(page.driver)
        assert (other.generation, other.value("population.size")) == (0, "10")
        other.set("seed", 1)
        other.step(2)
        assert other.measures != before
        page.driver.close()
        page.driver.switch_to.window(first_tab)

        assert "Working" in page.text("#status")
        workers = workers_of(server)
        page.click("#stop")
        assert not all(worker.is_running() for worker in workers)
        assert (page.generation, page.measures, page.value("population.size")) == (2, before, "10")
        page.step()
        assert page.generation == 3
        assert_measures_are(page, simulate(page.download(tmp_path / "downloads")).generations)
