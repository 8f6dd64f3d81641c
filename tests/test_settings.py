"""dvc.yaml and conf/, checked without running a stage."""

import re
import shutil

import pytest
from projects import ROOT

from evenodds import METHODS, EvenoddsError
from evenodds.pipeline import MAIN, check_settings, compose_values
from evenodds.pipeline.training.trainer import trainings_at_once
from evenodds.stages import compose
from evenodds.studies import study_of


def test_the_pipeline_is_plain():
    text = (ROOT / "dvc.yaml").read_text()
    assert len(text.splitlines()) <= 100
    assert not re.search(r"\$\{|foreach|src/", text)


def test_the_engine_names_no_study():
    for package in ("_core", "calibration", "metrics", "models", "_tables", "_render", "pipeline"):
        for file in (ROOT / "src/evenodds" / package).rglob("*.py"):
            found = re.search(
                r"(?i)mnist|keras_mlp|random_forest|h2o_deep|\bclaims?\b", file.read_text()
            )
            assert not found, file


def test_a_package_reaches_another_only_through_its_init():
    for file in (ROOT / "src/evenodds").glob("*/**/*.py"):
        own = file.relative_to(ROOT / "src/evenodds").parts[0]
        text = re.sub(r"evenodds\.pipeline\.(sweep|compare) import", "", file.read_text())
        assert set(re.findall(r"from evenodds\.(\w+)\.", text)) <= {own}, file


def test_settings_may_be_variables_or_absent_or_for_a_model_that_is_not_chosen(conf):
    overrides = ["experiment=smoke", "model=svc", "standardise=false", "~calibration_rows"]
    settings = check_settings(compose_values(overrides))
    assert list(settings.models) == ["svc"]
    assert (settings.models["svc"].standardise, settings.calibration_rows) == (False, None)


@pytest.mark.parametrize("group", ["experiment", "dataset", "model"])
def test_every_config_file_is_valid(conf, group):
    for file in (conf / group).glob("*.yaml"):
        settings = check_settings(compose_values([f"{group}={file.stem}"]))
        assert group != "model" or list(settings.models) == [file.stem]


def test_the_study_uses_every_method_and_fast_changes_only_the_h2o_network(conf):
    study, fast = compose_values([]), compose_values(["experiment=fast"])
    assert set(study["calibrators"]) == set(METHODS)
    fast["models"]["h2o_deep_learning"]["estimator"]["epochs"] = 10
    del fast["models"]["h2o_deep_learning"]["estimator"]["sparse"]
    assert fast | {"preset": "study"} == study


def test_claims_are_judged_only_on_the_studies_own_data(conf):
    def study(*overrides):
        return type(study_of(check_settings(compose_values(list(overrides))))).__name__

    assert (study(), study("experiment=synthetic")) == ("Mnist", "Synthetic")
    assert study("dataset.positive=[1]") == "OwnStudy"
    assert study("dataset=fashion_mnist", "dataset.positive=[0,2,4,6,8]") == "OwnStudy"
    assert study("experiment=synthetic", "dataset.arguments.n_samples=500") == "OwnStudy"


@pytest.mark.parametrize(
    ("override", "named"),
    [
        ("+binz=5", "binz is not a setting"),
        ("binz=5", "binz"),
        ("study=mnst", "Did you mean 'mnist'"),
        ("bins=0", "bins is 0"),
        ("bins=true", "bins is True"),
        ("strategy=even", "strategy is 'even'"),
        ("split.valid=0.95", "no training rows"),
        ("calibrators.platt.method=plat", "Did you mean 'platt'"),
        ("model=randon_forest", "randon_forest"),
        ("+models.random_forest.libary=h2o", "models.random_forest.libary"),
        ("models.random_forest.estimator.n_estimators=-1", "n_estimators"),
        ("+models.h2o_naive_bayes.estimator.lapalce=1", "lapalce"),
        ("+models.keras_mlp.fit.epoch=1", "Did you mean 'epochs'"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_is_written(conf, monkeypatch, override, named):
    monkeypatch.setenv("EVENODDS_OVERRIDES", override)
    with pytest.raises(EvenoddsError, match=named):
        compose.run(MAIN)
    # The store may have remembered the digests of some code.
    assert {file.name for file in conf.parent.iterdir()} - {".evenodds"} == {"conf"}


def test_a_copied_model_file_must_be_renamed_inside_too(conf):
    shutil.copy(conf / "model/svc.yaml", conf / "model/mine.yaml")
    with pytest.raises(EvenoddsError, match="# @package models.mine"):
        compose_values([])


def test_a_document_marker_above_the_package_line_is_named(conf):
    file = conf / "dataset/mnist.yaml"
    file.write_text(f"---\n{file.read_text()}")
    with pytest.raises(EvenoddsError, match="first line of conf/dataset/mnist.yaml"):
        compose_values([])


@pytest.mark.parametrize("count", ["0", "two"])
def test_a_bad_number_of_jobs_is_named(monkeypatch, count):
    monkeypatch.setenv("EVENODDS_JOBS", count)
    with pytest.raises(EvenoddsError, match=f"EVENODDS_JOBS is '{count}'"):
        trainings_at_once()
