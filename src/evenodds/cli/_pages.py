"""The files that `compare` and `history` write."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from evenodds._core import EvenoddsError, replacing, write_text
from evenodds._render import Block, Image, to_html, to_markdown
from evenodds.cli._common import check_free


def check_pages(options: Namespace, *more: Path | None) -> None:
    targets = [options.html, options.markdown, _figure_beside(options), *more]
    named = [target.resolve() for target in targets if target]
    if len(set(named)) < len(named):
        raise EvenoddsError(
            "Two outputs have the same name; Markdown's figure goes beside it as a .png. "
            "Choose other names."
        )
    check_free(options, *targets)


def write_pages(
    options: Namespace,
    above: Sequence[Block],
    image: bytes,
    caption: str,
    below: Sequence[Block] = (),
) -> None:
    figure = _figure_beside(options)
    blocks = [*above, Image(image, caption, quote(figure.name) if figure else None), *below]
    if options.html:
        write_text(options.html, to_html(blocks), overwrite=options.force)
    if figure:
        write_image(options, figure, image)
        write_text(options.markdown, to_markdown(blocks), overwrite=options.force)


def write_image(options: Namespace, path: Path, image: bytes) -> None:
    with replacing(path, overwrite=options.force) as scratch:
        scratch.write_bytes(image)


def _figure_beside(options: Namespace) -> Path | None:
    markdown: Path | None = options.markdown
    return markdown.with_suffix(".png") if markdown and markdown.name else None
