"""A page of plain text blocks, as HTML, Markdown or terminal text.

No block holds markup, so each renderer escapes everything and users' text stays text.
"""

import base64
import html
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias


class Heading(NamedTuple):
    text: str
    level: int = 2


class Bullets(NamedTuple):
    items: Sequence[str]


class TextTable(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Image(NamedTuple):
    """HTML embeds the bytes; Markdown links to `path`, or leaves the image out without one."""

    png: bytes
    caption: str
    path: str | None = None


class Listing(NamedTuple):
    summary: str
    text: str


class Callout(NamedTuple):
    """A paragraph that stands out. `tone` is "good", "bad" or "open"."""

    text: str
    tone: str


Block: TypeAlias = str | Callout | Heading | Bullets | TextTable | Image | Listing

CSS = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1b1b1b; background: #fff; margin: 0; }
main { max-width: 68rem; margin: auto; padding: 1rem 1rem 4rem; overflow-wrap: break-word; }
p, ul, figcaption { max-width: 46rem; }
h1 { line-height: 1.2; }
h2 { margin-top: 2.2em; border-bottom: 1px solid #ddd; }
h3 { margin: 1.8em 0 0.4em; font-size: 1rem; }
li { margin: 0.3em 0; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.88rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.3em 0.8em 0.3em 0; text-align: left; vertical-align: top; }
th { border-bottom: 2px solid #888; }
td { border-bottom: 1px solid #e4e4e4; }
td.short { white-space: nowrap; }
td.long { min-width: 13em; }
figure { margin: 1.5rem 0; }
figcaption { color: #555; font-size: 0.88rem; }
img { display: block; width: 100%; }
pre { background: #f5f5f5; padding: 0.8em; font-size: 0.8rem; overflow-x: auto; }
.scroll + .scroll { margin-top: 1.5em; }
.callout { border-left: 6px solid #777; background: #f5f5f5; padding: 0.6em 0.9em; }
.callout.good { border-color: #009e73; }
.callout.bad { border-color: #d55e00; }
@media print {
  body { font-size: 10pt; }
  main { padding: 0; }
  table { font-size: 8pt; }
  .scroll { overflow: visible; }
  td.short { white-space: normal; }
  td.long { min-width: 0; }
  img { min-width: 0 !important; max-height: 23cm; object-fit: contain; object-position: left; }
  figure, tr, .callout { break-inside: avoid; }
  h2, h3 { break-after: avoid; }
}
"""
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def to_html(blocks: Sequence[Block]) -> str:
    """One file that needs no network, and whose policy forbids any."""
    title = next(block.text for block in blocks if isinstance(block, Heading))
    body = "\n".join(map(_html, blocks))
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
        f'<link rel="icon" href="data:,">\n<title>{html.escape(title)}</title>\n'
        f"<style>{CSS}</style>\n<main>\n{body}\n</main>\n</html>\n"
    )


def to_html_fragment(blocks: Sequence[Block]) -> str:
    """For a notebook, whose own styles then apply."""
    return "<div>" + "\n".join(map(_html, blocks)) + "</div>"


def _html(block: Block) -> str:
    escape = html.escape
    match block:
        case Heading(text, level):
            return f"<h{level}>{escape(text)}</h{level}>"
        case Callout(text, tone):
            return f'<p class="callout {escape(tone)}">{escape(text)}</p>'
        case Bullets(items):
            return "<ul>" + "".join(f"<li>{escape(item)}</li>" for item in items) + "</ul>"
        case TextTable(header, rows):
            head = "".join(f"<th>{escape(cell)}</th>" for cell in header)
            head = f"<thead><tr>{head}</tr></thead>"  # repeated on each printed page
            body = "\n".join("<tr>" + "".join(map(_cell, row)) + "</tr>" for row in rows)
            return f'<div class="scroll"><table>\n{head}\n{body}\n</table></div>'
        case Image(png, caption, _):
            # On a phone a wide figure scrolls, rather than shrinking until it cannot be read.
            width = int.from_bytes(png[16:20])
            style = f"min-width:{width * 0.5:.0f}px;max-width:{width * 0.8:.0f}px"
            source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
            return (
                f'<figure><div class="scroll"><img style="{style}" alt="{escape(caption)}" '
                f'src="{source}"></div><figcaption>{escape(caption)}</figcaption></figure>'
            )
        case Listing(summary, text):
            return (
                f"<details><summary>{escape(summary)}</summary><pre>{escape(text)}</pre></details>"
            )
        case _:
            return f"<p>{escape(block)}</p>"


def _cell(text: str) -> str:
    is_prose = len(text) > 40 or sum(map(str.isalpha, text)) > 24
    return f'<td class="{"long" if is_prose else "short"}">{html.escape(text)}</td>'


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def to_markdown(blocks: Sequence[Block]) -> str:
    return "\n\n".join(filter(None, map(_markdown, blocks))) + "\n"


def _markdown(block: Block) -> str:
    def escape(text: str) -> str:
        special = r"[\\`*\[\]<>|$~&#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+](?= )"
        return re.sub(special, r"\\\g<0>", _one_line(text))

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
        case Image(_, caption, path):
            return f"![]({path})\n\n{escape(caption)}" if path else ""
        case Listing(summary, text):
            code = textwrap.indent(text, "    ")
            return f"<details><summary>{html.escape(summary)}</summary>\n\n{code}\n</details>"
        case _:
            return escape(block)


def to_text(blocks: Sequence[Block]) -> str:
    return "\n\n".join(filter(None, map(_text, blocks)))


def _text(block: Block) -> str:
    def fill(text: str, first: str = "", rest: str = "") -> str:
        return textwrap.fill(
            _one_line(text),
            100,
            initial_indent=first,
            subsequent_indent=rest,
            break_long_words=False,
            break_on_hyphens=False,
        )

    match block:
        case Heading(text, _):
            return _one_line(text)
        case Callout(text, _):
            return fill(text)
        case Bullets(items):
            return "\n".join(fill(item, "- ", "  ") for item in items)
        case TextTable(header, rows):
            cells = [list(map(_one_line, row)) for row in (header, *rows)]
            widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
            return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
        case Image():
            return ""
        case Listing(_, text):
            return text
        case _:
            return fill(block)
