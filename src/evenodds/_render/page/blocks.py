"""The blocks of a page, and what its renderers share.

No block holds markup, so each renderer escapes everything and users' text stays text.
"""

import re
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
    """If it `stacks`, a phone shows each row as a list of named cells, and need not scroll."""

    header: Sequence[str]
    rows: Sequence[Sequence[Inline]]
    stacks: bool = False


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


class Menu(NamedTuple):
    """`Contents`, once its headings are known."""

    title: str
    links: list[Link]


def anchor(heading: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def with_contents(blocks: Sequence[Block]) -> Iterator[Block | Menu]:
    for place, block in enumerate(blocks):
        if isinstance(block, Contents):
            later = [each for each in blocks[place:] if isinstance(each, Heading)]
            links = [Link(text, f"#{anchor(text)}") for text, level in later if level == 2]
            yield Menu(block.title, links)
        else:
            yield block


def plain(text: Inline) -> str:
    if isinstance(text, Line):
        return "".join(map(plain, text.pieces))
    if isinstance(text, Note):
        return f" {text.text}"
    return text if isinstance(text, str) else text.text


def one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
