"""Stage: the report, as one HTML file and as Markdown."""

from pathlib import Path
from typing import Any

from evenodds._files import read_json, write_json, write_text
from evenodds.reporting.page import to_html, to_markdown
from evenodds.stages import _results as files
from evenodds.stages._claims import Evidence, judge
from evenodds.stages._paper import Run, paper
from evenodds.stages._provenance import (
    file_digests,
    naive_bayes_settings,
    provenance,
    replicated_settings,
)
from evenodds.stages._settings import NAIVE_BAYES, SECOND_STUDY, SEEDS, Settings, load_settings


def run() -> None:
    settings = load_settings()
    reports = Path(settings.reports)
    results, explorations = (
        files.Results.in_folder(reports),
        read_json(reports / files.EXPLORATIONS),
    )
    claims = files.rounded(judge(settings.study, Evidence(results, explorations)), digits=7)
    write_json(reports / files.CLAIMS, claims)
    if settings.study == "mnist" and SECOND_STUDY.exists():
        claims |= read_json(SECOND_STUDY)

    record = provenance(settings)
    seeds = _side_study(settings, SEEDS, replicated_settings(settings))
    bayes = _side_study(settings, NAIVE_BAYES, naive_bayes_settings(settings))
    blocks = paper(Run(settings, results, explorations, claims, record, seeds, bayes))
    write_text(reports / "report.html", to_html(blocks))
    write_text(reports / "README.md", to_markdown(blocks))
    write_json(reports / files.PROVENANCE, record | {"files": file_digests(reports)})


def _side_study(settings: Settings, path: Path, digest: str) -> dict[str, Any] | None:
    if settings.study != "mnist" or not path.exists():
        return None
    found: dict[str, Any] = read_json(path)
    return found | {"is_current": found["settings"] == digest}
