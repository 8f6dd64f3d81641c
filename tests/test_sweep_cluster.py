"""A sweep on two Ray nodes, which listen on loopback and report to nobody."""

import ipaddress
import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from unittest import mock

import polars as pl
import psutil
import pytest
from projects import wait_until

from evenodds._core import kill_descendants
from evenodds.pipeline.sweep.local_ray import keeping_ray_local
from evenodds.pipeline.sweep.session import kill_session

GRID = ("model=logistic_regression", "calibrator=[platt,histogram]", "seed=1,2,3,4", "bins=5,10")
NODES = """
import signal
from ray.cluster_utils import Cluster

cluster, options = Cluster(), {"node_ip_address": "127.0.0.1", "object_store_memory": 80_000_000}
nodes = [cluster.add_node(include_dashboard=False, **options), cluster.add_node(**options)]
raylets = [node.all_processes["raylet"][0].process.pid for node in nodes]
print("ready", cluster.address, *raylets, flush=True)
signal.pause()
"""


@pytest.fixture
def cluster(own, tmp_path):
    """The address, the process that holds the cluster, and each node's raylet."""
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, own.env, clear=True))
        stack.enter_context(keeping_ray_local())
        # A short path, for Ray's sockets.
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
        own.env = dict(os.environ) | token | {"RAY_TMPDIR": folder}
        assert "loopback" in own.env["PYTHONPATH"]  # the guard, which every process inherits
        log = tmp_path / "cluster.log"
        holder = subprocess.Popen(
            [sys.executable, "-c", NODES],
            env=own.env,
            stdout=stack.enter_context(log.open("w")),
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        stack.callback(holder.wait)
        stack.callback(kill_session, holder.pid)
        stack.callback(kill_descendants, holder.pid)
        wait_until(lambda: holder.poll() is not None or "ready 127.0.0.1" in log.read_text(), 300)
        assert holder.poll() is None, log.read_text()
        address, *raylets = re.search("ready (127.*)", log.read_text())[1].split()
        yield address, *(psutil.Process(int(pid)) for pid in (holder.pid, *raylets))


def worker_in_training(raylet):
    """The Ray worker of that node whose batch is training a model."""

    def find():
        time.sleep(0.2)
        for process in raylet.children(recursive=True):
            with suppress(psutil.Error):
                if "training.worker" in " ".join(process.cmdline()):
                    return process.parent()
        return None

    return wait_until(find, seconds=300)


def addresses_listened_on(holder):
    family = {process.pid for process in holder.children(recursive=True)}
    found = (each for each in psutil.net_connections() if each.pid in family)
    return [ipaddress.ip_address(each.laddr.ip) for each in found if each.status == "LISTEN"]


@pytest.mark.slow
def test_a_sweep_survives_a_killed_worker_and_a_lost_node(own, cluster, tmp_path):
    address, holder, head, second = cluster
    ray = ("hydra/launcher=ray", f"hydra.launcher.ray.init.address='{address}'")
    sweep = own.start("evenodds", "sweep", *GRID, *ray, "hydra.sweep.dir=on_ray")
    try:
        worker_in_training(head).kill()
        worker_in_training(second)
        listening = addresses_listened_on(holder)
        kill_descendants(second.pid)
        second.kill()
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
    assert len(on_ray) == 16
    assert on_ray.equals(here)
