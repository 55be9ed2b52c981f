# Moved.
# ruff: noqa
from huechain.experiments.people.measurer import *
