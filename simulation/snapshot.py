# Moved.
# ruff: noqa
from huechain.simulation.production import *
