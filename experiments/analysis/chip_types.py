# Moved.
# ruff: noqa
from huechain.experiments.analysis.typology import *
