# Moved.
# ruff: noqa
from huechain.experiments.fitting.sensitivity import *
