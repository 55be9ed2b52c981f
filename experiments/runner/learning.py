"""One learner, trained on a table of examples."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from huechain.experiments.config.components import choose_learner
from huechain.experiments.config.experiment import Standalone
from huechain.experiments.config.source import Overrides
from huechain.experiments.config.unused import refusal
from huechain.experiments.readers.examples import read_examples
from huechain.experiments.readers.text import TextFile
from huechain.learners.registry import BUILT_IN

if TYPE_CHECKING:
    import pandas as pd


def learn(
    examples: "str | Path | pd.DataFrame",
    *,
    overrides: Overrides = (),
    plot: str | Path | None = None,
    wcs: str | Path | None = None,
    columns: Mapping[str, str] | None = None,
) -> "pd.DataFrame":
    """Train one learner on a table of `term` and `colour`, and give `term, colour, membership`.

    `overrides` set keys of `[space]` and `[learner]`, or `seed`, as in `"learner.reliability=1"`.
    `plot` is a file to draw the curves in. `columns` gives your own headings, as in
    `{"term": "label"}`.
    """
    config = Standalone(overrides, wcs, {}, ["space", "learner", "seed"], columns)
    space = config.space
    choice = choose_learner(config.settings.learner, space, config.inputs)
    for key, value in config.settings.learner.items():
        if key in choice.idle and (key not in choice.defaults or value != choice.defaults[key]):
            raise refusal(f"learner.{key}", choice.idle[key])
    # With no chain, need and salience count only where the learner's own sums use them.
    if choice.kind in BUILT_IN:
        knows_need = getattr(choice.settings, "knows_need", None)
        if np.ptp(config.need) and not knows_need:
            raise refusal("space.need", "only `bayes` with learner.knows_need = true reads it")
        if choice.settings.salient_hues and knows_need is None:
            raise refusal("learner.salient_hues", "only `bayes` allows for what was forgotten")
    file = TextFile.of_table(examples, "the examples", config.inputs.columns)
    words, heard = read_examples(file, space, choice.learner)
    config.inputs.check_columns(file)
    blueprint = choice.blueprint(space, config.need, words)
    choice.test_if_plugin(blueprint)
    try:
        learner = choice.learner(blueprint, config.seed)
        learner.learn(heard)
        membership = learner.lexicon().membership
        if not ((membership >= 0) & (membership <= 1)).all():
            raise ValueError("a membership is not a number from 0 to 1")
    except ValueError as error:
        raise choice.refusal(error, f"{file.name}: ") from None

    import pandas as pd

    curves = pd.DataFrame(
        {
            "term": np.repeat(words, space.size),
            "colour": space.labels * len(words),
            "membership": membership.ravel(),
        }
    )
    if plot is not None:
        from huechain.experiments.plots.membership import draw_learned

        draw_learned(curves, space, Path(plot))
    return curves
