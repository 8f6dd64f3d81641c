"""Digests of all the code of evenodds that a module can reach."""

from functools import cache
from pathlib import Path

from evenodds._core import digest
from evenodds.pipeline.sources import read_source, save_sources
from evenodds.pipeline.syntax import Source

PACKAGE = Path(__file__).parents[1]


@cache
def _file_of(module: str) -> Path | None:
    path = PACKAGE.parent.joinpath(*module.split("."))
    return next((f for f in (path / "__init__.py", path.with_suffix(".py")) if f.is_file()), None)


@cache
def _modules_behind(module: str, name: str | None) -> set[str]:
    """The modules that an import of ours runs. A package loads only the home of that name."""
    found = {module}
    if name and _file_of(f"{module}.{name}"):
        return found | {f"{module}.{name}"}
    for home, exported in _exports_of(module):
        if name in (exported, None):
            found |= _modules_behind(module + home, exported)
    return found


@cache
def _exports_of(module: str) -> list[tuple[str, str | None]]:
    if (file := _file_of(module)) and (stub := file.with_suffix(".pyi")).exists():
        return read_source(stub).imports
    return []


@cache
def _read_module(module: str) -> tuple[Source, set[str]]:
    """A module's source, and the modules of ours that loading or using it runs next."""
    if (file := _file_of(module)) is None:
        raise ModuleNotFoundError(module)
    source, parent = read_source(file), module.rpartition(".")[0]
    ours = [each for each in source.imports if each[0].partition(".")[0] == "evenodds"]
    return source, {found for each in ours for found in _modules_behind(*each)} | {parent or module}


def reachable(*modules: str) -> dict[str, Source]:
    """Those modules of evenodds, and all others that they import, even inside a function."""
    found: dict[str, Source] = {}
    waiting = set(modules)
    while waiting:
        module = waiting.pop()
        found[module], following = _read_module(module)
        waiting |= following - found.keys()
    save_sources()
    return found


@cache
def code_digest(*modules: str) -> str:
    return digest({name: source.digest for name, source in reachable(*modules).items()})
