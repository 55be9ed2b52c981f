# Moved.
# ruff: noqa
from huechain.experiments.plots.experiment import *
from huechain.experiments.plots.measure_figures import *
