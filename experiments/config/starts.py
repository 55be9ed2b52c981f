# Moved.
# ruff: noqa
from huechain.experiments.config.setup import *
