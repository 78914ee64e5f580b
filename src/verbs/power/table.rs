//! The tasks and games that a question needs.

use serde_json::json;

use crate::message::words::{amount, count, grouped, percent};
use crate::plan::{Need, Needs, Size};
use crate::render::{Block, KeyedCell, Paragraph, Shown, Table, columns};

columns! {
    const COLUMNS;
    fn values(need: &Need) {
        text "term" = need.term,
        text "level" = need.level,
        text "versus" = need.versus,
        number "se" = need.se,
        integer "repeats" = need.repeats,
        number "tasks_needed" = need.tasks_needed,
        number "games_needed" = need.games_needed,
        number "floor_se" = need.floor_se,
        text "group" = "",
    }
}

/// What helps, from the rows for 1, 2 and 4 times the repeats.
fn advice(rows: &[Need]) -> &'static str {
    let left = rows[0].floor_se.zip(rows[0].se).filter(|_| rows[0].tasks_needed.is_some());
    match left.map(|(floor, se)| (floor / se).powi(2)) {
        Some(0.5..) => "more tasks",
        Some(_) => "tasks or repeats",
        None => "",
    }
}

fn shown(rows: &[Need]) -> Vec<KeyedCell<'static>> {
    let first = &rows[0];
    let floor = first.floor_se.filter(|_| first.tasks_needed.is_some());
    vec![
        ("level", "", Shown::text(&first.level)),
        ("versus", "versus", Shown::text(first.versus.clone().unwrap_or_default())),
        ("se", "se now", Shown::number(first.se, 1)),
        ("games_needed", "games", Shown::count(first.games_needed)),
        ("tasks_needed", "tasks", Shown::count(first.tasks_needed)),
        ("at_2x", "at 2x repeats", Shown::count(rows[1].tasks_needed)),
        ("at_4x", "at 4x", Shown::count(rows[2].tasks_needed)),
        ("floor_se", "floor", Shown::number(floor, 1)),
        ("advice", "what helps", Shown::text(advice(rows))),
    ]
}

fn subject(needs: &Needs) -> String {
    let size = match needs.question.size {
        Size::Elo(elo) => format!("{} Elo", grouped(elo)),
        Size::Safety(share) => {
            format!("{} of {}", amount(100.0 * share, "point"), needs.basis.fit.metric.name())
        }
    };
    let finder = if needs.is_for_compare { " for compare" } else { "" };
    match needs.question.power {
        Some(power) => {
            format!("What it takes{finder} to find a gap of {size} {} of the time,", percent(power))
        }
        None => format!("What it takes for a half-width of {size},"),
    }
}

/// Only a result with categories has the column `group`.
pub fn table(needs: &Needs, has_categories: bool) -> Table {
    let columns = &COLUMNS[..COLUMNS.len() - usize::from(!has_categories)];
    let mut table = Table::of_subject(&subject(needs), &needs.basis, columns);
    if let Size::Safety(_) = needs.question.size {
        table.show_as(needs.basis.fit.metric);
    }
    table.fact("pilot_tasks", json!(needs.tasks));
    for need in &needs.rows {
        let mut values = values(need);
        values.truncate(columns.len());
        table.rows.push(values);
    }
    for rows in needs.rows.chunk_by(|a, b| a.term == b.term) {
        table.blocks.push(Block::of_keyed_cells(&rows[0].term, rows.chunks(3).map(shown)));
    }
    let mut legend = "The counts are totals over the whole table. They include the pilot, and keep its mix of matchups.".to_owned();
    if let Some(tasks) = needs.tasks.filter(|_| !has_categories) {
        legend += &format!(" The pilot has {}.", count(tasks, "task"));
    }
    let floor =
        "Floor is the error in Elo that no number of repeats on the pilot's tasks would remove.";
    table.legend = vec![legend.into(), Paragraph::footnote("floor_se", floor)];
    table
}
