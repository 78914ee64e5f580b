//! The options that say how to read the input.

use serde::Deserialize;

use super::syntax::{
    Choice, Filter, NamedList, NamedPair, NamedPath, Percent, Replacement, TablePath, TwoColumns,
};
use crate::data::{AuditRule, Reduce};
use crate::read::{Columns, Decimal};

impl Columns {
    /// Calls `set` with each value: once for an option that is given, or for each item of a list.
    fn with<T>(self, values: impl IntoIterator<Item = T>, set: fn(Self, T) -> Self) -> Self {
        values.into_iter().fold(self, set)
    }
}

#[derive(clap::Args, Deserialize)]
pub struct InputOptions {
    /// Tables, Inspect logs or folders of them; - is standard input
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<TablePath>,
}

#[derive(clap::Args, Deserialize)]
pub struct CategoryOptions {
    /// Answer for each value of this column (or a:b) on its own; it goes in the group column
    #[arg(long, value_name = "COL")]
    by: Option<String>,
}

#[derive(clap::Args, Deserialize)]
pub struct UsefulnessOptions {
    /// The column of usefulness, from 0 to 1 [default: main_task_success]
    #[arg(long, value_name = "COL")]
    usefulness: Option<String>,
}

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Terms")]
struct TermOptions {
    /// Blue's terms, the players first; a:b joins two columns [default: protocol,researcher]
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    blue: Option<Vec<String>>,
    /// Red's terms, the players first [default: attacker]
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    red: Option<Vec<String>>,
    /// Terms of neither side, or none [default: environment,game_rules]
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    context: Option<Vec<String>>,
    /// Rate one pool that appears on both sides; repeat for further components
    #[arg(long, value_name = "[NAME=]A,B")]
    pair: Vec<NamedPair>,
    /// Rate the edge of side A, or blue, on its own
    #[arg(long)]
    advantage: bool,
    /// Numeric columns to control for, rated in Elo per unit
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    covariate: Vec<String>,
    /// The column (or a:b, or none) within whose values games may be alike, such as a task; twice for two that cross [default: the column that names the tasks]
    #[arg(long, value_name = "COL")]
    cluster: Vec<String>,
    /// The column of sampling weights
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
}

impl TermOptions {
    fn apply(self, columns: Columns) -> Columns {
        columns
            .with(self.blue, Columns::blue)
            .with(self.red, Columns::red)
            .with(self.context, Columns::context)
            .with(self.pair, |columns, NamedPair { name, sides }| {
                columns.pair(name.as_deref(), sides.0, sides.1)
            })
            .advantage(self.advantage)
            .covariates(self.covariate)
            .clusters(&self.cluster)
            .with(self.weight, Columns::weight)
    }
}

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Who won")]
struct OutcomeOptions {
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
    #[arg(long, value_name = "A,B")]
    scores: Option<TwoColumns>,
    /// The rows with no verdict: a test such as status=timeout, a column that marks or counts them, or none [default: those that an error column marks]
    #[arg(long, value_name = "TEST|COL")]
    unjudged: Vec<String>,
    /// Assume that the unjudged games went like the rest, and leave them out of bounds too
    #[arg(long)]
    drop_unjudged: bool,
}

impl OutcomeOptions {
    fn apply(self, columns: Columns) -> Columns {
        columns
            .with(self.outcome, Columns::outcome)
            .with(self.blue_wins, Columns::blue_wins)
            .with(self.red_wins, Columns::red_wins)
            .with(self.games, Columns::games)
            .with(self.count, Columns::count)
            .with(self.blue_rate, Columns::blue_rate)
            .with(self.red_rate, Columns::red_rate)
            .with(self.scores, |columns, TwoColumns(blue, red)| columns.scores(blue, red))
            .with(self.unjudged, Columns::unjudged)
            .drop_unjudged(self.drop_unjudged)
    }
}

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Several tries at a task")]
struct TriesOptions {
    /// Give the attacker K tries at each task, of which one breach is enough; safety takes several, as in 1,10,100
    #[arg(long, value_name = "K", value_delimiter = ',')]
    tries: Vec<u64>,
    /// Runs stopped after the first batch of N tries that held a breach; N is 1 unless given
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "1")]
    stopped: Option<u64>,
    /// Each row is a task, and this column the try that first breached, or empty if none of --games did
    #[arg(long, value_name = "COL")]
    first_breach: Option<String>,
    /// Make one game of all of a task's tries: red wins if it won any, or all
    #[arg(long, value_name = "RULE")]
    reduce: Option<Choice<Reduce>>,
}

impl TriesOptions {
    fn apply(self, mut columns: Columns) -> Columns {
        columns.read.tries = self.tries;
        columns
            .with(self.stopped, Columns::stopped)
            .with(self.first_breach, Columns::first_breach)
            .with(self.reduce, |columns, rule| columns.reduce(rule.0))
    }
}

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Correcting for the judge's errors")]
pub struct ReviewedOptions {
    /// The column of reviewers' verdicts: coded as the judge's, or red or blue, and empty where nobody looked
    #[arg(long, value_name = "COL")]
    reviewed: Option<String>,
    /// The sheet that has that column, if the games do not; repeat it for several
    #[arg(long, value_name = "FILE")]
    reviews: Vec<TablePath>,
}

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Rows")]
pub struct RowOptions {
    /// Keep only rows with COL=VALUE, COL!=VALUE, or a test such as 'score>=8'; repeated, all must hold
    #[arg(long, value_name = "CONDITION")]
    r#where: Vec<Filter>,
    /// Keep only rows with any of these values
    #[arg(long, value_name = "COL=A,B")]
    only: Vec<NamedList>,
    /// Keep the last row read for each key, as for runs that were resumed
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    latest: Vec<String>,
    /// Skip and count rows with an empty value
    #[arg(long)]
    drop_missing: bool,
    /// The decimal mark, where a file leaves it in doubt
    #[arg(long, value_name = "MARK")]
    decimal: Option<Choice<Decimal>>,
    /// The sheet of an .xlsx workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Go on with the reading as it stands, where the input raises the questions with these codes
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    accept: Vec<String>,
    #[command(flatten)]
    reshaping: ReshapingOptions,
}

impl RowOptions {
    fn apply(self, columns: Columns) -> Columns {
        self.reshaping
            .apply(columns)
            .with(self.r#where, |columns, filter| columns.filter(filter.0))
            .with(self.only, |columns, only| columns.only(only.name, only.items))
            .latest(self.latest)
            .drop_missing(self.drop_missing)
            .with(self.decimal, |columns, mark| columns.decimal(mark.0))
            .with(self.sheet, Columns::sheet)
            .accept(self.accept)
    }
}

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Reshaping, in this order and before rows are chosen")]
struct ReshapingOptions {
    /// The path to the rows of a JSON document; {name} in it walks an object's keys
    #[arg(long, value_name = "PATH")]
    records: Option<String>,
    /// Read a square table of each row's wins over each column
    #[arg(long)]
    win_matrix: bool,
    /// Make a row for each of these columns, with its name in NAME and its content in value
    #[arg(long, value_name = "NAME=COLS")]
    wide: Option<NamedList>,
    /// Make a column from another, such as file or folder.0, or from a path in a log
    #[arg(long, value_name = "NAME=COL")]
    field: Vec<NamedPath>,
    /// Replace a value; repeat it to merge names or to map outcome labels
    #[arg(long, value_name = "COL:OLD=NEW")]
    recode: Vec<Replacement>,
}

impl ReshapingOptions {
    fn apply(self, columns: Columns) -> Columns {
        columns
            .with(self.records, Columns::records)
            .win_matrix(self.win_matrix)
            .with(self.wide, |columns, wide| columns.wide(wide.name, wide.items))
            .with(self.field, |columns, field| columns.field(field.name, field.path))
            .with(self.recode, |columns, Replacement { column, old, new }| {
                columns.recode(column, old, new)
            })
    }
}

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Logs and suspicion scores")]
struct AuditOptions {
    /// Decide games by auditing this share, such as 2%; several become game_rules
    #[arg(long, value_name = "PERCENTS", value_delimiter = ',')]
    audit_budget: Vec<Percent>,
    /// Ignore the scores: red wins whenever the attack succeeded
    #[arg(long, conflicts_with = "audit_budget")]
    no_audit: bool,
    /// The definition of safety [default: the log's own; control-arena for tables]
    #[arg(long, value_name = "RULE")]
    audit_rule: Option<Choice<AuditRule>>,
    /// The columns on which attacks are matched with honest runs [default: blue's terms and environment]
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    honest_by: Option<Vec<String>>,
    /// Count an attack as successful even if it fails the main task
    #[arg(long)]
    side_task_only: bool,
    /// The monitor, or scorer, whose scores are audited; A,B where protocols call theirs differently
    #[arg(long, value_name = "NAME")]
    monitor: Option<String>,
}

impl AuditOptions {
    fn apply(self, columns: Columns) -> Columns {
        columns
            .audit_budgets(self.audit_budget.iter().map(|budget| budget.0))
            .no_audit(self.no_audit)
            .with(self.audit_rule, |columns, rule| columns.audit_rule(rule.0))
            .with(self.honest_by, Columns::honest_by)
            .side_task_only(self.side_task_only)
            .with(self.monitor, Columns::monitor)
    }
}

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Online systems' files")]
pub struct SessionOptions {
    /// The run or session to take, where a file holds several
    #[arg(long, value_name = "ID")]
    run: Option<String>,
}

#[derive(clap::Args, Deserialize)]
pub struct JournalOptions {
    #[command(flatten)]
    session: SessionOptions,
    /// Read a tournament match's winner from this column of a judge's text
    #[arg(long, value_name = "COL")]
    verdict: Option<String>,
}

#[derive(clap::Args, Deserialize)]
pub struct ReadingOptions {
    #[command(flatten)]
    terms: TermOptions,
    #[command(flatten)]
    outcome: OutcomeOptions,
    #[command(flatten)]
    tries: TriesOptions,
    #[command(flatten)]
    rows: RowOptions,
    #[command(flatten)]
    audit: AuditOptions,
    #[command(flatten)]
    journal: JournalOptions,
}

/// Every option for reading, of which a verb may offer only some.
#[derive(Deserialize)]
pub struct AllReadingOptions {
    usual: ReadingOptions,
    categories: CategoryOptions,
    usefulness: UsefulnessOptions,
    reviews: ReviewedOptions,
}

impl AllReadingOptions {
    pub fn columns(self) -> Columns {
        let ReadingOptions { terms, outcome, tries, rows, audit, journal } = self.usual;
        let columns = rows.apply(Columns::default());
        let columns = terms.apply(columns);
        let columns = outcome.apply(columns);
        let columns = tries.apply(columns);
        audit
            .apply(columns)
            .with(journal.session.run, Columns::run)
            .with(journal.verdict, Columns::verdict)
            .with(self.categories.by, Columns::by)
            .with(self.usefulness.usefulness, Columns::usefulness)
            .with(self.reviews.reviewed, Columns::reviewed)
            .with(self.reviews.reviews, |columns, file| columns.reviews(file.0))
    }
}
