"""The rules that judge published claims, as docs/claims.md gives them."""

import json
import runpy
from contextlib import chdir
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import simulate
from projects import ROOT
from scipy import stats

from evenodds.metrics import Interval, audit
from evenodds.pipeline import RAW, check_settings, compose_values
from evenodds.studies._quantities import error_ratio, score
from evenodds.studies._rules import (
    EXCEPT,
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    UNTESTED,
    Effect,
    Equivalent,
    Published,
    Sample,
    verdict_of_models,
)
from evenodds.studies.mnist.claims import BAYES, CLAIMS, PUBLISHED_ACCURACY, SECOND_RUN

SIMULATION = runpy.run_path(str(ROOT / "benchmarks/claim_rules.py"))
sample = SIMULATION["sample"]
NOISE = np.random.default_rng(0).normal(size=10)
NOISE = (NOISE - NOISE.mean()) / NOISE.std(ddof=1)


@pytest.fixture(scope="module")
def settings():
    with chdir(ROOT):
        return check_settings(compose_values([]))


def accuracies(worse=None):
    """Those of the ten committed seeds, with one model two points worse."""
    return [
        {
            f"{model}: {score('accuracy', method).name}": Interval(
                found["accuracy"] - 0.02 * (model == worse), None, None
            )
            for model, methods in run["metrics"].items()
            for method, found in methods.items()
        }
        for run in json.loads((ROOT / "reports/seeds.json").read_text())["runs"]
    ]


def test_the_intervals_are_students():
    plain = stats.ttest_1samp(NOISE, 0).confidence_interval()
    assert Effect(low=0).apply(sample(NOISE, valid=0)).ours[1:] == pytest.approx(plain)
    assert Effect(low=0).apply(sample(NOISE)).ours.high == pytest.approx(
        2.262 * (1 / 10 + 1 / 9) ** 0.5, abs=1e-3
    )
    assert Equivalent().apply(sample(NOISE)).ours.high == pytest.approx(
        1.833 * (1 / 10 + 1 / 9) ** 0.5, abs=1e-3
    )
    assert Published(0).apply(sample(NOISE)).ours.high == pytest.approx(3.250 * 1.1**0.5, abs=1e-3)


@pytest.mark.parametrize(
    ("rule", "mean", "verdict"),
    [
        (Effect(low=0), 2, HOLDS),
        (Effect(low=0), 0.9, INCONCLUSIVE),  # which seeds that shared no rows would pass
        (Effect(low=0), -2, FAILS),
        (Equivalent(-1, 1), 0, HOLDS),
        (Equivalent(-0.5, 0.5), 0, INCONCLUSIVE),  # no sign of a change is no proof of none
        (Equivalent(-1, 1), 2, FAILS),
        (Published(3), 0, HOLDS),
        (Published(4), 0, FAILS),
    ],
)
def test_each_rule(rule, mean, verdict):
    assert rule.apply(sample(NOISE + mean)).verdict == verdict


def test_one_seed_far_beyond_a_bound_refutes_it():
    runs = Sample([Interval(0, -0.1, 0.1)] * 9 + [Interval(3, 2.9, 3.1)], 0.1)
    assert Equivalent(-1, 1).apply(runs).verdict != FAILS
    assert Equivalent(-1, 1, always=True).apply(runs).verdict == FAILS


def test_one_run_cannot_refute_a_published_number():
    run = Sample([Interval(0, -1, 1)], 0.1)
    assert [Published(value).apply(run).verdict for value in (1.8, 1.9)] == [HOLDS, INCONCLUSIVE]


def test_models_add_up_to_a_verdict():
    assert verdict_of_models([HOLDS, HOLDS]) == HOLDS
    assert verdict_of_models([HOLDS, FAILS]) == verdict_of_models([HOLDS, INCONCLUSIVE]) == EXCEPT
    assert verdict_of_models([HOLDS, FAILS, INCONCLUSIVE]) == FAILS
    assert verdict_of_models([HOLDS, INCONCLUSIVE, INCONCLUSIVE]) == INCONCLUSIVE


def test_the_authors_second_run_passes():
    for model, value in SECOND_RUN.items():
        runs = [run[f"{model}: {score('accuracy', RAW).name}"] for run in accuracies()]
        assert Published(value).apply(Sample(runs, 0.1)).verdict == HOLDS


@pytest.mark.parametrize("model", sorted(PUBLISHED_ACCURACY.keys() - {BAYES}))
def test_a_model_that_is_two_points_worse_does_not(settings, model):
    assert CLAIMS[1].judge(accuracies(), settings).verdict == HOLDS
    found = CLAIMS[1].judge(accuracies(worse=model), settings)
    assert found.verdict == f"holds except for {settings.title(model)}"
    assert found.models[settings.title(model)] == FAILS


def test_a_claim_without_its_quantities_is_not_tested(settings):
    assert CLAIMS[6].judge(accuracies(), settings).verdict == UNTESTED
    for file in ("reports/claims.json", "reports/synthetic/claims.json"):
        assert UNTESTED not in (ROOT / file).read_text()  # so no check asks for a misspelt name


def test_the_error_ratio_is_one_for_calibrated_scores_and_its_interval_covers():
    def ratio(seed, stretch):
        p, labels = simulate(seed=seed, stretch=stretch, shift=0)
        return error_ratio(RAW).measure(SimpleNamespace(audit=lambda *_: audit(labels, p)), "")

    covered = [low < 1 < high for _, low, high in (ratio(seed, 1) for seed in range(300))]
    assert np.mean(covered) > 0.91
    assert ratio(0, 2).low > 1.25
    assert ratio(0, 0.4).high < 0.8


def test_seeds_that_share_rows_need_the_correction():
    rng, wrong = np.random.default_rng(0), []
    for _ in range(600):
        effects = rng.normal(size=500)  # of each row, which are zero on average over new rows
        seeds = [rng.choice(effects, 50, replace=False).mean() for _ in range(10)]
        rulings = (Effect(low=0).apply(sample(seeds, valid)) for valid in (0.1, 0))
        wrong.append([ruling.verdict != INCONCLUSIVE for ruling in rulings])
    corrected, plain = np.mean(wrong, axis=0)
    assert 0.02 < corrected < 0.08
    assert plain > 0.11


def test_the_first_claim_owns_up_to_its_widest_range(settings):
    found = CLAIMS[1].judge(accuracies(), settings)
    widest = max(check.ours.high - check.ours.low for check in found.checks)
    assert f"up to {100 * widest:.0f} points wide" in found.finding
