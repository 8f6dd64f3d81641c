"""`evenodds fit`"""

from argparse import Namespace

import numpy as np

from evenodds._core import EvenoddsError, Rows, ScoreType
from evenodds._render import Block, TextTable, interval, number, to_text
from evenodds.calibration import Method, method_named, out_of_fold, save
from evenodds.cli._common import check_free, score_file
from evenodds.metrics import direction, mean_losses

MOST_ROWS = 200_000  # for the estimate of the gain; more would only cost time
OUTLOOKS = {
    -1: "Expect a gain.",
    0: "No clear gain on these rows.",
    1: "Expect a loss: try the method auto.",
}


def run(options: Namespace) -> None:
    check_free(options, options.output)
    method = method_named(options.method, bins=options.bins, strategy=options.strategy)
    score_type: ScoreType = "margin" if options.margin else "probability"
    file = score_file(options, [options.score], score_type)
    rows = Rows.from_arrays(
        file.scores[options.score], file.labels, file.weights, score_type=score_type
    )
    fitted = method.fit(rows)
    save(fitted, options.output)
    print(fitted.explain(), to_text(_gain(method, rows)), f"Saved {options.output}.", sep="\n\n")


def _gain(method: Method, rows: Rows) -> list[Block]:
    if len(rows) > MOST_ROWS:
        rows = rows.take(np.random.default_rng(0).choice(len(rows), MOST_ROWS, replace=False))
    try:
        after = out_of_fold(method, rows)
    except EvenoddsError as error:
        return [f"The gain to expect could not be cross-validated: {error}"]
    losses = mean_losses(rows, rows.scores.probability, after)
    table = [
        [name, number(old), number(new), interval(change, signed=True)]
        for name, (old, new, change) in losses.items()
    ]
    outlook = OUTLOOKS[direction(losses["brier"][2])]
    margins = " Before, margins are read as log-odds." * (rows.scores.score_type == "margin")
    return [
        f"Cross-validated on {len(rows):,} rows, each scored by a calibrator fitted without it "
        f"(5 folds; lower is better).{margins}",
        TextTable(["metric", "before", "after", "change (95% interval)"], table),
        outlook,
    ]
