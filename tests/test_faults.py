"""Kill, truncate, fill the disk, crowd: the rerun must give the bytes of an undisturbed run."""

import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest
from projects import MODELS, trained_in, wait_until

slow = pytest.mark.slow
STAGES = [
    "compose",
    "fetch",
    "balance",
    "split",
    "calibrate",
    "evaluate",
    "explore",
    "figures",
    "report",
]
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]
HYDRA = "-m evenodds.pipeline.sweep"  # the process that runs a launcher


def assert_nothing_is_left(project):
    wait_until(lambda: not project.processes(), seconds=10)
    wait_until(lambda: not list(project.root.glob(".evenodds/models/*partial*")), seconds=10)


def cpu_seconds(process):
    """Of the process and its descendants, running or ended."""
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(each.cpu_times()[:4])
    return total


@slow
@pytest.mark.parametrize("ending", SIGNALS, ids=lambda s: s.name)
@pytest.mark.parametrize("stage", STAGES)
def test_a_killed_stage(project, stage, ending):
    before = project.results()
    # Midway is found by work done, which holds on a faster or a busier machine.
    start = cpu_seconds(psutil.Process())
    project.run("python", "-m", "evenodds.stages", stage)
    half = (cpu_seconds(psutil.Process()) - start) / 2
    dvc = project.start("dvc", "repro", "--force", "--single-item", stage)
    running = project.wait_for(f"evenodds.stages {stage}")
    wait_until(lambda: cpu_seconds(running) >= half)
    os.killpg(dvc.pid, ending)
    assert "Traceback" not in dvc.communicate()[0]
    assert dvc.returncode
    assert_nothing_is_left(project)
    assert not project.repro()[1]
    assert project.results() == before


@pytest.mark.parametrize(
    ("victim", "ending"),
    [
        ("dvc", signal.SIGTERM),
        pytest.param("h2o.jar", signal.SIGKILL, marks=slow),
        *(pytest.param("group", ending, marks=slow) for ending in SIGNALS),
        pytest.param("dvc", signal.SIGKILL, marks=slow),
        pytest.param("training.worker", signal.SIGKILL, marks=slow),
    ],
)
def test_killed_training(project, victim, ending):
    before = project.results()
    project.env["EVENODDS_JOBS"] = "1"
    dvc = project.start("dvc", "repro", "--force", "--single-item", "train")
    project.wait_for("h2o.jar")
    wait_until(lambda: list(project.root.glob(".evenodds/models/*partial*/*/address")))
    time.sleep(1)
    if victim == "group":
        os.killpg(dvc.pid, ending)
    else:
        (dvc if victim == "dvc" else project.wait_for(victim)).send_signal(ending)
    output = dvc.communicate()[0]
    assert dvc.returncode
    assert "Traceback" not in output
    assert victim != "h2o.jar" or "H2O's Java process ended with status -9" in output
    assert_nothing_is_left(project)
    project.repro()
    assert project.results() == before


def truncate(file):
    file.chmod(0o644)
    os.truncate(file, file.stat().st_size // 2)


@slow
@pytest.mark.parametrize(
    "name",
    [
        "fingerprints.json",
        "data/training.json",
        "data/dataset.parquet",
        "data/balanced.parquet",
        "data/split.parquet",
        "data/models/random_forest/model/model.joblib",
        "data/predictions/keras_mlp.parquet",
        "data/calibrated/keras_mlp/probabilities.parquet",
        "reports/draws.parquet",
        "reports/evaluation.json",
        "reports/metrics.json",
        "reports/explorations.json",
        "reports/curves/loss/keras_mlp.csv",
        "reports/figures/roc.png",
        "reports/report.html",
    ],
)
def test_a_truncated_file_is_restored(project, name):
    before = project.results()
    truncate(project.root / name)
    assert not project.repro()[1]
    assert project.results() == before


def test_a_truncated_entry_of_the_store_is_not_trusted(own):
    options = (
        "evenodds",
        "sweep",
        "model=linear_svm",
        "calibrator=platt",
        "seed=1",
        "hydra/launcher=basic",
    )
    first = own.run(*options)
    for file in [*own.root.glob(".evenodds/*/*/*.*"), *own.root.glob(".evenodds/results/*")]:
        if file.name != "manifest.json":
            truncate(file)
    second = own.run(*options)
    assert trained_in(second) == {"linear_svm"}
    assert re.findall("platt  .*", second) == re.findall("platt  .*", first) != []


@slow
@pytest.mark.parametrize("room_kb", [40, 600, 3000, 5000])
def test_a_full_disk(own, tmp_path, room_kb):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=200m", "none", disk], check=False
    ).returncode:
        pytest.skip("mounting a small file system needs root")
    try:
        before = own.results()
        small = own.copy(disk / "study")
        # DVC retries for ever if its own database is on the full disk.
        small.env["DVC_SITE_CACHE_DIR"] = own.env["DVC_SITE_CACHE_DIR"]
        for name in (
            ".evenodds",
            ".dvc/cache",
            "data/models",
            "data/predictions",
            "data/calibrated",
        ):
            shutil.rmtree(small.root / name)
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - 1000 * room_kb))
        assert re.search("(?i)space|disk", small.run("dvc", "repro", fails=True))
        assert_nothing_is_left(small)
        (disk / "filler").unlink()
        small.repro()
        assert small.results() == before
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


@slow
def test_two_sweeps_and_a_repro_at_once(project):
    before = project.results()
    for name in (".evenodds", ".dvc/cache", "data/models", "data/predictions"):
        shutil.rmtree(project.root / name)
    sweep = ("evenodds", "sweep", f"model={','.join(MODELS)}", "calibrator=platt")
    running = [project.start(*command) for command in (sweep, sweep, ("dvc", "repro"))]
    output = "".join(process.communicate()[0] for process in running)
    assert [process.returncode for process in running] == [0, 0, 0], output
    assert sorted(re.findall(r"Trained (\w+)", output)) == sorted(MODELS)
    assert project.results() == before
    first, second = project.results("sweeps/*/results.csv").values()
    assert first == second
    assert_nothing_is_left(project)


@pytest.mark.parametrize("victim", ["bin/evenodds", pytest.param(HYDRA, marks=slow)])
def test_a_killed_sweep_leaves_no_process(own, victim):
    launcher = ["hydra/launcher=joblib"] if victim == HYDRA else []
    sweep = own.start("evenodds", "sweep", "model=random_forest", "seed=1,2,3,4", *launcher)
    own.wait_for("training.worker")
    own.wait_for(victim).kill()
    sweep.communicate()
    assert sweep.returncode
    assert_nothing_is_left(own)


@slow
@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_run_talks_only_to_loopback(project, tmp_path):
    trace = (
        "strace",
        "-f",
        "--seccomp-bpf",
        "-qq",
        "-s0",
        "-e",
        "trace=connect,sendto,sendmsg,sendmmsg,bind",
    )
    assert trained_in(
        project.run(*trace, "-o", tmp_path / "calls", "dvc", "repro", "--force")
    ) == set(MODELS)
    calls = (tmp_path / "calls").read_text()

    def addresses(call):
        found = re.findall(call + r'\(.*(?:inet_addr\(|AF_INET6, )"([^"]+)"', calls)
        return {address.removeprefix("::ffff:") for address in found}

    assert addresses("connect") == {"127.0.0.1"}
    # On starting, H2O pings each of the machine's own addresses, which loopback carries too.
    own = {a.address.partition("%")[0] for each in psutil.net_if_addrs().values() for a in each}
    assert addresses(r"send\w+") <= own
