# Moved.
# ruff: noqa
from huechain.simulation.settings import *
from huechain.learners.spaces.palette import *
