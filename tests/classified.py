"""Labelled rows for the tests of `CalibratedModel`."""

import numpy as np
from scipy.special import expit, softmax

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 3))
MARGIN = X @ [2.0, -1.0, 0.0]
Y = (RNG.random(300) < expit(MARGIN)).astype(int)
WORDS = np.where(Y == 1, "bad", "good")  # the event sorts first
WEIGHTS = RNG.uniform(0.01, 0.5, 300)  # they average less than one

LOGITS = X @ [[2.0, -1.0, 0.0, -1.0], [0.0, 1.5, -1.5, 0.0], [0.0, 0.0, 1.0, -1.0]]
KINDS = (softmax(LOGITS, axis=1).cumsum(axis=1) < RNG.random((300, 1))).sum(axis=1)
ANIMALS = np.array(["ant", "bee", "cat", "dog"])[KINDS]
RARE = np.where(np.arange(300) == 7, "bat", ANIMALS)  # one row, of a class that sorts second


def raw(model, features):
    return model.predict_proba(features, calibrated=False)
