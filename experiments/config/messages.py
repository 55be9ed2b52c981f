# Moved.
# ruff: noqa
from huechain.experiments.config.schema import *
