"""A calibrator says what it takes, keeps its settings, and works in a search."""

import json

import numpy as np
import pytest
from conftest import simulate
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score

from evenodds import CalibratedModel, Calibrator, EvenoddsError
from evenodds.cli import main

SCORES, LABELS = simulate()
MARGINS = logit(SCORES)


@pytest.mark.parametrize("method", ["auto", "sigmoid", "isotonic"])
def test_a_wrappers_saved_margin_calibrator_refuses_probabilities(method, tmp_path):
    model = CalibratedModel(LogisticRegression(), method, ensemble=False).fit(
        MARGINS[:, None], LABELS
    )
    model.calibrators_[0].save(tmp_path / "c.json")
    calibrator = Calibrator.load(tmp_path / "c.json")
    assert "It takes margins" in calibrator.explain()
    with pytest.raises(EvenoddsError, match="takes margins.*score_type='margin'"):
        calibrator.predict(SCORES)
    with pytest.warns(UserWarning, match="takes margins"):
        calibrator.predict(SCORES[:8])
    with pytest.raises(EvenoddsError, match="not a probability"):
        calibrator.predict([0.3], score_type="probability")
    assert len(calibrator.predict(SCORES, score_type="margin")) == len(SCORES)


@pytest.mark.filterwarnings("error")
def test_honest_margins_pass_even_in_small_batches_or_within_the_unit_range():
    calibrator = Calibrator("platt", score_type="margin").fit(MARGINS, LABELS)
    for size in (1, 2, 4, 5):
        assert (
            len(np.concatenate(list(map(calibrator.predict, MARGINS[:400].reshape(-1, size)))))
            == 400
        )
    assert len(calibrator.fit(SCORES, LABELS).predict(SCORES)) == len(SCORES)


def test_apply_refuses_probabilities_and_only_warns_for_a_file_without_notes(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    Calibrator(score_type="margin").fit(MARGINS, LABELS).save("c.json")
    np.savetxt("in.csv", SCORES, header="p", comments="")
    command = ["apply", "c.json", "in.csv", "--score", "p", "-o", "out.csv", "--force"]
    with pytest.raises(SystemExit, match="--margin"):
        main(command)
    assert not (tmp_path / "out.csv").exists()
    main([*command, "--margin"])
    assert not capsys.readouterr().err
    document = json.loads((tmp_path / "c.json").read_text())
    del document["notes"]
    (tmp_path / "c.json").write_text(json.dumps(document))
    main(command)
    assert "takes margins" in capsys.readouterr().err


def test_explain_gives_platts_numbers_and_names_no_curve_as_a_method():
    peer = LogisticRegression(C=1e9).fit(MARGINS[:, None], LABELS)
    words = Calibrator("sigmoid").fit(SCORES, LABELS).explain().replace(",", "").split()
    found = [float(words[words.index(name) + 1]) for name in ("slope", "intercept")]
    assert found == pytest.approx([peer.coef_[0, 0], peer.intercept_[0]], abs=0.005)
    assert "long_tailed_spline" not in Calibrator().fit(SCORES, LABELS).explain()


def test_load_keeps_the_bins_and_takes_a_single_score(tmp_path):
    calibrator = Calibrator("histogram", bins=7, strategy="quantile").fit(SCORES, LABELS)
    calibrator.save(tmp_path / "c.json")
    assert Calibrator.load(tmp_path / "c.json").get_params() == calibrator.get_params()
    assert calibrator.predict(0.3) == calibrator.predict([0.3, 0.5])[0]


@pytest.mark.parametrize("scoring", [None, "neg_brier_score", "neg_mean_squared_error"])
def test_a_search_scores_by_held_out_brier_score(scoring):
    search = GridSearchCV(Calibrator(), {"method": ["uncalibrated", "platt"]}, scoring=scoring)
    briers = [
        brier_score_loss(
            LABELS[b], Calibrator("platt").fit(SCORES[a], LABELS[a]).predict(SCORES[b])
        )
        for a, b in StratifiedKFold().split(SCORES, LABELS)
    ]
    assert search.fit(SCORES[:, None], LABELS).best_score_ == pytest.approx(-np.mean(briers))


def test_a_scorer_sees_the_right_column_when_the_positive_class_sorts_first():
    words = np.array(["good", "bad"])[LABELS]
    named = cross_val_score(
        Calibrator("platt", pos_label="bad"), SCORES, words, scoring="neg_log_loss"
    )
    plain = cross_val_score(Calibrator("platt"), SCORES, LABELS, scoring="neg_log_loss")
    np.testing.assert_allclose(named, plain)
