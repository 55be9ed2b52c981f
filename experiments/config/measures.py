# Moved.
# ruff: noqa
from huechain.experiments.config.components import *
