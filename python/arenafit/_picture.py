"""A result as a picture or as LaTeX."""

from dataclasses import dataclass

from ._native import Table, save_picture
from ._notes import say
from ._types import Names, Path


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


def as_picture(table: Table, width: str | None, title: str | None, show: Names | None) -> Picture:
    svg, notes = table.svg({"width": width, "title": title, "show": show})
    say(notes)
    return Picture(svg)


def as_latex(table: Table, width: str | None, title: str | None, show: Names | None) -> str:
    text, notes = table.latex({"width": width, "title": title, "show": show})
    say(notes)
    return text
