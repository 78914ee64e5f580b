"""Frames and paths in, frames out."""

import os
from typing import Any, Literal

from ._errors import InputError, UsageError
from ._native import Numbers, Table
from ._types import Frame

Library = Literal["pandas", "polars"]


def library(data: object) -> Library:
    """The library whose frames suit this input: polars for its own, and otherwise pandas."""
    return "polars" if type(data).__module__.startswith("polars") else "pandas"


def paths(data: object) -> list[Any] | None:
    """The paths that the input consists of, unless it is something else."""
    items = list(data) if isinstance(data, list | tuple) else [data]
    return items if all(isinstance(item, str | os.PathLike) for item in items) else None


def _values(series: Any) -> list[object]:
    is_time = series.dtype.kind in "mM"
    values = series.astype(str) if is_time else series
    return list(values.astype(object).where(series.notna(), None))


def _with_row_names(data: Any) -> Any:
    """A pandas frame whose index, if that names the rows, comes first as it would in a file."""
    names = data.index.names
    is_named = any(name is not None for name in names) or data.index.dtype.kind == "O"
    if not is_named or data.columns.isin([name or "index" for name in names]).any():
        return data
    return data.rename(columns=str).reset_index()


def _pandas_columns(data: Any) -> list[tuple[str, list[object]]]:
    if data.ndim == 1:
        raise InputError("the data is one column, not a table\n  pass a frame")
    if any(name is not None for name in data.index.names):
        data = data.reset_index(allow_duplicates=True)
    return [(str(name), _values(series)) for name, series in data.items()]


def native_input(data: Any, keyword: str = "data") -> object:
    """A frame as an Arrow stream, or as each column's name and values."""
    if library(data) == "polars" and hasattr(data, "collect"):
        data = data.collect()
    if not hasattr(data, "__arrow_c_stream__"):
        start = "expected" if keyword == "data" else f"{keyword}= takes"
        raise UsageError(f"{start} a path or a frame, not {type(data).__name__}")
    if hasattr(data, "reset_index") and data.ndim == 2:
        data = _with_row_names(data)
    try:
        return data.__arrow_c_stream__()
    except (ImportError, TypeError, ValueError, NotImplementedError, OverflowError):
        # pandas makes its stream with pyarrow, which may be absent or refuse a mixed column.
        if not hasattr(data, "reset_index"):
            raise
    return _pandas_columns(data)


def _polars_frame(table: Table) -> Frame:
    import polars

    types = {
        "text": polars.String,
        "number": polars.Float64,
        "integer": polars.Int64,
        "bool": polars.Boolean,
    }
    columns = enumerate(zip(table.names, table.kinds, strict=True))
    return polars.DataFrame(
        [polars.Series(name, table.values(place), types[kind]) for place, (name, kind) in columns]
    )


def _pandas_frame(table: Table) -> Frame:
    import pandas

    types = {"text": str, "number": "float64", "integer": "int64", "bool": "boolean"}
    columns = {}
    for place, kind in enumerate(table.kinds):
        values = table.values(place)
        # NumPy's integers cannot be missing.
        has_gaps = kind == "integer" and None in values
        columns[place] = pandas.Series(values, dtype=types["number" if has_gaps else kind])
    # Names may repeat, which the keys of a dict cannot.
    return pandas.DataFrame(columns).set_axis(table.names, axis="columns")


def frame(table: Table, kind: Library) -> Frame:
    return _polars_frame(table) if kind == "polars" else _pandas_frame(table)


def numbers_frame(numbers: Numbers, kind: Library, *, square: bool = False) -> Frame:
    """In pandas, the rows of a `square` frame are named as its columns."""
    import numpy

    names = numbers.names
    array = numpy.frombuffer(numbers.buffer).reshape(-1, len(names))
    if kind == "polars":
        import polars

        return polars.DataFrame(array, schema=names, orient="row", nan_to_null=True)
    import pandas

    return pandas.DataFrame(array, columns=names, index=names if square else None)
