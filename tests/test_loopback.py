"""The guard that keeps tests on loopback. These raise its events by hand, and open no socket."""

import sys

import pytest
from projects import Project


def test_the_guard_refuses_other_hosts_here_and_in_child_processes(tmp_path, beyond_loopback):
    sys.audit("socket.getaddrinfo", "127.0.0.1", 80, 0, 0, 0)
    with pytest.raises(OSError, match="stay on loopback"):
        sys.audit("socket.getaddrinfo", "elsewhere.invalid", 80, 0, 0, 0)
    code = (
        "import sys\ntry: sys.audit('socket.sendto', None, ('child.invalid', 80))\n"
        "except OSError as error: print(error)"
    )
    assert "stay on loopback" in Project(tmp_path).run(sys.executable, "-c", code)
    assert beyond_loopback.read_text().count(".invalid") == 2
    beyond_loopback.unlink()
