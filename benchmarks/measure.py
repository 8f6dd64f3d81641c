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


def best(commands, rounds=3, **options):
    """The least total seconds of some rounds, and that round's peak MB.

    The first round warms up the caches. Only one of over 20 s, which hides that, stands alone.
    """
    found = []
    while len(found) < rounds and sum(s for s, _ in found) < (20 if len(found) < 2 else 6):
        runs = [measure(each, 0.02, stdout=subprocess.DEVNULL, **options) for each in commands]
        found.append((sum(run[0] for run in runs), max(run[1] for run in runs)))
    return min(found)


if __name__ == "__main__":
    print("{:.1f} s, {:.0f} MB".format(*measure(sys.argv[1:], interval=0.25)))
