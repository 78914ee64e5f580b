"""Ratings with honest intervals for red-team-against-blue-team games.

>>> import arenafit
>>> fit = arenafit.fit("data/arena.csv", cluster="task")
>>> list(fit.ratings().columns[:4])
['term', 'level', 'side', 'elo']
"""

from ._errors import (
    ArenafitError,
    ArenafitNote,
    ArenafitWarning,
    InputError,
    NotEstimableError,
    UsageError,
)
from ._fit import Fit, fit, load
from ._games import simulate, table
from ._native import __version__
from ._observed import Findings, compare, safety
from ._online import (
    ArenaStandings,
    CohortStandings,
    Standings,
    TournamentStandings,
    replay_arena,
    replay_cohort,
    replay_tournament,
)
from ._picture import Picture
from ._plan import Schedule, plan

__all__ = [
    "ArenaStandings",
    "ArenafitError",
    "ArenafitNote",
    "ArenafitWarning",
    "CohortStandings",
    "Findings",
    "Fit",
    "InputError",
    "NotEstimableError",
    "Picture",
    "Schedule",
    "Standings",
    "TournamentStandings",
    "UsageError",
    "__version__",
    "compare",
    "fit",
    "load",
    "plan",
    "replay_arena",
    "replay_cohort",
    "replay_tournament",
    "safety",
    "simulate",
    "table",
]
