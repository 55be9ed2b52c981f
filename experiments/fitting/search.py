# Moved.
# ruff: noqa
from huechain.experiments.fitting.fit import *
