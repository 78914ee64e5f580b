"""Ratings with honest intervals for red-team-against-blue-team games.

>>> import arenafit
>>> fit = arenafit.fit(arenafit.example("jailbreakbench"))
>>> list(fit.ratings().columns[:4])
['term', 'level', 'side', 'elo']
"""

from . import _functions
from ._errors import (
    ArenafitError,
    ArenafitNote,
    ArenafitWarning,
    InputError,
    NotEstimableError,
    QuestionError,
    UsageError,
)
from ._examples import example
from ._fit import Fit
from ._functions import *  # noqa: F403
from ._native import __version__
from ._online import ArenaStandings, CohortStandings, Standings, TournamentStandings
from ._results import Findings, Picture, Schedule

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
    "QuestionError",
    "Schedule",
    "Standings",
    "TournamentStandings",
    "UsageError",
    "__version__",
    "example",
]
__all__ += _functions.__all__
