"""SQL and ONNX give what `predict` gives, on the real engines."""

import sqlite3
import sys
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import polars as pl
import pytest
from class_scores import logits_and_labels, sites
from conftest import simulate
from engines import CONNECTIONS, databases_fixture, run_onnx  # noqa: F401
from scipy.special import expit, logit, softmax
from score_files import P, run_fixture  # noqa: F401

from evenodds import METHODS, Calibrator, EvenoddsError

EXTREMES = {
    "probability": [0, 1, 5e-324, 1e-310, 1e-300, 1e-17, 1 - 1e-16, 1 - 1e-12, -1e-7, 1 + 1e-7],
    "margin": [s * x for s in (1, -1) for x in (0, 5e-324, 1e-300, 37, 710, 746, 1e30, 1.7e308)],
}


@pytest.fixture(params=CONNECTIONS)
def database(request, databases):
    return databases(request.param)


@pytest.fixture(params=[*CONNECTIONS, "onnx"])
def engine(request, databases):
    return run_onnx if request.param == "onnx" else databases(request.param)


def around(scores, score_type):
    """The scores, among which the knots lie, with the doubles beside them, and the extremes."""
    edges = np.linspace(0, 1, 11) if score_type == "probability" else logit(np.arange(1, 10) / 10)
    x = np.concatenate([scores, edges])
    x = np.concatenate([x, np.nextafter(x, np.inf), np.nextafter(x, -np.inf)])
    return np.concatenate([x, EXTREMES[score_type]])


@cache
def fitted(method, kind):
    """A calibrator and the scores to try. Saturated ones are 0, 1 or as near as a double gets."""
    p, y = simulate(300)
    scores = {"probability": p, "margin": logit(p), "saturated": expit(80 * logit(p) - 300)}[kind]
    score_type = "margin" if kind == "margin" else "probability"
    calibrator = Calibrator(method, score_type=score_type).fit(scores, y)
    return calibrator, around(scores, score_type)


def check(engine, calibrator, scores, by=None):
    expected = calibrator.predict(scores, by=by)
    np.testing.assert_allclose(engine(calibrator, scores, by), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("kind", ["probability", "margin", "saturated"])
@pytest.mark.parametrize("method", METHODS)
def test_every_method_agrees_at_knots_and_extremes(engine, method, kind):
    check(engine, *fitted(method, kind))


@pytest.mark.parametrize("method", ["auto", "isotonic", "uncalibrated"])
@pytest.mark.parametrize("rate", [1e-4, 0.99])
def test_another_base_rate(engine, method, rate):
    calibrator, scores = fitted(method, "probability")
    check(engine, calibrator.with_base_rate(rate), scores)


@cache
def on_a_step():
    rng = np.random.default_rng(0)
    p = rng.random(200_000)
    calibrator = Calibrator().fit(p, rng.random(len(p)) < np.where(p > 0.5, 0.8, 0.2))
    (steps,) = (part for part in calibrator.fitted_.curve.parts if part.kind == "polyline")
    return calibrator, around(expit(steps.knots), "probability")


def test_auto_with_its_smoothed_steps(engine):
    check(engine, *on_a_step())


def test_constant_calibrators(engine):
    for method in ("platt", "isotonic", "venn_abers"):
        check(engine, Calibrator(method).fit([0.3] * 4, [0, 0, 0, 1]), [0.0, 0.3, 1.0])


NAMES = ("o'Brien\\", "'); DROP TABLE t; --", "São ${x} %s ?")


@cache
def grouped(method):
    scores, labels, site = sites(names=NAMES)
    calibrator = Calibrator(method).fit(scores, labels, by=site).with_base_rate(0.2)
    assert calibrator.fitted_.groups.adjustments.curves  # one site has a curve of its own
    return calibrator, around(scores[:100], "probability")


@pytest.mark.parametrize("method", ["auto", "isotonic"])
def test_groups_whose_names_stay_text(engine, method):
    calibrator, scores = grouped(method)
    by = [*NAMES, "new", None] * len(scores)
    check(engine, calibrator, scores.repeat(5), by)


def test_a_new_group_at_an_extreme_base_rate(engine):
    check(engine, grouped("isotonic")[0].with_base_rate(1e-9), [0.0, 0.5, 1.0], ["new"] * 3)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("INTEGER", [3, 4, None]),
        ("DOUBLE PRECISION", [3.0, 4.5, None]),
        ("BOOLEAN", [True, False, None]),
    ],
)
def test_groups_of_other_types(database, kind, values):
    scores, labels, site = sites(600, names=values)
    calibrator = Calibrator("platt").fit(scores, labels, by=site)
    database.fill({"p": [0.4] * 3, "site": values}, ["DOUBLE PRECISION", kind])
    found = database.select(calibrator.to_sql("p", database.dialect, by="site"))
    assert found == pytest.approx(calibrator.predict([0.4] * 3, by=values), abs=1e-9)
    assert len(set(found)) == 3


@cache
def with_many_knots(method):
    levels = np.sort(np.random.default_rng(0).random(2500))
    events = 1000 * np.arange(1, len(levels) + 1)
    counts = np.concatenate([events, events[::-1]])
    labels = np.repeat([1, 0], len(levels))
    return Calibrator(method).fit(np.tile(levels, 2), labels, counts=counts), levels


@pytest.mark.parametrize("method", ["isotonic", pytest.param("venn_abers", marks=pytest.mark.slow)])
def test_thousands_of_knots(engine, method):
    calibrator, levels = with_many_knots(method)
    assert len(set(calibrator.predict(levels))) == 2500
    check(engine, calibrator, around(levels, "probability"))


def test_the_search_among_knots_is_logarithmic():
    calibrator, levels = with_many_knots("isotonic")
    assert len(calibrator.to_onnx().graph.node) < 100
    connection, steps = sqlite3.connect(":memory:"), []
    connection.execute("CREATE TABLE t (p REAL)")
    connection.executemany("INSERT INTO t VALUES (?)", levels[::25, None].tolist())
    connection.set_progress_handler(lambda: steps.append(1), 100)
    connection.execute(f"SELECT {calibrator.to_sql('p', 'sqlite')} FROM t").fetchall()
    assert len(steps) < len(levels) / 2  # instructions a row, as there are 100 rows


@pytest.mark.parametrize("kind", ["probability", "margin"])
@pytest.mark.parametrize("method", ["auto", "histogram"])
def test_a_missing_or_invalid_score_gives_no_probability(engine, method, kind):
    invalid = [None, np.nan, np.inf, -np.inf, *([-0.01, 85.0] if kind == "probability" else [])]
    found = engine(fitted(method, kind)[0], [0.5, *invalid])
    assert np.isnan(found).tolist() == [False] + [True] * len(invalid)


@pytest.mark.parametrize("name", ["select", "My Score", 'a"b`c', "p) FROM t; --", "t.p", "größe"])
def test_a_column_s_name_stays_a_name(database, name):
    calibrator = fitted("platt", "probability")[0]
    database.fill({name: [0, 1]}, ["INTEGER"])
    found = database.select(calibrator.to_sql(name, database.dialect))
    assert found == pytest.approx(calibrator.predict([0, 1]), abs=1e-9)
    with pytest.raises(Exception, match="misspelt"):
        database.select(calibrator.to_sql("misspelt", database.dialect))


def test_sqlite_takes_no_word_for_zero(databases):
    calibrator, database = fitted("platt", "probability")[0], databases("sqlite")
    database.fill({"p": ["0.25", "", "n/a"]}, ["TEXT"])
    found = database.select(calibrator.to_sql("p", "sqlite"))
    assert found == [pytest.approx(calibrator.predict(0.25)), None, None]


@pytest.mark.parametrize("score_type", ["probability", "margin"])
@pytest.mark.parametrize(
    ("method", "classes"),
    [(name, 4) for name in ("auto", "temperature", "vector", "matrix", "uncalibrated")]
    + [("isotonic", 4), ("ovr_auto", 3), ("beta", 2), ("matrix", 2)],
)
def test_onnx_of_several_classes(method, classes, score_type):
    z, y = logits_and_labels(400, classes)
    new = np.vstack([z, 100 * z, 1e300 * z[:9], np.zeros(classes), 50 * np.eye(classes)])
    if score_type == "probability":
        z, new = softmax(z, axis=1), softmax(new, axis=1)
    calibrator = Calibrator(method, score_type=score_type).fit(z, y)
    check(run_onnx, calibrator, new)
    check(
        run_onnx,
        calibrator.with_base_rate(np.arange(1, classes + 1) / sum(range(classes + 1))),
        new,
    )
    new[0, 1] = np.nan
    assert np.isnan(run_onnx(calibrator, new[:2])).tolist() == [[True] * classes, [False] * classes]


def test_what_sql_cannot_say_is_refused():
    binary = fitted("platt", "probability")[0]
    classes = Calibrator("temperature", score_type="margin").fit(*logits_and_labels())
    for message, call in {
        "Did you mean 'postgresql'": lambda: binary.to_sql("p", "postgresq"),
        "cannot be a column's name": lambda: binary.to_sql(""),
        "as a variable": lambda: binary.to_sql("${env:HOME}", "spark"),
        "has no groups": lambda: binary.to_sql("p", by="site"),
        "differs by group": lambda: grouped("isotonic")[0].to_sql("p"),
        "Export it to ONNX": lambda: classes.to_sql("p"),
    }.items():
        with pytest.raises(EvenoddsError, match=message):
            call()


def test_the_export_command(run, databases):
    pl.read_csv("in").rename({"score": "risk"}).write_csv("in")
    run("fit", "in", "--label", "label", "--score", "risk", "--base-rate", "0.1", "-o", "k.json")
    calibrator, database = Calibrator.load("k.json"), databases("duckdb")
    database.fill({"risk": P}, ["DOUBLE"])
    found = database.select(run("export", "k.json", "--to", "sql").out)
    assert found == pytest.approx(calibrator.predict(P), abs=1e-9)
    run("export", "k.json", "--to", "sql", "--dialect", "spark", "--score", "p", "-o", "k.sql")
    assert Path("k.sql").read_text() == calibrator.to_sql("p", "spark") + "\n"
    run("export", "k.json", "--to", "onnx", "-o", "k.onnx")
    assert onnx.load("k.onnx").SerializeToString() == calibrator.to_onnx().SerializeToString()
    with pytest.raises(SystemExit, match="add --force"):
        run("export", "k.json", "--to", "sql", "-o", "k.onnx")


def test_onnx_without_its_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    monkeypatch.delitem(sys.modules, "evenodds.calibration._exports.onnx_model", raising=False)
    with pytest.raises(EvenoddsError, match=r"pip install .evenodds\[onnx\]"):
        fitted("platt", "probability")[0].to_onnx()
