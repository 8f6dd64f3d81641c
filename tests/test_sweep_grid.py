import pytest

from evenodds._core import EvenoddsError
from evenodds.cli._parser import parse
from evenodds.pipeline.composing import compose_values
from evenodds.pipeline.sweep.grid import complete_overrides, expand
from evenodds.pipeline.sweep.plan import list_training, plan_jobs

FEW = ["model=naive_bayes", "calibrator=[platt,histogram]"]


def points_of(*overrides):
    return expand(complete_overrides([*FEW, *overrides])).points


@pytest.mark.parametrize(
    "overrides",
    [
        ["standardise=true,false", "dataset.title='a, b',null,1e3,'${strategy}'"],
        ["models.naive_bayes.estimator.var_smoothing=1e-9,0.1", "++a.b=1"],
        ["split.valid=0.2,0.3", "split={valid:0.4}", "dataset.positive=[1,2],[3]"],
        ["model=glob(l*,exclude=lightgbm)", "seed=range(2)"],
    ],
)
def test_each_job_has_the_settings_that_hydra_composes(conf, overrides):
    points = points_of(*overrides)
    assert len(points) > 1
    for point in (points[0], points[-1], points[len(points) // 2]):
        assert repr(point.values) == repr(compose_values(point.overrides))


def test_evaluation_keeps_the_bins_of_conf_unless_told_otherwise(conf):
    def bins_of(*overrides):
        return [job.settings.binning() for job in plan_jobs(points_of(*overrides)).jobs]

    assert set(bins_of("bins=5,20", "strategy=quantile,uniform")) == {(10, "uniform")}
    assert bins_of("bins=5", "seed=0,1") == [(5, "uniform")] * 2
    assert bins_of("bins=5,20", "evaluation_bins=null") == [(5, "uniform"), (20, "uniform")]


def test_work_that_a_setting_cannot_change_is_planned_once(conf):
    plan = plan_jobs(points_of("bins=4,5,6", "seed=0,1", "draws=100,200", "shift.rotation=0,9"))
    assert len(plan.jobs) == 24
    assert len(plan.task_keys()) == 2 * 2 * (1 + 3)
    count, untrained = list_training(plan)
    assert (count, list(untrained.values())) == (2, ["naive_bayes"] * 2)


def test_a_grid_and_folders_from_hydras_own_settings(conf):
    with (conf / "config.yaml").open("a") as file:
        file.write("hydra:\n  sweeper:\n    params:\n      seed: 1,2\n      bins: 7,8\n")
    points = points_of("bins=3", "hydra.sweep.subdir=s${seed}_${hydra.job.num}")
    assert [(each.subfolder, each.values["bins"]) for each in points] == [("s1_0", 3), ("s2_1", 3)]


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        (["binz=1,2"], "no setting 'binz'. Did you mean 'bins'"),
        (["modle=svc,lightgbm"], "Did you mean 'model'"),
        (["shift.rotate=0,15"], "Did you mean 'shift.rotation'"),
        (["spilt.calib=0.1,0.2"], "Did you mean 'split'"),
        (["bins=5,", "10"], "without spaces"),
        (["bins=range(1,99999999)"], "over 10,000 jobs"),
        (["bins=interval(1,9)"], "cannot be swept"),
        (["model=glob(zz*)"], "has no values"),
        (["bins=1,,2"], "Correct conf/ or the override"),
        (["seed=1,2", "hydra.sweep.subdir=x"], "one folder"),
    ],
)
def test_a_wrong_grid_is_refused(conf, overrides, words):
    with pytest.raises(EvenoddsError, match=words):
        points_of(*overrides)


def test_options_may_stand_between_overrides_and_the_help_lists_the_groups(conf, capsys):
    assert parse(["sweep", "bins=1,2", "-m", "seed=3"]).overrides == ["bins=1,2", "seed=3"]
    (conf / "calibrator/mine.yaml").touch()
    with pytest.raises(SystemExit):
        parse(["sweep", "--help"])
    words = " ".join(capsys.readouterr().out.split())
    assert "isotonic, mine, platt" in words
    assert "experiment: fast," in words
