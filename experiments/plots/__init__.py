"""Figures of results, and the report."""

from huechain.experiments.plots.gallery import plot_results
from huechain.experiments.plots.style import save_figure

__all__ = ["plot_results", "save_figure"]
