"""The score-file commands as whole processes, beside scripts of pandas and the peers."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from measure import best
from speed_library import sample

from evenodds._render import TextTable

EVENODDS = str(Path(sys.executable).with_name("evenodds"))
PEER_AUDIT = """
import numpy as np, pandas as pd
from model_diagnostics.scoring import SquaredError, decompose
from relplot.metrics import smECE
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
table = pd.read_csv("in.csv")
y, p = table.label.to_numpy(), table.score.to_numpy()
print(metrics.brier_score_loss(y, p), metrics.log_loss(y, p), metrics.roc_auc_score(y, p))
print(metrics.accuracy_score(y, p >= 0.5), metrics.f1_score(y, p >= 0.5), smECE(p, y))
print(calibration_curve(y, p, n_bins=10), decompose(y, p, scoring_function=SquaredError()))
print(LogisticRegression(C=np.inf).fit(np.log(p / (1 - p))[:, None], y).coef_)
"""
PEER_FIT_AND_APPLY = """
import pandas as pd
from sklearn.isotonic import IsotonicRegression
table = pd.read_csv("in.csv")
fit = IsotonicRegression(out_of_bounds="clip").fit(table.score, table.label)
table.assign(calibrated=fit.predict(table.score)).to_csv("peer.csv", index=False)
"""
PEER_FIT = """
import joblib, pandas as pd
from sklearn.isotonic import IsotonicRegression
table = pd.read_csv("in.csv")
joblib.dump(IsotonicRegression(out_of_bounds="clip").fit(table.score, table.label), "peer.joblib")
"""
PEER_APPLY = """
import joblib, pandas as pd
table = pd.read_csv("in.csv")
calibrated = joblib.load("peer.joblib").predict(table.score)
table.assign(calibrated=calibrated).to_csv("peer.csv", index=False)
"""
# The usual way to intervals: a bootstrap, with fewer draws for long files.
PEER_INTERVALS = """
import numpy as np, pandas as pd
from sklearn import metrics
table = pd.read_csv("in.csv")
y, p, rng = table.label.to_numpy(), table.score.to_numpy(), np.random.default_rng(0)
scores = (metrics.brier_score_loss, metrics.log_loss, metrics.roc_auc_score)
draws = (rng.integers(len(y), size=len(y)) for _ in range(1000 if len(y) < 20_000 else 200))
print(np.quantile([[f(y[d], p[d]) for f in scores] for d in draws], [0.025, 0.975], axis=0))
"""
COLUMNS = "in.csv --label label --score score"
FIT = f"fit {COLUMNS} -o cal.json --force"
APPLY = "apply cal.json in.csv --score score -o out.csv --force"
JOBS = [
    (1_000, ["--help"], None),
    *(
        (rows, ours, peer)
        for rows in (1_000, 100_000, 1_000_000)
        for ours, peer in [
            ([f"audit {COLUMNS}"], PEER_INTERVALS),
            ([f"audit {COLUMNS} --json"], PEER_AUDIT),
            ([FIT], None),
            ([f"{FIT} --method isotonic"], PEER_FIT),
            ([APPLY], PEER_APPLY),
            ([f"{FIT} --method isotonic", APPLY], PEER_FIT_AND_APPLY),
        ]
    ),
    (10_000_000, [f"audit {COLUMNS} --json"], PEER_AUDIT),
    (20_000_000, [APPLY], None),
]


def commands():
    table, written = [], None
    with tempfile.TemporaryDirectory() as folder:
        for rows, ours, peer in JOBS:
            if rows != written:
                p, y, _ = sample(written := rows)
                pl.DataFrame({"id": np.arange(rows), "label": y, "score": p}).write_csv(
                    Path(folder, "in.csv")
                )
            seconds, megabytes = best([[EVENODDS, *line.split()] for line in ours], cwd=folder)
            theirs = ["", "", ""]
            if peer:
                slower, more = best([[sys.executable, "-c", peer]], cwd=folder)
                theirs = [f"{slower:.2f}", f"{more:.0f}", f"{slower / seconds:.1f}x"]
            name = (
                " + ".join(ours)
                .replace(APPLY, "apply")
                .replace(FIT, "fit")
                .replace(f" {COLUMNS}", "")
            )
            table.append([name, f"{rows:,}", f"{seconds:.2f}", f"{megabytes:.0f}", *theirs])
    yield TextTable(["command", "rows", "s", "MB", "peer, s", "peer, MB", "speed-up"], table)
    yield many_groups()


def many_groups():
    """The largest report that `audit` makes."""
    p, y, _ = sample(100_000)
    scores = {f"s{index}": p ** (1 + index / 20) for index in range(12)}
    table = pl.DataFrame({"label": y, "group": np.arange(len(y)) % 100} | scores)
    line = f"audit in.csv --label label --score {' '.join(scores)} --by group --html a.html --force"
    with tempfile.TemporaryDirectory() as folder:
        table.write_csv(Path(folder, "in.csv"))
        seconds, megabytes = best([[EVENODDS, *line.split()]], cwd=folder)
    return f"100 groups by 12 columns, 100,000 rows, --html: {seconds:.1f} s, {megabytes:.0f} MB"
