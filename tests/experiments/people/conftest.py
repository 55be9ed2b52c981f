import numpy as np
import pandas as pd
import pytest

from huechain.experiments.readers.wcs import load_survey


@pytest.fixture(scope="session")
def survey(made_up_survey):
    return load_survey(made_up_survey)


@pytest.fixture(scope="session")
def uneven_need(survey):
    return np.random.default_rng(1).dirichlet(np.ones(survey.palette.size))


@pytest.fixture(scope="session")
def real_survey(shared_data):
    return load_survey(shared_data / "wcs")


@pytest.fixture(scope="session")
def published_need(shared_data):
    return pd.read_csv(shared_data / "efficiency/need.csv").sort_values("cnum")["p"].to_numpy()
