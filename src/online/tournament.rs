//! The tournament: one pool, K by experience, and a test of whether the top has settled.

use std::collections::VecDeque;

use super::constants::constants;
use super::pools::{GameRules, Member, Pools, Role};
use crate::data::events::{Game, Names};

constants! {
    initial "--initial": f64 = [1200.0], Rates, Any,
        "The rating of a newcomer";
    k_new "--k-new": f64 = [32.0], Rates, NotNegative,
        "K while either side is inexperienced";
    k_warm "--k-warm": f64 = [16.0], Rates, NotNegative,
        "K once both sides are experienced";
    new_threshold "--new-threshold": usize = [5.0], Rates, Whole(0),
        "Matches that make an entrant experienced";
    scale "--scale": f64 = [400.0], Rates, Positive,
        "The gap that means odds of ten to one";
    snapshot_every "--snapshot-every": usize = [10.0], Shows, Whole(1),
        "Valid matches between snapshots";
    stable_top "--stable-top": usize = [5.0], Shows, Whole(1),
        "How many leaders must stay the same";
    stable_snapshots "--stable-snapshots": usize = [3.0], Shows, Whole(1),
        "Snapshots over which they must";
    stable_range "--stable-range": f64 = [25.0], Shows, NotNegative,
        "The range that each leader's rating must stay under";
    min_pool "--min-pool": usize = [0.0], Shows, Whole(0),
        "Entrants needed before the top can be stable";
    min_matches "--min-matches": usize = [0.0], Shows, Whole(0),
        "Matches needed before the top can be stable";
    mature_matches "--mature-matches": usize = [3.0], Shows, Whole(0),
        "Matches that make an entrant mature";
    min_mature "--min-mature": usize = [20.0], Shows, Whole(0),
        "Mature entrants that allow evolution";
    warm_matches "--warm-matches": usize = [3.0], Pairs, Whole(0),
        "Matches after which an entrant is warm, and no longer new";
    p_new "--p-new": f64 = [0.4], Pairs, Share,
        "The chance of pairing a new entrant";
    p_close "--p-close": f64 = [0.4], Pairs, Share,
        "The chance of pairing two close entrants";
    close_gap "--close-gap": f64 = [200.0], Pairs, NotNegative,
        "The widest gap of a close pair";
    close_decay "--close-decay": f64 = [200.0], Pairs, Positive,
        "The gap over which a close pair's weight falls by a factor e";
    min_distance "--min-distance": f64 = [0.05], Pairs, NotNegative,
        "The least that 1 - similarity counts as";
    top_share "--top-share": f64 = [0.5], Pairs, Share,
        "The share of the pool that is its top";
    debate_matches "--debate-matches": usize = [2.0], Pairs, Whole(0),
        "Debate if either side has fewer matches";
    debate_gap "--debate-gap": f64 = [50.0], Pairs, NotNegative,
        "Debate if the gap is smaller";
}

impl Rules {
    /// Without games, only the initial rating has an effect.
    pub fn of_games(&self, has_games: bool) -> GameRules {
        GameRules {
            roles: [Role::Entrant; 2],
            initial: self.initial.get(),
            scale: self.scale.get_if(has_games),
            k_new: self.k_new.get_if(has_games),
            k_warm: self.k_warm.get_if(has_games),
            new_threshold: self.new_threshold.get_if(has_games),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Leader {
    pub name: u32,
    pub rating: f64,
}

pub struct Snapshot {
    pub matches: usize,
    pub entrants: usize,
    pub top: Vec<Leader>,
}

impl Snapshot {
    fn of(pool: &Pools, matches: usize, leaders: usize, names: &Names) -> Self {
        let mut entrants = 0;
        let mut top: Vec<Leader> = Vec::new();
        for Member { player, record } in pool.members() {
            let (name, rating) = (player.name, record.rating);
            entrants += 1;
            if top.get(leaders - 1).is_some_and(|last| rating < last.rating) {
                continue;
            }
            let is_ahead = |leader: &Leader| {
                let by_name = || names.name(leader.name).cmp(names.name(name));
                rating.total_cmp(&leader.rating).then_with(by_name).is_lt()
            };
            top.insert(top.partition_point(is_ahead), Leader { name, rating });
            top.truncate(leaders);
        }
        Self { matches, entrants, top }
    }
}

/// The latest snapshots, and what they must show for the top to be stable.
pub struct StabilityTest {
    latest: VecDeque<Snapshot>,
    snapshots: usize,
    range: f64,
    min_pool: usize,
    min_matches: usize,
}

impl StabilityTest {
    pub fn new(rules: &Rules) -> Self {
        Self {
            latest: VecDeque::new(),
            snapshots: rules.stable_snapshots.get(),
            range: rules.stable_range.get(),
            min_pool: rules.min_pool.get(),
            min_matches: rules.min_matches.get(),
        }
    }

    /// Whether every snapshot has this leader, within the range.
    fn is_steady(&self, leader: &Leader) -> bool {
        let mut lowest = leader.rating;
        let mut highest = leader.rating;
        for snapshot in &self.latest {
            let Some(same) = snapshot.top.iter().find(|other| other.name == leader.name) else {
                return false;
            };
            lowest = lowest.min(same.rating);
            highest = highest.max(same.rating);
        }
        highest - lowest < self.range
    }

    /// Adds a snapshot, and says whether the top is now stable.
    pub fn push(&mut self, snapshot: Snapshot) -> bool {
        let big_enough = snapshot.entrants >= self.min_pool && snapshot.matches >= self.min_matches;
        self.latest.push_back(snapshot);
        if self.latest.len() > self.snapshots {
            self.latest.pop_front();
        }
        let oldest = &self.latest[0].top;
        big_enough
            && self.latest.len() == self.snapshots
            && self.latest.iter().all(|snapshot| snapshot.top.len() == oldest.len())
            && oldest.iter().all(|leader| self.is_steady(leader))
    }
}

/// What the snapshots of a tournament say of its top.
pub struct Stability {
    pub leaders: usize,
    /// The match after which the top was first stable.
    pub first_after: Option<usize>,
    /// At the last snapshot.
    pub is_stable: bool,
}

impl Stability {
    pub fn of(rules: &Rules, matches: &[Game], names: &Names) -> Self {
        let every = rules.snapshot_every.get();
        let leaders = rules.stable_top.get();
        let mut test = StabilityTest::new(rules);
        let mut pool = Pools::new(rules.of_games(!matches.is_empty()), names.list.len());
        let mut first_after = None;
        let mut stable = false;
        for (game, played) in matches.iter().zip(1usize..) {
            pool.play(game);
            if played.is_multiple_of(every) {
                stable = test.push(Snapshot::of(&pool, played, leaders, names));
                first_after = first_after.or(stable.then_some(played));
            }
        }
        Self { leaders, first_after, is_stable: stable }
    }
}
