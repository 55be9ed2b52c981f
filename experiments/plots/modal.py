# Moved.
# ruff: noqa
from huechain.experiments.plots.modal_maps import *
from huechain.experiments.plots.maps import *
