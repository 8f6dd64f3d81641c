import json
import pickle
import random
import re
from itertools import repeat
from pathlib import Path

import numpy as np
import pytest
from conftest import simulate
from sklearn.base import clone
from test_docs import python_of

from evenodds import METHODS, Calibrator, EvenoddsError
from evenodds.calibration._classes import ClassMap
from evenodds.calibration._curves import Curve

FIXTURES = Path(__file__).parent / "fixtures" / "calibrators-v1"
EXPECTED = json.loads((FIXTURES / "predictions.json").read_text())
SECOND = FIXTURES.with_name("calibrators-v2")
CASES = json.loads((SECOND / "predictions.json").read_text())


def check_second(calibrator, name):
    found = calibrator.predict(CASES[name]["scores"], by=CASES[name]["by"])
    np.testing.assert_allclose(found, CASES[name]["expected"], rtol=1e-10)


@pytest.mark.parametrize("name", CASES)
def test_files_of_format_2_predict_what_they_did_and_as_the_format_page_says(name, tmp_path):
    check_second(calibrator := Calibrator.load(SECOND / f"{name}.json"), name)
    calibrator.save(tmp_path / "c.json")
    document = json.loads((SECOND / f"{name}.json").read_text())
    assert json.loads((tmp_path / "c.json").read_text()) == document
    assert document["version"] == 2
    names, case = {}, CASES[name]
    exec(python_of("calibrator-format.md"), names)
    rows = zip(case["scores"], case["by"] or repeat(None), strict=False)
    found = [names["calibrate"](document, score, group) for score, group in rows]
    np.testing.assert_allclose(found, case["expected"], rtol=1e-9, atol=1e-15)


def test_every_kind_has_a_fixture():
    text = "".join(path.read_text() for path in FIXTURES.parent.glob("calibrators-*/*.json"))
    kinds = {each.kind for base in (Curve, ClassMap) for each in base.__subclasses__()}
    assert set(re.findall(r'"kind": "(\w+)"', text)) == kinds


@pytest.mark.parametrize("method", METHODS)
def test_what_needs_no_more_is_written_as_format_1(method, tmp_path):
    calibrator, scores = Calibrator(method).fit(*simulate(500)), simulate(50, 1)[0]
    calibrator.save(tmp_path / "c.json")
    document, names = json.loads((tmp_path / "c.json").read_text()), {}
    assert document["version"] == 1
    assert set(document) == {*json.loads((FIXTURES / "auto.json").read_text()), "notes"}
    exec(python_of("calibrator-format.md"), names)
    found = [names["calibrate"](document, score) for score in scores]
    np.testing.assert_allclose(found, calibrator.predict(scores), rtol=1e-10)


@pytest.mark.parametrize("method", METHODS)
def test_files_of_format_1_still_predict_what_they_did(method):
    found = Calibrator.load(FIXTURES / f"{method}.json").predict(EXPECTED["scores"])
    np.testing.assert_allclose(found, EXPECTED[method], rtol=1e-13)


@pytest.mark.parametrize("method", METHODS)
def test_a_loaded_calibrator_predicts_the_same_bits(method, tmp_path):
    calibrator, new = Calibrator(method).fit(*simulate(500)), simulate(100_000, 1)[0]
    calibrator.save(tmp_path / "c.json")
    loaded = Calibrator.load(tmp_path / "c.json")
    assert loaded.predict(new).tobytes() == calibrator.predict(new).tobytes()
    assert loaded.predict(new[:99]).tobytes() == calibrator.predict(new)[:99].tobytes()
    assert loaded.explain() == calibrator.explain()


def test_a_reformatted_file_opens_and_a_newer_or_foreign_one_does_not(tmp_path):
    document, path = json.loads((FIXTURES / "auto.json").read_text()), tmp_path / "c.json"
    path.write_text(json.dumps(document, sort_keys=True).replace("1.0]", "1]"), "utf-8-sig")
    assert Calibrator.load(path).method == "auto"
    for content, message in [
        (document | {"version": 3}, "version 3.*Upgrade"),
        ([1], "not an evenodds"),
    ]:
        path.write_text(json.dumps(content))
        with pytest.raises(EvenoddsError, match=message):
            Calibrator.load(path)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", [*METHODS, *CASES])
def test_fuzzed_files_are_refused_or_predict_as_before(method, tmp_path):
    rng, path = random.Random(method), tmp_path / "c.json"
    original = ((SECOND if method in CASES else FIXTURES) / f"{method}.json").read_bytes()
    pieces = [
        b"",
        b"9",
        b"-",
        b"e999",
        b"NaN",
        b"null",
        b"[",
        b"]",
        b"{}",
        b'"',
        b"\xff",
        b",",
        b"[" * 9999,
    ]
    junk = [None, [], {}, "x", [[1]], True, -1, 1e308, 10**400, [1e308, -1e308], {"kind": "blend"}]

    def with_junk(value):
        if isinstance(value, dict | list) and value and rng.random() < 0.85:
            key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
            value[key] = with_junk(value[key])
            return value
        return rng.choice(junk)

    refused = 0
    for turn in range(300):
        at = rng.randrange(len(original))
        spliced = original[:at] + rng.choice(pieces) + original[at + rng.choice([0, 1, 5, 10**6]) :]
        path.write_bytes(
            spliced if turn % 2 else json.dumps(with_junk(json.loads(original))).encode()
        )
        try:
            calibrator = Calibrator.load(path)
        except EvenoddsError:
            refused += 1
            continue
        if method in CASES:
            check_second(calibrator, method)
        else:
            found = calibrator.predict(EXPECTED["scores"])
            np.testing.assert_allclose(found, EXPECTED[method], rtol=1e-13)
    assert refused > 220


def test_pickles_of_0_2_0_still_predict_what_they_did():
    folder = FIXTURES.with_name("pickles-0.2.0")
    expected = json.loads((folder / "predictions.json").read_text())
    for method, calibrator in pickle.loads((folder / "calibrators.pickle").read_bytes()).items():
        found = calibrator.predict(expected["scores"])
        np.testing.assert_allclose(found, expected["calibrators"][method], rtol=1e-12)
        assert clone(calibrator).fit(*simulate(500)).method == method
    for name, probabilities in expected["models"].items():
        model = pickle.loads((folder / f"{name}.pickle").read_bytes())
        np.testing.assert_allclose(model.predict_proba(expected["rows"]), probabilities, atol=1e-6)
        assert clone(model).method == model.method
        assert "CalibratedModel" in repr(model)


def test_a_calibrator_too_large_to_open_is_not_saved(tmp_path, monkeypatch):
    (path := tmp_path / "c.json").write_text("the old one")
    monkeypatch.setattr("evenodds.calibration._format.MAX_BYTES", 100)
    with pytest.raises(EvenoddsError, match="would not open again"):
        Calibrator("platt").fit(*simulate(50)).save(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["the old one"]
