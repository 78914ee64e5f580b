"""Bounds, comparisons and gates."""

import pandas as pd
import polars as pl
import pytest

import arenafit

CLEAN = {
    "protocol": ["audit", "audit"],
    "attacker": ["x", "x"],
    "week": ["old", "new"],
    "blue_wins": [30, 29],
    "games": [30, 29],
    "done": [1, 0],
}


def test_a_bound_comes_as_a_typed_frame():
    rows = arenafit.safety(pl.DataFrame(CLEAN), usefulness="done").frame()
    assert rows["lower"][0] == pytest.approx(0.05 ** (1 / 59))
    assert rows["usefulness"][0] == 0.5
    assert rows.schema["frontier"] == pl.Boolean


def test_a_gate_that_fails_is_false_and_says_why():
    games = pd.DataFrame(CLEAN)
    assert arenafit.safety(games, require="95%")
    with pytest.warns(arenafit.ArenafitWarning, match="240 more games"):
        failed = arenafit.safety(games, require="99%")
    assert not failed
    assert '"audit"' in failed.unmet[0]
    with pytest.raises(arenafit.UsageError, match="% sign"):
        arenafit.safety(games, require=0.95)


def test_a_comparison_has_a_frame_a_picture_and_words():
    found = arenafit.compare(pd.DataFrame(CLEAN), term="week", against="old", margin="20%")
    assert found
    assert found.frame()["lower"][0] == pytest.approx(0.025 ** (1 / 29) - 1)
    assert found.frame()["clear"].dtype == "boolean"
    assert "points of safety" in found.plot().svg
    assert "No difference is clear" in repr(found)


def test_tries_take_a_list_and_stopped_a_switch():
    runs = {"protocol": "p", "attacker": "a", "task": range(6), "games": [1, 2, 3, 9, 9, 9]}
    runs = pd.DataFrame(runs | {"red_wins": [1, 1, 1, 0, 0, 0]})
    rows = arenafit.safety(runs, stopped=True, tries=[1, 3]).frame()
    assert list(rows["tries"]) == [1, 3]
    assert list(rows["safety"]) == pytest.approx([5 / 6, 3 / 6])


def test_attack_success_and_usefulness_reach_people_and_the_frame_keeps_safety():
    games = pd.DataFrame(CLEAN)
    bounds = arenafit.safety(games, asr=True)
    assert "at most 5.0%" in " ".join(repr(bounds).split())
    assert "With 95" not in bounds.latex(no_caption=True)
    assert bounds.frame()["safety"][0] == 1
    found = arenafit.compare(games, term="week", against="old", usefulness="done")
    assert found.frame()["usefulness_difference"][0] == -1
