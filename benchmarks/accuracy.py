"""Every binary method's test losses, ours and the peers', and their regret.

Regret is a method's test loss minus that of the best method in the same case. A method that
raises, or returns NaN, is scored as if it had left the scores alone.

The losses are kept case by case in results/. Our own methods are measured on every run. A peer
is measured only where the file lacks its loss, which takes the peers' environment.
"""

import argparse
import contextlib
import hashlib
import warnings
from pathlib import Path

import numpy as np
import peers
import polars as pl
from cases import SIZE_CLASSES, cases
from tqdm import tqdm

import evenodds

RESULTS = Path(__file__).parent / "results"
HARM = 1.01  # times the Brier score of the scores as they were


def ours(method):
    return lambda p, y, new, w=None: evenodds.Calibrator(method).fit(p, y, w).predict(new)


def losses(p, truth):
    clipped = p.clip(1e-15, 1 - 1e-15)
    brier = truth * (1 - p) ** 2 + (1 - truth) * p**2
    return brier.mean(), -np.mean(truth * np.log(clipped) + (1 - truth) * np.log1p(-clipped))


def measure(case, calibrate, takes_weights):
    """A method that takes no weights gets each row repeated by its rounded weight."""
    arguments = [case.scores.copy(), case.labels.astype(int), case.test_scores.copy()]
    if case.weights is not None and takes_weights:
        arguments.append(case.weights.copy())
    elif case.weights is not None:
        arguments[:2] = (each.repeat(case.weights.round().astype(int)) for each in arguments[:2])
    np.random.seed(0)  # noqa: NPY002 (some peers draw from the global generator)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(None):
            p = np.ravel(calibrate(*arguments)).astype(float)
    except ImportError:
        raise
    except Exception:
        p = np.array([np.nan])
    failed = not np.isfinite(p).all()
    brier, log_loss = losses(case.test_scores if failed else p.clip(0, 1), case.truth)
    return {"brier": float(f"{brier:.7g}"), "log_loss": float(f"{log_loss:.7g}"), "failed": failed}


def fingerprint(case):
    """Tells the cases apart, and whether a stored loss is still for the same rows."""
    content = case.scores.astype(np.float32).tobytes() + case.labels.tobytes()
    return hashlib.sha256(content).hexdigest()[:8]


def measure_all(problems, stored, own):
    """A row for each case and method. `own` maps the name to record to a method of ours."""
    known = {}
    for row in stored:
        known.setdefault(row["case"], {})[row["method"]] = row
    rows = []
    for case in tqdm(problems, disable=None):
        key = {"case": fingerprint(case)}
        found = known.get(key["case"], {})
        for name, method in own.items():
            found[name] = key | {"method": name} | measure(case, ours(method), True)
        for name in peers.CALIBRATORS.keys() - found.keys():
            result = measure(case, peers.CALIBRATORS[name], name in peers.WEIGHTED)
            found[name] = key | {"method": name} | result
        rows += [found[name] for name in sorted(found)]
    return pl.DataFrame(rows)


def describe(problems):
    return pl.DataFrame(
        {
            "case": fingerprint(case),
            "kind": case.kind,
            "name": case.name,
            "rows": len(case.labels),
            "positives": int(case.labels.sum()),
        }
        for case in problems
    )


def summarise(table):
    """Two tables of mean regret, times 1,000: by class of size, and by kind of case."""
    brier, log_loss, rows = pl.col("brier"), pl.col("log_loss"), pl.col("rows")

    def brier_of(method):
        return brier.filter(pl.col("method") == method).first().over("case")

    table = table.with_columns(
        regret=1000 * (brier - brier.min().over("case")),
        log_regret=1000 * (log_loss - log_loss.min().over("case")),
        behind=1000 * (brier - brier_of("auto")),
        harmed=brier > HARM * brier_of("uncalibrated"),
        whose=pl.when(pl.col("method").is_in(list(peers.CALIBRATORS)))
        .then(pl.lit("peer"))
        .otherwise(pl.lit("ours")),
    )
    regret, behind, problems = pl.col("regret"), pl.col("behind"), table.unique("case")

    def means(subsets):
        return [
            regret.filter(subset).mean().alias(f"{name} ({len(problems.filter(subset))})")
            for name, subset in subsets.items()
        ]

    tops = [max(sizes) for sizes in SIZE_CLASSES.values()][:-1]
    size_class = sum((rows > top).cast(int) for top in tops)
    by_size = table.group_by("method", "whose").agg(
        regret.mean().alias("Brier"),
        *means({name: size_class == i for i, name in enumerate(SIZE_CLASSES)}),
        behind.mean().alias("behind auto"),
        (behind.std() / pl.len().sqrt()).alias("its s.e."),
        pl.col("log_regret").mean().alias("log loss"),
        pl.col("harmed", "failed").sum(),
    )
    kinds = {kind: pl.col("kind") == kind for kind in sorted(set(table["kind"]))}
    by_kind = table.group_by("method").agg(regret.mean().alias("Brier"), *means(kinds))
    return by_size.sort("Brier", "method"), by_kind.sort("Brier", "method")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", default="held_out", choices=["held_out", "development"])
    parser.add_argument(
        "--release",
        metavar="VERSION",
        help="with an earlier release on PYTHONPATH, record its auto under that version",
    )
    options = parser.parse_args()
    own = {name: name for name in evenodds.METHODS}
    if options.release:
        own = {f"auto {options.release}": "auto"}
    problems = cases(options.suite)
    files = [RESULTS / f"binary-{options.suite}-{part}.csv" for part in ("cases", "losses")]
    stored = pl.read_csv(files[1], schema_overrides={"case": str}) if files[1].exists() else None
    tables = (
        describe(problems),
        measure_all(problems, [] if stored is None else stored.rows(named=True), own),
    )
    if any(case.kind == "published" for case in problems):
        RESULTS.mkdir(exist_ok=True)
        for table, file in zip(tables, files, strict=True):
            table.write_csv(file)
    else:
        print("EVENODDS_PREDICTIONS is not set, so some cases are left out and nothing is saved.")
    print(f"Mean regret x 1000 over {len(problems)} cases")
    with pl.Config(
        tbl_formatting="MARKDOWN",
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_width_chars=-1,
        fmt_str_lengths=40,
        float_precision=2,
    ):
        print(*summarise(tables[0].join(tables[1], on="case")), sep="\n\n")


if __name__ == "__main__":
    main()
