"""A Ray that a sweep starts itself stays on this machine."""

import os
import site
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def keeping_ray_local() -> Iterator[None]:
    """Set up this process for the Ray that it will start. Jobs must restore HOME themselves."""
    # Even with its usage statistics off, Ray asks each cloud's metadata service where it runs,
    # unless its home folder describes a cluster.
    with tempfile.TemporaryDirectory(prefix="evenodds-ray-", ignore_cleanup_errors=True) as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
        os.environ.update(PYTHONUSERBASE=site.getuserbase(), HOME=home)
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # listen on loopback, on any system
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        # A head that `ray.init` did not start would still report that the statistics are off.
        os.environ["RAY_USAGE_STATS_REPORT_URL"] = ""
        yield
