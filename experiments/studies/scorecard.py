"""The scorecard of the survey's languages, against separate code."""

import pandas as pd
from matplotlib.figure import Figure

from huechain.experiments.analysis.wording import heading
from huechain.experiments.people.compare import compare
from huechain.experiments.plots.style import COLOURS, new_figure
from huechain.experiments.studies.study import Findings, Row, Study, StudyRunner, near

REFERENCES = {
    "n_terms": (7.47, 2.55, 0.01),
    "consensus": (0.542, 0.133, 0.001),
    "terms_per_speaker": (8.13, 2.71, 0.01),
    "convexity": (0.940, 0.039, 0.001),
    "well_formedness": (0.793, 0.049, 0.001),
    "warm_advantage": (0.565, 0.301, 0.001),
}
"""The mean, the standard deviation, and the unit of their last digit."""


def run(runner: StudyRunner) -> Findings:
    data = compare("wcs", wcs=runner.wcs)[["system", *REFERENCES]]
    rows = []
    for name, (mean, deviation, unit) in REFERENCES.items():
        rows.append(near(f"mean {name}", mean, "reference", data[name].mean(), unit))
        rows.append(Row(f"standard deviation of {name}", deviation, "reference", data[name].std()))
    warm = int((data["warm_advantage"] > 0).sum())
    return Findings([*rows, Row("languages with a warm advantage", 109, "reference", warm)], data)


def draw(data: pd.DataFrame) -> Figure:
    figure, axes = new_figure(2, 3, width="two", height=3.6, sharey=True)
    for ax, (name, (mean, *_)) in zip(axes.flat, REFERENCES.items(), strict=True):
        whole = name == "n_terms"
        bins = [n - 0.5 for n in range(data[name].min(), data[name].max() + 2)] if whole else 15
        ax.hist(data[name].dropna().astype(float), bins, color=COLOURS[0])
        line = ax.axvline(mean, color="black", linestyle="dashed", linewidth=0.8)
        ax.set_xlabel(heading(name))
    figure.supylabel("Languages", fontsize="medium")
    figure.legend([line], ["The reference's mean"], loc="outside upper center")
    return figure


STUDY = Study(
    citation="Measures after Steinert-Threlkeld & Szymanik; Regier, Kay & Khetarpal (2007); and "
    "Gibson et al. (2017).",
    note="Every figure is a reference from separate code. Each mean is judged to within one in its "
    "last digit. The warm and the cool hue columns are our choice.",
    run=run,
    draw=draw,
)
