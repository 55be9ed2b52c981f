# Moved.
# ruff: noqa
from huechain.learners.spaces.palette import *
