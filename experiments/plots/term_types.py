# Moved.
# ruff: noqa
from huechain.experiments.plots.typology import *
