//! Online ratings beside their range over reshuffled orders and the order-free fit.

use hashbrown::HashMap;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::cohort::LeagueView;
use super::standings::Standings;
use crate::data::Games;
use crate::data::events::Attempt;
use crate::data::random::stream;
use crate::infer::Rating;
use crate::message::topics::online::{OnlineError, OnlineNote};
use crate::message::words::Named;
use crate::message::{Note, Result, require};
use crate::model::Model;
use crate::online::cohort::{self, League};
use crate::online::pools::{Member, Player, Role};
use crate::online::system::System;
use crate::scale::Scale;
use crate::stats::quantile;
use crate::{interrupt, limits};

/// The share of orders between [`ShuffledRange::lower`] and [`ShuffledRange::upper`].
const CENTRAL_SHARE: f64 = 0.95;

/// Where a rating ends when the same games are played in other orders.
pub struct ShuffledRange {
    pub min: f64,
    pub lower: f64,
    pub upper: f64,
    pub max: f64,
}

pub struct Compared {
    pub player: Player,
    /// In the order of play, before any decay.
    pub rating: f64,
    pub games: usize,
    pub shuffled: ShuffledRange,
    /// An entrant with no game of its own has none.
    pub fitted: Option<Rating>,
}

impl ShuffledRange {
    fn of(mut ratings: Vec<f64>) -> Self {
        Self {
            min: quantile(&mut ratings, 0.0),
            lower: quantile(&mut ratings, (1.0 - CENTRAL_SHARE) / 2.0),
            upper: quantile(&mut ratings, (1.0 + CENTRAL_SHARE) / 2.0),
            max: quantile(&mut ratings, 1.0),
        }
    }
}

/// Random orders of play, each from a stream of its own.
#[derive(Clone, Copy)]
struct Shuffles {
    count: usize,
    seed: u64,
}

impl Shuffles {
    /// The range of each of the ratings that `replay` gives for an order of the events.
    fn ranges<T: Clone + Sync>(
        self,
        events: &[T],
        replay: impl Fn(&[T]) -> Vec<f64> + Sync,
    ) -> Result<Vec<ShuffledRange>> {
        if events.is_empty() {
            return Err(OnlineError::NothingRated.into());
        }
        let reshuffled = |number| {
            interrupt::check()?;
            let mut order = events.to_vec();
            order.shuffle(&mut stream(self.seed, number));
            Ok(replay(&order))
        };
        let orders: Vec<Vec<f64>> =
            (0..self.count).into_par_iter().map(reshuffled).collect::<Result<_>>()?;
        let range = |row| ShuffledRange::of(orders.iter().map(|ratings| ratings[row]).collect());
        Ok((0..orders[0].len()).map(range).collect())
    }
}

/// The term of the fit in which a role is rated.
fn term(role: Role) -> &'static str {
    if role == Role::Entrant { "player" } else { role.name() }
}

impl Standings {
    fn reshuffle_pools(&self, shuffles: Shuffles) -> Result<Vec<Compared>> {
        let ranked = self.ranked();
        let start = self.starting_pools();
        let ranges = shuffles.ranges(&self.games, |order| {
            let pools = start.clone().after(order);
            ranked.iter().map(|member| pools.member(member.player).record.rating).collect()
        })?;
        let row = |(Member { player, record }, shuffled)| {
            let (rating, games) = (record.rating, record.games());
            Compared { player, rating, games, shuffled, fitted: None }
        };
        Ok(ranked.into_iter().zip(ranges).map(row).collect())
    }

    /// Also gives the attempts that were rated.
    fn reshuffle_cohort(&self, shuffles: Shuffles) -> Result<(Vec<Compared>, Vec<Attempt>)> {
        let view = LeagueView::new(self);
        let placings = view.placings(None);
        let updates = view.league.agents.iter().flat_map(|agent| &agent.updates);
        let attempts: Vec<Attempt> = updates.map(|update| update.attempt).collect();
        // These attempts passed their gates once, and no order may take them away.
        let mut settings = self.journal.settings.clone();
        cohort::turn_off_gates(&mut settings);
        let rules = cohort::Rules::new(&settings, &self.ledger);
        let ranges = shuffles.ranges(&attempts, |order| {
            let league = League::replay(&rules, self.name_count(), order);
            placings.iter().map(|own| rules.overall(&league.agents[own.name as usize])).collect()
        })?;
        let mut rows = Vec::new();
        for (placing, shuffled) in placings.into_iter().zip(ranges) {
            let Some(shown) = placing.rating else { continue };
            let player = Player { role: Role::Agent, name: placing.name };
            let rating = shown + placing.decay;
            rows.push(Compared { player, rating, games: placing.games, shuffled, fitted: None });
        }
        Ok((rows, attempts))
    }

    /// A row for each rating, in the leaderboard's order, and the notes of the fit.
    pub(crate) fn compared(&self, count: usize, seed: u64) -> Result<(Vec<Compared>, Vec<Note>)> {
        let most = limits::REPLICATES.min(limits::REFIT_ENTRIES / 2 / self.name_count().max(1));
        let allowed = format!("between 2 and the limit of {most}");
        require((2..=most).contains(&count), "--shuffles", count, &allowed)?;
        let shuffles = Shuffles { count, seed };
        let (mut rows, attempts) = match self.system {
            System::Cohort => self.reshuffle_cohort(shuffles)?,
            _ => (self.reshuffle_pools(shuffles)?, Vec::new()),
        };

        let fit = Model::arena().fit(&self.games_to_fit(&attempts)?)?;
        let settings = &self.journal.settings;
        let scale = Scale::new(settings["initial"][0], settings["scale"][0])?;
        self.ledger.mark("--initial");
        self.ledger.mark("--scale");
        let ratings = fit.wald()?.ratings(scale).rows;
        let fitted: HashMap<(&str, &str), &Rating> =
            ratings.iter().map(|rating| ((&rating.term[..], &rating.level[..]), rating)).collect();
        for row in &mut rows {
            let key = (term(row.player.role), self.name(row.player.name));
            row.fitted = fitted.get(&key).copied().cloned();
        }

        let mut notes = fit.inner.notes.clone();
        if self.system == System::Cohort {
            notes.insert(0, OnlineNote::CohortFit.into());
        }
        if !self.journal.imported.is_empty() {
            notes.push(OnlineNote::ImportNotFitted.into());
        }
        Ok((rows, notes))
    }

    /// The system's games, or for the cohort system these attempts.
    fn games_to_fit(&self, attempts: &[Attempt]) -> Result<Games> {
        let side_a = self.games.iter().map(|game| self.name(game.a));
        let side_b = self.games.iter().map(|game| self.name(game.b));
        let scores = self.games.iter().map(|game| game.score().unwrap_or_default());
        let builder = match self.system {
            System::Arena => Games::builder()
                .red(term(Role::Attacker), side_a)
                .blue(term(Role::Defender), side_b)
                .shares(scores.map(|score| 1.0 - score)),
            System::Tournament => {
                Games::builder().pair(term(Role::Entrant), side_a, side_b).shares(scores)
            }
            System::Cohort => {
                let agents = attempts.iter().map(|attempt| self.name(attempt.agent));
                let cohort =
                    |attempt: &Attempt| format!("{} {}", self.name(attempt.template), attempt.tier);
                Games::builder()
                    .blue(term(Role::Agent), agents)
                    .red("template", attempts.iter().map(cohort))
                    .advantage(true)
                    .shares(attempts.iter().map(|attempt| attempt.score / 100.0))
            }
        };
        builder.build()
    }
}
