import polars as pl
import pytest
import yaml
from projects import trained_in


def sweep(project, *overrides, fails=False):
    earlier = set(project.root.glob("sweeps/*"))
    output = project.run("evenodds", "sweep", *overrides, fails=fails)
    (folder,) = set(project.root.glob("sweeps/*")) - earlier
    return output, folder, pl.read_csv(folder / "results.csv")


def test_a_sweep_in_a_clone_trains_nothing_and_gives_the_pipelines_numbers(smoke, tmp_path):
    project = smoke.clone(tmp_path / "clone")  # which has predictions, but no model
    output, folder, table = sweep(project, "model=random_forest,keras_mlp", "bins=5,10")
    assert not trained_in(output)
    assert project.run("git", "status", "--short") == ""
    assert table["job"].n_unique() == 4
    metrics = project.json("reports/metrics.json")
    for row in table.filter(bins=10).iter_rows(named=True):
        assert metrics[row["model"]][row["method"]].items() <= row.items()
        assert row["brier_low"] < row["brier"] < row["brier_high"]
    assert "4 jobs with 2 models: none to train." in output
    platt = table.filter(model="random_forest", method="platt")
    assert platt["ece"].n_unique() == 1
    assert set(platt["brier_vs_best_bins_verdict"]) == {"no effect"}
    page = (folder / "report.html").read_text()
    for text in (output, page):
        assert "Brier score of histogram" in text
        assert "Brier score of platt" not in text
    assert table.filter(model="random_forest", method="histogram")["brier"].n_unique() == 2
    assert yaml.safe_load((folder / "0/config.yaml").read_text())["bins"] == 5
    assert (
        project.json(folder / "0/result.json")["commit"]
        == project.run("git", "rev-parse", "HEAD").strip()
    )
    assert (folder / "0/reliability.png").exists()
    assert (folder / "by_bins.png").exists()


def test_each_distinct_model_trains_once_and_the_pipeline_adopts_it(own):
    depths = "models.random_forest.estimator.min_samples_leaf=5,20"
    output, _, table = sweep(
        own,
        "model=random_forest,linear_svm",
        depths,
        "calibration_rows=100,500",
        "calibrator=platt",
    )
    assert output.count("Trained") == 2
    assert table.filter(model="random_forest")["brier"].n_unique() == 4
    own.append("conf/model/random_forest.yaml", "  min_samples_leaf: 5\n")
    assert own.repro("train") == ({"train"}, set())


def test_other_seeds_or_data_are_never_given_old_predictions(own):
    options = ("model=linear_svm", "calibrator=platt", "seed=0,1", "hydra/launcher=basic")
    output, _, first = sweep(own, *options)
    assert (output.count("Trained"), first["brier"].n_unique()) == (1, 2)
    own.append("data/example.csv", "5,1.0,basic,yes\n")
    output, _, second = sweep(own, *options)
    assert output.count("Trained") == 2
    assert (first["brier"] != second["brier"]).all()


def test_failed_jobs_are_named_and_a_rerun_does_only_those(own):
    options = (
        "model=linear_svm",
        "calibrator=binned_sigmoid",
        "bins=1,10",
        "models.linear_svm.estimator.C=-1,2",
    )
    output, _, table = sweep(own, *options, fails=True)
    assert "3 of 4 jobs failed" in output
    assert "Training linear_svm failed: The 'C' parameter" in output
    assert "binned_sigmoid needs at least two" in output
    assert table["job"].to_list() == [3]
    (kept,) = own.root.glob(".evenodds/results/*")
    written = kept.stat().st_mtime_ns
    output, _, again = sweep(own, *options, fails=True)
    assert not trained_in(output)
    assert again.equals(table)
    assert kept.stat().st_mtime_ns == written


SHRUNK = """
class Shrunk:
    def __init__(self, share, unused=0):
        self.share = share

    def fit(self, scores, labels):
        self.rate = labels.mean()

    def predict(self, scores):
        return (1 - self.share) * scores + self.share * self.rate
"""


def add_calibrator(project):
    (project.root / "mine.py").write_text(SHRUNK)
    text = "# @package calibrators.shrunk\n_target_: mine.Shrunk\nshare: 0.1\n"
    (project.root / "conf/calibrator/shrunk.yaml").write_text(text)


def test_a_calibrator_of_ones_own_is_swept_and_never_stale(own):
    add_calibrator(own)
    options = (
        "model=logistic_regression",
        "calibrator=shrunk,platt",
        "calibrators.shrunk.share=0.1,0.9",
        "calibrators.shrunk.unused=1,2",
    )
    output, _, table = sweep(own, *options)
    verdicts = table["brier_vs_best_calibrators.shrunk.share_verdict"].to_list()
    assert verdicts == ["best"] * 2 + ["worse"] * 2 + ["no effect"] * 4
    assert "calibrators.shrunk.unused changes no prediction" in output
    own.edit("mine.py", "self.share = share", "self.share = 1 - share")
    again = sweep(own, *options)[2]
    assert again["brier"][:4].to_list() == pytest.approx(table["brier"][:4].reverse().to_list())


@pytest.mark.slow
def test_a_calibrator_of_ones_own_in_the_pipeline(own):
    add_calibrator(own)
    own.run("dvc", "exp", "run", "-S", "calibrator=[shrunk,uncalibrated]")
    predict = ["evenodds", "predict", "data/example.csv", "--model", "linear_svm"]
    predict += ["--method", "shrunk", "-o", "out.csv", "--force"]
    own.run(*predict)
    before = own.json("reports/metrics.json")["linear_svm"]["shrunk"]["brier"]
    own.edit("mine.py", "self.share = share", "self.share = 1.0")
    assert "stale" in own.run(*predict, fails=True)
    assert "out of date in: code" in own.run("evenodds", "check", fails=True)
    stages, trained = own.repro()
    assert ("calibrate" in stages, trained) == (True, set())
    assert own.json("reports/metrics.json")["linear_svm"]["shrunk"]["brier"] > before
    own.run(*predict)
    assert pl.read_csv(own.root / "out.csv")[:, -1].std() < 1e-9


def test_a_dry_run_and_hydras_views_write_nothing(own):
    options = ("evenodds", "sweep", "model=linear_svm", "seed=0,7,8", "bins=4,5")
    assert "6 jobs with 3 models: 2 to train (linear_svm x2)." in own.run(*options, "--dry-run")
    assert "bins: 4" in own.run(*options, "-m", "--cfg", "job")
    assert "model/linear_svm" in own.run(*options, "--info", "defaults")
    assert not (own.root / "sweeps").exists()
    assert own.run("git", "status", "--short") == ""


def test_a_misspelt_override_is_named(own):
    assert "binz" in own.run("evenodds", "sweep", "binz=5,10", fails=True)


def test_hydras_own_folder_glob_and_deletion(own):
    options = (
        "model=glob(l*,exclude=lightgbm)",
        "models.linear_svm.estimator.C=1.0",
        "~calibration_rows",
    )
    for bins in ("4,5,6", "7"):  # the second must not count what the first left in the folder
        own.run(
            "evenodds",
            "sweep",
            *options,
            "hydra.sweep.dir=my sweep",
            f"bins={bins}",
            "calibrator=platt",
        )
    table = pl.read_csv(own.root / "my sweep/results.csv")
    assert table["model"].to_list() == ["linear_svm", "logistic_regression"]


@pytest.mark.slow
def test_parallel_h2o_jobs_do_not_collide(project):
    output, _, table = sweep(
        project, "model=h2o_naive_bayes", "calibrator=platt", "balance.limit=300", "seed=1,2"
    )
    assert output.count("Trained") == 2
    assert table["auc"].min() > 0.6
    assert not project.processes()


def test_a_real_local_ray_gives_the_pipelines_numbers(own):
    ray = ("hydra/launcher=ray",)
    _, _, table = sweep(own, "model=linear_svm", "calibrator=platt", "seed=0,3", *ray)
    assert (
        table["brier"][0]
        == own.json("reports/metrics.json")["linear_svm"]["platt"]["brier"]
        != table["brier"][1]
    )


@pytest.mark.slow
def test_the_queue_and_exp_show(own):
    own.run("dvc", "exp", "run", "--queue", "-S", "bins=4,6")
    own.run("dvc", "exp", "run", "--run-all")
    shown = pl.read_csv(own.run("dvc", "exp", "show", "--csv").encode())
    experiments = shown.filter(pl.col("bins").is_in([4, 6]))
    assert experiments["linear_svm.ece"].drop_nulls().n_unique() == 2
