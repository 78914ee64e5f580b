"""Bounds and comparisons from the games alone, with no model."""

from ._config import configured
from ._frames import Library, frame, library, native_input
from ._keywords import checked, given
from ._native import Table
from ._native import compare as native_compare
from ._native import safety as native_safety
from ._notes import say
from ._picture import Picture, as_latex, as_picture
from ._types import (
    AuditRule,
    Conditions,
    Data,
    Decimal,
    Fields,
    Frame,
    Lists,
    Names,
    Pairs,
    Path,
    Recodes,
    Reduce,
)


class Findings:
    """The result of `safety` or `compare`. It prints as the command does.

    It is false if a requirement or a margin was given and not met, so `assert` makes it a gate.
    """

    def __init__(self, table: Table, kind: Library) -> None:
        """Use `safety` or `compare`."""
        self._table = table
        self._library = kind
        say(table.notes)

    def frame(self) -> Frame:
        """The rows, with the columns of the command's CSV."""
        return frame(self._table, self._library)

    @checked()
    def plot(
        self, *, width: str | None = None, title: str | None = None, show: Names | None = None
    ) -> Picture:
        """The pictures that the command draws."""
        return as_picture(self._table, width, title, show)

    @checked()
    def latex(
        self, *, width: str | None = None, title: str | None = None, show: Names | None = None
    ) -> str:
        """The table as LaTeX. With a `width` such as `"3.3in"`, it fits a column that wide."""
        return as_latex(self._table, width, title, show)

    @property
    def unmet(self) -> list[str]:
        """Each reason for which the requirement or the margin is not met."""
        return [note.text for note in self._table.notes if note.code == "requirement_not_met"]

    def __bool__(self) -> bool:
        return not self._table.has_failed

    def __repr__(self) -> str:
        return self._table.text()

    def _repr_html_(self) -> str:
        return self._table.html()


@checked()
@configured("safety")
def safety(
    data: Data = (),
    *,
    require: str | None = None,
    allow_unplayed: bool = False,
    matchups: bool = False,
    usefulness: str | None = None,
    confidence: float | None = None,
    by: str | None = None,
    blue: Names | None = None,
    red: Names | None = None,
    context: Names | None = None,
    pair: Pairs | None = None,
    advantage: bool = False,
    covariate: Names | None = None,
    cluster: Names | None = None,
    weight: str | None = None,
    outcome: str | None = None,
    blue_wins: str | None = None,
    red_wins: str | None = None,
    games: str | int | None = None,
    count: str | None = None,
    blue_rate: str | None = None,
    red_rate: str | None = None,
    scores: Names | None = None,
    reduce: Reduce | None = None,
    records: str | None = None,
    win_matrix: bool = False,
    wide: Lists | None = None,
    field: Fields | None = None,
    recode: Recodes | None = None,
    where: Conditions | None = None,
    only: Lists | None = None,
    latest: Names | None = None,
    drop_missing: bool = False,
    decimal: Decimal | None = None,
    sheet: str | None = None,
    audit_budget: Names | None = None,
    no_audit: bool = False,
    audit_rule: AuditRule | None = None,
    honest_by: Names | None = None,
    side_task_only: bool = False,
    monitor: str | None = None,
    run: str | None = None,
    verdict: str | None = None,
    threads: int | None = None,
    config: Path | None = None,
) -> Findings:
    """How safe each protocol is against the worst attacker that it met.

    `require` is a percentage, such as `"90%"`. The keywords for reading are those of `fit`.
    """
    keywords = given(locals(), "data")
    return Findings(native_safety(native_input(data), keywords), library(data))


@checked()
@configured("compare")
def compare(
    data: Data = (),
    *,
    term: str | None = None,
    against: str | None = None,
    margin: str | None = None,
    confidence: float | None = None,
    by: str | None = None,
    blue: Names | None = None,
    red: Names | None = None,
    context: Names | None = None,
    pair: Pairs | None = None,
    advantage: bool = False,
    covariate: Names | None = None,
    cluster: Names | None = None,
    weight: str | None = None,
    outcome: str | None = None,
    blue_wins: str | None = None,
    red_wins: str | None = None,
    games: str | int | None = None,
    count: str | None = None,
    blue_rate: str | None = None,
    red_rate: str | None = None,
    scores: Names | None = None,
    reduce: Reduce | None = None,
    records: str | None = None,
    win_matrix: bool = False,
    wide: Lists | None = None,
    field: Fields | None = None,
    recode: Recodes | None = None,
    where: Conditions | None = None,
    only: Lists | None = None,
    latest: Names | None = None,
    drop_missing: bool = False,
    decimal: Decimal | None = None,
    sheet: str | None = None,
    audit_budget: Names | None = None,
    no_audit: bool = False,
    audit_rule: AuditRule | None = None,
    honest_by: Names | None = None,
    side_task_only: bool = False,
    monitor: str | None = None,
    run: str | None = None,
    verdict: str | None = None,
    threads: int | None = None,
    config: Path | None = None,
) -> Findings:
    """The levels of the column `term`, like for like, in points of safety.

    `margin` is a percentage, such as `"2%"`. The keywords for reading are those of `fit`.
    """
    keywords = given(locals(), "data")
    return Findings(native_compare(native_input(data), keywords), library(data))
