# Moved.
# ruff: noqa
from huechain.experiments.plots.measures import *
