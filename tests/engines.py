"""Real databases and onnxruntime, as functions from a calibrator and scores to answers."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path

import duckdb
import numpy as np
import onnx
import onnxruntime
import psycopg
import pytest


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def fill(self, columns, kinds):
        """Make the table t, with these columns after i, which numbers the rows."""
        heads = [f"{quoted(name)} {kind}" for name, kind in zip(columns, kinds, strict=False)]
        self.connection.execute("DROP TABLE IF EXISTS t")
        self.connection.execute(f"CREATE TABLE t (i INTEGER, {', '.join(heads)})")
        values = [np.array(each, object).tolist() for each in columns.values()]
        values.insert(0, list(range(len(values[0]))))
        if self.dialect == "sqlite":
            marks = ", ".join("?" * len(values))
            self.connection.executemany(
                f"INSERT INTO t VALUES ({marks})", zip(*values, strict=True)
            )
        else:
            mark = "?" if self.dialect == "duckdb" else "%s"
            lists = [f"UNNEST({mark}::{kind}[])" for kind in ["INTEGER", *kinds[: len(columns)]]]
            self.connection.execute(f"INSERT INTO t SELECT {', '.join(lists)}", values)

    def select(self, expression):
        return [
            x
            for (x,) in self.connection.execute(f"SELECT {expression} FROM t ORDER BY i").fetchall()
        ]

    def __call__(self, calibrator, scores, by=None):
        columns = {"p": scores} if by is None else {"p": scores, "site": by}
        self.fill(columns, ["DOUBLE PRECISION", "TEXT"])
        expression = calibrator.to_sql("p", self.dialect, by=None if by is None else "site")
        return np.array(self.select(expression), float)


def run_onnx(calibrator, scores, by=None):
    onnx.checker.check_model(model := calibrator.to_onnx(), full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    inputs = {"scores": np.array(scores, float)}
    if by is not None:
        inputs["groups"] = np.array(["" if each is None else each for each in by], object)
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return session.run(["probabilities"], inputs)[0]


@contextmanager
def postgresql():
    """A server of our own, which listens only on a socket in its private folder."""
    found = [shutil.which("initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    if not (initdb := next(filter(None, found), None)):
        pytest.skip("needs PostgreSQL's initdb")
    user = "nobody" if os.geteuid() == 0 else None  # it will not run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        options = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        setup = ["-D", "data", "-U", "test", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"]
        subprocess.run([initdb, *setup], check=True, **options)
        program = Path(initdb).resolve().with_name("postgres")
        command = [program, "-D", "data", "-k", folder, "-h", "", "-F", "-c", "jit=off"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as server:
            try:
                with _connect(folder, server) as connection:
                    yield connection
            finally:
                server.terminate()


def _connect(folder, server):
    while True:
        try:
            return psycopg.connect(host=folder, user="test", dbname="postgres", autocommit=True)
        except psycopg.OperationalError:
            if server.poll() is not None:
                raise
            time.sleep(0.05)


CONNECTIONS = {
    "duckdb": lambda: duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}),
    "sqlite": lambda: closing(sqlite3.connect(":memory:")),
    "postgresql": postgresql,
}


@pytest.fixture(name="databases", scope="module")
def databases_fixture():
    """Gives a dialect's database, which starts when it is first asked for."""
    with ExitStack() as stack:
        yield cache(lambda name: Database(name, stack.enter_context(CONNECTIONS[name]())))
