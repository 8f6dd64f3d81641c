"""A reports folder's results and provenance, without what only a comparison needs."""

from pathlib import Path
from typing import NamedTuple, Self

from evenodds.pipeline.compare.sides import read_side
from evenodds.pipeline.results.files import Results
from evenodds.pipeline.results.provenance import Provenance


class Revision(NamedTuple):
    name: str
    results: Results
    provenance: Provenance

    @classmethod
    def read(cls, name: str, folder: str) -> Self:
        side = read_side(name, Path(folder))
        return cls(name, side.results, side.provenance)
