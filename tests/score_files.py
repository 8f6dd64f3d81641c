"""What the tests of score files share: one small table, and the commands run on it."""

import json
from contextlib import chdir
from pathlib import Path

import pytest
from conftest import simulate

import evenodds
from evenodds.cli import main

P, Y = simulate(200)
P = P.round(3).clip(0.001, 0.999)
COLUMNS = ("--label", "label", "--score", "score")
APPLY = ("apply", "c.json", "in", "--score", "score")
BRIER = ((P - Y) ** 2).mean()


def text(header="label,score", row="{y},{p}", end="\n", labels=(0, 1)):
    rows = [
        row.format(i=i, y=labels[y], p=p, comma=str(p).replace(".", ","), pct=f"{100 * p:.1f}")
        for i, (y, p) in enumerate(zip(Y, P, strict=True))
    ]
    return end.join([header, *rows, ""])


class Commands:
    """Runs a command in this process, on `content` as the file `in`."""

    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, *arguments, content=None):
        if content is not None:
            Path("in").write_bytes(content.encode() if isinstance(content, str) else content)
        main(arguments)
        return self.capsys.readouterr()

    def audit(self, *options, content=None, file="in"):
        output = self("audit", file, *COLUMNS, "--json", *options, content=content)
        return json.loads(output.out)["score"]


@pytest.fixture(name="run")
def run_fixture(tmp_path, capsys):
    with chdir(tmp_path):
        Path("in").write_text(text())
        evenodds.Calibrator("platt").fit(P, Y).save("c.json")
        yield Commands(capsys)
