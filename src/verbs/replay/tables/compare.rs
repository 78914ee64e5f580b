//! Online ratings beside their range over reshuffled orders and the order-free fit.

use crate::message::words::{Named, count};
use crate::online::system::System;
use crate::render::{
    Block, Chart, Column, KeyedCell, Mark, Measure, Panel, Shown, Table, columns, row,
};
use crate::replay::compare::{Compared, OrderComparison};

const ROLE: Column = Column::text("role");

columns! {
    const COLUMNS;
    fn values(row: &Compared) {
        text "id" = row.online.id,
        number "rating" = row.online.rating,
        integer "games" = row.online.games,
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

impl Compared<'_> {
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

    fn shown(&self) -> Vec<KeyedCell<'static>> {
        let remark = if self.status() == "ok" { "" } else { self.status() };
        vec![
            ("id", "", Shown::text(self.online.id)),
            ("rating", "online", Shown::number(self.online.rating, 0)),
            ("games", "games", Shown::count(self.online.games as f64)),
            ("shuffled", "95% of orders", Shown::range(self.range(), 0)),
            ("fitted", "fitted", Shown::number(self.estimate(), 0)),
            ("interval", "95% interval", Shown::range(self.limits(), 0)),
            ("status", "status", Shown::text(remark)),
            ("group", "group", Shown::text(self.group())),
        ]
    }

    fn mark(&self) -> Mark {
        Mark {
            label: self.online.id.to_owned(),
            estimate: self.online.rating,
            intervals: vec![self.range(), self.limits()],
            caption: format!("online {:.0}", self.online.rating),
        }
    }
}

impl OrderComparison<'_> {
    pub fn table(&self) -> Table {
        let title = format!(
            "Online Elo of the {} system, beside {} and the order-free fit",
            self.basis.system.name(),
            count(self.shuffles, "reshuffle")
        );
        let role = (self.basis.system == System::Arena).then_some(ROLE);
        let columns: Vec<Column> = role.into_iter().chain(COLUMNS.iter().copied()).collect();
        let mut table = self.basis.table(title, &columns);
        for compared in &self.rows {
            let role = compared.online.role.map(|role| row![role.name()]);
            table.rows.push([role.unwrap_or_default(), values(compared)].concat());
        }
        let mut panels = Vec::new();
        for pool in self.rows.chunk_by(|a, b| a.online.role == b.online.role) {
            let title = format!("{}s", pool[0].online.role.map_or("entrant", Named::name));
            table.blocks.push(Block::of_keyed_cells(&title, pool.iter().map(Compared::shown)));
            let marks = pool.iter().map(Compared::mark).collect();
            panels.push(Panel { title, reference: None, marks });
        }
        let legend = "An online rating outside its range owes much to the order of play. \
                      The range shows only that; the fitted interval shows what the games leave unknown.";
        table.legend.push(legend.into());
        table.chart_key.push("Dots are the online ratings. Lines are their range over 95% of orders, and the fit's 95% interval.".into());
        table.chart = Some(Chart::Intervals {
            panels,
            measure: Measure::Elo,
            series: vec!["reshuffled".to_owned(), "fitted".to_owned()],
        });
        table
    }
}
