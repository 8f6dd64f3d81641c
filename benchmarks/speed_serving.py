"""A fitted calibrator where it is served: on one row, in a database and in onnxruntime."""

import timeit

import duckdb
import numpy as np
import onnxruntime
from scipy.special import expit
from sklearn.isotonic import IsotonicRegression

import evenodds
from evenodds._render import TextTable

FITTED_ROWS, SERVED_ROWS, CALLS = 10_000, 1_000_000, 500


def sample(rows):
    rng = np.random.default_rng(rows)
    z = rng.normal(0, 1.5, rows)
    return expit(1.8 * z + 0.3), rng.random(rows) < expit(z)


def microseconds(predict, row):
    predict(row)
    return min(timeit.repeat(lambda: predict(row), number=CALLS, repeat=5)) / CALLS * 1e6


def one_row(calibrators, peer):
    row = np.array([0.3])
    theirs = microseconds(peer.predict, row)
    lines = [["scikit-learn's isotonic", "", f"{theirs:.1f}", "1"]]
    for name, calibrator in calibrators.items():
        scalar, array = (microseconds(calibrator.predict, each) for each in (0.3, row))
        lines.append([name, f"{scalar:.1f}", f"{array:.1f}", f"{array / theirs:.2f}"])
    return TextTable(["one row, µs", "a float", "an array", "share of scikit-learn's"], lines)


def many_rows(calibrators, peer):
    scores = sample(SERVED_ROWS)[0]
    database = duckdb.connect()
    database.register("frame", {"p": scores})
    database.execute("CREATE TABLE t AS SELECT * FROM frame")

    def milliseconds(job, *arguments):
        job(*arguments)
        return f"{1000 * min(timeit.repeat(lambda: job(*arguments), number=1, repeat=3)):.0f}"

    lines = [["scikit-learn's isotonic", milliseconds(peer.predict, scores), "", ""]]
    for name in ("auto", "platt", "isotonic"):
        calibrator = calibrators[name]
        session = onnxruntime.InferenceSession(calibrator.to_onnx().SerializeToString())
        jobs = [
            (calibrator.predict, scores),
            (database.execute, f"SELECT SUM({calibrator.to_sql('p')}) FROM t"),
            (session.run, None, {"scores": scores}),
        ]
        lines.append([name, *(milliseconds(*job) for job in jobs)])
    return TextTable([f"{SERVED_ROWS:,} rows, ms", "predict", "DuckDB", "onnxruntime"], lines)


def serving():
    p, y = sample(FITTED_ROWS)
    calibrators = {name: evenodds.Calibrator(name).fit(p, y) for name in evenodds.METHODS}
    peer = IsotonicRegression(out_of_bounds="clip").fit(p, y)
    yield one_row(calibrators, peer)
    yield many_rows(calibrators, peer)
