# Moved.
# ruff: noqa
from huechain.experiments.runner.recorder import *
