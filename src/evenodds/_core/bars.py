"""Progress on standard error: bars on a terminal, and now and then a line in a log."""

import sys
from typing import Any


class _Lines:
    """Each redraw of a bar becomes a line of its own."""

    def write(self, text: str) -> None:
        if text.strip():
            print(text.strip(), file=sys.stderr)

    def flush(self) -> None:
        sys.stderr.flush()


def progress(label: str, **options: Any) -> Any:
    """A bar that appears only if the work turns out to be long."""
    from tqdm import tqdm

    pace: dict[str, Any] = {"delay": 2}
    if not sys.stderr.isatty():
        pace = {
            "delay": 30,
            "mininterval": 30,
            "maxinterval": 3600,
            "position": 0,
            "file": _Lines(),
        }
    return tqdm(desc=label, leave=False, miniters=0, **pace | options)


def say(message: str) -> None:
    """Print a line without breaking a bar."""
    from tqdm import tqdm

    (tqdm.write if sys.stderr.isatty() else print)(message, file=sys.stderr)
