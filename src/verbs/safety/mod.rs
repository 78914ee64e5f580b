//! `safety`: each protocol's bound against the worst attacker that it met.

pub mod claims;
pub mod judge;
pub mod pictures;
pub mod table;

use clap::Args;
use serde::Deserialize;

use super::define::{BY, INPUTS, OUTPUT, READING, SharedOptions, Verb};
use super::request::{Reply, Request};
use crate::message::Result;
use crate::message::questions::UseOfGames;
use crate::observed::{Recall, Safety};
use crate::options::reading::UsefulnessOptions;
use crate::options::syntax::{Confidence, OutOf, Percent};

/// Bound each protocol's safety against the worst attacker that it met
#[derive(Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit safety arena.csv --blue protocol")]
pub struct SafetyOptions {
    /// Fail, with exit status 4, unless every protocol is shown to be this safe against every attacker, as in 90%
    #[arg(long, value_name = "PERCENT")]
    require: Option<Percent>,
    /// Let a protocol meet the requirement although it missed an attacker or a condition that another met
    #[arg(long)]
    allow_unplayed: bool,
    /// List every played matchup, and not only each protocol's worst
    #[arg(long)]
    matchups: bool,
    /// In place of reviews, allow for a judge that found so many of some known breaches, as in 45/50
    #[arg(long, value_name = "FOUND/KNOWN")]
    judge_recall: Option<OutOf>,
    /// The confidence of each bound
    #[arg(long, value_name = "SHARE", default_value = "0.95")]
    confidence: Confidence,
}

impl Verb for SafetyOptions {
    const SHARED: &[SharedOptions] =
        &[UsefulnessOptions::augment_args, BY, INPUTS, OUTPUT, READING];
    const HAS_PICTURE: bool = true;
    const TAKES_REVIEWS: bool = true;

    fn run(self, request: &Request) -> Result<Reply> {
        let mut columns = request.columns()?;
        let safety = Safety {
            confidence: self.confidence.0,
            required: self.require.map(|share| share.0),
            allow_unplayed: self.allow_unplayed,
            matchups: self.matchups,
            tries: columns.read.tries.clone(),
            metric: request.metric()?,
            recall: self.judge_recall.map(|OutOf(found, breaches)| Recall { found, breaches }),
        };
        safety.check()?;
        if !safety.tries.is_empty() {
            // No task is short of one try, and the bounds can do with any that are short of more.
            columns = columns.tries(1);
        }
        columns.read.keeps_origins = safety.required.is_some();
        let games = request.input()?.games(&columns, UseOfGames::Intervals)?;
        Ok(games.safety(&safety)?.table().into())
    }
}
