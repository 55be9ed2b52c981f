# Moved.
# ruff: noqa
from huechain.learners.base import *
