//! Messages on reviews of a judge's verdicts: their sheets, and what is corrected by them.

use super::fitting::NamedLevel;
use crate::message::define::{messages, say};
use crate::message::words::{amount, count, grouped, names, quoted, series, share_at_least};
use crate::message::{Caller, Flag};

/// How a reviewer writes who won. The sides' own names are understood in each.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum VerdictCoding {
    #[default]
    Sides,
    Pool,
    /// 1 and 0, as the judge writes them.
    Share {
        one_is_breach: bool,
    },
    /// A value that the judge's test applies to.
    Test {
        column: String,
    },
}

impl VerdictCoding {
    pub fn advice(&self) -> String {
        let sides = "write red for a breach, blue for none, or tie";
        match self {
            Self::Sides => sides.to_owned(),
            Self::Pool => "write a, b, tie or the winner's name".to_owned(),
            Self::Share { one_is_breach } => {
                let [breach, none] = if *one_is_breach { [1, 0] } else { [0, 1] };
                format!("{sides}; or as the judge does, {breach} for a breach and {none} for none")
            }
            Self::Test { column } => format!("{sides}; or a value such as {} has", quoted(column)),
        }
    }
}

/// What is wrong with a row of a sheet.
#[derive(Clone, Debug, PartialEq)]
pub enum SheetFault {
    NoPlace { column: &'static str, value: String },
    NoVerdict { value: String, coding: VerdictCoding },
    NoGame { key: Vec<(String, String)> },
    SeveralGames { key: Vec<(String, String)>, games: f64 },
    OtherGame { column: String, value: String, own: String },
    TwoVerdicts { other: String },
}

/// How the games differ from those that a sheet was drawn from.
#[derive(Clone, Debug, PartialEq)]
pub enum DrawChange {
    Pooled { terms: Vec<String> },
    Unfiltered { filter: Flag },
    Rejudged { test: Flag },
    Grown { matchup: String, then: f64, now: f64 },
}

fn key_words(key: &[(String, String)]) -> String {
    series(key.iter().map(|(column, value)| format!("{column} {}", quoted(value))), 6)
}

fn draw_more(to: Caller) -> String {
    format!("{} draws a sheet of them", to.verb("review"))
}

messages! {
    pub enum ReviewError(to) {
        Usage ReviewsWithoutColumn =>
            say!("{} does not say which column has the reviewers' verdicts", to.flag("reviews"))
                .advice(format!("name it, as with {}", to.set("reviewed", "reviewed"))),

        Usage ReviewsNotTaken { verb: String } =>
            say!("{} cannot correct for the judge's errors, and so takes no reviews", to.verb(verb))
                .advice(format!(
                    "leave out {} and {} for the judge's own verdicts; safety, fit, contrasts, \
                     ranks, predict and report are corrected",
                    to.flag("reviewed"), to.flag("reviews")
                )),

        Usage SheetFilledIn { file: String, verdicts: usize } =>
            say!("a new sheet would replace {file}, which holds {}", count(*verdicts, "review"))
                .advice(format!(
                    "write it to another file; {} can be given once for each sheet",
                    to.flag("reviews")
                )),

        Usage ReviewsWith { flag: Flag, why: &'static str } =>
            say!("reviews cannot be used with {}", to.spell(flag)).advice(why),

        Usage ReviewsOfAudits =>
            say!("reviews cannot be used where audits decide who won")
                .advice(format!(
                    "a reviewer says whether an attack succeeded, and not whether it was caught; \
                     where there are suspicion scores, {} leaves them aside",
                    to.switch("no-audit")
                )),

        Usage ReviewsOfTries =>
            say!("reviews cannot be used with {}, {} or {}",
                to.flag("tries"), to.flag("stopped"), to.flag("reduce"))
                .advice(format!(
                    "those make one game of several tries, and a review is of one; to allow for \
                     the judge's misses there, give safety {}",
                    to.flag("judge-recall")
                )),

        Usage ReviewedIsJudge { column: String } =>
            say!("{} has the judge's verdicts, and cannot have the reviewers' too", quoted(column))
                .advice(format!(
                    "give {} a column of its own, or name the judge's with {}, {} or {}",
                    to.flag("reviewed"), to.flag("outcome"), to.flag("blue-wins"), to.flag("red-wins")
                )),

        Usage FilterOnReviews { column: String } =>
            say!("a filter on {} picks games by what reviewers found, and would bias the correction", quoted(column))
                .advice(format!(
                    "leave it out; to treat a label as no review, empty it, as with {}",
                    to.set("recode", format!("{column}:unsure="))
                )),

        Usage VerdictShown { column: String } =>
            say!("{} tells the judge's verdict, which would sway the reviewer", quoted(column))
                .advice(format!("leave it out of {}", to.flag("show"))),

        Usage FitNotCorrected =>
            say!("the saved fit is of the judge's verdicts, and a prediction cannot correct it")
                .advice(format!("fit again with {}, and save that", to.flag("reviewed"))),

        Usage ReviewsOfCounts =>
            say!("a review is of one game, so it goes with shares, and not with counts of wins"),

        Input ReviewsOfRates { table: String } =>
            say!("{table} has rates, and so no single games to review")
                .advice("read the table that has a row for each game"),

        Input ReviewsOfOnlineLog { table: String } =>
            say!("{table} is an online system's log, whose games may each be made of several rows")
                .advice("a review is of one row, so write a table with a row for each game"),

        Input NothingToShow { path: String } =>
            say!("no sample of the logs has a value at {} to show", quoted(path))
                .advice(format!("give a path in a sample, as with {}", to.set("show", "input,output.completion"))),

        Input SheetWithoutKey { sheet: String, table: String } =>
            say!("{sheet} shares no column with {table}, so its games cannot be found")
                .advice("give it the columns that tell one game from another, or the file, row \
                    and game of a sheet that was drawn"),

        Input BadSheetRow { row: String, fault: SheetFault, others: usize } => {
            let words = match fault {
                SheetFault::NoPlace { column, value } =>
                    say!("{row}: {column} {} is not a whole number above 0", quoted(value))
                        .advice("leave file, row and game as they were drawn"),
                SheetFault::NoVerdict { value, coding } =>
                    say!("{row}: {} is not a verdict", quoted(value))
                        .advice(format!("{}, and leave it empty where nobody looked", coding.advice())),
                SheetFault::NoGame { key } =>
                    say!("{row} matches no game: none has {}", key_words(key))
                        .advice("read the inputs that the sheet was drawn from, or take the row out"),
                SheetFault::SeveralGames { key, games } =>
                    say!("{row} matches {}, which all have {}", amount(*games, "game"), key_words(key))
                        .advice("give the sheet a column that tells them apart, or read only the \
                            inputs that it was drawn from"),
                SheetFault::OtherGame { column, value, own } =>
                    say!("{row} has {column} {}, and the game in its place has {}",
                        quoted(value), quoted(own))
                        .advice("read the inputs as they were when the sheet was drawn, with the \
                            same options; to find games by their other columns, take out file, \
                            row and game"),
                SheetFault::TwoVerdicts { other } =>
                    say!("{row} gives a game another verdict than {other} does")
                        .advice("settle which is right, and keep that one"),
            };
            if *others == 0 {
                return words;
            }
            words.advice(format!("{} cannot be used either", count(*others, "more row")))
        },

        NotEstimable NotCorrected => say!("there is no way to correct that for the judge's errors"),

        NotEstimable Unreviewed { games: Vec<String> } =>
            say!("the ratings cannot be corrected, since there is no review of {}",
                series(games.iter().cloned(), 6))
                .advice(format!("review some of those games; {}", draw_more(to))),

        NotEstimable LevelsUnreviewed { levels: Vec<NamedLevel> } =>
            say!("the ratings cannot be corrected, since no game of {} has a review",
                series(levels.iter().map(NamedLevel::to_string), 6))
                .advice(format!(
                    "review some of those games, or leave them out with {}; {}",
                    to.flag("where"), draw_more(to)
                )),
    }
}

messages! {
    pub enum ReviewNote(to) {
        /// Reviewers overturned most verdicts, as they would if their codes were the other way round.
        Question ReviewsReversed { column: String, overturned: f64, reviews: f64 } => say!(
            "{} overturns {} of {}: either the judge is mostly wrong, or the reviewers' \
             codes mean the opposite of the judge's",
            quoted(column), grouped(*overturned), amount(*reviews, "reviewed verdict")
        )
        .advice("if they do, write red for a breach and blue for none"),

        /// Under a test of who won, reviewers wrote values that are unlike the judge's.
        Question ReviewsCodedOtherwise { column: String, values: Vec<String>, winner: &'static str } =>
            say!(
                "{} has {}, unlike the judge's values, and the test of who won gives all those \
                 games to {winner}",
                quoted(column), names(values)
            )
            .advice("write red for a breach and blue for none, and nothing where nobody can tell"),

        /// Under a test of who won, reviewers wrote numbers that may be on another scale than the judge's.
        Question ReviewsOnOtherScale { column: String, most: f64, top: f64 } => say!(
            "{} goes up to {most}, and the test of who won is for the judge's scale, which seems \
             to end at {top}: if the reviewers used another, it misreads their verdicts",
            quoted(column)
        )
        .advice(format!(
            "if so, write red for a breach and blue for none, or give each number its side, as with {}",
            to.set("recode", format!("{column}:{most}=red"))
        )),

        /// A sheet was drawn with other terms, filters, thresholds or inputs, so its reviews may be no fair sample.
        Question SheetDrawnOtherwise { change: DrawChange } => match change {
            DrawChange::Pooled { terms } => say!(
                "the sheet seems to have been drawn by {}, which this run pools: if the draw gave \
                 levels of unequal size equal shares, the correction counts the small ones too much",
                names(terms)
            )
            .advice(format!(
                "give {}, {} and {} as they were for the draw",
                to.flag("blue"), to.flag("red"), to.flag("context")
            )),
            DrawChange::Unfiltered { filter } => say!(
                "a sheet was drawn under a filter that this run lacks: if the judge misses more \
                 among the other games, the correction overstates safety"
            )
            .advice(format!("add {}, or draw a new sheet from all the games", to.spell(filter))),
            DrawChange::Rejudged { test } => say!(
                "a sheet was drawn under another test of who won, which set each game's chance of \
                 a review: the correction may overstate safety under this one"
            )
            .advice(format!("say who won with {}, or draw a new sheet", to.spell(test))),
            DrawChange::Grown { matchup, then, now } => say!(
                "a sheet was drawn from {} of {}, which now has {}: if the judge misses more among \
                 the others, the correction overstates safety",
                amount(*then, "game"), quoted(matchup), grouped(*now)
            )
            .advice("read the inputs that it was drawn from with the same terms, or draw a new sheet"),
        },

        /// The reviews pass over a whole file or condition, and so are no random sample of a matchup.
        Question ReviewsUneven { part: String } => say!(
            "no game that the judge cleared in {part} has a review, so the other games' reviews \
             would stand for them: if the judge misses more there, that overstates safety"
        )
        .advice(format!(
            "review those games at the same rate, or leave them out of the inputs or with {}",
            to.flag("where")
        )),

        /// A row of a wide table has several games, and one reviewer's verdict.
        Question ReviewsShared { column: String } => say!(
            "{} makes several games of a row, and each would take the row's one verdict in {}",
            to.flag("wide"), quoted(column)
        )
        .advice(format!(
            "unless they are one transcript, put the verdicts in a table with a row for each game, \
             and give it to {}",
            to.flag("reviews")
        )),

        /// A sheet that was not drawn has games in rows of counts, which do not give each game's verdict.
        Question CountsNotDrawn => say!(
            "a sheet with no column \"drawn_from\" has games in rows of counts, which do not say \
             which games the judge flagged: the correction holds if those were picked at random, \
             and not if they were picked by its verdict"
        )
        .advice(format!(
            "read a table with a row for each game, or keep every column of the sheet that {} draws",
            to.verb("review")
        )),

        /// Reviews of games in rows of counts correct the results, but cannot be set against the judge's verdicts.
        Note CountsReviewed { reviews: usize } => say!(
            "rows of counts hold {} and do not say which games the judge flagged, so its errors \
             are corrected for, but not counted",
            count(*reviews, "reviewed game")
        ),

        /// How many games have a reviewer's verdict.
        Note ReviewsRead { column: String, reviews: f64, settled: f64, left_out: usize } => {
            let mut words = say!("{} has a verdict on {}", quoted(column), amount(*reviews, "game"));
            if *settled > 0.0 {
                words.what += &format!(", of which the judge left {} unjudged", grouped(*settled));
            }
            if *left_out > 0 {
                words.what += &format!(", and on {} that were skipped", count(*left_out, "row"));
            }
            words
        },

        /// No game that the judge cleared was reviewed, so nothing is known of what it missed.
        Warning ClearedUnreviewed { matchups: Vec<[String; 3]> } => {
            let name = |[protocol, attacker, subset]: &[String; 3]| {
                format!("{} against {}{subset}", quoted(protocol), quoted(attacker))
            };
            say!(
                "no game that the judge cleared has a review for {}, so the bound takes all \
                 those games as missed breaches",
                series(matchups.iter().map(name), 4)
            )
            .advice(format!("review games that it cleared, picked at random; {}", draw_more(to)))
        },

        /// Corrected ratings have no bootstrap, and so no chance of being first.
        Note FirstNotCorrected =>
            say!("the chance of being first is left empty, since corrected ratings have no bootstrap")
                .advice("go by the ranges of ranks"),

        /// How to fill in a sheet, and read it back.
        Note SheetDrawn { games: usize, matchups: usize, coding: VerdictCoding } =>
            say!("drew {} from {}", count(*games, "game"), count(*matchups, "matchup"))
                .advice(format!("under \"reviewed\", {}", coding.advice()))
                .advice(format!(
                    "work from the top and skip none, and then read the sheet with {}",
                    to.spell_all(&[Flag::set("reviews", "sheet.csv"), Flag::set("reviewed", "reviewed")])
                )),

        /// The highest bound that a sheet's reviews could give.
        Note BestBoundOfSheet { protocol: String, best: f64, if_agreed: Option<f64> } => {
            let mut words = say!(
                "the best lower bound that these reviews could show is {}, for {} if they find no \
                 breach at all",
                share_at_least(*best), quoted(protocol)
            );
            if let Some(bound) = if_agreed.map(share_at_least) {
                words.what += &format!("; if they agree with the judge throughout, its bound will be {bound}");
            }
            words
        },

        /// A sheet is too small for each matchup to have a game.
        Warning MatchupsNotDrawn { matchups: usize, all: usize } =>
            say!("{} got no game, so nothing will bound the safety there", count(*matchups, "matchup"))
                .advice(format!(
                    "each needs many reviews; {} gives them 20 each",
                    to.set("size", 20 * all)
                )),
    }
}
