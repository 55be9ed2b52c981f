# Moved.
# ruff: noqa
from huechain.experiments.config.experiment import *
