"""Plans, power, balance and stopping."""

import math
import pickle

import pandas as pd
import pytest

import arenafit

PILOT = pd.DataFrame(
    {
        "protocol": ["A", "A", "B", "B"],
        "attacker": ["x", "y", "x", "y"],
        "blue_wins": [12, 18, 15, 19],
        "games": [20] * 4,
    }
)


def test_a_plan_takes_costs_and_candidates_as_frames():
    costs = pd.DataFrame({"term": "protocol", "level": ["A", "B"], "cost": [1, 4]})
    schedule = arenafit.plan(PILOT, budget=500, costs=costs, between=("A", "B"))
    assert list(schedule.frame()["games"]) == pytest.approx([113, 57, 53, 29], abs=1)
    assert "balance=True" in repr(schedule)
    new = pd.DataFrame({"protocol": ["C"], "attacker": ["x"]})
    with pytest.warns(arenafit.ArenafitNote, match="no games yet"):
        assert list(arenafit.plan(PILOT, budget=9, candidates=new).frame()["games"]) == [9]
    assert len(arenafit.plan(PILOT, budget=90, candidates="all").frame()) == 4


def test_power_and_anytime_follow_the_fits_error():
    with pytest.warns(arenafit.ArenafitNote, match=r'arenafit.plan\(\)` with goal="best"'):
        fit = pickle.loads(pickle.dumps(arenafit.fit(PILOT, balance=True, anytime=True)))
    top = fit.ratings().iloc[0]
    ratio = (100 / top.se) ** 2
    errors = math.sqrt((1 + 1 / ratio) * (math.log1p(ratio) + 2 * math.log(20)))
    assert top.upper - top.elo == pytest.approx(errors * top.se)
    with pytest.warns(arenafit.ArenafitNote, match="rough"):
        need = arenafit.fit(PILOT).power(half_width=50, term="protocol").iloc[0]
    assert need.games_needed == math.ceil(80 * (1.959964 * need.se / 50) ** 2)
