"""Bad input stops a fit before any run, and before its folder is made."""

import shutil
import sys

import numpy as np
import pandas as pd
import pytest

from huechain.experiments import InputError, sensitivity
from huechain.experiments.fitting.plan import load_plan
from huechain.experiments.fitting.targets import leaks, load_targets

NOISE = {"noise.colour": {"low": 0.1, "high": 0.5}}
SPREAD = {"first": {"low": 5, "high": 9}, "last": {"low": 20, "high": 30}, "steps": 3}
BAD_RANGES = {
    "is empty": {"ranges": {"noise.colour": {"low": 0.2, "high": 0.2}}},
    "is reversed": {"ranges": {"noise.colour": {"low": 0.5, "high": 0.1}}},
    "high end of the range of noise.colour": {"ranges": {"noise.colour": {"low": 0, "high": 2}}},
    "low end.*noise.colour": {"ranges": {"noise.colour": {"low": -1, "high": 0.5}}},
    "both swept and in": {"ranges": NOISE, "sweep": {"noise.colour": [0.1, 0.2]}},
    "set by the condition": {
        "ranges": NOISE,
        "fit": {"pool": True},
        "conditions": [{"name": "a", "noise.colour": 0.3}],
    },
    "nothing to vary": {"ranges": {}},
    "must be a range": {"ranges": {"noise.colour": [0.1, 0.5]}},
    "high": {"ranges": {"noise.colour": {"low": 0.1}}},
    "above 0": {"ranges": {"noise.colour": {"low": 0, "high": 0.5, "log": True}}},
    "noise.color": {"ranges": {"noise.color": {"low": 0, "high": 0.5}}},
    "whole number": {"ranges": {"transmission.bottleneck": {"low": 2.5, "high": 9}}},
    "transmission.production": {"ranges": {"transmission.production": {"low": 0, "high": 1}}},
    "nothing would use it": {"ranges": {"transmission.sharpness": {"low": 1, "high": 4}}},
    "cannot vary": {"ranges": {"seed": {"low": 1, "high": 4}}},
    "is reversed: low is 30": {
        "ranges": {"transmission.bottleneck": SPREAD | {"last": {"low": 30, "high": 20}}}
    },
}
BAD_AIMS = {
    "nothing to aim at": "fit.target=''",
    "does not exist": "fit.target=nowhere",
    "survey needs its own chips": "fit.target=wcs:odd",
    "other colours": "space.hues=24",
    'must be "energy"': "fit.by=nearness",
    "not a measure": "fit.by=[beauty]",
    "holds simulated runs": "fit.by=likelihood",
    "fit.trails": "fit.trails=5",
    "no input file has": "columns.term=label",
}
ON_CHIPS = {"space": {"kind": "chips"}, "ranges": NOISE}


@pytest.mark.parametrize("message", BAD_RANGES)
def test_a_bad_range_is_refused(fit, config, tmp_path, message):
    with pytest.raises(InputError, match=message):
        fit(config | BAD_RANGES[message])
    with pytest.raises(InputError, match=message):
        sensitivity(config | BAD_RANGES[message], tmp_path / "out")
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore:left out")
@pytest.mark.parametrize("message", BAD_AIMS)
def test_a_bad_aim_is_refused(fit, config, tmp_path, message):
    with pytest.raises(InputError, match=message):
        fit(config | {"ranges": {"noise.word": NOISE["noise.colour"]}}, BAD_AIMS[message])
    assert not list(tmp_path.iterdir())


def plan(wcs, *overrides):
    return load_plan(ON_CHIPS, ["fit.target=wcs:odd", *overrides], wcs)


@pytest.mark.parametrize("held_out", ["wcs", "wcs:odd", "wcs:2,3"])
def test_held_out_languages_may_not_overlap_the_target(made_up_survey, held_out):
    with pytest.raises(InputError, match="overlaps"):
        load_targets(plan(made_up_survey, f"fit.held_out={held_out}"))


def test_a_copy_of_the_target_is_not_held_out(fit, config, target, tmp_path):
    with pytest.raises(InputError, match=r"overlaps fit\.target: both hold 4 systems"):
        fit(config, f"fit.held_out={shutil.copytree(target, tmp_path / 'copy')}")


@pytest.mark.parametrize(
    "leak", ["space.need=wcs", "space.need=wcs:even", "space.need=wcs:1,2", "start.system=wcs:4"]
)
def test_what_is_taken_from_held_out_languages_is_found(made_up_survey, leak):
    leaky = plan(made_up_survey, "fit.held_out=wcs:even", leak)
    key, value = leak.split("=")
    assert leaks(leaky, load_targets(leaky)[1]) == [f'{key} = "{value}"']


@pytest.mark.parametrize("need", ["wcs:odd", "wcs:target"])
def test_a_need_from_the_target_is_no_leak(made_up_survey, need):
    sound = plan(made_up_survey, "fit.held_out=wcs:even", f"space.need={need}")
    target, held_out = load_targets(sound)
    assert (target.languages, held_out.languages) == ([1, 3, 5, 7], [2, 4, 6, 8])
    assert sound.document["space"]["need"] == "wcs:odd"
    assert not leaks(sound, held_out)


@pytest.mark.parametrize("package", ["optuna", "cmaes"])
def test_a_missing_extra_is_named(fit, config, monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(InputError, match=r'pip install "\.\[fit\]"'):
        fit(config)


def test_a_folder_of_other_files_is_left_alone(fit, config, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/best.toml").write_text("mine")
    with pytest.raises(InputError, match="no search of huechain made"):
        fit(config, out="mine")
    assert [path.read_text() for path in (tmp_path / "mine").iterdir()] == ["mine"]


def test_a_shuffled_copy_of_the_held_out_table_is_a_leak_too(made_up_survey, tmp_path):
    rng = np.random.default_rng(0)
    answers = pd.DataFrame({"chip": np.arange(1, 47).repeat(20), "term": rng.choice([*"abc"], 920)})
    answers.to_csv(tmp_path / "held.csv", index=False)
    answers.sample(frac=1, random_state=0).to_csv(tmp_path / "copy.csv", index=False)
    answers[::2].to_csv(tmp_path / "other.csv", index=False)
    for start, expected in (("copy.csv", 1), ("other.csv", 0)):
        keys = f"fit.held_out={tmp_path / 'held.csv'}", f"start.system={tmp_path / start}"
        made = plan(made_up_survey, *keys)
        assert len(leaks(made, load_targets(made)[1])) == expected
