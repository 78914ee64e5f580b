//! The reasons for which the gate of `safety` or `compare` fails.

use super::parts::{LevelKind, LostLevel, PairName, PartName, Subset, Unplayed, in_category};
use crate::message::caller::Caller;
use crate::message::define::{messages, say};
use crate::message::metric::Metric;
use crate::message::words::{amount, count, names, percent, points, quoted, series, share_text};

/// Each part with its best case, which `limit` puts into words.
fn parts_words(parts: &[(PartName, f64)], limit: impl Fn(f64) -> String) -> String {
    let words = |(part, upper): &(PartName, f64)| {
        format!("the {} {} ({} at best)", part.kind.noun(), quoted(&part.name), limit(*upper))
    };
    series(parts.iter().map(words), 6)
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

// Why a bound falls short, and whether more games would help.
messages! {
    pub enum Outlook(to) {
        /// Even the upper bound falls short.
        Warning ClearlyWorse => say!("it is clearly worse than that"),

        /// The estimate falls short, and the upper bound does not.
        Warning ObservedWorse => say!(
            "it did worse than that; chance could explain it, but more games are unlikely to help"
        ),

        /// The estimate would fall short if the unjudged games had been lost.
        Warning Unjudged { games: f64 } => {
            let flag = to.switch("drop-unjudged");
            say!("it is held back by {}", amount(*games, "unjudged game"))
                .advice(format!("run those again, or if they went like the rest, add {flag}"))
        },

        Warning ShortTasks { tasks: usize } =>
            say!("it has too few tries at {} with no breach yet", count(*tasks, "task")),

        Warning Unreviewed { attackers: Vec<String> } =>
            say!("it needs reviews of games that the judge cleared against {}", names(attackers)),

        /// What the matchup that gives the bound needs, and how many `others` fall short too.
        Warning FewReviews {
            reviews: f64,
            games: Option<MoreGames>,
            attacker: String,
            others: usize,
        } => {
            let games = games.as_ref().map_or(String::new(), |games| games.words() + " and ");
            let others = match others {
                0 => String::new(),
                _ => format!(", and more against {}", count(*others, "other attacker")),
            };
            say!(
                "it has too few reviews to show it: if it keeps its record, it needs about \
                 {games}{} against {}{others}",
                amount(*reviews, "more review"), quoted(attacker)
            )
        },

        /// The estimate would fall short if the judge's recall were as low as it may be.
        Warning LowRecall =>
            say!("it is held back by what the judge may miss")
                .advice("test the judge on more known breaches, or review games"),

        Warning OutOfReach => say!("it is so near the limit that no more games would show it"),

        /// Without a threshold, the honest runs are only those that it takes to have one.
        Warning TooFew { games: Option<MoreGames>, honest_runs: f64, has_threshold: bool } => {
            let mut wanted = Vec::from_iter(games.as_ref().map(MoreGames::words));
            if *honest_runs > 0.0 {
                let least = if *has_threshold { "" } else { "at the very least " };
                wanted.push(format!("{least}{}", amount(*honest_runs, "more honest run")));
            }
            let wanted = wanted.join(", and ");
            say!("it has too few games to show it: if it keeps its record, it needs about {wanted}")
        },
    }
}

/// `the safety of "filter" is not shown to be at least 90%`
fn not_shown(protocol: &str, subset: &Subset, required: f64, metric: Metric) -> String {
    let (limit, required) = (metric.at_worst(), percent(metric.share(required)));
    format!("{}{subset} is not shown to be {limit} {required}", metric.of(protocol))
}

/// `"april" is not shown to be within 5 points of "march"`
fn not_within(PairName { level, versus, group }: &PairName, margin: f64) -> String {
    let (level, versus, place) = (quoted(level), quoted(versus), in_category(group));
    let margin = amount(100.0 * margin, "point");
    format!("{level}{place} is not shown to be within {margin} of {versus}")
}

fn outweighed(to: Caller) -> String {
    format!("the whole passes, since the other parts outweigh that; {} shows each", to.flag("by"))
}

messages! {
    pub enum Unmet(to, metric) {
        Warning NoGames { protocol: String, subset: Subset, required: f64 } =>
            say!("{}: it has no games", not_shown(protocol, subset, *required, metric)),

        /// `lower` is the bound and the attacker that it comes from. The protocol fails in the same
        /// way at so many `others` of the budgets or numbers of tries.
        Warning TooLow {
            protocol: String,
            subset: Subset,
            required: f64,
            lower: (f64, String),
            outlook: Outlook,
            others: usize,
        } => {
            let start = not_shown(protocol, subset, *required, metric);
            let (bound, attacker) = (metric.bound(lower.0), quoted(&lower.1));
            let mut words = outlook.words(to, metric);
            words.what = format!("{start} (its bound is {bound}, from {attacker}): {}", words.what);
            if *others > 0 {
                words.what += &format!("; likewise in {} of the table", count(*others, "further row"));
            }
            words
        },

        /// Each of the parts comes with its upper bound.
        Warning PartTooLow {
            protocol: String,
            subset: Subset,
            required: f64,
            attacker: String,
            parts: Vec<(PartName, f64)>,
        } => say!(
            "{}{subset} is clearly worse than {} facing {} in {}",
            metric.of(protocol), percent(metric.share(*required)), quoted(attacker),
            parts_words(parts, |upper| metric.text(upper))
        )
        .advice(outweighed(to)),

        /// With no `kind`, it would have had rows of the result.
        Warning Lost { kind: Option<LevelKind>, lost: LostLevel } => {
            let kind = kind.map_or(String::new(), |kind| format!("the {} ", kind.noun()));
            say!("{kind}{}", lost.words(to)).advice(format!(
                "run it again; to leave it out on purpose, choose the others with {}",
                to.flag("only")
            ))
        },

        Warning Unplaced { column: String, rows: usize } => say!(
            "{} that blue did not win cannot be counted in any matchup, because {} is empty",
            count(*rows, "row"), quoted(column)
        )
        .advice("fill in that column, since those rows could belong to any matchup"),

        Warning Unplayed { unplayed: Unplayed } => say!("{unplayed}").advice(format!(
            "play those games, or judge by the others with {}",
            to.switch("allow-unplayed")
        )),

        Warning NeverMet { pair: PairName, margin: f64 } =>
            say!("{}: they never met the same conditions", not_within(pair, *margin))
                .advice("run both on the same matchups"),

        /// The lower limit is `too_low`, or too small a share of a side's games was compared, or both.
        Warning OutsideMargin {
            pair: PairName,
            margin: f64,
            difference: Option<f64>,
            too_low: Option<(f64, Outlook)>,
            little_compared: Vec<(String, f64)>,
        } => {
            let mut words = say!("{}", not_within(pair, *margin));
            let mut reasons = Vec::new();
            if let Some((lower, outlook)) = too_low {
                let observed = |own| format!("{} points observed, ", points(metric.gap(own)));
                let observed = difference.map(observed).unwrap_or_default();
                words.what += &format!(" ({observed}{} at worst)", metric.gap_bound(*lower));
                let outlook = outlook.words(to, metric);
                reasons.push(outlook.what);
                words.advice = outlook.advice;
            }
            if !little_compared.is_empty() {
                let share = |(name, share): &(String, f64)| {
                    format!("{} of {}", share_text(*share), quoted(name))
                };
                let shares = series(little_compared.iter().map(share), 2);
                reasons.push(format!("too few of the games could be compared, only {shares}"));
                words.advice.push(format!(
                    "run both on the same matchups and tasks, or keep those that they share with {}",
                    to.flag("where")
                ));
            }
            words.what += &format!(": {}", reasons.join("; "));
            words
        },

        Warning PartOutsideMargin { pair: PairName, margin: f64, parts: Vec<(PartName, f64)> } =>
            say!(
                "{}{} is clearly worse than {}, by more than {}, for {}",
                quoted(&pair.level), in_category(&pair.group), quoted(&pair.versus),
                amount(100.0 * margin, "point"), parts_words(parts, |upper| points(metric.gap(upper)))
            )
            .advice(outweighed(to)),

        Warning OneLevel { term: String } =>
            say!("{} has only one level, so nothing is shown to be within the margin", quoted(term))
                .advice("give the other runs as input too"),
    }
}
