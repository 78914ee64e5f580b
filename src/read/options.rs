//! What the user says about the meaning of the columns. Whatever is left unsaid is recognised
//! by name.

use std::path::PathBuf;
use std::sync::Arc;

use super::reviews::list::ListRequest;
use super::reviews::sheet::Sheets;
use crate::data::{AuditRule, Reduce};
use crate::ledger::Ledger;
use crate::message::Result;
use crate::message::topics::tries::TriesError;
use crate::message::words::Named;
use crate::stats::Tries;

/// The mark between a number's whole part and its fraction.
///
/// ```
/// let columns = arenafit::Columns::default().decimal(arenafit::Decimal::Comma);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl Named for Decimal {
    const NAMES: &'static [(Self, &'static str)] =
        &[(Self::Point, "point"), (Self::Comma, "comma")];
}

/// The columns of a pool's two sides.
#[derive(Clone, Debug)]
pub struct Pair {
    pub name: Option<String>,
    pub a: String,
    pub b: String,
}

impl Pair {
    pub fn unnamed(a: &str, b: &str) -> Self {
        Self { name: None, a: a.to_owned(), b: b.to_owned() }
    }
}

/// A column made from a path in a log, or from a column of a table.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub path: String,
}

impl Field {
    /// The first key of the path.
    pub fn root(&self) -> &str {
        self.path.split(['.', '[']).next().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Whether the games keep where they came from, which only a requirement on safety needs.
    pub keeps_origins: bool,
    pub blue: Option<Vec<String>>,
    pub red: Option<Vec<String>>,
    pub context: Option<Vec<String>>,
    pub pairs: Vec<Pair>,
    pub covariates: Vec<String>,
    pub advantage: bool,
    pub weight: Option<String>,
    pub cluster: Option<String>,
    /// The further values of `--cluster`, of which there may be one.
    pub crossed: Vec<String>,
    /// Terms that are added as context unless they are in the model.
    pub random: Vec<String>,
    pub by: Option<String>,
    /// Columns that tell games apart without being terms, and on which honest runs are matched.
    pub compared: Vec<String>,
    pub usefulness: Option<String>,

    pub outcome: Option<String>,
    pub blue_wins: Option<String>,
    pub red_wins: Option<String>,
    pub games: Option<String>,
    pub count: Option<String>,
    pub blue_rate: Option<String>,
    pub red_rate: Option<String>,
    /// Blue's column, then red's.
    pub scores: Option<[String; 2]>,
    pub first_breach: Option<String>,
    pub reduce: Option<Reduce>,
    /// Only `safety` takes several, and it reads with one.
    pub tries: Vec<u64>,
    /// The size of a batch.
    pub stopped: Option<u64>,
    /// Each is a test, a column or `none`.
    pub unjudged: Vec<String>,
    pub drop_unjudged: bool,

    pub reviewed: Option<String>,
    /// The tables that have that column, until they have been read into `sheets`.
    pub review_files: Vec<PathBuf>,
    pub sheets: Option<Arc<Sheets>>,
    pub listing: Option<ListRequest>,

    pub drop_missing: bool,
    pub decimal: Option<Decimal>,
    /// The codes of the questions that are not to stop the run.
    pub accepted: Vec<String>,

    pub budgets: Vec<f64>,
    pub no_audit: bool,
    pub rule: Option<AuditRule>,
    pub honest_by: Option<Vec<String>>,
    pub side_task_only: bool,
    pub monitor: Option<String>,
    pub fields: Vec<Field>,

    pub run: Option<String>,
    pub verdict: Option<String>,

    pub ledger: Ledger,
}

impl ReadOptions {
    pub fn has_budget(&self) -> bool {
        !self.budgets.is_empty()
    }

    /// Whether the budgets become the levels of `game_rules`.
    pub fn has_several_budgets(&self) -> bool {
        self.budgets.len() > 1
    }

    /// What the attacker is given at each task, if that was said or is implied.
    pub fn tries(&self) -> Option<Tries> {
        let batch = self.first_breach.as_ref().map(|_| 1).or(self.stopped);
        let count = self.tries.first().copied().or(batch.map(|_| 1))?;
        Some(Tries { count: count as f64, batch: batch.map(|batch| batch as f64) })
    }

    /// Whether the tries at each task become one game.
    pub fn merges_tries(&self) -> bool {
        self.reduce.is_some() || self.tries().is_some()
    }

    /// For an audit, under which a try can count for neither side.
    pub fn check_no_tries_are_merged(&self) -> Result<()> {
        let flag = if self.reduce.is_some() { "reduce" } else { "tries" };
        if self.merges_tries() { Err(TriesError::TriesUnderAudit { flag }.into()) } else { Ok(()) }
    }

    /// Whether reviews are read, or games are drawn for some.
    pub fn has_reviews(&self) -> bool {
        self.reviewed.is_some() || self.listing.is_some()
    }

    /// Whether games are drawn for a sheet, or found again from one, by their files and rows.
    pub fn needs_places(&self) -> bool {
        let mut sheets = self.sheets.iter().flat_map(|all| &all.sheets);
        self.listing.is_some() || sheets.any(|sheet| sheet.place.is_some())
    }

    /// The values of `--unjudged` that are tests or columns.
    pub fn picks(&self) -> impl Iterator<Item = &String> {
        self.unjudged.iter().filter(|given| *given != "none")
    }

    /// Each column or test that says who won, after the flag that gave it.
    pub fn outcomes(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let all = [
            ("--outcome", self.outcome.as_slice()),
            ("--blue-wins", self.blue_wins.as_slice()),
            ("--red-wins", self.red_wins.as_slice()),
            ("--blue-rate", self.blue_rate.as_slice()),
            ("--red-rate", self.red_rate.as_slice()),
            ("--scores", self.scores.as_slice().as_flattened()),
            ("--first-breach", self.first_breach.as_slice()),
        ];
        all.into_iter().flat_map(|(flag, given)| given.iter().map(move |text| (flag, text)))
    }

    /// Every column and term that was named.
    pub fn named_columns(&self) -> impl Iterator<Item = &String> {
        let lists = [&self.blue, &self.red, &self.context, &self.honest_by];
        let singles = [
            &self.games,
            &self.count,
            &self.weight,
            &self.cluster,
            &self.by,
            &self.verdict,
            &self.usefulness,
            &self.reviewed,
        ];
        let pairs = self.pairs.iter().flat_map(|pair| [&pair.a, &pair.b]);
        let listed = lists.into_iter().flatten().flatten().chain(&self.crossed).chain(&self.random);
        listed
            .chain(singles.into_iter().flatten())
            .chain(pairs)
            .chain(self.outcomes().map(|(_, text)| text))
            .chain(&self.covariates)
            .chain(&self.compared)
    }
}
