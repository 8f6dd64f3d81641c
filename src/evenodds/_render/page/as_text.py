"""A page as terminal text."""

import textwrap
from collections.abc import Sequence

from evenodds._render.page.blocks import (
    Block,
    Bullets,
    Callout,
    Contents,
    Folded,
    Heading,
    Image,
    Inline,
    Listing,
    TextTable,
    one_line,
    plain,
)


def to_text(blocks: Sequence[Block]) -> str:
    return "\n\n".join(filter(None, map(_text, blocks)))


def _text(block: Block) -> str:
    def fill(text: Inline, first: str = "", rest: str = "") -> str:
        return textwrap.fill(
            one_line(plain(text)),
            100,
            initial_indent=first,
            subsequent_indent=rest,
            break_long_words=False,
            break_on_hyphens=False,
        )

    match block:
        case Heading(text, _):
            return one_line(text)
        case Callout(text, _):
            return fill(text)
        case Bullets(items):
            return "\n".join(fill(item, "- ", "  ") for item in items)
        case TextTable(header, rows):
            cells = [[one_line(plain(cell)) for cell in row] for row in (header, *rows)]
            widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
            return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
        case Image() | Contents():
            return ""
        case Folded(summary, blocks):
            return to_text([Heading(summary), *blocks])
        case Listing(_, text):
            return text
        case _:
            return fill(block)
