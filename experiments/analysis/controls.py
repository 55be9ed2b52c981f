# Moved.
# ruff: noqa
from huechain.experiments.people.controls import *
