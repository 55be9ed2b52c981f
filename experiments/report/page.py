# Moved.
# ruff: noqa
from huechain.experiments.pages.report import *
