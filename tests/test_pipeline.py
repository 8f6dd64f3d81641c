"""The smoke preset through real DVC: never stale, never wasteful."""

import json
import os
import platform
import re
import shutil

import numpy as np
import polars as pl
import pytest
from projects import MODELS, trained_in
from scipy.special import expit
from sklearn import metrics as sk

from evenodds import METHODS, Calibrator

ANALYSIS = {"calibrate", "evaluate", "figures", "report"}
FITTING = "src/evenodds/pipeline/training/fitting.py"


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


def test_an_edit_of_bins_reaches_repro_and_dvcs_views_show_it(project):
    assert project.repro() == (set(), set())
    project.edit("conf/config.yaml", "bins: 10", "bins: 5")
    assert "out of date in: settings" in project.run("evenodds", "check", fails=True)
    assert project.repro() == (ANALYSIS, set())
    assert "matches" in project.run("evenodds", "check")
    assert "differ from the committed ones for logistic" in project.run("evenodds", "summary")
    assert "it has 5 uniform bins" in (project.root / "reports/README.md").read_text()

    assert sum(map(len, project.json("reports/summary.json").values())) == 25
    moved = project.run("dvc", "metrics", "diff").splitlines()
    assert any("random_forest.brier_binned_isotonic" in line for line in moved)
    assert len(moved) <= 12
    assert max(map(len, moved + project.run("dvc", "dag").splitlines())) <= 100
    plots = json.loads(project.run("dvc", "plots", "diff", "--json"))["data"]
    for name, field, counts in [
        ("reliability/random_forest.uncalibrated", "observed", [10, 5]),
        ("loss/keras_mlp", "loss", [10, 10]),
        ("loss/h2o_deep_learning", "loss", [1, 1]),
    ]:
        (plot,) = plots[f"reports/curves/{name}.csv"]
        points = pl.DataFrame(plot["content"]["data"]["values"])
        assert plot["content"]["encoding"]["y"]["field"] == field
        assert [len(points.filter(rev=rev)) for rev in ("HEAD", "workspace")] == counts


@pytest.mark.slow
def test_comments_change_nothing_and_analysis_code_retrains_nothing(project):
    for file in project.root.glob("src/**/*.py"):
        file.write_text(re.sub('^"""', '"""Reworded. ', file.read_text()) + "\n# a comment\n")
    assert project.repro() == (set(), set())
    assert {line[3:6] for line in project.run("git", "status", "--short").splitlines()} == {"src"}
    project.append("src/evenodds/pipeline/report/study_figures.py", "EDITED = True\n")
    assert project.repro() == ({"figures", "report"}, set())
    project.append("src/evenodds/calibration/_isotonic.py", "EDITED = True\n")
    assert project.repro("explore", "calibrate") == ({"calibrate", "explore"}, set())


@pytest.mark.slow
def test_a_models_settings_or_adapter_retrain_no_other(project):
    project.edit("conf/model/random_forest.yaml", "n_estimators: 100", "n_estimators: 20")
    assert project.repro("train") == ({"train"}, {"random_forest"})
    project.run("git", "checkout", "--", ".")  # which leaves the other forest in data/models
    assert project.repro("train") == ({"train"}, set())
    project.append("src/evenodds/models/_sklearn/adapter.py", "EDITED = True\n")
    project.repro("compose")
    assert "their code changed" in project.run("dvc", "repro", "-s", "calibrate", fails=True)
    # Keras's adapter imports that one, for keras.wrappers.
    assert project.repro("train")[1] == {"random_forest", "logistic_regression", "keras_mlp"}


@pytest.mark.slow
def test_a_failed_stage_resumes_without_retraining_the_others(project):
    project.edit("conf/model/logistic_regression.yaml", "C: 1.0", "C: 0.5")
    project.append("conf/model/random_forest.yaml", "  class_weight: {5: 1.0}\n")
    output = project.run("dvc", "repro", "train", fails=True)
    assert "Training random_forest failed" in output
    assert trained_in(output) == {"logistic_regression"}
    project.edit("conf/model/random_forest.yaml", "{5: 1.0}", "{0: 1.0, 1: 2.0}")
    assert project.repro("train")[1] == {"random_forest"}


def test_a_misspelt_setting_stops_repro_before_any_training(project):
    project.edit("conf/model/random_forest.yaml", "n_estimators", "n_estimatrs")
    output = project.run("dvc", "repro", fails=True)
    assert "n_estimatrs" in output
    assert re.findall(r"Running stage '(.*)'", output) == ["compose"]
    assert "Did you mean 'train'" in project.run(
        "python", "-m", "evenodds.stages", "trains", fails=True
    )


@pytest.mark.slow
def test_a_forced_run_retrains_and_gives_the_same_bytes(project):
    before = project.results()
    assert len(before) > 40
    assert project.repro("--force")[1] == set(MODELS)
    assert project.results() == before


@pytest.mark.slow
def test_older_vector_instructions_on_one_core_give_the_same_results(project):
    before, page = project.json("reports/metrics.json"), project.results("reports/README.md")
    newer = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    project.env |= {"NPY_DISABLE_CPU_FEATURES": " ".join(newer), "ONEDNN_MAX_CPU_ISA": "SSE41"}
    if platform.machine() == "x86_64":  # a machine that pins its kernels may need to
        project.env.setdefault("OPENBLAS_CORETYPE", "Nehalem")
    one_core = (
        ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if shutil.which("taskset") else []
    )
    assert trained_in(project.run(*one_core, "dvc", "repro", "--force")) == set(MODELS)
    for model, methods in project.json("reports/metrics.json").items():
        for method, metrics in methods.items():
            assert metrics == pytest.approx(before[model][method], abs=1e-6)
    assert project.results("reports/README.md") == page
    processor = project.json("data/training.json")["keras_mlp"]["processor"]
    assert platform.machine() in processor
    assert not any(processor.encode() in content for content in project.results().values())


def test_a_clone_that_pulls_trains_nothing(project, tmp_path):
    project.run("dvc", "remote", "add", "--default", "folder", str(tmp_path / "remote"))
    project.commit()
    project.run("dvc", "push")
    clone = project.clone(tmp_path / "clone")
    clone.run("dvc", "pull")
    clone.append("src/evenodds/pipeline/workspace.py")
    assert clone.repro() == (set(), set())


def test_an_experiment_runs_its_own_commits_code(project):
    """The installed package is the unedited one, so only the experiment's copy has the marker."""
    project.append("src/evenodds/stages/compose.py", 'print("own code")\n')
    assert "own code" in project.run("dvc", "exp", "run", "--temp", "compose")


@pytest.mark.slow
def test_another_preset_trains_in_a_clone_and_leaves_the_main_pipeline_alone(smoke, tmp_path):
    clone = smoke.clone(tmp_path / "clone")
    output = clone.make("reproduce", "experiment=smoke")
    assert trained_in(output) == set(MODELS)
    assert "The report: reports/smoke/report.html" in output
    assert clone.run("git", "status", "--short") == "?? studies/smoke/\n"
    assert clone.json("reports/smoke/metrics.json") == clone.json("reports/metrics.json")
    assert "no preset smoky" in clone.make("reproduce", "experiment=smoky", fails=True)


@pytest.mark.slow
def test_make_reproduce_trains_in_a_clone_and_compares(smoke, tmp_path):
    output = smoke.clone(tmp_path / "clone").make("reproduce")
    assert trained_in(output) == set(MODELS)
    assert re.search(
        r"Keras network +0\.9.*\n\nThe report: reports/report.html\nThe results equal the .*\n$",
        output,
    )


@pytest.mark.slow
def test_a_side_study_is_quoted_while_current_and_force_retrains_it(project):
    project.edit(
        "conf/experiment/smoke.yaml",
        "preset:",
        "defaults: [override /model: [logistic_regression]]\npreset:",
    )
    seeds = {f"{seed}/logistic_regression" for seed in range(10)}
    assert project.repro("studies/dvc.yaml:seeds")[1] == seeds - {"0/logistic_regression"}
    project.repro()
    assert "judged over 10 seeds" in (project.root / "reports/README.md").read_text()
    assert project.repro("--force", "studies/dvc.yaml:seeds")[1] == seeds
    project.edit("conf/config.yaml", "bins: 10", "bins: 5")
    project.repro()
    assert "judged over 10 seeds" not in (project.root / "reports/README.md").read_text()
    assert "seeds.json is out of date" in project.run("evenodds", "check", fails=True)


@pytest.mark.slow
def test_a_refactor_is_carried_over_and_a_change_is_not(project):
    before = project.results()
    project.edit(FITTING, "is_valid", "is_validation")
    assert "5     carried over" in project.run("evenodds", "carry")
    assert project.repro()[1] == set()
    assert {name for name, content in project.results().items() if content != before[name]} == {
        "reports/provenance.json"
    }
    project.commit()
    project.edit(
        "src/evenodds/models/_sklearn/adapter.py", "(unseeded, seed)", "(unseeded, seed + 1)"
    )
    assert "predictions differ  random_forest" in project.run("evenodds", "carry", fails=True)
    assert project.repro("train")[1] == {"random_forest"}
