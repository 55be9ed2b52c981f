# Moved.
# ruff: noqa
from huechain.experiments.studies.study import *
