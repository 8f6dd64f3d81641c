"""A sweep's results, set out as contests between the values of one setting."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from evenodds.pipeline.sweep.measurement import Measurement
from evenodds.pipeline.sweep.ranking import Rank, Run, rank

MODEL, METHOD = "model", "method"
SEEDS = ("seed", "random_state")  # the last part of the name of a setting that is only chance
NO_EFFECT, ALONE = "no effect", "alone"  # why a contest has no winner
ANY = "any"  # in a combination of settings, the value of one that is ignored

Labels = tuple[str, ...]
Key = TypeVar("Key")


class Entry(NamedTuple):
    """One job's result for one model and method. `place` has those two and the swept values."""

    job: int
    place: dict[str, str]
    measurement: Measurement | None

    def at(self, keys: Iterable[str]) -> Labels:
        return tuple(self.place[key] for key in keys)

    def identity(self, metric: str | None = None) -> str:
        """What is equal if the predictions are; and for ECE, if its bins are too."""
        if (found := self.measurement) is None:
            return "failed"
        return f"{found.rows} {found.predictions} {found.binning if metric == 'ece' else ''}"


@dataclass(frozen=True)
class Contest:
    """Candidates with all else held at `held`. A candidate that failed has no rank.

    `obstacle` says why they cannot be compared, if so. The ranks then only carry their means.
    """

    held: dict[str, str]
    ranks: dict[Labels, Rank | None]
    is_paired: bool
    obstacle: str | None

    def standing(self, candidate: Labels) -> str:
        """On other rows a lower loss need not be a better setting, so those get other words."""
        if (found := self.ranks[candidate]) is None:
            return "failed"
        unpaired = {} if self.is_paired else {"best": "lowest", "worse": "higher"}
        return self.obstacle or unpaired.get(found.standing, found.standing)

    def lowest(self) -> tuple[Labels, Rank]:
        """Of a contest in which not all have failed."""
        ranked = ((labels, found) for labels, found in self.ranks.items() if found)
        return min(ranked, key=lambda each: each[1].mean)


@dataclass(frozen=True)
class Tournament:
    """Every contest between the values of `keys`, and each entry's contest and candidate."""

    keys: Labels
    metric: str
    contests: list[Contest]
    of_entries: list[tuple[Contest, Labels]]

    def with_effect(self) -> list[Contest]:
        return [each for each in self.contests if each.obstacle not in (NO_EFFECT, ALONE)]


class Sweep:
    """All entries. One swept seed gives the replicates, and the other swept keys are `settings`."""

    def __init__(self, entries: list[Entry], swept: Sequence[str]) -> None:
        self.entries, self.swept = entries, list(swept)
        self.seeds = sorted((key for key in swept if key.rpartition(".")[2] in SEEDS), key=len)
        self.seed = self.seeds[0] if self.seeds else None
        self.settings = [key for key in swept if key not in self.seeds]
        self._affected: dict[tuple[str, bool], set[Labels]] = {}

    def values(self, key: str) -> list[str]:
        return list(dict.fromkeys(entry.place[key] for entry in self.entries))

    def _along(self, key: str) -> Iterable[list[Entry]]:
        """Sets of entries that differ in nothing but that key."""
        others = [each for each in (MODEL, METHOD, *self.swept) if each != key]
        return _grouped(self.entries, lambda entry: entry.at(others)).values()

    def affected(self, key: str, metric: str) -> set[Labels]:
        """The models and methods whose predictions it changes; for ECE, or whose bins.

        That goes by what came out, and not by what a method declares, so it holds for any.
        """
        if (known := (key, metric == "ece")) not in self._affected:
            self._affected[known] = {
                line[0].at((MODEL, METHOD))
                for line in self._along(key)
                if len({entry.identity(metric) for entry in line}) > 1
            }
        return self._affected[known]

    def is_choice(self, key: str) -> bool:
        """Not so a setting that changes what is to be predicted, or how that is judged."""
        return not key.startswith(("shift", "evaluation_")) and all(
            len({entry.measurement.rows for entry in line if entry.measurement}) < 2
            for line in self._along(key)
        )

    def compare(self, keys: Labels, metric: str) -> Tournament:
        """A setting that a method ignores does not split that method's contests."""
        others = [key for key in self.swept if key not in (*keys, self.seed)]
        methods = {key: {method for _, method in self.affected(key, metric)} for key in others}

        def held(entry: Entry) -> tuple[tuple[str, str], ...]:
            own = methods.values() if METHOD in keys else [{entry.place[METHOD]}] * len(others)
            names = [key for key in (MODEL, METHOD) if key not in keys]
            names += [key for key, each in zip(others, own, strict=True) if each & methods[key]]
            return tuple(zip(names, entry.at(names), strict=True))

        def candidate(entry: Entry) -> Labels:
            pair = entry.at((MODEL, METHOD))
            ignored = [k for k in keys if k in self.swept and pair not in self.affected(k, metric)]
            return tuple(ANY if keys[1:] and k in ignored else entry.place[k] for k in keys)

        contests = {
            place: self._hold_contest(dict(place), _grouped(entries, candidate), keys, metric)
            for place, entries in _grouped(self.entries, held).items()
        }
        of_entries = [(contests[held(entry)], candidate(entry)) for entry in self.entries]
        return Tournament(keys, metric, list(contests.values()), of_entries)

    def _hold_contest(
        self, held: dict[str, str], entries: dict[Labels, list[Entry]], keys: Labels, metric: str
    ) -> Contest:
        seed = [self.seed] if self.seed and self.seed not in keys else []
        by_seed = [{entry.at(seed): entry for entry in own} for own in entries.values()]
        seeds = list(dict.fromkeys(each for own in by_seed for each in own))
        # A mean over fewer seeds than its rivals have would not be comparable.
        whole = {
            labels: [own[each] for each in seeds]
            for labels, own in zip(entries, by_seed, strict=True)
            if all(each in own and own[each].measurement for each in seeds)
        }
        runs = [[_run_of(entry, metric) for entry in own] for own in whole.values()]
        found = [[each.measurement for each in own if each.measurement] for own in whole.values()]
        obstacle = None
        if len(entries) < 2:
            obstacle = NO_EFFECT if keys[1:] else ALONE
        elif len({tuple(each.identity(metric) for each in own.values()) for own in by_seed}) < 2:
            obstacle = NO_EFFECT
        elif set(keys) & set(self.seeds):
            obstacle = "replicate"
        elif metric == "ece" and len({each.binning for own in found for each in own}) > 1:
            obstacle = "other bins"
        elif len({tuple(run.identity for run in own) for own in runs}) < 2:
            obstacle = "unopposed"
        ranks = dict(zip(whole, rank(runs, compared=not obstacle), strict=True)) if runs else {}
        is_paired = len({tuple(each.rows for each in own) for own in found}) < 2
        is_paired &= not any(key.startswith("shift") for key in keys)  # the same rows, but harder
        return Contest(held, {labels: ranks.get(labels) for labels in entries}, is_paired, obstacle)


def _run_of(entry: Entry, metric: str) -> Run:
    assert entry.measurement is not None
    return Run(entry.identity(metric), entry.measurement.design, entry.measurement.losses[metric])


def _grouped(entries: Iterable[Entry], key: Callable[[Entry], Key]) -> dict[Key, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return groups
