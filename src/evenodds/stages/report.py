"""Stage: the report, as one HTML file and as Markdown."""

from evenodds._core import write_json, write_text
from evenodds._render import to_html, to_markdown
from evenodds.pipeline import (
    PROVENANCE,
    REPORT,
    Workspace,
    file_digests,
    load_settings,
    provenance_of,
    rounded,
    write_paper,
)
from evenodds.studies import CLAIMS_FILE, Judgements, study_of


def run(workspace: Workspace) -> None:
    study = study_of(load_settings(workspace), workspace)
    found, folder = study.run(), workspace.reports
    claims = study.judge(found)
    provenance = provenance_of(found.settings, study.quoted())
    blocks = write_paper(found, provenance, study.additions(found, claims))
    write_json(folder / CLAIMS_FILE, rounded(Judgements.dump_python(claims), digits=7))
    write_text(folder / REPORT, to_html(blocks))
    write_text(folder / "README.md", to_markdown(blocks))
    provenance.files = file_digests(workspace, CLAIMS_FILE)
    write_json(folder / PROVENANCE, provenance.model_dump())
