//! The options that choose the model, the scale of its ratings and their intervals.

use serde::Deserialize;

use super::syntax::{Choice, Confidence, FixedRating, PriorSd};
use crate::infer::{Bootstrap, Interval, Resample};
use crate::ledger::Ledger;
use crate::message::Result;
use crate::model::{Anchor, Method, Model, Ties};
use crate::scale::Scale;
use crate::store::fit::IntervalSettings;

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Model")]
pub struct ModelOptions {
    /// auto is maximum likelihood (ml), or Firth's estimate where that has no finite answer
    #[arg(long, default_value = "auto")]
    method: Choice<Method>,
    /// What a tie counts as
    #[arg(long, default_value = "half")]
    ties: Choice<Ties>,
    /// Shrink each level to its term's mean by a normal prior; auto estimates each term's spread
    #[arg(long, value_name = "ELO|auto")]
    prior_sd: Option<PriorSd>,
    /// Give only these terms a prior with an estimated spread, like lme4's (1 | term)
    #[arg(long, value_name = "TERMS", value_delimiter = ',')]
    pub random: Vec<String>,
    /// Rate as if every matchup had equal games; planned games need it
    #[arg(long)]
    balance: bool,
    #[command(flatten)]
    scale: ScaleOptions,
    /// Fix one player's rating
    #[arg(long, value_name = "TERM=LEVEL:ELO")]
    anchor: Option<FixedRating>,
}

impl ModelOptions {
    pub fn model_and_scale(self, ledger: &mut Ledger) -> Result<(Model, Scale)> {
        let scale = self.scale.scale(ledger)?;
        let mut model = Model::arena()
            .method(self.method.0)
            .ties(self.ties.0)
            .random(self.random)
            .balance(self.balance);
        match self.prior_sd {
            Some(PriorSd::Elo(elo)) => {
                ledger.mark("--scale");
                model = model.prior_sd(elo, scale);
            }
            Some(PriorSd::Estimated) => model = model.estimated_prior(),
            None => {}
        }
        if let Some(FixedRating(Anchor { term, level, elo })) = self.anchor {
            ledger.give("--anchor");
            model = model.anchor(term, level, elo);
        }
        Ok((model, scale))
    }
}

#[derive(clap::Args, Deserialize)]
pub struct ScaleOptions {
    /// The red players' average rating [default: 1200]
    #[arg(long, value_name = "ELO", allow_negative_numbers = true)]
    base: Option<f64>,
    /// The gap that means odds of ten to one [default: 400]
    #[arg(long, value_name = "ELO")]
    scale: Option<f64>,
}

impl ScaleOptions {
    pub fn scale(self, ledger: &mut Ledger) -> Result<Scale> {
        ledger.give_if(self.base.is_some(), "--base");
        ledger.give_if(self.scale.is_some(), "--scale");
        let usual = Scale::default();
        Scale::new(self.base.unwrap_or(usual.base), self.scale.unwrap_or(usual.ten_to_one))
    }
}

// Whatever is left out follows the fit's own settings, and then what suits the games.
#[derive(clap::Args, Deserialize, Clone, Copy, Default)]
#[command(next_help_heading = "Intervals")]
pub struct IntervalOptions {
    /// The kind of interval [default: wald; clustered with clusters, or by matchup if the model misfits; robust with weights or --balance; bootstrap with an audit budget]
    #[arg(long, value_name = "KIND")]
    pub interval: Option<Choice<Interval>>,
    /// The intervals' confidence [default: 0.95]
    #[arg(long, value_name = "SHARE")]
    pub confidence: Option<Confidence>,
    /// The number of bootstrap refits [default: 1000]
    #[arg(long, value_name = "N")]
    pub replicates: Option<usize>,
    /// Seeds the bootstrap and the cross-validation [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// What the bootstrap draws afresh [default: games; clusters if there are any]
    #[arg(long, value_name = "UNIT")]
    pub resample: Option<Choice<Resample>>,
    /// Widen the intervals to hold however often you look, and say when the best player is settled
    #[arg(long)]
    pub anytime: bool,
}

impl IntervalOptions {
    /// All but the kind of interval, which each saved fit keeps for itself.
    pub fn saved(settings: &IntervalSettings) -> Self {
        let bootstrap = settings.bootstrap.as_ref();
        Self {
            interval: None,
            confidence: Some(Confidence(settings.confidence)),
            replicates: bootstrap.map(|bootstrap| bootstrap.replicates),
            seed: bootstrap.map(|bootstrap| bootstrap.seed),
            resample: bootstrap.and_then(|bootstrap| bootstrap.resample).map(Choice),
            anytime: settings.anytime,
        }
    }

    /// Each option that is given changes its own setting, and no other.
    pub fn or(self, defaults: Self) -> Self {
        Self {
            interval: self.interval.or(defaults.interval),
            confidence: self.confidence.or(defaults.confidence),
            replicates: self.replicates.or(defaults.replicates),
            seed: self.seed.or(defaults.seed),
            resample: self.resample.or(defaults.resample),
            anytime: self.anytime || defaults.anytime,
        }
    }

    pub fn confidence(self) -> f64 {
        self.confidence.map_or(0.95, |confidence| confidence.0)
    }

    pub fn bootstrap(self) -> Bootstrap {
        let usual = Bootstrap::default();
        Bootstrap {
            replicates: self.replicates.unwrap_or(usual.replicates),
            seed: self.seed.unwrap_or(usual.seed),
            resample: self.resample.map(|unit| unit.0),
        }
    }

    /// The options that are given, with none marked as used.
    pub fn ledger(self) -> Ledger {
        let mut ledger = Ledger::default();
        ledger.give_if(self.interval.is_some(), "--interval");
        ledger.give_if(self.confidence.is_some(), "--confidence");
        ledger.give_if(self.replicates.is_some(), "--replicates");
        ledger.give_if(self.seed.is_some(), "--seed");
        ledger.give_if(self.anytime, "--anytime");
        ledger.give_if(self.resample.is_some(), "--resample");
        ledger
    }
}
