"""Outputs that lose nothing and leave nothing, and limits that refuse before memory runs out."""

import gzip
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import xlsxwriter
from score_files import APPLY, COLUMNS, run_fixture, text  # noqa: F401

from evenodds._core import write_text
from evenodds._tables import writing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and devices")


def shell(line, before=":"):
    """`python` in the line is this interpreter."""
    script = f'{before}; exec "$0" {line.removeprefix("python")}'
    threads = {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "2"}
    return subprocess.run(
        ["sh", "-c", script, sys.executable],
        capture_output=True,
        text=True,
        env=os.environ | threads,
    )


def assert_refused(done, words):
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert words in done.stderr


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_force_keeps_a_files_mode_and_a_link_to_it(run, name):
    Path("kept").touch(0o600)
    Path(name).symlink_to("kept")
    for command in (APPLY, ("fit", "in", *COLUMNS, "--method", "platt")):
        Path("kept").write_text("")
        run(*command, "-o", name, "--force")
        assert Path(name).is_symlink()
        assert Path("kept").stat().st_size
        assert Path("kept").stat().st_mode & 0o777 == 0o600


def test_a_link_into_a_read_only_cache_is_not_written_through(tmp_path):
    (tmp_path / "cached").touch(0o444)
    (tmp_path / "out").symlink_to("cached")
    write_text(tmp_path / "out", "new")
    assert [(tmp_path / name).read_text() for name in ("cached", "out")] == ["", "new"]


@pytest.mark.parametrize("has_nameless_files", [True, False])
def test_the_later_of_two_commands_refuses(run, monkeypatch, has_nameless_files):
    write = writing._write_text

    def overtaken(*arguments):
        Path("out.csv").write_text("the other's")
        write(*arguments)

    monkeypatch.setattr(writing, "_write_text", overtaken)
    if not has_nameless_files:
        monkeypatch.delattr(os, "O_TMPFILE")
    with pytest.raises(SystemExit, match="appeared while this command ran"):
        run(*APPLY, "-o", "out.csv")
    assert Path("out.csv").read_text() == "the other's"
    assert sorted(os.listdir()) == ["c.json", "in", "out.csv"]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_killed_apply_leaves_nothing(run, name):
    Path("killed.py").write_text(
        "import os, sys\n"
        "from evenodds import cli\n"
        "from evenodds._tables import blocks, cells\n"
        "blocks.BLOCK_BYTES, numbers = 300, cells.Cells.numbers\n"
        "def die_halfway(self, *given, **named):\n"
        "    if self.batch['row'][0] > 100:\n"
        "        os.kill(os.getpid(), 9)\n"
        "    return numbers(self, *given, **named)\n"
        "cells.Cells.numbers = die_halfway\n"
        "cli.main()\n"
    )
    done = shell(f"python killed.py apply c.json - --score score -o {name} <in", "export TMPDIR=.")
    assert done.returncode == -signal.SIGKILL
    assert sorted(os.listdir()) == ["c.json", "in", "killed.py"]


@pytest.mark.parametrize(
    ("before", "ending", "words"),
    [
        ("ulimit -f 1", "-o out.parquet", "disk"),
        ("ulimit -f 1", "-o out.csv.gz", "disk"),
        (":", "-o - >/dev/full", "disk"),
        (":", "-o - >&-", "closed"),
    ],
)
def test_an_output_that_fails_gives_one_line(run, before, ending, words):
    assert_refused(shell(f"python -m evenodds {' '.join(APPLY)} {ending}", before), words)
    assert sorted(os.listdir()) == ["c.json", "in"]


def test_closed_streams_fail_only_if_the_result_goes_there(run):
    assert shell(f"python -m evenodds {' '.join(APPLY)} -o out.csv <&- >&- 2>&-").returncode == 0
    assert len(Path("out.csv").read_text().splitlines()) == 201
    assert_refused(shell(f"python -m evenodds audit in {' '.join(COLUMNS)} --json >&-"), "closed")


def audit_in_two_gigabytes():
    return shell(f"python -m evenodds audit in {' '.join(COLUMNS)}", "ulimit -v 2000000")


def test_a_stray_cell_far_out_in_a_sheet(run):
    with xlsxwriter.Workbook("in") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["label", "score"])
        sheet.write("XFD1048576", 1)
    assert_refused(audit_in_two_gigabytes(), "reaches XFD1048576")


@pytest.mark.parametrize(
    ("start", "piece", "words"),
    [
        ("", b"0", "line over the limit"),
        (text(), b"0", "line over the limit"),
        ('{"label": "', b"0", "line over the limit"),
        (text(), b"1,1\n", "limit of 50,000,000 rows"),
        ("", b'{"a":1}\n', "limit of 50,000,000 rows"),
    ],
    ids=["first line", "last line", "JSON", "rows", "JSON rows"],
)
def test_a_gigabyte_in_a_small_gzip(run, start, piece, words):
    megabyte = gzip.compress(piece * (1_000_000 // len(piece)))
    Path("in").write_bytes(gzip.compress(start.encode()) + megabyte * 1000)
    assert_refused(audit_in_two_gigabytes(), words)


def test_a_studys_table_over_the_limit_on_cells(run):
    header = ",".join(f"x{i}" for i in range(100)) + "\n"
    Path("in").write_bytes(
        gzip.compress(header.encode()) + gzip.compress((b"0," * 99 + b"1\n") * 10_000) * 210
    )
    Path("study.py").write_text(
        "from evenodds._core import exits_cleanly\n"
        "from evenodds.pipeline.data import own, settings\n"
        "with exits_cleanly():\n"
        "    own.read_own(settings.OwnTable(kind='table', title='t', path='in', label='x0'))\n"
    )
    assert_refused(shell("python study.py", "ulimit -v 2000000"), "limit of 2,000,000 rows")
