"""How to read a file: what its content does not show, and how much of it to take."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ReadOptions:
    """`is_study` says where the user sets these: in a study's settings or on the command line."""

    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal["point", "comma"] | None = None
    quotes: bool | None = None
    is_study: bool = False
    max_rows: int | None = None
    max_cells: int | None = None

    def limit_rows(self, columns: int) -> int | None:
        """The most rows that a table of this width may have."""
        if self.max_cells is not None:
            return self.max_cells // max(1, columns)
        return self.max_rows

    def spell(self, option: str, value: str | bool) -> str:
        """An option as the user would write it, for a message.

        >>> ReadOptions().spell("quotes", False), ReadOptions(is_study=True).spell("sheet", "May")
        ('--no-quotes', 'dataset.sheet: May')
        """
        if isinstance(value, str):
            return f"dataset.{option}: {value}" if self.is_study else f"--{option} {value}"
        if self.is_study:
            return f"dataset.{option}: {str(value).lower()}"
        return f"--{option}" if value else f"--no-{option}"
