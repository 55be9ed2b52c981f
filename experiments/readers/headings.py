# Moved.
# ruff: noqa
from huechain.experiments.readers.columns import *
