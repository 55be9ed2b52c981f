# Moved.
# ruff: noqa
from huechain.experiments.store.export import *
