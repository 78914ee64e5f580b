"""The results of the verbs that need no fit, and pictures."""

from dataclasses import dataclass

from ._call import STYLE, UNSET, Call, checked, given
from ._frames import frame
from ._native import Note, run, save_picture, simulate
from ._notes import say
from ._types import Frame, Names, Path


@dataclass(frozen=True, repr=False)
class Picture:
    """A chart that a notebook shows. `svg` is its source."""

    svg: str

    def save(self, path: Path) -> None:
        """Writes it as `.pdf`, `.png` or `.svg`, by the file's extension."""
        say(save_picture(self.svg, path))

    def __repr__(self) -> str:
        return "Picture(svg=...)"

    def _repr_svg_(self) -> str:
        return self.svg


def said(rendered: tuple[str, list[Note]]) -> str:
    """The text, once its notes are given."""
    text, notes = rendered
    say(notes)
    return text


def frame_of(verb: str, call: Call) -> Frame:
    table = run(verb, call)
    say(table.notes)
    return frame(table, call.library)


def simulated(call: Call) -> Frame:
    table = simulate(call)
    say(table.notes)
    return frame(table, "pandas")


class _Printed:
    """A result that prints as the command does."""

    def __init__(self, verb: str, call: Call) -> None:
        call.takes += STYLE
        self._table = run(verb, call)
        self._library = call.library
        say(self._table.notes)

    def frame(self) -> Frame:
        """The rows, with the columns of the command's CSV."""
        return frame(self._table, self._library)

    @checked
    def latex(
        self,
        *,
        width: str | None = UNSET,
        title: str | None = UNSET,
        show: Names | None = UNSET,
        no_caption: bool = UNSET,
    ) -> str:
        """The table as LaTeX. With a `width` such as `"3.3in"`, it fits a column that wide."""
        return said(self._table.latex(given(locals())))

    def __repr__(self) -> str:
        return self._table.text()


class Schedule(_Printed):
    """The result of `plan`. It prints where the money goes, and its frame has the jobs."""


class Findings(_Printed):
    """The result of `safety` or `compare`. It prints as the command does.

    It is false if a requirement or a margin was given and not met, so `assert` makes it a gate.
    """

    @checked
    def plot(
        self,
        *,
        width: str | None = UNSET,
        title: str | None = UNSET,
        show: Names | None = UNSET,
        no_caption: bool = UNSET,
    ) -> Picture:
        """The pictures that the command draws."""
        return Picture(said(self._table.svg(given(locals()))))

    @property
    def unmet(self) -> list[str]:
        """Each reason for which the requirement or the margin is not met."""
        return [note.text for note in self._table.notes if note.code == "requirement_not_met"]

    def __bool__(self) -> bool:
        return not self._table.has_failed

    def _repr_html_(self) -> str:
        return self._table.html()
