//! The ratings of the arena and the tournament: at the end, and over time.

use std::path::Path;

use hashbrown::HashMap;

use super::standings::Standings;
use crate::message::Result;
use crate::online::arena::{self, Career};
use crate::online::pools::{Member, Player, Pools, Role};
use crate::online::system::System;
use crate::online::tournament;
use crate::store::arena_json::export_arena;

impl Standings {
    pub(crate) fn arena_rules(&self) -> arena::Rules {
        arena::Rules::new(&self.journal.settings, &self.ledger)
    }

    pub(crate) fn tournament_rules(&self) -> tournament::Rules {
        tournament::Rules::new(&self.journal.settings, &self.ledger)
    }

    /// Everyone before the first game, with those known only from a list or an invalid match.
    pub(crate) fn starting_pools(&self) -> Pools {
        let has_games = !self.games.is_empty();
        let rules = match self.system {
            System::Arena => self.arena_rules().of_games(has_games),
            _ => self.tournament_rules().of_games(has_games),
        };
        let mut pools = Pools::new(rules, self.name_count());
        for career in &self.journal.imported {
            pools.admit(career.player, Some(career.record));
        }
        let invalid = self.journal.games.iter().filter(|game| game.half_points.is_none());
        for game in self.games.iter().chain(invalid) {
            for player in pools.players(game) {
                pools.admit(player, None);
            }
        }
        for entrant in self.entrants.iter().filter(|entrant| entrant.plays) {
            pools.admit(Player { role: Role::Entrant, name: entrant.name }, None);
        }
        pools
    }

    /// Each pool after the last game, from the best down.
    pub(crate) fn ranked(&self) -> Vec<Member> {
        let pools = self.starting_pools().after(&self.games);
        let mut ranked: Vec<Member> = pools.members().copied().collect();
        ranked.sort_by(|a, b| {
            let by_rating = b.record.rating.total_cmp(&a.record.rating);
            let by_name = || self.name(a.player.name).cmp(self.name(b.player.name));
            a.player.role.cmp(&b.player.role).then(by_rating).then_with(by_name)
        });
        ranked
    }

    /// The two sides after each game, with its number from 1. The arena's begins with everyone, at 0.
    pub(crate) fn over_time(&self) -> Vec<(usize, Member)> {
        let mut pools = self.starting_pools();
        let mut steps = Vec::new();
        if self.system == System::Arena {
            steps.extend(pools.members().map(|&member| (0, member)));
        }
        for (game, number) in self.games.iter().zip(1..) {
            pools.play(game);
            steps.extend(pools.players(game).map(|player| (number, pools.member(player))));
        }
        steps
    }

    fn careers(&self) -> Vec<Career> {
        let imported: HashMap<Player, &Career> =
            self.journal.imported.iter().map(|career| (career.player, career)).collect();
        let mut histories: HashMap<Player, Vec<f64>> =
            imported.iter().map(|(&player, career)| (player, career.history.clone())).collect();
        let mut pools = self.starting_pools();
        for game in &self.games {
            for player in pools.players(game) {
                histories.entry(player).or_default().push(pools.member(player).record.rating);
            }
            pools.play(game);
        }
        let career = |&Member { player, record }: &Member| {
            let display_name = imported.get(&player).map(|career| &career.display_name[..]);
            let display_name = display_name.unwrap_or(self.name(player.name)).to_owned();
            let history = histories.remove(&player).unwrap_or_default();
            Career { player, display_name, record, history }
        };
        pools.members().map(career).collect()
    }

    /// Writes the arena's own JSON.
    pub fn export(&self, path: impl AsRef<Path>) -> Result<()> {
        self.require_system(System::Arena, "JSON to export")?;
        export_arena(path.as_ref(), &self.arena_rules(), &self.journal.names, &self.careers())
    }
}
