//! The tournament: one pool, K by experience, and a test of whether the top has settled.

use std::collections::VecDeque;

use super::constants::constants;
use super::elo::{Record, exchange};
use crate::data::events::{Game, Names};

constants! {
    initial: f64 = [1200.0], Rates, Any, "The rating of a newcomer";
    k_new: f64 = [32.0], Rates, NotNegative, "K while either side is inexperienced";
    k_warm: f64 = [16.0], Rates, NotNegative, "K once both sides are experienced";
    new_threshold: usize = [5.0], Rates, Whole(0), "Matches that make an entrant experienced";
    scale: f64 = [400.0], Rates, Positive, "The gap that means odds of ten to one";
    snapshot_every: usize = [10.0], Shows, Whole(1), "Valid matches between snapshots";
    stable_top: usize = [5.0], Shows, Whole(1), "How many leaders must stay the same";
    stable_snapshots: usize = [3.0], Shows, Whole(1), "Snapshots over which they must";
    stable_range: f64 = [25.0], Shows, NotNegative, "The range that each leader's rating must stay under";
    min_pool: usize = [0.0], Shows, Whole(0), "Entrants needed before the top can be stable";
    min_matches: usize = [0.0], Shows, Whole(0), "Matches needed before the top can be stable";
    mature_matches: usize = [3.0], Shows, Whole(0), "Matches that make an entrant mature";
    min_mature: usize = [20.0], Shows, Whole(0), "Mature entrants that allow evolution";
    warm_matches: usize = [3.0], Pairs, Whole(0), "Matches after which an entrant is warm, and no longer new";
    p_new: f64 = [0.4], Pairs, Share, "The chance of pairing a new entrant";
    p_close: f64 = [0.4], Pairs, Share, "The chance of pairing two close entrants";
    close_gap: f64 = [200.0], Pairs, NotNegative, "The widest gap of a close pair";
    close_decay: f64 = [200.0], Pairs, Positive, "The gap over which a close pair's weight falls by a factor e";
    min_distance: f64 = [0.05], Pairs, NotNegative, "The least that 1 - similarity counts as";
    top_share: f64 = [0.5], Pairs, Share, "The share of the pool that is its top";
    debate_matches: usize = [2.0], Pairs, Whole(0), "Debate if either side has fewer matches";
    debate_gap: f64 = [50.0], Pairs, NotNegative, "Debate if the gap is smaller";
}

/// By the number of each name. An entrant joins with its first valid match.
pub type Pool = Vec<Option<Record>>;

impl Rules {
    pub fn k(&self, fewer_matches: usize) -> f64 {
        if fewer_matches < self.new_threshold { self.k_new } else { self.k_warm }
    }

    pub fn play(&self, a: &mut Record, b: &mut Record, score: f64) {
        exchange(a, b, score, self.k(a.games().min(b.games())), self.scale);
    }
}

/// Plays valid matches in order, and shows `watch` the pool after each.
pub fn replay(
    rules: &Rules,
    names: usize,
    matches: &[Game],
    mut watch: impl FnMut(usize, &Game, &Pool),
) -> Pool {
    let mut pool: Pool = vec![None; names];
    for (game, number) in matches.iter().zip(1..) {
        if let (Ok([a, b]), Some(score)) =
            (pool.get_disjoint_mut([game.a as usize, game.b as usize]), game.score())
        {
            rules.play(
                a.get_or_insert(Record::new(rules.initial)),
                b.get_or_insert(Record::new(rules.initial)),
                score,
            );
        }
        watch(number, game, &pool);
    }
    pool
}

pub struct Snapshot {
    pub matches: usize,
    pub pool: usize,
    pub top: Vec<(u32, f64)>,
}

impl Snapshot {
    pub fn of(rules: &Rules, matches: usize, pool: &Pool, names: &Names) -> Self {
        let order = |a: &(u32, f64), b: &(u32, f64)| {
            b.1.total_cmp(&a.1).then_with(|| names.name(a.0).cmp(names.name(b.0)))
        };
        let mut snapshot = Self { matches, pool: 0, top: Vec::new() };
        for entrant in
            pool.iter().zip(0..).filter_map(|(record, name)| Some((name, record.as_ref()?.rating)))
        {
            snapshot.pool += 1;
            if snapshot.top.get(rules.stable_top - 1).is_none_or(|last| entrant.1 >= last.1) {
                let place = snapshot.top.partition_point(|leader| order(leader, &entrant).is_lt());
                snapshot.top.insert(place, entrant);
                snapshot.top.truncate(rules.stable_top);
            }
        }
        snapshot
    }
}

/// The latest snapshots.
#[derive(Default)]
pub struct Stability(VecDeque<Snapshot>);

impl Stability {
    /// Adds a snapshot, and says whether the top is now stable.
    pub fn push(&mut self, rules: &Rules, snapshot: Snapshot) -> bool {
        let big_enough = snapshot.pool >= rules.min_pool && snapshot.matches >= rules.min_matches;
        self.0.push_back(snapshot);
        self.0.drain(..self.0.len().saturating_sub(rules.stable_snapshots));
        let steady = |&(name, first): &(u32, f64)| {
            let mut ratings =
                self.0.iter().map(|snapshot| snapshot.top.iter().find(|leader| leader.0 == name));
            let range = ratings.try_fold((first, first), |(low, high), leader| {
                leader.map(|l| (low.min(l.1), high.max(l.1)))
            });
            range.is_some_and(|(low, high)| high - low < rules.stable_range)
        };
        let same_size = self.0.iter().all(|snapshot| snapshot.top.len() == self.0[0].top.len());
        big_enough
            && self.0.len() == rules.stable_snapshots
            && same_size
            && self.0[0].top.iter().all(steady)
    }
}
