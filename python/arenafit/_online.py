"""The three online Elo systems, replayed from their logs."""

from typing import Literal

from ._call import STYLE, UNSET, Call, checked, given
from ._errors import UsageError
from ._frames import frame
from ._native import Table, replay
from ._notes import say_once
from ._results import Picture, said
from ._types import Data, Frame, Names, Path


class Standings:
    """An online system after its games.

    Tables are frames of the input's library, with the columns of the command's CSV.
    """

    def __init__(self, system: str, call: Call) -> None:
        """Use `replay_arena`, `replay_tournament` or `replay_cohort`."""
        call.takes += STYLE
        self._library = call.library
        self._said: set[str] = set()
        self._native, self._leaderboard = replay(system, call)
        say_once(self._leaderboard.notes, self._said)

    def _frame(self, table: Table) -> Frame:
        say_once(table.notes, self._said)
        return frame(table, self._library)

    def leaderboard(self) -> Frame:
        """The ratings as the system itself would show them."""
        return frame(self._leaderboard, self._library)

    def history(self) -> Frame:
        """Each rating after each game that moved it."""
        return self._frame(self._native.history(Call({})))

    @checked
    def compare(self, shuffles: int | None = UNSET, *, seed: int | None = UNSET) -> Frame:
        """Each rating beside its range over 1,000 reshuffled orders, and the order-free fit."""
        return self._frame(self._native.compare(Call(locals())))

    @checked
    def plot(
        self,
        what: Literal["history", "compare"] = "history",
        *,
        shuffles: int | None = UNSET,
        seed: int | None = UNSET,
        width: str | None = UNSET,
        title: str | None = UNSET,
        show: Names | None = UNSET,
        no_caption: bool = UNSET,
    ) -> Picture:
        """The picture of the method called `what`, which takes the same keywords."""
        call = Call({"shuffles": shuffles, "seed": seed})
        if what == "compare":
            table = self._native.compare(call)
        elif what == "history":
            table = self._native.history(call)
        else:
            raise UsageError(f'there is no picture of {what!r}\n  choose "history" or "compare"')
        say_once(table.notes, self._said)
        style = {"width": width, "title": title, "show": show, "no_caption": no_caption}
        return Picture(said(table.svg(given(style))))

    @checked
    def latex(
        self,
        *,
        width: str | None = UNSET,
        title: str | None = UNSET,
        show: Names | None = UNSET,
        no_caption: bool = UNSET,
    ) -> str:
        """The leaderboard as LaTeX. With a `width`, it fits a column that wide."""
        return said(self._leaderboard.latex(given(locals())))

    def __repr__(self) -> str:
        return self._leaderboard.text()

    def _repr_html_(self) -> str:
        return self._leaderboard.html()


class ArenaStandings(Standings):
    """The arena after its rounds, from `arenafit.replay_arena`."""

    def snapshots(self) -> Frame:
        """Every rating after each `snapshot_every` rounds and after the last."""
        return self._frame(self._native.snapshots(Call({})))

    def export(self, path: Path) -> None:
        """Writes the arena's own JSON."""
        self._native.export(path)


class TournamentStandings(Standings):
    """The tournament after its matches, from `arenafit.replay_tournament`."""

    @checked
    def next_match(
        self,
        *,
        focus: str | None = UNSET,
        embeddings: Data | None = UNSET,
        seed: int | None = UNSET,
    ) -> Frame:
        """One row: the match to play next, and how to judge it.

        `focus` is an entrant that must play. `embeddings` holds a vector for each `id`, by which
        unlike ideas are preferred.
        """
        return self._frame(self._native.next_match(Call(locals(), "embeddings")))


class CohortStandings(Standings):
    """The cohort system after its attempts, from `arenafit.replay_cohort`."""

    def category(self, name: str) -> Frame:
        """One category's leaderboard."""
        return self._frame(self._native.category(name, Call({})))

    def profile(self, agent: str) -> Frame:
        """One agent: overall in the first row, then by category."""
        return self._frame(self._native.profile(agent, Call({})))
