"""How each database spells numbers, names and text."""

from dataclasses import dataclass

from evenodds._core import EvenoddsError, unknown


class Exact(float):
    """A number that must reach the database to the last bit, such as the place of a step."""


@dataclass(frozen=True)
class Dialect:
    """Standard SQL, as DuckDB has it."""

    double: str = "DOUBLE"
    text: str = "VARCHAR"
    least: str = "LEAST"
    greatest: str = "GREATEST"
    quote: str = '"'
    refuses_underflow: bool = False
    has_decimal_literals: bool = False  # even with an exponent

    def number(self, value: float) -> str:
        """With an exponent, without which it would be read as a decimal of limited length."""
        digits = repr(float(value) + 0.0)
        return digits if "e" in digits else f"{digits.removesuffix('.0')}e0"

    def name(self, name: str) -> str:
        if not isinstance(name, str) or not name or "\0" in name:
            raise EvenoddsError(f"{name!r} cannot be a column's name. Give the name as text.")
        return self.quote + name.replace(self.quote, 2 * self.quote) + self.quote

    def literal(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def is_number(self, column: str) -> list[str]:
        """The conditions under which a cast of the column can be trusted."""
        return []


class SQLite(Dialect):
    def number(self, value: float) -> str:
        """SQLite may read decimals a bit off, but whole numbers and powers of two are exact."""
        top, bottom = value.as_integer_ratio()
        if not isinstance(value, Exact) or (bottom <= 1024 and abs(value) < 1e5):
            return super().number(value)
        zeros = (top & -top).bit_length() - 1
        return f"({top >> zeros} * POW(2, {zeros + 1 - bottom.bit_length()}))"

    def is_number(self, column: str) -> list[str]:
        return [f"CAST({column} AS REAL) = {column}"]  # it casts any other text to 0


class PostgreSQL(Dialect):
    def literal(self, text: str) -> str:
        """A setting decides what a backslash means in plain quotes, but not after an E."""
        plain = super().literal(text)
        return "E" + plain.replace("\\", "\\\\") if "\\" in text else plain


class Spark(Dialect):
    """It fills in ${...} before it reads a statement, even between quotes."""

    def name(self, name: str) -> str:
        quoted = super().name(name)
        if "${" in name:
            raise EvenoddsError(
                f"Spark reads the ${{ in {name!r} as a variable. Rename the column."
            )
        return quoted

    def literal(self, text: str) -> str:
        escaped = text.replace("\\", "\\\\").replace("'", "\\'").replace("$", "\\u0024")
        return f"'{escaped}'"


DIALECTS = {
    "duckdb": Dialect(),
    "postgresql": PostgreSQL(
        "DOUBLE PRECISION", "TEXT", refuses_underflow=True, has_decimal_literals=True
    ),
    "spark": Spark(text="STRING", quote="`"),
    # Between double quotes, SQLite would take a misspelt name for text.
    "sqlite": SQLite("REAL", "TEXT", "MIN", "MAX", quote="`"),
}
ALIASES = {"postgres": "postgresql"}


def dialect_named(name: str) -> Dialect:
    key = str(name).casefold()
    if (dialect := DIALECTS.get(ALIASES.get(key, key))) is None:
        raise unknown("SQL dialect", name, DIALECTS)
    return dialect
