"""Fitting several classes, beside scikit-learn and probmetrics in one process.

Run `make benchmark-classes` on an idle machine. Every fit starts from the same probabilities, and
ours include the checks of the input. With the argument `cpu`, times are processor times.
"""

import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from classes_accuracy import PEERS
from scipy.special import softmax

import evenodds
from evenodds._render import TextTable, to_markdown

SHAPES = ((200, 10), (4700, 10), (50_000, 10), (4000, 100))
LARGEST = (25_000, 1000)
RIVALS = {
    "temperature": ("scikit-learn temperature", "probmetrics temperature"),
    "vector": ("probmetrics vector",),
    "matrix": ("probmetrics matrix",),
    "auto": ("probmetrics matrix",),
}
clock = time.process_time if "cpu" in sys.argv else time.perf_counter


def sample(rows, classes):
    """An overconfident model that favours some classes, and is right about four times in five."""
    rng = np.random.default_rng(rows)
    labels = rng.integers(classes, size=rows)
    logits = rng.normal(size=(rows, classes))
    logits[np.arange(rows), labels] += 1.6 + 0.4 * np.log(classes)
    return softmax(5 * logits + rng.normal(size=classes), axis=1), labels


def seconds(job, *arguments):
    """After a first run to warm up, the best of up to 20, or of as many as fit in a second."""
    job(*arguments)
    times = []
    while len(times) < 20 and sum(times) < 1:
        start = clock()
        job(*arguments)
        times.append(clock() - start)
    return min(times)


def fit(method, p, y):
    return evenodds.Calibrator(method).fit(p, y)


def side_by_side():
    rows = []
    for shape in SHAPES:
        data = sample(*shape)
        theirs = {name: seconds(job, *data) for name, job in PEERS.items()}
        for method, rivals in RIVALS.items():
            ours = seconds(partial(fit, method), *data)
            for rival in rivals:
                times = (f"{1000 * each:.1f}" for each in (ours, theirs[rival]))
                size = "{:,} x {}".format(*shape)
                rows.append([size, method, rival, *times, f"{theirs[rival] / ours:.1f}"])
    return TextTable(["rows x classes", "method", "peer", "ms", "peer's ms", "speed-up"], rows)


def largest():
    p, y = sample(*LARGEST)
    rows = []
    for method in RIVALS:
        tracemalloc.start()
        start = clock()
        fitted = fit(method, p, y)
        elapsed, peak = clock() - start, tracemalloc.get_traced_memory()[1] + p.nbytes
        tracemalloc.stop()
        with tempfile.TemporaryDirectory() as folder:
            fitted.save(path := Path(folder) / "calibrator.json")
            evenodds.Calibrator.load(path)
            size = path.stat().st_size
        rows.append([method, f"{elapsed:.1f}", f"{peak / 1e6:.0f}", f"{size / 1e6:.2f}"])
    title = "{:,} x {:,}".format(*LARGEST)
    return TextTable([title, "s", "peak MB, with the input", "saved MB"], rows)


if __name__ == "__main__":
    for part in (side_by_side, largest):
        print(to_markdown([part()]), flush=True)
