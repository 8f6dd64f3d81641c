"""What the key of a trained model does and does not depend on."""

import json
import os
import shutil
import subprocess
import sys
from importlib import metadata

import pytest
from projects import ROOT, Project

from evenodds.pipeline import check_settings, compose_values, jobs_of, provenance_of
from evenodds.pipeline.code import reachable
from evenodds.pipeline.sources import read_source

SAMPLE = '''"""A module."""
def area(side, unit="m"):
    """A function."""
    return f"{side**2:>{8}.2f} {unit!r}" if side else None  # a comment
'''
KEY = """
from evenodds.pipeline import Job, check_settings, compose_values
settings = check_settings(compose_values([]))
print(Job("", {"library": "sklearn", "estimator": {"_target_": "mine.build"}}, settings).key)
"""


def digest_of(tmp_path, text):
    (file := tmp_path / f"{abs(hash(text))}.py").write_text(text, newline="")
    return read_source(file).digest


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("a comment", "another", False),
        ('"""A function."""', '"""Reworded,\n    at length."""', False),
        ('"""A module."""\n', "", False),
        ("\n", "\r\n", False),
        ('side, unit="m"', "\n    side,\n    unit='m',\n", False),
        ("**2", "**2.0", True),
        ("else None", "else 0", True),
        ("else None", "else ''", True),
        ("else None", "else 'None'", True),
        ("!r", "", True),
        ("side", "edge", True),
    ],
)
def test_only_code_counts(tmp_path, old, new, matters):
    assert old in SAMPLE
    assert (digest_of(tmp_path, SAMPLE) != digest_of(tmp_path, SAMPLE.replace(old, new))) == matters


def test_the_digest_is_the_same_on_each_version_of_python(tmp_path):
    """Found alike on 3.11, 3.12 and 3.13."""
    assert digest_of(tmp_path, SAMPLE)[:12] == "5ff005286a13"


def test_what_the_store_remembers_of_code_never_changes_a_key(tmp_path):
    study = Project(tmp_path)
    shutil.copytree(ROOT / "conf", tmp_path / "conf")
    (module := tmp_path / "mine.py").write_text("depth = 1")
    first = study.run(sys.executable, "-c", KEY)
    (remembered,) = tmp_path.glob(".evenodds/sources/*")
    written = remembered.stat().st_mtime_ns
    assert study.run(sys.executable, "-c", KEY) == first
    assert remembered.stat().st_mtime_ns == written
    remembered.write_text(remembered.read_text()[:100])
    assert study.run(sys.executable, "-c", KEY) == first

    before = module.stat()
    module.write_text("depth = 2")  # as long as before, and as old
    os.utime(module, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (second := study.run(sys.executable, "-c", KEY)) != first
    study.env["EVENODDS_STORE"] = str(module / "not a folder")
    assert study.run(sys.executable, "-c", KEY) == second


@pytest.mark.parametrize("library", ["sklearn", "h2o", "keras"])
def test_training_loads_no_module_outside_its_key(library):
    roots = ["evenodds.pipeline.training.trainer", f"evenodds.models._{library}.adapter"]
    code = f"import sys, json, evenodds.pipeline.training.fitting, {', '.join(roots)}\n"
    code += "print(json.dumps([*sys.modules]))"
    loaded = json.loads(
        subprocess.check_output([sys.executable, "-c", code], stderr=subprocess.DEVNULL)
    )
    keyed = set(reachable(*roots))
    assert {name for name in loaded if name.startswith("evenodds")} <= keyed
    assert not any(name.startswith(("evenodds.calibration", "evenodds.metrics")) for name in keyed)


def test_settings_that_change_no_prediction_keep_the_key(conf):
    def keys(*overrides):
        return [job.key for job in jobs_of(check_settings(compose_values(overrides)))]

    assert keys() == keys("bins=3", "dataset.title=x", "models.keras_mlp.title=x", "draws=50")
    for override in ("seed=1", "split.valid=0.2", "dataset.positive=[1]", "balance.limit=900"):
        assert not set(keys()) & set(keys(override))


def test_another_java_changes_the_keys_of_h2o_alone(conf, monkeypatch):
    def keys(release):
        (conf / "release").write_text(release)
        return {job.key: job.name for job in jobs_of(check_settings(compose_values([])))}

    monkeypatch.setenv("H2O_JAVA_HOME", str(conf))
    old, new = keys("JAVA_VERSION=17"), keys("JAVA_VERSION=21")
    assert {old[key] for key in old.keys() - new} == {"h2o_naive_bayes", "h2o_deep_learning"}


def test_a_models_library_is_in_its_key_and_its_provenance(conf):
    versions = provenance_of(check_settings(compose_values(["model=lightgbm"]))).versions
    assert versions["lightgbm"] == metadata.version("lightgbm")


def test_the_key_follows_all_that_a_users_module_imports(tmp_path):
    study, site = Project(tmp_path / "study"), tmp_path / "site-packages"
    shutil.copytree(ROOT / "conf", study.root / "conf")
    study.env["PYTHONPATH"] = os.pathsep.join(
        [str(site), str(tmp_path / "checkout"), study.env["PYTHONPATH"]]
    )
    seen = set()

    def is_new(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        key, count = study.run(sys.executable, "-c", KEY), len(seen)
        seen.add(key)
        return len(seen) > count

    def record(name, version, more=""):
        return (
            f"site-packages/{name}.dist-info/METADATA",
            f"Name: {name}\nVersion: {version}\n{more}",
        )

    assert is_new(
        "study/mine.py", "def build():\n    from helpers import depth\n    import boost\n"
    )
    assert is_new("study/helpers/depth.py", "import editable\n")
    assert is_new("checkout/editable.py", "DEPTH = 3\n")
    assert not is_new("checkout/editable.py", "DEPTH = 3  # of the tree\n")
    assert not is_new("study/unrelated.py", "DEPTH = 4\n")
    assert is_new("site-packages/boost/__init__.py", "")
    (site / "boost.dist-info").mkdir()
    (site / "boost.dist-info/top_level.txt").write_text("boost\n")
    assert is_new(*record("boost", 1, "Requires-Dist: under>=1\n"))
    assert is_new(*record("under", 2))
    assert is_new("study/mine.py", "import importlib\nimportlib.import_module('unrelated')\n")
    assert is_new("study/unrelated.py", "DEPTH = 5\n")
