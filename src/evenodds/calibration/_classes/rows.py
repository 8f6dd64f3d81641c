"""Labelled rows of scores for several classes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core import Bools, Floats, Indices, Rows, Scores, ScoreType
from evenodds.calibration._classes.scores import ClassScores, as_class_scores
from evenodds.calibration._matching import Label, column_names, match_classes


@dataclass(frozen=True)
class ClassRows:
    """`labels` are column numbers, and `classes` name the columns.

    `design` holds the weights, counts and clusters, as binary rows whose own scores and labels
    are blank.
    """

    scores: ClassScores
    labels: Indices
    classes: tuple[Label, ...]
    design: Rows

    @classmethod
    def from_arrays(
        cls,
        scores: ArrayLike,
        labels: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        counts: ArrayLike | None = None,
        clusters: ArrayLike | None = None,
        score_type: ScoreType = "probability",
        classes: ArrayLike | None = None,
    ) -> Self:
        """Check users' input, and match the columns to the classes.

        >>> rows = ClassRows.from_arrays([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]], [0, 2])
        >>> rows.classes, rows.against_rest(2).labels
        ((0, 1, 2), array([False,  True]))
        """
        x = ClassScores(as_class_scores(scores, score_type), score_type)
        names, y = match_classes(x.score, labels, classes, column_names(scores))
        blank = np.zeros(len(y), bool)
        design = Rows.from_arrays(blank, blank, sample_weight, counts=counts, clusters=clusters)
        if design.kept is not None:
            x, y = ClassScores(x.score[design.kept], score_type), y[design.kept]
        return cls(x, y, names, design)

    def __len__(self) -> int:
        """The number of entries, which is less than `size` if there are counts."""
        return len(self.labels)

    @property
    def size(self) -> int:
        return self.design.size

    @property
    def weights(self) -> Floats | None:
        return self.design.weights

    @property
    def counts(self) -> Floats | None:
        return self.design.counts

    @property
    def clusters(self) -> Indices | None:
        return self.design.clusters

    @property
    def mass(self) -> Floats | None:
        return self.design.mass

    @property
    def kept(self) -> Bools | None:
        return self.design.kept

    def take(self, which: Indices | Bools) -> Self:
        scores = ClassScores(self.scores.score[which], self.scores.score_type)
        return type(self)(scores, self.labels[which], self.classes, self.design.take(which))

    def against_rest(self, column: int) -> Rows:
        """One class's scores, and whether the label is that class."""
        return replace(self.design, scores=self.scores.column(column), labels=self.labels == column)

    def top_label(self) -> Rows:
        """The most probable class's score, and whether the label is that class."""
        scores = self.scores
        values = scores.log_odds if scores.score_type == "margin" else scores.probability
        best = Scores(values[np.arange(len(self)), scores.top], scores.score_type)
        return replace(self.design, scores=best, labels=self.labels == scores.top)
