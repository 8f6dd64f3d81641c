"""`evenodds fit`"""

import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from evenodds._core import EvenoddsError, Rows, replacing
from evenodds._render import Block, TextTable, interval, significant, to_text
from evenodds.calibration import Method, is_reversed, method_named, save
from evenodds.cli._common import check_free, score_file
from evenodds.cli._scored_rows import score_type, scored_rows, warn_of_counts
from evenodds.metrics import Gain, direction, expected_gain

REVERSED = (
    "The scores run the wrong way: higher ones have fewer positives. If they are the other "
    "class's, name the right column or set --positive, and fit again."
)


def run(options: Namespace) -> None:
    check_free(options, options.output)
    method = method_named(options.method, bins=options.bins, strategy=options.strategy)
    file = score_file(options, [options.score], score_type(options))
    warn_of_counts(file, options)
    rows = scored_rows(file, options.score, options)
    fitted = method.fit(rows)
    if options.output == "-":
        with TemporaryDirectory() as folder:
            save(fitted, path := Path(folder, "calibrator.json"))
            print(path.read_text(), end="")
    else:
        with replacing(Path(options.output), overwrite=options.force) as scratch:
            save(fitted, scratch)
    runs_backwards = is_reversed(rows)
    parts = [fitted.explain(), to_text(_gain(method, rows, runs_backwards))]
    if options.output != "-":
        parts.append(f"Saved {options.output}.")
    print(*parts, sep="\n\n", file=sys.stderr if options.output == "-" else sys.stdout)


def _gain(method: Method, rows: Rows, runs_backwards: bool) -> list[Block]:
    try:
        gain = expected_gain(method, rows)
    except EvenoddsError as error:
        failure = f"The gain to expect could not be cross-validated: {error}"
        return [failure, REVERSED] if runs_backwards else [failure]
    table = [
        [name, significant(before, 4), significant(after, 4), interval(change, signed=True)]
        for name, (before, after, change) in (("brier", gain.brier), ("log_loss", gain.log_loss))
    ]
    without = "it" if rows.clusters is None else "its cluster"
    margins = " Before, margins are read as log-odds." if rows.scores.score_type == "margin" else ""
    return [
        f"Cross-validated on {gain.rows:,} rows, each scored by a calibrator fitted without "
        f"{without} (5 folds; lower is better).{margins}",
        TextTable(["metric", "before", "after", "change (95% interval)"], table),
        REVERSED if runs_backwards else _outlook(gain, method),
    ]


def _outlook(gain: Gain, method: Method) -> str:
    if gain.no_interval:
        return f"The change has no interval. {gain.no_interval}"
    moves = {
        "Brier score": direction(gain.brier.change),
        "log loss": direction(gain.log_loss.change),
    }
    better, worse = (" and ".join(name for name in moves if moves[name] == way) for way in (-1, 1))
    cure = "leave the scores as they are" if method.name == "auto" else "try the method auto"
    if worse:
        despite = f", though {better} improves" if better else ""
        return f"Expect a loss in {worse}{despite}: {cure}."
    if not better:
        return "No clear gain on these rows."
    if gain.log_loss.after > gain.log_loss.before:
        return f"The Brier score improves, but log loss may get worse: {cure}."
    return f"Expect a gain in {better}."
