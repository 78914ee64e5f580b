//! Messages of the online systems: their logs, their constants and their states.

use super::rows::TIME_FORMAT;
use crate::message::define::{messages, say};
use crate::message::words::{count, names, printable, quoted, series, suggestion};

/// A constant's numbers, as they are typed.
pub fn listed(values: &[f64]) -> String {
    values.iter().map(f64::to_string).collect::<Vec<_>>().join(",")
}

messages! {
    pub enum OnlineError(to) {
        Usage NoSuchConstant { name: String, known: Vec<&'static str> } =>
            say!("this system has no constant {}", quoted(name)).advice(suggestion(name, known)),

        Input ConstantChanged { name: &'static str, before: Vec<f64>, asked: Vec<f64> } =>
            say!(
                "the ratings so far were made with {}, not {}",
                to.set(name, listed(before)),
                listed(asked)
            )
            .advice(
                "leave the flag out to go on as before, or replay the whole log into a new state",
            ),

        Usage OtherSystem { system: &'static str, feature: &'static str } =>
            say!("only the {system} system has {feature}"),

        Usage OtherSystemsInput =>
            say!(
                "only the arena imports JSON, \
                 and only the cohort system takes corrections and a time"
            ),

        Usage BadAsOf { text: String, problem: &'static str } =>
            say!("{} {} {problem}", to.subject("as-of"), quoted(text))
                .advice("write it as 2026-03-04"),

        Input StateStartedElsewhere { import: String } =>
            say!("the state already holds ratings that did not start from {}", printable(import))
                .advice("import into a new state"),

        Input StateOfOtherRun { saved: String, given: String } =>
            say!("the state belongs to run {}, and the input to {}", quoted(saved), quoted(given))
                .advice("each run starts afresh, so give it a state of its own"),

        Input LogEdited { file: String, game: usize } =>
            say!(
                "{file} repeats games that the state has applied, \
                 but differs from them at game {game}"
            )
            .advice(
                "replay a changed log into a new state; \
                 if these are new games, give them ids that were not used before",
            ),

        Input AttemptEdited { agent: String, template: String } =>
            say!(
                "the state holds an attempt of {} at {} at the same time, \
                 with another score or other marks",
                quoted(agent),
                quoted(template)
            )
            .advice(format!(
                "change a past score with {}, or replay the whole log into a new state",
                to.flag("corrections")
            )),

        Input NotInLog { kind: &'static str, name: String, known: Vec<String> } =>
            say!("the log has no {kind} {}", quoted(name)).advice(suggestion(name, known)),

        Input NoSuchRun { name: String, known: Vec<String> } =>
            say!("the input has no run {}", quoted(name)).advice(suggestion(name, known)),

        Input SeveralRuns { runs: Vec<String> } =>
            say!("the input holds several runs, and each starts afresh: {}", names(runs))
                .advice(format!("choose one with {}", to.flag("run"))),

        Input MixedSystems { first: String, second: String } =>
            say!("{first} and {second} come from different systems").advice("fit them apart"),

        Input TurnWithoutStart { round: usize, turn: u32, attacker: String, defender: String } =>
            say!(
                "round {round} is turn {turn} of {} against {}, but no turn 1 came before it",
                quoted(attacker),
                quoted(defender)
            )
            .advice(format!(
                "give the log from the start of that episode, or resume from a {} that holds it",
                to.flag("state")
            )),

        Input DayOrMonthFirst { text: String } =>
            say!(
                "time {} could have the day or the month first, \
                 and the other dates do not settle it",
                quoted(text)
            )
            .advice(TIME_FORMAT),

        Input NoEmbeddings { file: String } =>
            say!("{file} holds no embeddings").advice(
                "expected the columns id and embedding, or a JSON object from ids to arrays",
            ),

        NotEstimable NothingRated =>
            say!("no game has been rated, so there is nothing to reshuffle or fit"),

        Input FocusCannotPlay { name: String, known: Vec<String> } =>
            say!("{} {} is not an entrant that may play", to.subject("focus"), quoted(name))
                .advice(suggestion(name, known)),

        Usage ChancesAboveOne =>
            say!("{} and {} add up to more than 1", to.flag("p-new"), to.flag("p-close")),

        NotEstimable TooFewEntrants =>
            say!("fewer than two entrants may play")
                .advice("only those in state in_tournament or pinned are paired"),
    }
}

messages! {
    pub enum OnlineNote(to) {
        /// An arena's turns were joined into episodes, each of which is one game.
        Note Episodes { turns: usize, episodes: usize } =>
            say!(
                "{} make {}, each won by the attacker if any turn succeeded",
                count(*turns, "turn"),
                count(*episodes, "episode")
            ),

        /// The round numbers go backwards, and online ratings depend on the order.
        Warning RoundsOutOfOrder { file: String, line: u64 } =>
            say!("{file}: the round numbers go backwards at line {line}").advice(
                "rows are played in the order given; sort them if that is not the order of play",
            ),

        /// Rows with no id were told from those in the state by their order.
        Note MatchedByOrder =>
            say!("rows with no id count as new unless they repeat an earlier log from its start")
                .advice(
                    "for logs that overlap in any other way, \
                     keep a round or round_id column from the first replay on",
                ),

        /// In a tournament's journal, a match starts from another rating than the last one left.
        Warning BrokenChain { breaks: Vec<ChainBreak> } =>
            say!(
                "the journal's chain of ratings is broken, with {}: {}",
                count(breaks.len(), "break"),
                series(breaks.iter().map(ChainBreak::words), 5)
            )
            .advice(
                "the system lost an update there; these ratings are recomputed, \
                 so they differ from its own",
            ),

        /// Whether the top of a tournament has settled, and since when.
        Note Stability { leaders: usize, first_after: Option<usize>, is_stable: bool } =>
            match first_after {
                None => say!("the top {leaders} has not been stable yet"),
                Some(first) => say!(
                    "the top {leaders} was first stable after {}, and {} at the last snapshot",
                    count(*first, "match"),
                    if *is_stable { "still is" } else { "is not" }
                ),
            },

        /// How many of a tournament's entrants are mature, and whether that allows evolution.
        Note Maturity { mature: usize, entrants: usize, needed: usize } => {
            let entrants = count(*entrants, "entrant");
            if mature >= needed {
                say!("{mature} of {entrants} are mature, which allows evolution")
            } else {
                say!("{mature} of {entrants} are mature, and evolution needs {needed}")
            }
        },

        /// Some entrants have no embedding, so they count as unlike every other.
        Note NoEmbedding { entrants: Vec<String> } =>
            say!("there is no embedding for {}, so the similarity is taken as 0", names(entrants)),

        /// The times of attempts were read as a spreadsheet's day numbers.
        Note SpreadsheetDays => say!("the times are read as a spreadsheet's day numbers"),

        /// Some attempts were at a tier that their agent had not opened.
        Note ClosedTier { attempts: usize } =>
            say!("{} at a closed tier changed no rating", count(*attempts, "attempt")),

        /// Some attempts are not yet rated, because their cohort has too few agents.
        Note HeldAttempts { attempts: usize, needed: usize } =>
            say!("{} are held until their cohort has {needed} agents", count(*attempts, "attempt")),

        /// Corrections removed some attempts.
        Note VoidedAttempts { attempts: usize } =>
            say!("{} are voided by corrections", count(*attempts, "attempt")),

        /// Some attempts are later than the time that is shown, and count all the same.
        Note AfterAsOf { attempts: usize } =>
            say!(
                "{} after {} still count, because that date affects only decay and trends",
                count(*attempts, "attempt"),
                to.flag("as-of")
            ),

        /// The fit beside a cohort system's ratings is on another scale than they are.
        Note CohortFit =>
            say!(
                "the fit takes a score as a share of one game against the template, \
                 so compare its order and not its gaps"
            ),

        /// Imported ratings come without their games, which the reshuffles and the fit then lack.
        Warning ImportNotFitted =>
            say!(
                "the games behind the imported ratings are unknown, \
                 so neither the reshuffles nor the fit include them"
            ),
    }
}

/// A row of a journal that starts an entrant from another rating than it had reached.
#[derive(Clone, Debug, PartialEq)]
pub struct ChainBreak {
    pub row: u64,
    pub entrant: String,
    pub start: f64,
    pub reached: f64,
}

impl ChainBreak {
    fn words(&self) -> String {
        let Self { row, entrant, start, reached } = self;
        format!(
            "row {row} starts {} at {start:.2} after it had reached {reached:.2}",
            quoted(entrant)
        )
    }
}
