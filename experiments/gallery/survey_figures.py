# Moved.
# ruff: noqa
from huechain.experiments.plots.languages import *
from huechain.experiments.plots.survey_figures import *
