"""A comparison in words and tables."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from evenodds._render import Block, Bullets, Callout, Heading, TextTable, counted, listed, number
from evenodds.pipeline.compare.comparison import (
    NEGLIGIBLE,
    OTHER_BINS,
    SEED_ONLY,
    WITHIN_NOISE,
    Change,
    Comparison,
    Move,
)
from evenodds.pipeline.compare.seeds import FEWEST_SEEDS

MOST_MOVES = 15
LONGEST_VALUE = 40
ENOUGH_SEEDS = 10
NOT_REAL = {
    WITHIN_NOISE: "within noise",
    NEGLIGIBLE: "negligible",
    SEED_ONLY: "due to the seed only, since nothing else changed",
    OTHER_BINS: "of an ECE with other bins, which cannot be compared",
}


def _sum_up(comparison: Comparison) -> Callout:
    if not comparison.matches:
        return Callout("The two have no model and method in common.", "open")
    if not comparison.moves:
        return Callout("No metric moved.", "good")
    real = [move for move in comparison.moves if move.is_real]
    if not real:
        return Callout("No metric got better or worse beyond noise.", "good")
    counts = Counter(move.verdict for move in real)
    text = listed(f"{counted(count, 'metric')} got {word}" for word, count in counts.items())
    text = f"Beyond noise, {text}."
    if not (regressions := comparison.regressions):
        return Callout(f"{text} No Brier score, log loss or AUC got worse.", "good")
    text += f" There is a regression in {_models_of(regressions)}."
    if all(move.lacks_seeds for move in regressions):
        text += " It may be the luck of retraining, which cannot be judged without seeds."
    return Callout(text, "bad")


def describe_moves(comparison: Comparison) -> Iterator[Block]:
    """The real moves, a count of the rest, and what the noise includes."""
    yield Heading("Metrics")
    yield _sum_up(comparison)
    if not comparison.moves:
        return
    real = [move for move in comparison.moves if move.is_real]
    shown = _choose_leading(real)
    if shown:
        yield list_moves(shown)
    counts = Counter(move.verdict for move in comparison.moves)
    rest = [f"{counts[verdict]} {words}" for verdict, words in NOT_REAL.items() if counts[verdict]]
    if hidden := len(real) - len(shown):
        rest.insert(0, f"{hidden} more beyond noise")
    if rest:
        yield f"{'Other' if shown else 'All'} moves: {'; '.join(rest)}."
    yield " ".join(_explain_noise(comparison))
    if lacking := [move for move in comparison.moves if move.lacks_seeds]:
        yield Callout(_explain_lack_of_seeds(comparison, lacking), "open")


def list_moves(moves: Sequence[Move]) -> TextTable:
    def row(move: Move) -> list[str]:
        digits = next((d for d in range(5, 12) if round(move.change, d - 1)), 12)
        return [
            move.match.model,
            move.match.method,
            move.metric,
            number(move.before, digits),
            number(move.after, digits),
            number(move.change, digits, signed=True),
            f"±{move.noise:.{digits}f}",
            move.verdict,
        ]

    header = ["Model", "Method", "Metric", "Before", "After", "Change", "Noise", "Verdict"]
    return TextTable(header, list(map(row, moves)))


def _choose_leading(real: list[Move]) -> list[Move]:
    """The largest of each model and direction in turn, so that one model hides no other."""
    places: dict[tuple[str, str], list[int]] = {}
    for place, move in enumerate(real):
        places.setdefault((move.match.model, move.verdict), []).append(place)
    in_turn = [place for place in chain(*zip_longest(*places.values())) if place is not None]
    return [real[place] for place in sorted(in_turn[:MOST_MOVES])]


def _explain_noise(comparison: Comparison) -> Iterator[str]:
    moves = comparison.moves
    yield "Noise is the bound that chance keeps for all moves at once, 95 times in 100."
    if moves[0].match.is_paired:
        yield "Both sides scored the same validation rows, so the differences are paired."
    else:
        yield "The sides scored different validation rows, so the differences are not paired."
    if not any(move.match.is_retrained for move in moves):
        yield "No model was retrained."
    if seeded := [move for move in moves if move.seeds]:
        fewest, most = (end(move.seeds for move in seeded) for end in (min, max))
        count = f"{fewest} to {most}" if fewest < most else most
        yield f"It includes the noise of retraining {_models_of(seeded)}, from {count} seeds."
        if most < ENOUGH_SEEDS:
            yield "So few seeds leave it wide, and more would narrow it."


def _explain_lack_of_seeds(comparison: Comparison, lacking: list[Move]) -> str:
    what = _models_of(lacking)
    seeded = {move.match.model for move in comparison.moves if move.seeds}
    if all(move.match.model in seeded for move in lacking):  # under other methods
        what += f" under {listed(dict.fromkeys(move.match.method for move in lacking))}"
    if comparison.after.snapshot is None:
        cure = f"add `'seed=range({ENOUGH_SEEDS})'` to the sweep"
    else:
        cure = (
            f"run `evenodds sweep 'seed=range({ENOUGH_SEEDS})' hydra.sweep.dir=reports/seeds` "
            "with either side's settings, and commit that folder"
        )
    return (
        f"The noise of retraining is not known for {what}: neither side's settings were run with "
        f"{FEWEST_SEEDS} or more seeds. So only the noise of the validation rows counts, and a "
        f"move beyond it may still be luck. To allow for retraining, {cure}."
    )


def _models_of(moves: Sequence[Move]) -> str:
    return listed(sorted({move.match.model for move in moves}))


def describe_inputs(comparison: Comparison) -> Iterator[Block]:
    """The settings, data, code and libraries that changed."""

    def row(change: Change) -> list[str]:
        return [change.name, show_value(change.before), show_value(change.after)]

    yield Heading("Settings")
    settings, notes = comparison.changed_settings(), comparison.added_and_removed()
    if not settings and not notes:
        yield "No setting changed."
    if changes := settings + comparison.changed_inputs():
        yield TextTable(["What", "Before", "After"], list(map(row, changes)))
    if notes:
        yield Bullets(notes)


def show_value(value: object) -> str:
    if value is None:
        return "(not set)"
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= LONGEST_VALUE else f"{text[:18]}...{text[-19:]}"
