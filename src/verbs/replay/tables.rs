//! What the online systems' tables share: what they say of the replay, and the picture of a history.

use std::collections::BTreeMap;

use serde_json::json;

use crate::message::words::Named;
use crate::render::{Chart, Column, Table};
use crate::replay::Standings;

impl Standings {
    /// A table with no rows yet.
    pub(crate) fn table(&self, title: impl Into<String>, columns: &[Column]) -> Table {
        let mut constants = serde_json::Map::new();
        for (name, values) in &self.journal.settings {
            let value = if let [only] = values[..] { json!(only) } else { json!(values) };
            constants.insert(name.clone(), value);
        }
        let mut table = Table::new(title, columns);
        table.fact("system", json!(self.system.name()));
        table.fact("constants", constants.into());
        table.count_rows(&self.account.rows);
        table.add_notes(self.account.all_notes());
        table
    }
}

const MOST_LINES: usize = 200;
const MOST_POINTS: usize = 600;

/// An entrant's rating at one step of a history.
pub struct RatingAtStep<'a> {
    pub id: &'a str,
    pub role: Option<&'a str>,
    pub step: f64,
    pub rating: f64,
}

/// A line for each entrant, the highest rated first. The points must be in order of step.
pub fn chart<'a>(axis: &str, points: impl Iterator<Item = RatingAtStep<'a>>) -> Chart {
    let mut by_entrant: BTreeMap<_, Vec<(f64, f64)>> = BTreeMap::new();
    let mut end = 0.0;
    for point in points {
        by_entrant.entry((point.id, point.role)).or_default().push((point.step, point.rating));
        end = point.step;
    }
    let mut lines = Vec::new();
    for ((id, role), all) in by_entrant {
        let (last_step, last_rating) = all[all.len() - 1];
        let stride = all.len().div_ceil(MOST_POINTS);
        let mut points: Vec<_> = all.into_iter().step_by(stride).collect();
        points.extend([(last_step, last_rating), (end, last_rating)]);
        let label = role.map_or(id.to_owned(), |role| format!("{id} ({role})"));
        lines.push((last_rating, (label, points)));
    }
    lines.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let lines = lines.into_iter().take(MOST_LINES).map(|(_, line)| line);
    Chart::Lines { lines: lines.collect(), axis: axis.to_owned() }
}
