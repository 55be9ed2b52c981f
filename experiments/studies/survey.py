"""Evolved systems against the World Color Survey, with the controls that a fair claim needs."""

import pandas as pd
from matplotlib.figure import Figure

from huechain.experiments.people.compare import compare
from huechain.experiments.people.controls import gaussian_systems
from huechain.experiments.people.interviews import interview_control
from huechain.experiments.people.sources import Selection, named_systems
from huechain.experiments.plots.legends import looks_of
from huechain.experiments.plots.style import Look, new_figure
from huechain.experiments.studies.study import Findings, Row, Study, StudyRunner, near

NEAR = 0.29
"""The gNID within which Carlsson, Dubhashi & Regier (2024) count a system as like a language."""
LANGUAGES, CONTROL = "survey languages", "random Gaussian systems"
SURVEY_NEED, UNIFORM_NEED = "chains under the survey's need", "chains under a uniform need"
MEASURES = ["complexity", "inefficiency", "gnid"]
REFERENCES = {SURVEY_NEED: 0.11, UNIFORM_NEED: 0.15, CONTROL: 0.10}
"""The median inefficiency of exact shares, from separate code."""
CHAINS = {
    "generations": 30,
    "space": {"kind": "chips"},
    "learner": {"reliability": 0.8, "knows_need": True},
    "population": {"size": 10},
    "transmission": {"bottleneck": 60, "invention": 0.002},
    "noise": {"colour": 0.05},
    "start": {"system": "random", "n_terms": 12},
    "record": {"every": 30},
    "conditions": [
        {"name": SURVEY_NEED, "space": {"need": "wcs", "need_smoothing": 0.05}},
        {"name": UNIFORM_NEED, "space": {"need": "uniform"}},
    ],
}


def run(runner: StudyRunner) -> Findings:
    chains = 3 if runner.quick else 100
    measurer = next(named_systems("wcs", Selection(wcs=runner.wcs))).measurer
    languages = measurer.measure_languages()
    evolved = runner.run(
        CHAINS | {"replicates": chains},
        lambda results: [compare(results, exact=each, wcs=runner.wcs) for each in (False, True)],
    )
    drawn = gaussian_systems(measurer.palette, measurer.need, 10 * chains, seed=0)
    asked = [interview_control(system, seed).shares for seed, system in enumerate(drawn)]
    interviewed, exact = (
        pd.concat(
            [
                runs.rename(columns={"condition": "systems"}),
                pd.DataFrame(map(measurer.measure, controls)).assign(systems=CONTROL),
            ]
        )
        for runs, controls in zip(evolved, (asked, drawn), strict=True)
    )

    label, means = f"{len(languages)} {LANGUAGES}: mean", languages[MEASURES].mean()
    rows = [
        near(f"{label} complexity", 1.96, "reference", means["complexity"], 0.03),
        near(f"{label} inefficiency", 0.190, "reference", means["inefficiency"], 0.01),
        Row(f"{label} gnid", 0.07, "reference", means["gnid"]),
    ]
    for name, reference in REFERENCES.items():
        systems = interviewed[interviewed["systems"] == name]
        obtained = {f"median {measure}": systems[measure].median() for measure in MEASURES}
        obtained[f"share within gnid {NEAR}"] = (systems["gnid"] <= NEAR).mean()
        label = f"{len(systems)} {name}"
        rows += [Row(f"{label}: {key}", None, "reference", v) for key, v in obtained.items()]
        of_shares = exact.loc[exact["systems"] == name, "inefficiency"].median()
        rows.append(
            Row(f"{label}: inefficiency of exact shares", reference, "reference", of_shares)
        )
    data = pd.concat([languages.assign(systems=LANGUAGES), interviewed], ignore_index=True)
    return Findings(rows, data[["systems", *languages.columns]])


def draw(data: pd.DataFrame) -> Figure:
    figure, ((waste, likeness),) = new_figure(1, 2, width="two", height=3)
    looks = looks_of([LANGUAGES, *REFERENCES])
    looks[CONTROL] |= {"color": "0.7", "marker": "+"}
    for layer, (name, look) in enumerate(looks.items()):
        systems = data[data["systems"] == name]
        points: Look = look | {"linestyle": "", "markersize": 2.5, "zorder": -layer}
        waste.plot(systems["complexity"], systems["inefficiency"], **points)
        likeness.ecdf(systems["gnid"].dropna(), label=name, markevery=0.2, **look)
    likeness.axvline(NEAR, color="k", linewidth=0.5, label=f"like a language: up to {NEAR}")
    waste.set(xlabel="Complexity (bits)", ylabel="Inefficiency (bits)")
    likeness.set(xlabel="gNID to the nearest language", ylabel="Share of systems", ylim=(0, 1.02))
    likeness.legend(loc="lower right")
    return figure


STUDY = Study(
    citation="Measures of Zaslavsky et al. (2018); control of Carlsson, Dubhashi & Regier (2024).",
    note=(
        'Models and controls give 25 interviews, all are measured under need = "wcs", and only the '
        "languages are judged. The references of exact shares used the published need, and 14 "
        "chains each."
    ),
    run=run,
    draw=draw,
)
