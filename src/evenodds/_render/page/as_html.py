"""A page as HTML."""

import base64
import html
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
    anchor,
    plain,
    with_contents,
)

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
details[open] { padding-bottom: 1em; }
summary { cursor: pointer; font-weight: 600; padding: 0.55em 0; }
.badge { font-weight: 600; padding: 0.08em 0.45em; border-radius: 0.3em; background: #e8e8e8;
  -webkit-box-decoration-break: clone; box-decoration-break: clone; }
.badge.good { background: #d2f0e4; color: #00513a; }
.badge.mixed { background: #fdeebc; color: #5e4500; }
.badge.bad { background: #fbdccb; color: #822f00; }
@media (max-width: 40rem) {
  h1 { font-size: 1.55rem; }
  picture img { min-width: 0 !important; max-width: 30rem !important; }
  .stacks, .stacks tbody, .stacks tr { display: block; }
  .stacks thead, .stacks td:empty { display: none; }
  .stacks tr { border-top: 1px solid #888; padding: 0.3em 0; }
  .stacks td { display: grid; grid-template-columns: 2fr 3fr; gap: 0.6em; padding: 0.15em 0;
    border: 0; min-width: 0; white-space: normal; overflow-wrap: anywhere; }
  .stacks td::before { content: attr(data-name); color: #555; }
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
    body = "\n".join(map(_html, with_contents(blocks)))
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
        f'<link rel="icon" href="data:,">\n<title>{html.escape(title)}</title>\n'
        f"<style>{CSS}</style>\n<main>\n{body}\n</main>\n</html>\n"
    )


def to_html_fragment(blocks: Sequence[Block]) -> str:
    """For a notebook, whose own styles then apply."""
    return "<div>" + "\n".join(map(_html, with_contents(blocks))) + "</div>"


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


def _html(block: Block | Menu) -> str:
    escape = html.escape
    match block:
        case Heading(text, 2):
            return f'<h2 id="{anchor(text)}">{escape(text)}</h2>'
        case Heading(text, level):
            return f"<h{level}>{escape(text)}</h{level}>"
        case Callout(text, tone):
            return f'<p class="callout {escape(tone)}">{escape(text)}</p>'
        case Bullets(items):
            return "<ul>" + "".join(f"<li>{_inline_html(item)}</li>" for item in items) + "</ul>"
        case TextTable():
            return _table_html(block)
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
        case Menu(title, links):
            menu = " ".join([_inline_html(Strong(title)), *map(_inline_html, links)])
            return f'<nav aria-label="{escape(title)}">{menu}</nav>'
        case Contents():
            return ""
        case _:
            return f"<p>{_inline_html(block)}</p>"


def _table_html(table: TextTable) -> str:
    names = list(map(html.escape, table.header))

    def cell_html(name: str, cell: Inline) -> str:
        text, content = plain(cell), _inline_html(cell)
        is_prose = len(text) > 40 or sum(map(str.isalpha, text)) > 24
        kind = "long" if is_prose else "short"
        if table.stacks and text:
            return f'<td class="{kind}" data-name="{name}"><span>{content}</span></td>'
        return f'<td class="{kind}">{content}</td>'

    opening = '<table class="stacks">' if table.stacks else "<table>"
    head = "".join(f"<th>{name}</th>" for name in names)
    head = f"<thead><tr>{head}</tr></thead>"  # repeated on each printed page
    body = "\n".join(f"<tr>{''.join(map(cell_html, names, row))}</tr>" for row in table.rows)
    return f'<div class="scroll">{opening}\n{head}\n{body}\n</table></div>'
