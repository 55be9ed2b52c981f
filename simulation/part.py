# Moved.
# ruff: noqa
from huechain.learners.component import *
from huechain.learners.component import Component as Part
