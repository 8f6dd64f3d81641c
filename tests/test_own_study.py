"""`evenodds init`, `predict` and `compare`, on a table with categories and gaps."""

import json
import re
import shutil

import numpy as np
import polars as pl
import pytest
from projects import ROOT, Project, trained_in

from evenodds import audit

TREE = """
from sklearn.tree import DecisionTreeClassifier
from depth import DEPTH
def build(): return DecisionTreeClassifier(max_depth=DEPTH)
"""
TREE_SETTINGS = """# @package models.tree
title: $<b>A tree$
library: sklearn
estimator: {_target_: mine.build}
"""


def test_init_refuses_to_overwrite(tmp_path):
    (tmp_path / "dvc.yaml").write_text("mine")
    assert "already has dvc.yaml" in Project(tmp_path).run("evenodds", "init", ".", fails=True)
    assert {f.name: f.read_text() for f in tmp_path.iterdir()} == {"dvc.yaml": "mine"}


def test_init_ships_the_projects_own_pipeline_and_no_studys_settings(initial):
    assert (initial.root / "dvc.yaml").read_bytes() == (ROOT / "dvc.yaml").read_bytes()
    assert "h2o" not in (initial.root / "params.yaml").read_text()
    assert [file.name for file in initial.root.glob("conf/experiment/*")] == ["own.yaml"]
    assert initial.run("git", "status", "--short") == ""
    plots = json.loads(initial.run("dvc", "plots", "show", "--json"))
    assert "errors" not in plots
    assert "reports/curves/reliability/linear_svm.auto.csv" in plots["data"]


@pytest.mark.slow
def test_init_inside_a_repository_uses_that_one(tmp_path):
    outer = Project(tmp_path)
    outer.run("git", "init", "--quiet")
    outer.run("evenodds", "init", "inner/study")
    study = Project(tmp_path / "inner/study")
    assert not (study.root / ".git").exists()
    study.repro("fetch")
    study.commit()
    assert "inner/study/dvc.lock" in outer.run("git", "ls-files")


def test_a_study_that_0_2_0_made_opens_and_upgrades(tmp_path):
    shutil.unpack_archive(
        ROOT / "tests/fixtures/study-0.2.0.tar.gz", tmp_path / "old", filter="data"
    )
    old = Project(tmp_path / "old")
    old.run("git", "init", "--quiet")
    old.commit()
    then = pl.read_csv(old.root / "scored.csv")["calibrated"]

    def predicted(*more):
        # To a file, since an older scikit-learn warns of the pickle's version.
        command = ("evenodds", "predict", "data/example.csv", "--model", "linear_svm", "--force")
        old.run(*command, *more, "-o", tmp_path / "new.csv")
        return pl.read_csv(tmp_path / "new.csv")["calibrated"]

    np.testing.assert_allclose(predicted(), then, atol=1e-12)
    by_platt = predicted("--method", "platt")
    assert "No metric moved" in old.run("evenodds", "compare", "HEAD", "workspace")
    assert "evenodds init --upgrade ." in old.run("dvc", "repro", fails=True)
    old.run("evenodds", "init", "--upgrade", ".")
    assert old.repro()[1] == {"logistic_regression", "linear_svm"}
    assert old.repro() == (set(), set())
    # Fitted anew, `auto` is today's blend. Platt's method is the same as it was.
    np.testing.assert_allclose(predicted("--method", "platt"), by_platt, atol=1e-5)
    old.run("evenodds", "compare", "HEAD", "--fail-on-regression", "--html", "page.html")


@pytest.mark.slow
def test_an_edit_without_a_run_stops_compare_and_predict(own):
    predict = ("evenodds", "predict", "data/example.csv", "--model", "linear_svm", "-o", "-")
    compare = ("evenodds", "compare", "HEAD", "workspace", "--fail-on-regression")
    own.edit("conf/model/linear_svm.yaml", "C: 1.0", "C: 0.01")
    for _ in range(2):  # and again once params.yaml has the edit
        for command in (predict, compare):
            assert "is stale" in own.run(*command, fails=True)
        own.run("python", "-m", "evenodds.stages", "compose")
    own.run("git", "checkout", "--", "params.yaml")
    own.commit()
    assert "HEAD are stale: its settings (models)" in own.run(
        *compare[:2], "HEAD~1", "HEAD", fails=True
    )
    own.run("git", "reset", "--quiet", "--hard", "HEAD~1")
    own.edit("data/models/linear_svm/model/encoder.json", '"months": [3', '"months": [4')
    assert "must match its manifest" in own.run(*predict, fails=True)


@pytest.mark.slow
def test_a_table_under_dvc_add_reaches_clones_and_experiments(own, tmp_path):
    own.run("git", "rm", "--cached", "--quiet", "data/example.csv")
    own.run("dvc", "add", "data/example.csv")
    own.commit()
    own.run("dvc", "exp", "run", "--temp", "-S", "seed=1", "split")
    own.run("dvc", "remote", "add", "--default", "folder", tmp_path / "remote")
    own.run("dvc", "push")
    own.commit()
    assert own.clone(tmp_path / "clone").repro("--pull")[1] == set()


@pytest.mark.slow
def test_a_refactor_of_a_users_module_is_carried_over(own):
    (own.root / "mine.py").write_text(TREE)
    (own.root / "depth.py").write_text("DEPTH = 3\n")
    (own.root / "conf/model/tree.yaml").write_text(TREE_SETTINGS)
    own.edit(
        "conf/experiment/own.yaml",
        "logistic_regression, random_forest, gradient_boosting, linear_svm",
        "tree",
    )
    own.repro("train")
    own.commit()
    own.edit("depth.py", "3", "2")
    assert "predictions differ" in own.run("evenodds", "carry", fails=True)
    own.edit("depth.py", "2", "1 + 2")
    assert "carried over" in own.run("evenodds", "carry")
    assert own.repro("train") == ({"train"}, set())


def test_the_example_keeps_its_natural_rate_and_its_report_judges_no_claims(initial):
    rate = (pl.read_csv(initial.root / "data/example.csv")["outcome"] == "yes").mean()
    for methods in initial.json("reports/metrics.json").values():
        assert methods["auto"]["base_rate"] == pytest.approx(rate, abs=0.002)
        assert methods["auto"]["auc"] > 0.7
    report = (initial.root / "reports/README.md").read_text()
    assert "claim" not in report
    assert "MNIST" not in report


def predicted_and_validated(own, model, method):
    own.run(
        "evenodds",
        "predict",
        "data/example.csv",
        "--model",
        model,
        "--method",
        method,
        "-o",
        "out.csv",
        "--force",
    )
    valid = pl.read_parquet(own.root / f"data/calibrated/{model}/probabilities.parquet").filter(
        split="valid"
    )
    return pl.read_csv(own.root / "out.csv")["calibrated"][valid["row"]], valid[f"by {method}"]


@pytest.mark.parametrize(
    ("model", "method"), [("linear_svm", "auto"), ("random_forest", "isotonic")]
)
def test_predict_gives_the_pipelines_probabilities(own, model, method):
    np.testing.assert_allclose(*predicted_and_validated(own, model, method), atol=1e-12)
    (own.root / "new.csv").write_text("Plan;Usage;months\nunheard of;;3\n")
    own.run("evenodds", "predict", "new.csv", "--model", model, "-o", "new_out.csv")
    assert 0 < pl.read_csv(own.root / "new_out.csv", separator=";")["calibrated"][0] < 1


@pytest.mark.slow
def test_predict_reads_numbers_as_the_training_table_wrote_them(own):
    table = pl.read_csv(own.root / "data/example.csv")
    grouped = [f"{months}.000,5" for months in table["months"]]
    table.with_columns(months=pl.Series(grouped)).write_csv(own.root / "data/example.csv")
    own.edit(
        "conf/experiment/own.yaml", "logistic_regression, random_forest, gradient_boosting, ", ""
    )
    own.repro("calibrate")
    (own.root / "a.csv").write_text("months,usage,plan\n30.000,20,basic\n")
    (own.root / "b.csv").write_text("months,usage,plan\n30000,20,basic\n")
    a, b = (
        own.run("evenodds", "predict", file, "--model", "linear_svm", "-o", "-")
        for file in ("a.csv", "b.csv")
    )
    assert a.split(",")[-1] == b.split(",")[-1]


@pytest.mark.slow
def test_a_split_by_group_takes_the_groups_as_clusters(own):
    table = pl.read_csv(own.root / "data/example.csv").head(500).with_row_index("who")
    noise = np.random.default_rng(0).normal(size=4000)
    pl.concat([table] * 8).with_columns(noise=noise).write_csv(own.root / "data/example.csv")
    own.env["EVENODDS_OVERRIDES"] = "model=linear_svm split.strategy=group dataset.group=who"
    own.repro()
    assert "belong to 100 groups" in (own.root / "reports/README.md").read_text()
    valid = pl.read_parquet(own.root / "data/predictions/linear_svm.parquet").filter(split="valid")
    _, low, high = own.json("reports/evaluation.json")["models"]["linear_svm"]["slope"]
    apart = audit(valid["label"], valid["probability"]).slope_interval()
    assert high - low > 2 * (apart.high - apart.low)


@pytest.mark.slow
def test_one_yaml_file_adds_a_model_and_an_edit_of_the_table_reruns_all(own):
    (own.root / "mine.py").write_text(TREE)
    (own.root / "depth.py").write_text("DEPTH = 3\n")
    (own.root / "conf/model/tree.yaml").write_text(TREE_SETTINGS)
    own.edit("conf/experiment/own.yaml", "linear_svm]", "linear_svm, tree]")
    assert own.repro()[1] == {"tree"}
    assert "Added: the model tree." in own.run("evenodds", "compare", "HEAD")
    assert "$&lt;b&gt;A tree$" in (own.root / "reports/report.html").read_text()

    own.edit(
        "conf/experiment/own.yaml", "logistic_regression, random_forest, gradient_boosting, ", ""
    )
    assert not own.repro()[1]
    assert list(own.json("reports/metrics.json")) == ["linear_svm", "tree"]
    assert {file.stem for file in own.root.glob("data/predictions/*")} == {"linear_svm", "tree"}
    own.edit("depth.py", "3", "4")
    assert "is stale" in own.run(
        "evenodds", "predict", "data/example.csv", "--model", "tree", "-o", "-", fails=True
    )
    assert own.repro("train")[1] == {"tree"}
    assert "earlier model" in own.run(
        "evenodds", "predict", "data/example.csv", "--model", "tree", "-o", "-", fails=True
    )

    own.append("data/example.csv", "5,1.0,basic,yes\n")
    own.edit("conf/dataset/table.yaml", "calib: 0.2\n  folds: null", "calib: 0\n  folds: 3")
    assert own.repro()[1] == {"tree", "linear_svm"}
    np.testing.assert_allclose(*predicted_and_validated(own, "linear_svm", "platt"), atol=1e-12)
    output = own.run("evenodds", "compare", "HEAD", "workspace")
    assert "Removed: the model random_forest." in output
    assert "digest of the dataset" in output
    assert "not paired" in " ".join(output.split())


def test_force_retrains_also_through_dvcs_python_api(own):
    before = own.results()
    code = "from dvc.repo import Repo; Repo().reproduce('train', force=True, single_item=True)"
    assert len(trained_in(own.run("python", "-c", code))) == 4
    assert own.results() == before


@pytest.mark.slow
def test_a_dropped_model_comes_back_whole_in_one_run(own):
    before = own.results()
    for overrides in ("model=linear_svm", ""):
        own.env["EVENODDS_OVERRIDES"] = overrides
        assert not own.repro()[1]
        assert own.repro() == (set(), set())
    assert own.results() == before
    assert own.run("git", "status", "--short") == ""


@pytest.mark.slow
def test_compare_finds_a_real_regression_in_an_experiment(own):
    override = "+models.gradient_boosting.estimator.min_samples_leaf=1200"
    own.run("dvc", "exp", "run", "--name", "stump", "-S", override)
    own.run("git", "checkout", "--", ".")
    files = ("--markdown", "pr.md", "--html", "pr.html")
    output = own.run(
        "evenodds", "compare", "HEAD", "stump", "--fail-on-regression", *files, fails=True
    )
    assert "min_samples_leaf  (not set)  1200" in output
    assert "same validation rows" in " ".join(output.split())
    rows = [
        line for line in (own.root / "pr.md").read_text().splitlines() if line.endswith("| worse |")
    ]
    assert rows
    assert all(row.startswith("| gradient_boosting |") for row in rows)
    assert (own.root / "pr.png").exists()
    assert "<img" in (own.root / "pr.html").read_text()
    assert "better" in own.run("evenodds", "compare", "stump", "HEAD", "--fail-on-regression")


def test_compare_reads_reports_of_format_version_1(own):
    shutil.copytree(ROOT / "tests/fixtures/reports-v1", own.root / "reports", dirs_exist_ok=True)
    output = own.run("evenodds", "compare", "workspace", "HEAD", "--all", "--html", "page.html")
    assert "Added: the model random_forest." in output
    then = own.json("reports/metrics.json")["linear_svm"]["platt"]["brier"]
    assert re.search(rf"linear_svm +platt +brier +{then:.5f} ", output)


def test_compare_is_clear_about_revisions(own):
    assert "No metric moved" in own.run("evenodds", "compare", "HEAD", "--fail-on-regression")
    assert "'nope' is not a revision" in own.run("evenodds", "compare", "nope", "HEAD", fails=True)
    own.run("git", "rm", "-r", "--quiet", "reports")
    own.commit()
    assert "HEAD has no reports" in own.run("evenodds", "compare", "HEAD~1", "HEAD", fails=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("library", "estimator"),
    [
        ("h2o", "{_target_: h2o.estimators.H2OGradientBoostingEstimator, ntrees: 10}"),
        (
            "keras",
            "{_target_: keras.Sequential, layers: [{_target_: keras.layers.Dense, units: 1}]}",
        ),
    ],
)
def test_h2o_and_keras_models_train_and_predict(own, library, estimator):
    text = f"# @package models.mine\nlibrary: {library}\nestimator: {estimator}\n"
    (own.root / "conf/model/mine.yaml").write_text(text)
    own.edit("conf/experiment/own.yaml", "linear_svm]", "linear_svm, mine]")
    own.repro("calibrate")
    np.testing.assert_allclose(*predicted_and_validated(own, "mine", "platt"), atol=1e-6)
    assert not own.processes()
