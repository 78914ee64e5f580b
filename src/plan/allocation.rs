//! Spending a budget: first two games for every candidate, and then one game at a time where it
//! buys the greatest fall in variance for its cost, need / (n (n + 1) · cost).
//!
//! It stops at the first game that it cannot afford, so that cheap games do not soak up the rest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::seq::SliceRandom;

use crate::data::random::stream;

const LEAST_GAMES: f64 = 2.0;

pub struct CandidateNeed {
    pub need: f64,
    pub games: f64,
    pub cost: f64,
}

pub struct Allocation {
    /// Whole numbers.
    pub added: Vec<f64>,
    /// The candidates that the money could not bring to two games.
    pub short: usize,
    /// What the next game would have cost.
    pub next_cost: f64,
}

struct Spender<'a> {
    candidates: &'a [CandidateNeed],
    /// Each candidate's place in a seeded order, which settles ties.
    places: Vec<usize>,
    added: Vec<f64>,
    left: f64,
}

impl Spender<'_> {
    fn games(&self, candidate: usize) -> f64 {
        self.candidates[candidate].games + self.added[candidate]
    }

    /// Buys games in order of `priority`, which is never negative, for as long as any candidate has
    /// one. Gives the cost of the game that it could not afford.
    fn buy(&mut self, priority: impl Fn(&CandidateNeed, f64) -> Option<f64>) -> Option<f64> {
        // The bits of a number that is not negative are in its order.
        let entry = |spender: &Self, c: usize| {
            let priority = priority(&spender.candidates[c], spender.games(c))?;
            Some((priority.to_bits(), Reverse(spender.places[c]), c))
        };
        let mut queue: BinaryHeap<_> =
            (0..self.candidates.len()).filter_map(|c| entry(self, c)).collect();
        while let Some((_, _, candidate)) = queue.pop() {
            let cost = self.candidates[candidate].cost;
            if cost > self.left {
                return Some(cost);
            }
            self.left -= cost;
            self.added[candidate] += 1.0;
            queue.extend(entry(self, candidate));
        }
        None
    }

    /// How many more games each candidate has whose gain for their cost is above `gain`.
    fn above(&self, gain: f64) -> impl Iterator<Item = f64> {
        self.candidates.iter().enumerate().map(move |(c, candidate)| {
            let last = (0.25 + candidate.need / (gain * candidate.cost)).sqrt() - 0.5;
            (last - self.games(c)).ceil().max(0.0)
        })
    }

    fn cost_above(&self, gain: f64) -> f64 {
        self.above(gain).zip(self.candidates).map(|(games, candidate)| games * candidate.cost).sum()
    }

    /// Buys at once all the games above some gain, leaving no more steps than there are candidates.
    fn buy_in_bulk(&mut self) {
        let gains = self.candidates.iter().map(|candidate| candidate.need / candidate.cost);
        let mut affordable = gains.fold(0.0, f64::max);
        let mut too_low = affordable * 1e-30;
        let games = |gain: f64| self.above(gain).sum::<f64>();
        while affordable > too_low * (1.0 + 1e-14)
            && games(too_low) - games(affordable) > self.candidates.len() as f64
        {
            let middle = affordable * (too_low / affordable).sqrt();
            if self.cost_above(middle) <= self.left {
                affordable = middle;
            } else {
                too_low = middle;
            }
        }
        let bought: Vec<f64> = self.above(affordable).collect();
        self.left -= self.cost_above(affordable);
        for (added, bought) in self.added.iter_mut().zip(bought) {
            *added += bought;
        }
    }
}

pub fn allocate(candidates: &[CandidateNeed], budget: f64, seed: u64) -> Allocation {
    let mut places: Vec<usize> = (0..candidates.len()).collect();
    places.shuffle(&mut stream(seed, 0));
    // Ten games at 0.1 must fit a budget of 1, although their sum in binary does not.
    let left = budget * (1.0 + 1e-13);
    let mut spender = Spender { candidates, places, added: vec![0.0; candidates.len()], left };
    let mut next_cost =
        spender.buy(|_, games| (games < LEAST_GAMES).then_some(LEAST_GAMES - games));
    if next_cost.is_none() && candidates.iter().any(|candidate| candidate.need > 0.0) {
        spender.buy_in_bulk();
        next_cost = spender.buy(|candidate, games| {
            Some(candidate.need / (games * (games + 1.0) * candidate.cost))
        });
    }
    let short =
        (0..candidates.len()).filter(|&candidate| spender.games(candidate) < LEAST_GAMES).count();
    Allocation { added: spender.added, short, next_cost: next_cost.unwrap_or(0.0) }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    /// The rule as it is stated, with no shortcut.
    fn one_at_a_time(candidates: &[CandidateNeed], mut budget: f64) -> Vec<f64> {
        let mut added = vec![0.0; candidates.len()];
        loop {
            let gain = |&c: &usize| {
                let games = candidates[c].games + added[c];
                candidates[c].need / (games * (games + 1.0) * candidates[c].cost)
            };
            let best = (0..candidates.len()).max_by(|a, b| gain(a).total_cmp(&gain(b))).unwrap();
            if candidates[best].cost > budget {
                return added;
            }
            budget -= candidates[best].cost;
            added[best] += 1.0;
        }
    }

    #[test]
    fn buying_in_bulk_gives_what_one_game_at_a_time_gives() {
        let mut random = stream(1, 0);
        for _ in 0..50 {
            let mut candidate = |_| CandidateNeed {
                need: random.random::<f64>().powi(6),
                games: f64::from(random.random_range(2..40)),
                cost: random.random_range(0.1..10.0),
            };
            let candidates: Vec<CandidateNeed> = (0..20).map(&mut candidate).collect();
            let budget = random.random_range(1.0..5000.0);
            assert_eq!(allocate(&candidates, budget, 0).added, one_at_a_time(&candidates, budget));
        }
    }
}
