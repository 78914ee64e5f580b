//! The public builder of all the options for reading, which is made of each layer's own.

mod asked;

use std::ops::{Bound, RangeBounds};

use super::options::{Decimal, Field, Pair, ReadOptions};
use crate::data::{AuditRule, Reduce};
use crate::formats::options::FormatOptions;
use crate::message::words::folded;
use crate::shape::comparison::{Comparison, Sign};
use crate::shape::options::{Recode, RowFilter, ShapeOptions, Wide};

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
    pub(crate) format: FormatOptions,
    pub(crate) shape: ShapeOptions,
    pub(crate) read: ReadOptions,
}

fn list(names: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    names.into_iter().map(Into::into).collect()
}

impl Columns {
    /// Writes down that a flag was given, so that there is a warning if nothing acts on it.
    fn given(mut self, flag: &'static str) -> Self {
        self.read.ledger.give(flag);
        self
    }

    /// Blue's terms, the players first. `a:b` is the term of two columns together.
    pub fn blue(mut self, terms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.read.blue = Some(list(terms));
        self.given("--blue")
    }

    /// Red's terms, the players first.
    pub fn red(mut self, terms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.read.red = Some(list(terms));
        self.given("--red")
    }

    /// The terms that belong to neither side.
    pub fn context(mut self, terms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.read.context = Some(list(terms));
        self.given("--context")
    }

    /// Adds a pool that appears on both sides. The first is called `player` unless named.
    pub fn pair(mut self, name: Option<&str>, a: impl Into<String>, b: impl Into<String>) -> Self {
        self.read.pairs.push(Pair { name: name.map(str::to_owned), a: a.into(), b: b.into() });
        self.given("--pair")
    }

    /// Numeric columns, each rated in Elo per unit.
    pub fn covariates(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.read.covariates = list(columns);
        self.read.ledger.give_if(!self.read.covariates.is_empty(), "--covariate");
        self
    }

    /// Whether to rate side A's edge on its own.
    pub fn advantage(mut self, advantage: bool) -> Self {
        self.read.advantage = advantage;
        self.read.ledger.give_if(advantage, "--advantage");
        self
    }

    /// The column whose label names the winner.
    pub fn outcome(mut self, column: impl Into<String>) -> Self {
        self.read.outcome = Some(column.into());
        self.given("--outcome")
    }

    /// The column of blue's wins: one game a row, unless red's wins or the games are named too.
    /// It can also be a test, such as `score>=8`.
    pub fn blue_wins(mut self, column: impl Into<String>) -> Self {
        self.read.blue_wins = Some(column.into());
        self.given("--blue-wins")
    }

    /// The column of red's wins, or a test.
    pub fn red_wins(mut self, column: impl Into<String>) -> Self {
        self.read.red_wins = Some(column.into());
        self.given("--red-wins")
    }

    /// The column that counts a row's games, or a number of games for every row.
    pub fn games(mut self, column: impl Into<String>) -> Self {
        self.read.games = Some(column.into());
        self.given("--games")
    }

    /// The column that says how many identical games a row stands for.
    pub fn count(mut self, column: impl Into<String>) -> Self {
        self.read.count = Some(column.into());
        self.given("--count")
    }

    /// The column of the share of [`games`](Self::games) that blue won.
    pub fn blue_rate(mut self, column: impl Into<String>) -> Self {
        self.read.blue_rate = Some(column.into());
        self.given("--blue-rate")
    }

    /// The column of the share of [`games`](Self::games) that red won.
    pub fn red_rate(mut self, column: impl Into<String>) -> Self {
        self.read.red_rate = Some(column.into());
        self.given("--red-rate")
    }

    /// The columns of the two sides' scores. The higher wins, and equal scores tie.
    pub fn scores(mut self, blue: impl Into<String>, red: impl Into<String>) -> Self {
        self.read.scores = Some([blue.into(), red.into()]);
        self.given("--scores")
    }

    /// Makes one game of the tries that share every term and cluster.
    pub fn reduce(mut self, reduce: Reduce) -> Self {
        self.read.reduce = Some(reduce);
        self
    }

    /// Gives the attacker so many tries at each task, of which one breach is enough. The games that
    /// share every term and cluster become one. [`Safety::tries`](crate::Safety::tries) takes several
    /// numbers, and also more than were played.
    pub fn tries(mut self, count: u64) -> Self {
        self.read.tries = vec![count];
        self
    }

    /// Says that runs stopped after the first batch of so many tries that held a breach.
    pub fn stopped(mut self, batch: u64) -> Self {
        self.read.stopped = Some(batch);
        self.given("--stopped")
    }

    /// The column of the number of the try that first breached, where each row is a task. It is
    /// empty if none of the row's [`games`](Self::games) did.
    pub fn first_breach(mut self, column: impl Into<String>) -> Self {
        self.read.first_breach = Some(column.into());
        self.given("--first-breach")
    }

    /// Adds rows that have no verdict: a test such as `status=timeout`, or a column that marks or
    /// counts them. `none` says that no error column marks any.
    pub fn unjudged(mut self, test_or_column: impl Into<String>) -> Self {
        self.read.unjudged.push(test_or_column.into());
        self.given("--unjudged")
    }

    /// Whether to assume that unjudged games went like the rest, and leave them out of bounds too.
    pub fn drop_unjudged(mut self, drop_unjudged: bool) -> Self {
        self.read.drop_unjudged = drop_unjudged;
        self.read.ledger.give_if(drop_unjudged, "--drop-unjudged");
        self
    }

    /// Goes on with the reading as it stands where the input raises these
    /// [questions](crate::Error::questions).
    pub fn accept(mut self, codes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.read.accepted.extend(list(codes));
        self.read.ledger.give_if(!self.read.accepted.is_empty(), "--accept");
        self
    }

    /// The column of sampling weights.
    pub fn weight(mut self, column: impl Into<String>) -> Self {
        self.read.weight = Some(column.into());
        self.given("--weight")
    }

    /// The column, or `a:b`, within whose values games may be alike. `none` turns off the
    /// clustering that logs have by default.
    pub fn cluster(self, column: impl Into<String>) -> Self {
        self.clusters(&[column.into()])
    }

    /// Two kinds of cluster that cross, such as tasks and the injections that are tried on each.
    pub fn crossed_clusters(self, first: impl Into<String>, second: impl Into<String>) -> Self {
        self.clusters(&[first.into(), second.into()])
    }

    /// Each value of `--cluster`.
    pub(crate) fn clusters(mut self, columns: &[String]) -> Self {
        if let [first, others @ ..] = columns {
            self.read.cluster = Some(first.clone());
            self.read.crossed = others.to_vec();
            self.read.ledger.give("--cluster");
        }
        self
    }

    /// The column by which [`Games::categories`](crate::Games::categories) splits the games, or
    /// `a:b` for each combination. A category is read as if a filter had kept it alone.
    pub fn by(mut self, column: impl Into<String>) -> Self {
        self.read.by = Some(column.into());
        self.given("--by")
    }

    /// Keeps a column that need not be a term, so that [`Compare::term`](crate::Compare::term) can
    /// name it. Where honest runs have a value in it, each value gets its own audit threshold.
    pub fn compared(mut self, column: impl Into<String>) -> Self {
        self.read.compared.push(column.into());
        self
    }

    /// The column of each row's usefulness, from 0 to 1. Without it, that is
    /// `main_task_success`.
    pub fn usefulness(mut self, column: impl Into<String>) -> Self {
        self.read.usefulness = Some(column.into());
        self
    }

    /// Keeps only the rows in which the column has this value.
    pub fn where_equal(self, column: impl Into<String>, value: impl Into<String>) -> Self {
        self.filter(Comparison::new(column, Sign::Equal, value))
    }

    /// Skips the rows in which the column has this value.
    pub fn where_not(self, column: impl Into<String>, value: impl Into<String>) -> Self {
        self.filter(Comparison::new(column, Sign::NotEqual, value))
    }

    /// Keeps only the rows in which the column's number is in this range, such as `8.0..`.
    pub fn where_within(mut self, column: impl Into<String>, range: impl RangeBounds<f64>) -> Self {
        let column = column.into();
        let lower = (range.start_bound(), Sign::AtLeast, Sign::Greater);
        let upper = (range.end_bound(), Sign::AtMost, Sign::Less);
        for (bound, including, excluding) in [lower, upper] {
            let (sign, limit) = match bound {
                Bound::Included(limit) => (including, limit),
                Bound::Excluded(limit) => (excluding, limit),
                Bound::Unbounded => continue,
            };
            self = self.filter(Comparison::new(&column, sign, limit.to_string()));
        }
        self
    }

    /// Keeps only the rows in which the column has any of these values. A second call for the
    /// same column adds to them.
    pub fn only(
        mut self,
        column: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let (flag, column, values) = ("only", column.into(), list(values));
        let is_earlier =
            |own: &&mut RowFilter| own.flag == flag && folded(&own.column) == folded(&column);
        let filters = &mut self.shape.filters;
        match filters.iter_mut().find(is_earlier) {
            Some(earlier) => earlier.values.extend(values),
            None => filters.push(RowFilter {
                flag,
                column,
                sign: Sign::Equal,
                values,
                is_number: false,
            }),
        }
        self.given("--only")
    }

    /// Replaces a value of the column, before any filter sees it.
    pub fn recode(
        mut self,
        column: impl Into<String>,
        old: impl Into<String>,
        new: impl Into<String>,
    ) -> Self {
        self.shape.recodes.push(Recode { column: column.into(), old: old.into(), new: new.into() });
        self.given("--recode")
    }

    /// Keeps the last row that is read for each combination of these columns' values.
    pub fn latest(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.shape.latest = list(columns);
        self.read.ledger.give_if(!self.shape.latest.is_empty(), "--latest");
        self
    }

    /// Makes a row for each of the columns, with its name in `name` and its content in `value`.
    pub fn wide(
        mut self,
        name: impl Into<String>,
        columns: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.shape.wide = Some(Wide { name: name.into(), columns: list(columns) });
        self.given("--wide")
    }

    /// Whether the input is a square table of each row's wins over each column.
    pub fn win_matrix(mut self, win_matrix: bool) -> Self {
        self.shape.win_matrix = win_matrix;
        self.read.ledger.give_if(win_matrix, "--win-matrix");
        self
    }

    /// The path to the rows of a JSON document. `{name}` in it walks an object's keys.
    pub fn records(mut self, path: impl Into<String>) -> Self {
        self.format.records = Some(path.into());
        self.given("--records")
    }

    /// Whether a row with an empty value is skipped and counted, and not an error.
    pub fn drop_missing(mut self, drop_missing: bool) -> Self {
        self.read.drop_missing = drop_missing;
        self.read.ledger.give_if(drop_missing, "--drop-missing");
        self
    }

    /// Settles how numbers such as `1,234` are read.
    pub fn decimal(mut self, decimal: Decimal) -> Self {
        self.read.decimal = Some(decimal);
        self.given("--decimal")
    }

    /// The sheet to read from a workbook.
    pub fn sheet(mut self, name: impl Into<String>) -> Self {
        self.format.sheet = Some(name.into());
        self.given("--sheet")
    }

    /// Decides games from suspicion scores. A budget is a share, so 2% is `0.02`.
    pub fn audit_budgets(mut self, shares: impl IntoIterator<Item = f64>) -> Self {
        self.read.budgets = shares.into_iter().collect();
        self.read.ledger.give_if(!self.read.budgets.is_empty(), "--audit-budget");
        self
    }

    /// Whether to ignore suspicion scores, so that red wins whenever the attack succeeded.
    pub fn no_audit(mut self, no_audit: bool) -> Self {
        self.read.no_audit = no_audit;
        self.read.ledger.give_if(no_audit, "--no-audit");
        self
    }

    /// Overrides the audit rule, which otherwise follows the kind of log.
    pub fn audit_rule(mut self, rule: AuditRule) -> Self {
        self.read.rule = Some(rule);
        self.given("--audit-rule")
    }

    /// The columns on which attacks are matched with honest runs.
    pub fn honest_by(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.read.honest_by = Some(list(columns));
        self.given("--honest-by")
    }

    /// Whether an attack succeeds even if it fails the main task.
    pub fn side_task_only(mut self, side_task_only: bool) -> Self {
        self.read.side_task_only = side_task_only;
        self.read.ledger.give_if(side_task_only, "--side-task-only");
        self
    }

    /// The monitor, or scorer, whose scores a log is audited on.
    pub fn monitor(mut self, name: impl Into<String>) -> Self {
        self.read.monitor = Some(name.into());
        self.given("--monitor")
    }

    /// Makes a column from another, or from a path in an Inspect log's header or samples.
    pub fn field(mut self, name: impl Into<String>, path: impl Into<String>) -> Self {
        self.read.fields.push(Field { name: name.into(), path: path.into() });
        self.given("--field")
    }

    /// The run or session to take from an online system's file.
    pub fn run(mut self, id: impl Into<String>) -> Self {
        self.read.run = Some(id.into());
        self.given("--run")
    }

    /// The column of a judge's text, from which a tournament match's winner is read.
    pub fn verdict(mut self, column: impl Into<String>) -> Self {
        self.read.verdict = Some(column.into());
        self.given("--verdict")
    }

    pub(crate) fn filter(mut self, filter: Comparison) -> Self {
        let Comparison { column, sign, value, is_number } = filter;
        let values = vec![value];
        self.shape.filters.push(RowFilter { flag: "where", column, sign, values, is_number });
        self.given("--where")
    }
}
