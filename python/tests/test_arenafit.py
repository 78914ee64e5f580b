import io
import math
import subprocess
import sys
import warnings
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import arenafit

DATA = Path(__file__).parents[2] / "data"
ARENA = DATA / "arena.csv"
SEVEN_OF_TEN = {"left": ["ash"] * 10, "right": ["yew"] * 10, "winner": ["ash"] * 7 + ["yew"] * 3}

pytestmark = pytest.mark.filterwarnings("ignore::arenafit.ArenafitNote")


def command(*words):
    words = [sys.executable, "-m", "arenafit", *map(str, words), "--format", "csv"]
    return pd.read_csv(io.BytesIO(subprocess.run(words, check=True, capture_output=True).stdout))


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_gives_the_closed_form_in_its_own_library(library):
    ratings = arenafit.fit(library.DataFrame(SEVEN_OF_TEN)).ratings()
    assert isinstance(ratings, library.DataFrame)
    assert ratings["elo"][0] == pytest.approx(1200 + 200 * math.log10(7 / 3))


@pytest.mark.parametrize(
    ("method", "verb"),
    [
        ("ratings", "fit"),
        *((v, v) for v in ["intervals", "heatmap", "contrasts", "ranks", "check"]),
    ],
)
def test_each_table_is_the_commands_csv(method, verb):
    table = getattr(arenafit.fit(ARENA, cluster="task", seed=3), method)()
    expected = command(verb, ARENA, "--cluster", "task", "--seed", 3)
    assert list(table.columns) == list(expected.columns)
    numbers = table.select_dtypes("number").columns
    assert len(numbers) >= 5
    pd.testing.assert_frame_equal(table[numbers], expected[numbers], check_dtype=False, rtol=1e-8)


def test_categorical_boolean_and_unconvertible_columns_are_read():
    games = pd.read_csv(ARENA, dtype="category")
    games["safe"] = games.pop("outcome") == "blue"
    expected = arenafit.fit(ARENA).ratings()
    pd.testing.assert_frame_equal(arenafit.fit(games).ratings(), expected)
    games["remarks"] = [{"a": 1}, "text", 3] * (len(games) // 3)
    pd.testing.assert_frame_equal(arenafit.fit(games).ratings(), expected)


def test_lists_and_dicts_become_flags():
    fit = arenafit.fit(ARENA, blue=["protocol"], context=[], where={"game_rules": "audit_1pct"})
    assert set(fit.ratings()["term"]) == {"protocol", "attacker"}
    pool = arenafit.fit(pd.DataFrame(SEVEN_OF_TEN), pair={"tree": ("left", "right")})
    assert set(pool.ratings()["term"]) == {"tree"}


def test_errors_are_typed():
    with pytest.raises(arenafit.InputError, match="protocl"):
        arenafit.fit(ARENA, blue="protocl")
    with pytest.raises(arenafit.UsageError, match='did you mean "prior_sd"'):
        arenafit.fit(ARENA, prior=200)
    with pytest.raises(arenafit.NotEstimableError, match="ash"):
        arenafit.fit(pd.DataFrame(SEVEN_OF_TEN).head(7), method="ml")


def test_a_note_is_a_warning_once_and_points_at_the_caller():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        arenafit.fit(pd.DataFrame(SEVEN_OF_TEN).head(7)).ratings()
    assert [(w.category, w.message.code, w.filename) for w in caught] == [
        (arenafit.ArenafitWarning, "separation", __file__)
    ]


def test_a_saved_fit_predicts_the_same_from_the_command(tmp_path):
    fit = arenafit.fit(ARENA, cluster="task")
    fit.save(tmp_path / "fit.json")
    expected = command("predict", tmp_path / "fit.json", DATA / "matchups.csv")
    predicted = fit.predict(pl.read_csv(DATA / "matchups.csv"))
    assert predicted["lower"].to_list() == pytest.approx(expected["lower"].to_list())


def test_the_report_and_the_display_keep_names_as_text(tmp_path):
    fit = arenafit.fit(pd.DataFrame(SEVEN_OF_TEN).replace("ash", "<b>ash</b>"))
    fit.report(tmp_path / "report.html")
    for page in [(tmp_path / "report.html").read_text(), fit._repr_html_(), fit.plot().svg]:
        assert "&lt;b&gt;ash" in page
        assert "<b>ash" not in page


INTERRUPTED = """
import _thread, threading, time, warnings
import arenafit

warnings.simplefilter("ignore")
games = arenafit.simulate(50_000, protocols=100, attackers=100)
fit = arenafit.fit(games, method="firth", threads=1)
# The timer's thread can only run if the GIL is released.
threading.Timer(0.3, _thread.interrupt_main).start()
try:
    fit.intervals(replicates=1_000_000)
except KeyboardInterrupt:
    before = time.process_time()
    time.sleep(1)
    print("idle" if time.process_time() - before < 0.1 else "still refitting")
"""


def test_ctrl_c_stops_a_long_bootstrap():
    # Uninterrupted, the refits take hours, so the timeout only ends a run that failed to stop.
    ran = subprocess.run([sys.executable, "-c", INTERRUPTED], capture_output=True, timeout=300)
    assert ran.stdout.decode().strip() == "idle", ran.stderr.decode()


def test_a_bundled_table_comes_as_a_frame():
    games = arenafit.example("jailbreakbench")
    assert len(games) == 1800
    assert set(games["attacker_win"]) == {0, 1}
    with pytest.raises(arenafit.UsageError, match="arena"):
        arenafit.example("arenna")
