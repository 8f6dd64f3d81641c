"""Whether scores run the wrong way."""

import numpy as np

from evenodds._core import Rows

CLEAR = 2.58  # standard errors; scores that say nothing pass it once in 200 times


def is_reversed(rows: Rows) -> bool:
    """Whether positives clearly rank below negatives, by the Mann-Whitney test."""
    if not rows.rarer_count or _plainly_rises(rows):
        return False
    x, weight, positives = rows.pooled("score")
    ranks = (np.cumsum(weight) - weight / 2) / weight.sum() - 0.5
    negatives = weight - positives
    if not negatives.any():  # their weight is lost in rounding
        return False
    lead = positives @ ranks / positives.sum() - negatives @ ranks / negatives.sum()
    variance = weight @ ranks**2 / weight.sum() * sum(1 / max(size, 1) for size in rows.class_sizes)
    if lead < 0 and rows.clusters is not None:
        residuals = rows.labels - positives.sum() / weight.sum()
        variance *= rows.design_effect(residuals * ranks[np.searchsorted(x, rows.scores.score)])
    return bool(lead < -CLEAR * np.sqrt(variance) - 1e-12)


def _plainly_rises(rows: Rows) -> bool:
    """A look at some of the rows, which spares most fits a sort."""
    step = len(rows) // 4096 + 1
    score, labels = rows.scores.score[::step], rows.labels[::step]
    is_high = score > np.partition(score, len(score) // 2)[len(score) // 2]
    if rows.mass is not None:
        mass = rows.mass[::step]
        total, above, squares = (np.bincount(labels, x, 2) for x in (mass, mass * is_high, mass**2))
        if not squares.all():
            return False
        negatives_above, positives_above = above / total
        return bool(positives_above > negatives_above + 1.5 * np.sqrt((squares / total**2).sum()))
    high, positives = np.count_nonzero(is_high), np.count_nonzero(labels)
    expected = high * positives / len(score)
    rarer = min(positives, len(score) - positives)
    return bool(np.count_nonzero(is_high & labels) > expected + 1.5 * np.sqrt(rarer))
