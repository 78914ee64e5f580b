//! Each row's usefulness, merged by protocol, category, attacker and cluster.

use std::ops::Range;
use std::sync::Arc;

use super::options::ReadOptions;
use super::roles::{Roles, is_game_rules};
use super::row::{Parsed, Row};
use crate::data::{Layout, Merger, NO_TASK, Outcome, Side, Usefulness};
use crate::message::Result;
use crate::message::topics::rows::BadValue;
use crate::shape::header::Header;

const USUAL_COLUMN: &str = "main_task_success";

/// A task's score, from 0 to 1.
pub fn success(row: &mut Row, column: usize) -> Parsed<f64> {
    match row.key(column).trim_ascii() {
        b"C" => Ok(1.0),
        b"P" => Ok(0.5),
        b"I" => Ok(0.0),
        b"N" => Err(row.missing(column)),
        _ => row.share(column, &BadValue::NoTaskScore),
    }
}

/// The columns of the games' layout, in the order of [`Usefulness::runs`], and where red's stand
/// among them. An honest run has no part in those.
fn kept_columns(layout: &Layout, options: &ReadOptions) -> (Vec<usize>, Range<usize>) {
    let mut kept = Vec::new();
    let mut keep = |columns: Vec<usize>| {
        for column in columns {
            // Its levels are then the budgets, which no row names.
            let is_budget = options.has_several_budgets() && is_game_rules(&layout.columns[column]);
            if !is_budget && !kept.contains(&column) {
                kept.push(column);
            }
        }
        kept.len()
    };
    let start = keep([layout.columns_of(Side::Blue), layout.by_parts.clone()].concat());
    let red = start..keep(layout.columns_of(Side::Red));
    if options.usefulness.is_some() {
        keep((0..layout.columns.len()).filter(|&column| layout.by != Some(column)).collect());
    }
    (kept, red)
}

/// Where one table keeps what is needed.
#[derive(Clone)]
pub struct UsefulnessColumns {
    pub column: Option<usize>,
    pub name: Option<String>,
    levels: Vec<usize>,
    /// The places of red's among those.
    red_levels: Range<usize>,
    cluster: Vec<usize>,
    weight: Option<usize>,
    pub is_lenient: bool,
}

impl UsefulnessColumns {
    pub fn new(header: &Header, roles: &Roles, options: &ReadOptions) -> Result<Self> {
        let column = match &options.usefulness {
            Some(name) => Some(header.require(name)?),
            None => header.find(USUAL_COLUMN)?,
        };
        let (kept, red_levels) = kept_columns(&roles.layout, options);
        let levels = kept.into_iter().map(|column| roles.labels[column]);
        Ok(Self {
            column,
            name: column.map(|column| header.columns[column].clone()),
            levels: levels.collect(),
            red_levels,
            cluster: roles.cluster().to_vec(),
            weight: roles.weight,
            is_lenient: false,
        })
    }

    /// For a column that nobody named, in which a value that cannot be read is no error.
    pub fn lenient(self) -> Self {
        Self { is_lenient: true, ..self }
    }

    pub fn read(&self, row: &mut Row) -> Parsed<Option<f64>> {
        let Some(column) = self.column.filter(|&column| !row.key(column).is_empty()) else {
            return Ok(None);
        };
        match success(row, column) {
            Err(_) if row.is_blank(column) => Ok(None),
            // Whether it stands for "no" or for Inspect's "no answer", the task was not done.
            Err(_) if row.truth(column) == Some(false) => Ok(Some(0.0)),

            read => read.map(Some),
        }
    }
}

/// What one thread has gathered.
pub struct UsefulnessMerger {
    merger: Merger,
    layout: Layout,
    matchup_columns: usize,
    is_named: bool,
    column: Option<String>,
    unrecorded: [usize; 2],
    lone_runs: usize,
    /// The column, if a value in it could not be read.
    pub unreadable: Option<String>,
    /// The cluster columns that have turned out to be ids, whose values are not kept.
    pub ids: Vec<usize>,
}

impl UsefulnessMerger {
    pub fn new(roles: &Roles, options: &ReadOptions) -> Self {
        let games = &roles.layout;
        let (kept, red) = kept_columns(games, options);
        let columns = kept.into_iter().map(|column| games.columns[column].clone());
        let layout = Layout {
            columns: columns.chain([String::new()]).collect(),
            cluster: games.cluster.clone(),
            crossed: games.crossed.clone(),
            weight: games.weight.clone(),
            ..Layout::default()
        };
        let merger = Merger::new(&layout, roles.cluster().len());
        Self {
            merger,
            layout,
            matchup_columns: red.end,
            is_named: options.usefulness.is_some(),
            column: None,
            unrecorded: [0; 2],
            lone_runs: 0,
            unreadable: None,
            ids: Vec::new(),
        }
    }

    /// As [`Merger::regroup`], for games that are clustered as in this layout.
    pub fn regroup(&mut self, sources: &[usize], games: &Layout) {
        self.merger.regroup(sources);
        self.layout.cluster.clone_from(&games.cluster);
        self.layout.crossed.clone_from(&games.crossed);
    }

    fn set_name(&mut self, dictionary: usize, name: &str) {
        let level =
            self.merger.dictionaries[dictionary].number(name.as_bytes(), |_| name.to_owned());
        self.merger.set_level(dictionary, level.unwrap_or_default());
    }

    /// Whether the row has a value there.
    fn set_value(&mut self, dictionary: usize, row: &Row, place: usize) -> bool {
        let level =
            self.merger.dictionaries[dictionary].number(row.key(place), |_| row.text(place));
        self.merger.set_level(dictionary, level.unwrap_or_default());
        level.is_some()
    }

    /// Adds a row that stands for so many `copies`.
    pub fn add(
        &mut self,
        measure: &UsefulnessColumns,
        row: &mut Row,
        value: Option<f64>,
        is_honest: bool,
        copies: f64,
    ) -> Parsed<()> {
        self.merger.widen(measure.cluster.len());
        if self.column.is_none() {
            self.column.clone_from(&measure.name);
        }
        for (dictionary, &place) in measure.levels.iter().enumerate() {
            let has_no_part = is_honest && measure.red_levels.contains(&dictionary);
            if has_no_part || !self.set_value(dictionary, row, place) {
                self.set_name(dictionary, Usefulness::ANY);
            }
        }
        self.set_name(measure.levels.len(), if is_honest { Usefulness::HONEST } else { "attack" });
        for (number, &place) in measure.cluster.iter().enumerate() {
            let dictionary = measure.levels.len() + 1 + number;
            if self.ids.contains(&number) || (!is_honest && row.spelling(place).is_empty()) {
                self.set_name(dictionary, NO_TASK);
            } else if !self.set_value(dictionary, row, place) {
                // An honest run in no cluster is a cluster of its own.
                self.lone_runs += usize::from(value.is_some());
                self.set_name(dictionary, &format!("{}{}", Usefulness::ANY, self.lone_runs));
            }
        }
        if let Some(column) = measure.weight {
            self.merger.set_weight(row.number(column)?);
        }
        self.unrecorded[usize::from(!is_honest)] += usize::from(value.is_none());
        let count = if value.is_some() { copies } else { 0.0 };
        self.merger.add(Outcome { share: value.unwrap_or_default(), count });
        Ok(())
    }

    pub fn finish(parts: Vec<Self>) -> Option<Arc<Usefulness>> {
        let Self { ref layout, matchup_columns, is_named, .. } = *parts.first()?;
        let layout = layout.clone();
        let column = parts.iter().find_map(|part| part.column.clone());
        let unrecorded = [0, 1].map(|kind| parts.iter().map(|part| part.unrecorded[kind]).sum());
        let runs = Merger::finish(parts.into_iter().map(|part| part.merger).collect(), layout);
        Some(Arc::new(Usefulness { column, runs, matchup_columns, is_named, unrecorded }))
    }
}
