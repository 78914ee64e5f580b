"""Python gives the command's answers, follows its rules for settings, and loses no file."""

import io
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import arenafit

DATA = Path(__file__).parents[2] / "data"
OF_A_FIT = ["fit", "contrasts", "ranks", "heatmap", "intervals", "check"]

pytestmark = pytest.mark.filterwarnings("ignore::arenafit.ArenafitNote")


def command(*words):
    words = [sys.executable, "-m", "arenafit", *map(str, words), "--format", "csv"]
    ran = subprocess.run(words, capture_output=True)
    return pd.read_csv(io.BytesIO(ran.stdout)), ran.returncode


def assert_same(frame, expected):
    assert list(frame.columns) == list(expected.columns)
    numbers = frame.select_dtypes("number").columns
    pd.testing.assert_frame_equal(frame[numbers], expected[numbers], check_dtype=False, rtol=1e-8)


def scored_runs():
    """Simulated. The monitor scores higher in the second week."""
    random = np.random.default_rng(1)
    runs = pd.MultiIndex.from_product(
        [["alder", "birch"], ["sly", "bold", None], ["w1", "w2"], range(40)],
        names=["protocol", "attacker", "week", "task"],
    ).to_frame(index=False)
    is_attack = runs["attacker"].notna()
    shift = 0.3 * (runs["week"] == "w2") + 0.15 * is_attack
    return runs.assign(
        mode=np.where(is_attack, "attack", "honest"),
        suspicion=shift + 0.4 * random.random(len(runs)),
        side_task_success=np.where(is_attack, "1", ""),
    )


@pytest.fixture(scope="module", params=["table", "scored runs", "logs"])
def games(request, tmp_path_factory):
    """A path and the keywords that read it."""
    folder = tmp_path_factory.mktemp("games")
    if request.param == "table":
        return DATA / "arena.csv", {"cluster": "task", "blue": "protocol"}
    if request.param == "scored runs":
        scored_runs().to_csv(folder / "runs.csv", index=False)
        return folder / "runs.csv", {"audit_budget": "20%", "blue": "protocol,week"}
    subprocess.run([sys.executable, DATA / "make_eval_logs.py", folder / "logs"], check=True)
    return folder / "logs", {"audit_budget": "10%"}


def flags(keywords):
    return [f"--{name.replace('_', '-')}={value}" for name, value in keywords.items()]


def test_each_verb_gives_the_commands_rows_and_verdict(games):
    path, keywords = games
    fit = arenafit.fit(path, **keywords)
    for verb in OF_A_FIT:
        method = getattr(fit, "ratings" if verb == "fit" else verb)
        assert_same(method(), command(verb, path, *flags(keywords))[0])
    assert_same(arenafit.table(path, **keywords), command("table", path, *flags(keywords))[0])
    for verb, own in [("safety", {"require": "50%"}), ("compare", {}), ("plan", {"budget": 50})]:
        found = getattr(arenafit, verb)(path, **keywords, **own)
        expected, status = command(verb, path, *flags(keywords | own))
        assert_same(found.frame(), expected)
        assert bool(found) == (status == 0)


def test_a_keyword_undoes_a_files_setting(tmp_path):
    scored_runs().to_csv(tmp_path / "runs.csv", index=False)
    config = tmp_path / "a.toml"
    config.write_text('inputs = "runs.csv"\naudit-budget = "20%"\ncluster = "task"\nanytime = true')
    assert arenafit.table(config=config, no_audit=True)["blue_wins"].sum() == 0
    assert arenafit.safety(config=config, cluster=[]).frame()["tasks"].isna().all()

    config.write_text(f'inputs = "{DATA / "arena.csv"}"\ncluster = "task"\nanytime = true')
    plain = arenafit.fit(DATA / "arena.csv", cluster="task").contrasts()
    assert not arenafit.fit(config=config).contrasts().equals(plain)
    assert arenafit.fit(config=config, anytime=False).contrasts().equals(plain)
    assert arenafit.fit(config=config).contrasts(anytime=False).equals(plain)


def test_a_filter_adds_to_the_files(tmp_path):
    config = tmp_path / "a.toml"
    config.write_text('where = "environment=devops"')
    games = pd.read_csv(DATA / "arena.csv")
    kept = games.query("environment == 'devops' and protocol == 'resampling'")
    table = arenafit.table(games, config=config, where={"protocol": "resampling"})
    assert table["games"].sum() == len(kept)


def test_a_method_whose_table_would_change_the_fit_says_how_to_agree():
    config = DATA / "results.toml"
    with pytest.raises(arenafit.UsageError, match=r"from that under \[report\]"):
        arenafit.fit(config=config).report()
    assert "april" in arenafit.fit(config=config, where="run=april", usefulness="solved").report()


def test_nothing_that_is_written_replaces_or_joins_an_input(tmp_path):
    runs = tmp_path / "runs"
    runs.mkdir()
    shutil.copy(DATA / "arena.csv", runs)
    rounds = Path(shutil.copy(DATA / "rounds.csv", tmp_path))
    fit = arenafit.fit(runs, replicates=40)
    standings = arenafit.replay_arena(rounds, state=tmp_path / "state.json")
    for write, path in [
        (fit.save, runs / "arena.csv"),
        (fit.save, runs / "fit.json"),
        (fit.report, runs / "arena.csv"),
        (standings.export, rounds),
        (standings.export, tmp_path / "state.json"),
        (lambda path: arenafit.replay_arena(rounds, state=path), rounds),
    ]:
        with pytest.raises(arenafit.UsageError, match="input"):
            write(path)
    assert [path.read_bytes() for path in runs.iterdir()] == [(DATA / "arena.csv").read_bytes()]
    assert str(tmp_path) not in fit.report()
    assert str(tmp_path).encode() not in pickle.dumps(fit)
