# Moved.
# ruff: noqa
from huechain.experiments.people.importing import *
