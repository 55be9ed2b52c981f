# Moved.
# ruff: noqa
from huechain.experiments.people.chain_measures import *
