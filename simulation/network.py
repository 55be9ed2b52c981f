# Moved.
# ruff: noqa
from huechain.simulation.networks import *
