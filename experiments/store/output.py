# Moved.
# ruff: noqa
from huechain.experiments.store.files import *
