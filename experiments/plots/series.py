# Moved.
# ruff: noqa
from huechain.experiments.plots.legends import *
