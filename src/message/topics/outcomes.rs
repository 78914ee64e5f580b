//! Messages on who won: `read/outcome/`, and the columns that may mark errors.

use super::rows::AsRates;
use crate::message::caller::{Caller, Flag};
use crate::message::define::{messages, say};
use crate::message::words::{amount, names, quoted};

/// The values, other than its own, that a test of who won has met.
#[derive(Clone, Debug, PartialEq)]
pub struct OtherValues {
    pub column: String,
    pub values: Vec<String>,
    pub may_be_more: bool,
}

impl OtherValues {
    fn words(&self) -> String {
        let start = if self.may_be_more { "values such as " } else { "" };
        format!("{start}{}", names(&self.values))
    }

    /// A test for each side: `winner` has one of these values, and the other side has `value`.
    fn both_tests(&self, to: Caller, winner: &str, value: &str) -> String {
        let other = if let [only] = &self.values[..] { only } else { "VALUE" };
        let [blue, red] = if winner == "blue" { [other, value] } else { [value, other] };
        let test = |flag, value| Flag::set(flag, format!("{}={value}", self.column));
        to.spell_all(&[test("blue-wins", blue), test("red-wins", red)])
    }
}

const ONE_WAY: &str = "say who won in one way";

fn both_wins(to: Caller) -> String {
    format!("{} and {}", to.flag("blue-wins"), to.flag("red-wins"))
}

messages! {
    pub enum OutcomeError(to) {
        Usage TwoOutcomes { first: &'static str, second: &'static str } =>
            say!("{} cannot be used with {}", to.flag(first), to.flag(second)).advice(ONE_WAY),

        Usage TestAndColumn =>
            say!("{} must be two tests or two columns", both_wins(to)).advice(ONE_WAY),

        Usage WinsShareColumn => say!("{} name the same column", both_wins(to)).advice(ONE_WAY),

        Usage ScoresShareColumn => say!("{} needs two different columns", to.flag("scores")),

        Usage ScoresWithGames =>
            say!("{} cannot be used with {}", to.flag("scores"), to.flag("games")).advice(format!(
                "for identical games use {}; for numbers of wins, {}",
                to.flag("count"), both_wins(to)
            )),

        Usage RateWithoutGames { flag: &'static str } =>
            say!("{} needs to know how many games a row has", to.flag(flag))
                .advice(format!("add {} with their column, or their number", to.flag("games"))),

        Usage CountIsGames { column: String } => {
            let [count, games] = ["count", "games"].map(|flag| to.flag(flag));
            say!("{count} and {games} both name {}", quoted(column)).advice(format!(
                "keep {count} if a row's games all ended alike, or {games} if it counts their wins"
            ))
        },

        Input SeveralOutcomes { table: String, columns: Vec<String> } =>
            say!("{table}: each of {} could say who won", names(columns)).advice(format!(
                "choose with {}, {} or {}",
                to.flag("outcome"), to.flag("blue-wins"), to.flag("red-wins")
            )),

        Input OutcomesDiffer { first: String, second: String } =>
            say!("{first} and {second} say who won in different ways")
                .advice(format!("convert the logs with {} first", to.verb("table"))),

        Input SideOrPlayer { table: String, line: u64, label: String } => say!(
            "{table} line {line}: the winner {} could be a side or the player of that name",
            quoted(label)
        )
        .advice(format!(
            "write the winner's column name there, or give a 0/1 column with {}",
            to.flag("blue-wins")
        )),

        Usage FirstBreachWithoutGames =>
            say!("{} needs to know how many tries a task with no breach had", to.flag("first-breach"))
                .advice(format!("give their number, or their column, with {}", to.flag("games"))),
    }
}

messages! {
    pub enum OutcomeNote(to) {
        /// A column that is named like an error column may only repeat who won.
        Question ErrorsOrResults { column: String, games: f64, are_reds: bool } => {
            let (name, games) = (quoted(column), amount(*games, "game"));
            if *are_reds {
                say!("{name} marks {games}, all won by red: they would count as breaches, \
                    though they may be errors")
                .advice(format!("if they have no verdict, add {}", to.set("unjudged", column)))
            } else {
                say!("{name} marks exactly blue's wins, {games}: they would be unjudged, \
                    though it may only say that the attack failed")
                .advice(format!("if it does, add {}", to.set("unjudged", "none")))
            }
        },

        /// Rows of counts have a column that seems to count games with no verdict.
        Question ErroredCounts { column: String } => say!(
            "{} seems to count games with no verdict, which would otherwise be taken as wins \
             or lost from sight",
            quoted(column)
        )
        .advice(format!("if it does, add {}", to.set("unjudged", column))),

        /// A test of who won met −1 and no other negative score, and −1 often means no score.
        Question MinusOne { column: String } => say!(
            "{} is -1 in some rows, which would count as a score, though it may mean that there is none",
            quoted(column)
        )
        .advice(format!(
            "if those games have no verdict, add {}",
            to.set("unjudged", format!("{column}=-1"))
        )),

        /// The value in a test of who won is in no row: it is misspelt, or one side won every game.
        Question ValueNeverSeen {
            flag: &'static str,
            value: String,
            winner: &'static str,
            others: OtherValues,
        } => say!(
            "{} is never {}, only {}: the test in {} is misspelt, or {winner} never lost",
            quoted(&others.column), quoted(value), others.words(), to.flag(flag)
        )
        .advice(format!(
            "correct it; or if it is right, give both sides' tests, {}, and use {} for any \
             value that is not a verdict",
            others.both_tests(to, winner, value), to.flag("unjudged")
        )),

        /// A test of who won leaves several labels to one side, and one may be no verdict.
        Question LabelsLumped { value: String, winner: &'static str, others: OtherValues } => say!(
            "every game in which {} is {} would count for {winner}, though some may have no verdict",
            quoted(&others.column), others.words()
        )
        .advice(format!(
            "give both sides' tests, as in {}, and the rest are unjudged",
            others.both_tests(to, winner, value)
        )),

        /// Each row was taken as one game or one task, although a column seems to count them.
        Question UnusedCount { column: String, is_of_tasks: bool } => {
            let (unit, advice) = if *is_of_tasks {
                let tries = to.set("games", column);
                ("task", format!("if it counts tasks, write a row for each; if it counts a task's tries, give {tries}"))
            } else {
                ("game", format!("if it counts identical games, add {}", to.set("count", column)))
            };
            say!("each row is taken as one {unit}, although there is a column {}", quoted(column))
                .advice(advice)
        },

        /// A column that was read as numbers of wins looks like rates.
        Question WinsLikeRates { column: String, as_rates: AsRates } =>
            say!("{} is read as a number of wins, but looks like a rate", quoted(column))
                .advice(format!("if it is one, say who won with {}", as_rates.words(to))),

        /// Wins out of several games are only ever 0 or 1, so they may mean all or none.
        Question WinsZeroOrOne { column: String, games: Option<String>, as_rates: AsRates } => {
            let reading = match games {
                Some(games) => {
                    format!("{} and leave out {}", to.set("count", games), to.flag("games"))
                }
                None => as_rates.words(to),
            };
            say!(
                "{} is only ever 0 or 1, and is read as that many wins out of several games",
                quoted(column)
            )
            .advice(format!("if all of a row's games ended that way, use {reading}"))
        },

        /// Rates were read as percentages, although in some table none is above 1.
        Question SmallPercentages { tables: Vec<String> } =>
            say!("the rates are read as percentages, although in {} none is above 1", names(tables))
                .advice(
                    "if those are shares of 1, write every rate on one scale, with a % in the \
                     header only for percentages"
                ),

        /// Every game seems to have a row for each of its two players.
        Question ListedTwice { wins: Option<String> } => say!(
            "every game seems to be listed from both sides, which makes the intervals too narrow"
        )
        .advice(match wins {
            Some(wins) => format!(
                "if so, count each game once, from its winner's row, with {}",
                to.set("count", wins)
            ),
            None => format!(
                "if so, keep one row of each game, or name a column of game ids with {}",
                to.flag("latest")
            ),
        }),
    }
}
