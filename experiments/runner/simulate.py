# Moved.
# ruff: noqa
from huechain.experiments.runner.run import *
