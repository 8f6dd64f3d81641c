"""Draws for several forecasts of the same rows, which share what work they can."""

import numpy as np
import pytest
from conftest import simulate
from sklearn.metrics import brier_score_loss, f1_score, roc_auc_score

from evenodds._core import Rows
from evenodds.metrics import bootstrap, draw_counts
from evenodds.metrics._bootstrap import rank_columns


@pytest.mark.parametrize("is_weighted", [False, True])
def test_each_column_gets_scikit_learns_metrics_of_the_drawn_rows(is_weighted):
    p, y = simulate(300)
    weights = np.random.default_rng(1).uniform(0.2, 3, 300) if is_weighted else np.ones(300)
    # The same order twice, some ties, the same ties again, the reverse order, and no order.
    forecasts = [p, p**3, p.clip(0.2, 0.9), p.clip(0.2, 0.9) / 1.5, 1 - p, np.full(300, 0.6)]
    columns = [Rows.from_arrays(each, y, weights) for each in forecasts]
    assert [list(each.forecasts) for each in rank_columns(columns)] == [[0, 1], [2, 3], [4], [5]]

    found = bootstrap(columns, ("auc", "brier", "f1"), draws=3, seed=2)
    for draw, counts in enumerate(next(draw_counts(300, 3, seed=2))):
        drawn = {"sample_weight": counts * weights}
        for scores, metrics in zip(forecasts, found, strict=True):
            assert metrics["auc"][draw] == pytest.approx(roc_auc_score(y, scores, **drawn))
            assert metrics["brier"][draw] == pytest.approx(brier_score_loss(y, scores, **drawn))
            assert metrics["f1"][draw] == pytest.approx(f1_score(y, scores >= 0.5, **drawn))
