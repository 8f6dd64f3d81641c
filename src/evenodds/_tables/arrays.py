"""NumPy's .npy and .npz files. Pickled objects in them are never loaded."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evenodds._core import EvenoddsError, unknown
from evenodds._tables import table
from evenodds._tables.failures import first_line
from evenodds._tables.headers import count_named, number_columns
from evenodds._tables.options import ReadOptions
from evenodds._tables.table import ROW, TableFile, check_width

MAGIC = b"\x93NUMPY"
MAX_NPZ_BYTES = 1_000_000_000

Columns = dict[str, NDArray[Any]]


class ArrayTable(TableFile):
    def __init__(self, name: str, arrays: Columns, options: ReadOptions) -> None:
        if not arrays:
            raise EvenoddsError(
                f"{name} holds no NumPy array of numbers or text with one or two dimensions. "
                "Save one with a row for each case."
            )
        super().__init__(name, list(arrays), options)
        self._arrays = list(arrays.values())

    def column(self, name: str) -> str:
        if not self.has(name) and self.has(f"{name}.1"):
            raise EvenoddsError(
                f"{self.name}: {name!r} is a matrix. Name all its columns as '{name}.*', with the "
                f"quotes, or one of them as in {name}.1."
            )
        if not self.has(name):
            raise EvenoddsError(
                f"{self.name}, a NumPy file: {unknown('column', name, self.header)}"
            )
        return super().column(name)

    def _is_longer(self, limit: int) -> bool:
        return len(self._arrays[0]) > limit

    def _read(self, columns: list[str]) -> Iterator[pl.DataFrame]:
        size = table.BATCH_CELLS // len(columns) + 1
        for start in range(0, len(self._arrays[0]), size):
            cells = {each: self._arrays[int(each)][start : start + size] for each in columns}
            batch = pl.DataFrame({each: _as_native(values) for each, values in cells.items()})
            yield batch.with_row_index(ROW, start + 1)


def open_npy(
    name: str, source: Path | IO[bytes], wanted: Sequence[str], options: ReadOptions
) -> ArrayTable:
    """Its columns are its fields, or else 0, 1 and so on."""
    array = _load(name, source)
    columns = _split(name, array)
    if not array.dtype.names:
        columns = dict(zip(number_columns(len(columns), wanted), columns.values(), strict=True))
    return ArrayTable(name, columns, options)


def open_npz(
    name: str, archive: ZipFile, wanted: Sequence[str], options: ReadOptions
) -> ArrayTable:
    """Its columns are the arrays as long as the wanted ones; those of a matrix p are p.0, p.1."""
    if sum(member.file_size for member in archive.infolist()) > MAX_NPZ_BYTES:
        raise EvenoddsError(
            f"{name} unpacks to more than the limit of 1 GB for .npz. Save only the arrays that "
            "you need, or Parquet."
        )
    columns: Columns = {}
    for member in archive.namelist():
        key = member.removesuffix(".npy")
        try:
            with archive.open(member) as stream:
                parts = _split(name, _load(f"{name}, array {key!r},", stream))
        except EvenoddsError:
            if count_named([key], [*wanted, *(each.rpartition(".")[0] for each in wanted)]):
                raise
            continue
        columns |= {key if len(parts) == 1 else f"{key}.{part}": parts[part] for part in parts}
    lengths = {key: len(values) for key, values in columns.items() if count_named([key], wanted)}
    if len(set(lengths.values())) > 1:
        raise EvenoddsError(f"{name}: the arrays' lengths differ: {lengths}. Choose others.")
    if len(lengths) >= len(set(wanted)):  # otherwise all stay, for the error to list them
        columns = {key: each for key, each in columns.items() if len(each) in lengths.values()}
    return ArrayTable(name, columns, options)


def _load(name: str, source: Path | IO[bytes]) -> NDArray[Any]:
    try:
        mode: Any = "r" if isinstance(source, Path) else None
        return np.asarray(np.load(source, mmap_mode=mode, allow_pickle=False))
    except ValueError as error:
        raise EvenoddsError(
            f"{name} cannot be read as a NumPy array: {first_line(error)}. Save numbers or text, "
            "as after .astype(float) or .astype(str), and check that the file is whole."
        ) from None


def _split(name: str, array: NDArray[Any]) -> Columns:
    if array.dtype.names:
        columns = {field: array[field] for field in array.dtype.names}
    elif array.ndim == 2:
        check_width(name, array.shape[1])
        columns = {str(i): column for i, column in enumerate(array.T)}
    else:
        columns = {"0": array}
    return {
        key: each
        for key, each in columns.items()
        if each.ndim == 1 and each.dtype.kind in "biufSUM"
    }


def _as_native(values: NDArray[Any]) -> NDArray[Any]:
    """In a type that polars takes."""
    if values.dtype.kind == "S":
        return np.strings.decode(values)
    if values.dtype.kind == "M" and np.datetime_data(values.dtype)[0] not in ("D", "ns"):
        return values.astype("datetime64[us]")
    if values.dtype.kind == "f" and values.itemsize > 8:
        return values.astype(np.float64)
    return np.ascontiguousarray(values, values.dtype.newbyteorder("="))
