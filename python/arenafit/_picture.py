"""A chart for a notebook."""

from dataclasses import dataclass


@dataclass(frozen=True, repr=False)
class Picture:
    """A chart that a notebook shows. `svg` is its source."""

    svg: str

    def __repr__(self) -> str:
        return "Picture(svg=...)"

    def _repr_svg_(self) -> str:
        return self.svg
