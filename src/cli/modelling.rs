//! The flags that choose the model.

use super::named::named;
use crate::api::{Modelling, PriorSd, Scaling, syntax};
use crate::model::Anchor;
use crate::{Method, Ties};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// auto is maximum likelihood (ml), or Firth's estimate where that has no finite answer
    #[arg(long, default_value = "auto", value_parser = named::<Method>())]
    method: Method,
    /// What a tie counts as
    #[arg(long, default_value = "half", value_parser = named::<Ties>())]
    ties: Ties,
    /// Shrink each level to its term's mean by a normal prior; auto estimates each term's spread
    #[arg(long, value_name = "ELO|auto", value_parser = syntax::prior_sd)]
    prior_sd: Option<PriorSd>,
    /// Give only these terms a prior with an estimated spread, like lme4's (1 | term)
    #[arg(long, value_name = "TERMS", value_delimiter = ',', value_parser = syntax::name)]
    random: Vec<String>,
    /// Rate as if every matchup had equal games; planned games need it
    #[arg(long)]
    balance: bool,
    /// The red players' average rating [default: 1200]
    #[arg(long, value_name = "ELO", allow_negative_numbers = true)]
    base: Option<f64>,
    /// The gap that means odds of ten to one [default: 400]
    #[arg(long, value_name = "ELO")]
    scale: Option<f64>,
    /// Fix one player's rating
    #[arg(long, value_name = "TERM=LEVEL:ELO", value_parser = syntax::anchor)]
    anchor: Option<Anchor>,
}

impl ModelFlags {
    pub fn modelling(&self) -> Modelling {
        Modelling {
            method: self.method,
            ties: self.ties,
            prior_sd: self.prior_sd,
            random: self.random.clone(),
            balance: self.balance,
            anchor: self.anchor.clone(),
        }
    }

    pub fn scaling(&self) -> Scaling {
        Scaling { base: self.base, scale: self.scale }
    }
}
