"""dvc.yaml and conf/, checked without running a stage."""

import ast
import shutil
from contextlib import chdir

import pytest
import yaml
from projects import ROOT

from evenodds import METHODS, EvenoddsError
from evenodds.pipeline import fingerprints
from evenodds.pipeline.composing import checked, composed
from evenodds.pipeline.fingerprints import LIBRARIES, TRAINING_CODE
from evenodds.pipeline.results.provenance import naive_bayes_inputs, seeds_inputs
from evenodds.pipeline.training.trainer import trainings_at_once
from evenodds.stages import compose

STAGES = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"]


def imported(*modules):
    """Every file of ours that the modules can import, at the top or inside a function."""
    files, waiting = set(), list(modules)
    while waiting:
        module = waiting.pop()
        path = ROOT / "src" / module.replace(".", "/")
        file = next(
            (f for f in (path / "__init__.py", path.with_suffix(".py")) if f.exists()), None
        )
        if module.startswith("evenodds") and file and file not in files:
            files.add(file)
            waiting.append(module.rpartition(".")[0])
            body = [
                n
                for n in ast.parse(file.read_text()).body
                if not ast.unparse(n).startswith("if TYPE_CHECKING")
            ]
            for node in ast.walk(ast.Module(body)):
                if isinstance(node, ast.ImportFrom):
                    waiting += [node.module, *(f"{node.module}.{name.name}" for name in node.names)]
    return files


def uncovered(files, paths):
    return {str(f.relative_to(ROOT)) for f in files if not any(f.is_relative_to(p) for p in paths)}


@pytest.mark.parametrize("stage", sorted(STAGES.keys() - {"compose", "train"}))
def test_a_stage_depends_on_all_code_that_it_imports(stage):
    files = imported("evenodds.stages.__main__", f"evenodds.stages.{stage}")
    assert not uncovered(files, [ROOT / dep for dep in STAGES[stage]["deps"]])


@pytest.mark.parametrize("library", LIBRARIES)
def test_training_depends_on_all_code_that_it_imports(library):
    worker = imported("evenodds.training.worker", f"evenodds.models._{library}.adapter")
    deps = [ROOT / dep.replace("${item.library}", library) for dep in STAGES["train"]["do"]["deps"]]
    assert not uncovered(
        worker | imported("evenodds.stages.__main__", "evenodds.stages.train"), deps
    )
    # The store's key leaves out only files that compute nothing.
    keyed = [ROOT / "src/evenodds" / part for part in (*TRAINING_CODE, f"models/_{library}")]
    plumbing = {name.rpartition("/")[2] for name in uncovered(worker, keyed)}
    assert plumbing == {
        "__init__.py",
        "_errors.py",
        "_exits.py",
        "_files.py",
        "_processes.py",
        "parquet.py",
        "worker.py",
    }


@pytest.fixture
def conf(tmp_path):
    shutil.copytree(ROOT / "conf", tmp_path / "conf")
    with chdir(tmp_path):
        yield tmp_path / "conf"


@pytest.mark.parametrize("group", ["experiment", "dataset", "model"])
def test_every_config_file_is_valid(conf, group):
    for file in (conf / group).glob("*.yaml"):
        settings = checked(composed([f"{group}={file.stem}"]))
        assert group != "model" or list(settings.models) == [file.stem]


def test_the_study_uses_every_method_and_fast_changes_only_the_epochs(conf):
    study, fast = composed([]), composed(["experiment=fast"])
    assert set(study["calibrators"]) == set(METHODS)
    fast["models"]["h2o_deep_learning"]["estimator"]["epochs"] = 10
    assert fast | {"preset": "study", "h2o_epochs": 10} == study


def test_claims_are_judged_only_on_the_studies_own_data(conf):
    def study(*overrides):
        return checked(composed(list(overrides))).study

    assert (study(), study("experiment=synthetic")) == ("mnist", "synthetic")
    assert study("dataset.positive=[1]") is None
    assert study("dataset=fashion_mnist", "dataset.positive=[0,2,4,6,8]") is None
    assert study("experiment=synthetic", "dataset.arguments.n_samples=500") is None


@pytest.mark.parametrize(
    ("override", "named"),
    [
        ("+binz=5", "binz is not a setting"),
        ("binz=5", "binz"),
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
        compose.run()
    assert [file.name for file in conf.parent.iterdir()] == ["conf"]


def test_a_copied_model_file_must_be_renamed_inside_too(conf):
    shutil.copy(conf / "model/svc.yaml", conf / "model/mine.yaml")
    with pytest.raises(EvenoddsError, match="# @package models.mine"):
        composed([])


def test_a_document_marker_above_the_package_line_is_named(conf):
    file = conf / "dataset/mnist.yaml"
    file.write_text(f"---\n{file.read_text()}")
    with pytest.raises(EvenoddsError, match="first line of conf/dataset/mnist.yaml"):
        composed([])


def test_a_side_study_is_outdated_by_the_code_and_settings_that_it_depends_on(conf, monkeypatch):
    shutil.copytree(fingerprints.PACKAGE, conf.parent / "package")
    monkeypatch.setattr(fingerprints, "PACKAGE", conf.parent / "package")

    def digests(*overrides, edit=None):
        if edit:
            with (fingerprints.PACKAGE / edit).open("a") as file:
                file.write("# edited\n")
        fingerprints.code_digest.cache_clear()
        settings = checked(composed(list(overrides)))
        found = seeds_inputs(settings), naive_bayes_inputs(settings)
        fingerprints.code_digest.cache_clear()
        return found

    def outdated(*overrides, edit=None):
        return [a != b for a, b in zip(digests(), digests(*overrides, edit=edit), strict=True)]

    assert outdated("seed=3", edit="reporting/canvas.py") == [False, False]
    assert outdated("bins=5") == outdated(edit="calibration/_auto.py") == [True, False]
    assert outdated("split.valid=0.2") == outdated(edit="models/_h2o/frames.py") == [True, True]


@pytest.mark.parametrize("count", ["0", "two"])
def test_a_bad_number_of_jobs_is_named(monkeypatch, count):
    monkeypatch.setenv("EVENODDS_JOBS", count)
    with pytest.raises(EvenoddsError, match=f"EVENODDS_JOBS is '{count}'"):
        trainings_at_once()
