# Moved.
# ruff: noqa
from huechain.experiments.config.objects import *
