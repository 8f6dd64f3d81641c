"""Simulated scores of several classes, and of several groups, for the tests that serve them."""

import numpy as np
from scipy.special import expit, softmax

ANIMALS = np.array(["cat", "dog", "fox"])


def logits_and_labels(rows=600, classes=3, seed=0):
    """Overconfident logits with a bias for each class, and labels that are column numbers."""
    rng = np.random.default_rng(seed)
    truth = rng.normal(0, 1.5, (rows, classes))
    labels = (truth + rng.gumbel(size=truth.shape)).argmax(axis=1)
    return 2 * truth + np.linspace(-1, 1, classes), labels


def probabilities_and_labels(*arguments, **options):
    logits, labels = logits_and_labels(*arguments, **options)
    return softmax(logits, axis=1), labels


def sites(rows=3000, seed=0, names=("north", "south", "east")):
    """Scores, labels and sites. One site's risk is higher, and another's is a step."""
    rng = np.random.default_rng(seed)
    z, site = rng.normal(0, 1.5, rows), rng.integers(0, 3, rows)
    truth = np.choose(site, [expit(z), expit(z + 1.5), np.where(z > 0.5, 0.9, 0.1)])
    return expit(z), (rng.random(rows) < truth).astype(int), np.array(names)[site]
