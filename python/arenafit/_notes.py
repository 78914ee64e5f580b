"""Notes as warnings that point at the caller's own line."""

import inspect
import os
import warnings
from collections.abc import Iterable

from ._errors import ArenafitNote, ArenafitWarning
from ._native import Note

UNUSED_OPTION = "unused_option"
_PACKAGE = os.path.dirname(__file__)


def _warn(note: ArenafitNote) -> None:
    level = 1
    frame = inspect.currentframe()
    while frame and os.path.dirname(frame.f_code.co_filename) == _PACKAGE:
        frame = frame.f_back
        level += 1
    warnings.warn(note, stacklevel=level)


def say(notes: Iterable[Note]) -> None:
    for note in notes:
        kind = ArenafitWarning if note.is_warning else ArenafitNote
        _warn(kind(note.text, note.code))


def say_unused(keyword: str) -> None:
    text = f"{keyword}= has no effect here\n  the result is the same without it"
    _warn(ArenafitWarning(text, UNUSED_OPTION))


def say_replaced(keyword: str, old: object) -> None:
    text = f"{keyword}= replaces the file's {old!r} whole\n  to keep a condition, give it again"
    _warn(ArenafitWarning(text, "filter_replaced"))
