# Moved.
# ruff: noqa
from huechain.learners.fast.one_term import *
