"""Logistic regression on a few features, with lower bounds and a quadratic penalty."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evenodds._core.chunking import chunks
from evenodds._core.inputs import Floats
from evenodds._core.rows import sigmoid

MAX_STEPS = 200


class Solution(NamedTuple):
    coefficients: Floats
    hessian: Floats


def log_loss_sum(log_odds: Floats, weight: Floats, positives: Floats) -> float:
    tail = np.log1p(np.exp(-np.abs(log_odds)))
    above = np.maximum(log_odds, 0)
    return float(weight @ tail + (weight - positives) @ above + positives @ (above - log_odds))


def solve(
    design: Floats | Callable[[slice], Floats],
    weight: Floats,
    positives: Floats,
    start: Floats,
    *,
    lower: Floats | None = None,
    penalty: Floats | None = None,
    tolerance: float = 1e-9,
) -> Solution:
    """Minimise log loss + b' penalty b / 2 over b >= lower, by Newton's method.

    `design` has shape (features, rows). To spare memory, it may be a function that makes those
    columns for a slice of the rows.

    The last step is the one that was to gain less than `tolerance` for each unit of the rarer
    class's weight; convergence is quadratic, so what remains after it is far smaller.
    """
    quadratic = np.zeros((len(start), len(start))) if penalty is None else penalty
    events = positives.sum()
    rarer = min(events, weight.sum() - events)
    parts = chunks(len(weight))
    if callable(design) and len(parts) == 1:
        design = design(parts[0])

    def columns(part: slice) -> Floats:
        return design(part) if callable(design) else design[:, part]

    def loss(b: Floats) -> float:
        losses = (log_loss_sum(b @ columns(at), weight[at], positives[at]) for at in parts)
        return sum(losses) + float(b @ quadratic @ b) / 2

    floor = np.full(len(start), -np.inf) if lower is None else lower
    b: Floats = np.maximum(start, floor)
    largest = np.zeros(len(start))  # each feature's greatest size
    known_loss: float | None = None  # at b, if the last step had to work it out
    for turn in range(MAX_STEPS):
        gradient, hessian = quadratic @ b, quadratic.copy()
        for part in parts:
            features = columns(part)
            p = sigmoid(b @ features)
            expected = weight[part] * p
            gradient += features @ (expected - positives[part])
            hessian += (features * (expected - expected * p)) @ features.T
            if not turn:
                largest = np.maximum(largest, np.abs(features).max(axis=1))
        step = _bounded_step(gradient, hessian, floor - b)
        gain = -gradient @ step
        if gain <= tolerance * rarer:
            return Solution(np.maximum(b + step, floor), hessian)
        # A step that moves no log-odds by more than 1 always lowers the loss (Bach, 2010).
        if (reach := np.abs(step) @ largest) > 1:  # only a bound, but it needs no pass
            reach = max(np.abs(step @ columns(part)).max() for part in parts)
        before, known_loss = known_loss, None
        while reach > 1:
            before = loss(b) if before is None else before
            if (after := loss(np.maximum(b + step, floor))) <= before - 1e-4 * gain:
                known_loss = after
                break
            step *= 0.25
            gain, reach = gain / 4, reach / 4
        np.maximum(b + step, floor, out=b)
    return Solution(b, hessian)


def _bounded_step(gradient: Floats, hessian: Floats, least: Floats) -> Floats:
    """Minimise the quadratic model over step >= least, by the active-set method."""
    hessian = hessian.copy()  # with a little more on its diagonal, as features may be collinear
    hessian.flat[:: len(hessian) + 1] += 1e-13 * hessian.diagonal() + 1e-250
    target = np.asarray(np.linalg.solve(hessian, -gradient), np.float64)
    if (target >= least).all():
        return target
    step = np.zeros(len(gradient))
    free = least < 0
    for _ in range(4 * len(step)):
        move = np.zeros(len(step))
        move[free] = np.linalg.solve(hessian[free][:, free], -(gradient + hessian @ step)[free])
        if (blocked := np.flatnonzero(step + move < least)).size:
            room = (least - step)[blocked] / move[blocked]
            step = np.maximum(step + room.min() * move, least)
            free[blocked[room.argmin()]] = False
            continue
        step += move
        pull = np.where(free, 0, gradient + hessian @ step)
        if pull.min() >= 0:
            break
        free[pull.argmin()] = True
    return step
