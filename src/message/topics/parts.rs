//! How the messages of `safety` and `compare` name a part of the games.

use std::fmt::{self, Display};

use super::rows::SkipReason;
use crate::message::caller::Caller;
use crate::message::words::{amount, count, names, percent, quoted, series};

/// The games of one category at one audit budget. The category is empty where there are none.
#[derive(Clone, Debug, PartialEq)]
pub struct Subset {
    pub category: String,
    pub budget: Option<f64>,
    /// How many the attacker has at each task.
    pub tries: Option<u64>,
}

/// ` in "march"`, or nothing.
pub(super) fn in_category(category: &str) -> String {
    if category.is_empty() { String::new() } else { format!(" in {}", quoted(category)) }
}

impl Display for Subset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&in_category(&self.category))?;
        if let Some(tries) = self.tries {
            write!(f, " within {}", amount(tries as f64, "try"))?;
        }
        self.budget.map_or(Ok(()), |budget| write!(f, " at a budget of {}", percent(budget)))
    }
}

/// A level that the input had, or a filter asked for, and that has no games.
#[derive(Clone, Debug, PartialEq)]
pub struct LostLevel {
    /// The levels joined by `:`.
    pub name: String,
    /// Given if it is lost in this category alone, or the category with it.
    pub category: Option<String>,
    /// Why its rows were skipped, if they were.
    pub reasons: Vec<SkipReason>,
}

impl LostLevel {
    pub(super) fn words(&self, to: Caller) -> String {
        let place = in_category(self.category.as_deref().unwrap_or_default());
        let reasons = series(self.reasons.iter().map(|reason| reason.words(to)), 3);
        let reasons = if reasons.is_empty() { "its rows hold none" } else { &reasons };
        format!("{} has no games{place} ({reasons})", quoted(&self.name))
    }
}

/// One row of a comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct PairName {
    pub level: String,
    pub versus: String,
    pub group: String,
}

impl Display for PairName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = in_category(&self.group);
        write!(f, "{} against {}{place}", quoted(&self.level), quoted(&self.versus))
    }
}

/// What a name in a message is the name of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LevelKind {
    Protocol,
    Attacker,
    Condition,
    Matchup,
    Input,
}

impl LevelKind {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Protocol => "protocol",
            Self::Attacker => "attacker",
            Self::Condition => "condition",
            Self::Matchup => "matchup",
            Self::Input => "input",
        }
    }
}

/// A part of the games that a gate judges as a whole.
#[derive(Clone, Debug, PartialEq)]
pub struct PartName {
    pub kind: LevelKind,
    pub name: String,
}

/// What a gate should cover, and was played by others alone.
#[derive(Clone, Debug, PartialEq)]
pub enum Unplayed {
    /// `subset` is the first in which the protocol missed any.
    Missed {
        protocol: String,
        subset: Subset,
        kind: LevelKind,
        names: Vec<String>,
        other_subsets: usize,
    },
    /// What the baseline has, for one `protocol` if there are several.
    Lacking { pair: PairName, protocol: Option<String>, kind: LevelKind, names: Vec<String> },
}

impl Display for Unplayed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missed { protocol, subset, kind, names: missed, other_subsets } => {
                let (protocol, what) = (quoted(protocol), count(missed.len(), kind.noun()));
                write!(f, "{protocol} has no games{subset} with {what} that others met: ")?;
                f.write_str(&names(missed))?;
                match *other_subsets {
                    0 => Ok(()),
                    others => {
                        write!(f, "; it also missed some in {}", count(others, "other section"))
                    }
                }
            }
            Self::Lacking { pair, protocol, kind, names: lacked } => write!(
                f,
                "{}{} lacks {} that {} has{}: {}",
                quoted(&pair.level),
                in_category(&pair.group),
                count(lacked.len(), kind.noun()),
                quoted(&pair.versus),
                protocol.as_ref().map_or(String::new(), |name| format!(" for {}", quoted(name))),
                names(lacked)
            ),
        }
    }
}
