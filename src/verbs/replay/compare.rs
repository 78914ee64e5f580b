//! Online ratings beside their range over reshuffled orders and the order-free fit.

use crate::message::Result;
use crate::message::words::{Named, count};
use crate::online::system::System;
use crate::render::{Block, Chart, KeyedCell, Mark, Measure, Panel, Shown, Table, columns};
use crate::replay::Standings;
use crate::replay::compare::Compared;

columns! {
    const COLUMNS;
    fn values(id: &str, row: &Compared) {
        text "role" = row.player.role.name(),
        text "id" = id,
        number "rating" = row.rating,
        integer "games" = row.games,
        number "shuffled_min" = row.shuffled.min,
        number "shuffled_lower" = row.shuffled.lower,
        number "shuffled_upper" = row.shuffled.upper,
        number "shuffled_max" = row.shuffled.max,
        number "fitted" = row.estimate(),
        number "fitted_lower" = row.limits().map(|(lower, _)| lower),
        number "fitted_upper" = row.limits().map(|(_, upper)| upper),
        text "status" = row.status(),
        text "group" = row.group(),
    }
}

impl Compared {
    fn estimate(&self) -> Option<f64> {
        self.fitted.as_ref()?.elo
    }

    fn limits(&self) -> Option<(f64, f64)> {
        let fitted = self.fitted.as_ref()?;
        fitted.lower.zip(fitted.upper)
    }

    fn range(&self) -> Option<(f64, f64)> {
        Some((self.shuffled.lower, self.shuffled.upper))
    }

    fn status(&self) -> &str {
        self.fitted.as_ref().map_or("unrated", |fitted| fitted.status())
    }

    fn group(&self) -> &str {
        self.fitted.as_ref().map_or("", |fitted| &fitted.group)
    }

    fn shown(&self, id: &str) -> Vec<KeyedCell<'static>> {
        let remark = if self.status() == "ok" { "" } else { self.status() };
        vec![
            ("id", "", Shown::text(id)),
            ("rating", "online", Shown::number(self.rating, 0)),
            ("games", "games", Shown::count(self.games as f64)),
            ("shuffled", "95% of orders", Shown::range(self.range(), 0)),
            ("fitted", "fitted", Shown::number(self.estimate(), 0)),
            ("interval", "95% interval", Shown::range(self.limits(), 0)),
            ("status", "status", Shown::text(remark)),
            ("group", "group", Shown::text(self.group())),
        ]
    }

    fn mark(&self, id: &str) -> Mark {
        Mark {
            label: id.to_owned(),
            estimate: self.rating,
            intervals: vec![self.range(), self.limits()],
            caption: format!("online {:.0}", self.rating),
        }
    }
}

impl Standings {
    /// Each online rating, its range when the same games are replayed in `shuffles` random
    /// orders, and the rating that a fit gives, which no order changes.
    pub fn compare(&self, shuffles: usize, seed: u64) -> Result<Table> {
        let (rows, notes) = self.compared(shuffles, seed)?;
        let title = format!(
            "Online Elo of the {} system, beside {} and the order-free fit",
            self.system.name(),
            count(shuffles, "reshuffle")
        );
        // Only the arena has the column of roles.
        let first = usize::from(self.system != System::Arena);
        let mut table = self.table(title, &COLUMNS[first..]);
        table.add_notes(notes);
        let id = |row: &Compared| self.name(row.player.name);
        table.rows = rows.iter().map(|row| values(id(row), row).split_off(first)).collect();
        let mut panels = Vec::new();
        for pool in rows.chunk_by(|a, b| a.player.role == b.player.role) {
            let role =
                if self.system == System::Arena { pool[0].player.role.name() } else { "entrant" };
            let title = format!("{role}s");
            let cells = pool.iter().map(|row| row.shown(id(row)));
            table.blocks.push(Block::of_keyed_cells(&title, cells));
            let marks = pool.iter().map(|row| row.mark(id(row))).collect();
            panels.push(Panel { title, reference: None, marks });
        }
        let legend = "An online rating outside its range owes much to the order of play. \
                      The range shows only that; the fitted interval shows what the games leave unknown.";
        table.legend.push(legend.into());
        table.chart_key.push("Dots are the online ratings. Lines are their range over 95% of orders, and the fit's 95% interval.".into());
        let series = vec!["reshuffled".to_owned(), "fitted".to_owned()];
        table.chart = Some(Chart::Intervals { panels, measure: Measure::Elo, series });
        Ok(table)
    }
}
