//! The tournament's leaderboard, its history, and its next match.

use serde_json::json;

use super::common::{RatingAtStep, chart};
use crate::message::topics::online::OnlineNote;
use crate::message::words::{Named, count};
use crate::online::tournament::Stability;
use crate::render::{Block, Column, Shown, Table, columns, row};
use crate::replay::next_match::NextMatch;
use crate::replay::tournament::{TournamentBoard, TournamentHistory, TournamentStanding};

columns! {
    const BOARD;
    fn of_standing(row: &TournamentStanding) {
        text "id" = row.id,
        number "rating" = row.record.rating,
        integer "games" = row.record.games(),
        integer "wins" = row.record.wins,
        integer "losses" = row.record.losses,
        integer "mature" = usize::from(row.mature),
    }
}

const HISTORY: [Column; 5] = [
    Column::integer("match"),
    Column::text("id"),
    Column::number("rating"),
    Column::integer("games"),
    Column::text("match_id"),
];

const NEXT_MATCH: [Column; 6] = [
    Column::text("hyp_a"),
    Column::text("hyp_b"),
    Column::text("mode"),
    Column::text("bucket"),
    Column::number("rating_a"),
    Column::number("rating_b"),
];

fn describe_stability(table: &mut Table, stability: &Stability) {
    let Stability { leaders, first_after, at_last_snapshot } = *stability;
    table.add_notes([
        OnlineNote::Stability { leaders, first_after, is_stable: at_last_snapshot }.into()
    ]);
    table.fact("stability", json!({"first_stable_after": first_after, "stable": at_last_snapshot}));
}

impl TournamentBoard<'_> {
    pub fn table(&self) -> Table {
        let title = format!("Online Elo of the tournament after {}", count(self.matches, "match"));
        let mut table = self.basis.table(title, BOARD);
        table.rows = self.rows.iter().map(of_standing).collect();
        let mut block = Block::new("", &["", "Elo", "matches", "wins", "losses", ""]);
        for TournamentStanding { id, record, mature } in &self.rows {
            block.rows.push(vec![
                Shown::text(*id),
                Shown::number(record.rating, 0),
                Shown::count(record.games() as f64),
                Shown::count(record.wins as f64),
                Shown::count(record.losses as f64),
                Shown::text(if *mature { "" } else { "not yet mature" }),
            ]);
        }
        table.blocks.push(block);
        describe_stability(&mut table, &self.stability);
        let mature = self.rows.iter().filter(|row| row.mature).count();
        let needed = self.mature_needed;
        table
            .add_notes([OnlineNote::Maturity { mature, entrants: self.rows.len(), needed }.into()]);
        table.fact("maturity", json!({"mature": mature, "evolution_allowed": mature >= needed}));
        table
    }
}

impl TournamentHistory<'_> {
    pub fn table(&self) -> Table {
        let mut table = self.basis.table("Ratings of the tournament over time", &HISTORY);
        for row in &self.rows {
            let match_id = row.match_id.map(|id| format!("mat_{id:016x}"));
            table.rows.push(row![row.number, row.id, row.rating, row.games, match_id]);
        }
        let points = self.rows.iter().map(|row| RatingAtStep {
            id: row.id,
            role: None,
            step: row.number as f64,
            rating: row.rating,
        });
        table.chart = Some(chart("match", points));
        table
    }
}

impl NextMatch<'_> {
    pub fn table(&self) -> Table {
        let Self { basis, a, b, mode, bucket } = self;
        let mut table = basis.table("The next match", &NEXT_MATCH);
        table.rows.push(row![a.id, b.id, mode.name(), bucket.name(), a.rating, b.rating]);
        table
    }
}
