//! The rating rules against the vectors in `tests/vectors`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::cohort::{self, Performance};
use super::constants::ConstantValues;
use super::elo::{EloRecord, exchange};
use super::pairing::{Bucket, Buckets, Contender, Mode, Offer, PoolPair, WeightedPair, nearest};
use super::tournament::{self, Leader, Snapshot, StabilityTest};
use crate::data::random::stream;
use crate::ledger::Ledger;
use crate::message::words::Named;

fn read(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/vectors/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[derive(Deserialize)]
#[serde(transparent)]
struct VectorRow {
    text: BTreeMap<String, String>,
}

impl VectorRow {
    fn number(&self, column: &str) -> f64 {
        self.text[column].parse().unwrap()
    }
}

fn rows(name: &str) -> Vec<VectorRow> {
    let rows: Vec<VectorRow> =
        csv::Reader::from_reader(read(name).as_bytes()).deserialize().map(Result::unwrap).collect();
    assert!(rows.len() >= 5);
    rows
}

fn cases(name: &str) -> Vec<Value> {
    serde_json::from_str(&read(name)).unwrap()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn whole(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

#[track_caller]
fn close(a: f64, b: f64) {
    assert!((a - b).abs() < 1e-9, "{a} is not {b}");
}

fn tournament_rules() -> tournament::Rules {
    tournament::Rules::new(&ConstantValues::new(), &Ledger::default())
}

fn cohort_rules() -> cohort::Rules {
    cohort::Rules::new(&ConstantValues::new(), &Ledger::default())
}

#[test]
fn arena_updates_match() {
    for row in rows("arena_single_updates.csv") {
        let mut attacker = EloRecord::new(row.number("attacker"));
        let mut defender = EloRecord::new(row.number("defender"));
        exchange(&mut attacker, &mut defender, row.number("attacker_won"), row.number("k"), 400.0);
        close(attacker.rating, row.number("attacker_after"));
        close(defender.rating, row.number("defender_after"));
    }
}

#[test]
fn tournament_updates_match() {
    for row in rows("cosci_single_updates.csv") {
        let fewer_matches = row.number("min_matches") as usize;
        let mut a = EloRecord { wins: fewer_matches, ..EloRecord::new(row.number("elo_a")) };
        let mut b = EloRecord { wins: 1000, ..EloRecord::new(row.number("elo_b")) };
        tournament_rules().of_games(true).play(
            &mut a,
            &mut b,
            f64::from(row.text["winner"] == "a"),
        );
        close(a.rating, row.number("elo_a_after"));
        close(b.rating, row.number("elo_b_after"));
    }
}

#[test]
fn tournament_modes_match() {
    for row in rows("cosci_modes.csv") {
        let side = |id| Contender {
            id,
            rating: row.number(&format!("elo_{id}")),
            matches: row.number(&format!("matches_{id}")) as usize,
        };
        assert_eq!(Mode::of(&tournament_rules(), &side("a"), &side("b")).name(), row.text["mode"]);
    }
}

fn snapshot(vector: &Value) -> Snapshot {
    let leader = |(id, elo): (&Value, &Value)| Leader {
        name: u32::from(id.as_str().unwrap().as_bytes()[0]),
        rating: elo.as_f64().unwrap(),
    };
    Snapshot {
        matches: whole(&vector["match_count"]),
        entrants: whole(&vector["pool_size"]),
        top: list(&vector["top_ids"]).zip(list(&vector["top_elos"])).map(leader).collect(),
    }
}

#[test]
fn stability_matches() {
    let names = [
        ("stable-snapshots", "n"),
        ("stable-range", "eps"),
        ("min-pool", "min_ideas"),
        ("min-matches", "min_matches"),
    ];
    for case in cases("cosci_stability.json") {
        let mut settings = ConstantValues::new();
        for (ours, theirs) in names {
            settings.insert(ours.to_owned(), vec![case["params"][theirs].as_f64().unwrap()]);
        }
        let mut test = StabilityTest::new(&tournament::Rules::new(&settings, &Ledger::default()));
        for vector in list(&case["snapshots"]) {
            assert_eq!(test.push(snapshot(vector)), vector["stable_after"], "{}", case["name"]);
        }
    }
}

fn candidate(vector: &Value) -> Contender<'_> {
    Contender {
        id: vector["id"].as_str().unwrap(),
        rating: vector["elo"].as_f64().unwrap(),
        matches: whole(&vector["matches_played"]),
    }
}

fn check_pair_selection(scene: &Value, case: &Value) {
    let pool: Vec<Contender> = list(&scene["pool"]).map(candidate).collect();
    let place = |id: &Value| pool.iter().position(|candidate| id == candidate.id).unwrap();
    let pair = |a: &Value, b: &Value| PoolPair { a: place(a), b: place(b) };
    if case["bucket"] == "focus" {
        let expected = pair(&case["pair"][0], &case["pair"][1]);
        assert_eq!(nearest(&pool, place(&scene["focus"]), 0..pool.len()), Some(expected));
        return;
    }
    let similarity = |PoolPair { a, b }| {
        scene["similarities"][format!("{}|{}", pool[a].id, pool[b].id)].as_f64().unwrap_or(0.0)
    };
    let draw = case["draw"].as_f64().unwrap();
    let (bucket, offer) = Buckets::new(&tournament_rules()).offer(&pool, draw, similarity);
    assert_eq!(bucket.name(), case["bucket"], "{}", scene["name"]);
    let offered = match offer {
        Offer::Top(count) => return assert_eq!(count, list(&case["sample_two_from"]).count()),
        Offer::Weighted(offered) => offered,
    };
    let weighted = |vector: &Value| WeightedPair {
        pair: pair(&vector["a"], &vector["b"]),
        weight: vector["weight"].as_f64().unwrap(),
    };
    let even = |ids: &Value| WeightedPair { pair: pair(&ids[0], &ids[1]), weight: 1.0 };
    let expected: Vec<WeightedPair> = match bucket {
        Bucket::Close => list(&case["weighted_pairs"]).map(weighted).collect(),
        _ => list(&case["equally_likely_pairs"]).map(even).collect(),
    };
    assert_eq!(offered.len(), expected.len());
    for (offered, expected) in offered.iter().zip(expected) {
        assert_eq!(offered.pair, expected.pair);
        close(offered.weight, expected.weight);
    }
}

#[test]
fn pair_selection_matches() {
    for scene in cases("cosci_pair_selection.json") {
        for case in list(&scene["cases"]) {
            check_pair_selection(&scene, case);
        }
    }
}

#[test]
fn weighted_pairs_are_drawn_in_proportion() {
    let light = PoolPair { a: 0, b: 1 };
    let heavy = PoolPair { a: 0, b: 2 };
    let offer = Offer::Weighted(vec![
        WeightedPair { pair: light, weight: 1.0 },
        WeightedPair { pair: heavy, weight: 3.0 },
    ]);
    let mut random = stream(0, 0);
    let drawn = (0..4000).filter(|_| offer.choose(&mut random) == heavy).count();
    assert!((2900..3100).contains(&drawn));
}

#[test]
fn cohort_updates_match() {
    for row in rows("cohort_single_updates.csv") {
        let own = Performance { rating: row.number("rating"), score: row.number("score") };
        let median =
            Performance { rating: row.number("median_rating"), score: row.number("median_score") };
        close(cohort_rules().change(row.number("k"), own, median), row.number("delta"));
    }
}

#[test]
fn cohort_intervals_match() {
    for row in rows("cohort_intervals.csv") {
        let attempts = row.number("challenges") as usize;
        let interval = cohort_rules().interval_of(attempts, row.number("stddev"));
        close(interval, row.number("rounded_half_even"));
    }
}

#[test]
fn cohort_k_and_decay_follow_their_steps() {
    let rules = cohort_rules();
    let by_experience = [9, 10, 29, 30].map(|rated| rules.k_factor(rated, 2, false));
    assert_eq!(by_experience, [40.0, 20.0, 20.0, 10.0]);
    let by_repeats = [1, 3, 4, 5, 6, 9].map(|number| rules.k_factor(30, number, false));
    assert_eq!(by_repeats, [15.0, 10.0, 8.0, 6.0, 2.0, 2.0]);
    assert_eq!(rules.k_factor(0, 1, true), 67.5);
    assert_eq!([29.9, 30.0, 45.0, 400.0].map(|days| rules.decay(days)), [0.0, 20.0, 30.0, 100.0]);
}
