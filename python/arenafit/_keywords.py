"""Keywords that a function does not have, and handing on those that it has."""

import difflib
import functools
import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any, ParamSpec, TypeVar

from ._errors import UsageError
from ._notes import say_unused

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def given(arguments: Mapping[str, object], *positional: str) -> dict[str, object]:
    """The keywords among a function's `locals()`, without those that are `None` or `False`."""
    return {
        name: value
        for name, value in arguments.items()
        if name not in ("self", *positional) and value is not None and value is not False
    }


def _unknown(function: str, name: str, known: Collection[str]) -> UsageError:
    remedy = "its keywords are " + ", ".join(known)
    for nearest in difflib.get_close_matches(name, known, n=1):
        flag = "--" + nearest.rstrip("_").replace("_", "-")
        remedy = f"did you mean {nearest}=? On the command line, that is {flag}"
    return UsageError(f"{function}() has no keyword {name!r}\n  {remedy}")


def taken_by(
    function: Callable[..., object], keywords: Mapping[str, Any], ignored: Collection[str]
) -> dict[str, Any]:
    """The keywords that a function has. Any other is an error, unless it is to be `ignored`."""
    known = [name for name in inspect.signature(function).parameters if name != "self"]
    taken = {}
    for spelling, value in keywords.items():
        name = spelling.replace("-", "_")
        is_given = value is not None and value is not False
        if name in known:
            taken[name] = value
        elif is_given and name not in ignored:
            raise _unknown(function.__name__, spelling, known)
        elif is_given or name not in ignored:
            say_unused(name)
    return taken


def checked(
    ignored: Collection[str] = (),
) -> Callable[[Callable[_Parameters, _Result]], Callable[_Parameters, _Result]]:
    """Makes an unknown keyword a `UsageError`, and one of those `ignored` a warning."""

    def decorate(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
        call: Callable[..., _Result] = function

        @functools.wraps(function)
        def with_checks(*args: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
            return call(*args, **taken_by(function, keywords, ignored))

        return with_checks

    return decorate
