"""Three studies of the World Color Survey.

`survey`: evolved systems against its languages, with the controls that a fair claim needs.
`scorecard`: the scorecard of its languages, against separate code.
`foci`: are best examples the peaks of membership? Dowman (section 6) says that they are.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from huechain.experiments.analysis.wording import heading
from huechain.experiments.config.components import choose_learner
from huechain.experiments.people.compare import compare
from huechain.experiments.people.controls import gaussian_systems
from huechain.experiments.people.interviews import interview_control, peaks
from huechain.experiments.people.sources import Selection, named_systems
from huechain.experiments.plots import best_examples_plot
from huechain.experiments.plots.legends import looks_of
from huechain.experiments.plots.style import COLOURS, Look, new_figure
from huechain.experiments.readers.wcs import Survey, load_survey
from huechain.experiments.studies.study import Findings, Row, Study, StudyRunner, near
from huechain.learners.arrays import Ints
from huechain.learners.base import Examples

NEAR = 0.29
"""The gNID within which Carlsson, Dubhashi & Regier (2024) count a system as like a language."""
LANGUAGES, CONTROL = "survey languages", "random Gaussian systems"
SURVEY_NEED, UNIFORM_NEED = "chains under the survey's need", "chains under a uniform need"
MEASURES = ["complexity", "inefficiency", "gnid"]
INEFFICIENCIES = {SURVEY_NEED: 0.11, UNIFORM_NEED: 0.15, CONTROL: 0.10}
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


def _run_survey(runner: StudyRunner) -> Findings:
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
        near(f"{label} complexity", 1.96, means["complexity"], 0.03),
        near(f"{label} inefficiency", 0.190, means["inefficiency"], 0.01),
        Row(f"{label} gnid", 0.07, means["gnid"]),
    ]
    for name, reference in INEFFICIENCIES.items():
        systems = interviewed[interviewed["systems"] == name]
        obtained = {f"median {measure}": systems[measure].median() for measure in MEASURES}
        obtained[f"share within gnid {NEAR}"] = (systems["gnid"] <= NEAR).mean()
        label = f"{len(systems)} {name}"
        rows += [Row(f"{label}: {key}", None, v) for key, v in obtained.items()]
        of_shares = exact.loc[exact["systems"] == name, "inefficiency"].median()
        rows.append(Row(f"{label}: inefficiency of exact shares", reference, of_shares))
    data = pd.concat([languages.assign(systems=LANGUAGES), interviewed], ignore_index=True)
    return Findings(rows, data[["systems", *languages.columns]])


def _draw_survey(data: pd.DataFrame) -> Figure:
    figure, ((waste, likeness),) = new_figure(1, 2, width="two", height=3)
    looks = looks_of([LANGUAGES, *INEFFICIENCIES])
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


SURVEY = Study(
    citation="Measures of Zaslavsky et al. (2018); control of Carlsson, Dubhashi & Regier (2024).",
    note=(
        'Models and controls give 25 interviews, all are measured under need = "wcs", and only the '
        "languages are judged. The references of exact shares used the published need, and 14 "
        "chains each."
    ),
    run=_run_survey,
    draw=_draw_survey,
)


CARD = {
    "n_terms": (7.47, 2.55, 0.01),
    "consensus": (0.542, 0.133, 0.001),
    "terms_per_speaker": (8.13, 2.71, 0.01),
    "convexity": (0.940, 0.039, 0.001),
    "well_formedness": (0.793, 0.049, 0.001),
    "warm_advantage": (0.565, 0.301, 0.001),
}
"""The mean, the standard deviation, and the unit of their last digit."""


def _run_scorecard(runner: StudyRunner) -> Findings:
    data = compare("wcs", wcs=runner.wcs)[["system", *CARD]]
    rows = []
    for name, (mean, deviation, unit) in CARD.items():
        rows.append(near(f"mean {name}", mean, data[name].mean(), unit))
        rows.append(Row(f"standard deviation of {name}", deviation, data[name].std()))
    warm = int((data["warm_advantage"] > 0).sum())
    return Findings([*rows, Row("languages with a warm advantage", 109, warm)], data)


def _draw_scorecard(data: pd.DataFrame) -> Figure:
    figure, axes = new_figure(2, 3, width="two", height=3.6, sharey=True)
    for ax, (name, (mean, *_)) in zip(axes.flat, CARD.items(), strict=True):
        whole = name == "n_terms"
        bins = [n - 0.5 for n in range(data[name].min(), data[name].max() + 2)] if whole else 15
        ax.hist(data[name].dropna().astype(float), bins, color=COLOURS[0])
        line = ax.axvline(mean, color="black", linestyle="dashed", linewidth=0.8)
        ax.set_xlabel(heading(name))
    figure.supylabel("Languages", fontsize="medium")
    figure.legend([line], ["The reference's mean"], loc="outside upper center")
    return figure


SCORECARD = Study(
    citation="Measures after Steinert-Threlkeld & Szymanik; Regier, Kay & Khetarpal (2007); and "
    "Gibson et al. (2017).",
    note="Every figure is a reference from separate code. Each mean is judged to within one in its "
    "last digit. The warm and the cool hue columns are our choice.",
    run=_run_scorecard,
    draw=_draw_scorecard,
)


PEOPLE, LEARNER = "the speakers' choices", "the learner's peak"
CENTRAL, RANDOM = "the term's most central chip", "a random chip of the term"
COUNTS = {"C9": 752, "G1": 665, "F17": 351}
GREEN_COLUMNS = range(13, 24)
GUESSES = {LEARNER: (None, None), CENTRAL: (27, -0.04), RANDOM: (38, 0.17)}
"""A rough trial's distance from the speaker's choice, and its correlation with their histogram."""


def _run_foci(runner: StudyRunner) -> Findings:
    survey = load_survey(runner.wcs)
    chips = survey.palette
    assert chips.grid is not None
    chromatic, green = chips.grid[:, 1] > 0, np.isin(chips.grid[:, 1], GREEN_COLUMNS)
    chosen = np.bincount(survey.best_examples["chip"] - 1, minlength=chips.size)
    commonest = np.argsort(-chosen * chromatic)[:2].tolist()
    ranks = ["commonest chromatic choice", "second commonest", "commonest green"]
    rows = []
    for rank, place, (cell, count) in zip(
        ranks, [*commonest, (chosen * green).argmax()], COUNTS.items(), strict=True
    ):
        # The count is that of the cell only if the cell has the rank.
        obtained = chosen[place] if chips.cells[place] == cell else np.nan
        rows.append(near(f"choices of {cell}, the {rank}", count, obtained, 0))

    guesses = pd.DataFrame(_guesses(survey, runner.quick), columns=["guess", "place", "distance"])
    counts = {PEOPLE: chosen}
    for name, (distance, correlation) in GUESSES.items():
        own = guesses[guesses["guess"] == name]
        counts[name] = np.bincount(own["place"], minlength=chips.size)
        r = np.corrcoef(chosen[chromatic], counts[name][chromatic])[0, 1]
        away = own["distance"].mean()
        rows.append(Row(f"{name}: CIELAB units from the choice", distance, away))
        rows.append(Row(f"{name}: r with the choices' histogram", correlation, r))
    data = pd.DataFrame(counts).assign(colour=chips.labels, cell=chips.cells)
    return Findings(rows, data.melt(["colour", "cell"], var_name="chosen_by", value_name="count"))


def _guesses(survey: Survey, quick: bool) -> Iterator[tuple[str, int, float]]:
    """For each term of each speaker, three guesses at the best example, and how far off each is.

    Where a speaker chose several chips, the distance is the mean to them.
    """
    chips, rng = survey.palette, np.random.default_rng(0)
    choice = choose_learner({}, chips, None)
    blueprint = choice.blueprint(chips, np.full(chips.size, 1 / chips.size), ())
    answers = survey.answers.dropna(subset="term")
    answers_of = answers.groupby(["language", "speaker"]).indices
    chosen = survey.best_examples.groupby(["language", "speaker"])
    for speaker, choices in list(chosen)[:: 20 if quick else 1]:
        if speaker not in answers_of:
            continue
        own = answers.iloc[answers_of[speaker]]
        (terms, words), places = pd.factorize(own["term"]), own["chip"].to_numpy() - 1
        learner = choice.learner(blueprint)
        learner.learn(Examples(terms, places))
        learned = peaks(learner.lexicon().membership, rng)
        for term, word in enumerate(words):
            best: Ints = choices["chip"].to_numpy()[choices["term"].to_numpy() == word] - 1
            if len(best):
                named = places[terms == term]
                central = named[chips.distances[np.ix_(named, named)].sum(axis=1).argmin()]
                found = learned[term], central, rng.choice(named)
                for name, place in zip(GUESSES, found, strict=True):
                    yield name, place, chips.distances[place, best].mean()


def _draw_foci(data: pd.DataFrame) -> Figure:
    figure, axes = new_figure(2, 2, width="two", height=3.2)
    for ax, (name, rows) in zip(axes.flat, data.groupby("chosen_by", sort=False), strict=True):
        best_examples_plot(rows.loc[rows.index.repeat(rows["count"])], ax=ax)
        ax.set_title(name[0].upper() + name[1:])
    return figure


FOCI = Study(
    citation="The claim of Dowman, section 6; the best examples of the World Color Survey.",
    note="A `bayes` learner at its defaults hears each speaker's own answers. Only the survey's "
    "counts are judged. Histograms are correlated over the chromatic chips, and the controls' "
    "references are from a rough trial.",
    run=_run_foci,
    draw=_draw_foci,
)
