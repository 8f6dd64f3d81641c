"""The smoke preset through real DVC: never stale, never wasteful."""

import re

import numpy as np
import polars as pl
import pytest
import yaml
from projects import MODELS, Project, trained_in
from scipy.special import expit
from sklearn import metrics as sk

from evenodds import METHODS, Calibrator

TRAINING = {f"train@{model}" for model in MODELS}


def test_smoke_trains_all_five_quietly(smoke):
    log = smoke.root.with_suffix(".log").read_text()
    assert trained_in(log) == set(MODELS)
    assert not re.search(r"(?i)warn|tensorflow|cuda|progress:", log)
    assert not smoke.processes()
    assert not list(smoke.root.rglob("*partial*"))


@pytest.mark.parametrize("model", MODELS)
def test_metrics_can_be_recomputed_from_the_predictions(smoke, model):
    table = pl.read_parquet(smoke.root / f"data/predictions/{model}.parquet")
    valid, calib = (table.filter(split=part) for part in ("valid", "calib"))
    labels = pl.read_parquet(smoke.root / "data/dataset.parquet")["__label"]
    assert (labels[table["row"]] == table["label"].cast(pl.Boolean)).all()
    metrics = smoke.json("reports/metrics.json")[model]
    failures = smoke.json("reports/evaluation.json")["models"][model]["failures"]
    assert {*metrics, *failures} == set(METHODS)
    assert metrics["uncalibrated"]["accuracy"] > 0.6
    assert metrics["uncalibrated"]["brier"] == pytest.approx(
        sk.brier_score_loss(valid["label"], valid["probability"])
    )
    column, kind = (
        ("probability", "probability") if model == "random_forest" else ("log_odds", "margin")
    )
    after = (
        Calibrator("platt", score_type=kind)
        .fit(calib[column], calib["label"])
        .predict(valid[column])
    )
    assert metrics["platt"]["log_loss"] == pytest.approx(sk.log_loss(valid["label"], after))
    if kind == "margin":
        np.testing.assert_allclose(
            expit(table["log_odds"].to_numpy()), table["probability"], atol=1e-9
        )


def test_log_odds_keep_apart_what_probabilities_round_together(smoke):
    table = pl.read_parquet(smoke.root / "data/predictions/h2o_naive_bayes.parquet")
    assert table.filter(probability=1.0)["log_odds"].n_unique() > 50


def test_an_edit_of_bins_reaches_repro_and_dvc_shows_it(project):
    assert project.repro() == (set(), set())
    project.edit("conf/config.yaml", "bins: 10", "bins: 5")
    assert "out of date in: settings" in project.run("evenodds", "check", fails=True)
    assert project.repro() == ({"calibrate", "evaluate", "figures", "report"}, set())
    assert "matches" in project.run("evenodds", "check")
    moved = project.run("dvc", "metrics", "diff")
    assert "random_forest.binned_isotonic.brier" in moved
    assert "platt.brier" not in moved
    project.run("dvc", "plots", "diff")
    assert len(list(project.root.glob("dvc_plots/static/*reliability.png"))) == 2
    assert "it has 5 uniform bins" in (project.root / "reports/README.md").read_text()


def test_an_experiments_override_is_honoured_and_does_not_leak(project):
    def steps():
        return len(project.json("data/calibrated/random_forest/histogram.json")["curve"]["values"])

    assert not trained_in(project.run("dvc", "exp", "run", "-S", "bins=33", "calibrate"))
    assert steps() == 33
    project.repro("calibrate")
    assert steps() == 10


def test_calibrator_and_figure_code_retrain_nothing(project):
    project.append("src/evenodds/calibration/_isotonic.py")
    project.append("src/evenodds/reporting/study_figures.py")
    assert project.repro("figures") == ({"calibrate", "evaluate", "explore", "figures"}, set())


def test_a_models_settings_or_adapter_retrain_no_other(project):
    project.edit("conf/model/random_forest.yaml", "n_estimators: 100", "n_estimators: 20")
    assert project.repro("train") == ({"train@random_forest"}, {"random_forest"})
    project.append("src/evenodds/models/_sklearn/adapter.py")
    assert project.repro("train")[1] == {"random_forest", "logistic_regression"}


def test_a_change_of_pins_reruns_every_stage(project):
    project.append("requirements.txt")
    stages = yaml.safe_load((project.root / "dvc.yaml").read_text())["stages"]
    changed = yaml.safe_load(project.run("dvc", "status", "--json"))
    assert set(changed) >= stages.keys() - {"train"} | TRAINING


def test_a_failed_stage_resumes_without_retraining_the_others(project):
    project.edit("conf/model/logistic_regression.yaml", "C: 1.0", "C: 0.5")
    project.append("conf/model/random_forest.yaml", "  class_weight: {5: 1.0}\n")
    output = project.run("dvc", "repro", "calibrate", fails=True)
    assert "Training random_forest failed" in output
    assert trained_in(output) == {"logistic_regression"}
    project.edit("conf/model/random_forest.yaml", "{5: 1.0}", "balanced")
    assert project.repro("calibrate")[1] == {"random_forest"}


def test_a_misspelt_setting_stops_repro_before_any_training(project):
    project.edit("conf/model/random_forest.yaml", "n_estimators", "n_estimatrs")
    output = project.run("dvc", "repro", fails=True)
    assert "n_estimatrs" in output
    assert re.findall(r"Running stage '(.*)'", output) == ["compose"]


def test_a_forced_run_retrains_and_gives_the_same_bytes(project):
    before = project.results()
    assert len(before) > 20
    assert project.repro("--force")[1] == set(MODELS)
    assert project.results() == before


def test_a_clone_that_pulls_trains_nothing(project, tmp_path):
    project.run("dvc", "remote", "add", "--default", "folder", str(tmp_path / "remote"))
    project.commit()
    project.run("dvc", "push")
    project.run("git", "clone", "--quiet", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    clone.run("dvc", "pull")
    assert clone.repro() == (set(), set())
    assert not trained_in(
        clone.run("evenodds", "sweep", "calibrator=platt", "hydra/launcher=basic")
    )


def test_an_experiment_runs_its_own_commits_code(project):
    """The installed package is the unedited one, so only the experiment's copy has the marker."""
    project.edit(
        "src/evenodds/stages/balance.py", "    labels = ", '    print("own code")\n    labels = '
    )
    assert "own code" in project.run("dvc", "exp", "run", "--temp", "balance")
