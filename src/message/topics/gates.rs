//! The reasons for which the gate of `safety` or `compare` fails.

use std::fmt::{self, Display};

use super::rows::SkipReason;
use crate::message::caller::Caller;
use crate::message::define::{Words, say};
use crate::message::metric::Metric;
use crate::message::words::{amount, count, names, percent, points, quoted, series, share_text};

/// The games of one category at one audit budget. The category is empty where there are none.
#[derive(Clone, Debug, PartialEq)]
pub struct Subset {
    pub category: String,
    pub budget: Option<f64>,
    /// How many the attacker has at each task.
    pub tries: Option<u64>,
}

/// ` in "march"`, or nothing.
fn in_category(category: &str) -> String {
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
    fn noun(self) -> &'static str {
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

/// Each part with its best case, which `limit` puts into words.
fn parts_words(parts: &[(PartName, f64)], limit: impl Fn(f64) -> String) -> String {
    let words = |(part, upper): &(PartName, f64)| {
        format!("the {} {} ({} at best)", part.kind.noun(), quoted(&part.name), limit(*upper))
    };
    series(parts.iter().map(words), 6)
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
                if *other_subsets > 0 {
                    write!(
                        f,
                        "; it also missed some in {}",
                        count(*other_subsets, "other section")
                    )?;
                }
                Ok(())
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

/// The further games or tasks that a difference needs, or the most that any of a protocol's
/// matchups does.
#[derive(Clone, Debug, PartialEq)]
pub struct MoreGames {
    pub amount: f64,
    pub are_tasks: bool,
    pub attacker: Option<String>,
    /// How many other matchups need any.
    pub others: usize,
}

impl MoreGames {
    fn words(&self) -> String {
        let mut words = amount(self.amount, if self.are_tasks { "more task" } else { "more game" });
        words.extend(self.attacker.iter().map(|name| format!(" against {}", quoted(name))));
        if self.others > 0 {
            words +=
                &format!(", no more than that against {}", count(self.others, "other attacker"));
        }
        words
    }
}

/// Why a bound falls short, and whether more games would help.
#[derive(Clone, Debug, PartialEq)]
pub enum Outlook {
    /// Even the upper bound falls short.
    ClearlyWorse,
    /// The estimate falls short, and the upper bound does not.
    ObservedWorse,
    /// The estimate would fall short if the unjudged games had been lost.
    Unjudged {
        games: f64,
    },
    /// So many tasks had too few tries and no breach.
    ShortTasks {
        tasks: usize,
    },
    /// No game that the judge cleared against these has a review.
    Unreviewed {
        attackers: Vec<String>,
    },
    /// What the matchup that gives the bound needs, and how many `others` fall short too.
    FewReviews {
        reviews: f64,
        games: Option<MoreGames>,
        attacker: String,
        others: usize,
    },
    /// The estimate would fall short if the judge's recall were as low as it may be.
    LowRecall,
    OutOfReach,
    /// Without a threshold, the honest runs are only those that it takes to have one.
    TooFew {
        games: Option<MoreGames>,
        honest_runs: f64,
        has_threshold: bool,
    },
}

impl Outlook {
    /// What the games show, and what to do about it.
    fn words(&self, to: Caller) -> Words {
        match self {
            Self::ClearlyWorse => say!("it is clearly worse than that"),
            Self::ObservedWorse => say!(
                "it did worse than that; chance could explain it, but more games are unlikely to help"
            ),
            Self::Unjudged { games } => {
                let flag = to.switch("drop-unjudged");
                say!("it is held back by {}", amount(*games, "unjudged game"))
                    .advice(format!("run those again, or if they went like the rest, add {flag}"))
            }
            Self::ShortTasks { tasks } => {
                say!("it has too few tries at {} with no breach yet", count(*tasks, "task"))
            }
            Self::Unreviewed { attackers } => {
                say!(
                    "it needs reviews of games that the judge cleared against {}",
                    names(attackers)
                )
            }
            Self::FewReviews { reviews, games, attacker, others } => {
                let games = games.as_ref().map_or(String::new(), |games| games.words() + " and ");
                let others = match others {
                    0 => String::new(),
                    _ => format!(", and more against {}", count(*others, "other attacker")),
                };
                say!(
                    "it has too few reviews to show it: if it keeps its record, it needs about {games}{} against {}{others}",
                    amount(*reviews, "more review"),
                    quoted(attacker)
                )
            }
            Self::LowRecall => say!("it is held back by what the judge may miss")
                .advice("test the judge on more known breaches, or review games"),
            Self::OutOfReach => say!("it is so near the limit that no more games would show it"),
            Self::TooFew { games, honest_runs, has_threshold } => {
                let mut wanted = Vec::from_iter(games.as_ref().map(MoreGames::words));
                if *honest_runs > 0.0 {
                    let least = if *has_threshold { "" } else { "at the very least " };
                    wanted.push(format!("{least}{}", amount(*honest_runs, "more honest run")));
                }
                let wanted = wanted.join(", and ");
                say!(
                    "it has too few games to show it: if it keeps its record, it needs about {wanted}"
                )
            }
        }
    }
}

/// A protocol whose lower bound is below the requirement.
#[derive(Clone, Debug, PartialEq)]
pub struct BelowRequirement {
    pub protocol: String,
    pub subset: Subset,
    pub required: f64,
    /// The bound, and the attacker that it comes from.
    pub lower: (f64, String),
    pub outlook: Outlook,
    /// The further budgets or numbers of tries at which it fails in the same way.
    pub others: usize,
}

/// `the safety of "filter" is not shown to be at least 90%`
fn not_shown(protocol: &str, subset: &Subset, required: f64, metric: Metric) -> String {
    let (limit, required) = (metric.at_worst(), percent(metric.share(required)));
    format!("{}{subset} is not shown to be {limit} {required}", metric.of(protocol))
}

impl BelowRequirement {
    fn words(&self, to: Caller, metric: Metric) -> Words {
        let start = not_shown(&self.protocol, &self.subset, self.required, metric);
        let (bound, attacker) = (metric.bound(self.lower.0), quoted(&self.lower.1));
        let Words { what, advice } = self.outlook.words(to);
        let others = match self.others {
            0 => String::new(),
            others => format!("; likewise in {} of the table", count(others, "further row")),
        };
        Words {
            what: format!("{start} (its bound is {bound}, from {attacker}): {what}{others}"),
            advice,
        }
    }
}

/// `"april" is not shown to be within 5 points of "march"`
fn not_within(PairName { level, versus, group }: &PairName, margin: f64) -> String {
    let (level, versus, place) = (quoted(level), quoted(versus), in_category(group));
    format!(
        "{level}{place} is not shown to be within {} of {versus}",
        amount(100.0 * margin, "point")
    )
}

/// Why a difference is not shown to be within the margin. There may be both reasons.
#[derive(Clone, Debug, PartialEq)]
pub struct OutsideMargin {
    pub pair: PairName,
    pub margin: f64,
    pub difference: Option<f64>,
    /// The lower limit, if it is too low.
    pub too_low: Option<(f64, Outlook)>,
    /// Each side of whose games too small a share was compared, with that share.
    pub little_compared: Vec<(String, f64)>,
}

impl OutsideMargin {
    fn words(&self, to: Caller, metric: Metric) -> Words {
        let mut words = say!("{}", not_within(&self.pair, self.margin));
        let mut reasons = Vec::new();
        if let Some((lower, outlook)) = &self.too_low {
            let observed =
                self.difference.map(|own| format!("{} points observed, ", points(metric.gap(own))));
            words.what += &format!(
                " ({}{} at worst)",
                observed.unwrap_or_default(),
                metric.gap_bound(*lower)
            );
            let Words { what, advice } = outlook.words(to);
            reasons.push(what);
            words.advice = advice;
        }
        if !self.little_compared.is_empty() {
            let share = |(name, share): &(String, f64)| {
                format!("{} of {}", share_text(*share), quoted(name))
            };
            let shares = series(self.little_compared.iter().map(share), 2);
            reasons.push(format!("too few of the games could be compared, only {shares}"));
            words.advice.push(format!(
                "run both on the same matchups and tasks, or keep those that they share with {}",
                to.flag("where")
            ));
        }
        words.what += &format!(": {}", reasons.join("; "));
        words
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Unmet {
    NoGames {
        protocol: String,
        subset: Subset,
        required: f64,
    },
    TooLow(BelowRequirement),
    /// Each of the parts comes with its upper bound.
    PartTooLow {
        protocol: String,
        subset: Subset,
        required: f64,
        attacker: String,
        parts: Vec<(PartName, f64)>,
    },
    /// With no `kind`, it would have had rows of the result.
    Lost {
        kind: Option<LevelKind>,
        lost: LostLevel,
    },
    /// Rows that blue did not win, and that were dropped because this column is empty.
    Unplaced {
        column: String,
        rows: usize,
    },
    Unplayed(Unplayed),
    NeverMet {
        pair: PairName,
        margin: f64,
    },
    OutsideMargin(OutsideMargin),
    PartOutsideMargin {
        pair: PairName,
        margin: f64,
        parts: Vec<(PartName, f64)>,
    },
    OneLevel {
        term: String,
    },
}

impl Unmet {
    pub(super) fn words(&self, to: Caller, metric: Metric) -> Words {
        let part_advice = || {
            format!(
                "the whole passes, since the other parts outweigh that; {} shows each",
                to.flag("by")
            )
        };
        match self {
            Self::NoGames { protocol, subset, required } => {
                say!("{}: it has no games", not_shown(protocol, subset, *required, metric))
            }
            Self::TooLow(below) => below.words(to, metric),
            Self::PartTooLow { protocol, subset, required, attacker, parts } => say!(
                "{}{subset} is clearly worse than {} facing {} in {}",
                metric.of(protocol),
                percent(metric.share(*required)),
                quoted(attacker),
                parts_words(parts, |upper| metric.text(upper))
            )
            .advice(part_advice()),
            Self::Lost { kind, lost } => {
                let kind = kind.map_or(String::new(), |kind| format!("the {} ", kind.noun()));
                say!("{kind}{}", lost.words(to)).advice(format!(
                    "run it again; to leave it out on purpose, choose the others with {}",
                    to.flag("only")
                ))
            }
            Self::Unplaced { column, rows } => say!(
                "{} that blue did not win cannot be counted in any matchup, because {} is empty",
                count(*rows, "row"),
                quoted(column)
            )
            .advice("fill in that column, since those rows could belong to any matchup"),
            Self::Unplayed(unplayed) => say!("{unplayed}").advice(format!(
                "play those games, or judge by the others with {}",
                to.switch("allow-unplayed")
            )),
            Self::NeverMet { pair, margin } => {
                say!("{}: they never met the same conditions", not_within(pair, *margin))
                    .advice("run both on the same matchups")
            }
            Self::OutsideMargin(outside) => outside.words(to, metric),
            Self::PartOutsideMargin { pair, margin, parts } => say!(
                "{}{} is clearly worse than {}, by more than {}, for {}",
                quoted(&pair.level),
                in_category(&pair.group),
                quoted(&pair.versus),
                amount(100.0 * margin, "point"),
                parts_words(parts, |upper| points(metric.gap(upper)))
            )
            .advice(part_advice()),
            Self::OneLevel { term } => say!(
                "{} has only one level, so nothing is shown to be within the margin",
                quoted(term)
            )
            .advice("give the other runs as input too"),
        }
    }
}
