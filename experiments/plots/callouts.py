# Moved.
# ruff: noqa
from huechain.experiments.plots.lettering import *
