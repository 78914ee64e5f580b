//! The leaderboards and histories of the arena and the tournament, and the arena's snapshots.

use serde_json::json;

use super::tables::{RatingAtStep, chart};
use crate::message::topics::online::OnlineNote;
use crate::message::words::{Named, count};
use crate::message::{Caller, Result};
use crate::online::elo::EloRecord;
use crate::online::pools::{Member, Role};
use crate::online::system::System;
use crate::online::tournament::Stability;
use crate::render::{Block, Cell, LongRows, Paragraph, Shown, Table, Value, columns};
use crate::replay::Standings;

columns! {
    const ARENA_BOARD;
    fn of_player(role: Role, id: &str, record: &EloRecord) {
        text "role" = role.name(),
        text "id" = id,
        number "rating" = record.rating,
        integer "games" = record.games(),
        integer "wins" = record.wins,
        integer "losses" = record.losses,
        integer "draws" = record.draws,
        number "win_rate" = record.win_rate(),
    }
}

columns! {
    const TOURNAMENT_BOARD;
    fn of_entrant(id: &str, record: &EloRecord, is_mature: bool) {
        text "id" = id,
        number "rating" = record.rating,
        integer "games" = record.games(),
        integer "wins" = record.wins,
        integer "losses" = record.losses,
        integer "mature" = usize::from(is_mature),
    }
}

columns! {
    const ARENA_HISTORY;
    fn after_round(round: usize, member: &Member, texts: &SharedTexts) {
        integer "round" = round,
        text "role" = texts.roles[usize::from(member.player.role == Role::Defender)],
        text "id" = texts.names[member.player.name as usize],
        number "rating" = member.record.rating,
        integer "games" = member.record.games(),
    }
}

columns! {
    const TOURNAMENT_HISTORY;
    fn after_match(number: usize, member: &Member, standings: &Standings) {
        integer "match" = number,
        text "id" = standings.name(member.player.name),
        number "rating" = member.record.rating,
        integer "games" = member.record.games(),
        text "match_id" = standings.games[number - 1].id.map(|id| format!("mat_{id:016x}")),
    }
}

/// A long history repeats a few names, so its rows share their text.
struct SharedTexts {
    roles: [Value; 2],
    names: Vec<Value>,
}

/// The cells that both leaderboards begin with.
fn shown(id: &str, record: &EloRecord) -> Vec<Shown> {
    let counts = [record.games(), record.wins, record.losses];
    let mut cells = vec![Shown::text(id), Shown::number(record.rating, 0)];
    cells.extend(counts.map(|count| Shown::count(count as f64)));
    cells
}

impl Standings {
    fn shared_texts(&self) -> SharedTexts {
        let roles = Role::OF_ARENA.map(|role| role.name().value());
        SharedTexts { roles, names: self.journal.names.list.iter().map(Cell::value).collect() }
    }

    pub(super) fn arena_board(&self) -> Table {
        let title = format!("Online Elo of the arena after {}", count(self.games.len(), "round"));
        let mut table = self.table(title, ARENA_BOARD);
        let ranked = self.ranked();
        for role in Role::OF_ARENA {
            let headers = ["", "Elo", "games", "wins", "losses", "draws", "win rate"];
            let mut block = Block::new(format!("{}s", role.name()), &headers);
            for Member { player, record } in ranked.iter().filter(|own| own.player.role == role) {
                let id = self.name(player.name);
                let rest =
                    vec![Shown::count(record.draws as f64), Shown::percent(record.win_rate())];
                table.rows.push(of_player(role, id, record));
                block.rows.push([shown(id, record), rest].concat());
            }
            table.blocks.push(block);
        }
        let caveat = "Online ratings depend on the order of play and have no interval;";
        table.legend.push(Paragraph::advising(|to| {
            let compare =
                if to == Caller::Python { "`standings.compare()`" } else { &to.switch("compare") };
            format!("{caveat} {compare} shows how much that matters.")
        }));
        table
    }

    pub(super) fn tournament_board(&self) -> Table {
        let rules = self.tournament_rules();
        let (ranked, Stability { leaders, first_after, is_stable }) = rayon::join(
            || self.ranked(),
            || Stability::of(&rules, &self.games, &self.journal.names),
        );
        let matches = count(self.games.len(), "match");
        let title = format!("Online Elo of the tournament after {matches}");
        let mut table = self.table(title, TOURNAMENT_BOARD);
        let mut block = Block::new("", &["", "Elo", "matches", "wins", "losses", ""]);
        let (mature_matches, needed) = (rules.mature_matches.get(), rules.min_mature.get());
        let mut mature = 0;
        for Member { player, record } in &ranked {
            let id = self.name(player.name);
            let is_mature = record.games() >= mature_matches;
            mature += usize::from(is_mature);
            let remark = Shown::text(if is_mature { "" } else { "not yet mature" });
            table.rows.push(of_entrant(id, record, is_mature));
            block.rows.push([shown(id, record), vec![remark]].concat());
        }
        table.blocks.push(block);
        table.add_notes([
            OnlineNote::Stability { leaders, first_after, is_stable }.into(),
            OnlineNote::Maturity { mature, entrants: ranked.len(), needed }.into(),
        ]);
        table.fact("stability", json!({"first_stable_after": first_after, "stable": is_stable}));
        table.fact("maturity", json!({"mature": mature, "evolution_allowed": mature >= needed}));
        table
    }

    pub(super) fn history_of_pools(&self) -> Table {
        let is_arena = self.system == System::Arena;
        let title = format!("Ratings of the {} over time", self.system.name());
        let columns = if is_arena { ARENA_HISTORY } else { TOURNAMENT_HISTORY };
        let (steps, texts) = (self.over_time(), self.shared_texts());
        let row = |(step, member): &(usize, Member)| match self.system {
            System::Arena => after_round(*step, member, &texts),
            _ => after_match(*step, member, self),
        };
        let points = steps.iter().map(|&(step, Member { player, record })| RatingAtStep {
            id: self.name(player.name),
            role: is_arena.then(|| player.role.name()),
            step: step as f64,
            rating: record.rating,
        });
        let chart = Some(chart(columns[0].name, points));
        Table { rows: steps.iter().map(row).collect(), chart, ..self.table(title, columns) }
    }

    /// Every rating of the arena after each tenth round and after the last.
    pub fn snapshots(&self) -> Result<Table> {
        self.require_system(System::Arena, "snapshots")?;
        let every = self.arena_rules().snapshot_every.get();
        let (start, games, texts) =
            (self.starting_pools(), self.games.clone(), self.shared_texts());
        let count = games.len().div_ceil(every).saturating_mul(start.members().count());
        // They can be far more than fit in memory, so the rounds are played whenever they are wanted.
        let rows = LongRows::new(move |sink| {
            let mut pools = start.clone();
            for (game, round) in games.iter().zip(1usize..) {
                pools.play(game);
                if round.is_multiple_of(every) || round == games.len() {
                    pools.members().try_for_each(|own| sink(after_round(round, own, &texts)))?;
                }
            }
            Ok(())
        });
        let mut table = self.table("Snapshots of the arena", ARENA_HISTORY);
        table.set_rows(count, rows);
        Ok(table)
    }
}
