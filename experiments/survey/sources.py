# Moved.
# ruff: noqa
from huechain.experiments.people.sources import *
