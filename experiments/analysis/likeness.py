# Moved.
# ruff: noqa
from huechain.experiments.people.likeness import *
