"""What several commands do alike."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from evenodds._core import EvenoddsError

if TYPE_CHECKING:
    from evenodds._core import ScoreType
    from evenodds._tables import ScoreFile


def check_free(options: Namespace, *targets: str | Path | None) -> None:
    """Refuse to overwrite a file without --force. Call it first, so that no work is wasted."""
    for target in targets:
        if target is not None and target != "-" and Path(target).exists():
            if not Path(target).is_file():
                raise EvenoddsError(f"{target} is not a regular file. Give the name of a file.")
            if not options.force:
                raise EvenoddsError(
                    f"{target} exists. Choose another name, or add --force to replace it."
                )


def score_file(
    options: Namespace,
    scores: Sequence[str],
    score_type: "ScoreType" = "probability",
    by: Sequence[str] = (),
) -> "ScoreFile":
    from evenodds._tables import read_scores

    shared = {
        key: vars(options)[key]
        for key in ("weight", "count", "cluster", "positive", "percent", "drop_missing", "sheet")
    }
    found = read_scores(options.file, options.label, scores, score_type=score_type, by=by, **shared)
    if found.dropped:
        print(
            f"Dropped {found.dropped:,} rows with a missing or unreadable value.", file=sys.stderr
        )
    return found
