//! The flags that choose the intervals.

use super::named::named;
use crate::api::{Uncertainty, syntax};
use crate::{Interval, Resample};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Intervals")]
pub struct IntervalFlags {
    /// The kind of interval [default: wald; clustered with clusters; robust with weights or --balance; bootstrap with an audit budget]
    #[arg(long, value_name = "KIND", value_parser = named::<Interval>())]
    interval: Option<Interval>,
    /// The intervals' confidence [default: 0.95]
    #[arg(long, value_name = "SHARE", value_parser = syntax::confidence)]
    confidence: Option<f64>,
    /// The number of bootstrap refits [default: 1000]
    #[arg(long, value_name = "N")]
    replicates: Option<usize>,
    /// Seeds the bootstrap and the cross-validation [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// What the bootstrap draws afresh [default: games; clusters if there are any]
    #[arg(long, value_name = "UNIT", value_parser = named::<Resample>())]
    resample: Option<Resample>,
    /// Widen the intervals to hold however often you look, and say when the best player is settled
    #[arg(long)]
    anytime: bool,
}

impl IntervalFlags {
    pub fn uncertainty(&self) -> Uncertainty {
        let &Self { interval, confidence, replicates, seed, resample, anytime } = self;
        Uncertainty { interval, confidence, replicates, seed, resample, anytime }
    }
}
