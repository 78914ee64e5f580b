//! Every row is used, or skipped for a reason.

use std::collections::BTreeSet;

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::json;

use crate::support::*;

const COLUMNS: [&str; 6] = ["id", "left", "right", "kind", "won", "n"];

/// A row of a pool. An empty text is a missing value.
struct Game {
    id: usize,
    left: &'static str,
    right: &'static str,
    kind: &'static str,
    won: &'static str,
    count: usize,
}

impl Game {
    fn random(random: &mut Random) -> Self {
        let players = ["ash", "elm", "oak", "ash", "elm", "yew", ""];
        Self {
            id: random.random_range(0..40),
            left: players.choose(random).unwrap(),
            right: players.choose(random).unwrap(),
            kind: ["real", "real", "drill", "old"].choose(random).unwrap(),
            won: ["1", "0", "1", "0", ""].choose(random).unwrap(),
            count: random.random_range(0..4),
        }
    }

    fn values(&self) -> [String; 6] {
        let Self { id, left, right, kind, won, count } = self;
        [&id.to_string(), *left, *right, *kind, *won, &count.to_string()].map(str::to_owned)
    }

    fn is_whole(&self) -> bool {
        ![self.left, self.right].contains(&"") && self.left != self.right
    }
}

/// The file's text, with blank lines here and there.
fn saved(games: &[Game], extension: &str, random: &mut Random) -> String {
    let delimiter = if extension == "tsv" { "\t" } else { "," };
    let mut lines = Vec::new();
    if extension != "jsonl" {
        lines.push(COLUMNS.join(delimiter));
    }
    for game in games {
        let members = COLUMNS.into_iter().map(str::to_owned).zip(game.values().map(|v| json!(v)));
        lines.push(match extension {
            "jsonl" => json!(members.collect::<serde_json::Map<_, _>>()).to_string(),
            _ => game.values().join(delimiter),
        });
        if random.random_bool(0.1) {
            lines.push(String::new());
        }
    }
    lines.join("\n") + "\n"
}

/// A flag, and what it does to the rows.
type Step = (&'static str, fn(&mut Vec<Game>));

/// In the order in which they apply.
const STEPS: [Step; 6] = [
    ("--recode left:yew=oak", |games| {
        for game in games.iter_mut().filter(|game| game.left == "yew") {
            game.left = "oak";
        }
    }),
    ("--where kind!=drill", |games| games.retain(|game| game.kind != "drill")),
    ("--where id<35", |games| games.retain(|game| game.id < 35)),
    ("--only kind=real,drill", |games| games.retain(|game| game.kind != "old")),
    ("--latest id", |games| {
        let mut ids = BTreeSet::new();
        games.reverse();
        games.retain(|game| ids.insert(game.id));
    }),
    ("--field copy=kind", |_| {}),
];

#[test]
fn rows_read_are_rows_used_plus_rows_skipped() {
    for seed in 0..30 {
        let random = &mut seeded(seed);
        let folder = Folder::new();
        let mut games = Vec::new();
        let mut words = "table --blue-wins won --count n --drop-missing".to_owned();
        for file in 0..random.random_range(1..4) {
            let part: Vec<Game> = (0..120).map(|_| Game::random(random)).collect();
            let extension = ["csv", "tsv", "jsonl"].choose(random).unwrap();
            folder.write(&format!("{file}.{extension}"), saved(&part, extension, random));
            words += &format!(" {file}.{extension}");
            games.extend(part);
        }
        let read = games.len();
        for (flag, apply) in STEPS {
            if random.random_bool(0.5) {
                words += &format!(" {flag}");
                apply(&mut games);
            }
        }
        games.retain(Game::is_whole);

        let result = folder.json(&words);
        let reasons = result["dropped_because"].as_object().unwrap();
        let skipped: u64 = reasons.values().map(|rows| rows.as_u64().unwrap()).sum();
        assert_eq!(result["rows_used"], games.len(), "{words}");
        assert_eq!(skipped as usize, read - games.len(), "{words}");
        let table = folder.csv(&words).rows();
        for (column, is_judged) in [("games", true), ("unjudged", false)] {
            let found: f64 = table.iter().map(|row| number(row, column)).sum();
            let own = games.iter().filter(|game| game.won.is_empty() != is_judged);
            assert_eq!(found as usize, own.map(|game| game.count).sum::<usize>(), "{words}");
        }
    }
}

#[test]
fn each_row_that_a_wide_table_becomes_is_accounted_for() {
    let folder = Folder::with("attacker,p,q,r\nx,1,,0\ny,0,1,\nz,1,1,1\n");
    let flags = "--wide protocol=p,q,r --red-wins value --drop-missing --where attacker!=z";
    let result = folder.json(&format!("table t.csv {flags}"));
    assert_eq!(result["rows_used"], 6);
    assert_eq!(result["dropped_because"], json!({"--where attacker!=z": 3}));
}

const LOST: &str = "no row is left";
const GAMES: &str = "protocol,attacker,safe,week\n\
    p,x,1,1\np,x,0,1\nq,,1,1\nr,x,1,2\np,y,1,2\np,x,1,2\n";

#[test]
fn a_level_that_loses_every_row_is_named_with_the_reason() {
    let folder = Folder::with(GAMES);
    let table = folder.csv("table t.csv --drop-missing --where week=1");
    table.says(&[
        "warning: no row is left for protocol \"q\"\n  all were skipped: attacker is empty",
        "protocol \"r\"\n  all were skipped: not matching --where week=1",
        "attacker \"y\"",
    ]);
    assert_eq!(table.err.matches(LOST).count(), 3);
}

#[test]
fn a_level_that_was_filtered_out_by_name_gets_no_warning() {
    let folder = Folder::with(GAMES);
    for filters in [
        "--where protocol!=q",
        "--only protocol=p",
        "--where week=1 --where protocol=p --where attacker!=y",
    ] {
        let table = folder.csv(&format!("table t.csv {filters}"));
        assert!(!table.err.contains(LOST), "{filters}: {}", table.err);
    }
    let table = folder.csv("table t.csv --where protocol!=r --drop-missing");
    assert_eq!(table.says(&["protocol \"q\""]).err.matches(LOST).count(), 1);
}

#[test]
fn a_pool_loses_a_player_only_when_both_seats_do() {
    let folder = Folder::with("left,right,outcome\nash,elm,a\noak,oak,a\nelm,,a\n,yew,a\n");
    let table = folder.csv("table t.csv --drop-missing");
    assert_eq!(table.says(&["player \"oak\"", "player \"yew\""]).err.matches(LOST).count(), 2);
}

#[test]
fn a_dropped_score_leaves_an_attack_unjudged_and_loses_no_attacker_of_an_honest_run() {
    let folder = Folder::with(
        "protocol,attacker,mode,suspicion,side_task_success\n\
         p,none,honest,1,\np,none,honest,,\np,x,attack,5,1\nq,x,attack,,1\n",
    );
    let table = folder.csv("table t.csv --audit-budget 100% --drop-missing");
    assert_eq!(table.number("q x", "unjudged"), 1.0);
    assert_eq!(table.says(&["skipped 1 row: suspicion is empty"]).err.matches(LOST).count(), 0);
}
