"""A call's keywords, as the extension takes them."""

import functools
import inspect
import math
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ParamSpec, TypeVar

from ._frames import Library, library, native_input, paths
from ._native import check_keywords

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class _Unset:
    def __repr__(self) -> str:
        return "..."


# The default of every option. `None` and `False` differ from it: they undo a file's setting.
UNSET: Any = _Unset()
STYLE = ("width", "title", "show", "no_caption")


def plain(value: object) -> object:
    """A value in the types that JSON has."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, numbers.Integral):
        return int(value) if -(2**63) <= int(value) < 2**64 else str(value)
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return float(value)
    if isinstance(value, Mapping):
        return {"" if key is None else str(key): plain(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [plain(item) for item in value]
    if type(value).__name__ in ("bool", "bool_"):  # NumPy's
        return bool(value)
    return str(value)


def given(arguments: Mapping[str, object]) -> dict[str, object]:
    """The options among a function's `locals()` that the caller set."""
    named = {name: value for name, value in arguments.items() if name != "self"}
    return {name: plain(value) for name, value in named.items() if value is not UNSET}


class Call:
    """A function's `locals()`. The options that are named as `tables` may be frames."""

    def __init__(self, arguments: Mapping[str, Any], *tables: str) -> None:
        def key(name: str) -> str:
            return "inputs" if name == "data" else name

        arguments = dict(arguments)
        self.takes = [key(name) for name in arguments]
        self.inherited: Mapping[str, object] = {}
        self.frames: dict[str, object] = {}
        self.library: Library = library(arguments.get("data"))
        for name in tables:
            table = arguments[name]
            if table is not UNSET and table is not None and paths(table) is None:
                self.frames[key(name)] = native_input(table, name)
                arguments[name] = None
        self.options = {key(name): value for name, value in given(arguments).items()}

    def rename(self, old: str, new: str) -> None:
        """Gives a parameter the name of the command's option."""
        self.options[new] = self.options.pop(old)
        self.takes.append(new)


def checked(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Makes an unknown keyword a `UsageError` that names the nearest one."""
    known = [name for name in inspect.signature(function).parameters if name != "self"]

    @functools.wraps(function)
    def with_checks(*args: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        check_keywords(function.__name__, list(keywords), known)
        return function(*args, **keywords)

    return with_checks
