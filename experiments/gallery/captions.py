# Moved.
# ruff: noqa
from huechain.experiments.plots.experiment import *
