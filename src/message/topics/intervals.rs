//! Messages on intervals.

use super::fitting::NamedLevel;
use crate::message::caller::{Caller, Flag};
use crate::message::define::{Words, messages, say};
use crate::message::words::{count, grouped, names, percent, printable, quoted, series};

/// A rating or a difference that has an interval.
#[derive(Clone, Debug, PartialEq)]
pub enum Estimated {
    Rating(NamedLevel),
    Difference(String, String),
}

/// Why the best player is not yet known.
#[derive(Clone, Debug, PartialEq)]
pub enum WhyUnsettled {
    Disconnected,
    /// These `rivals` could be more than `elo` above the leader.
    Rivals {
        leader: String,
        rivals: Vec<String>,
        elo: f64,
    },
}

/// `12 of 1,000 refits`
fn of_refits(some: usize, all: usize) -> String {
    format!("{} of {}", grouped(some as f64), count(all, "refit"))
}

fn ignored(to: Caller, kind: &str, what: &str, better: &Flag) -> Words {
    say!("{kind} intervals ignore {what}, and may be too narrow")
        .advice(format!("{} allows for it", to.spell(better)))
}

fn listed(levels: &[NamedLevel]) -> String {
    series(levels.iter().map(NamedLevel::to_string), 6)
}

fn with_counts(levels: &[(NamedLevel, usize)], most: usize) -> String {
    series(levels.iter().map(|(level, times)| format!("{level} ({times})")), most)
}

messages! {
    pub enum IntervalError(to) {
        Usage NeedsClusters { flag: Flag } =>
            say!("{} needs clusters", to.spell(flag))
                .advice(format!("name their column with {}", to.flag("cluster"))),

        NotEstimable OneCluster { column: String } =>
            say!("every game has the same {}, and one cluster says nothing of how clusters vary",
                quoted(column))
            .advice(format!("cluster on a finer column, or give {}", to.set("cluster", "none"))),

        Usage ParametricUnderAudit =>
            say!("{} cannot redraw the honest runs that set the audit threshold",
                to.set("resample", "parametric"))
            .advice("resample games or clusters"),

        NotEstimable NoProfileLimit =>
            say!("a profile limit could not be found")
                .advice(format!("use {}, or add {}",
                    to.set("interval", "wald"), to.flag("prior-sd"))),

        Input TooLargeToProfile =>
            say!("this table is too large for profile intervals, which refit the model many times \
                for each")
            .advice(format!("use {}, or narrow the table with {}",
                to.set("interval", "wald"), to.flag("where"))),

        Input CovarianceTooLarge { ratings: usize, limit: usize } =>
            say!("the fit has {}, and the limit for a covariance is {}",
                count(*ratings, "rating"), count(*limit, "rating"))
            .advice("ask for contrasts against one level instead"),
    }
}

messages! {
    pub enum IntervalNote(to) {
        /// The games come from fewer than 20 clusters.
        Warning FewClusters { column: String, clusters: usize, corrected: bool } =>
            say!("{} has only {}", quoted(column), count(*clusters, "cluster"))
                .advice(if *corrected {
                    "the intervals allow for that, but not for a kind of task that is missing \
                    from so few; play more tasks".to_owned()
                } else {
                    format!("with fewer than 20, intervals tend to be too narrow; {} allows for \
                        that", to.set("interval", "clustered"))
                }),

        /// Some levels have games in fewer than 5 clusters.
        Warning LevelInFewClusters {
            levels: Vec<(NamedLevel, usize)>,
            crossed_column: Option<String>,
            corrected: bool,
        } => {
            let of = crossed_column.as_ref().map(|column| format!(" of {}", quoted(column)));
            say!("these levels span fewer than 5 clusters{}: {}",
                of.unwrap_or_default(), with_counts(levels, 6))
            .advice(if *corrected {
                "their intervals lean on how much the other clusters vary; play them on more \
                tasks".to_owned()
            } else {
                format!("their intervals may be far too narrow; {} allows for that",
                    to.set("interval", "clustered"))
            })
        },

        /// Some intervals rest on so few clusters that they have under 4 degrees of freedom.
        Warning FewDegrees { estimates: Vec<Estimated> } => {
            let name = |estimated: &Estimated| match estimated {
                Estimated::Rating(level) => level.to_string(),
                Estimated::Difference(a, b) => format!("{} against {}", quoted(a), quoted(b)),
            };
            say!("fewer than 4 degrees of freedom (df) for {}",
                series(estimates.iter().map(name), 6))
            .advice("a few clusters decide those intervals, so they are wide and rough; more \
                clusters would help, and more games in each would not")
        },

        /// The terms absorb each cluster's effect, so the intervals hold only for these clusters.
        Warning ClusterEffectAbsorbed { column: String } =>
            say!("the terms already give each {} its own rating, so the games cannot show how \
             much they vary",
                quoted(column))
            .advice(format!("the intervals of those terms hold only for these very values of {}, \
                and not for others like them", quoted(column))),

        /// Some levels rarely lose or rarely win, and their intervals are widened for that.
        Note RareOutcome { levels: Vec<NamedLevel> } =>
            say!("one side lost in fewer than 10 clusters of the games of {}", listed(levels))
                .advice("those intervals are widened to allow for rare tasks that were not \
                    played; more tasks would narrow them"),

        /// This kind of interval treats the audit threshold as known, and may be too narrow.
        Warning ThresholdIgnored { kind: &'static str, better: Flag } =>
            ignored(to, kind, "that the audit threshold is an estimate", better),

        /// This kind of interval ignores the clusters, or the second of two, and may be too narrow.
        Warning ClustersIgnored { kind: &'static str, only: Option<String>, better: Flag } => {
            let what = match only {
                Some(second) => format!("the second of the crossed clusters, {}", quoted(second)),
                None => "that games come in clusters".to_owned(),
            };
            ignored(to, kind, &what, better)
        },

        /// This kind of interval ignores the noise that weights add, and may be too narrow.
        Warning WeightsIgnored { kind: &'static str, balanced: bool, better: Flag } => {
            let weights = if *balanced {
                format!("the weights of {}", to.switch("balance"))
            } else {
                "sampling weights".to_owned()
            };
            ignored(to, kind, &format!("the noise that {weights} add"), better)
        },

        /// Under a prior, the bootstrap is too narrow for levels with few games.
        Warning BootstrapWithPrior { better: Flag } =>
            say!("the bootstrap shows how a shrunken rating varies, not how far the prior has \
                moved it")
            .advice(format!("it is too narrow for levels with few games; prefer {}",
                to.spell(better))),

        /// A fit from an older release keeps a bootstrap limit that few wins or losses make too near.
        Warning BootstrapTooSure { better: Flag } =>
            say!("a level with very few wins or losses may lie beyond its bootstrap limit")
                .advice(format!("check it with {}", to.spell(better))),

        /// Where resampling would be too sure, no robust or bootstrap interval is narrower than Wald's.
        Note WaldFloor =>
            say!("robust and bootstrap limits are widened to Wald's wherever they are narrower")
                .advice("resampling cannot show a loss that never happened, nor the pull of a prior"),

        /// Resampling gave some levels no usable interval, so theirs are widened to Wald's.
        Note CollapsedInterval { levels: Vec<NamedLevel> } =>
            say!("the games are too few or too alike to resample for {}", listed(levels))
                .advice("those intervals had no width or missed their estimate, and are widened \
                    to Wald's"),

        /// Some refits had no finite answer, and Firth's estimate stands in for them.
        Note RefitsSeparated { separated: usize, refits: usize } =>
            say!("in {} some level won or lost every game, so Firth's estimate stands in there",
                of_refits(*separated, *refits)),

        /// Some refits had no answer by any method, and the limits are widened for that.
        Note RefitsFailed { failed: usize, refits: usize } =>
            say!("{} had no answer by any method", of_refits(*failed, *refits))
                .advice("each could lie beyond either limit, so the limits are widened, or \
                 left empty if too many failed"),

        /// Some refits lacked a level, and are left out of that level's interval.
        Note RefitsMissingLevel {
            incomplete: usize,
            refits: usize,
            levels: Vec<(NamedLevel, usize)>,
        } =>
            say!("in {} a level was missing or cut off from the others: {}",
                of_refits(*incomplete, *refits), with_counts(levels, 5))
            .advice("such a refit is left out of that level's interval alone"),

        /// The bootstrap has too few refits for limits at this confidence.
        Warning FewReplicates { refits: usize, confidence: f64, needed: usize } =>
            say!("{} are too few for {} limits, so the extreme refits are shown, and no p-values",
                count(*refits, "refit"), percent(*confidence))
            .advice(format!("use at least {}", to.set("replicates", needed))),

        /// No rival can be much better than the leader, however often one has looked.
        Note BestSettled { term: String, leader: String, elo: f64 } =>
            say!("the best {} is settled: no rival is more than {elo} Elo above {}",
                printable(term), quoted(leader))
            .advice("you may stop; a lead that is measured at stopping tends to be overstated, by \
                about a fifth"),

        /// More games are needed to tell which player is the best.
        Note BestNotSettled { term: String, why: WhyUnsettled } => {
            let opening = format!("the best {} is not settled", printable(term));
            match why {
                WhyUnsettled::Disconnected => say!("{opening}: the games do not connect them all"),
                WhyUnsettled::Rivals { leader, rivals, elo } =>
                    say!("{opening}: {} leads, but {} could be over {elo} Elo above it",
                        quoted(leader), names(rivals))
                    .advice(format!("{} with {} says which games would settle it",
                        to.verb("plan"), to.set("goal", "best"))),
            }
        },
    }
}
