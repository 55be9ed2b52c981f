# Moved.
# ruff: noqa
from huechain.experiments.plots.membership import *
