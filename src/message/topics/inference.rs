//! Messages on what is made of a fit: ratings, contrasts, ranks, heatmaps, predictions and checks.

use super::fitting::NamedLevel;
use crate::message::caller::Flag;
use crate::message::define::{Words, messages, say};
use crate::message::metric::Metric;
use crate::message::words::{amount, count, names, percent, printable, quoted, series, share_text};

/// An `a:b` term that the model lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct MissingInteraction {
    pub name: String,
    /// What adds it to the model, beside one of its main terms.
    pub flag: Flag,
}

/// A level that is rated below `versus`, and won the larger share when all else was equal.
#[derive(Clone, Debug, PartialEq)]
pub struct ReversedPair {
    pub level: NamedLevel,
    pub versus: String,
    pub share: f64,
    pub versus_share: f64,
    pub adjusted: bool,
}

impl ReversedPair {
    fn sentence(&self) -> String {
        format!(
            "{} is rated below {} but won {}{} to its {}",
            self.level,
            quoted(&self.versus),
            if self.adjusted { "an adjusted " } else { "" },
            share_text(self.share),
            share_text(self.versus_share)
        )
    }
}

/// Why ratings can disagree with a direct comparison.
#[derive(Clone, Debug, PartialEq)]
pub enum ReversalCause {
    AveragedInteractions,
    Missing(MissingInteraction),
    OtherOpponents,
}

/// A protocol that did worse against one attacker than the model's worst allows.
#[derive(Clone, Debug, PartialEq)]
pub struct RefutedWorst {
    pub protocol: String,
    pub attacker: String,
    /// With the `unjudged` games counted for red.
    pub observed: f64,
    pub unjudged: f64,
    pub predicted: f64,
}

impl RefutedWorst {
    fn sentence(&self, metric: Metric) -> String {
        let mut observed =
            format!("{} facing {}", metric.text(self.observed), quoted(&self.attacker));
        if self.unjudged > 0.0 {
            observed += &format!(", counting {} as lost", amount(self.unjudged, "unjudged game"));
        }
        let predicted = metric.text(self.predicted);
        format!(
            "{} was {observed}, where the model's worst is {predicted}",
            metric.of(&self.protocol)
        )
    }
}

/// Which result has no safety for some levels.
#[derive(Clone, Debug, PartialEq)]
pub enum EmptySafety {
    Ratings(Vec<String>),
    Power,
}

/// How a verb can be given fewer pairs of levels to compare.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FewerPairs {
    ByAgainst,
    ByFilter,
}

fn table_loses(what: &str) -> Words {
    say!("a fit from this table would lose {what}")
        .advice("for honest intervals, fit the original input")
}

messages! {
    pub enum InferenceError(to) {
        NotEstimable NothingToCompare =>
            say!("no two of these levels can be compared")
                .advice(format!("choose another term with {}", to.flag("term"))),

        Input TooManyLevels { term: String, levels: usize, limit: usize, remedy: FewerPairs } =>
            say!("{} has {}, and the limit for comparing every pair is {}",
                quoted(term), count(*levels, "level"), count(*limit, "level"))
            .advice(match remedy {
                FewerPairs::ByAgainst =>
                    format!("compare with one level by {}, or choose another term with {}",
                        to.flag("against"), to.flag("term")),
                FewerPairs::ByFilter =>
                    format!("choose another term with {}, or narrow the table with {}",
                        to.flag("term"), to.flag("where")),
            }),

        Usage LevelOfSeveralTerms { level: String } =>
            say!("several terms have a level {}", quoted(level))
                .advice(format!("choose one with {}", to.flag("term"))),

        Usage UnknownMatrix { name: String, known: Vec<&'static str> } =>
            say!("{} {} is unknown", to.subject("matrix"), quoted(name))
                .advice(format!("the choices are {}", names(known))),

        NotEstimable HeatmapOfOneTerm =>
            say!("a heatmap needs two terms, and the fit has one")
                .advice(format!("add a term with {} or {}", to.flag("red"), to.flag("context"))),

        Usage HeatmapAxesClash =>
            say!("a heatmap needs two different terms, or one pair term against itself")
                .advice(format!("choose them with {} and {}", to.flag("rows"), to.flag("columns"))),

        Input HeatmapTooLarge { rows: String, columns: String, cells: usize, limit: usize } =>
            say!("{} against {} makes {}, and the limit is {}",
                quoted(rows), quoted(columns), count(*cells, "cell"), count(*limit, "cell"))
            .advice(format!("choose smaller terms with {} and {}, or narrow the table with {}",
                to.flag("rows"), to.flag("columns"), to.flag("where"))),

        Input NoMatchups =>
            say!("the input has no matchups to predict")
                .advice("give one row for each, with a column for each term"),
    }
}

messages! {
    pub enum InferenceNote(to, metric) {
        /// Matchups differ from what the ratings predict by more than chance.
        Warning Overdispersion { ratio: f64, interaction: Option<MissingInteraction> } => {
            let mut advice = format!("a rating is an average, which may not hold in one matchup; \
                {} shows where", to.verb("check"));
            if let Some(MissingInteraction { name, flag }) = interaction {
                advice += &format!("; of the interactions, {} explains most: add it with {}",
                    quoted(name), to.spell(flag));
            }
            say!("dispersion is {ratio:.1}, where 1 is expected: matchups differ from the ratings \
                by more than chance")
            .advice(advice)
        },

        /// The ratings order two levels one way, and their like-for-like games the other.
        Warning Reversal { pairs: Vec<ReversedPair>, cause: ReversalCause, pairwise: bool } => {
            let cause = match cause {
                ReversalCause::AveragedInteractions =>
                    "a rating averages its level's interactions evenly, whatever their games"
                        .to_owned(),
                ReversalCause::Missing(interaction) =>
                    format!("{} lets a level's effect vary", to.spell(&interaction.flag)),
                ReversalCause::OtherOpponents =>
                    "a rating also rests on games against others".to_owned(),
            };
            let words = say!("the ratings show {} of the order that equal conditions give: {}",
                count(pairs.len(), "reversal"), series(pairs.iter().map(ReversedPair::sentence), 4))
            .advice(format!("do not quote these orders from the ratings; {cause}, though among \
                many pairs a weak reversal can be chance"));
            if *pairwise {
                words
            } else {
                words.advice(format!("{} answers from the games alone, with {}",
                    to.verb("compare"), to.set("term", &pairs[0].level.term)))
            }
        },

        /// A term has too many levels to be searched for reversals.
        Note ReversalsSkipped { terms: Vec<String> } =>
            say!("{} has too many levels to be searched for reversals", names(terms)),

        /// The tests of terms assume more than these games allow, so they have no p-values.
        Note TermsNotTested =>
            say!("the terms have no p-values, since their tests need independent, unweighted \
             games and a model that fits")
            .advice(format!("{} tests differences between levels", to.verb("contrasts"))),

        /// Some games are left out of the cross-validation, since no other fold predicts them.
        Note NotValidated { games: f64 } =>
            say!("{} could not be predicted from the other folds, and are left out of the \
                cross-validation", amount(*games, "game")),

        /// The ratings predict unseen games no better than a constant.
        Warning NoSkill =>
            say!("the ratings predict unseen games no better than a constant does")
                .advice(format!("their order may be noise; add games, drop terms, or shrink with \
                    {}", to.flag("prior-sd"))),

        /// A protocol has a weak spot that its rating hides, so its `worst_safety` is left empty.
        Warning WorstRefuted { protocols: Vec<RefutedWorst> } =>
            say!("the ratings hide a weak spot: {}",
                series(protocols.iter().map(|worst| worst.sentence(metric)), 4))
            .advice(format!("worst_safety is left empty there; {} bounds the worst case from the \
                games alone", to.verb("safety"))),

        /// The games do not determine some levels' mean safety, which is left empty.
        Note SafetyUndetermined { empty: EmptySafety } => match empty {
            EmptySafety::Ratings(levels) =>
                say!("safety is empty for {}: it is a mean over all the table's attackers and \
                    conditions, and the games do not determine some of those matchups",
                    names(levels))
                .advice(format!("{} bounds the matchups that were played", to.verb("safety"))),
            EmptySafety::Power =>
                say!("the games do not determine the safety of some levels, so their rows are \
                    empty")
                .advice("give the size in Elo"),
        },

        /// Each safety is a mean over several audit budgets.
        Note BudgetsPooled { budgets: Vec<f64> } =>
            say!("each safety here takes the audit budgets of {} together, and counts an attack \
                once at each", series(budgets.iter().map(|&budget| percent(budget)), 6))
            .advice(format!("{} keeps them apart; or give one budget", to.verb("safety"))),

        /// A row or a column of a heatmap holds several protocols, or several attackers.
        Note TermsPooled { flag: &'static str, term: String, terms: Vec<String> } =>
            say!("each {} here takes the games of every {} together", printable(term),
                printable(&terms.join(" and ")))
            .advice(format!("{} keeps them apart",
                to.set(flag, format!("{term}:{}", terms.join(":"))))),

        /// A term's levels are compared only within their groups.
        Note WithinGroups { term: String } =>
            say!("levels of {} are compared only within their groups", quoted(term)),

        /// Refits cannot tell some levels' chances of being first, which are left empty.
        Note FirstLeftEmpty { by_matchup: bool } =>
            say!("the chance of being first is left empty {}", if *by_matchup {
                "since resampled games cannot show how much matchups differ"
            } else {
                "for a separated level, and for its rivals if it could be first"
            })
            .advice("go by the ranges of ranks"),

        /// A separated level has no bootstrap draws.
        Note DrawsLeftEmpty { levels: Vec<NamedLevel> } =>
            say!("there are no draws for {}, since resampling cannot show a result that never \
                happened", series(levels.iter().map(NamedLevel::to_string), 6))
            .advice("go by the intervals"),

        /// The games do not determine some predictions, which are left empty.
        Note NotDetermined { predictions: usize } =>
            say!("the games do not determine {}, so the cells are left empty", count(*predictions, "prediction"))
                .advice("each combines levels that the games do not connect, or whose effects \
                 they cannot tell apart"),

        /// A table of counts does not hold the uncertainty of the audit threshold.
        Warning TableLosesThreshold => table_loses("the uncertainty of the audit threshold"),

        /// A table of counts does not hold the noise that sampling weights add.
        Warning TableLosesWeights =>
            table_loses("the noise that the sampling weights add, since its wins are already \
             weighted"),

        /// A table of counts holds each tie as half a win for each side.
        Note TableSplitsTies => say!("each tie is written as half a win for each side"),
    }
}
