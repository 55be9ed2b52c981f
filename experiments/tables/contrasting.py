# Moved.
# ruff: noqa
from huechain.experiments.analysis.contrasts import *
