//! Messages of `safety` and `compare`, which answer from the games alone.

use std::collections::BTreeSet;

use super::gates::Unmet;
use super::parts::{LostLevel, PairName, Subset, Unplayed};
use crate::message::define::{Words, messages, say};
use crate::message::words::{
    count, grouped, names, percent, quoted, series, share_text, suggestion,
};

messages! {
    pub enum BoundError(to) {
        Input OnePool { verb: &'static str } =>
            say!("{verb} needs a blue side and a red one, and these games are among one pool \
             of players")
                .advice(format!(
                    "name the sides with {} and {}, or test the players' ratings with contrasts",
                    to.flag("blue"),
                    to.flag("red")
                )),

        Usage MarginWithoutBaseline =>
            say!("{} needs a level to measure from", to.flag("margin"))
                .advice(format!("name it with {}", to.flag("against"))),

        Usage NoBlueTerm =>
            say!("there is no blue term to compare")
                .advice(format!("name a column with {}", to.flag("term"))),

        Input NoColumnToCompare { name: String, known: Vec<String> } =>
            say!("{}: the games have no column {}", to.subject("term"), quoted(name))
                .advice(suggestion(name, known)),

        Input NoBaseline { name: String, known: Vec<String> } =>
            say!("{}: no level is called {}", to.subject("against"), quoted(name))
                .advice(suggestion(name, known)),

        Input TooManyComparisons { asked: usize, limit: usize } =>
            say!(
                "that makes {}, and the limit is {}",
                count(*asked, "comparison"),
                count(*limit, "comparison")
            )
            .advice(format!(
                "compare with one level by {}, or choose levels with {}",
                to.flag("against"),
                to.flag("only")
            )),

        Usage CategoriesCompared { term: String } =>
            say!("{} is both compared and the column of {}", quoted(term), to.flag("by"))
                .advice(format!("leave out {}", to.flag("by"))),

        NotEstimable NothingToCompare { term: String } =>
            say!("every game has the same {}, so there is nothing to compare", quoted(term))
                .advice(format!(
                    "give the other runs as input too, or choose another column with {}",
                    to.flag("term")
                )),
    }
}

messages! {
    pub enum BoundNote(to, metric) {
        /// The gate of `safety` or `compare` has failed, for this reason.
        Warning RequirementNotMet { reason: Box<Unmet> } => reason.words(to, metric),

        /// A requirement looks like a limit on attack success, and is one on safety.
        Warning RequirementIsSafety { required: f64 } =>
            say!(
                "{} is a safety even with {}, so it allows an attack success of {}",
                to.set("require", percent(*required)), to.switch("asr"), percent(1.0 - required)
            )
            .advice(format!(
                "to allow at most {}, use {}",
                percent(*required), to.set("require", percent(1.0 - required))
            )),

        /// A protocol did not meet every attacker, so its bound covers fewer of them.
        Warning UnequalAttackers { met: FewerMet } =>
            say!(
                "the protocols met different attackers{}: of the {} in all, {}",
                met.subset,
                met.all,
                met.listed()
            )
            .advice(format!(
                "a bound says nothing of an attacker that was not met; {} lists those that were",
                to.switch("matchups")
            )),

        /// Games that a gate asks for were not played, and the user has allowed that.
        Warning UnplayedAllowed { unplayed: Unplayed } =>
            say!("{unplayed}").advice("the gate says nothing of those games"),

        /// The protocols were run in different conditions, so their bounds are of different mixes.
        Warning UnequalConditions { columns: Vec<String>, met: FewerMet } =>
            say!(
                "the protocols met different conditions{}: of {} in {}, {}",
                met.subset,
                met.all,
                names(columns),
                met.listed()
            )
            .advice(format!(
                "each bound is for the protocol's own mix; {} compares like with like",
                to.verb("compare")
            )),

        /// A protocol of the input has no games left, and so no bound.
        Warning ProtocolLost { lost: LostLevel } => say!("{}", lost.words(to)),

        /// Too few honest runs bound the audit threshold, so the lower bound catches no attack.
        Warning ThresholdUnbounded { shortages: Vec<HonestShortage> } => {
            let HonestShortage { label, runs, .. } = &shortages[0];
            let name = if label.is_empty() { "the input".to_owned() } else { quoted(label) };
            let own = shortages.iter().filter(|shortage| shortage.label == *label);
            let pools: BTreeSet<&String> = shortages.iter().map(|shortage| &shortage.label).collect();
            let others = match pools.len() - 1 {
                0 => String::new(),
                others => format!("; likewise for {}", count(others, "other group")),
            };
            say!(
                "too few honest runs to be sure of the audit threshold, so bounds assume that \
                 no attack is caught: {name} has {}, and needs {}{others}",
                grouped(*runs as f64), series(own.map(HonestShortage::need), 6)
            )
            .advice(format!("add honest runs, or raise {}", to.flag("audit-budget")))
        },

        /// Some rows have no usefulness, and are left out of its mean.
        Note UsefulnessUnrecorded { column: String, rows: usize } =>
            say!(
                "{} is empty in {}, which usefulness leaves out",
                quoted(column),
                count(*rows, "row")
            ),

        /// The protocols' usefulness is over different kinds of run, so there is no frontier.
        Warning UsefulnessMixed { some_are_honest: bool } => {
            let cause = if *some_are_honest {
                "is over honest runs for some protocols, and over attacks for those that have none"
            } else {
                "is over each protocol's own attackers, since no attacker met them all"
            };
            say!("usefulness {cause}, so no frontier is marked")
                .advice("those values cannot be compared; add honest runs for each protocol")
        },

        /// Two levels never met the same conditions, so they have no difference.
        Warning NeverCompared { pairs: Vec<PairName>, held_equal: Vec<String> } => {
            let what = say!(
                "no games in equal conditions, and so no difference, for {}",
                series(pairs.iter().map(PairName::to_string), 4)
            );
            if held_equal.is_empty() {
                what
            } else {
                what.advice(format!(
                    "both sides need games with the same {}; \
                     a column that is not a term is not held equal",
                    names(held_equal)
                ))
            }
        },

        /// Games with no counterpart are left out of a difference.
        Warning GamesLeftOut { compared: Vec<(PairName, [f64; 2])> } => left_out(compared),
    }
}

/// Each pair comes with the share of either side's games that was compared.
fn left_out(compared: &[(PairName, [f64; 2])]) -> Words {
    let shares = |(pair, compared): &(PairName, [f64; 2])| {
        let [own, others] = compared.map(|share| share_text((1.0 - share).max(0.0)));
        format!("{own} and {others} for {pair}")
    };
    say!(
        "games that the other side did not also play are left out: {}",
        series(compared.iter().map(shares), 2)
    )
    .advice(
        "a difference holds only for the conditions that both sides met; \
         with fewer terms, less is held equal and less is left out",
    )
}

/// The protocols that met less than `all` the attackers or conditions, each with how many it met.
#[derive(Clone, Debug, PartialEq)]
pub struct FewerMet {
    pub subset: Subset,
    pub all: usize,
    pub protocols: Vec<(String, usize)>,
}

impl FewerMet {
    fn listed(&self) -> String {
        series(self.protocols.iter().map(|(name, met)| format!("{} met {met}", quoted(name))), 6)
    }
}

/// Honest runs that are too few for their threshold.
#[derive(Clone, Debug, PartialEq)]
pub struct HonestShortage {
    /// What they are matched on, which may be nothing.
    pub label: String,
    pub runs: usize,
    pub budget: f64,
    pub needed: Option<f64>,
}

impl HonestShortage {
    fn need(&self) -> String {
        let needed = self.needed.map_or("far more".to_owned(), grouped);
        format!("{needed} at {}", percent(self.budget))
    }
}
