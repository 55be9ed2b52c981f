# Moved.
# ruff: noqa
from huechain.experiments.readers.spaces import *
