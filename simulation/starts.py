# Moved.
# ruff: noqa
from huechain.simulation.world import *
