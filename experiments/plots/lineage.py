# Moved.
# ruff: noqa
from huechain.experiments.plots.maps import *
