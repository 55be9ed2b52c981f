"""Colour spaces, hypothesis spaces and learners. A plug-in needs only the names exported here."""

from huechain.learners.base import Examples, Learner, LearnerSettings
from huechain.learners.component import Section as Settings
from huechain.learners.component import setting
from huechain.learners.contract import check_learner, check_prior
from huechain.learners.spaces.contract import check_space
from huechain.learners.spaces.hypotheses import Hypotheses
from huechain.learners.spaces.space import Layout, Space
from huechain.learners.stateful import RewardedLearner, StepwiseLearner

__all__ = [
    "Examples",
    "Hypotheses",
    "Layout",
    "Learner",
    "LearnerSettings",
    "RewardedLearner",
    "Settings",
    "Space",
    "StepwiseLearner",
    "check_learner",
    "check_prior",
    "check_space",
    "setting",
]
