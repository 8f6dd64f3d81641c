import runpy

import numpy as np
import pytest
from conftest import simulate
from projects import ROOT
from scipy import stats
from sklearn.metrics import brier_score_loss, log_loss

from evenodds import audit
from evenodds.pipeline.sweep.comparing import Entry, Sweep
from evenodds.pipeline.sweep.losses import summarise_losses
from evenodds.pipeline.sweep.measurement import Measurement
from evenodds.pipeline.sweep.ranking import Run, rank
from evenodds.pipeline.sweep.summary import _name_unaffected
from evenodds.pipeline.sweep.tables import tabulate, tabulate_lowest

SIMULATION = runpy.run_path(str(ROOT / "benchmarks/sweep_verdicts.py"))
P, Y = simulate(500, stretch=1, shift=0)
Y = Y.astype(bool)


def summarised(p, labels=Y, units=None):
    units = np.arange(len(p)) if units is None else units
    return summarise_losses(p, labels, units, (p * 10).astype(int).clip(max=9))


def run(p, labels=Y, units=None):
    design, losses = summarised(p, labels, units)
    return Run(p.tobytes().hex(), design, losses["brier"])


def test_the_losses_are_those_of_scikit_learn_and_the_audit():
    values = [loss.value for loss in summarised(P)[1].values()]
    assert values == pytest.approx([brier_score_loss(Y, P), log_loss(Y, P), audit(Y, P)["ece"]])


@pytest.mark.parametrize("count", [2, 4])
def test_intervals_are_paired_t_intervals_with_bonferronis_correction(count):
    candidates = [P] + [P ** (2 + each) for each in range(count - 1)]
    best, second, *_ = rank([[run(each)] for each in candidates])
    test = stats.ttest_rel((P**2 - Y) ** 2, (P - Y) ** 2)
    low, high = test.confidence_interval(1 - 0.05 / (count * (count - 1) / 2))
    assert (best.standing, second.standing) == ("best", "worse")
    assert second.bounds == pytest.approx((low, high), abs=0.05 * (high - low))
    assert second.bounds[0] <= low < high <= second.bounds[1]


def test_copies_of_rows_in_one_group_add_no_certainty():
    def width(copies, units):
        labels = Y.repeat(copies)
        found = rank([[run(p.repeat(copies), labels, units)] for p in (P, P**2)])[1]
        return found.bounds[1] - found.bounds[0]

    assert width(9, np.arange(500).repeat(9)) == pytest.approx(width(1, None), rel=0.02)
    assert width(9, np.random.default_rng(0).permutation(4500)) < 0.4 * width(1, None)


def test_seeds_give_students_interval_if_they_differ_more_than_rows_do():
    powers = (1.2, 3, 6)
    best, other = rank([[run(P ** (1 + s / 1e6)) for s in range(3)], [run(P**k) for k in powers]])
    losses = [brier_score_loss(Y, P**k) for k in powers]
    low, high = stats.ttest_1samp(np.array(losses) - best.mean, 0).confidence_interval()
    assert (other.mean, other.spread) == pytest.approx((np.mean(losses), np.std(losses, ddof=1)))
    assert other.bounds == pytest.approx((low, high), rel=0.05)


def test_a_seed_that_changes_nothing_is_no_replicate():
    assert rank([[run(P)] * 5, [run(P**2)] * 5]) == rank([[run(P)], [run(P**2)]])


def test_exact_and_negligible_ties_have_no_winner():
    def standings(*candidates):
        return [each.standing for each in rank([[run(p)] for p in candidates])]

    assert standings(P, P, P**3) == ["tied", "tied", "worse"]
    assert standings(P**3, P**3.000001) == ["tied", "tied"]


def test_four_events_decide_nothing():
    labels = np.arange(500) < 4
    ranks = rank([[run(np.full(500, p), labels)] for p in (0.001, 0.02)])
    assert [(each.standing, each.bounds) for each in ranks] == [("undecided", None)] * 2


@pytest.mark.parametrize(
    "name",
    [
        "6 equal, 100 rows",
        "too low against too high, about 10 events",
        "too low against too high, 400 rows",
        "2 equal, 40 groups of 25",
        "2 equal, 2 seeds",
    ],
)
def test_equal_candidates_are_seldom_told_apart(name):
    found = SIMULATION["count_errors"](SIMULATION["CASES"][name], 150)
    assert max(each["wrongly worse"] for each in found.values()) < 0.09


def test_a_clear_winner_is_named():
    found = SIMULATION["count_errors"](SIMULATION["CASES"]["1 clearly best of 6"], 30)
    assert found["brier"]["right winner"] > 0.8


def entry(p, rows="same", binning="10 uniform", **place):
    found = None
    if p is not None:
        found = Measurement({}, {}, binning, rows, p.tobytes().hex(), np.zeros(3), *summarised(p))
    return Entry(0, {"model": "m", "method": "mine"} | place, found)


def standings(sweep, *keys, metric="brier"):
    return [contest.standing(own) for contest, own in sweep.compare(keys, metric).of_entries]


def test_another_setting_is_held_and_never_averaged():
    grid = {("1", "x"): P, ("2", "x"): P**3, ("1", "y"): P**3, ("2", "y"): P}
    sweep = Sweep([entry(p, a=a, b=b) for (a, b), p in grid.items()], ["a", "b"])
    assert standings(sweep, "a") == ["best", "worse", "worse", "best"]


def test_an_ignored_setting_has_no_winner_and_hides_none():
    entries = [entry(p, a=a, b=b) for a, p in (("1", P), ("2", P**3)) for b in "xy"]
    sweep = Sweep(entries, ["a", "b"])
    assert standings(sweep, "b") == ["no effect"] * 4
    assert not tabulate(sweep.compare(("b",), "brier"))
    assert standings(sweep, "a", "b") == ["best", "best", "worse", "worse"]


def test_other_rows_other_bins_and_failures_are_said_plainly():
    def of(*entries, metric="brier"):
        return standings(Sweep(list(entries), ["a"]), "a", metric=metric)

    assert of(entry(P, a="1"), entry(P**3, "other", a="2")) == ["lowest", "higher"]
    assert of(entry(P, a="1"), entry(P, binning="5", a="2"), metric="ece") == ["other bins"] * 2
    assert of(entry(P, a="1"), entry(None, a="2")) == ["unopposed", "failed"]
    key = "shift.rotation"
    shifted = Sweep([entry(P, **{key: "0"}), entry(P**3, **{key: "15"})], [key])
    assert standings(shifted, key) == ["lowest", "higher"]


def test_a_method_that_always_failed_is_not_called_unaffected():
    found = {"mine": (P, P**3), "plain": (P, P), "broken": (None, None)}
    entries = [
        entry(p, a=a, method=name) for name in found for a, p in zip("12", found[name], strict=True)
    ]
    notes = _name_unaffected(Sweep(entries, ["a"]).compare(("a",), "brier"))
    assert list(notes) == ["a has no effect on plain."]


def test_a_value_that_lacks_a_seed_is_not_ranked():
    grid = {("1", "0"): P, ("1", "1"): None, ("2", "0"): P**2, ("2", "1"): P**3}
    sweep = Sweep([entry(p, a=a, seed=seed) for (a, seed), p in grid.items()], ["a", "seed"])
    assert standings(sweep, "a") == ["failed", "failed", "unopposed", "unopposed"]


def test_the_lowest_and_the_worst_have_the_same_digits():
    sweep = Sweep([entry(P, a="1"), entry(P**3, a="2")], ["a"])
    ((*_, lowest, _, worst),) = tabulate_lowest(sweep.compare(("a",), "brier")).rows
    assert lowest.startswith(f"{brier_score_loss(Y, P):.4f} (")
    assert worst == f"{brier_score_loss(Y, P**3):.4f} at 2"
