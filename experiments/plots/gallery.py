"""Draws the figures of a results folder."""

from collections.abc import Sequence
from pathlib import Path

import seaborn as sns

from huechain.experiments.plots.style import Width, new_figure, paper_style, save_figure
from huechain.experiments.store.results import Results, load_results


def plot_results(
    results: Results | str | Path,
    *,
    formats: Sequence[str] = ("pdf", "png"),
    width: Width = "two",
    wcs: str | Path | None = None,
) -> list[Path]:
    """Draw the figures in `figures/`, and give their paths."""
    results = results if isinstance(results, Results) else load_results(results)
    if "generations" not in results.tables:
        return []
    (results.path / "figures").mkdir(exist_ok=True)
    with paper_style():
        figure, ((ax,),) = new_figure(width=width)
        sns.lineplot(results.generations, x="generation", y="n_terms", errorbar=None, ax=ax)
    return save_figure(figure, results.path / "figures" / "measures", formats)
