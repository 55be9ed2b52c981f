# Moved.
# ruff: noqa
from huechain.learners.stateful import *
