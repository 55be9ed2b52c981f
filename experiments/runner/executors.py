# Moved.
# ruff: noqa
from huechain.experiments.pools import *
from huechain.experiments.pools import _ClusterCapacity
