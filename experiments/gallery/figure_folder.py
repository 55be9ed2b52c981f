# Moved.
# ruff: noqa
from huechain.experiments.plots.folder import *
