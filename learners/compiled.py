# Moved.
# ruff: noqa
from huechain.learners.fast.compiled import *
