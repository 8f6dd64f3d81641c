"""The report's text. Every sentence that states a result is built from that run's numbers."""

from evenodds._render import Block
from evenodds.paper import claims, findings, leads, methods, setup
from evenodds.pipeline import Run

__all__ = ["Run", "paper"]


def paper(run: Run) -> list[Block]:
    sections = (
        findings.section,
        setup.design,
        claims.section,
        methods.comparison,
        methods.in_sample,
        methods.bins,
        methods.learning,
        leads.seeds,
        leads.sigmoid,
        leads.naive_bayes,
        methods.gallery,
        setup.provenance,
    )
    return [block for section in sections for block in section(run)]
