# Moved.
# ruff: noqa
from huechain.experiments.plots.panels import *
