# Moved.
# ruff: noqa
from huechain.experiments.readers.networks import *
