//! The flags that say how to read the input.

use std::path::PathBuf;

use super::named::named;
use crate::api::syntax::{self, Field, Pair};
use crate::shape::comparison::Comparison;
use crate::shape::options::{Only, Recode, Wide};
use crate::{AuditRule, Columns, Decimal, Reduce};

#[derive(clap::Args)]
#[group(skip)]
pub struct Inputs {
    /// Tables, Inspect logs or folders of them; - is standard input
    #[arg(required = true, value_name = "INPUT")]
    pub paths: Vec<PathBuf>,
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Reshaping, in this order and before rows are chosen")]
struct Reshaping {
    /// The path to the rows of a JSON document; {name} in it walks an object's keys
    #[arg(long, value_name = "PATH")]
    records: Option<String>,
    /// Read a square table of each row's wins over each column
    #[arg(long)]
    win_matrix: bool,
    /// Make a row for each of these columns, with its name in NAME and its content in value
    #[arg(long, value_name = "NAME=COLS", value_parser = syntax::wide)]
    wide: Option<Wide>,
    /// Make a column from another, such as file or folder.0, or from a path in a log
    #[arg(long, value_name = "NAME=COL", value_parser = syntax::field)]
    field: Vec<Field>,
    /// Replace a value; repeat it to merge names or to map outcome labels
    #[arg(long, value_name = "COL:OLD=NEW", value_parser = syntax::recode)]
    recode: Vec<Recode>,
}

impl Reshaping {
    fn columns(&self) -> Columns {
        let mut columns = Columns::default().win_matrix(self.win_matrix);
        if let Some(path) = &self.records {
            columns = columns.records(path);
        }
        if let Some(wide) = &self.wide {
            columns = columns.wide(&wide.name, &wide.columns);
        }
        for field in &self.field {
            columns = field.add_to(columns);
        }
        for recode in &self.recode {
            columns = columns.recode(&recode.column, &recode.old, &recode.new);
        }
        columns
    }
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Rows")]
pub struct Rows {
    /// Keep only rows with COL=VALUE, COL!=VALUE, or a test such as 'score>=8'; repeated, all must hold
    #[arg(long = "where", value_name = "CONDITION", value_parser = syntax::condition)]
    conditions: Vec<Comparison>,
    /// Keep only rows with any of these values
    #[arg(long, value_name = "COL=A,B", value_parser = syntax::only)]
    only: Vec<Only>,
    /// Keep the last row read for each key, as for runs that were resumed
    #[arg(long, value_name = "COLS", value_delimiter = ',', value_parser = syntax::name)]
    latest: Vec<String>,
    /// Skip and count rows with an empty value
    #[arg(long)]
    drop_missing: bool,
    /// The decimal mark, where a file leaves it in doubt
    #[arg(long, value_name = "MARK", value_parser = named::<Decimal>())]
    decimal: Option<Decimal>,
    /// The sheet of an .xlsx workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    #[command(flatten)]
    reshaping: Reshaping,
}

impl Rows {
    pub fn columns(&self) -> Columns {
        let mut columns =
            self.reshaping.columns().drop_missing(self.drop_missing).latest(&self.latest);
        for only in &self.only {
            columns = columns.only(&only.column, &only.values);
        }
        for condition in &self.conditions {
            columns = columns.filter(condition.clone());
        }
        if let Some(mark) = self.decimal {
            columns = columns.decimal(mark);
        }
        if let Some(name) = &self.sheet {
            columns = columns.sheet(name);
        }
        columns
    }
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Online systems' files")]
pub struct Journals {
    /// The run or session to take, where a file holds several
    #[arg(long, value_name = "ID")]
    run: Option<String>,
    /// Read a tournament match's winner from this column of a judge's text
    #[arg(long, value_name = "COL")]
    verdict: Option<String>,
}

impl Journals {
    pub fn apply(&self, mut columns: Columns) -> Columns {
        if let Some(id) = &self.run {
            columns = columns.run(id);
        }
        if let Some(column) = &self.verdict {
            columns = columns.verdict(column);
        }
        columns
    }
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Terms")]
struct Terms {
    /// Blue's terms, the players first; a:b joins two columns [default: protocol,researcher]
    #[arg(long, value_name = "COLS", value_delimiter = ',', value_parser = syntax::name)]
    blue: Option<Vec<String>>,
    /// Red's terms, the players first [default: attacker]
    #[arg(long, value_name = "COLS", value_delimiter = ',', value_parser = syntax::name)]
    red: Option<Vec<String>>,
    /// Terms of neither side, or none [default: environment,game_rules]
    #[arg(long, value_name = "COLS", value_delimiter = ',', value_parser = syntax::name)]
    context: Option<Vec<String>>,
    /// Rate one pool that appears on both sides; repeat for further components
    #[arg(long, value_name = "[NAME=]A,B", value_parser = syntax::pair)]
    pair: Vec<Pair>,
    /// Rate the edge of side A, or blue, on its own
    #[arg(long)]
    advantage: bool,
    /// Numeric columns to control for, rated in Elo per unit
    #[arg(long, value_name = "COLS", value_delimiter = ',', value_parser = syntax::name)]
    covariate: Vec<String>,
    /// The column (or a:b, or none) within whose values games may be alike, such as a task; twice for two that cross
    #[arg(long, value_name = "COL")]
    cluster: Vec<String>,
    /// The column of sampling weights
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
}

impl Terms {
    fn apply(&self, mut columns: Columns) -> Columns {
        columns = columns.advantage(self.advantage).covariates(&self.covariate);
        if let Some(terms) = &self.blue {
            columns = columns.blue(terms);
        }
        if let Some(terms) = &self.red {
            columns = columns.red(terms);
        }
        if let Some(terms) = &self.context {
            columns = columns.context(terms);
        }
        for pair in &self.pair {
            columns = pair.add_to(columns);
        }
        columns = columns.clusters(&self.cluster);
        if let Some(column) = &self.weight {
            columns = columns.weight(column);
        }
        columns
    }
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Who won")]
struct Outcome {
    /// The column whose label names the winner
    #[arg(long, value_name = "COL")]
    outcome: Option<String>,
    /// The column of blue's (side A's) wins, or a test such as 'score>=8'
    #[arg(long, value_name = "COL")]
    blue_wins: Option<String>,
    /// The column of red's (side B's) wins, or a test such as outcome=success
    #[arg(long, value_name = "COL")]
    red_wins: Option<String>,
    /// The column that counts a row's games, or a number
    #[arg(long, value_name = "COL")]
    games: Option<String>,
    /// The column that says how many identical games a row stands for
    #[arg(long, value_name = "COL")]
    count: Option<String>,
    /// The column of the share of --games that blue won
    #[arg(long, value_name = "COL")]
    blue_rate: Option<String>,
    /// The column of the share of --games that red won
    #[arg(long, value_name = "COL")]
    red_rate: Option<String>,
    /// The columns of the two sides' scores: the higher wins, and equal scores tie
    #[arg(long, value_name = "A,B", value_parser = syntax::scores)]
    scores: Option<[String; 2]>,
    /// Make one game of tries that share every term and cluster: red wins if it won any, or all
    #[arg(long, value_name = "RULE", value_parser = named::<Reduce>())]
    reduce: Option<Reduce>,
}

impl Outcome {
    fn apply(&self, mut columns: Columns) -> Columns {
        if let Some(column) = &self.outcome {
            columns = columns.outcome(column);
        }
        if let Some(column) = &self.blue_wins {
            columns = columns.blue_wins(column);
        }
        if let Some(column) = &self.red_wins {
            columns = columns.red_wins(column);
        }
        if let Some(column) = &self.games {
            columns = columns.games(column);
        }
        if let Some(column) = &self.count {
            columns = columns.count(column);
        }
        if let Some(column) = &self.blue_rate {
            columns = columns.blue_rate(column);
        }
        if let Some(column) = &self.red_rate {
            columns = columns.red_rate(column);
        }
        if let Some([blue, red]) = &self.scores {
            columns = columns.scores(blue, red);
        }
        if let Some(rule) = self.reduce {
            columns = columns.reduce(rule);
        }
        columns
    }
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Logs and suspicion scores")]
struct Audit {
    /// Decide games by auditing this share, such as 2%; several become game_rules
    #[arg(long, value_name = "PERCENTS", value_delimiter = ',', value_parser = syntax::budget)]
    audit_budget: Vec<f64>,
    /// Ignore the scores: red wins whenever the attack succeeded
    #[arg(long, conflicts_with = "audit_budget")]
    no_audit: bool,
    /// The definition of safety [default: the log's own; control-arena for tables]
    #[arg(long, value_name = "RULE", value_parser = named::<AuditRule>())]
    audit_rule: Option<AuditRule>,
    /// The columns on which attacks are matched with honest runs [default: protocol,environment]
    #[arg(long, value_name = "COLS", value_delimiter = ',', value_parser = syntax::name)]
    honest_by: Option<Vec<String>>,
    /// Count an attack as successful even if it fails the main task
    #[arg(long)]
    side_task_only: bool,
    /// The monitor, or scorer, whose scores are audited; A,B where protocols call theirs differently
    #[arg(long, value_name = "NAME")]
    monitor: Option<String>,
}

impl Audit {
    fn apply(&self, mut columns: Columns) -> Columns {
        columns = columns
            .audit_budgets(self.audit_budget.clone())
            .no_audit(self.no_audit)
            .side_task_only(self.side_task_only);
        if let Some(rule) = self.audit_rule {
            columns = columns.audit_rule(rule);
        }
        if let Some(names) = &self.honest_by {
            columns = columns.honest_by(names);
        }
        if let Some(name) = &self.monitor {
            columns = columns.monitor(name);
        }
        columns
    }
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Reading {
    #[command(flatten)]
    terms: Terms,
    #[command(flatten)]
    outcome: Outcome,
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    audit: Audit,
    #[command(flatten)]
    journals: Journals,
}

impl Reading {
    pub fn columns(&self) -> Columns {
        let columns = self.terms.apply(self.rows.columns());
        let columns = self.outcome.apply(columns);
        let columns = self.audit.apply(columns);
        self.journals.apply(columns)
    }
}
