# Moved.
# ruff: noqa
from huechain.learners.rivals.word_learning import *
