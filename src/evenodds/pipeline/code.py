"""Digests of what Python code does: blind to comments, docstrings, layout and Python's version."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from evenodds._core import digest

PACKAGE = Path(__file__).parents[1]


class Source(NamedTuple):
    """A file's digest, and all that it imports, as (module, name from it or None)."""

    digest: str
    imports: list[tuple[str, str | None]]


@cache
def read_source(file: Path) -> Source:
    text = file.read_bytes()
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


def _file_of(module: str) -> Path | None:
    path = PACKAGE.parent.joinpath(*module.split("."))
    return next((f for f in (path / "__init__.py", path.with_suffix(".py")) if f.is_file()), None)


def _modules_behind(module: str, name: str | None) -> Iterator[str]:
    """The modules that an import of ours runs. A package loads only the home of that name."""
    yield module
    if name and _file_of(f"{module}.{name}"):
        yield f"{module}.{name}"
    elif (file := _file_of(module)) and file.with_suffix(".pyi").exists():
        for home, exported in read_source(file.with_suffix(".pyi")).imports:
            if name in (exported, None):
                yield from _modules_behind(module + home, exported)


def reachable(*modules: str) -> dict[str, Source]:
    """Those modules of evenodds, and all others that they import, even inside a function."""
    found: dict[str, Source] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module.partition(".")[0] == "evenodds" and module not in found:
            if (file := _file_of(module)) is None:
                raise ModuleNotFoundError(module)
            found[module] = read_source(file)
            waiting.append(module.rpartition(".")[0])
            for imported, name in found[module].imports:
                if imported.startswith("evenodds"):
                    waiting += _modules_behind(imported, name)
    return found


@cache
def code_digest(*modules: str) -> str:
    return digest({name: source.digest for name, source in reachable(*modules).items()})
