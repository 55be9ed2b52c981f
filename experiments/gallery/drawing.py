# Moved.
# ruff: noqa
from huechain.experiments.plots.folder import *
from huechain.experiments.plots.gallery import *
