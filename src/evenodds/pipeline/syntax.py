"""What a Python file does, blind to comments, docstrings, layout and Python's version."""

import ast
from typing import NamedTuple

from evenodds._core import digest


class Source(NamedTuple):
    """A file's digest, and all that it imports, as (module, name from it or None)."""

    digest: str
    imports: list[tuple[str, str | None]]


def parse_source(text: bytes) -> Source:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):  # importing it will name the fault
        return Source(digest(text.hex()), [])
    imports: list[tuple[str, str | None]] = []

    def outline(node: object) -> object:
        if isinstance(node, list):
            return [outline(each) for each in node if not _is_docstring(each)]
        if not isinstance(node, ast.AST):
            return None if node is None else ascii(node)
        if isinstance(node, ast.Import):
            imports.extend((alias.name, None) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            imports.extend((module, alias.name) for alias in node.names)
        elif isinstance(node, ast.JoinedStr):  # some versions of Python add empty pieces
            node.values = [part for part in node.values if getattr(part, "value", None) != ""]
        # Without the empty fields, since each version of Python adds some.
        fields = {key: found for key, value in ast.iter_fields(node) if (found := outline(value))}
        return [type(node).__name__, fields]

    return Source(digest(outline(tree)), imports)


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
