# Moved.
# ruff: noqa
from huechain.experiments.people.likelihood import *
