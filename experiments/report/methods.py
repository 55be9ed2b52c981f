# Moved.
# ruff: noqa
from huechain.experiments.pages.methods import *
