"""`evenodds init`, `predict` and `compare`, on a table with categories and gaps."""

import re
import shutil

import numpy as np
import polars as pl
import pytest
from projects import ROOT, Project


def test_init_refuses_to_overwrite(tmp_path):
    (tmp_path / "dvc.yaml").write_text("mine")
    assert "already has dvc.yaml" in Project(tmp_path).run("evenodds", "init", ".", fails=True)
    assert {f.name: f.read_text() for f in tmp_path.iterdir()} == {"dvc.yaml": "mine"}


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


def test_one_yaml_file_adds_a_model_and_an_edit_of_the_table_reruns_all(own):
    (own.root / "mine.py").write_text(
        "from sklearn.tree import DecisionTreeClassifier\n"
        "def build(): return DecisionTreeClassifier(max_depth=3)\n"
    )
    (own.root / "conf/model/tree.yaml").write_text(
        "# @package models.tree\ntitle: $<b>A tree$\nlibrary: sklearn\nestimator: {_target_: "
        "mine.build}\n"
    )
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
    own.edit("mine.py", "max_depth=3", "max_depth=4")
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


def test_one_repro_follows_a_switch_of_studies_and_back(own):
    before = own.results()
    own.env["EVENODDS_OVERRIDES"] = "experiment=synthetic dataset.arguments.n_samples=1500 draws=20"
    assert own.repro()[1] == {"logistic_regression", "naive_bayes", "svc"}
    assert list(own.json("reports/synthetic/metrics.json")) == [
        "logistic_regression",
        "naive_bayes",
        "svc",
    ]
    assert (own.root / "reports/synthetic/figures/model_svc.png").exists()
    del own.env["EVENODDS_OVERRIDES"]
    assert not own.repro()[1]
    assert {k: v for k, v in own.results().items() if "synthetic" not in k} == before


@pytest.mark.slow
def test_a_dropped_model_comes_back_whole_and_the_lock_settles(own):
    before = own.results()
    for overrides in ("model=linear_svm", "", "model=linear_svm reports=reports/other", ""):
        own.env["EVENODDS_OVERRIDES"] = overrides
        assert not own.repro()[1]
    own.repro()
    assert own.repro() == (set(), set())
    assert list(own.json("reports/other/metrics.json")) == ["linear_svm"]
    assert {k: v for k, v in own.results().items() if "other" not in k} == before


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
    output = own.run("evenodds", "compare", "workspace", "HEAD", "--html", "page.html")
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
