"""The report of an audit of either kind."""

from evenodds._render.audit_page import Source, binary_blocks
from evenodds._render.class_page import class_blocks
from evenodds._render.page.blocks import Block
from evenodds.metrics import ClassReview, Review


def audit_blocks(
    found: Review | ClassReview, source: Source | None = None, *, figures: bool
) -> list[Block]:
    if isinstance(found, Review):
        return binary_blocks(found, source, figures)
    return class_blocks(found, source, figures)
