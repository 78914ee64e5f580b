"""Which games to run next."""

from typing import Literal

from ._config import configured
from ._frames import Library, frame, library, native_input
from ._keywords import checked, given
from ._native import Table
from ._native import plan as native_plan
from ._notes import say
from ._picture import as_latex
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


class Schedule:
    """The result of `plan`. It prints where the money goes, and what it should buy."""

    def __init__(self, table: Table, kind: Library) -> None:
        """Use `plan`."""
        self._table = table
        self._library = kind
        say(table.notes)

    def frame(self) -> Frame:
        """The jobs, with the columns of the command's CSV."""
        return frame(self._table, self._library)

    @checked()
    def latex(
        self, *, width: str | None = None, title: str | None = None, show: Names | None = None
    ) -> str:
        """The table as LaTeX. With a `width` such as `"3.3in"`, it fits a column that wide."""
        return as_latex(self._table, width, title, show)

    def __repr__(self) -> str:
        return self._table.text()


@checked()
@configured("plan")
def plan(
    data: Data = (),
    *,
    budget: float,
    costs: Data | None = None,
    candidates: Data | None = None,
    goal: Literal["ratings", "best", "worst"] | None = None,
    between: tuple[str, str] | None = None,
    seed: int | None = None,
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
) -> Schedule:
    """The games to run next, for at most `budget`. Fit them with `balance=True`.

    `costs` is a path or a frame of `term,level,cost`. `candidates` is one of matchups, or `"all"`.
    The keywords for reading are those of `fit`.
    """
    keywords = given(locals(), "data", "costs", "candidates")
    jobs = native_plan(
        native_input(data),
        None if costs is None else native_input(costs),
        None if candidates is None else native_input(candidates),
        keywords,
    )
    return Schedule(jobs, library(data))
