import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from conftest import simulate
from sklearn.base import clone

from evenodds import METHODS, Calibrator, EvenoddsError

FIXTURES = Path(__file__).parent / "fixtures" / "calibrators-v1"
EXPECTED = json.loads((FIXTURES / "predictions.json").read_text())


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
@pytest.mark.parametrize("method", METHODS)
def test_fuzzed_files_are_refused_or_predict_as_before(method, tmp_path):
    rng, path = random.Random(method), tmp_path / "c.json"
    original = (FIXTURES / f"{method}.json").read_bytes()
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
        else:
            np.testing.assert_allclose(
                calibrator.predict(EXPECTED["scores"]), EXPECTED[method], rtol=1e-13
            )
    assert refused > 240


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
