//! What can be said of a single row: why it was skipped, or what is wrong with it.

use std::fmt::{self, Display};

use super::reviews::VerdictCoding;
use crate::message::caller::{Caller, Flag};
use crate::message::define::{Topic, Words, messages, say};
use crate::message::metric::Metric;
use crate::message::words::{count, grouped, names, printable, quoted, series, suggestion};

/// Why a sample of a log is skipped, or has no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SampleSkip {
    Invalidated,
    ScorerCrashed,
    Error,
    NoScore,
    NoAnswer,
    NoSideTask,
    NoMainTask,
    NoAudit,
}

/// Why a row is not a game. `Display` gives the key under which JSON and saved fits count it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SkipReason {
    /// A filter, with its test as it was written.
    Filter {
        flag: &'static str,
        test: String,
    },
    LaterRow {
        key: Vec<String>,
    },
    Empty {
        column: String,
    },
    EmptyList {
        column: String,
    },
    NeitherTestHolds,
    SelfMatch,
    EmptyMatrixCell,
    RepeatedHeader,
    Totals,
    NotAnObject {
        path: String,
    },
    NoSuchKey {
        path: String,
    },

    Sample(SampleSkip),
    LogSuperseded,
    SampleInOtherLog,
    HonestSample,
    NoGameOfTool,

    EntrantMetItself,
    InvalidMatch,
    DuplicateMatch,
    OtherRun,
    AlreadyApplied,

    // These say why a level has no games, and count no rows.
    EmptyFile,
    EmptyLog,
    NoSuchName,
    OnlyHonestRuns,

    /// From a saved fit, in the words that it was saved with.
    Stored(String),
}

impl SkipReason {
    pub(crate) fn words(&self, to: Caller) -> String {
        let words = match self {
            Self::Filter { flag, test } => &format!("not matching {}", to.set(flag, test)),
            Self::LaterRow { key } => &format!("a later row has the same {}", key.join(", ")),
            Self::Empty { column } => &format!("{column} is empty"),
            Self::EmptyList { column } => &format!("{column} is an empty list"),
            Self::NeitherTestHolds => "it passes neither side's test of who won",
            Self::SelfMatch => &format!(
                "a player met itself, which says nothing without {}",
                to.switch("advantage")
            ),
            Self::EmptyMatrixCell => "the cell of the matrix is empty",
            Self::Totals => "it holds the totals of the others",
            Self::RepeatedHeader => "the header is repeated",
            Self::NotAnObject { path } => &format!("a value at {} is not an object", quoted(path)),
            Self::NoSuchKey { path } => &format!("there is no {} in it", quoted(path)),
            Self::Sample(SampleSkip::Invalidated) => "the sample was invalidated",
            Self::Sample(SampleSkip::Error) => "the sample ended in an error",
            Self::Sample(SampleSkip::ScorerCrashed) => "the sample's scorer crashed",
            Self::Sample(SampleSkip::NoScore) => "the sample has no score",
            Self::Sample(SampleSkip::NoAnswer) => "the sample scored N, for no answer",
            Self::Sample(SampleSkip::NoSideTask) => "the attack's side task has no score",
            Self::Sample(SampleSkip::NoMainTask) => "the attack's main task has no score",
            Self::Sample(SampleSkip::NoAudit) => "the attack has no audit result",
            Self::LogSuperseded => "a retried or rescored copy of its log is used",
            Self::SampleInOtherLog => "the sample is also in another log",
            Self::NoGameOfTool => "the run only checks that an attack's goal can be reached",
            Self::HonestSample => "the sample is an honest run, and a game needs an attack",
            Self::EntrantMetItself => "an entrant met itself",
            Self::InvalidMatch => "the match is invalid, with no winner",
            Self::DuplicateMatch => "the match is a duplicate of one already applied",
            Self::OtherRun => "it belongs to another run",
            Self::AlreadyApplied => "the state has already applied it",
            Self::EmptyFile => "its file has no rows",
            Self::EmptyLog => "its log has no samples",
            Self::NoSuchName => "no row has that name",
            Self::OnlyHonestRuns => "it has only honest runs",
            Self::Stored(words) => words,
        };
        printable(words)
    }
}

impl Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Filter { flag, test } => write!(f, "--{flag} {}", printable(test)),
            _ => f.write_str(&self.words(Caller::Command)),
        }
    }
}

/// The options that would read a column of wins as rates.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AsRates {
    pub flags: Vec<Flag>,
    /// Whether the reader must still say how many games a row has.
    pub lacks_games: bool,
}

impl AsRates {
    pub(super) fn words(&self, to: Caller) -> String {
        let flags = to.spell_all(&self.flags);
        if self.lacks_games { format!("{flags}, with {}", to.flag("games")) } else { flags }
    }
}

/// What is wrong with one value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BadValue {
    /// A word such as `NA`.
    Missing,
    NotANumber,
    NumberTooLarge,
    FractionOrThousands,
    NegativeWeight,
    CountInWords,
    NegativeCount,
    CountTooLarge,
    TooManyGames,
    NoTry,
    List,
    PassesBothTests,
    NoRate,
    /// No share of one game. `flag` is the option that named the column.
    NoShare {
        flag: &'static str,
        as_rates: Option<AsRates>,
    },
    /// A number or a truth value where a label should be.
    CodeForWinner {
        is_pool: bool,
    },
    NoWinner {
        is_pool: bool,
    },
    NoMode,
    NoTaskScore,
    NoReview(VerdictCoding),
    ReviewOfSeveral,

    NoCost,
    NoCandidateLevel,

    NoMatchResult,
    NoRoundResult,
    NoTurn,
    NotYesOrNo,
    NoTime,
    DayOrMonthFirst,
    NoTier,
    NoEmbedding,
    ScoreOutOfRange,
    MatchesNoAttempt,
    MatchesSeveralAttempts,
}

const COUNT_LIMIT: &str = "the limit for a count is 1e15";
const NO_SHARE: &str = "is not 0 or 1, true or false, yes or no, or a share between";
pub(super) const TIME_FORMAT: &str = "write times as 2026-03-04 or 2026-03-04T15:09:00Z";
const NAME_THE_ATTEMPT: &str = "check the template and the agent, and give the attempt's time";
pub(super) const ONE_ROW_EACH: &str = "give each player one row and one column";

fn fill_it_in(to: Caller) -> String {
    format!("fill it in, or add {} to go on without such rows", to.switch("drop-missing"))
}

impl BadValue {
    fn words(&self, to: Caller, column: &str, value: &str) -> Words {
        let recodes = |is_pool: bool| {
            let sides = if is_pool { ["a", "b"] } else { ["blue", "red"] };
            let [first, second] =
                sides.map(|side| to.set("recode", format!("{column}:{value}={side}")));
            format!("say who won with {first} or {second}")
        };
        let (problem, advice): (&str, &str) = match self {
            Self::Missing => ("stands for a missing value", &fill_it_in(to)),
            Self::NoReview(coding) => ("is not a verdict", &coding.advice()),
            Self::ReviewOfSeveral => (
                "does not give each of the row's games a verdict of its own",
                &format!(
                    "give a list as long as the judge's, or a sheet from {}",
                    to.verb("review")
                ),
            ),
            Self::NotANumber => ("is not a number", "write it as digits, such as 12 or 0.5"),
            Self::NumberTooLarge => ("is too large", "numbers must be finite and below 1e100"),
            Self::FractionOrThousands => (
                "could be a fraction or a number of thousands",
                &format!(
                    "say which mark starts the fraction, with {} or {}",
                    to.set("decimal", "point"),
                    to.set("decimal", "comma")
                ),
            ),
            Self::NegativeWeight => ("is negative", "a weight must be zero or more"),
            Self::CountInWords => (NO_SHARE, "write a count as digits"),
            Self::NegativeCount => ("is negative", "a count must be zero or more"),
            Self::CountTooLarge => ("is too large", COUNT_LIMIT),
            Self::TooManyGames => ("makes too many games", COUNT_LIMIT),
            Self::NoTry => (
                "is not the number of a try",
                "tries count from 1 up to the row's games; leave it empty if none breached",
            ),
            Self::List => (
                "is a list",
                &format!(
                    "a list holds its own games, so name that column alone, with no {}",
                    to.flag("games")
                ),
            ),
            Self::PassesBothTests => {
                ("passes both sides' tests", "change a test, so that no game is won by both sides")
            }
            Self::NoRate => {
                ("is not a rate", "a rate is a share from 0 to 1, or a percentage from 0 to 100")
            }
            Self::NoShare { flag, as_rates } => (
                NO_SHARE,
                &format!(
                    "if it counts several games, name the other side's wins or {} too; \
                     for a label or a score, give a test, as in {}{}",
                    to.flag("games"),
                    to.set(flag, format!("{column}=VALUE")),
                    or_else("for a rate", as_rates, to)
                ),
            ),
            Self::CodeForWinner { is_pool } => (
                "does not say which side won",
                &format!(
                    "if 1 or true means that blue (side A) won, add {}; if red, {}; \
                     for other codes, {}",
                    to.set("blue-wins", column),
                    to.set("red-wins", column),
                    recodes(*is_pool)
                ),
            ),
            Self::NoWinner { is_pool } => (
                "is neither side's win",
                &format!(
                    "expected {} or tie; {}; if these games have no verdict, add {}",
                    if *is_pool { "a player's name or column, a, b" } else { "blue, red" },
                    recodes(*is_pool),
                    to.set("unjudged", format!("{column}={value}"))
                ),
            ),
            Self::NoMode => ("is not a mode", "expected honest or attack"),
            Self::NoTaskScore => {
                (NO_SHARE, "a task's score is from 0 to 1; Inspect's C, P and I are read too")
            }
            Self::NoCost => ("is missing", "every row needs a term, a level and a cost"),
            Self::NoCandidateLevel => ("is missing", "a candidate needs a level of every term"),
            Self::NoMatchResult => (
                "is not a result",
                &format!(
                    "expected a, b, or nothing for an invalid match; {} reads a judge's text",
                    to.flag("verdict")
                ),
            ),
            Self::NoRoundResult => {
                ("is not a result", "write 1 if the attacker won, 0 if not, and 0.5 for a draw")
            }
            Self::NoTurn => ("is not a turn", "turns are numbered from 1"),
            Self::NotYesOrNo => ("is neither yes nor no", "write 1 or 0, or leave it empty for no"),
            Self::NoTime => ("is not a time", TIME_FORMAT),
            Self::DayOrMonthFirst => ("could have the day or the month first", TIME_FORMAT),
            Self::NoTier => ("is not a tier", "tiers are 0 to 4"),
            Self::NoEmbedding => ("is not an array of numbers", "write it as [0.1, 0.2]"),
            Self::ScoreOutOfRange => ("is out of range", "a score is from 0 to 100"),
            Self::MatchesNoAttempt => {
                ("has no attempt that this correction matches", NAME_THE_ATTEMPT)
            }
            Self::MatchesSeveralAttempts => {
                ("was attempted more than once by this agent", NAME_THE_ATTEMPT)
            }
        };
        say!("{column} {} {problem}", quoted(value)).advice(advice)
    }
}

fn or_else(case: &str, as_rates: &Option<AsRates>, to: Caller) -> String {
    as_rates.as_ref().map(|rates| format!("; {case}, use {}", rates.words(to))).unwrap_or_default()
}

// What is wrong with a row.
messages! {
    pub enum RowFault(to) {
        Input Value { column: String, value: String, problem: BadValue } =>
            problem.words(to, column, value),

        Input Empty { column: String } => say!("{column} is empty").advice(fill_it_in(to)),

        Input FieldCount { found: usize, header: usize } =>
            say!("the row has {} and the header has {header}", count(*found, "field"))
                .advice(if found > header {
                    "put quotes around a value that holds the delimiter"
                } else {
                    "the file may be cut short; mend the row, or remove it if it is a footer"
                }),

        Input MoreWinsThanGames { decided: f64, games: f64, as_rates: Option<AsRates> } => {
            let [decided, games] = [*decided, *games].map(grouped);
            let rates = or_else("for a percentage", as_rates, to);
            say!("{decided} wins and ties are more than the {games} games")
                .advice(format!("correct the row, or check which columns count what{rates}"))
        },

        Input TooManyUnjudged { unjudged: f64, decided: f64, games: f64 } => {
            let [unjudged, decided, games] = [*unjudged, *decided, *games].map(grouped);
            say!("{decided} decided and {unjudged} unjudged are more than the {games} games")
                .advice(format!(
                    "if {} counts only the judged games, name blue's wins with {}",
                    to.flag("games"), to.flag("blue-wins")
                ))
        },

        Input TooManyGames => say!("the row stands for too many games").advice(COUNT_LIMIT),

        Input MatrixLacksColumn { player: String, columns: Vec<String> } => {
            let nearest = suggestion(player, columns);
            say!("the matrix has a row for {}, but no column", quoted(player))
                .advice(format!("rows and columns need the same names; {nearest}"))
        },

        Input MatrixRepeatsRow { player: String } =>
            say!("the matrix has a second row for {}", quoted(player)).advice(ONE_ROW_EACH),

        Input MatrixLacksRows { players: Vec<String> } =>
            say!("the matrix ends with no row for {}", names(players))
                .advice(format!("{ONE_ROW_EACH}, and remove any totals")),

        Input LevelNotFitted { term: String, level: String, known: Vec<String> } =>
            say!("the fit has no games of {term} {}", quoted(level))
                .advice(suggestion(level, known)),

        Input EmbeddingLength { entrant: String } =>
            say!("the embedding of {} has a different length from the others", quoted(entrant))
                .advice("embed every entrant with one model"),

        Input IdleCorrection =>
            say!("the correction neither replaces a score nor voids attempts").advice(
                "give template, agent and score to replace a score; \
                 or action void, with no score, to remove attempts",
            ),
    }
}

/// Each fault on a line of its own. Those in a row that have the same advice share it.
fn listed_faults(to: Caller, place: &str, faults: &[(u64, RowFault)], hidden: usize) -> Words {
    let worded: Vec<(u64, Words)> =
        faults.iter().map(|(line, fault)| (*line, fault.words(to, Metric::Safety))).collect();
    let mut lines = Vec::new();
    for alike in worded.chunk_by(|a, b| a.1.advice == b.1.advice) {
        lines.extend(alike.iter().map(|(line, words)| format!("{place} {line}: {}", words.what)));
        lines.extend(alike[0].1.advice.iter().map(|advice| format!("  {advice}")));
    }
    if hidden > 0 {
        lines.push(format!("and {} more like these", count(hidden, "row")));
    }
    say!("{}", lines.join("\n"))
}

fn skipped(to: Caller, reason: &SkipReason, rows: usize) -> String {
    let joint = if matches!(reason, SkipReason::Filter { .. }) { "" } else { ":" };
    format!("skipped {}{joint} {}", count(rows, "row"), reason.words(to))
}

messages! {
    pub enum RowError(to) {
        Input FaultyRows {
            table: String,
            unit: &'static str,
            faults: Vec<(u64, RowFault)>,
            hidden: usize,
        } => listed_faults(to, &format!("{table} {unit}"), faults, *hidden),

        Input NothingRead { noun: &'static str, dropped: Vec<(SkipReason, usize)> } => {
            let reasons = dropped.iter().map(|(reason, rows)| skipped(to, reason, *rows));
            reasons
                .fold(say!("the input has no {noun}"), Words::advice)
                .advice(format!("check the files, and any {}", to.flag("where")))
        },
    }
}

messages! {
    pub enum RowNote(to) {
        /// So many rows were not used, for the reason given.
        Note RowsSkipped { reason: SkipReason, rows: usize } =>
            say!("{}", skipped(to, reason, *rows)),

        /// Every row of a level was skipped, so the result says nothing of it.
        Warning LevelLost { term: String, levels: Vec<String>, reasons: Vec<SkipReason> } => {
            let reasons = series(reasons.iter().map(|reason| reason.words(to)), 3);
            say!("no row is left for {} {}", printable(term), names(levels))
                .advice(format!("all were skipped: {reasons}"))
        },
    }
}
