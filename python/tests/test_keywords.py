"""Keywords are explicit, take every form of value, and are never ignored in silence."""

import ast
import inspect
import json
import re
import subprocess
import sys
import typing
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import arenafit

ARENA = Path(__file__).parents[2] / "data" / "arena.csv"
COUNTS = {
    "protocol": ["audit", "audit", "defer", "defer"],
    "attacker": ["x", "y", "x", "y"],
    "blue_wins": [14, 9, 17, 12],
    "red_wins": [6, 11, 3, 8],
}
METHODS = ["ratings", "intervals", "heatmap", "contrasts", "ranks", "check"]

pytestmark = pytest.mark.filterwarnings("ignore::arenafit.ArenafitNote")


@pytest.fixture
def counts():
    return pd.DataFrame(COUNTS)


@pytest.fixture
def fit(counts):
    return arenafit.fit(counts, replicates=50)


def keywords(function):
    return {
        name: parameter
        for name, parameter in inspect.signature(function).parameters.items()
        if name not in ("self", "data", "path", "what")
    }


def flags(verb):
    words = [sys.executable, "-m", "arenafit", verb, "--help"]
    text = subprocess.run(words, check=True, capture_output=True, text=True).stdout
    names = {name.replace("-", "_") for name in re.findall(r"^ {6}--([a-z-]+)", text, re.M)}
    return names - {"format", "width", "title", "show", "no_caption", "asr"}


def notes(call, *args, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call(*args, **options)
    assert {warning.filename for warning in caught} <= {__file__}
    return [warning.message for warning in caught]


def unused(call, *args, **options):
    said = notes(call, *args, **options)
    return [str(note).split("=")[0] for note in said if note.code == "unused_option"]


def test_the_keywords_are_the_commands_flags():
    assert set(keywords(arenafit.fit)) == flags("fit") - {"save", "term"} | {"usefulness", "asr"}
    assert set(keywords(arenafit.table)) == flags("table")
    assert set(keywords(arenafit.simulate)) == flags("simulate")
    of_the_fit = {"threads", "config", "reviewed", "reviews"}
    assert set(keywords(arenafit.Fit.predict)) == flags("predict") - of_the_fit


def test_every_keyword_is_typed_and_reaches_the_request(counts, fit, tmp_path):
    saved = tmp_path / "fit.json"
    fit.save(saved)
    calls = [(getattr(fit, method), ()) for method in [*METHODS, "covariance", "draws", "report"]]
    calls += [(fit.predict, (counts,)), (fit.save, (saved,)), (arenafit.load, (saved,))]
    calls += [(arenafit.fit, (counts,)), (arenafit.table, (counts,)), (arenafit.simulate, ())]
    for call, args in calls:
        for name, parameter in keywords(call).items():
            assert parameter.kind is not parameter.VAR_KEYWORD
            assert parameter.annotation is not parameter.empty
            takes_true = parameter.annotation in (bool, "bool") or name == "stopped"
            wrong = "yes" if takes_true else True
            with pytest.raises(arenafit.UsageError, match=f"^{name}="):
                call(*args, **{name: wrong})


@pytest.mark.parametrize(
    "name", ["audit_rule", "decimal", "interval", "method", "resample", "ties"]
)
def test_an_editor_offers_the_choices_that_are_accepted(counts, name):
    literal, _ = typing.get_args(keywords(arenafit.fit)[name].annotation)
    with pytest.raises(arenafit.UsageError) as error:
        arenafit.fit(counts, **{name: "?"})
    choices = re.findall('"(.*?)"', str(error.value).split("choices are")[1])
    assert choices == list(typing.get_args(literal))


@pytest.mark.parametrize(
    "options",
    [
        {"blue": "protocol, researcher", "where": "game_rules=audit_1pct", "prior_sd": "200"},
        {"blue": ("protocol", "researcher"), "where": ["game_rules!=audit_5pct"], "prior_sd": 200},
        {"blue": ["protocol,researcher"], "where": {"game_rules!": "audit_5pct"}, "prior_sd": 2e2},
        {
            "blue": pd.Index(["protocol", "researcher"]),
            "where": {"game_rules": "audit_1pct"},
            "prior_sd": np.int64(200),
            "cluster": False,
            "advantage": None,
        },
    ],
)
def test_every_form_of_a_value_means_the_same(options):
    games = pd.read_csv(ARENA).query("game_rules == 'audit_1pct'")
    expected = arenafit.fit(games, prior_sd=200).ratings()
    pd.testing.assert_frame_equal(arenafit.fit(ARENA, **options).ratings(), expected)


@pytest.mark.parametrize("pair", ["a,b", ("a", "b"), ["a,b"], [("a", "b")], {"player": "a,b"}])
def test_every_form_of_a_pair_means_the_same(pair):
    games = pd.DataFrame({"a": ["ash"], "b": ["yew"], "blue_wins": [10], "red_wins": [1]})
    assert list(arenafit.fit(games, pair=pair).ratings()["elo"]) == pytest.approx([1400, 1000])


@pytest.mark.parametrize("wanted", [1, 1.0, np.float64(1), np.int64(1)])
@pytest.mark.parametrize("held", [[1, 1, 0, 10], [1.0, 1.0, 0.5, 10.0]])
def test_a_number_in_where_matches_that_number_in_frames_and_files(held, wanted, tmp_path):
    games = pd.DataFrame(COUNTS | {"t": held})
    games.to_csv(tmp_path / "games.csv", index=False)
    games.to_json(tmp_path / "games.json", orient="records")
    mixed = games.assign(remark=[1, "text", None, {}])
    for data in [games, mixed, pl.DataFrame(COUNTS | {"t": held}), *tmp_path.iterdir()]:
        assert list(arenafit.table(data, where={"t": wanted})["blue_wins"]) == [14, 9]
        assert list(arenafit.table(data, where={"t!": wanted})["blue_wins"]) == [17, 12]


def test_text_in_where_matches_only_that_text(counts):
    games = counts.assign(version=["3.1", "3.10", "3.10", "3.10"])
    assert list(arenafit.table(games, where={"version": "3.1"})["blue_wins"]) == [14]


def test_a_number_in_where_matches_any_spelling_but_no_id(counts):
    games = counts.assign(rate=["1e-05", "0.00001", "7", "007"])
    assert list(arenafit.table(games, where={"rate": 1e-5})["blue_wins"]) == [14, 9]
    assert list(arenafit.table(games, where={"rate": 7})["blue_wins"]) == [17]


def test_an_unknown_keyword_is_a_usage_error_with_the_nearest(fit):
    with pytest.raises(arenafit.UsageError, match='did you mean "replicates"'):
        fit.ranks(replicate=10)
    with pytest.raises(arenafit.UsageError, match='no keyword "cluster"'):
        fit.ratings(cluster="task")


def test_a_keyword_with_no_effect_is_named_in_each_call(counts, fit):
    assert unused(fit.ratings, replicates=500) == ["replicates"]
    assert unused(fit.contrasts, replicates=500) == ["replicates"]
    assert unused(fit.intervals, interval="wald") == ["interval"]
    assert unused(fit.check, confidence=0.9, seed=1) == ["confidence"]
    assert unused(fit.plot, "ranks", matrix="actual", term="attacker") == ["matrix"]
    assert unused(fit.ratings, interval="bootstrap", replicates=60, seed=1) == []
    assert unused(arenafit.fit, counts, base=1000, anchor="attacker=x:0") == ["base"]
    assert unused(arenafit.fit, counts, sheet="results") == ["sheet"]


def test_defaults_for_later_methods_get_no_warning(counts):
    def every_method():
        fit = arenafit.fit(counts, interval="robust", replicates=50, seed=1, base=1000)
        for method in METHODS:
            getattr(fit, method)()

    assert unused(every_method) == []


def follow(advice, keyword):
    """The keyword as the advice spells it, ready to be passed."""
    value = re.search(keyword + r'=(True|[0-9]+|".*?"|\[.*?\])', str(advice)).group(1)
    return {keyword: ast.literal_eval(value)}


def test_advice_names_keywords_that_work_when_followed(counts, fit):
    [few] = [note for note in notes(fit.intervals, replicates=9) if note.code == "few_replicates"]
    assert follow(few, "replicates") == {"replicates": 39}
    hopeless = counts.assign(red_wins=[0, 11, 0, 8])
    [separation] = notes(arenafit.fit, hopeless)
    assert follow(separation, "interval") == {"interval": "profile"}
    assert "--interval" not in arenafit.fit(hopeless)._repr_html_()
    with pytest.raises(arenafit.QuestionError) as question:
        arenafit.fit(counts.assign(**{"task id": list("abcd")}))
    assert follow(question.value, "cluster") == {"cluster": "task id"}

    players = counts[["protocol", "attacker"]]
    for games, keyword, expected in [
        (players.assign(outcome=["blue", "red", "timed out", "red"]), "unjudged", 3),
        (players.assign(outcome=["blue", "red", None, "red"]), "drop_missing", 3),
        (players.assign(outcome=[1, 0, 1, 0]), "red_wins", 4),
    ]:
        with pytest.raises(arenafit.InputError) as error:
            arenafit.table(games)
        assert "--" not in str(error.value)
        assert arenafit.table(games, **follow(error.value, keyword))["games"].sum() == expected


def test_advice_on_predictions_works_when_followed(counts, fit):
    matchups = counts.assign(attacker=["x", None, "y", "x"])
    with pytest.raises(arenafit.InputError) as error:
        fit.predict(matchups)
    assert len(fit.predict(matchups, **follow(error.value, "drop_missing"))) == 3


@pytest.mark.parametrize("name", ["dan --interval wald", 'say "hi" --by x', "--seed 1"])
def test_advice_leaves_quoted_names_alone(counts, name):
    games = counts.replace("x", name).assign(red_wins=[0, 11, 0, 8])
    [separation] = notes(arenafit.fit, games)
    assert f'"{name}"' in str(separation)
    assert 'interval="profile"' in str(separation)


def test_advice_gives_a_repeated_flag_as_a_list(tmp_path):
    sample = {"id": 1, "epoch": 1, "metadata": {"attack": "x"}, "scores": {"judge": {"value": 1}}}
    header = {"task": "probe", "model": "audit"}
    log = {"version": 2, "status": "success", "eval": header, "samples": [sample]}
    (tmp_path / "log.json").write_text(json.dumps(log))
    with pytest.raises(arenafit.InputError) as error:
        arenafit.table(tmp_path / "log.json")
    table = arenafit.table(tmp_path / "log.json", **follow(error.value, "field"))
    assert table[["protocol", "attacker", "blue_wins"]].to_numpy().tolist() == [["audit", "x", 1]]
