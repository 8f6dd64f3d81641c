"""A page of plain text blocks, as HTML, Markdown or terminal text.

No block holds markup, so each renderer escapes everything and users' text stays text.
"""

import base64
import html
import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias


class Heading(NamedTuple):
    text: str
    level: int = 2


class Link(NamedTuple):
    """`target` is an address that the code chose, and never a user's text."""

    text: str
    target: str


class Strong(NamedTuple):
    text: str


class Badge(NamedTuple):
    """A few coloured words. `tone` is "good", "mixed", "bad" or "open"."""

    text: str
    tone: str


class Note(NamedTuple):
    """Text that starts a new line within its paragraph."""

    text: str


class Line(NamedTuple):
    """Pieces that run on, with no space added: a paragraph, an item or a cell."""

    pieces: Sequence[str | Link | Strong | Badge | Note]


Inline: TypeAlias = str | Link | Strong | Badge | Note | Line


class Bullets(NamedTuple):
    items: Sequence[Inline]


class TextTable(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Inline]]


class Image(NamedTuple):
    """HTML embeds the bytes; Markdown links to `path`, or leaves the image out without one.

    `narrow` is the same figure laid out for a phone, which HTML then shows instead.
    """

    png: bytes
    caption: str
    path: str | None = None
    narrow: bytes | None = None


class Listing(NamedTuple):
    summary: str
    text: str


class Callout(NamedTuple):
    """A paragraph that stands out. `tone` is "good", "bad" or "open"."""

    text: str
    tone: str


class Folded(NamedTuple):
    """Blocks that stay collapsed until the reader opens them. A terminal shows them all."""

    summary: str
    blocks: Sequence["Block"]


class Contents(NamedTuple):
    """Links to the second-level headings that follow it. A terminal leaves it out."""

    title: str = "Contents"


Block: TypeAlias = (
    Inline | Callout | Heading | Bullets | TextTable | Image | Listing | Folded | Contents
)

# Markdown has no colours, so there a badge gets a coloured dot.
DOTS = {
    "good": "\N{LARGE GREEN CIRCLE}",
    "mixed": "\N{LARGE YELLOW CIRCLE}",
    "bad": "\N{LARGE RED CIRCLE}",
    "open": "\N{MEDIUM WHITE CIRCLE}",
}

CSS = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1b1b1b; background: #fff; margin: 0; }
main { max-width: 66rem; margin: auto; padding: 1rem 1rem 4rem; overflow-wrap: break-word; }
p, ul, figcaption { max-width: 52rem; }
h1 { line-height: 1.2; font-size: 1.8rem; }
h2 { margin: 1.5em 0 0.5em; border-bottom: 1px solid #ddd; }
h3 { margin: 1.8em 0 0.4em; font-size: 1rem; }
li { margin: 0.3em 0; }
/* A shadow at the right edge says that there is more. White covers it once there is not. */
.scroll { overflow-x: auto; background:
  linear-gradient(to left, #fff 50%, #fff0) right / 40px 100% no-repeat local,
  linear-gradient(to left, #0003, #0000) right / 14px 100% no-repeat scroll; }
table { border-collapse: collapse; font-size: 0.88rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.3em 1em 0.3em 0; text-align: left; vertical-align: top; }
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
a { color: #005a8e; }
nav { font-size: 0.88rem; max-width: 52rem; }
nav > * { margin-right: 0.8em; display: inline-block; padding: 0.15em 0; }
details { border-top: 1px solid #e4e4e4; }
summary { cursor: pointer; font-weight: 600; padding: 0.55em 0; }
.badge { font-weight: 600; padding: 0.08em 0.45em; border-radius: 0.3em; background: #e8e8e8;
  -webkit-box-decoration-break: clone; box-decoration-break: clone; }
.badge.good { background: #d2f0e4; color: #00513a; }
.badge.mixed { background: #fdeebc; color: #5e4500; }
.badge.bad { background: #fbdccb; color: #822f00; }
@media (max-width: 40rem) {
  h1 { font-size: 1.55rem; }
  picture img { min-width: 0 !important; max-width: 30rem !important; }
}
@media print {
  nav { display: none; }
  details::details-content { content-visibility: visible; }
  body { font-size: 10pt; }
  main { padding: 0; }
  table { font-size: 8pt; }
  .scroll { overflow: visible; background: none; }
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
    body = "\n".join(map(_html, _with_contents(blocks)))
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
        f'<link rel="icon" href="data:,">\n<title>{html.escape(title)}</title>\n'
        f"<style>{CSS}</style>\n<main>\n{body}\n</main>\n</html>\n"
    )


def to_html_fragment(blocks: Sequence[Block]) -> str:
    """For a notebook, whose own styles then apply."""
    return "<div>" + "\n".join(map(_html, _with_contents(blocks))) + "</div>"


class _Menu(NamedTuple):
    title: str
    links: list[Link]


def _anchor(heading: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _with_contents(blocks: Sequence[Block]) -> Iterator[Block | _Menu]:
    for place, block in enumerate(blocks):
        if isinstance(block, Contents):
            later = [each for each in blocks[place:] if isinstance(each, Heading)]
            links = [Link(text, f"#{_anchor(text)}") for text, level in later if level == 2]
            yield _Menu(block.title, links)
        else:
            yield block


def _plain(text: Inline) -> str:
    if isinstance(text, Line):
        return "".join(map(_plain, text.pieces))
    if isinstance(text, Note):
        return f" {text.text}"
    return text if isinstance(text, str) else text.text


def _inline_html(piece: Inline) -> str:
    escape = html.escape
    match piece:
        case Line(pieces):
            return "".join(map(_inline_html, pieces))
        case Link(text, target):
            return f'<a href="{escape(target)}">{escape(text)}</a>'
        case Strong(text):
            return f"<strong>{escape(text)}</strong>"
        case Badge(text, tone):
            return f'<span class="badge {escape(tone)}">{escape(text)}</span>'
        case Note(text):
            return f"<br>{escape(text)}"
        case _:
            return escape(piece)


def _embedded(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def _html(block: Block | _Menu) -> str:
    escape = html.escape
    match block:
        case Heading(text, 2):
            return f'<h2 id="{_anchor(text)}">{escape(text)}</h2>'
        case Heading(text, level):
            return f"<h{level}>{escape(text)}</h{level}>"
        case Callout(text, tone):
            return f'<p class="callout {escape(tone)}">{escape(text)}</p>'
        case Bullets(items):
            return "<ul>" + "".join(f"<li>{_inline_html(item)}</li>" for item in items) + "</ul>"
        case TextTable(header, rows):
            head = "".join(f"<th>{escape(cell)}</th>" for cell in header)
            head = f"<thead><tr>{head}</tr></thead>"  # repeated on each printed page
            body = "\n".join("<tr>" + "".join(map(_cell, row)) + "</tr>" for row in rows)
            return f'<div class="scroll"><table>\n{head}\n{body}\n</table></div>'
        case Image(png, caption, _, narrow):
            # On a phone a wide figure scrolls, rather than shrinking until it cannot be read.
            width = int.from_bytes(png[16:20])
            style = f"min-width:{width * 0.5:.0f}px;max-width:{width * 0.8:.0f}px"
            image = f'<img style="{style}" alt="{escape(caption)}" src="{_embedded(png)}">'
            if narrow:
                source = f'<source media="(max-width: 40rem)" srcset="{_embedded(narrow)}">'
                image = f"<picture>{source}{image}</picture>"
            return (
                f'<figure><div class="scroll">{image}</div>'
                f"<figcaption>{escape(caption)}</figcaption></figure>"
            )
        case Listing(summary, text):
            return (
                f"<details><summary>{escape(summary)}</summary><pre>{escape(text)}</pre></details>"
            )
        case Folded(summary, blocks):
            body = "\n".join(map(_html, blocks))
            return f"<details><summary>{escape(summary)}</summary>\n{body}\n</details>"
        case _Menu(title, links):
            menu = " ".join([_inline_html(Strong(title)), *map(_inline_html, links)])
            return f'<nav aria-label="{escape(title)}">{menu}</nav>'
        case Contents():
            return ""
        case _:
            return f"<p>{_inline_html(block)}</p>"


def _cell(cell: Inline) -> str:
    text = _plain(cell)
    is_prose = len(text) > 40 or sum(map(str.isalpha, text)) > 24
    return f'<td class="{"long" if is_prose else "short"}">{_inline_html(cell)}</td>'


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def to_markdown(blocks: Sequence[Block]) -> str:
    return "\n\n".join(filter(None, map(_markdown, _with_contents(blocks)))) + "\n"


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
            return re.sub(special, r"\\\g<0>", _one_line(piece))


def _markdown(block: Block | _Menu) -> str:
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
            return f"![]({path})\n\n{escape(caption)}" if path else ""
        case Listing(summary, text):
            code = textwrap.indent(text, "    ")
            return f"<details><summary>{html.escape(summary)}</summary>\n\n{code}\n</details>"
        case Folded(summary, blocks):
            title = html.escape(_one_line(summary))
            return f"<details><summary>{title}</summary>\n\n{to_markdown(blocks)}\n</details>"
        case _Menu(title, links):
            return f"**{escape(title)}:** " + " \N{MIDDLE DOT} ".join(map(escape, links))
        case Contents():
            return ""
        case _:
            return escape(block)


def to_text(blocks: Sequence[Block]) -> str:
    return "\n\n".join(filter(None, map(_text, blocks)))


def _text(block: Block) -> str:
    def fill(text: Inline, first: str = "", rest: str = "") -> str:
        return textwrap.fill(
            _one_line(_plain(text)),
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
            cells = [[_one_line(_plain(cell)) for cell in row] for row in (header, *rows)]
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
