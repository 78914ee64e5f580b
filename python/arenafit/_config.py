"""Keywords from a file of settings, which those of the call replace."""

import functools
import inspect
import os
from collections.abc import Callable, Collection, Mapping
from typing import Any, ParamSpec, TypeVar

from ._errors import UsageError
from ._native import settings
from ._notes import say, say_replaced, say_unused

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def read(file: object, verb: str, *, quietly: bool = False) -> dict[str, object]:
    """What the file says to a verb, with its `inputs` as `data`."""
    if not isinstance(file, str | os.PathLike):
        raise UsageError(f"config= takes a path, not {file!r}")
    found, notes = settings(file, verb)
    if not quietly:
        say(notes)
    return {"data" if name == "inputs" else name: value for name, value in found.items()}


def completed(
    function: Callable[..., object],
    args: tuple[object, ...],
    keywords: Mapping[str, object],
    found: Mapping[str, object],
    used_later: Collection[str] = (),
) -> dict[str, object]:
    """A call's keywords, with the settings that the function has and the call leaves open."""
    signature = inspect.signature(function)
    positional = signature.bind_partial(*args).arguments
    added = {}
    for name, value in found.items():
        if name in signature.parameters and name not in positional:
            added[name] = value
        elif name not in signature.parameters and name not in used_later:
            say_unused(name)
    for name in ("where", "only"):
        if name in added and keywords.get(name) is not None:
            say_replaced(name, added[name])
    return added | dict(keywords)


def configured(
    verb: str, used_later: Collection[str] = ()
) -> Callable[[Callable[_Parameters, _Result]], Callable[_Parameters, _Result]]:
    """Gives a function's `config` its effect. Its result has a use for the keys `used_later`."""

    def decorate(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
        call: Callable[..., _Result] = function

        @functools.wraps(function)
        def with_settings(*args: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
            if keywords.get("config") is None:
                return call(*args, **keywords)
            found = read(keywords["config"], verb)
            return call(*args, **completed(function, args, keywords, found, used_later))

        return with_settings

    return decorate


def of_methods(
    file: object, verbs: Mapping[str, str], used_later: Collection[str]
) -> dict[str, dict[str, Any]]:
    """For each method of a fit, what its verb's table adds to the settings of the fit itself."""
    shared = read(file, "fit", quietly=True)
    own = {}
    for method, verb in verbs.items():
        found = read(file, verb, quietly=True)
        own[method] = {
            name: value
            for name, value in found.items()
            if name in used_later or shared.get(name) != value
        }
    return own
