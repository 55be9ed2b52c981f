# Moved.
# ruff: noqa
from huechain.experiments.readers.wcs_files import *
