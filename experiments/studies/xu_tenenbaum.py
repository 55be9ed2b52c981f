"""How far a new word is generalised up a taxonomy, by each of Xu & Tenenbaum's models."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from huechain.experiments.config.keys import Document
from huechain.experiments.plots.style import new_figure
from huechain.experiments.studies.study import (
    Findings,
    Row,
    Study,
    StudyRunner,
    blueprint_of,
    near,
    trained,
)
from huechain.learners.arrays import Floats

TRAINING = {"1": [1], "3 sub.": [1, 2, 3], "3 basic": [1, 6, 7], "3 super.": [1, 10, 11]}
TESTS = {"subordinate": [4, 5], "basic": [8, 9], "superordinate": [12, 13, 14, 15]}
DOMAINS = (0, 15, 30)
CELLS = pd.MultiIndex.from_product([TRAINING, TESTS], names=["examples", "level"])

# Percent chosen, in the order of CELLS. The seventh of each was read from a bar.
PEOPLE = {
    "adults": [96, 76, 9, 95, 16, 1, 99, 91, 4, 94, 91, 87],
    "children, Exp. 2": [85, 31, 3, 83, 13, 3, 77, 47, 15, 86, 53, 43],
    "children, Exp. 3": [96, 40, 17, 94, 6, 0, 89, 75, 8, 94, 88, 62],
}
_BIAS = {"basic_bias": 10}
MODELS: dict[str, tuple[Document, list[float] | None]] = {
    "Bayes": ({}, [100, 56.7, 33.3, 100, 11.3, 3.6, 100, 100, 37.7, 100, 100, 99.6]),
    "Bayes with bias": (_BIAS, [100, 79.1, 17.8, 100, 30.8, 2.9, 100, 100, 12.1, 100, 100, 99.6]),
    "weak Bayes": (
        {"kind": "weak_bayes"} | _BIAS,
        [100, 92.4, 31.6, 100, 92.4, 31.6, 100, 100, 35.9, 100, 100, 99.6],
    ),
    "MAP": ({"kind": "map"} | _BIAS, [100, 100, 0, 100, 0, 0, 100, 100, 0, 100, 100, 100]),
    "Hebb": ({"kind": "hebb"}, [100, 77, 44, 100, 77, 44, 100, 92, 52, 100, 87, 74]),
    "subset": ({"kind": "subset"}, [100, 0, 0, 100, 0, 0, 100, 100, 0, 100, 100, 92]),
    "average similarity": ({"kind": "average_similarity"}, None),
    "maximum similarity": ({"kind": "max_similarity"}, None),
}
FITS = {
    ("Bayes", "adults"): (0.89, 0.90),
    ("Bayes with bias", "adults"): (0.99, 0.99),
    ("Bayes", "children, Exp. 3"): (0.91, 0.92),
    ("Bayes with bias", "children, Exp. 3"): (0.89, 0.89),
}
"""The fit that the paper calls r, and the reference r²."""


def _percent_chosen(learner: Document) -> Floats:
    blueprint = blueprint_of(learner, {"kind": "taxonomy"})
    cells = []
    for domain in DOMAINS:
        for objects in TRAINING.values():
            examples = np.array(objects) + domain - 1
            (curve,) = trained(blueprint, np.zeros_like(examples), examples).lexicon().membership
            cells += [curve[np.array(tested) + domain - 1].mean() for tested in TESTS.values()]
    over_domains = np.median if learner.get("kind") == "map" else np.mean
    return np.asarray(100 * over_domains(np.reshape(cells, (len(DOMAINS), -1)), axis=0))


def run(runner: StudyRunner) -> Findings:
    models = {name: _percent_chosen(learner) for name, (learner, _) in MODELS.items()}
    table = pd.DataFrame({**PEOPLE, **models}, CELLS)
    rows = [
        near(f"{name}, {examples} examples: % {level}", percent, obtained, 1)
        for name, (_, reference) in MODELS.items()
        if reference
        for (examples, level), percent, obtained in zip(CELLS, reference, table[name], strict=True)
    ]
    for (model, people), (published, reference) in FITS.items():
        r = table[model].corr(table[people])
        rows.append(near(f"{model} against {people}: r squared", reference, r**2, 0.02))
        rows.append(Row(f"{model} against {people}: r", published, r).published())
    return Findings(
        rows, table.melt(var_name="who", value_name="percent", ignore_index=False).reset_index()
    )


def draw(data: pd.DataFrame) -> Figure:
    figure, axes = new_figure(4, 3, width="two", height=6, sharey=True)
    key, panels = axes.flat[-1], data.groupby("who", sort=False)
    for ax, (who, cells) in zip(axes.flat, panels, strict=False):
        sns.barplot(
            cells, x="examples", y="percent", hue="level", palette="cividis", errorbar=None, ax=ax
        )
        title = f"{who} (published)" if who in PEOPLE else who
        ax.set(title=title, xlabel="Examples", ylabel="Chosen (%)")
        ax.legend().remove()
    key.legend(
        *axes.flat[0].get_legend_handles_labels(), title="Level of test object", loc="center"
    )
    key.axis("off")
    return figure


STUDY = Study(
    citation="Xu & Tenenbaum (2007), Word learning as Bayesian inference.",
    note="The tree is model-digitised from their Figure 7. Their fits are called r but match r², "
    "so both are given. The similarity models use the tree's distances, not the raw ratings.",
    run=run,
    draw=draw,
)
