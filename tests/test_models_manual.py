"""The examples of the pages on CalibratedModel run in order, with no warning."""

import sys

from projects import Project
from test_docs import python_of


def test_the_reference_for_models(tmp_path):
    Project(tmp_path).run(sys.executable, "-W", "error", "-c", python_of("models.md"))
    assert (tmp_path / "cal.json").exists()


def test_the_page_for_users_of_scikit_learn(tmp_path):
    Project(tmp_path).run(sys.executable, "-W", "error", "-c", python_of("from-scikit-learn.md"))
