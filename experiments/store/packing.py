# Moved.
# ruff: noqa
from huechain.experiments.store.journal import *
