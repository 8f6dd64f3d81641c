"""A page as Markdown, as GitHub reads it."""

import html
import re
import textwrap
from collections.abc import Sequence

from evenodds._render.page.blocks import (
    Badge,
    Block,
    Bullets,
    Callout,
    Contents,
    Folded,
    Heading,
    Image,
    Inline,
    Line,
    Link,
    Listing,
    Menu,
    Note,
    Strong,
    TextTable,
    one_line,
    with_contents,
)

# Markdown has no colours, so there a badge gets a coloured dot.
DOTS = {
    "good": "\N{LARGE GREEN CIRCLE}",
    "mixed": "\N{LARGE YELLOW CIRCLE}",
    "bad": "\N{LARGE RED CIRCLE}",
    "open": "\N{MEDIUM WHITE CIRCLE}",
}


def to_markdown(blocks: Sequence[Block]) -> str:
    return "\n\n".join(filter(None, map(_markdown, with_contents(blocks)))) + "\n"


def _inline_markdown(piece: Inline) -> str:
    match piece:
        case Line(pieces):
            return "".join(map(_inline_markdown, pieces))
        case Link(text, target):
            return f"[{_inline_markdown(text)}]({target})"
        case Strong(text):
            return f"**{_inline_markdown(text)}**"
        case Badge(text, tone):
            return f"{DOTS[tone]} **{_inline_markdown(text)}**"
        case Note(text):
            return f"<br>{_inline_markdown(text)}"
        case _:
            special = r"[\\`*\[\]<>|$~&#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+](?= )"
            return re.sub(special, r"\\\g<0>", one_line(piece))


def _markdown(block: Block | Menu) -> str:
    escape = _inline_markdown
    match block:
        case Heading(text, level):
            return f"{'#' * level} {escape(text)}"
        case Callout(text, _):
            return f"> {escape(text)}"
        case Bullets(items):
            return "\n".join(f"- {escape(item)}" for item in items)
        case TextTable(header, rows):
            lines = [" | ".join(map(escape, row)) for row in (header, ["---"] * len(header), *rows)]
            return "\n".join(f"| {line} |" for line in lines)
        case Image(_, caption, path, _):
            return f"![{escape(caption)}]({path})\n\n{escape(caption)}" if path else ""
        case Listing(summary, text):
            code = textwrap.indent(text, "    ")
            return f"<details><summary>{html.escape(summary)}</summary>\n\n{code}\n</details>"
        case Folded(summary, blocks):
            title = html.escape(one_line(summary))
            return f"<details><summary>{title}</summary>\n\n{to_markdown(blocks)}\n</details>"
        case Menu(title, links):
            return f"**{escape(title)}:** " + " \N{MIDDLE DOT} ".join(map(escape, links))
        case Contents():
            return ""
        case _:
            return escape(block)
