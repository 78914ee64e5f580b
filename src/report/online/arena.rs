//! The arena's leaderboards, history and snapshots.

use std::path::Path;

use hashbrown::HashMap;

use super::{Standings, Who};
use crate::data::events::Game;
use crate::error::Error;
use crate::online::arena::{Imported, Pools, ROLES, Rules, register, replay};
use crate::online::elo::Record;
use crate::online::journal::System;
use crate::report::table::{Cell, row};
use crate::report::{Block, Shown, Table, Value};
use crate::store::state::export_arena;
use crate::words::count;

fn members(pools: &Pools) -> impl Iterator<Item = (Who, &Record)> {
    let pool = |role: usize| {
        pools[role]
            .iter()
            .zip(0..)
            .filter_map(move |(record, name)| Some(((role, name), record.as_ref()?)))
    };
    pool(0).chain(pool(1))
}

impl Standings {
    fn arena(&self, games: &[Game], watch: impl FnMut(usize, &Game, &Pools)) -> Pools {
        let rules = Rules::new(&self.journal.settings);
        replay(
            &rules,
            register(&rules, self.journal.names.list.len(), &self.journal.imported, &self.games),
            games,
            watch,
        )
    }

    /// The standings after these games: attackers, then defenders, each from the best down.
    pub(super) fn arena_records(&self, games: &[Game]) -> Vec<(Who, Record)> {
        let mut records: Vec<(Who, Record)> = members(&self.arena(games, |_, _, _| {}))
            .map(|(who, record)| (who, record.clone()))
            .collect();
        records.sort_by(|(a, x), (b, y)| {
            a.0.cmp(&b.0)
                .then(y.rating.total_cmp(&x.rating))
                .then_with(|| self.name(a.1).cmp(self.name(b.1)))
        });
        records
    }

    pub(super) fn arena_leaderboard(&self) -> Table {
        let columns = ["role", "id", "rating", "games", "wins", "losses", "draws", "win_rate"];
        let mut table = self.table(
            format!("Online Elo of the arena after {}", count(self.games.len(), "round")),
            &columns,
        );
        let mut blocks = ROLES.map(|role| {
            Block::new(
                format!("{role}s"),
                &["", "Elo", "games", "wins", "losses", "draws", "win rate"],
            )
        });
        for ((role, name), record) in self.arena_records(&self.games) {
            let (id, rate) = (self.name(name), record.wins as f64 / record.games().max(1) as f64);
            table.rows.push(row![
                ROLES[role],
                id,
                record.rating,
                record.games(),
                record.wins,
                record.losses,
                record.draws,
                rate
            ]);
            let counts = [record.games(), record.wins, record.losses, record.draws]
                .map(|count| Shown::count(count as f64));
            blocks[role].rows.push(
                [Shown::text(id), Shown::number(record.rating, 0)]
                    .into_iter()
                    .chain(counts)
                    .chain([Shown::percent(rate)])
                    .collect(),
            );
        }
        table.blocks = blocks.into();
        table.legend.push("Online ratings depend on the order of play and have no interval; --compare shows how much that matters.".to_owned());
        table
    }

    pub(super) fn arena_history(&self, snapshots: bool) -> Table {
        let title =
            if snapshots { "Snapshots of the arena" } else { "Ratings of the arena over time" };
        let (mut table, every) = (
            self.table(title.to_owned(), &["round", "role", "id", "rating", "games"]),
            Rules::new(&self.journal.settings).snapshot_every,
        );
        let (roles, ids): (_, Vec<Value>) =
            (ROLES.map(Cell::value), self.journal.names.list.iter().map(Cell::value).collect());
        let mut add = |round: usize, (role, name): Who, record: &Record| {
            table.rows.push(vec![
                round.value(),
                roles[role].clone(),
                ids[name as usize].clone(),
                record.rating.value(),
                record.games().value(),
            ]);
        };
        members(&self.arena(&[], |_, _, _| {}))
            .filter(|_| !snapshots)
            .for_each(|(who, record)| add(0, who, record));
        self.arena(&self.games, |round, game, pools| match snapshots {
            false => [(0, game.a), (1, game.b)].into_iter().for_each(|who| {
                pools[who.0][who.1 as usize].iter().for_each(|record| add(round, who, record))
            }),
            true if round.is_multiple_of(every) || round == self.games.len() => {
                members(pools).for_each(|(who, record)| add(round, who, record))
            }
            true => {}
        });
        table
    }

    /// Every rating of the arena after each tenth round and after the last.
    pub fn snapshots(&self) -> Result<Table, Error> {
        self.only(System::Arena, "snapshots").map(|()| self.arena_history(true))
    }

    /// Writes the arena's own JSON.
    pub fn export(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.only(System::Arena, "JSON to export")?;
        let imported: HashMap<Who, &Imported> = self
            .journal
            .imported
            .iter()
            .map(|entrant| ((entrant.role, entrant.name), entrant))
            .collect();
        let earlier = |who: Who| {
            imported.get(&who).map(|entrant| entrant.history.clone()).unwrap_or_default()
        };
        let start = self.arena(&[], |_, _, _| {});
        let mut ratings: HashMap<Who, Vec<f64>> = members(&start)
            .map(|(who, record)| (who, [earlier(who), vec![record.rating]].concat()))
            .collect();
        let end = self.arena(&self.games, |_, game, pools| {
            for who in [(0, game.a), (1, game.b)] {
                ratings
                    .entry(who)
                    .or_default()
                    .extend(pools[who.0][who.1 as usize].as_ref().map(|record| record.rating));
            }
        });
        let entrant = |((role, name), record): (Who, &Record)| {
            let display_name = imported
                .get(&(role, name))
                .map_or(self.name(name), |entrant| &entrant.display_name)
                .to_owned();
            // The arena's history holds the rating before each game, so not the last.
            let history = ratings[&(role, name)]
                .split_last()
                .map(|(_, before)| before.to_vec())
                .unwrap_or_default();
            Imported { role, name, display_name, record: record.clone(), history }
        };
        let rules = Rules::new(&self.journal.settings);
        export_arena(
            path.as_ref(),
            &self.journal,
            (rules.k, rules.initial),
            &members(&end).map(entrant).collect::<Vec<_>>(),
        )
    }
}
