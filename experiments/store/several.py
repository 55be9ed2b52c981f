# Moved.
# ruff: noqa
from huechain.experiments.store.results import *
