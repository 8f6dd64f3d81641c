"""Python files, each parsed only once: the store remembers what was found, by the file's bytes."""

import hashlib
import json
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from evenodds._core import digest, file_digest, read_json, write_text
from evenodds.pipeline import syntax
from evenodds.pipeline.syntax import Source, parse_source
from evenodds.pipeline.workspace import store

_unsaved: dict[str, Source] = {}


@cache
def read_source(file: Path) -> Source:
    text = file.read_bytes()
    key, known = hashlib.sha256(text).hexdigest(), _recall(store())
    if key not in known:
        known[key] = _unsaved[key] = parse_source(text)
    return known[key]


def save_sources() -> None:
    """Remember the files that were new. If the store cannot be written, they are parsed again."""
    if _unsaved:
        _unsaved.clear()
        with suppress(OSError):
            write_text(_file_in(store()), json.dumps(_recall(store())))


@cache
def _recall(folder: Path) -> dict[str, Source]:
    with suppress(OSError, ValueError, TypeError):
        return {key: Source(*found) for key, found in dict(read_json(_file_in(folder))).items()}
    return {}


def _file_in(folder: Path) -> Path:
    """Named after the parser, since another may find something else in the same bytes."""
    parser = digest([file_digest(Path(syntax.__file__)), sys.version])
    return folder / "sources" / f"{parser[:16]}.json"
