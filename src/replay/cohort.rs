//! The cohort system's leaderboards and history, and the profile of one agent.

use std::collections::BTreeSet;

use super::standings::Standings;
use crate::data::clean;
use crate::data::events::Attempt;
use crate::message::topics::online::{OnlineError, OnlineNote};
use crate::message::{Note, Result};
use crate::online::cohort::{Agent, DAY, League, Rules, Update, corrected};
use crate::online::system::System;

/// An agent's place on one leaderboard.
pub struct Placing<'a> {
    pub name: u32,
    pub id: &'a str,
    /// With the decay taken off. An uncalibrated agent has none, and no interval.
    pub rating: Option<f64>,
    pub interval: Option<f64>,
    pub games: usize,
    pub decay: f64,
    pub idle_days: f64,
}

/// The same in an agent's profile.
pub struct ProfileRow<'a> {
    /// With none, the row is overall.
    pub category: Option<&'a str>,
    pub placing: Placing<'a>,
    pub rank: Option<usize>,
    /// The agents that have a rating.
    pub out_of: usize,
    pub week_change: f64,
    pub month_change: f64,
}

pub const WEEK: f64 = 7.0;
pub const MONTH: f64 = 30.0;

/// The league after the corrected attempts, and the moment at which it is shown.
pub struct LeagueView<'a> {
    pub standings: &'a Standings,
    pub rules: Rules,
    pub league: League,
    pub now: i64,
    attempts: Vec<Attempt>,
}

fn in_category(update: &Update, category: Option<u32>) -> bool {
    category.is_none_or(|category| category == update.attempt.category)
}

impl Placing<'_> {
    fn lower_bound(&self) -> f64 {
        let rated = self.rating.zip(self.interval);
        rated.map_or(f64::NEG_INFINITY, |(rating, interval)| rating - interval)
    }
}

impl<'a> LeagueView<'a> {
    pub fn new(standings: &'a Standings) -> Self {
        let journal = &standings.journal;
        let rules = Rules::new(&journal.settings, &standings.ledger);
        let attempts = corrected(&journal.attempts, &journal.corrections);
        let league = League::replay(&rules, standings.name_count(), &attempts);
        let last = journal.attempts.iter().map(|attempt| attempt.time).max();
        let now = standings.as_of.or(last).unwrap_or(0);
        Self { standings, rules, league, now, attempts }
    }

    pub fn agent(&self, name: u32) -> &Agent {
        &self.league.agents[name as usize]
    }

    /// The number of a name that `field` holds in some attempt.
    pub fn find(&self, name: &str, kind: &'static str, field: fn(&Attempt) -> u32) -> Result<u32> {
        self.standings.require_system(System::Cohort, "categories and profiles")?;
        let known: BTreeSet<u32> = self.attempts.iter().map(field).collect();
        let found = self.standings.journal.names.find(&clean(name.as_bytes()));
        found.filter(|number| known.contains(number)).ok_or_else(|| {
            let known =
                known.iter().map(|&number| self.standings.name(number).to_owned()).collect();
            OnlineError::NotInLog { kind, name: name.to_owned(), known }.into()
        })
    }

    /// The rating, overall or in one category, so many days before now.
    fn past_rating(&self, agent: &Agent, category: Option<u32>, days_ago: f64) -> f64 {
        let then = self.now as f64 - days_ago * DAY;
        let applies =
            |update: &&Update| update.time as f64 <= then && in_category(update, category);
        match agent.updates.iter().rfind(applies) {
            Some(update) if category.is_some() => update.category_rating,
            Some(update) => update.overall,
            None => self.rules.initial.get(),
        }
    }

    /// How far the rating moved in the last `days`.
    pub fn change(&self, agent: &Agent, category: Option<u32>, days: f64) -> f64 {
        self.past_rating(agent, category, 0.0) - self.past_rating(agent, category, days)
    }

    fn placing(&self, name: u32, category: Option<u32>) -> Option<Placing<'a>> {
        let agent = self.agent(name);
        let idle_days = (self.now.saturating_sub(agent.last_active?) as f64 / DAY).max(0.0);
        let earned = match category {
            Some(category) => agent.categories.get(&category)?.rating,
            None => self.rules.overall(agent),
        };
        let updates = agent.updates.iter().filter(|update| in_category(update, category));
        let scores: Vec<f64> = updates.map(|update| update.attempt.score).collect();
        let calibrated = agent.tier > 0 || !self.rules.gated.get();
        let decays = calibrated && category.is_none();
        let decay = if decays { self.rules.decay(idle_days) } else { 0.0 };
        Some(Placing {
            name,
            id: self.standings.name(name),
            rating: calibrated.then_some(earned - decay),
            interval: calibrated.then(|| self.rules.interval(&scores)),
            games: scores.len(),
            decay,
            idle_days,
        })
    }

    /// The agents by the lower end of their intervals.
    pub fn placings(&self, category: Option<u32>) -> Vec<Placing<'a>> {
        let names = 0..self.league.agents.len() as u32;
        let mut placings: Vec<_> = names.filter_map(|name| self.placing(name, category)).collect();
        placings.sort_by(|a, b| {
            b.lower_bound().total_cmp(&a.lower_bound()).then_with(|| a.id.cmp(b.id))
        });
        placings
    }

    /// On the attempts that did not count as one might expect.
    pub fn notes(&self) -> impl Iterator<Item = Note> {
        let closed = self.league.closed;
        let held = self.league.agents.iter().map(|agent| agent.held).sum();
        let voided = self.standings.journal.attempts.len() - self.attempts.len();
        let later = self.attempts.iter().filter(|attempt| attempt.time > self.now).count();
        let needed = self.rules.min_cohort.peek();
        let notes = [
            (closed > 0).then_some(OnlineNote::ClosedTier { attempts: closed }),
            (held > 0).then_some(OnlineNote::HeldAttempts { attempts: held, needed }),
            (voided > 0).then_some(OnlineNote::VoidedAttempts { attempts: voided }),
            (later > 0).then_some(OnlineNote::AfterAsOf { attempts: later }),
        ];
        notes.into_iter().flatten().map(Note::from)
    }

    /// Every update in order of time, with its number among its agent's.
    pub fn updates(&self) -> Vec<(&Update, usize)> {
        let mut updates: Vec<(&Update, usize)> =
            self.league.agents.iter().flat_map(|agent| agent.updates.iter().zip(1..)).collect();
        updates.sort_by_key(|(update, _)| (update.time, update.attempt.time));
        updates
    }

    /// The days from the first attempt of the log to an update.
    pub fn day_of(&self, update: &Update) -> f64 {
        let start = self.attempts.first().map_or(0, |attempt| attempt.time);
        update.time.saturating_sub(start) as f64 / DAY
    }

    fn profile_row(&self, name: u32, category: Option<u32>) -> Option<ProfileRow<'a>> {
        let mut placings = self.placings(category);
        let out_of = placings.iter().filter(|placing| placing.rating.is_some()).count();
        let place = placings.iter().position(|placing| placing.name == name)?;
        let placing = placings.swap_remove(place);
        Some(ProfileRow {
            category: category.map(|category| self.standings.name(category)),
            rank: placing.rating.map(|_| place + 1),
            placing,
            out_of,
            week_change: self.change(self.agent(name), category, WEEK),
            month_change: self.change(self.agent(name), category, MONTH),
        })
    }

    /// Overall, and then the categories from the best down.
    pub fn profile_rows(&self, name: u32) -> Vec<ProfileRow<'a>> {
        let mut categories: Vec<_> = self.agent(name).categories.iter().collect();
        categories.sort_by(|(_, a), (_, b)| b.rating.total_cmp(&a.rating));
        let boards = [None].into_iter().chain(categories.into_iter().map(|(&name, _)| Some(name)));
        boards.filter_map(|category| self.profile_row(name, category)).collect()
    }

    pub fn attempts_within(&self, agent: &Agent, days: f64) -> usize {
        let ages = agent.updates.iter().map(|update| self.now.saturating_sub(update.time) as f64);
        ages.filter(|age| (0.0..days * DAY).contains(age)).count()
    }

    /// The last week's change, less that of the month's other weeks on average.
    pub fn pace(&self, agent: &Agent) -> f64 {
        let week = self.change(agent, None, WEEK);
        let month = self.change(agent, None, MONTH);
        week - (month - week) * WEEK / (MONTH - WEEK)
    }

    /// The category that gained most over the month, and its gain.
    pub fn most_improved(&self, agent: &Agent) -> Option<(&'a str, f64)> {
        let gain = |&category: &u32| {
            (self.standings.name(category), self.change(agent, Some(category), MONTH))
        };
        // A smaller gain would be shown as 0.
        let gains = agent.categories.keys().map(gain).filter(|&(_, gain)| gain >= 0.5);
        gains.max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

impl Agent {
    /// Of those that are not flagged: the highest score, then the highest tier, then the earliest.
    pub fn best_attempt(&self) -> Option<&Attempt> {
        let attempts = self.updates.iter().rev().map(|update| &update.attempt);
        let clean = attempts.filter(|attempt| !attempt.flagged);
        clean.max_by(|a, b| a.score.total_cmp(&b.score).then(a.tier.cmp(&b.tier)))
    }
}
