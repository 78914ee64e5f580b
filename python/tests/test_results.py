"""Results as numbers and typed frames, and fits that are saved, pickled and loaded."""

import copy
import datetime
import math
import pickle
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import arenafit

ROOT = Path(__file__).parents[2]
ARENA = ROOT / "data" / "arena.csv"
ELO = 400 / math.log(10)
# The model is saturated, so each protocol's rating is its own log odds.
COUNTS = {
    "protocol": ["audit", "defer"],
    "attacker": ["x", "x"],
    "blue_wins": [400, 700],
    "red_wins": [600, 300],
}
VARIANCES = [ELO**2 * (1 / 700 + 1 / 300), ELO**2 * (1 / 400 + 1 / 600)]

pytestmark = pytest.mark.filterwarnings("ignore::arenafit.ArenafitNote")


@pytest.mark.parametrize("library", [pd, pl])
def test_the_covariance_is_the_closed_form_in_the_order_of_the_ratings(library):
    covariance = arenafit.fit(library.DataFrame(COUNTS)).covariance()
    assert isinstance(covariance, library.DataFrame)
    assert list(covariance.columns) == ["protocol=defer", "protocol=audit", "attacker=x"]
    np.testing.assert_allclose(covariance.to_numpy()[:2, :2], np.diag(VARIANCES), atol=1e-4)


def test_the_covariance_gives_the_errors_of_ratings_and_contrasts():
    fit = arenafit.fit(ARENA, cluster="task", scale=200, interval="robust")
    covariance = fit.covariance()
    np.testing.assert_allclose(np.sqrt(np.diag(covariance)), fit.ratings()["se"], rtol=1e-8)
    for row in fit.contrasts().itertuples():
        a = f"{row.term}={row.level}"
        b = f"{row.term}={row.versus}"
        variance = covariance.loc[a, a] + covariance.loc[b, b] - 2 * covariance.loc[a, b]
        assert math.sqrt(variance) == pytest.approx(row.se)


@pytest.mark.parametrize("library", [pd, pl])
def test_draws_scatter_as_the_binomial_does_and_give_the_bootstraps_limits(library):
    fit = arenafit.fit(library.DataFrame(COUNTS), base=1000)
    draws = fit.draws(replicates=999).to_numpy()
    assert draws.shape == (999, 3)
    expected = [1000 + ELO * math.log(7 / 3), 1000 + ELO * math.log(4 / 6)]
    assert draws[:, :2].mean(axis=0) == pytest.approx(expected, abs=2)
    assert draws[:, :2].var(axis=0) == pytest.approx(VARIANCES, rel=0.15)
    lower = fit.ratings(interval="bootstrap", replicates=999)["lower"].to_numpy()
    assert np.sort(draws, axis=0)[24, :2] == pytest.approx(lower[:2])


def test_categories_have_a_column_for_each_rating_and_no_covariance_between_them():
    fit = arenafit.fit(ARENA, by="game_rules")
    ratings = fit.ratings()
    covariance = fit.covariance()
    np.testing.assert_allclose(np.sqrt(np.diag(covariance)), ratings["se"], rtol=1e-8)
    assert covariance.columns[0] == f"audit_1pct/protocol={ratings['level'][0]}"
    assert math.isnan(covariance.iloc[0, -1])
    draws = fit.draws(replicates=30)
    assert list(draws.columns) == list(covariance.columns)
    assert (abs(draws.mean().to_numpy() - ratings["elo"]) <= ratings["se"].fillna(0) + 1e-6).all()


@pytest.mark.parametrize("by", [None, "game_rules"])
def test_term_chooses_the_rows_of_the_ratings(by):
    fit = arenafit.fit(ARENA, by=by)
    expected = fit.ratings().query("term == 'attacker'").reset_index(drop=True)
    pd.testing.assert_frame_equal(fit.ratings(term="attacker"), expected)
    picture = fit.plot(term="attacker").svg
    assert "sandbagging" in picture
    assert "trusted_editing" not in picture
    with pytest.raises(arenafit.InputError, match='did you mean "attacker"'):
        fit.ratings(term="atacker")


def test_columns_keep_their_types_when_they_hold_nothing():
    games = pl.DataFrame({"left": ["1"] * 3, "right": ["2"] * 3, "winner": ["1", "1", "2"]})
    fit = arenafit.fit(games, replicates=50)
    ratings = fit.ratings()
    assert ratings["safety"].null_count() == ratings["group"].null_count() == 2
    assert ratings.schema["safety"] == pl.Float64
    assert ratings.schema["group"] == ratings.schema["level"] == pl.String
    assert fit.ranks().schema["rank"] == pl.Int64
    # The protocols met different attackers, so neither has a prediction against the other's.
    apart = arenafit.fit(pl.DataFrame(COUNTS | {"attacker": ["x", "y"]}))
    unknown = apart.predict(pl.DataFrame({"protocol": ["audit"], "attacker": ["y"]}))
    assert unknown.row(0) == ("audit", "y", None, None, None)
    assert unknown.dtypes == [pl.String] * 2 + [pl.Float64] * 3


def test_pandas_needs_neither_pyarrow_nor_a_file(monkeypatch):
    def refuse(*_, **__):
        raise ImportError("pyarrow")

    games = pd.DataFrame(
        {
            "protocol": ["007", "007", "1e3", "1e3"],
            "attacker": [1.0, 1.0, 2.0, None],
            "safe": pd.array([True, False, True, True], dtype="boolean"),
            "x": [0.1 + 0.2, 0.1 + 0.2, 1.234, 0],
            "day": [datetime.datetime(2030, 1, 2)] * 4,
        }
    ).set_index("protocol")
    monkeypatch.setattr(pd.DataFrame, "__arrow_c_stream__", refuse)
    monkeypatch.setattr(pd.DataFrame, "to_csv", refuse)
    monkeypatch.setattr(tempfile, "mkdtemp", refuse)
    table = arenafit.table(games, covariate="x", drop_missing=True, where={"day": "2030-01-02"})
    assert table[["protocol", "attacker", "x", "blue_wins", "games"]].to_numpy().tolist() == [
        ["007", "1", 0.1 + 0.2, 1, 2],
        ["1e3", "2", 1.234, 1, 1],
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"cluster": "task", "confidence": 0.8, "base": 0, "scale": 100, "prior_sd": 50},
        {"by": "environment", "anchor": "attacker=sandbagging:900"},
        {"interval": "bootstrap", "seed": 2**64 - 1, "resample": "parametric"},
    ],
)
def test_a_pickled_fit_answers_as_before(options):
    fit = arenafit.fit(pl.read_csv(ARENA), replicates=40, **options)
    pickles = [pickle.dumps(fit, protocol) for protocol in (0, pickle.HIGHEST_PROTOCOL)]
    for again in [*map(pickle.loads, pickles), copy.deepcopy(fit)]:
        assert repr(again) == repr(fit)
        assert again.ratings().equals(fit.ratings())
        assert again.ranks().equals(fit.ranks())


def test_a_loaded_fit_has_the_saved_intervals_but_for_what_is_asked(tmp_path):
    fit = arenafit.fit(pd.DataFrame(COUNTS), interval="bootstrap", replicates=60, seed=4)
    fit.save(tmp_path / "fit.json")
    loaded = arenafit.load(tmp_path / "fit.json")
    for again in [loaded, pickle.loads(pickle.dumps(loaded))]:
        pd.testing.assert_frame_equal(again.ratings(), fit.ratings())
    reseeded = arenafit.load(tmp_path / "fit.json", seed=5, base=0)
    pd.testing.assert_frame_equal(reseeded.draws(), fit.draws(seed=5) - 1200)


def test_a_fit_that_the_release_saved_loads():
    stem = ROOT / "tests" / "fixtures" / "v1" / "fit"
    predicted = arenafit.load(f"{stem}.json").predict(f"{stem}.csv")
    pd.testing.assert_frame_equal(predicted, pd.read_csv(f"{stem}.csv"), rtol=1e-5)


def test_table_counts_as_pandas_does():
    games = pd.read_csv(ARENA)
    table = arenafit.table(games, blue="protocol", context=[])
    wins = (games["outcome"] == "blue").groupby([games["protocol"], games["attacker"]]).sum()
    assert table.set_index(["protocol", "attacker"])["blue_wins"].to_dict() == wins.to_dict()


def test_simulated_games_give_back_their_true_ratings():
    arena = {"seed": 3, "protocols": 4, "attackers": 3}
    games = arenafit.simulate(20_000, **arena)
    assert len(games) == 20_000
    assert games["protocol"].nunique() == 4
    truth = arenafit.simulate(truth=True, **arena)
    both = arenafit.fit(games).ratings().merge(truth, on=["term", "level"], suffixes=("", "_true"))
    assert len(both) == len(truth)
    assert (abs(both["elo"] - both["elo_true"]) < 4 * both["se"]).all()
