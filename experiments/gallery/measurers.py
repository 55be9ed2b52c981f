# Moved.
# ruff: noqa
from huechain.experiments.plots.languages import *
