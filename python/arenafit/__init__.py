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
from ._picture import Picture

__all__ = [
    "ArenafitError",
    "ArenafitNote",
    "ArenafitWarning",
    "Fit",
    "InputError",
    "NotEstimableError",
    "Picture",
    "UsageError",
    "__version__",
    "fit",
    "load",
    "simulate",
    "table",
]
