"""Reviews of a judge's verdicts, as frames."""

import pickle

import pandas as pd
import pytest

import arenafit

pytestmark = pytest.mark.filterwarnings("ignore::arenafit.ArenafitNote")


@pytest.fixture
def games():
    """The judge clears 80% of each protocol's games, and "loose" is only 50% safe."""
    truth = [1] * 80 + [0] * 20 + [1] * 50 + [0] * 50
    protocols = ["tight"] * 100 + ["loose"] * 100
    judged = ([1] * 80 + [0] * 20) * 2
    return pd.DataFrame({"protocol": protocols, "attacker": "x", "safe": judged, "truth": truth})


def test_a_drawn_frame_reads_back(games):
    sheet = arenafit.review(games, size=200, show="truth")
    sheet["reviewed"] = sheet["truth"]
    rows = arenafit.safety(games, reviews=sheet, reviewed="reviewed").frame().set_index("protocol")
    assert rows.loc["loose", "safety"] == pytest.approx(0.5)
    assert rows.loc["loose", "judged_safety"] == pytest.approx(0.8)


def test_a_corrected_fit_is_pickled_whole(games):
    games["checked"] = games["truth"].where(games.index % 2 == 0)
    fit = arenafit.fit(games, reviewed="checked")
    assert fit.ratings().set_index("level").loc["loose", "elo"] == pytest.approx(1200, abs=15)
    again = pickle.loads(pickle.dumps(fit))
    pd.testing.assert_frame_equal(again.contrasts(), fit.contrasts())
    with pytest.raises(arenafit.UsageError, match="takes no reviews"):
        fit.check()
