# Moved.
# ruff: noqa
from huechain.experiments.analysis.wording import *
