"""A commit reproduces itself, and an edit of conf/ still arrives."""

import pytest
import yaml

from evenodds import EvenoddsError
from evenodds.pipeline import (
    Override,
    compose_values,
    infer_overrides,
    kept_overrides,
    write_overrides,
)


@pytest.mark.parametrize(
    "given",
    [
        [],
        ["bins=5"],
        ["standardise=false"],
        ["experiment=smoke", "seed=3"],
        ["experiment=synthetic"],
        ["dataset=table", "dataset.drop=[id,'first name','7']"],
        ["model=[svc,random_forest]", "calibrator=[platt]", "models.svc.estimator.gamma=1e-05"],
        ["+models.random_forest.estimator.class_weight={0:1,1:2.5}"],
        ["~dataset.mirrors", "dataset.title='it\\'s true'"],
    ],
)
def test_overrides_are_recovered_from_what_they_composed(conf, given):
    found = infer_overrides(compose_values(given))
    assert sorted(each.set for each in found) == sorted(given)
    write_overrides(found)
    assert kept_overrides() == found


@pytest.mark.parametrize(
    ("file", "old", "new", "left"),
    [
        ("config.yaml", "bins: 10", "bins: 20", ["experiment=smoke", "model=[svc]"]),
        ("config.yaml", "      - keras_mlp\n", "", ["experiment=smoke", "bins=5"]),
        ("config.yaml", "experiment: study", "experiment: fast", ["model=[svc]", "bins=5"]),
        ("experiment/smoke.yaml", "200", "300", ["experiment=smoke", "model=[svc]", "bins=5"]),
    ],
)
def test_an_edit_overtakes_the_override_of_the_same_setting(conf, file, old, new, left):
    write_overrides(infer_overrides(compose_values(["experiment=smoke", "model=[svc]", "bins=5"])))
    (conf / file).write_text((conf / file).read_text().replace(old, new))
    assert [each.set for each in kept_overrides()] == left


def test_two_overrides_of_one_setting_are_a_conflict(conf):
    write_overrides([Override("bins=5", 10), Override("seed=1", 0), Override("bins=20", 10)])
    with pytest.raises(EvenoddsError, match="bins=5 and bins=20"):
        kept_overrides()


def params(project):
    return yaml.safe_load((project.root / "params.yaml").read_text())


@pytest.mark.slow
def test_an_applied_experiment_reproduces_itself(own, tmp_path):
    own.run("dvc", "exp", "run", "--temp", "--name", "b5", "-S", "bins=5")
    own.run("dvc", "exp", "apply", "b5")
    own.commit()
    assert "Overrides in force: bins=5 (to drop them: rm overrides.yaml)" in own.run("dvc", "repro")
    assert own.run("git", "status", "--short") == ""
    assert "matches" in own.clone(tmp_path / "clone").run("evenodds", "check")
    own.edit("conf/config.yaml", "draws: 300", "draws: 200")
    own.repro("compose")
    assert (params(own)["bins"], params(own)["draws"]) == (5, 200)
    (own.root / "overrides.yaml").unlink()
    own.repro("compose")
    assert params(own)["bins"] == 10


@pytest.mark.slow
def test_an_override_from_the_environment_holds_for_one_run(own):
    own.env["EVENODDS_OVERRIDES"] = "bins=5"
    own.repro()
    del own.env["EVENODDS_OVERRIDES"]
    assert "other bins" in own.run("evenodds", "compare", "HEAD")
    assert "no longer in force: bins=5" in own.run("dvc", "repro")
    assert own.run("git", "status", "--short") == ""


@pytest.mark.slow
def test_one_repro_settles_a_merge_of_two_runs(own):
    own.run("git", "checkout", "--quiet", "-b", "ours")
    own.edit("conf/model/linear_svm.yaml", "C: 1.0", "C: 0.01")
    own.repro()
    own.commit()
    own.run("git", "checkout", "--quiet", "-b", "theirs", "HEAD~1")
    own.run("dvc", "exp", "run", "-S", "bins=5")
    own.commit()
    own.run("git", "checkout", "--quiet", "ours")
    own.run("git", "merge", "theirs", fails=True)
    assert not own.repro()[1]
    own.commit()
    assert (params(own)["bins"], params(own)["models"]["linear_svm"]["estimator"]["C"]) == (5, 0.01)
    assert "matches" in own.run("evenodds", "check")
    assert own.repro() == (set(), set())
