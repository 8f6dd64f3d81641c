"""Stage: the report, as one HTML file and as Markdown."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from evenodds._core import read_json, write_json, write_text
from evenodds._render import to_html, to_markdown
from evenodds.pipeline import (
    NAIVE_BAYES,
    REPORT,
    SECOND_STUDY,
    SEEDS,
    Run,
    Settings,
    file_digests,
    load_settings,
    naive_bayes_inputs,
    provenance,
    seeds_inputs,
)
from evenodds.pipeline.results import files
from evenodds.stages._litter import clear_litter
from evenodds.studies import Evidence, judge, paper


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
