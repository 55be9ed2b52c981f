"""Do four salient hues give the types of colour-term system that Kay & Maffi found?"""

import tomllib

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from huechain.experiments.analysis.typology import DERIVED, WALS_COUNTS
from huechain.experiments.config.source import show_experiment
from huechain.experiments.plots.style import new_figure
from huechain.experiments.store.results import Results
from huechain.experiments.studies.study import (
    Findings,
    Row,
    Study,
    StudyRunner,
    above,
    below,
    last_generation,
)

QUANTITIES = (
    "share of systems that are attested",
    "share of basic terms that are derived",
    "Pearson r with the WALS counts",
    "Spearman r of bottleneck with basic terms",
)
REFERENCES = {
    "salient": (0.85, 0.08, 0.90, 0.89),
    "control": (0.49, 0.44, 0.86, 0.95),
    "salient, noise 0.5": (0.59, 0.09, 0.87, 0.68),
}


def _last_systems(results: Results) -> tuple[pd.DataFrame, pd.DataFrame]:
    systems = last_generation(results).dropna(subset="attested")
    terms = results.terms.merge(systems[["run", "generation"]])
    return systems, terms[terms["basic"].astype(bool)]


def run(runner: StudyRunner) -> Findings:
    config = tomllib.loads(show_experiment("typology"))
    config["record"] = {"tables": ["generations", "terms"], "every": config["generations"]}
    if runner.quick:
        config["replicates"] = 8
    else:
        noisy = {"name": "salient, noise 0.5", "noise": {"colour": 0.5}}
        config["conditions"].append(config["conditions"][0] | noisy)
    systems, terms = runner.run(config, _last_systems)
    counts = pd.crosstab(terms["type"], terms["condition"])
    wals = pd.Series(WALS_COUNTS)
    rows = {}
    for name, group in systems.groupby("condition", sort=False):
        obtained = (
            group["attested"].astype(float).mean(),
            counts[name].reindex(DERIVED).sum() / counts[name].sum(),
            counts[name].reindex(wals.index, fill_value=0).corr(wals),
            group["transmission_bottleneck"].corr(group["n_basic"], method="spearman"),
        )
        rows[name] = [
            Row(f"{name}: {quantity}", reference, value)
            for quantity, reference, value in zip(
                QUANTITIES, REFERENCES[name], obtained, strict=True
            )
        ]
    salient, control = rows["salient"], rows["control"]
    lead = salient[0].obtained - control[0].obtained
    salient[:2] = above(*salient[0][:3], 0.78), below(*salient[1][:3], 0.15)
    control.append(above("attested share, salient less control", 0.36, lead, 0.20))
    counts = counts[list(rows)].reindex(
        [*wals.index, *DERIVED, *counts.index.difference([*wals.index, *DERIVED])]
    )
    counts.insert(0, "WALS", wals)
    data = counts.fillna(0).astype(int).rename_axis("type").reset_index()
    return Findings(
        [row for group in rows.values() for row in group],
        data.melt("type", var_name="source", value_name="terms"),
    )


def draw(data: pd.DataFrame) -> Figure:
    figure, ((ax,),) = new_figure(width="two", height=2.8)
    data = data.assign(
        type=data["type"].where(data["type"].isin([*WALS_COUNTS, *DERIVED]), "other")
    )
    data = data.groupby(["source", "type"], sort=False, as_index=False).sum()
    data["share"] = data["terms"] / data.groupby("source")["terms"].transform("sum")
    palette = ["black", "#0072b2", "#d9d9d9", "#e69f00"][: data["source"].nunique()]
    sns.barplot(data, x="type", y="share", hue="source", palette=palette, errorbar=None, ax=ax)
    ax.set(
        xlabel="Type of basic term (the WALS counts cover only the first eight)",
        ylabel="Share of terms",
    )
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
    return figure


STUDY = Study(
    citation="Kay & Maffi, WALS features 134A and 135A. Settings modelled on Dowman (2007).",
    note="Only the abstract of Dowman (2007) was read, so this is no replication of it. The "
    "correlation with WALS is high without salience too, so the control is always shown.",
    run=run,
    draw=draw,
)
