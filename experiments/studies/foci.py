"""Are best examples the peaks of membership? Dowman (section 6) says that they are."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from huechain.experiments.config.components import choose_learner
from huechain.experiments.people.interviews import peaks
from huechain.experiments.plots import best_examples_plot
from huechain.experiments.plots.style import new_figure
from huechain.experiments.readers.wcs import Survey, load_survey
from huechain.experiments.studies.study import Findings, Row, Study, StudyRunner, near
from huechain.learners.arrays import Ints
from huechain.learners.base import Examples

PEOPLE, LEARNER = "the speakers' choices", "the learner's peak"
CENTRAL, RANDOM = "the term's most central chip", "a random chip of the term"
COUNTS = {"C9": 752, "G1": 665, "F17": 351}
GREEN_COLUMNS = range(13, 24)
CONTROLS = {LEARNER: (None, None), CENTRAL: (27, -0.04), RANDOM: (38, 0.17)}
"""A rough trial's distance from the speaker's choice, and its correlation with their histogram."""


def run(runner: StudyRunner) -> Findings:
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
        rows.append(near(f"choices of {cell}, the {rank}", count, "reference", obtained, 0))

    guesses = pd.DataFrame(_guesses(survey, runner.quick), columns=["guess", "place", "distance"])
    counts = {PEOPLE: chosen}
    for name, (distance, correlation) in CONTROLS.items():
        own = guesses[guesses["guess"] == name]
        counts[name] = np.bincount(own["place"], minlength=chips.size)
        r = np.corrcoef(chosen[chromatic], counts[name][chromatic])[0, 1]
        away = own["distance"].mean()
        rows.append(Row(f"{name}: CIELAB units from the choice", distance, "reference", away))
        rows.append(Row(f"{name}: r with the choices' histogram", correlation, "reference", r))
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
                for name, place in zip(CONTROLS, found, strict=True):
                    yield name, place, chips.distances[place, best].mean()


def draw(data: pd.DataFrame) -> Figure:
    figure, axes = new_figure(2, 2, width="two", height=3.2)
    for ax, (name, rows) in zip(axes.flat, data.groupby("chosen_by", sort=False), strict=True):
        best_examples_plot(rows.loc[rows.index.repeat(rows["count"])], ax=ax)
        ax.set_title(name[0].upper() + name[1:])
    return figure


STUDY = Study(
    citation="The claim of Dowman, section 6; the best examples of the World Color Survey.",
    note="A `bayes` learner at its defaults hears each speaker's own answers. Only the survey's "
    "counts are judged. Histograms are correlated over the chromatic chips, and the controls' "
    "references are from a rough trial.",
    run=run,
    draw=draw,
)
