# Moved.
# ruff: noqa
from huechain.experiments.plots.gallery import *
