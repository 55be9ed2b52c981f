# Moved.
# ruff: noqa
from huechain.simulation.contract import *
