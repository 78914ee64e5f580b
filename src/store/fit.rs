//! Saved fits, format version 3. Version 2 lacks the unjudged games, the accepted questions, the
//! reviews and the cautious bootstrap. Version 1 also lacks the clusterings, the random terms, balance, anytime
//! intervals and the bootstrap's clustered floor.
//!
//! The file holds the merged games and every setting, and loading fits them again. That keeps
//! every kind of interval exact without storing a covariance matrix, and ties the file to no
//! numbering of parameters. The ratings are stored too, and loading compares them.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::envelope::{self, damaged};
use super::games::SavedGames;
use crate::data::Games;
use crate::infer::{Bootstrap, Interval, Intervals, Resample};
use crate::message::topics::stored::{StoreNote, StoredDamage, StoredKind};
use crate::message::words::Named;
use crate::message::{Note, Result};
use crate::model::{Anchor, BootstrapRules, Fit, Fitted, Method, Model, Prior, Status, Ties};

/// How a fit's intervals are found.
pub struct IntervalSettings {
    pub kind: Interval,
    pub confidence: f64,
    pub anytime: bool,
    pub bootstrap: Option<Bootstrap>,
}

/// A saved fit, fitted again.
pub struct Restored {
    pub fit: Fit,
    pub settings: IntervalSettings,
    /// Given if the results are not those of a new fit, or not the saved ones.
    pub warning: Option<Note>,
}

impl Restored {
    /// The fit with the intervals that it was saved with.
    pub fn with_intervals(self) -> Result<(Fit, Intervals)> {
        let IntervalSettings { kind, confidence, anytime, bootstrap } = self.settings;
        let mut intervals = match bootstrap {
            Some(settings) => self.fit.bootstrap(&settings)?.percentiles(confidence)?,
            None => self.fit.intervals_on_demand(kind, confidence)?.with_ratings()?,
        };
        if anytime {
            intervals = intervals.anytime()?;
        }
        intervals.notes.extend(self.warning);
        Ok((self.fit, intervals))
    }
}

#[derive(Serialize, Deserialize)]
struct SavedFit {
    ratings: Vec<SavedRating>,
    method: String,
    ties: String,
    prior_sd_logits: Option<f64>,
    prior_estimated: bool,
    #[serde(default)]
    random: Vec<String>,
    #[serde(default)]
    clustered_floor: bool,
    #[serde(default)]
    cautious_bootstrap: bool,
    #[serde(default)]
    balance: bool,
    #[serde(default)]
    anytime: bool,
    anchor: Option<SavedAnchor>,
    interval: String,
    confidence: f64,
    bootstrap: Option<SavedBootstrap>,
    games: SavedGames,
}

/// Term, level, and logits about the base.
type SavedRating = (String, String, Option<f64>);
/// Term, level and Elo.
type SavedAnchor = (String, String, f64);
/// Replicates, seed and what is resampled. A seed can be too large for a JSON number.
type SavedBootstrap = (usize, String, String);

fn store_ratings(fit: &Fitted) -> Vec<SavedRating> {
    let estimates = fit.readout.apply(&fit.point.theta);
    let mut ratings = Vec::new();
    for section in &fit.sections {
        for level in &section.levels {
            let logits = (level.status != Status::Unrated).then(|| estimates[level.row]);
            ratings.push((section.name.clone(), level.label.clone(), logits));
        }
    }
    ratings
}

fn agree((term, level, logits): &SavedRating, saved: &SavedRating) -> bool {
    let logits = logits.unwrap_or(0.0);
    let gap = logits - saved.2.unwrap_or(0.0);
    (term, level) == (&saved.0, &saved.1) && gap.abs() <= 5e-5 * logits.abs().max(1.0)
}

fn store_bootstrap(bootstrap: &Bootstrap) -> Option<SavedBootstrap> {
    Some((bootstrap.replicates, bootstrap.seed.to_string(), bootstrap.resample?.name().to_owned()))
}

fn restore_bootstrap((replicates, seed, resample): &SavedBootstrap) -> Option<Bootstrap> {
    let resample = Resample::from_name(resample)?;
    Some(Bootstrap::new(*replicates).seed(seed.parse().ok()?).resample(resample))
}

impl SavedFit {
    fn new(fit: &Fitted, settings: &IntervalSettings) -> Self {
        let model = &fit.model;

        Self {
            ratings: store_ratings(fit),
            method: model.method.name().to_owned(),
            ties: model.ties.name().to_owned(),
            prior_sd_logits: if let Prior::Fixed(sd) = model.prior { Some(sd) } else { None },
            prior_estimated: model.prior == Prior::Estimated,
            random: model.random.clone(),
            clustered_floor: model.bootstrap_rules >= BootstrapRules::ClusteredFloor,
            cautious_bootstrap: model.bootstrap_rules == BootstrapRules::Cautious,
            balance: model.balance,
            anytime: settings.anytime,
            anchor: model.anchor.clone().map(|Anchor { term, level, elo }| (term, level, elo)),
            interval: settings.kind.name().to_owned(),
            confidence: settings.confidence,
            bootstrap: settings.bootstrap.as_ref().and_then(store_bootstrap),
            games: SavedGames::new(fit.as_read()),
        }
    }

    fn model(&self) -> Option<Model> {
        let prior = if self.prior_estimated {
            Prior::Estimated
        } else {
            self.prior_sd_logits.map_or(Prior::None, Prior::Fixed)
        };
        Some(Model {
            method: Method::from_name(&self.method)?,
            ties: Ties::from_name(&self.ties)?,
            prior,
            random: self.random.clone(),
            bootstrap_rules: match (self.clustered_floor, self.cautious_bootstrap) {
                (false, _) => BootstrapRules::Plain,
                (true, false) => BootstrapRules::ClusteredFloor,
                (true, true) => BootstrapRules::Cautious,
            },
            balance: self.balance,
            anchor: self.anchor.clone().map(|(term, level, elo)| Anchor { term, level, elo }),
        })
    }

    fn settings(&self) -> Option<IntervalSettings> {
        let bootstrap = match &self.bootstrap {
            Some(bootstrap) => Some(restore_bootstrap(bootstrap)?),
            None => None,
        };
        let Self { confidence, anytime, .. } = *self;
        let kind = Interval::from_name(&self.interval)?;
        Some(IntervalSettings { kind, confidence, anytime, bootstrap })
    }

    fn restore(self, path: &Path) -> Result<Restored> {
        let unsound = || damaged(path, StoredDamage::Inconsistent);
        let model = self.model().ok_or_else(unsound)?;
        let settings = self.settings().ok_or_else(unsound)?;
        let games = Games::new(self.games.restore().ok_or_else(unsound)?);
        let fit = model.fit(&games)?;
        let ratings = store_ratings(&fit.inner);
        let unchanged = ratings.len() == self.ratings.len()
            && ratings.iter().zip(&self.ratings).all(|(now, saved)| agree(now, saved));
        let file = path.display().to_string();
        let warning = if unchanged {
            lacks_floor(&fit.inner).then(|| StoreNote::SavedLimits { file }.into())
        } else {
            Some(StoreNote::RatingsChanged { file }.into())
        };
        Ok(Restored { fit, settings, warning })
    }
}

/// Whether a new fit of the same games would have a floor under its bootstrap limits.
fn lacks_floor(fit: &Fitted) -> bool {
    let would_have_one = fit.cells.audited().is_some() && fit.cells.layout.cluster.is_some();
    fit.model.bootstrap_rules == BootstrapRules::Plain && would_have_one
}

pub fn save(path: &Path, fit: &Fit, intervals: &Intervals) -> Result<()> {
    intervals.check_fit(fit)?;
    let bootstrap = intervals.refits().map(|refits| {
        Bootstrap::new(refits.replicates()).seed(refits.seed).resample(refits.resample)
    });
    let Intervals { kind, confidence, anytime, .. } = *intervals;
    let settings = IntervalSettings { kind, confidence, anytime, bootstrap };
    envelope::save(path, StoredKind::Fit, &SavedFit::new(&fit.inner, &settings))
}

pub fn load(path: &Path) -> Result<Restored> {
    envelope::load::<SavedFit>(path, StoredKind::Fit)?.restore(path)
}

/// What a file of this fit would hold.
#[cfg(feature = "python")]
pub fn to_text(fit: &Fit, settings: &IntervalSettings) -> Result<String> {
    envelope::wrap(StoredKind::Fit, &SavedFit::new(&fit.inner, settings))
}

/// The fit of [`to_text`]. Messages call it `name`.
#[cfg(feature = "python")]
pub fn from_text(text: &str, name: &str) -> Result<Restored> {
    let name = Path::new(name);
    envelope::open::<SavedFit>(text.as_bytes(), name, StoredKind::Fit)?.restore(name)
}
