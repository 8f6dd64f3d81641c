"""Stage: the report, as one HTML file and as Markdown."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from evenodds._files import read_json, write_json, write_text
from evenodds.analysis import results as files
from evenodds.analysis.claims import Evidence, judge
from evenodds.analysis.provenance import (
    file_digests,
    naive_bayes_inputs,
    provenance,
    seeds_inputs,
)
from evenodds.paper import Run, paper
from evenodds.reporting.page import to_html, to_markdown
from evenodds.stages._litter import clear_litter
from evenodds.workspace.paths import NAIVE_BAYES, REPORT, SECOND_STUDY, SEEDS
from evenodds.workspace.settings import Settings, load_settings


def run() -> None:
    settings = load_settings()
    reports = Path(settings.reports)
    results = files.Results.in_folder(reports)
    explorations = read_json(reports / files.EXPLORATIONS)
    claims = files.rounded(judge(settings.study, Evidence(results, explorations)), digits=7)
    write_json(reports / files.CLAIMS, claims)
    if settings.study == "mnist" and SECOND_STUDY.exists():
        claims |= read_json(SECOND_STUDY)

    record = provenance(settings)
    seeds = _side_study(settings, SEEDS, seeds_inputs)
    bayes = _side_study(settings, NAIVE_BAYES, naive_bayes_inputs)
    blocks = paper(Run(settings, results, explorations, claims, record, seeds, bayes))
    write_text(reports / REPORT, to_html(blocks))
    write_text(reports / "README.md", to_markdown(blocks))
    write_json(reports / files.PROVENANCE, record | {"files": file_digests(reports)})
    clear_litter(settings)


def _side_study(
    settings: Settings, path: Path, inputs: Callable[[Settings], str]
) -> dict[str, Any] | None:
    if settings.study != "mnist" or not path.exists():
        return None
    found: dict[str, Any] = read_json(path)
    return found | {"is_current": found["settings"] == inputs(settings)}
