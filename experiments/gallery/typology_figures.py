# Moved.
# ruff: noqa
from huechain.experiments.plots.typology_figures import *
