"""A Ray that a sweep starts itself stays on this machine."""

import os
import site
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib


@contextmanager
def keeping_ray_local(overrides: list[str]) -> Iterator[None]:
    """Set up this process for the Ray that it may start. Jobs must restore HOME themselves."""
    has_cluster = "RAY_ADDRESS" in os.environ or any("init.address=" in each for each in overrides)
    if "hydra/launcher=ray" not in overrides or has_cluster:
        yield
        return
    # Even with its usage statistics off, Ray asks each cloud's metadata service where it runs,
    # unless its home folder describes a cluster.
    with tempfile.TemporaryDirectory(prefix="evenodds-ray-", ignore_cleanup_errors=True) as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
        kept = {"PYTHONUSERBASE": site.getuserbase(), "MPLCONFIGDIR": matplotlib.get_cachedir()}
        os.environ.update(kept, HOME=home)
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # listen on loopback, on any system
        yield
