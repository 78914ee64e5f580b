//! The tournament's leaderboard and history.

use super::replayed::{ReplayBasis, Replayed};
use crate::online::elo::EloRecord;
use crate::online::tournament::{EntrantPool, Rules, Stability};

pub struct TournamentStanding<'a> {
    pub id: &'a str,
    pub record: EloRecord,
    pub mature: bool,
}

pub struct TournamentBoard<'a> {
    pub basis: ReplayBasis<'a>,
    pub matches: usize,
    /// From the best down, with those who have yet to play.
    pub rows: Vec<TournamentStanding<'a>>,
    pub stability: Stability,
    /// The mature entrants that evolution needs.
    pub mature_needed: usize,
}

/// An entrant's rating after one of its matches.
pub struct MatchRating<'a> {
    /// The match's place among the valid ones, from 1.
    pub number: usize,
    pub match_id: Option<u64>,
    pub id: &'a str,
    pub rating: f64,
    pub games: usize,
}

pub struct TournamentHistory<'a> {
    pub basis: ReplayBasis<'a>,
    pub rows: Vec<MatchRating<'a>>,
}

impl Replayed {
    pub(super) fn tournament_rules(&self) -> Rules {
        Rules::new(&self.journal.settings, &self.ledger)
    }

    /// The entrants that are known without a valid match: from a list, or from an invalid one.
    pub(super) fn starting_pool(&self, rules: &Rules) -> EntrantPool {
        let mut pool = EntrantPool::new(self.name_count());
        for game in self.journal.games.iter().filter(|game| game.half_points.is_none()) {
            pool.admit(rules, game.a);
            pool.admit(rules, game.b);
        }
        for entrant in self.entrants.iter().filter(|entrant| entrant.plays) {
            pool.admit(rules, entrant.name);
        }
        pool
    }

    /// Each name with its record, from the best down.
    pub(super) fn ranked_entrants(&self, rules: &Rules) -> Vec<(u32, EloRecord)> {
        let pool = self.starting_pool(rules).after(rules, &self.games);
        let mut ranked: Vec<_> =
            pool.members().map(|(name, record)| (name, record.clone())).collect();
        ranked.sort_by(|(a_name, a), (b_name, b)| {
            b.rating.total_cmp(&a.rating).then_with(|| self.name(*a_name).cmp(self.name(*b_name)))
        });
        ranked
    }

    pub fn tournament_board(&self) -> TournamentBoard<'_> {
        let rules = self.tournament_rules();
        let (ranked, stability) = rayon::join(
            || self.ranked_entrants(&rules),
            || Stability::of(&rules, &self.games, &self.journal.names),
        );
        let mature_matches = rules.mature_matches.get();
        let standing = |(name, record): (u32, EloRecord)| TournamentStanding {
            id: self.name(name),
            mature: record.games() >= mature_matches,
            record,
        };
        TournamentBoard {
            basis: self.basis(),
            matches: self.games.len(),
            rows: ranked.into_iter().map(standing).collect(),
            stability,
            mature_needed: rules.min_mature.get(),
        }
    }

    pub fn tournament_history(&self) -> TournamentHistory<'_> {
        let rules = self.tournament_rules();
        let mut pool = EntrantPool::new(self.name_count());
        let mut rows = Vec::new();
        for (game, number) in self.games.iter().zip(1..) {
            pool.play(&rules, game);
            for name in [game.a, game.b] {
                rows.extend(pool.record(name).map(|record| MatchRating {
                    number,
                    match_id: game.id,
                    id: self.name(name),
                    rating: record.rating,
                    games: record.games(),
                }));
            }
        }
        TournamentHistory { basis: self.basis(), rows }
    }
}
