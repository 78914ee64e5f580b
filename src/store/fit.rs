//! Saved fits, format version 3. Version 2 lacks the unjudged games, the accepted questions, the
//! reviews and the cautious bootstrap. Version 1 also lacks the clusterings, the random terms, balance, anytime
//! intervals and the bootstrap's clustered floor.
//!
//! The file holds the merged games and every setting, and loading fits them again. That keeps
//! every kind of interval exact without storing a covariance matrix, and ties the file to no
//! numbering of parameters. The ratings are stored too, and loading compares them.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::envelope::{self, damaged, positional};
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
    pub bootstrap: Option<BootstrapSettings>,
}

#[derive(Clone, Copy)]
pub struct BootstrapSettings {
    pub replicates: usize,
    pub seed: u64,
    pub resample: Resample,
}

impl IntervalSettings {
    fn of(intervals: &Intervals) -> Self {
        let bootstrap = intervals.refits().map(|refits| BootstrapSettings {
            replicates: refits.replicates(),
            seed: refits.seed,
            resample: refits.resample,
        });
        Self {
            kind: intervals.kind,
            confidence: intervals.confidence,
            anytime: intervals.anytime,
            bootstrap,
        }
    }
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
            Some(BootstrapSettings { replicates, seed, resample }) => {
                let settings = Bootstrap::new(replicates).seed(seed).resample(resample);
                self.fit.bootstrap(&settings)?.percentiles(confidence)?
            }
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

positional! {
    struct SavedRating {
        term: String,
        level: String,
        /// About the base.
        logits: Option<f64>,
    }
}

positional! {
    struct SavedAnchor {
        term: String,
        level: String,
        elo: f64,
    }
}

positional! {
    struct SavedBootstrap {
        replicates: usize,
        /// A seed can be too large for a JSON number.
        seed: String,
        resample: String,
    }
}

impl SavedRating {
    fn all(fit: &Fitted) -> Vec<Self> {
        let estimates = fit.readout.apply(&fit.point.theta);
        let mut ratings = Vec::new();
        for section in &fit.sections {
            for level in &section.levels {
                ratings.push(Self {
                    term: section.name.clone(),
                    level: level.label.clone(),
                    logits: (level.status != Status::Unrated).then(|| estimates[level.row]),
                });
            }
        }
        ratings
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let logits = self.logits.unwrap_or(0.0);
        let gap = logits - other.logits.unwrap_or(0.0);
        self.term == other.term
            && self.level == other.level
            && gap.abs() <= 5e-5 * logits.abs().max(1.0)
    }
}

impl SavedBootstrap {
    fn new(BootstrapSettings { replicates, seed, resample }: BootstrapSettings) -> Self {
        Self { replicates, seed: seed.to_string(), resample: resample.name().to_owned() }
    }

    fn restore(&self) -> Option<BootstrapSettings> {
        Some(BootstrapSettings {
            replicates: self.replicates,
            seed: self.seed.parse().ok()?,
            resample: Resample::from_name(&self.resample)?,
        })
    }
}

impl SavedFit {
    fn new(fit: &Fitted, settings: &IntervalSettings) -> Self {
        let model = &fit.model;
        let anchor = |Anchor { term, level, elo }| SavedAnchor { term, level, elo };
        Self {
            ratings: SavedRating::all(fit),
            method: model.method.name().to_owned(),
            ties: model.ties.name().to_owned(),
            prior_sd_logits: if let Prior::Fixed(sd) = model.prior { Some(sd) } else { None },
            prior_estimated: model.prior == Prior::Estimated,
            random: model.random.clone(),
            clustered_floor: model.bootstrap_rules >= BootstrapRules::ClusteredFloor,
            cautious_bootstrap: model.bootstrap_rules == BootstrapRules::Cautious,
            balance: model.balance,
            anytime: settings.anytime,
            anchor: model.anchor.clone().map(anchor),
            interval: settings.kind.name().to_owned(),
            confidence: settings.confidence,
            bootstrap: settings.bootstrap.map(SavedBootstrap::new),
            games: SavedGames::new(fit.as_read()),
        }
    }

    fn model(&self) -> Option<Model> {
        let prior = if self.prior_estimated {
            Prior::Estimated
        } else {
            self.prior_sd_logits.map_or(Prior::None, Prior::Fixed)
        };
        let anchor = self.anchor.as_ref().map(|anchor| Anchor {
            term: anchor.term.clone(),
            level: anchor.level.clone(),
            elo: anchor.elo,
        });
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
            anchor,
        })
    }

    fn settings(&self) -> Option<IntervalSettings> {
        let bootstrap = match &self.bootstrap {
            Some(bootstrap) => Some(bootstrap.restore()?),
            None => None,
        };
        let kind = Interval::from_name(&self.interval)?;
        Some(IntervalSettings {
            kind,
            confidence: self.confidence,
            anytime: self.anytime,
            bootstrap,
        })
    }

    fn restore(self, path: &Path) -> Result<Restored> {
        let unsound = || damaged(path, StoredDamage::Inconsistent);
        let model = self.model().ok_or_else(unsound)?;
        let settings = self.settings().ok_or_else(unsound)?;
        let games = Games::new(self.games.restore().ok_or_else(unsound)?);
        let fit = model.fit(&games)?;
        let ratings = SavedRating::all(&fit.inner);
        let unchanged = ratings.len() == self.ratings.len()
            && ratings.iter().zip(&self.ratings).all(|(now, saved)| now.agrees_with(saved));
        let warning =
            if unchanged { no_floor(&fit.inner, path) } else { Some(ratings_changed(path)) };
        Ok(Restored { fit, settings, warning })
    }
}

fn no_floor(fit: &Fitted, path: &Path) -> Option<Note> {
    let would_have_one = fit.cells.audited().is_some() && fit.cells.layout.cluster.is_some();
    (fit.model.bootstrap_rules == BootstrapRules::Plain && would_have_one)
        .then(|| StoreNote::SavedLimits { file: path.display().to_string() }.into())
}

fn ratings_changed(path: &Path) -> Note {
    StoreNote::RatingsChanged { file: path.display().to_string() }.into()
}

pub fn save(path: &Path, fit: &Fit, intervals: &Intervals) -> Result<()> {
    intervals.check_fit(fit)?;
    envelope::save(
        path,
        StoredKind::Fit,
        &SavedFit::new(&fit.inner, &IntervalSettings::of(intervals)),
    )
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
