"""The figures of a fit and of a sensitivity analysis."""

import pytest

from huechain.experiments import rank, sensitivity
from huechain.experiments.fitting import figures as fit_figures

pytestmark = pytest.mark.filterwarnings("ignore::huechain.experiments.InputWarning")
MORE_RANGES = [
    "ranges.transmission.invention={low=1e-4,high=0.03,log=true}",
    "ranges.learner.reliability={low=0.1,high=0.9}",
]


@pytest.fixture
def drawn(monkeypatch, clashes):
    """The figures that get saved, by name. No text of theirs may overlap or be cut off."""
    figures, save = {}, fit_figures.save_figure

    def keep(figure, stem):
        save(figure, stem, ["png"])
        assert not clashes(figure), stem.name
        figures[stem.name] = figure

    monkeypatch.setattr(fit_figures, "save_figure", keep)
    return figures


def line(ax, label):
    return next(each for each in ax.lines if each.get_label() == label)


@pytest.mark.slow
def test_a_search_shows_its_trials_and_its_systems(fit, config, drawn):
    found = fit(config, *MORE_RANGES, figures=True)
    assert list(drawn) == ["progress", "scores", "nearest_languages"]
    search = found.trials[found.trials["stage"] == "search"]
    (progress,) = drawn["progress"].axes
    assert list(line(progress, "Best so far").get_ydata()) == list(search["score"].cummin())
    for ax, row in zip(drawn["scores"].axes, found.estimates.itertuples(), strict=True):
        assert list(line(ax, "Trial").get_xdata()) == list(search[row.key.replace(".", "_")])
        assert line(ax, "Best value").get_xdata()[0] == row.best
        ends = [[row.low, row.score_at_low], [row.high, row.score_at_high]]
        assert line(ax, "End of the range").get_xydata().tolist() == ends
    gnids = [float(ax.get_title()[-4:]) for ax in drawn["nearest_languages"].axes[1::2]]
    assert gnids == sorted(gnids)
    assert sum(gnids) / 4 == pytest.approx(found.scores["to_languages"].item(), abs=0.005)
    assert (found.path / "figures/captions.txt").read_text().startswith("progress\n")


@pytest.mark.slow
def test_a_posterior_on_chips_shows_all_its_weight(fit, config, drawn, made_up_survey):
    config |= {"space": {"kind": "chips"}, "replicates": 2}
    keys = ["fit.target=wcs:odd", "fit.keep=6", *MORE_RANGES]
    found = fit(config, *keys, posterior=True, figures=True, wcs=made_up_survey)
    assert list(drawn) == ["posterior", "scores", "nearest_languages"]
    for ax, median in zip(drawn["posterior"].axes, found.estimates["median"], strict=True):
        assert sum(bar.get_height() for bar in ax.containers[0]) == pytest.approx(1)
        assert line(ax, "Median").get_xdata()[0] == median


@pytest.mark.slow
def test_a_ranking_shows_its_intervals_and_its_confusion(config, drawn, tmp_path):
    rivals = [
        {"name": "$quiet$", "noise.colour": 0},
        {"name": "A model with a long name, and much noise", "noise.colour": 0.9},
    ]
    config = {key: config[key] for key in config if key != "ranges"} | {"conditions": rivals}
    found = rank(config, tmp_path, recover=2, workers=1, progress=False)
    assert list(drawn) == ["scores", "confusion"]
    for ax, column in zip(drawn["scores"].axes, ("score", "difference"), strict=True):
        points = [*line(ax, "Model").get_xdata(), *line(ax, "Control").get_xdata()]
        assert points == list(found.scores[column])
    bars = drawn["scores"].axes[1].collections[0].get_segments()
    assert list(bars[1][:, 0]) == list(found.scores.loc[1, "difference_low":"difference_high"])
    cells = [text.get_text() for text in drawn["confusion"].axes[0].texts]
    assert cells == [f"{share:.0%}" for share in found.confusion.to_numpy().flat]


@pytest.mark.slow
def test_the_indices_have_chance_on_a_row_of_its_own(config, drawn, tmp_path):
    table = sensitivity(config, tmp_path, samples=8, workers=1, progress=False).indices
    by_measure = table.groupby("measure", sort=False)
    for ax, (_, rows) in zip(drawn["indices"].axes, by_measure, strict=True):
        assert list(line(ax, "First order").get_xdata()) == list(rows["first_order"][:2])
        assert line(ax, "Chance").get_xydata().tolist() == [[rows["total"].iloc[2], 2]]


@pytest.mark.slow
def test_one_wild_interval_does_not_squeeze_the_other_indices(config, drawn, tmp_path, monkeypatch):
    draw = fit_figures.index_figures
    monkeypatch.setattr(
        fit_figures,
        "index_figures",
        lambda table, *rest: draw(table.assign(total_high=40), *rest),
    )
    sensitivity(config, tmp_path, samples=8, workers=1, progress=False)
    assert drawn["indices"].axes[0].get_xlim()[1] < 2
    assert "run off the axis" in (tmp_path / "figures/captions.txt").read_text()
