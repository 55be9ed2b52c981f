# Moved.
# ruff: noqa
from huechain.experiments.plots.survey import *
