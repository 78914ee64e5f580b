"""Games without a fit: the counts that an input amounts to, and simulated arenas."""

from ._config import configured
from ._frames import frame, library, native_input
from ._keywords import checked, given
from ._native import simulate as native_simulate
from ._native import table as native_table
from ._notes import say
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


@checked()
@configured("table")
def table(
    data: Data = (),
    *,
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
) -> Frame:
    """The wins and losses that the data amounts to. The keywords are those of `fit`."""
    keywords = given(locals(), "data")
    counts = native_table(native_input(data), keywords)
    say(counts.notes)
    return frame(counts, library(data))


@checked()
@configured("simulate")
def simulate(
    games: int | None = None,
    *,
    seed: int | None = None,
    protocols: int | None = None,
    researchers: int | None = None,
    attackers: int | None = None,
    environments: int | None = None,
    game_rules: int | None = None,
    tasks: int | None = None,
    spread: float | None = None,
    task_sd: float | None = None,
    density: float | None = None,
    safety: float | None = None,
    truth: bool = False,
    config: Path | None = None,
) -> Frame:
    """A pandas frame of simulated games, or with `truth=True` of the ratings behind them.

    The keywords and their defaults are those of `arenafit simulate --help`.
    """
    arena = native_simulate(given(locals()))
    say(arena.notes)
    return frame(arena, "pandas")
