# Moved.
# ruff: noqa
from huechain.experiments.plots.map_figures import *
