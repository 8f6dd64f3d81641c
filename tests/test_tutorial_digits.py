"""The code of docs/tutorial-digits.md runs, and shows what the page says."""

import json
import sys

import pytest
from projects import ROOT, Project
from test_docs import python_of

SUMMARY = """
import json
found = {"before": before.to_dict(), "after": after.to_dict()}
found["change"] = after.difference(before, metrics=("log_loss",))["log_loss"]
found["level"] = before.verdict().top_label.level
Path("found.json").write_text(json.dumps(found))
"""


@pytest.mark.slow
def test_the_digits_tutorial(tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data")
    print(Project(tmp_path).run(sys.executable, "-c", python_of("tutorial-digits.md") + SUMMARY))
    found = json.loads((tmp_path / "found.json").read_text())
    assert found["level"] == "too high"
    assert found["change"][2] < 0
    assert found["after"]["top_label_ece"] < found["before"]["top_label_ece"] / 2
    assert all((tmp_path / name).exists() for name in ("before.html", "digits.png", "digits.json"))
