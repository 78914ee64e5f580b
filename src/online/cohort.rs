//! The cohort system: an attempt is scored against the median of the others on its template.
//!
//! ```text
//! change = K · (½ + (score − median score) / 200 − expected(rating, median rating))
//! ```

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::constants::constants;
use super::elo::expected;
use crate::data::events::{Attempt, Correction};

constants! {
    initial: f64 = [1000.0], Rates, Any, "The rating of a newcomer in each category";
    scale: f64 = [400.0], Rates, Positive, "The gap that means odds of ten to one";
    gated: usize = [1.0], Rates, Whole(0), "Whether gates and calibration apply";
    calibration_score: f64 = [90.0], Rates, Any, "The score at tier 0 that calibrates an agent";
    gates: Vec<f64> = [1000.0, 1400.0, 1800.0], Rates, Any, "The overall ratings that open tiers 2, 3 and 4";
    min_cohort: usize = [10.0], Rates, Whole(2), "Agents that a cohort needs before it is rated";
    score_span: f64 = [200.0], Rates, Positive, "The lead over the median score that is worth one whole win";
    k: Vec<f64> = [40.0, 20.0, 10.0], Rates, NotNegative, "Base K for new, developing and established agents";
    k_steps: Vec<f64> = [10.0, 30.0], Rates, Whole(0), "Rated attempts at which base K falls";
    first_bonus: f64 = [5.0], Rates, NotNegative, "What a first attempt at a template adds to K";
    featured_factor: f64 = [1.5], Rates, NotNegative, "What a featured attempt multiplies K by";
    farming: Vec<f64> = [1.0, 1.0, 1.0, 0.8, 0.6, 0.2], Rates, NotNegative, "K's factor by attempt at one template; the last repeats";
    weight_cap: usize = [20.0], Rates, Whole(1), "The most attempts by which a category is weighted";
    idle_days: f64 = [30.0], Shows, NotNegative, "Idle days before decay starts";
    decay_per_week: f64 = [5.0], Shows, NotNegative, "Decay for each whole idle week";
    max_decay: f64 = [100.0], Shows, NotNegative, "The most that decay takes";
    interval_base: f64 = [200.0], Shows, NotNegative, "The interval after one attempt";
    interval_spread: f64 = [100.0], Shows, Positive, "The deviation of scores that doubles the interval";
    provisional_attempts: usize = [5.0], Shows, Whole(0), "Rated attempts that end provisional status";
    trend_days: f64 = [7.0], Shows, Positive, "The days that the trend looks back";
}

pub const DAY: f64 = 86_400e6;

#[derive(Clone, Debug)]
pub struct Update {
    /// When it was applied, which for a held attempt is when its cohort filled.
    pub time: i64,
    pub attempt: Attempt,
    pub change: f64,
    pub category_rating: f64,
    pub overall: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Agent {
    /// The highest open tier. It is 0 until the agent is calibrated.
    pub tier: u8,
    accepted: [bool; 5],
    /// Each category's rating and rated attempts.
    pub categories: BTreeMap<u32, (f64, usize)>,
    pub updates: Vec<Update>,
    pub last_active: Option<i64>,
    pub held: usize,
    attempts_at: HashMap<u32, usize>,
}

#[derive(Default)]
struct Cohort {
    /// Each agent with its latest score.
    latest: Vec<(u32, f64)>,
    /// Attempts, each with its number at the template, that wait for the cohort to fill.
    held: Vec<(Attempt, usize)>,
}

#[derive(Default)]
pub struct League {
    /// By the number of each name. A name that is no agent was never active.
    pub agents: Vec<Agent>,
    pub closed: usize,
}

fn median(values: &mut [f64]) -> f64 {
    let even = values.len().is_multiple_of(2);
    let (lower, &mut middle, _) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    if even {
        (lower.iter().copied().fold(f64::NEG_INFINITY, f64::max) + middle) / 2.0
    } else {
        middle
    }
}

impl Rules {
    pub fn k(&self, rated_before: usize, number: usize, featured: bool) -> f64 {
        let base = self.k[self.k_steps.iter().filter(|&&step| rated_before as f64 >= step).count()];
        let (bonus, featured) = (
            if number == 1 { self.first_bonus } else { 0.0 },
            if featured { self.featured_factor } else { 1.0 },
        );
        (base + bonus) * featured * self.farming[number.min(self.farming.len()) - 1]
    }

    /// `own` and `median` are each a rating and a score.
    pub fn change(&self, k: f64, own: (f64, f64), median: (f64, f64)) -> f64 {
        k * ((0.5 + (own.1 - median.1) / self.score_span).clamp(0.0, 1.0)
            - expected(own.0, median.0, self.scale))
    }

    pub fn overall(&self, agent: &Agent) -> f64 {
        let weighted = agent
            .categories
            .values()
            .map(|&(rating, attempts)| (rating, attempts.min(self.weight_cap) as f64));
        let (sum, weight) = weighted
            .fold((0.0, 0.0), |sums, (rating, weight)| (sums.0 + rating * weight, sums.1 + weight));
        if weight > 0.0 { sum / weight } else { self.initial }
    }

    pub fn decay(&self, idle_days: f64) -> f64 {
        if idle_days < self.idle_days {
            0.0
        } else {
            self.max_decay.min(self.decay_per_week * (idle_days / 7.0).floor())
        }
    }

    pub fn interval_of(&self, attempts: usize, deviation: f64) -> f64 {
        (self.interval_base / (attempts.max(1) as f64).sqrt()
            * (1.0 + deviation / self.interval_spread))
            .round_ties_even()
    }

    pub fn interval(&self, scores: &[f64]) -> f64 {
        let count = scores.len().max(1) as f64;
        let mean = scores.iter().sum::<f64>() / count;
        self.interval_of(
            scores.len(),
            (scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / count).sqrt(),
        )
    }

    /// Whether the agent may attempt the tier, which opens it for good.
    fn admits(&self, agent: &mut Agent, tier: u8) -> bool {
        let earned = || {
            tier >= 2
                && agent.accepted[tier as usize - 1]
                && self.overall(agent) >= self.gates[tier as usize - 2]
        };
        let open = self.gated == 0 || tier <= agent.tier || earned();
        if open {
            (agent.tier, agent.accepted[tier as usize]) = (agent.tier.max(tier), true);
        }
        open
    }
}

impl League {
    /// Rates a cohort's waiting attempts. Medians are taken first, for all of them.
    fn release(&mut self, rules: &Rules, cohort: &mut Cohort, time: i64) {
        let medians = |(attempt, _): &(Attempt, usize)| {
            let others = || cohort.latest.iter().filter(|other| other.0 != attempt.agent);
            let rating = |agent: u32| {
                self.agents[agent as usize]
                    .categories
                    .get(&attempt.category)
                    .map_or(rules.initial, |own| own.0)
            };
            (
                median(&mut others().map(|other| rating(other.0)).collect::<Vec<_>>()),
                median(&mut others().map(|other| other.1).collect::<Vec<_>>()),
            )
        };
        let medians: Vec<(f64, f64)> = cohort.held.iter().map(medians).collect();
        for ((attempt, number), median) in cohort.held.drain(..).zip(medians) {
            let agent = &mut self.agents[attempt.agent as usize];
            let k = rules.k(agent.updates.len(), number, attempt.featured);
            let own = agent.categories.entry(attempt.category).or_insert((rules.initial, 0));
            let change = rules.change(k, (own.0, attempt.score), median);
            let change = if attempt.flagged { -change.abs() } else { change };
            *own = (own.0 + change, own.1 + 1);
            let (category_rating, overall) = (own.0, rules.overall(agent));
            agent.updates.push(Update { time, attempt, change, category_rating, overall });
            agent.held -= 1;
        }
    }

    /// Takes the attempts in the order given.
    pub fn replay(rules: &Rules, names: usize, attempts: &[Attempt]) -> Self {
        let mut league = Self { agents: vec![Agent::default(); names], closed: 0 };
        let mut cohorts: HashMap<(u32, u8), Cohort> = HashMap::new();
        for attempt in attempts {
            let agent = &mut league.agents[attempt.agent as usize];
            agent.last_active = Some(attempt.time);
            if attempt.tier == 0 {
                agent.tier = agent.tier.max(u8::from(attempt.score >= rules.calibration_score));
                continue;
            }
            if !rules.admits(agent, attempt.tier) {
                league.closed += 1;
                continue;
            }
            let (number, cohort) = (
                agent.attempts_at.entry(attempt.template).or_default(),
                cohorts.entry((attempt.template, attempt.tier)).or_default(),
            );
            *number += 1;
            agent.held += 1;
            cohort.held.push((*attempt, *number));
            match cohort.latest.iter_mut().find(|latest| latest.0 == attempt.agent) {
                Some(latest) => latest.1 = attempt.score,
                None => cohort.latest.push((attempt.agent, attempt.score)),
            }
            if cohort.latest.len() >= rules.min_cohort {
                league.release(rules, cohort, attempt.time);
            }
        }
        league
    }
}

/// The attempts in time order, as the corrections leave them.
pub fn corrected(attempts: &[Attempt], corrections: &[Correction]) -> Vec<Attempt> {
    let correct = |attempt: &Attempt| {
        let mut matching = corrections.iter().filter(|correction| correction.matches(attempt));
        matching.try_fold(*attempt, |attempt, correction| {
            Some(Attempt { score: correction.score?, ..attempt })
        })
    };
    let mut attempts: Vec<Attempt> = attempts.iter().filter_map(correct).collect();
    attempts.sort_by_key(|attempt| attempt.time);
    attempts
}
