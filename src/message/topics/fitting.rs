//! Messages on the model and its fit.

use std::fmt::{self, Display};

use crate::message::caller::Caller;
use crate::message::define::{messages, say};
use crate::message::words::{amount, count, grouped, names, printable, quoted, series, suggestion};

/// A level with its term, shown as `protocol "audit"`.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedLevel {
    pub term: String,
    pub level: String,
}

impl NamedLevel {
    pub fn new(term: &str, level: &str) -> Self {
        Self { term: term.to_owned(), level: level.to_owned() }
    }
}

impl Display for NamedLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", printable(&self.term), quoted(&self.level))
    }
}

/// A parameter that is no level of a term.
#[derive(Clone, Debug, PartialEq)]
pub enum Coefficient {
    Covariate(String),
    Advantage,
    Tie,
}

impl Display for Coefficient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Covariate(name) => write!(f, "covariate {}", quoted(name)),
            Self::Advantage => f.write_str("the advantage"),
            Self::Tie => f.write_str("the tie parameter"),
        }
    }
}

/// How a level's games ended, where all of them ended alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unanimous {
    WonNone {
        games: f64,
    },
    LostNone {
        games: f64,
    },
    /// For a condition, which has no side.
    OneSideWon {
        games: f64,
    },
}

/// What in the games leaves an estimate infinite.
#[derive(Clone, Debug, PartialEq)]
pub enum SeparationPattern {
    TieParameter,
    /// The first three of `total` cells in which one side won every game.
    SweptCells {
        first: Vec<String>,
        total: usize,
    },
    /// Groups of players, none of whom took a point from an earlier group.
    Ladder(Vec<Vec<String>>),
}

/// What has no finite estimate, and why.
#[derive(Clone, Debug, PartialEq)]
pub struct InfiniteEstimates {
    pub levels: Vec<(NamedLevel, Option<Unanimous>)>,
    pub coefficients: Vec<Coefficient>,
    pub pattern: SeparationPattern,
}

impl InfiniteEstimates {
    fn what(&self) -> String {
        let with_record = |(level, record): &(NamedLevel, Option<Unanimous>)| {
            let (ending, games) = match *record {
                None => return level.to_string(),
                Some(Unanimous::WonNone { games }) => ("won none of", games),
                Some(Unanimous::LostNone { games }) => ("lost none of", games),
                Some(Unanimous::OneSideWon { games }) => ("one side won all", games),
            };
            format!("{level} ({ending} {})", amount(games, "game"))
        };
        let coefficients = self.coefficients.iter().map(Coefficient::to_string);
        let culprits = series(self.levels.iter().map(with_record).chain(coefficients), 12);
        format!("maximum likelihood has no finite answer for {culprits}")
    }

    fn why(&self, to: Caller) -> String {
        match &self.pattern {
            SeparationPattern::TieParameter => format!(
                "nothing in the games bounds the tie parameter, which {} does not need",
                to.set("ties", "half")
            ),
            SeparationPattern::SweptCells { first, total } => {
                let mut shown: Vec<String> = first.iter().map(|cell| printable(cell)).collect();
                if *total > 3 {
                    shown[2] = format!("{} more", grouped((total - 2) as f64));
                }
                format!(
                    "one side won every game of {}, and no other game limits those ratings",
                    series(shown, 2)
                )
            }
            SeparationPattern::Ladder(groups) => format!(
                "no player of a later group ever beat or tied one of an earlier group: {}",
                series(groups.iter().map(|members| format!("[{}]", names(members))), 12)
            ),
        }
    }
}

/// What would connect the first two groups of a term's levels.
#[derive(Clone, Debug, PartialEq)]
pub enum Connection {
    /// Centring this interaction in its main terms.
    Centre(String),
    /// A game between the first player of each.
    Meet,
    /// Playing the first with a level that the second has met, of one of the `confounded` terms.
    Share {
        confounded: Vec<String>,
        level: NamedLevel,
    },
    EqualGames,
}

impl Connection {
    fn advice(&self, groups: &[Vec<String>]) -> String {
        let [a, b] = [0, 1].map(|group| quoted(&groups[group][0]));
        match self {
            Self::Centre(term) => format!(
                "list {} under the same flag as one of its main terms, so that it is measured \
                 from them",
                quoted(term)
            ),
            Self::Meet => format!("a game between {a} and {b} would connect two of them"),
            Self::Share { confounded, level } => format!(
                "they cannot be told from differences in {}; playing {a} with {level}, as {b} \
                 has, would connect two of them",
                names(confounded)
            ),
            Self::EqualGames => {
                format!("playing {a} and {b} in otherwise equal games would connect two of them")
            }
        }
    }
}

fn aliased(coefficient: &Coefficient) -> String {
    format!("{coefficient} is constant or follows from the other terms and covariates")
}

messages! {
    pub enum FitError(to) {
        Input NoGamesLeft =>
            say!("no games are left to fit").advice("every game is unjudged, is a dropped tie or has weight 0"),

        Input TermIsAnId { term: String, levels: usize, games: f64 } =>
            say!("{} has {} in {}, so it looks like an id and no level can be rated",
                quoted(term), count(*levels, "level"), amount(*games, "game"))
            .advice(format!("leave it out of the terms, or pass it to {}; if it is a term, add {}",
                to.flag("cluster"), to.flag("prior-sd"))),

        Input TooManyParameters { widest: Option<(String, usize)>, limit: usize } => {
            let cause = match widest {
                Some((term, levels)) => format!("{} has {}", quoted(term), count(*levels, "level")),
                None => "there are too many covariates".to_owned(),
            };
            say!("{cause}, and a fit can have at most {}, not counting the largest term that \
             belongs to one side",
                count(*limit, "parameter"))
            .advice(format!("if that column is an id, it should not be a term: leave it out, or pass it to \
                {}", to.flag("cluster")))
        },

        Input TooMuchUndetermined { directions: usize, parameters: usize } =>
            say!("too many ratings cannot be told apart from others: the games leave {} free \
             among {}",
                count(*directions, "direction"), count(*parameters, "parameter"))
            .advice(format!("leave out a term that is an id or has many nested levels, or fit one \
                part with {}", to.flag("where"))),

        Input UnknownTerm { name: String, known: Vec<String> } =>
            say!("the fit has no term {}", quoted(name)).advice(suggestion(name, known)),

        Input UnknownRandomTerm { name: String, known: Vec<String> } =>
            say!("{}: no term is called {}", to.subject("random"), quoted(name))
                .advice(suggestion(name, known)),

        Input UnknownLevel { flag: &'static str, name: String, known: Vec<String> } =>
            say!("{}: no level with games is called {}", to.subject(flag), quoted(name))
                .advice(suggestion(name, known)),

        Input AnchorIsNoPlayer { term: String, known: Vec<String> } =>
            say!("{} needs a term of players, and {} is not one", to.subject("anchor"), quoted(term))
                .advice(suggestion(term, known)),

        Usage AnchorOutOfRange { elo: f64 } =>
            say!("{}'s rating is {elo}, but must be a number between -1e9 and 1e9",
                to.subject("anchor")),

        NotEstimable NoFiniteMaximum { infinite: InfiniteEstimates } =>
            say!("{}", infinite.what())
                .advice(infinite.why(to))
                .advice(format!("{} gives Firth's estimate, which is always finite",
                    to.set("method", "auto"))),

        NotEstimable SpreadUnderSeparation { infinite: InfiniteEstimates } =>
            say!("{}", infinite.what())
                .advice(infinite.why(to))
                .advice(format!("so the games do not settle the spread of the terms; choose one \
                    yourself, such as {}", to.set("prior-sd", 200))),

        NotEstimable SpreadUndetermined =>
            say!("the games do not settle the spread of the terms")
                .advice(format!("choose one yourself, such as {}", to.set("prior-sd", 200))),

        NotEstimable SeparationUndecided { cause: String } =>
            say!("cannot tell whether the ratings are finite ({cause})")
                .advice(format!("{} keeps every rating finite", to.flag("prior-sd"))),

        NotEstimable NoConvergence =>
            say!("the fit did not converge within the precision of 64-bit arithmetic")
                .advice(format!("look for counts or covariates that differ by a factor of 1e12 or \
                    more, or try another {}", to.flag("prior-sd"))),

        Usage OfAnotherFit { results: &'static str } =>
            say!("these {results} belong to another fit"),

        Usage NoThreads { cause: String } =>
            say!("cannot start threads: {cause}").advice(format!("lower {}", to.flag("threads"))),

        Usage Interrupted => say!("interrupted"),
    }
}

messages! {
    pub enum FitNote(to) {
        /// A rating has no finite estimate by maximum likelihood, so Firth's estimate is shown.
        Warning Separation { infinite: InfiniteEstimates, independent_games: bool } => {
            let mut shown = "showing Firth's estimate".to_owned();
            // A profile interval takes every game to be independent.
            if *independent_games {
                let profile = to.set("interval", "profile");
                shown += &format!("; {profile} gives a better bound for a separated level");
            }
            say!("{}", infinite.what()).advice(infinite.why(to)).advice(shown)
        },

        /// A term's levels fall into groups, and ratings compare only within a group.
        Warning Disconnected { term: String, groups: Vec<Vec<String>>, connection: Connection } => {
            let members = |levels: &Vec<String>| {
                format!("[{}]", series(levels.iter().map(|level| quoted(level)), 4))
            };
            say!("{} falls into {} groups that the games do not connect: {}",
                quoted(term), grouped(groups.len() as f64), series(groups.iter().map(members), 4))
            .advice(format!("compare ratings only within a group; {}", connection.advice(groups)))
        },

        /// Some levels have no games, and so no rating.
        Note Unrated { term: String, levels: Vec<String> } =>
            say!("no games, and so no rating, for {} {}", printable(term), names(levels)),

        /// Tied games were left out, as asked.
        Note TiesDropped { games: f64 } =>
            say!("left out {}, as {} asks", amount(*games, "tied game"), to.set("ties", "drop")),

        /// A covariate or the advantage cannot be told from the other terms, and is left out.
        Warning AliasedNumber { coefficient: Coefficient } =>
            say!("{}, so it is left out", aliased(coefficient))
                .advice("the ratings include its effect; to separate it, play the same matchup \
                    with two values of it"),

        /// A covariate or the advantage cannot be told from the terms, so the prior divides them.
        Note PriorDividesNumber { coefficient: Coefficient } =>
            say!("{}", aliased(coefficient))
                .advice("the prior, not the games, decides how much goes to it"),

        /// With no blue players to hold it, the overall level is reported as an advantage.
        Note AdvantageAdded =>
            say!("blue has no players to carry its overall strength, so that is reported as an \
             advantage for blue, or side A"),

        /// A term has the same level in every game, and is left out.
        Note SingleLevel { term: String, level: String } =>
            say!("{} is {} in every game, so it is left out", quoted(term), quoted(level)),

        /// Two terms divide the games alike, so the first one's ratings hold both effects.
        Warning DuplicateTerm { term: String, kept: String } => {
            let [term, kept] = [term, kept].map(|name| quoted(name));
            say!("{term} divides the games exactly as {kept} does, so it is left out")
                .advice(format!("the ratings of {kept} hold the effect of both; to tell them \
                    apart, play one of its levels with two of {term}"))
        },

        /// Each player has one level of another term, which is shown as the mean of its players.
        Note PlayersNested { players: String, parent: String } => {
            let [players, parent] = [players, parent].map(|name| quoted(name));
            say!("{players} is nested in {parent}: each {players} has just one {parent}")
                .advice(format!("each {players} keeps its full rating; a {parent} is shown as the \
                    mean of its players, is already included in theirs, and must not be added \
                    again"))
        },

        /// Each level of a term belongs to one level of another, and compares only within it.
        Note NestedTerm { term: String, parent: String, has_prior: bool } => {
            let [term, parent] = [term, parent].map(|name| quoted(name));
            let division = if *has_prior {
                "the prior, not the games, decides how much goes to each".to_owned()
            } else {
                format!("each {term} is rated against the others of its {parent}, whose rating is \
                    their mean")
            };
            say!("{term} is nested in {parent}: each {term} belongs to just one {parent}")
                .advice(format!("{division}; compare {term} only within a group"))
        },

        /// Gives the spread of each term's prior, as estimated from the games.
        Note EstimatedPrior { spreads: Vec<(String, f64)> } => {
            let spread = |(term, elo): &(String, f64)| format!("{} {elo:.1}", printable(term));
            say!("the prior's standard deviations in Elo, from the games, are {}",
                series(spreads.iter().map(spread), 20))
            .advice("intervals treat these as known, which is too hopeful for a term with only a \
                few levels")
        },

        /// A term's spread was estimated as 0, and a small one stands in for it.
        Warning SpreadAtZero { terms: Vec<String> } =>
            say!("the best estimate of the spread of {} is 0, which would leave no interval",
                names(terms))
            .advice("in its place stands the smallest spread that these games could detect"),

        /// The model misfits and the games are uneven, so the ratings lean on the busiest matchups.
        Note UnevenMatchups =>
            say!("some matchups have far more games than others, and the ratings lean on those")
                .advice(format!("{} rates as if every matchup had equal games",
                    to.switch("balance"))),
    }
}
