# Moved.
# ruff: noqa
from huechain.experiments.config.checks import *
