//! What each warning means for a result, in the words of a reader who has no command line.

use heck::ToSnakeCase;

use super::audits::AuditNote;
use super::bounds::BoundNote;
use super::fitting::FitNote;
use super::inference::InferenceNote;
use super::intervals::IntervalNote;
use super::reading::ReadNote;
use super::reviews::ReviewNote;
use super::rows::RowNote;
use super::tries::TriesNote;
use crate::message::{Message, Note};

/// Where a caveat's particulars come from.
#[derive(Clone, Copy, PartialEq)]
pub enum Particulars {
    /// The note's first line, which needs no training to read.
    Fact,
    /// The names of the rows that it concerns.
    Rows,
    Omitted,
}

/// Notes with the same meaning make one caveat.
#[derive(Clone, Copy, PartialEq)]
pub struct PlainMeaning {
    pub heading: &'static str,
    /// What follows for the result.
    pub consequence: &'static str,
    pub particulars: Particulars,
}

/// Whether a note is one of these variants. A saved fit keeps only a note's code, which is the
/// name of its variant.
macro_rules! is_one_of {
    ($note:expr, $($topic:ident::$variant:ident)|+) => {
        match $note.message() {
            $(Message::$topic($topic::$variant { .. }))|+ => true,
            Message::Stored { code, .. } => {
                [$(stringify!($variant)),+].iter().any(|name| name.to_snake_case() == *code)
            }
            _ => false,
        }
    };
}

pub fn tells_of_lost_level(note: &Note) -> bool {
    is_one_of!(note, RowNote::LevelLost)
}

pub fn tells_of_pooled_budgets(note: &Note) -> bool {
    is_one_of!(note, InferenceNote::BudgetsPooled)
}

pub fn tells_of_pooled_terms(note: &Note) -> bool {
    is_one_of!(note, InferenceNote::TermsPooled)
}

pub fn tells_of_reviewed_counts(note: &Note) -> bool {
    is_one_of!(note, ReviewNote::CountsReviewed)
}

const ACCEPTED: PlainMeaning = PlainMeaning {
    heading: "The data can be read in two ways.",
    consequence: "Whoever ran the analysis chose the reading as it stands.",
    particulars: Particulars::Fact,
};

/// Defines [`meaning`].
macro_rules! meanings {
    ($(
        $($topic:ident::$variant:ident)|+ => ($heading:expr, $consequence:expr, $particulars:ident),
    )*) => {
        pub fn meaning(note: &Note) -> Option<PlainMeaning> {
            if note.is_accepted() {
                return Some(ACCEPTED);
            }
            $(if is_one_of!(note, $($topic::$variant)|+) {
                return Some(PlainMeaning {
                    heading: $heading,
                    consequence: $consequence,
                    particulars: Particulars::$particulars,
                });
            })*
            None
        }
    };
}

const TOO_NARROW: &str = "The intervals may be too narrow.";

meanings! {
    FitNote::Separation => (
        "Some results all went one way.",
        "Where one side never won, overall or in some matchups, the games set no limit on the \
         gap. The ratings are then cautious stand-ins, and the true gap may be much larger.",
        Rows
    ),

    FitNote::Disconnected | InferenceNote::WithinGroups => (
        "Not all can be compared.",
        "Ratings and ranks mean nothing from one group to another.",
        Fact
    ),

    InferenceNote::Reversal => (
        "Some ratings are in the wrong order.",
        "Where two met the same conditions, the lower-rated one did better. Do not quote their \
         order from the ratings, though among many pairs a weak case can be chance.",
        Rows
    ),

    InferenceNote::WorstRefuted => (
        "The ratings hide a weak spot.",
        "Against one attacker, the real result was clearly worse than the ratings predict. Go \
         by the worst that was observed.",
        Rows
    ),

    InferenceNote::Overdispersion => (
        "The ratings do not tell the whole story.",
        "Some matchups went better or worse than any one rating for each player can explain. \
         Read a rating as an average, and do not predict a single matchup from it.",
        Omitted
    ),

    InferenceNote::NoSkill => (
        "The ratings predict nothing.",
        "On games that they had not seen, they did no better than one guess for all.",
        Omitted
    ),

    BoundNote::UnequalAttackers => (
        "Not all met the same attackers.",
        "A bound says nothing of an attacker that was not met, so one that met fewer \
         may only look safer.",
        Rows
    ),

    BoundNote::UnequalConditions => (
        "Not all met the same conditions.",
        "Each bound is for the conditions that were played, so one that was spared \
         the hard ones may only look safer.",
        Rows
    ),

    ReviewNote::ClearedUnreviewed => (
        "Nothing is known of what the judge missed.",
        "Against some attackers, nobody reviewed a game that the judge cleared, so the lower \
         bound takes all those games as breaches. Reviews of them would raise it.",
        Rows
    ),

    BoundNote::ThresholdUnbounded => (
        "There are too few honest runs.",
        "They cannot show which suspicion score the audit budget allows, so the bound assumes \
         that no attack is caught. More honest runs would tighten it.",
        Rows
    ),

    InferenceNote::BudgetsPooled => (
        "Several audit budgets are taken together.",
        "At the smallest budget, more attacks succeed than is shown.",
        Fact
    ),

    InferenceNote::TermsPooled => (
        "Several matchups are taken together.",
        "Any one of them may be less safe than is shown.",
        Fact
    ),

    AuditNote::FewHonestRuns => (
        "There are too few honest runs.",
        "The result at this budget is a rough guess, so its limits are very wide.",
        Fact
    ),

    IntervalNote::ClustersIgnored => (
        TOO_NARROW,
        "They do not fully allow for games on the same task ending alike.",
        Omitted
    ),

    IntervalNote::ThresholdIgnored => (
        TOO_NARROW,
        "They take the audit threshold as known, although it comes from a limited number of \
         honest runs.",
        Omitted
    ),

    IntervalNote::WeightsIgnored => (
        TOO_NARROW,
        "They do not allow for some games counting more than others.",
        Omitted
    ),

    IntervalNote::BootstrapWithPrior => (
        TOO_NARROW,
        "The ratings were pulled towards their average, and the intervals do not show how \
         far.",
        Omitted
    ),

    IntervalNote::FewReplicates => (
        "The intervals are rough.",
        "The games were resampled too few times to place the limits well.",
        Omitted
    ),

    IntervalNote::RefitsSeparated | IntervalNote::BootstrapTooSure => (
        "Some intervals are rough.",
        "In some resamples of the games a player always won or always lost, and a cautious \
         stand-in was used.",
        Omitted
    ),

    IntervalNote::FewClusters => (
        "There are few tasks.",
        "The results may not carry over to kinds of task that are missing from so few.",
        Omitted
    ),

    IntervalNote::LevelInFewClusters => (
        "Some were tried on very few tasks.",
        "With fewer than five, an interval rests more on assumption than on games.",
        Rows
    ),

    IntervalNote::FewDegrees => (
        "A few tasks decide some intervals.",
        "Those intervals are wide and rough. More tasks would help, and more repeats would \
         not.",
        Rows
    ),

    IntervalNote::ClusterEffectAbsorbed => (
        "The intervals hold only for these tasks.",
        "The games cannot show how much tasks differ from each other.",
        Omitted
    ),

    FitNote::SpreadAtZero => (
        "Some ratings were pulled almost to their average.",
        "The games show no sure difference among them.",
        Omitted
    ),

    ReadNote::PossibleConfounder => ("A difference may have another cause.", "", Fact),

    FitNote::AliasedNumber | FitNote::PriorDividesNumber | FitNote::DuplicateTerm => (
        "Two effects cannot be told apart.",
        "The ratings hold both.",
        Fact
    ),

    InferenceNote::NotDetermined
    | IntervalNote::RefitsFailed
    | InferenceNote::SafetyUndetermined => (
        "Some values are missing.",
        "The games do not determine them, so they are left empty.",
        Omitted
    ),

    BoundNote::NeverCompared | BoundNote::GamesLeftOut => (
        "Not all games could be compared.",
        "A difference holds only for the conditions that both sides met.",
        Fact
    ),

    BoundNote::UsefulnessMixed => ("Usefulness was not measured alike for all.", "", Fact),

    AuditNote::AttacksUnscored => ("Some attacks had no monitor.", "", Fact),

    RowNote::LevelLost
    | BoundNote::UnplayedAllowed
    | BoundNote::ProtocolLost
    | AuditNote::AllUnnoticed
    | ReadNote::EmptyCategory => (
        "Something is missing from the results.",
        "Nothing is claimed about it.",
        Fact
    ),

    TriesNote::ReducedWithoutCluster => ("All the tries of a matchup are one game.", "", Fact),

    BoundNote::RequirementNotMet => ("A requirement is not met.", "", Fact),
}
