# Moved.
# ruff: noqa
from huechain.experiments.plots.survey_figures import *
