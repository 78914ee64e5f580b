"""The three online Elo systems, replayed from their logs."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Literal

from ._config import configured
from ._errors import UsageError
from ._frames import frame, library, native_input
from ._keywords import checked, given, taken_by
from ._native import Table
from ._native import replay as native_replay
from ._notes import UNUSED_OPTION, say
from ._picture import Picture, as_latex, as_picture
from ._types import (
    Conditions,
    Data,
    Decimal,
    Fields,
    Frame,
    Lists,
    Names,
    Path,
    Recodes,
)


def _optional_input(data: Data | None) -> object:
    return None if data is None else native_input(data)


class Standings:
    """An online system after its games.

    Tables are frames of the input's library, with the columns of the command's CSV.
    """

    def __init__(self, system: str, arguments: Mapping[str, Any]) -> None:
        """Use `replay_arena`, `replay_tournament` or `replay_cohort`."""
        self._library = library(arguments["data"])
        self._said: set[str] = set()
        self._native, self._leaderboard = native_replay(
            system,
            native_input(arguments["data"]),
            arguments["state"],
            arguments.get("import_"),
            _optional_input(arguments.get("corrections")),
            given(arguments, "data", "state", "import_", "corrections"),
        )
        self._say(self._leaderboard)

    def _say(self, table: Table) -> None:
        """Each note is given once, and an unused keyword in every call that has it."""
        new = [note for note in table.notes if note.text not in self._said]
        self._said.update(note.text for note in new if note.code != UNUSED_OPTION)
        say(new)

    def _frame(self, table: Table) -> Frame:
        self._say(table)
        return frame(table, self._library)

    def leaderboard(self) -> Frame:
        """The ratings as the system itself would show them."""
        return frame(self._leaderboard, self._library)

    def history(self) -> Frame:
        """Each rating after each game that moved it."""
        return self._frame(self._native.history())

    @checked()
    def compare(self, shuffles: int | None = None, *, seed: int | None = None) -> Frame:
        """Each rating beside its range over 1,000 reshuffled orders, and the order-free fit."""
        return self._frame(self._native.compare(given(locals())))

    @checked()
    def plot(
        self,
        what: Literal["history", "compare"] = "history",
        *,
        shuffles: int | None = None,
        seed: int | None = None,
        width: str | None = None,
        title: str | None = None,
        show: Names | None = None,
    ) -> Picture:
        """The picture of the method called `what`, which takes the same keywords."""
        keywords = given(locals(), "what", "width", "title", "show")
        if what == "compare":
            table = self._native.compare(keywords)
        elif what == "history":
            taken_by(self.history, keywords, ignored=keywords)
            table = self._native.history()
        else:
            raise UsageError(f'there is no picture of {what!r}\n  choose "history" or "compare"')
        self._say(table)
        return as_picture(table, width, title, show)

    @checked()
    def latex(
        self, *, width: str | None = None, title: str | None = None, show: Names | None = None
    ) -> str:
        """The leaderboard as LaTeX. With a `width`, it fits a column that wide."""
        return as_latex(self._leaderboard, width, title, show)

    def __repr__(self) -> str:
        return self._leaderboard.text()

    def _repr_html_(self) -> str:
        return self._leaderboard.html()


class ArenaStandings(Standings):
    """The arena after its rounds, from `arenafit.replay_arena`."""

    def snapshots(self) -> Frame:
        """Every rating after each `snapshot_every` rounds and after the last."""
        return self._frame(self._native.snapshots())

    def export(self, path: Path) -> None:
        """Writes the arena's own JSON."""
        self._native.export(path)


class TournamentStandings(Standings):
    """The tournament after its matches, from `arenafit.replay_tournament`."""

    @checked()
    def next_match(
        self, *, focus: str | None = None, embeddings: Data | None = None, seed: int | None = None
    ) -> Frame:
        """One row: the match to play next, and how to judge it.

        `focus` is an entrant that must play. `embeddings` holds a vector for each `id`, by which
        unlike ideas are preferred.
        """
        keywords = given(locals(), "embeddings")
        return self._frame(self._native.next_match(_optional_input(embeddings), keywords))


class CohortStandings(Standings):
    """The cohort system after its attempts, from `arenafit.replay_cohort`."""

    def category(self, name: str) -> Frame:
        """One category's leaderboard."""
        return self._frame(self._native.category(name))

    def profile(self, agent: str) -> Frame:
        """One agent: overall in the first row, then by category."""
        return self._frame(self._native.profile(agent))


@checked()
@configured("replay.arena")
def replay_arena(
    data: Data = (),
    *,
    state: Path | None = None,
    import_: Path | None = None,
    run: str | None = None,
    k: float | None = None,
    initial: float | None = None,
    scale: float | None = None,
    snapshot_every: int | None = None,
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
    threads: int | None = None,
    config: Path | None = None,
) -> ArenaStandings:
    """Replays rounds of `attacker`, `defender` and `attacker_won`, from paths or a frame.

    `state` is a file to resume from and save to, and `import_` the arena's own JSON to start
    from. The other keywords and their defaults are those of `arenafit replay arena --help`.
    """
    return ArenaStandings("arena", locals())


@checked()
@configured("replay.tournament")
def replay_tournament(
    data: Data = (),
    *,
    state: Path | None = None,
    run: str | None = None,
    verdict: str | None = None,
    initial: float | None = None,
    k_new: float | None = None,
    k_warm: float | None = None,
    new_threshold: int | None = None,
    scale: float | None = None,
    snapshot_every: int | None = None,
    stable_top: int | None = None,
    stable_snapshots: int | None = None,
    stable_range: float | None = None,
    min_pool: int | None = None,
    min_matches: int | None = None,
    mature_matches: int | None = None,
    min_mature: int | None = None,
    warm_matches: int | None = None,
    p_new: float | None = None,
    p_close: float | None = None,
    close_gap: float | None = None,
    close_decay: float | None = None,
    min_distance: float | None = None,
    top_share: float | None = None,
    debate_matches: int | None = None,
    debate_gap: float | None = None,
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
    threads: int | None = None,
    config: Path | None = None,
) -> TournamentStandings:
    """Replays matches of `hyp_a`, `hyp_b` and `winner`, from paths or a frame.

    `state` is a file to resume from and save to. The other keywords and their defaults are those
    of `arenafit replay tournament --help`, and for `next_match` of `arenafit pair --help`.
    """
    return TournamentStandings("tournament", locals())


@checked()
@configured("replay.cohort")
def replay_cohort(
    data: Data = (),
    *,
    state: Path | None = None,
    corrections: Data | None = None,
    as_of: str | date | None = None,
    no_gates: bool = False,
    initial: float | None = None,
    scale: float | None = None,
    calibration_score: float | None = None,
    gates: Sequence[float] | None = None,
    min_cohort: int | None = None,
    score_span: float | None = None,
    k: Sequence[float] | None = None,
    k_steps: Sequence[float] | None = None,
    first_bonus: float | None = None,
    featured_factor: float | None = None,
    farming: Sequence[float] | None = None,
    weight_cap: int | None = None,
    idle_days: float | None = None,
    decay_per_week: float | None = None,
    max_decay: float | None = None,
    interval_base: float | None = None,
    interval_spread: float | None = None,
    provisional_attempts: int | None = None,
    trend_days: float | None = None,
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
    threads: int | None = None,
    config: Path | None = None,
) -> CohortStandings:
    """Replays attempts of `time`, `agent`, `template`, `tier`, `category` and `score`.

    `state` is a file to resume from and save to. `corrections` holds scores to replace and
    templates to void, and like `data` is paths or a frame. The other keywords and their defaults
    are those of `arenafit replay cohort --help`.
    """
    return CohortStandings("cohort", locals())
