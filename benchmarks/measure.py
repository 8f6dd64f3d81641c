"""Wall time and peak memory of a command, with all the processes that it starts."""

import contextlib
import subprocess
import sys
import time

import psutil


def measure(command, interval=0.05, **options):
    """Run a command; return its seconds and the peak of its processes' summed resident MB."""
    start = time.perf_counter()
    process = psutil.Popen(command, **options)
    peak = 0
    while True:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        with contextlib.suppress(psutil.TimeoutExpired):
            if status := process.wait(interval):
                raise subprocess.CalledProcessError(status, command)
            return time.perf_counter() - start, peak / 1e6


if __name__ == "__main__":
    print("{:.1f} s, {:.0f} MB".format(*measure(sys.argv[1:], interval=0.25)))
