"""A sweep on two Ray nodes, which listen on loopback and report to nobody."""

import ipaddress
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

import polars as pl
import psutil
import pytest
from projects import wait_until

from evenodds.pipeline.sweep.local_ray import keeping_ray_local
from evenodds.pipeline.sweep.session import kill_session

GRID = ("model=random_forest", "calibrator=[platt,histogram]", "seed=1,2,3,4,5", "bins=5,10")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def members(node):
    found = []
    for process in psutil.process_iter():
        with suppress(OSError):
            found += [process] if os.getsid(process.pid) == node.pid else []
    return found


@pytest.fixture
def cluster(own, tmp_path):
    """The address and both nodes. They inherit the guard of tests/loopback from `own.env`."""
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, own.env, clear=True))
        stack.enter_context(keeping_ray_local())
        own.env = dict(os.environ)
        assert "loopback" in own.env["PYTHONPATH"]
        # A short path, for Ray's sockets.
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        port = free_port()

        def start(name, *options):
            command = [Path(sys.executable).with_name("ray"), "start", "--block", *options]
            command += ["--node-ip-address=127.0.0.1", "--disable-usage-stats", "--num-cpus=1"]
            command += ["--object-store-memory=80000000", "--dashboard-agent-listen-port=0"]
            command += ["--min-worker-port=0", "--max-worker-port=0"]
            log = tmp_path / f"{name}.log"
            node = subprocess.Popen(
                command,
                env=own.env | {"PYTHONUNBUFFERED": "1"},
                stdout=stack.enter_context(log.open("w")),
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            stack.callback(node.wait)
            stack.callback(kill_session, node.pid)
            wait_until(lambda: node.poll() is not None or "runtime started" in log.read_text())
            assert node.poll() is None, log.read_text()
            return node

        head = ("--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={folder}")
        address = f"127.0.0.1:{port}"
        yield address, start("head", *head), start("second", f"--address={address}")


def worker_in_training(node):
    """The Ray worker of that node whose batch is training a model."""

    def find():
        for process in members(node):
            with suppress(psutil.Error):
                if any("training.worker" in " ".join(c.cmdline()) for c in process.children()):
                    return process
        return None

    return wait_until(find, seconds=300)


@pytest.mark.slow
def test_a_sweep_survives_a_killed_worker_and_a_lost_node(own, cluster, tmp_path):
    address, head, second = cluster
    ray = ("hydra/launcher=ray", f"hydra.launcher.ray.init.address='{address}'")
    sweep = own.start("evenodds", "sweep", *GRID, *ray, "hydra.sweep.dir=on_ray")
    try:
        worker_in_training(head).kill()
        worker_in_training(second)
        listening = [
            ipaddress.ip_address(each.laddr.ip)
            for each in psutil.net_connections()
            if each.status == "LISTEN"
            and each.pid in {p.pid for p in members(head) + members(second)}
        ]
        kill_session(second.pid)
        output = sweep.communicate(timeout=600)[0]
    finally:
        sweep.kill()
    assert sweep.returncode == 0, output
    assert listening
    assert all((getattr(each, "ipv4_mapped", None) or each).is_loopback for each in listening)
    assert not list(own.root.glob(".evenodds/models/*partial*"))

    own.env["EVENODDS_STORE"] = str(tmp_path / "another store")
    own.run("evenodds", "sweep", *GRID, "hydra.sweep.dir=here")
    on_ray, here = (pl.read_csv(own.root / name / "results.csv") for name in ("on_ray", "here"))
    assert len(on_ray) == 20
    assert on_ray.equals(here)
