"""`evenodds history`"""

from argparse import Namespace
from pathlib import Path

from evenodds._core import EvenoddsError, write_text
from evenodds._render import Heading, to_text
from evenodds.cli._pages import check_pages, write_image, write_pages
from evenodds.pipeline.compare import describe_history, read_history

CAPTION = (
    "Each commit's value, with its 95% interval. A dotted line marks a change of settings, or one "
    "of data, code or libraries that moved a value. Its label names one and counts the rest."
)


def run(options: Namespace) -> None:
    check_pages(options, options.figure, options.csv)
    if options.max_count < 1:
        raise EvenoddsError(f"--max-count is {options.max_count}. Give 1 or more.")
    if options.figure and options.figure.suffix.lower() != ".png":
        raise EvenoddsError(f"--figure writes a PNG. Name it {options.figure.stem}.png.")
    history = read_history(
        options.range,
        Path(options.reports),
        metrics=options.metric or ["brier"],
        models=options.model,
        methods=options.method,
        most=options.max_count,
    )
    title, tables = Heading(f"History of {options.range}", 1), list(describe_history(history))
    print(to_text([title, *tables]))
    if options.csv:
        write_text(options.csv, history.to_frame().write_csv(), overwrite=options.force)
    if options.html or options.markdown or options.figure:
        from evenodds._render import png
        from evenodds.pipeline.compare import draw_history

        image = png(draw_history(history))
        write_pages(options, [title], image, CAPTION, tables)
        if options.figure:
            write_image(options, options.figure, image)
