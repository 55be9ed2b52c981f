# Moved.
# ruff: noqa
from huechain.experiments.analysis.efficiency import *
