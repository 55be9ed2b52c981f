# Moved.
# ruff: noqa
from huechain.experiments.people.compare import *
