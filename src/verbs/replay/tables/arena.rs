//! The arena's leaderboards, history and snapshots.

use hashbrown::HashMap;

use super::common::{RatingAtStep, chart};
use crate::message::topics::output::LegendAdvice;
use crate::message::words::{Named, count};
use crate::online::arena::Role;
use crate::render::{Block, Cell, Column, LongRows, Paragraph, Shown, Table, Value, columns, row};
use crate::replay::ReplayBasis;
use crate::replay::arena::{ArenaBoard, ArenaHistory, ArenaStanding, Snapshots};

columns! {
    const BOARD;
    fn of_standing(row: &ArenaStanding) {
        text "role" = row.player.role.name(),
        text "id" = row.id,
        number "rating" = row.record.rating,
        integer "games" = row.record.games(),
        integer "wins" = row.record.wins,
        integer "losses" = row.record.losses,
        integer "draws" = row.record.draws,
        number "win_rate" = row.record.win_rate(),
    }
}

const HISTORY: [Column; 5] = [
    Column::integer("round"),
    Column::text("role"),
    Column::text("id"),
    Column::number("rating"),
    Column::integer("games"),
];

impl ArenaBoard<'_> {
    pub fn table(&self) -> Table {
        let title = format!("Online Elo of the arena after {}", count(self.rounds, "round"));
        let mut table = self.basis.table(title, BOARD);
        table.rows = self.rows.iter().map(of_standing).collect();
        table.blocks = Role::BOTH.map(|role| self.block(role)).into();
        let caveat = "Online ratings depend on the order of play and have no interval;";
        table.legend.push(Paragraph::advising(caveat, LegendAdvice::CompareOrders));
        table
    }

    fn block(&self, role: Role) -> Block {
        let headers = ["", "Elo", "games", "wins", "losses", "draws", "win rate"];
        let mut block = Block::new(format!("{}s", role.name()), &headers);
        for ArenaStanding { id, record, .. } in
            self.rows.iter().filter(|row| row.player.role == role)
        {
            block.rows.push(vec![
                Shown::text(*id),
                Shown::number(record.rating, 0),
                Shown::count(record.games() as f64),
                Shown::count(record.wins as f64),
                Shown::count(record.losses as f64),
                Shown::count(record.draws as f64),
                Shown::percent(record.win_rate()),
            ]);
        }
        block
    }
}

impl ArenaHistory<'_> {
    pub fn table(&self) -> Table {
        let mut table = self.basis.table("Ratings of the arena over time", &HISTORY);
        // A long history repeats a few names, so its rows share their text.
        let mut texts: HashMap<&str, Value> = HashMap::new();
        let mut shared = |text| texts.entry(text).or_insert_with(|| text.value()).clone();
        for row in &self.rows {
            table.rows.push(vec![
                row.round.value(),
                shared(row.role.name()),
                shared(row.id),
                row.rating.value(),
                row.games.value(),
            ]);
        }
        let points = self.rows.iter().map(|row| RatingAtStep {
            id: row.id,
            role: Some(row.role.name()),
            step: row.round as f64,
            rating: row.rating,
        });
        table.chart = Some(chart("round", points));
        table
    }
}

pub fn snapshots((basis, snapshots): (ReplayBasis, Snapshots)) -> Table {
    let mut table = basis.table("Snapshots of the arena", &HISTORY);
    let count = snapshots.count();
    let rows = LongRows::new(move |sink| {
        snapshots
            .try_each(|own| sink(row![own.round, own.role.name(), own.id, own.rating, own.games]))
    });
    table.set_rows(count, rows);
    table
}
