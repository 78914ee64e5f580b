//! The rating rules against the vectors in `tests/vectors`.

use std::collections::BTreeMap;

use serde_json::Value;

use super::constants::Settings;
use super::elo::{Record, exchange};
use super::pairing::{Candidate, Offer, mode, offer};
use super::tournament::{Snapshot, Stability};
use super::{cohort, tournament};

fn read(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/vectors/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Gives `check` a way to read each row's numbers, and the row's text.
fn each_row(name: &str, check: impl Fn(&dyn Fn(&str) -> f64, &BTreeMap<String, String>)) {
    let rows: Vec<BTreeMap<String, String>> =
        csv::Reader::from_reader(read(name).as_bytes()).deserialize().map(Result::unwrap).collect();
    assert!(rows.len() >= 5);
    rows.iter().for_each(|row| check(&|column| row[column].parse().unwrap(), row));
}

fn cases(name: &str) -> Vec<Value> {
    serde_json::from_str(&read(name)).unwrap()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn close(a: f64, b: f64) {
    assert!((a - b).abs() < 1e-9, "{a} is not {b}");
}

#[test]
fn arena_updates_match() {
    each_row("arena_single_updates.csv", |n, _| {
        let (mut a, mut b) = (Record::new(n("attacker")), Record::new(n("defender")));
        exchange(&mut a, &mut b, n("attacker_won"), n("k"), 400.0);
        close(a.rating, n("attacker_after"));
        close(b.rating, n("defender_after"));
    });
}

#[test]
fn tournament_updates_and_modes_match() {
    let rules = tournament::Rules::new(&Settings::new());
    each_row("cosci_single_updates.csv", |n, row| {
        let mut a = Record { wins: n("min_matches") as usize, ..Record::new(n("elo_a")) };
        let mut b = Record { wins: 1000, ..Record::new(n("elo_b")) };
        rules.play(&mut a, &mut b, f64::from(row["winner"] == "a"));
        close(a.rating, n("elo_a_after"));
        close(b.rating, n("elo_b_after"));
    });
    each_row("cosci_modes.csv", |n, row| {
        let side = |elo: &str, matches: &str| Candidate {
            name: String::new(),
            rating: n(elo),
            matches: n(matches) as usize,
        };
        assert_eq!(
            mode(&rules, &side("elo_a", "matches_a"), &side("elo_b", "matches_b")),
            row["mode"]
        );
    });
}

#[test]
fn stability_matches() {
    for case in cases("cosci_stability.json") {
        let names = [
            ("stable-top", "k"),
            ("stable-snapshots", "n"),
            ("stable-range", "eps"),
            ("min-pool", "min_ideas"),
            ("min-matches", "min_matches"),
        ];
        let rules = tournament::Rules::new(
            &names
                .map(|(ours, theirs)| {
                    (ours.to_owned(), vec![case["params"][theirs].as_f64().unwrap()])
                })
                .into(),
        );
        let mut stability = Stability::default();
        for snapshot in list(&case["snapshots"]) {
            let ids =
                list(&snapshot["top_ids"]).map(|id| u32::from(id.as_str().unwrap().as_bytes()[0]));
            let top =
                ids.zip(list(&snapshot["top_elos"]).map(|elo| elo.as_f64().unwrap())).collect();
            let [matches, pool] =
                ["match_count", "pool_size"].map(|key| snapshot[key].as_u64().unwrap() as usize);
            assert_eq!(
                stability.push(&rules, Snapshot { matches, pool, top }),
                snapshot["stable_after"],
                "{}",
                case["name"]
            );
        }
    }
}

#[test]
fn pair_selection_matches() {
    let rules = tournament::Rules::new(&Settings::new());
    for scene in cases("cosci_pair_selection.json") {
        let candidate = |e: &Value| Candidate {
            name: e["id"].as_str().unwrap().to_owned(),
            rating: e["elo"].as_f64().unwrap(),
            matches: e["matches_played"].as_u64().unwrap() as usize,
        };
        let pool: Vec<Candidate> = list(&scene["pool"]).map(candidate).collect();
        let place = |id: &Value| pool.iter().position(|candidate| candidate.name == *id);
        let similarity = |a: usize, b: usize| {
            scene["similarities"][format!("{}|{}", pool[a].name, pool[b].name)]
                .as_f64()
                .unwrap_or(0.0)
        };
        for case in list(&scene["cases"]) {
            let (bucket, found) = offer(
                &rules,
                &pool,
                place(&scene["focus"]),
                case["draw"].as_f64().unwrap(),
                similarity,
            );
            assert_eq!(bucket, case["bucket"], "{}", scene["name"]);
            let expected: Vec<(&Value, &Value, f64)> = match bucket {
                "close" => list(&case["weighted_pairs"])
                    .map(|p| (&p["a"], &p["b"], p["weight"].as_f64().unwrap()))
                    .collect(),
                "new" => list(&case["equally_likely_pairs"]).map(|p| (&p[0], &p[1], 1.0)).collect(),
                _ => vec![(&case["pair"][0], &case["pair"][1], 1.0)],
            };
            match found {
                Offer::Top(count) => assert_eq!(count, list(&case["sample_two_from"]).count()),
                Offer::Weighted(pairs) => {
                    assert_eq!(pairs.len(), expected.len());
                    for (found, (a, b, weight)) in pairs.into_iter().zip(expected) {
                        assert_eq!((Some(found.0), Some(found.1)), (place(a), place(b)));
                        close(found.2, weight);
                    }
                }
            }
        }
    }
}

#[test]
fn weighted_pairs_are_drawn_in_proportion() {
    let (offer, mut random) =
        (Offer::Weighted(vec![(0, 1, 1.0), (0, 2, 3.0)]), crate::data::random::stream(0, 0));
    let heavier = (0..4000).filter(|_| offer.choose(&mut random) == (0, 2)).count();
    assert!((2900..3100).contains(&heavier));
}

#[test]
fn cohort_updates_and_intervals_match() {
    let rules = cohort::Rules::new(&Settings::new());
    each_row("cohort_single_updates.csv", |n, _| {
        close(
            rules.change(
                n("k"),
                (n("rating"), n("score")),
                (n("median_rating"), n("median_score")),
            ),
            n("delta"),
        )
    });
    each_row("cohort_intervals.csv", |n, _| {
        close(rules.interval_of(n("challenges") as usize, n("stddev")), n("rounded_half_even"))
    });
}

#[test]
fn cohort_k_and_decay_follow_their_steps() {
    let rules = cohort::Rules::new(&Settings::new());
    assert_eq!([9, 10, 29, 30].map(|rated| rules.k(rated, 2, false)), [40.0, 20.0, 20.0, 10.0]);
    assert_eq!(
        [1, 3, 4, 5, 6, 9].map(|number| rules.k(30, number, false)),
        [15.0, 10.0, 8.0, 6.0, 2.0, 2.0]
    );
    assert_eq!(rules.k(0, 1, true), 67.5);
    assert_eq!([29.9, 30.0, 45.0, 400.0].map(|days| rules.decay(days)), [0.0, 20.0, 30.0, 100.0]);
}
