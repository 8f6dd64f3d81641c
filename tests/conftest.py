import os
import runpy
import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from projects import ROOT, Project
from scipy.special import expit

os.environ.setdefault("MPLBACKEND", "agg")

GUARD = Path(__file__).with_name("loopback")
LOG = runpy.run_path(str(GUARD / "sitecustomize.py"))["LOG"]
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(GUARD), os.environ.get("PYTHONPATH")]))


@pytest.fixture(autouse=True)
def beyond_loopback(tmp_path_factory, monkeypatch):
    """The log of attempts to reach another host, of which a test must make none."""
    log = tmp_path_factory.getbasetemp() / "beyond loopback"
    monkeypatch.setenv(LOG, str(log))
    yield log
    if log.exists():
        attempts = log.read_text()
        log.unlink()
        pytest.fail(f"The test tried to leave loopback:\n{attempts}")


def simulate(rows=2000, seed=0, stretch=1.8, shift=0.3):
    """Scores whose log-odds are the true ones, stretched and shifted; and the labels."""
    rng = np.random.default_rng(seed)
    truth = rng.normal(0, 1.5, rows)
    return expit(stretch * truth + shift), (rng.random(rows) < expit(truth)).astype(int)


@pytest.fixture
def reference_data():
    if not (folder := os.environ.get("EVENODDS_REFERENCE_DATA")):
        pytest.skip("EVENODDS_REFERENCE_DATA does not name the folder of published forecasts")
    return Path(folder)


@pytest.fixture
def conf(tmp_path):
    """A working folder that holds only conf/."""
    shutil.copytree(ROOT / "conf", tmp_path / "conf")
    with chdir(tmp_path):
        yield tmp_path / "conf"


def once(name, factory, build):
    """A project that is built once for the whole run, however many workers it has."""
    base = factory.getbasetemp()
    root = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with FileLock(root.with_suffix(".lock")):
        if not root.with_suffix(".done").exists():
            build(root)
            root.with_suffix(".done").touch()
    return Project(root)


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """The smoke preset, run and committed. Tests that change it take `project`, a copy."""

    def build(root):
        project = Project.from_source(root)
        root.with_suffix(".log").write_text(project.run("dvc", "repro"))
        project.commit()

    return once("smoke study", tmp_path_factory, build)


@pytest.fixture
def project(smoke, tmp_path):
    return smoke.copy(tmp_path / "a study")


@pytest.fixture(scope="session")
def initial(tmp_path_factory):
    """What `evenodds init` makes, run and committed. Tests that change it take `own`, a copy."""

    def build(root):
        Project(root.parent).run("evenodds", "init", root)
        project = Project(root)
        project.edit("conf/config.yaml", "draws: 1000", "draws: 300")
        project.repro()
        project.commit()

    return once("own study", tmp_path_factory, build)


@pytest.fixture
def own(initial, tmp_path):
    return initial.copy(tmp_path / "my study")
