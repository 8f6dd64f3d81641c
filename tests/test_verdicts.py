"""Verdicts and intervals by simulation: a quick part of benchmarks/verdicts.py."""

import sys

import numpy as np
import pytest
from conftest import simulate
from projects import ROOT
from scipy.special import expit
from scipy.stats import binom

from evenodds import EvenoddsError, audit, threshold_for_costs, verdicts

sys.path.insert(0, str(ROOT / "benchmarks"))
import verdicts as simulation
from scenarios import TOLERABLE, Scenario, at_rate

SCENARIOS = simulation.SCENARIOS


def at_most(share, repeats):
    """The highest share that chance gives, 199 times in 200, if that is the true one."""
    return binom.ppf(0.995, repeats, share) / repeats


def flagged(name, repeats):
    audits = (SCENARIOS[name].audit(seed) for seed in range(repeats))
    return np.mean([each.verdict().status == "miscalibrated" for each in audits])


@pytest.mark.parametrize(
    "name",
    [
        "30 rows",
        "300 rows, confident scores",
        "1,000 rows at 0.01%",
        "1,000 rows, lognormal weights",
        "1 negative in 100 kept, 500 events",
        "100 patients in 10 rows",
        "12 days of 200 rows",
    ],
)
def test_false_alarms_are_rare(name):
    assert flagged(name, 150) <= at_most(0.05, 150)


@pytest.mark.parametrize(
    ("name", "repeats", "power"),
    [
        ("20,000 rows at 1%, slope 0.5", 20, 0.9),
        ("1,000 rows, log-odds + 0.2", 300, 0.53),
        ("1,000 rows, + 0.5 sin 2s", 300, 0.69),
        ("1 negative in 100 kept, odds / 2", 20, 0.9),
        ("300 patients in 3 rows, slope 0.5", 40, 0.8),
    ],
)
def test_errors_are_found(name, repeats, power):
    assert flagged(name, repeats) >= power


def test_noise_does_not_carry_a_small_real_error_over_the_tolerance():
    scenario = TOLERABLE["5,000 rows, slope 0.93"]
    found = [scenario.audit(seed).verdict() for seed in range(100)]
    true_gap = scenario.true_values()["ici"]
    assert np.mean([each.gap.estimate for each in found]) == pytest.approx(true_gap, rel=0.25)
    assert np.mean([each.p_value < 0.05 for each in found]) > 0.3
    assert np.mean([each.status == "miscalibrated" for each in found]) <= at_most(0.06, 100)
    told = [str(each) for each in found if each.status == "undecided" and each.p_value < 0.01]
    assert np.mean(["error in the slope, but it may be small" in each for each in told]) > 0.7


@pytest.mark.parametrize("expected", [0.05, 0.1, 0.3, 1, 2, 3, 4, 6, 20])
def test_the_exact_size_with_few_events(expected):
    p = expected / 10_000
    events = np.arange(60)
    alarms = [audit([1, 0], [p, p], counts=[k, 10_000 - k]).p_value() < 0.05 for k in events]
    assert 0 < binom.pmf(events, 10_000, p) @ alarms <= 0.055


def test_groups_are_corrected_together():
    assert np.mean(simulation.any_alarm(Scenario(100), 20, 30)) <= at_most(0.05, 30)
    alone = audit([1, 0], [0.1, 0.1], counts=[125, 875])
    others = [audit([1, 0], [0.1, 0.1], counts=[100, 900])] * 9
    together = verdicts([alone, *others])[0]
    assert (alone.verdict().status, together.status) == ("miscalibrated", "undecided")
    assert together.p_value == pytest.approx(10 * alone.p_value())


@pytest.mark.parametrize(
    "name",
    [
        "100 rows",
        "100 rows, slope 0.5",
        "1,000 rows at 1%, odds x 1.5",
        "100 rows at 1%, odds x 1.5",
        "1 negative in 100 kept, odds / 2",
        "100 patients in 10 rows",
    ],
)
def test_every_interval_covers(name):
    shares, _ = simulation.coverage(SCENARIOS[name], 60)
    assert len(shares) >= 15
    assert min(shares.values()) >= 0.85, shares
    assert np.mean(list(shares.values())) >= 0.95


def test_intervals_of_errors_are_not_vacuous():
    _, above_zero = simulation.coverage(SCENARIOS["20,000 rows, slope 0.85"], 5, simulation.ERRORS)
    assert min(above_zero.values()) == 1


@pytest.mark.parametrize("name", ["100 rows", "1,000 rows, slope 0.85"])
def test_the_interval_of_the_gain_covers(name):
    assert simulation.gain_coverage(SCENARIOS[name], "platt", 80).min() >= 0.93


def test_the_verdict_ignores_the_display_bins_and_the_order_of_rows():
    p, y = simulate(500)
    assert audit(y, p).verdict() == audit(y[::-1], p[::-1], 3, "quantile").verdict()


def test_a_trivial_error_on_two_million_rows_is_calibrated():
    s = np.linspace(-3, 3, 500)
    rate = expit(0.98 * s)
    counts = np.round(4000 * np.append(1 - rate, rate))
    result = audit(np.repeat([0, 1], 500), np.tile(expit(s), 2), counts=counts)
    assert result.p_value() < 0.001
    assert result.verdict().status == "calibrated"
    assert result.verdict(tolerance=0.001).status == "miscalibrated"
    with pytest.raises(EvenoddsError, match="tolerance is 2"):
        result.verdict(tolerance=2)


@pytest.mark.parametrize("rare", [1, 0])
def test_a_rare_risk_understated_by_half_is_told_as_a_ratio(rare):
    p = 1e-4 if rare else 1 - 1e-4
    verdict = audit([rare, 1 - rare], [p, p], counts=[200, 999_800]).verdict()
    assert (verdict.status, verdict.level) == ("miscalibrated", "too low" if rare else "too high")
    assert 1.7 < verdict.ratio.low < 2 < verdict.ratio.high < 2.32
    assert "observed / expected 2.00 (" in str(verdict)


def test_a_confident_model_is_held_to_its_own_claims():
    result = audit([0, 1, 1, 0], [0.002, 0.002, 0.998, 0.998], counts=[49_500, 500] * 2)
    assert (result["ece"], result.verdict().status) == (pytest.approx(0.008), "miscalibrated")


def test_errors_that_alternate_between_grades_are_not_calibrated():
    p = np.linspace(0.2, 0.8, 12)
    events = np.round(10_000 * (p + 0.04 * (-1) ** np.arange(12)))
    result = audit(np.repeat([1, 0], 12), np.tile(p, 2), counts=np.append(events, 10_000 - events))
    assert result.verdict().status == "miscalibrated"


def test_few_rows_leave_it_undecided_and_say_how_large_the_error_could_be():
    verdict = at_rate(120, 0.3).audit(0).verdict()
    assert verdict.status == "undecided"
    assert f"off by up to {100 * verdict.gap.high:.0f} percentage points" in str(verdict)


def test_level_and_slope_are_told_apart():
    verdict = Scenario(3000, 2, 0.5, lambda s: 1.6 * s - 2.25).audit(0).verdict()
    assert (verdict.level, verdict.spread) == ("too high", "too narrow")
    assert "underconfident" not in str(verdict)
    assert "underconfident" in str(SCENARIOS["1,000 rows, slope 2"].audit(0).verdict())


def test_reversed_scores_are_named_even_if_rare_or_separated():
    assert SCENARIOS["20,000 rows at 1%, slope -1"].audit(0).verdict().spread == "reversed"
    assert SCENARIOS["20,000 rows at 1%, slope 0"].audit(0).verdict().spread == "too wide"
    p = np.linspace(0.01, 0.99, 60)
    assert "wrong way" in str(audit(p < 0.5, p).verdict())


def test_without_an_interval_there_is_a_reason():
    result = audit(np.arange(200) < 2, np.linspace(0.02, 0.001, 200))
    assert result.intervals(metrics=("auc",))["auc"] == (1, None, None)
    assert result.why_no_interval("auc") == "It needs 5 rows of each class."
    assert result.why_no_interval("brier") is None


def test_the_threshold_for_costs_gives_the_most_net_benefit():
    p, y = simulate(50_000, stretch=1, shift=0)
    threshold = threshold_for_costs(1, 3)

    def cost(cut):
        return np.mean(np.where(p >= cut, 1 - y, 3 * y))

    assert cost(threshold) < min(cost(0.2), cost(0.3))
    benefit = audit(y, p).net_benefit(threshold).model[0]
    assert benefit == pytest.approx((cost(2) - cost(threshold)) / 3)
    with pytest.raises(EvenoddsError, match="two positive numbers"):
        threshold_for_costs(0, 1)


def test_one_report_in_python(tmp_path):
    from matplotlib.figure import Figure

    result = at_rate(5000, 0.01).audit(0)
    frame = result.to_frame(draws=20)
    assert frame.filter(metric="brier").row(0)[1:4] == result.intervals(draws=0)["brier"]
    page = result.to_html(tmp_path / "page.html", name="<b>")
    assert (tmp_path / "page.html").read_text() == page
    assert "<b>" not in page
    assert result.verdict().status.capitalize() in result._repr_html_()
    assert result.plot(Figure().subplots()).get_xlim()[1] < 0.15
    assert Scenario(2000, spread=20).audit(0).plot(Figure().subplots()).get_xscale() == "logit"


def test_equal_errors_on_either_side_of_a_rare_rate_seldom_get_a_winner():
    chance = 0.0
    for events in range(1, 30):
        low, high = (audit([1, 0], [p, p], counts=[events, 1000 - events]) for p in (0.005, 0.015))
        change = low.difference(high, metrics=("ece",))["ece"]
        chance += binom.pmf(events, 1000, 0.01) * (not change.low <= 0 <= change.high)
    assert chance < 0.05
