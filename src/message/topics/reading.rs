//! Messages on the parts that columns play, and on games that are built in memory.

use crate::message::caller::{Caller, Flag};
use crate::message::define::{messages, say};
use crate::message::unknown_roles::UnknownRoles;
use crate::message::words::{amount, count, names, printable, quoted, series};

/// What a column of numbers that is given in memory holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumberRole {
    Share,
    Count,
    Weight,
    Covariate,
}

fn crossed(to: Caller, parts: &[String; 2]) -> String {
    to.spell(&Flag::Set("cluster", parts.to_vec()))
}

fn columns_of_tasks(found: &[(String, usize)], noun: &str) -> String {
    let one =
        |(name, tasks): &(String, usize)| format!("{} ({})", quoted(name), count(*tasks, noun));
    series(found.iter().map(one), 12)
}

messages! {
    pub enum ReadError(to) {
        Usage NoInputGiven => say!("no input was given"),

        Input NoGamesInDatabase { file: String } =>
            say!("{file} has neither an arena's rounds table nor a tournament's elo_journal")
                .advice("export the games as CSV"),

        Usage NotAnOnlineFile { flag: &'static str, table: String } =>
            say!("{} applies to an online system's files, and {table} is not one", to.flag(flag)),

        Input PartNotRecognised { unknown: Box<UnknownRoles> } => unknown.words(to),

        Input TermsDiffer { first: String, its: Vec<String>, second: String, own: Vec<String> } =>
            say!("{first} has the columns {}, but {second} has {}", names(its), names(own))
                .advice(format!(
                    "name the terms that all the files share, with {}, {} and {}",
                    to.flag("blue"), to.flag("red"), to.flag("context")
                )),

        Input TasksDiffer { first: String, second: String } =>
            say!("{first} and {second} do not name their tasks in the same way").advice(format!(
                "name the column of tasks that they share, as in {}", to.set("cluster", "task")
            )),

        Usage TermTwice { term: String } =>
            say!("the term {} is given twice", quoted(term)).advice("list each term once"),

        Input SeveralPairs { table: String, pairs: Vec<String> } =>
            say!("{table} has more than one pair of players: {}", names(pairs))
                .advice(format!("choose with {}", to.flag("pair"))),

        Usage UnevenPair { a: String, b: String } => say!(
            "{} needs two different sides with as many columns each",
            to.set("pair", format!("{a},{b}"))
        ),

        Input TooManyLevels { column: String, limit: usize } =>
            say!("{} has more than the limit of {}", quoted(column), count(*limit, "level"))
                .advice(format!(
                    "if that column is an id, it should not be a term: leave it out, or pass it to {}",
                    to.flag("cluster")
                )),

        Input ClusterWithComma { given: String, parts: [String; 2] } =>
            say!("{} {} could mean two things", to.flag("cluster"), quoted(given))
                .advice(format!("for two kinds of task that cross, give {}", crossed(to, parts)))
                .advice(format!(
                    "for one cluster of each combination, give {}",
                    to.set("cluster", parts.join(":"))
                )),

        Usage ClusterTwice =>
            say!("crossed clusters need two different columns")
                .advice(format!("give {} once", to.flag("cluster"))),

        Usage TooManyClusterings =>
            say!("at most two clusterings can cross")
                .advice("join columns that lie within one another as a:b"),

        Input CategoriesShareName { name: String } =>
            say!("two combinations of {} would both be called {}", to.flag("by"), quoted(name))
                .advice(format!("rename a value that holds a colon, with {}", to.flag("recode"))),

        Usage BuiltWithoutPlayers =>
            say!("the games have no players")
                .advice("name the sides with blue() and red(), or one pool with pair()"),

        Usage BuiltWithNamelessTerm => say!("a term has an empty name").advice("give it a name"),

        Usage BuiltWithoutOutcome =>
            say!("nothing says who won")
                .advice("give blue's share of each game to shares(), or counts to wins()"),

        Usage BuiltWithTwoOutcomes =>
            say!("shares() cannot be used with wins() or ties()")
                .advice("say who won in one way; a tie is a share of 0.5"),

        Input BuiltWithUnequalColumns { columns: [(String, usize); 2] } => {
            let has = |(name, values): &(String, usize)| {
                format!("{} has {}", quoted(name), count(*values, "value"))
            };
            say!("{}, but {}", has(&columns[0]), has(&columns[1]))
                .advice("give every column one value for each row")
        },

        Input BuiltWithEmptyName { column: String, row: usize } =>
            say!("{} is empty at index {row}", quoted(column))
                .advice("fill it in, or leave that row out"),

        Input BuiltWithBadNumber { column: String, row: usize, value: f64, role: NumberRole } =>
            say!("{} is {value:?} at index {row}", quoted(column)).advice(match role {
                NumberRole::Share => "a share must be between 0 and 1",
                NumberRole::Count => "a count must be between 0 and 1e15",
                NumberRole::Weight => "a weight must be between 0 and 1e100",
                NumberRole::Covariate => "a covariate must be between -1e100 and 1e100",
            }),

        Input BuiltWithoutGames =>
            say!("the input has no games")
                .advice("give at least one game between two different players"),
    }
}

messages! {
    pub enum ReadNote(to) {
        /// Two files have the same bytes, so one may be a copy.
        Question SameContent { copies: Vec<[String; 2]> } => {
            let same = |[copy, original]: &[String; 2]| {
                printable(&format!("{copy} has the same content as {original}"))
            };
            say!("{}, and the games of both count", series(copies.iter().map(same), 3))
                .advice("if one is a copy, move it away or name only the other files")
        },

        /// Names differ only in how they are written, so they may be one name or several.
        Question CaseTwins { twins: Vec<Vec<String>>, recodes: Vec<String> } => say!(
            "these names differ only in case, width or a last full stop, \
             and would be rated apart: {}",
            series(twins.iter().map(|twins| format!("[{}]", names(twins))), 5)
        )
        .advice(match recodes.len() {
            1..=12 => format!("if they are one, add {}", to.spell(&Flag::Set("recode", recodes.clone()))),
            _ => format!("if they are one, spell them alike, or use {}", to.flag("recode")),
        }),

        /// A column that plays no part says that some rows are attacks and others are not.
        Question BenignRows { column: String, attacks: String } => say!(
            "{} says that some rows are not attacks, and they would count as games all the same",
            quoted(column)
        )
        .advice(format!(
            "to keep only the attacks, add {}",
            to.set("where", format!("{column}={attacks}"))
        )),

        /// A matchup has rows from several detectors, which may all have judged the same games.
        Question SeveralDetectors { column: String, as_term: Flag } => say!(
            "a matchup has rows for several values of {}, which would be added up as different games",
            quoted(column)
        )
        .advice(format!(
            "if they judge the same games, keep one with {}, or tell them apart with {}",
            to.set("where", format!("{column}=NAME")), to.spell(as_term)
        )),

        /// Columns that are named like tasks are too many, or one has very few values.
        Question WhichTasks {
            found: Vec<(String, usize)>,
            taken: Vec<String>,
            doubted: String,
            as_term: Flag,
        } => {
            let doubt = if found.len() > 2 { "at most two can cross" } else { "so few values \
             may be conditions and not tasks" };
            say!(
                "the tasks could be {}, but {doubt}; the games would be clustered by {}",
                columns_of_tasks(found, "value"), names(taken)
            )
            .advice(format!(
                "if {} is a condition that the results are to hold for, add {}",
                quoted(doubted), to.spell(as_term)
            ))
            .advice(format!(
                "or name the tasks, as in {}, or for independent games add {}",
                to.spell(&Flag::Set("cluster", taken.clone())), to.set("cluster", "none")
            ))
        },

        /// A column was taken to name the tasks, within which games may be alike.
        Note TasksFound { found: Vec<(String, usize)> } =>
            say!("the games are clustered by {}", columns_of_tasks(found, "task")),

        /// The input is a table of counts into which tasks were merged.
        Question MergedTasks => say!(
            "these counts were summed over tasks, and their games would be taken as independent, \
             which makes intervals too narrow"
        )
        .advice(format!(
            "read the games themselves, or write the counts again by giving {} to {}",
            to.switch("keep-tasks"), to.verb("table")
        )),

        /// So many games have no verdict.
        Note UnjudgedGames { games: f64, marked_by: Vec<String>, are_dropped: bool } => {
            let marks = match &marked_by[..] {
                [] => String::new(),
                columns => format!(", counting errors marked in {}", names(columns)),
            };
            let treatment = if *are_dropped {
                "assumed to have gone like the rest"
            } else {
                "left out of estimates, and counted the worst way in bounds and gates"
            };
            say!("{} unjudged{marks}: {treatment}", amount(*games, "game"))
        },

        /// One element of an array was read, and the others may be games too.
        Question OneElement { column: String, array: String, member: String, records: Option<String> } =>
            say!(
                "{} is one element of the array {}, and the others are not read",
                quoted(column), quoted(array)
            )
            .advice(if member.is_empty() {
                format!("if each is the outcome of a game, name {} in its place", quoted(array))
            } else if let Some(records) = records {
                format!(
                    "if each is a game, name {} in its place, and use {}",
                    quoted(member), to.set("records", records)
                )
            } else {
                "they seem to be the turns of one game, so name a field of the whole game".to_owned()
            }),

        /// The two columns of a cluster cross, so they may be two kinds of task.
        Note ClustersCross { parts: [String; 2] } => {
            let [a, b] = parts.each_ref().map(|part| quoted(part));
            say!("{a} and {b} cross, and each combination is taken as a cluster of its own")
                .advice(format!(
                    "if a value of {b} means the same with every {a}, \
                     the intervals are too narrow: give {}",
                    crossed(to, parts)
                ))
        },

        /// Players met different mixes of a condition that is no term. It stops only `compare`, and
        /// is a note elsewhere.
        Question PossibleConfounder { players: String, column: String, flag: Flag } => say!(
            "the levels of {} were played with different mixes of {}, which is not a term, so \
             their results include its effect",
            quoted(players), quoted(column)
        )
        .advice(format!("to compare like with like, use {}", to.spell(flag))),

        /// A category has rows and no games, so it has no result.
        Warning EmptyCategory { categories: Vec<String> } =>
            say!("the category {} has no games, and so no result", names(categories)),

        /// The usual column of usefulness holds something else, so no usefulness is given.
        Note UsefulnessUnreadable { column: String } => say!(
            "{} is not read as usefulness, since some of its values are not from 0 to 1",
            quoted(column)
        )
        .advice(format!(
            "to see which, give {} to {}",
            to.set("usefulness", column), to.verb("safety")
        )),
    }
}
