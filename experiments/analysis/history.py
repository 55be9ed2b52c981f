# Moved.
# ruff: noqa
from huechain.experiments.analysis.measures import *
