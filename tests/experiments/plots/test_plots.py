"""What each plot draws is what its data say."""

import itertools

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from scipy import stats

from huechain.experiments import InputError, plots
from huechain.experiments.analysis.typology import WALS_COUNTS
from huechain.experiments.plots.maps import NEWCOMER
from huechain.experiments.plots.modal_maps import ModalMaps
from huechain.learners.spaces.hue_circle import HueCircle
from huechain.learners.spaces.space import Layout, Space


@pytest.fixture
def ax():
    return Figure(layout="constrained").subplots()


def painted(ax):
    return [
        [to_hex(cell / 255) if cell[3] else None for cell in row]
        for row in ax.images[0].get_array().data
    ]


def names_above(ax):
    return [text.get_text() for text in ax.texts if text.get_verticalalignment() == "bottom"]


def test_measure_plot_draws_each_conditions_mean(swept, ax):
    key, before = "transmission_bottleneck", dict(mpl.rcParams)
    shuffled = swept.generations.sample(frac=1, random_state=0)
    assert plots.measure_plot(shuffled, y="change", hue=key, ax=ax) is ax
    means = swept.generations.groupby([key, "generation"])["change"].mean()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["8", "30"]
    for line, band, value in zip(ax.lines, ax.collections, (8, 30), strict=True):
        np.testing.assert_allclose(line.get_xydata(), means[value].reset_index())
        (outline,) = band.get_paths()
        assert outline.contains_points(line.get_xydata()[2:-1]).all()
    assert len({line.get_marker() for line in ax.lines}) == 2
    assert len({line.get_linestyle() for line in ax.lines}) == 2
    assert ax.get_ylabel() == "Change (bits)"
    assert dict(mpl.rcParams) == before


def test_names_along_an_axis_stand_under_their_own_means(ax):
    data = pd.DataFrame({"run": range(4), "kind": list("bbac"), "n_terms": [1, 3, 5, 7]})
    plots.measure_plot(data, x="kind", ax=ax)
    names = {tick.get_position()[0]: tick.get_text() for tick in ax.get_xticklabels()}
    assert {names[x]: y for x, y in ax.lines[0].get_xydata()} == {"b": 2, "a": 5, "c": 7}
    assert ax.lines[0].get_linestyle() == "None"


def test_heat_map_puts_each_mean_in_its_cell(ax):
    data = pd.DataFrame({"run": list("aabcd"), "x": [2, 2, 2, 1, 1], "y": [5, 5, 5, 5, 9]})
    plots.heat_map(data.assign(n_terms=[1, 1, 4, 6, 8]), x="x", y="y", ax=ax)
    assert ax.collections[0].get_array().tolist() == [[8, None], [6, 2.5]]
    assert [tick.get_text() for tick in ax.get_xticklabels() + ax.get_yticklabels()] == list("1295")


def test_modal_maps_have_the_stored_modal_terms_even_in_ties(run):
    results = run(population={"size": 2}, transmission={"bottleneck": 10, "invention": 0.1})
    assert (results.naming["share"] == 0.5).any()
    for run_id, terms in results.terms.groupby("run"):
        naming = results.read("naming", runs=[run_id])
        maps = ModalMaps.of(naming, results.space(run_id), range(4), terms)
        for generation, stored in terms[terms["modal"]].groupby("generation"):
            cells = zip(maps.modal[generation], maps.prototype[generation], strict=True)
            found = {(maps.terms[term], prototype) for term, prototype in cells}
            assert found == set(zip(stored["term"], stored["prototype"], strict=True))


def test_a_lineage_paints_prototypes_and_leaves_a_silent_generation_blank(ax):
    space, unique_hues = HueCircle(8), [1, 3, 5, 7]
    naming = pd.DataFrame({"colour": range(8), "term": list("aaabbbbb"), "share": 1.0})
    naming = pd.concat(naming.assign(generation=generation) for generation in (0, 1, 2, 4))
    terms = naming[naming["colour"].isin([0, 7])].rename(columns={"colour": "prototype"})
    plots.lineage_plot(naming, space=space, terms=terms, unique_hues=unique_hues, ax=ax)
    paint = space.paint(unique_hues)
    row = [paint[0]] * 3 + [paint[7]] * 5
    assert painted(ax) == [row, row, row, [None] * 8, row]
    assert names_above(ax) == ["a", "b"]
    assert ax.get_xticks().tolist() == unique_hues


def test_by_founders_a_word_keeps_its_paint_as_it_moves_and_a_newcomer_is_grey(ax):
    space = HueCircle(6)
    naming = pd.concat(
        pd.DataFrame({"colour": range(6), "term": list(words), "share": 1, "generation": number})
        for number, words in enumerate(["aaabbb", "bbbaac"])
    )
    plots.lineage_plot(naming, space=space, by_founders=True, ax=ax)
    a, b = space.hex[1], space.hex[4]
    assert painted(ax) == [[a, a, a, b, b, b], [b, b, b, a, a, NEWCOMER]]


@pytest.mark.parametrize(
    ("x", "models", "control", "bar"),
    [("score", [1.1, 1.3], 2, [0.9, 1.4]), ("difference", [0, 0.2], 0.9, [0, 0])],
)
def test_a_ranking_is_drawn_in_the_order_of_its_rows(ax, x, models, control, bar):
    columns = ["model", "score", "low", "high", "difference", "difference_low", "difference_high"]
    rows = [["a", 1.1, 0.9, 1.4, 0, 0, 0], ["b", 1.3, 1, 1.6, 0.2, 0.1, 0.3], ["guess", 2, 2, 2]]
    rows[-1] += [0.9, 0.7, 1.1]
    scores = pd.DataFrame(rows, [7, 3, 5], columns).assign(note=["", "", "control"])
    plots.ranking_plot(scores, x=x, ax=ax)
    drawn = {line.get_label(): line.get_xydata().tolist() for line in ax.lines}
    assert drawn["Model"] == [[models[0], 0], [models[1], 1]]
    assert drawn["Control"] == [[control, 2]]
    assert ax.collections[0].get_segments()[0][:, 0].tolist() == bar
    assert [name.get_text() for name in ax.get_yticklabels()] == ["a", "b", "guess"]


def test_power_is_drawn_for_one_measure_or_for_each(ax):
    powers = pd.DataFrame(
        {"measure": list("aabb"), "runs": [10, 5] * 2, "power": [0.6, 0.3, 0.2, 0.1]}
    )
    powers = powers.assign(power_low=powers["power"] - 0.1, power_high=powers["power"] + 0.2)
    with pytest.raises(InputError, match="several measures"):
        plots.power_plot(powers, ax=ax)
    plots.power_plot(powers, hue="measure", ax=ax)
    assert [line.get_xydata().tolist() for line in ax.lines[:2]] == [
        [[5, 0.3], [10, 0.6]],
        [[5, 0.1], [10, 0.2]],
    ]
    np.testing.assert_allclose(ax.collections[0].get_segments()[0], [[5, 0.2], [5, 0.5]])


def test_a_mode_map_puts_each_chip_in_its_cell(laboratory, ax):
    run_id = laboratory.runs["run"][0]
    space = laboratory.space(run_id)
    naming = laboratory.read("naming", runs=[run_id]).query("generation == 0")
    plots.mode_map(naming, space=space, terms=laboratory.terms, ax=ax)
    cells = painted(ax)
    for chip in naming.merge(laboratory.terms, on=["run", "generation", "term"]).itertuples():
        row, column = space.grid[space.index(chip.colour)]
        assert cells[row][column] == space.hex[space.index(chip.prototype)]
    assert sum(cell is not None for row in cells for cell in row) == space.size


def test_membership_curves_are_the_agents(swept, ax):
    model = swept.model(swept.runs["run"][0])
    model.step()
    curves = model.adults()[0].membership()
    plots.membership_plot(curves.sample(frac=1, random_state=0), space=model.world.space, ax=ax)
    expected = {term: tuple(rows) for term, rows in curves.groupby("term")["membership"]}
    drawn = [tuple(line.get_ydata()) for line in ax.lines[: len(expected)]]
    assert drawn == [expected[term] for term in names_above(ax)]


def test_contours_enclose_the_chips_above_their_level(laboratory, ax):
    space = laboratory.space(laboratory.runs["run"][0])
    membership = np.where((space.grid == (2, 5)).all(axis=1), 1.0, 0.0)
    curves = pd.DataFrame({"term": "a", "colour": space.labels, "membership": membership})
    plots.membership_plot(curves, space=space, ax=ax)
    for contour, level in zip(ax.collections, (0.5, 0.9), strict=True):
        reach = abs(contour.get_paths()[0].vertices - (5, 2)).sum(axis=1)
        np.testing.assert_allclose(reach, 1 - level)


@pytest.mark.parametrize(("ever_modal", "named"), [(False, "all terms"), (True, "ever-modal")])
def test_lifetimes_are_the_kaplan_meier_estimate(swept, ax, ever_modal, named):
    plots.lifetime_plot(swept.lifetimes, last_generation=8, ever_modal=ever_modal, ax=ax)
    assert named in ax.get_ylabel()
    assert not swept.lifetimes["ever_modal"].all()
    lifetimes = swept.lifetimes.query("ever_modal") if ever_modal else swept.lifetimes
    alive = lifetimes["death"].isna()
    assert 0 < alive.mean() < 1
    ages = stats.CensoredData(lifetimes["lifetime"][~alive], right=8 - lifetimes["birth"][alive])
    x, y = ax.lines[0].get_xydata()[1:].T
    np.testing.assert_allclose(y, stats.ecdf(ages).sf.evaluate(x))
    with pytest.raises(InputError, match="last_generation"):
        plots.lifetime_plot(lifetimes, last_generation=1, ax=ax)


def test_type_shares_count_basic_terms_only(ax):
    terms = pd.DataFrame({"run": list("aaabb"), "type": ["R", "GB", "RB", "R", "Y"]})
    plots.type_plot(terms.assign(basic=[True, True, True, True, False]), ax=ax)
    types = [tick.get_text() for tick in ax.get_xticklabels()]
    wals, evolved = (dict(zip(types, bars.datavalues, strict=False)) for bars in ax.containers)
    assert wals == {name: count / 366 for name, count in WALS_COUNTS.items()}
    assert {k: v for k, v in evolved.items() if v} == {"R": 0.5, "GB": 0.25, "other": 0.25}


def test_transition_arrows_run_from_old_to_new(ax):
    moves = [("RY|GB", "RY|GB", 40), ("RY|GB", "R|Y|GB", 20), ("RY|GB", "R|Y|GB", 10)]
    moves += [("R|Y|GB", "RY|GB", 10), ("R|Y|GB", "R|Y|GB", 20)]
    plots.transition_plot(
        pd.DataFrame(moves, columns=["from_type", "to_type", "transitions"]), ax=ax
    )
    boxes = {text.get_position(): text.get_text() for text in ax.texts if text.get_text()}
    arrows = {
        (boxes[text.xyann], boxes[text.xy]): text.arrow_patch.get_arrowstyle().tail_width
        for text in ax.texts
        if not text.get_text()
    }
    two, three = "RY|GB\n70.0%", "R|Y|GB\n30.0%"
    assert arrows[two, three] == 3 * arrows[three, two]
    assert len(arrows) == 2


def test_a_path_on_the_plane_follows_its_generations(ax):
    systems = pd.DataFrame({"run": "a", "generation": [2, 0, 1], "complexity": [1.0, 3, 2]})
    frontier = pd.DataFrame({"complexity": [0.0, 4], "accuracy": [0.0, 3]})
    plots.efficiency_plot(systems.assign(accuracy=0.5), frontier=frontier, ax=ax)
    assert [list(line.get_xdata()) for line in ax.lines] == [[0, 4], [3, 2, 1], [1]]


def test_rows_that_would_mislead_are_refused(swept, ax):
    space = HueCircle(100)
    one_run = swept.read("naming", runs=swept.runs["run"][:1])
    curves = swept.model(swept.runs["run"][0]).adults()[0].membership()
    terms, twice = swept.terms, pd.concat([swept.terms] * 2)
    for draw, message in [
        (lambda: plots.lineage_plot(swept.naming, space=space, ax=ax), "several runs"),
        (lambda: plots.lineage_plot(one_run, space=HueCircle(50), ax=ax), "Pass the space"),
        (lambda: plots.lineage_plot(one_run, space=space, terms=terms[1:], ax=ax), "one row"),
        (lambda: plots.lineage_plot(one_run, space=space, terms=twice, ax=ax), "one row"),
        (lambda: plots.mode_map(one_run, space=space, ax=ax), "one generation"),
        (lambda: plots.membership_plot(pd.concat([curves] * 2), space=space, ax=ax), "one learner"),
        (lambda: plots.measure_plot(swept.generations, y="colour", ax=ax), "no column 'colour'"),
    ]:
        with pytest.raises(InputError, match=message):
            draw()


class Shapes(Space):
    """A user's space, with a layout if it is given one."""

    noun = "shape"

    def __init__(self, layout=None):
        super().__init__(["disc", "$a$", "star"])
        if layout:
            self.layout = layout

    @property
    def distances(self):
        return 1 - np.eye(3)


SHAPES = pd.DataFrame({"generation": 0, "colour": Shapes().labels, "term": list("aab"), "share": 1})


def test_a_space_without_a_layout_gets_a_named_tile_for_each_item(ax):
    plots.mode_map(SHAPES, space=Shapes(), ax=ax)
    ((disc, second, star),) = painted(ax)
    assert disc == second != star
    tiles = {text.get_position(): text.get_text() for text in ax.texts[:3]}
    assert tiles == {(0, 0): "disc", (1, 0): r"\$a\$", (2, 0): "star"}
    assert names_above(ax) == ["a", "b"]


def test_a_line_is_drawn_in_the_order_of_its_layout():
    space = Shapes(Layout([[0, 2], [0, 1], [0, 0]]))
    lineage, curve = Figure().subplots(2)
    plots.lineage_plot(SHAPES, space=space, ax=lineage)
    ((star, second, disc),) = painted(lineage)
    assert disc == second != star
    assert names_above(lineage) == ["b", "a"]
    plots.membership_plot(SHAPES.assign(term="a", membership=[1, 0.5, 0]), space=space, ax=curve)
    assert list(curve.lines[0].get_ydata()) == [0, 0.5, 1]
    assert list(curve.lines[-1].get_xydata()[0]) == [2, 1]
    for each in (lineage, curve):
        assert [tick.get_text() for tick in each.get_xticklabels()][::2] == ["star", "disc"]
        assert each.get_xlabel() == "Shape"


def test_a_title_that_is_set_later_stands_clear_of_the_names(ax, clashes):
    plots.mode_map(SHAPES.assign(term=["a long name", "b", "c"]), space=Shapes(), ax=ax)
    ax.set_title("A title as wide as the whole of this plot, so that it could touch a name")
    ax.title.set_size(8)
    ax.figure.draw_without_rendering()
    assert not clashes(ax.figure)


def test_a_dotted_key_names_its_column():
    rows = pd.DataFrame({"run": list("abcd"), "noise_colour": [0.0, 0, 1, 1], "noise_word": 0.5})
    rows = rows.assign(n_terms=2, complexity=1.0, accuracy=0.5, birth=0, death=1, basic=True)
    rows = rows.assign(type="R", system_type="W|KRYGB")
    for plot, keywords in [
        (plots.measure_plot, {"x": "noise.word"}),
        (plots.lifetime_plot, {"last_generation": 2}),
        (plots.type_plot, {}),
        (plots.system_type_plot, {}),
        (plots.efficiency_plot, {"frontier": rows}),
    ]:
        ax = plot(rows, hue="noise.colour", ax=Figure().subplots(), **keywords)
        assert [text.get_text()[0] for text in ax.get_legend().get_texts()][-2:] == ["0", "1"]
    ax = plots.heat_map(rows, x="noise.colour", y="noise.word", ax=Figure().subplots())
    assert ax.get_xlabel() == "Colour noise (probability)"


def test_an_interval_shows_between_generations_in_which_all_runs_agree(ax):
    data = pd.DataFrame({"run": list("ababab"), "generation": [0, 0, 1, 1, 2, 2]})
    plots.measure_plot(data.assign(n_terms=[50, 50, 49, 51, 50, 50]), ax=ax)
    (band,) = ax.collections[0].get_paths()
    assert band.contains_point((1, 55))
    assert not band.contains_point((0.01, 51))


def test_the_plane_fits_its_systems_and_the_frontier_above_them(ax):
    frontier = pd.DataFrame({"complexity": [0.0, 8], "accuracy": [0.0, 8]})
    for complexity in ([2.0, 2.5], [3.0]):
        systems = pd.DataFrame({"complexity": complexity, "accuracy": 1.5})
        plots.efficiency_plot(systems, frontier=frontier, ax=ax)
    np.testing.assert_allclose([ax.get_xlim(), ax.get_ylim()], [[1.95, 3.05], [1.425, 3.075]])


def test_a_built_in_name_is_shown_in_words_and_a_users_as_typed():
    rows = pd.DataFrame({"run": "a", "n_terms": 2, "population_network": ["small_world"]})
    rows = rows.assign(condition="my_own")
    keys = {"population.network": "small world", "condition": "my_own"}
    for (x, along), (hue, entry) in itertools.permutations(keys.items()):
        lines, heat = Figure().subplots(2)
        plots.measure_plot(rows, x=x, hue=hue, ax=lines)
        plots.heat_map(rows, x=x, y=hue, ax=heat)
        texts = [*lines.get_xticklabels(), *lines.get_legend().get_texts()]
        texts += [*heat.get_xticklabels(), *heat.get_yticklabels()]
        assert [text.get_text() for text in texts] == [along, entry] * 2


def test_the_scorecard_puts_each_gap_in_its_measures_row(ax):
    table = pd.DataFrame({"measure": ["n_terms", "consensus"] * 2, "noise_word": [0, 0, 1, 1]})
    table = table.assign(
        gap=[1, 2, 3, np.nan], language_mean=[7, 0.5] * 2, language_sd=[2, 0.1] * 2
    )
    table = table.assign(gap_low=table["gap"] - 1, gap_high=table["gap"] + 2)
    plots.scorecard_plot(table.iloc[[0, 1, 3, 2]], hue="noise.word", ax=ax)
    assert [tick.get_text() for tick in ax.get_yticklabels()] == [
        "Number of terms\nlanguages: 7 ± 2",
        "Consensus\nlanguages: 0.5 ± 0.1",
    ]
    points = np.vstack([line.get_xydata().round() for line in ax.lines[1:]])
    np.testing.assert_array_equal(points, [[1, 0], [2, 1], [np.nan, 1], [3, 0]])
    assert [list(bar[:, 0]) for bar in ax.collections[0].get_segments()] == [[0, 3], [1, 4]]
    with pytest.raises(InputError, match="several sets"):
        plots.scorecard_plot(table, ax=ax)


def test_best_examples_are_counted_in_their_cells_and_scaled_to_the_hues(ax):
    plots.best_examples_plot(pd.DataFrame({"cell": ["A0"] * 9 + ["C9", "C9", "I40"]}), ax=ax)
    counts = ax.images[0].get_array()
    assert (counts[0, 0], counts[2, 9], counts[8, 40], counts.sum()) == (9, 2, 1, 12)
    assert counts.count() == 330
    assert ax.images[0].get_clim() == (0, 2)
    with pytest.raises(InputError, match="no cell"):
        plots.best_examples_plot(pd.DataFrame({"cell": ["C41"]}), ax=ax)


def test_a_name_points_to_the_middle_of_its_hues(ax):
    naming = pd.DataFrame({"colour": range(10), "term": ["a"] * 5 + ["b"] * 5, "share": 1.0})
    plots.mode_map(naming, space=HueCircle(10), ax=ax)
    assert list(ax.lines[-1].get_xdata()) == [2, 7]


def test_the_scorecards_labels_do_not_overlap_in_a_low_figure():
    table = pd.DataFrame({"measure": list("abcdefgh"), "language_mean": 1, "language_sd": 1})
    figure = Figure(figsize=(6, 2.8))
    ax = plots.scorecard_plot(table.assign(gap=0, gap_low=0, gap_high=1), ax=figure.subplots())
    figure.draw_without_rendering()
    upper, lower = (label.get_window_extent() for label in ax.get_yticklabels()[:2])
    assert not upper.overlaps(lower)
