# Moved.
# ruff: noqa
from huechain.experiments.readers.answers import *
