//! `power`: how many tasks and games a question needs.

use serde::Deserialize;
use serde_json::json;

use super::analysis::FitInUse;
use super::define::FitVerb;
use crate::message::topics::options::OptionError;
use crate::message::words::{amount, count, grouped, percent};
use crate::message::{Flag, Note, Result};
use crate::options::syntax::{EloOrPoints, joined};
use crate::plan::{Need, Needs, Power, Size};
use crate::render::{Block, KeyedCell, Paragraph, Shown, Table, columns};

/// Forecast from a pilot how many tasks and games a question needs
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit power arena.csv --term protocol --half-width 2%")]
pub struct PowerOptions {
    /// The half-width to reach, in Elo or with % in points of safety
    #[arg(long, value_name = "SIZE")]
    half_width: Option<EloOrPoints>,
    /// The true difference to find: in Elo for contrasts, or with % in points of safety for compare
    #[arg(long, value_name = "SIZE", conflicts_with = "half_width")]
    gap: Option<EloOrPoints>,
    /// The chance of finding that gap [default: 0.8]
    #[arg(long, value_name = "SHARE")]
    power: Option<f64>,
    /// The terms to ask about [default: the players]
    #[arg(long, value_name = "TERMS")]
    term: Vec<String>,
    /// Ask about each level's difference from this one
    #[arg(long, value_name = "LEVEL")]
    against: Option<String>,
    /// Give it twice, to ask about one difference
    #[arg(long, value_name = "LEVEL")]
    between: Vec<String>,
}

impl PowerOptions {
    fn question(&self) -> Result<Power> {
        let size = match (self.half_width, self.gap) {
            (Some(size), None) => Power::half_width(size.0),
            (None, Some(size)) => Power::gap(size.0, self.power.unwrap_or(0.8)),
            _ => return Err(OptionError::NoSize.into()),
        };
        let (against, between) = (self.against.clone(), self.between.clone());
        Ok(Power { term: joined(&self.term), against, between, ..size })
    }
}

impl FitVerb for PowerOptions {
    const TAKES_BY: bool = true;
    const HAS_PICTURE: bool = false;

    fn check(&self) -> Result<()> {
        self.question()?.check()
    }

    fn answer(&self, used: &FitInUse) -> Result<Table> {
        let intervals = used.intervals_on_demand()?.metric(used.metric()?);
        let needs = intervals.power(&self.question()?, used.difference_scale())?;
        let mut table = table(&needs, used.is_of_a_category());
        if self.power.is_some() && self.gap.is_none() {
            table.add_notes([Note::unused_option(Flag::Named("power"))]);
        }
        Ok(table)
    }
}

impl Needs {
    /// The rows, with what would help.
    pub fn table(&self) -> Table {
        table(self, false)
    }
}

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
fn table(needs: &Needs, has_categories: bool) -> Table {
    let columns = &COLUMNS[..COLUMNS.len() - usize::from(!has_categories)];
    let mut table = Table::of_subject(&subject(needs), &needs.basis, columns);
    if let Size::Safety(_) = needs.question.size {
        table.show_as(needs.basis.fit.metric);
    }
    table.fact("pilot_tasks", json!(needs.tasks));
    table.rows = needs.rows.iter().map(|need| values(need)[..columns.len()].to_vec()).collect();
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
