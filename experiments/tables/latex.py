# Moved.
# ruff: noqa
from huechain.experiments.analysis.latex import *
