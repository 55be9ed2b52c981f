# Moved.
# ruff: noqa
from huechain.experiments.studies.references import *
