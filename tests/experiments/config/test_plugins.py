import hashlib
import re

import pytest
from running import assert_same_tables, run

from huechain.experiments import InputError, load_results

PLUGIN = """
from pydantic import Field
from huechain.learners import Learner, LearnerSettings

class Reach(LearnerSettings):
    reach: int = Field(default=5, ge=0)

class Near(Learner):
    Settings = Reach

    def curve(self, colours):
        return self.space.distances[colours].min(axis=0) <= self.settings.reach
"""


@pytest.fixture
def config(tmp_path):
    (tmp_path / "near.py").write_text(PLUGIN, newline="\n")
    (tmp_path / "config.toml").write_text(
        'replicates = 2\ngenerations = 2\nlearner.kind = "near:Near"'
    )
    return tmp_path / "config.toml"


def test_a_plugin_is_swept_stored_and_sent_to_workers(config, tmp_path):
    sweep = "sweep.learner.reach=[0, 50]"
    results = run(config, tmp_path, sweep, workers=2, out="first")
    assert_same_tables(results.path, run(config, tmp_path, sweep).path)
    narrow, wide = (
        results.generations.query("generation == 2").groupby("learner_reach")["coverage"].mean()
    )
    assert narrow <= 0.4 < wide == 1
    assert results.provenance["plugins"] == {
        "near:Near": hashlib.sha256(PLUGIN.encode()).hexdigest()
    }

    (tmp_path / "near.py").write_text(PLUGIN.replace("<=", ">"))
    with pytest.raises(InputError, match="plug-in near:Near has changed"):
        run(config, tmp_path, sweep, out="first")
    model = load_results(results.path).model(results.runs["run"][0])
    model.step()
    assert model.agents[0].membership()["membership"].sum() <= 40


def test_an_installed_learner_is_a_plugin_too(tmp_path):
    config = {"replicates": 1, "generations": 2}
    installed = run(config, tmp_path, "learner.kind=huechain.learners.rivals.word_learning:Subset")
    assert (
        len(installed.provenance["plugins"]["huechain.learners.rivals.word_learning:Subset"]) == 64
    )
    assert_same_tables(installed.path, run(config, tmp_path, "learner.kind=subset").path)


@pytest.mark.parametrize(
    ("edit", "override", "message"),
    [
        (("", ""), "learner.reach=-1", "learner.reach must be a whole number of at least 0"),
        (("", ""), "learner.reech=1", "Did you mean learner.reach?"),
        (("", ""), "learner.kind=near:Far", "has no Far"),
        (("", ""), "learner.kind=nowhere:Near", "No module named 'nowhere'"),
        (("class Near", "klass Near"), "seed=0", "SyntaxError"),
        (("(Learner)", ""), "seed=0", "subclasses `Learner`"),
        (("Settings = Reach", "Settings = dict"), "seed=0", "must subclass"),
        (("self.space.", "self.spice."), "seed=0", "near.py, line 12"),
        (("<= self.settings.reach", ""), "seed=0", "from 0 to 1"),
        (("axis=0", "axis=1"), "seed=0", "must have (100,)"),
        (("def curve", "def kurve"), "seed=0", "must define `curve` or `fit`"),
        (("Settings = Reach", "spaces = ('chips',)"), "seed=0", "does not fit the hue space"),
    ],
)
def test_a_broken_plugin_is_refused_before_any_run(edit, override, message, config, tmp_path):
    (tmp_path / "near.py").write_text(PLUGIN.replace(*edit))
    with pytest.raises(InputError, match=re.escape(message)):
        run(config, tmp_path, override, out="never")
    assert not (tmp_path / "never").exists()


def test_settings_that_toml_lacks_survive_storing(config, tmp_path):
    odd = """
    widths: tuple[float, float] = (2.0, 5.0)
    cutoff: float = float("inf")
    label: str | None = None
    lambda_: float = Field(default=1.0, alias="lambda")
"""
    (tmp_path / "near.py").write_text(PLUGIN.replace("ge=0)\n", "ge=0)" + odd))
    changes = ["learner.widths=[1, 3]", "learner.lambda=2"]
    results = run(config, tmp_path, *changes, out="odd")
    settings = results.model(results.runs["run"][0]).agents[0].learner.settings
    assert (settings.widths, settings.cutoff, settings.lambda_) == ((1, 3), float("inf"), 2)
    assert run(config, tmp_path, *changes, "replicates=3", out="odd").finished
