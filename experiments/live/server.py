# Moved.
# ruff: noqa
from huechain.experiments.pages.live.server import *
