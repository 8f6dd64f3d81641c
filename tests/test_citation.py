"""CITATION.cff keeps up with the package."""

import yaml
from projects import ROOT

import evenodds


def test_the_citation_names_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == evenodds.__version__
