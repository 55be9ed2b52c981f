# Moved.
# ruff: noqa
from huechain.experiments.analysis.summaries import *
