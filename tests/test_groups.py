"""Calibrators by group, shrunk towards the common one."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from evenodds import METHODS
from evenodds._core import Rows, Scores
from evenodds.calibration import method_named
from evenodds.calibration._groups import Adjustments, fit_groups

GRID = np.linspace(0.02, 0.98, 49)


def draw(size, groups, truth, seed=0):
    rng = np.random.default_rng(seed)
    z, group = rng.normal(0, 2, size), rng.integers(groups, size=size)
    return expit(z), rng.random(size) < expit(truth(z, group)), group


def fit(p, y, group, method="auto", count=None, **options):
    rows = Rows.from_arrays(p, y, **options)
    common, adjustments = fit_groups(method_named(method), rows, group, count)

    def predict(new, codes):
        scores = Scores(new, "probability", common.limits)
        return adjustments.apply(common.predict(new), scores, np.broadcast_to(codes, len(new)))

    return predict, adjustments


def test_shrunk_calibrators_beat_one_and_separate_ones():
    shifts = np.random.default_rng(1).normal(0, 0.6, 20)

    def truth(z, group):
        return 0.7 * z + shifts[group]

    p, y, group = draw(1500, 20, truth)
    predict, _ = fit(p, y, group)
    new, errors = draw(500, 1, truth, seed=1)[0], []
    for code in range(20):
        alone = method_named("auto").fit(Rows.from_arrays(p[group == code], y[group == code]))
        answers = np.array([predict(new, code), predict(new, -1), alone.predict(new)])
        errors.append(((answers - expit(truth(logit(new), code))) ** 2).mean(axis=1))
    shrunk, common, separate = np.mean(errors, axis=0)
    assert shrunk < 0.8 * min(common, separate)


def test_groups_that_agree_are_pooled_and_one_that_differs_is_not():
    predict, _ = fit(*draw(20_000, 100, lambda z, group: z + 2 * (group == 7)))
    moved = np.array([np.mean(predict(GRID, code) - predict(GRID, -1)) for code in range(100)])
    assert moved[7] > 0.25
    assert np.abs(np.delete(moved, 7)).mean() < 0.01


def test_a_large_group_gets_its_own_logistic_regression():
    p, y, group = draw(60_000, 2, lambda z, group: np.where(group, 0.4 * z - 1, 1.3 * z))
    predict, _ = fit(p, y, group, "platt")
    for code in (0, 1):
        peer = LogisticRegression(C=np.inf).fit(logit(p[group == code, None]), y[group == code])
        expected = peer.predict_proba(logit(GRID[:, None]))[:, 1]
        np.testing.assert_allclose(predict(GRID, code), expected, atol=0.004)


def test_a_group_with_a_shape_of_its_own_gets_its_own_curve():
    def truth(z, group):
        return np.where(group == 2, np.where(z > 0.5, 1.5, -1.5), z)

    predict, adjustments = fit(*draw(30_000, 3, truth))
    assert adjustments.shares[2] > 0.9
    assert np.abs(predict(GRID, 2) - expit(truth(logit(GRID), 2))).mean() < 0.04
    assert (np.diff(predict(GRID, 2)) > 0).all()


@pytest.mark.parametrize("method", METHODS)
def test_tiny_empty_and_unknown_groups_stay_near_the_common_answer(method):
    p, y, group = draw(2000, 4, lambda z, group: z + 0.2 * group)
    group[np.flatnonzero(y)[:3]] = 4  # three rows, all positive
    predict, _ = fit(p, y, group, method, count=6)
    common = method_named(method).fit(Rows.from_arrays(p, y)).predict(GRID)
    np.testing.assert_array_equal(predict(GRID, -1), common)
    np.testing.assert_allclose(predict(GRID, 5), common, atol=1e-12)
    np.testing.assert_allclose(predict(GRID, 4), common, atol=0.12)


def test_counts_give_the_fit_of_the_expanded_rows():
    p, y, group = draw(1500, 3, lambda z, group: z + group * np.sin(2 * z))
    counts = np.random.default_rng(0).integers(1, 5, len(p))
    short, adjustments = fit(p, y, group, counts=counts)
    long, _ = fit(*(each.repeat(counts) for each in (p, y, group)))
    assert adjustments.curves
    np.testing.assert_allclose(short(p, group), long(p, group), atol=1e-7)


def test_neither_heavy_weights_nor_copies_in_a_cluster_are_evidence():
    p, y, group = draw(1000, 20, lambda z, group: z)
    copies = [each.repeat(10) for each in (p, y, group)]

    def spread(*arrays, **options):
        return fit(*arrays, **options)[1].shifts.std()

    assert spread(p, y, group, sample_weight=np.full(1000, 50)) == pytest.approx(
        spread(p, y, group)
    )
    assert spread(*copies, clusters=np.arange(10_000) // 10) < spread(*copies) / 3


def test_thousands_of_groups_of_a_few_rows():
    shifts = np.random.default_rng(1).normal(0, 1, 5000)
    _, adjustments = fit(*draw(30_000, 5000, lambda z, group: z + shifts[group]), count=5000)
    assert np.mean((adjustments.shifts - shifts) ** 2) < 0.7 * shifts.var()


@pytest.mark.parametrize(
    "change",
    [{"slopes": np.zeros(1)}, {"shares": np.ones(1)}, {"shifts": np.ones(2)}, {"floor": 0}],
)
def test_damaged_adjustments_are_refused(change):
    sound = {"shifts": np.ones(1), "slopes": np.ones(1), "shares": np.zeros(1), "floor": 0.1}
    with pytest.raises(ValueError, match=r"group|floor"):
        Adjustments(curves=(), **(sound | change))
