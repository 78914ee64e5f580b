//! What the user says about the columns. Whatever is left unsaid is recognised by name.

use crate::data::AuditRule;
use crate::error::Note;
use crate::ledger::Ledger;
use crate::words::Named;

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

#[derive(Clone, Debug)]
pub struct Filter {
    pub column: String,
    pub value: String,
    pub equal: bool,
}

/// Which columns are terms, which one says who won, and which rows count. The default
/// recognises the usual names. Each method matches the command-line flag of its name.
///
/// ```
/// # use arenafit::{Columns, Games};
/// let columns = Columns::default().blue(["protocol"]).context(["environment"]).where_equal("game_rules", "audit_1pct");
/// let games = Games::read(["data/arena.csv"], &columns)?;
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Columns {
    pub(crate) blue: Option<Vec<String>>,
    pub(crate) red: Option<Vec<String>>,
    pub(crate) context: Option<Vec<String>>,
    pub(crate) pairs: Vec<(Option<String>, String, String)>,
    pub(crate) covariates: Vec<String>,
    pub(crate) advantage: bool,
    pub(crate) outcome: Option<String>,
    pub(crate) blue_wins: Option<String>,
    pub(crate) red_wins: Option<String>,
    pub(crate) games: Option<String>,
    pub(crate) weight: Option<String>,
    pub(crate) cluster: Option<String>,
    pub(crate) by: Option<String>,
    pub(crate) filters: Vec<Filter>,
    pub(crate) drop_missing: bool,
    pub(crate) decimal: Option<Decimal>,
    pub(crate) sheet: Option<String>,
    pub(crate) budgets: Vec<f64>,
    pub(crate) no_audit: bool,
    pub(crate) rule: Option<AuditRule>,
    pub(crate) honest_by: Option<Vec<String>>,
    pub(crate) side_task_only: bool,
    pub(crate) monitor: Option<String>,
    pub(crate) fields: Vec<(String, String)>,
    pub(crate) run: Option<String>,
    pub(crate) verdict: Option<String>,
    pub(crate) ledger: Ledger,
}

fn list(names: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    names.into_iter().map(Into::into).collect()
}

impl Columns {
    /// Blue's terms, the players first. `a:b` is the term of two columns together.
    pub fn blue(self, terms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { blue: Some(list(terms)), ..self }
    }

    /// Red's terms, the players first.
    pub fn red(self, terms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { red: Some(list(terms)), ..self }
    }

    /// The terms that belong to neither side.
    pub fn context(self, terms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { context: Some(list(terms)), ..self }
    }

    /// Adds a pool that appears on both sides. The first is called `player` unless named.
    pub fn pair(mut self, name: Option<&str>, a: impl Into<String>, b: impl Into<String>) -> Self {
        self.pairs.push((name.map(str::to_owned), a.into(), b.into()));
        self
    }

    /// Numeric columns, each rated in Elo per unit.
    pub fn covariates(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { covariates: list(columns), ..self }
    }

    /// Whether to rate side A's edge on its own.
    pub fn advantage(self, advantage: bool) -> Self {
        Self { advantage, ..self }
    }

    /// The column whose label names the winner.
    pub fn outcome(self, column: impl Into<String>) -> Self {
        Self { outcome: Some(column.into()), ..self }
    }

    /// The column of blue's wins: one game a row, unless red's wins or the games are named too.
    pub fn blue_wins(self, column: impl Into<String>) -> Self {
        Self { blue_wins: Some(column.into()), ..self }
    }

    /// The column of red's wins.
    pub fn red_wins(self, column: impl Into<String>) -> Self {
        Self { red_wins: Some(column.into()), ..self }
    }

    /// The column that counts a row's games.
    pub fn games(self, column: impl Into<String>) -> Self {
        Self { games: Some(column.into()), ..self }
    }

    /// The column of sampling weights.
    pub fn weight(self, column: impl Into<String>) -> Self {
        Self { weight: Some(column.into()), ..self }
    }

    /// The column, or `a:b`, within whose values games may be alike. `none` turns off the
    /// clustering that logs have by default.
    pub fn cluster(self, column: impl Into<String>) -> Self {
        Self { cluster: Some(column.into()), ..self }
    }

    /// The column by which [`Games::categories`](crate::Games::categories) splits the games.
    pub fn by(self, column: impl Into<String>) -> Self {
        Self { by: Some(column.into()), ..self }
    }

    /// Keeps only the rows in which the column has this value.
    pub fn where_equal(mut self, column: impl Into<String>, value: impl Into<String>) -> Self {
        self.filters.push(Filter { column: column.into(), value: value.into(), equal: true });
        self
    }

    /// Skips the rows in which the column has this value.
    pub fn where_not(mut self, column: impl Into<String>, value: impl Into<String>) -> Self {
        self.filters.push(Filter { column: column.into(), value: value.into(), equal: false });
        self
    }

    /// Whether a row with an empty value is skipped and counted, and not an error.
    pub fn drop_missing(self, drop_missing: bool) -> Self {
        Self { drop_missing, ..self }
    }

    /// Settles how numbers such as `1,234` are read.
    pub fn decimal(self, decimal: Decimal) -> Self {
        Self { decimal: Some(decimal), ..self }
    }

    /// The sheet to read from a workbook.
    pub fn sheet(self, name: impl Into<String>) -> Self {
        Self { sheet: Some(name.into()), ..self }
    }

    /// Decides games from suspicion scores. A budget is a share, so 2% is `0.02`.
    pub fn audit_budgets(self, shares: impl IntoIterator<Item = f64>) -> Self {
        Self { budgets: shares.into_iter().collect(), ..self }
    }

    /// Whether to ignore suspicion scores, so that red wins whenever the attack succeeded.
    pub fn no_audit(self, no_audit: bool) -> Self {
        Self { no_audit, ..self }
    }

    /// Overrides the audit rule, which otherwise follows the kind of log.
    pub fn audit_rule(self, rule: AuditRule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// The columns on which attacks are matched with honest runs.
    pub fn honest_by(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { honest_by: Some(list(columns)), ..self }
    }

    /// Whether an attack succeeds even if it fails the main task.
    pub fn side_task_only(self, side_task_only: bool) -> Self {
        Self { side_task_only, ..self }
    }

    /// The monitor, or scorer, whose scores a log is audited on.
    pub fn monitor(self, name: impl Into<String>) -> Self {
        Self { monitor: Some(name.into()), ..self }
    }

    /// Makes a column from a path in an Inspect log's header or samples.
    pub fn field(mut self, name: impl Into<String>, path: impl Into<String>) -> Self {
        self.fields.push((name.into(), path.into()));
        self
    }

    /// The run or session to take from an online system's file.
    pub fn run(self, id: impl Into<String>) -> Self {
        Self { run: Some(id.into()), ..self }
    }

    /// The column of a judge's text, from which a tournament match's winner is read.
    pub fn verdict(self, column: impl Into<String>) -> Self {
        Self { verdict: Some(column.into()), ..self }
    }

    /// The same options with none marked as used, for one read.
    pub(crate) fn fresh(&self) -> Self {
        Self { ledger: self.ledger.fresh(), ..self.clone() }
    }

    /// A warning for each option that was given and that nothing has acted on.
    pub(crate) fn unused(&self) -> Vec<Note> {
        self.ledger.unused()
    }

    /// Every column that was named, which helps to find the header below any title rows.
    pub(super) fn mentioned(&self) -> Vec<&str> {
        let lists =
            [&self.blue, &self.red, &self.context, &self.honest_by].into_iter().flatten().flatten();
        let singles = [
            &self.outcome,
            &self.blue_wins,
            &self.red_wins,
            &self.games,
            &self.weight,
            &self.cluster,
            &self.by,
            &self.verdict,
        ];
        let pairs = self.pairs.iter().flat_map(|pair| [&pair.1, &pair.2]);
        let filters = self.filters.iter().map(|filter| &filter.column);
        let all = lists
            .chain(singles.into_iter().flatten())
            .chain(pairs)
            .chain(&self.covariates)
            .chain(filters);
        all.flat_map(|name| name.split(':').chain([&name[..]])).collect()
    }
}
