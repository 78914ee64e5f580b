//! From games, or a saved file, to the fits that verbs ask about.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::request::Request;
use crate::data::Games;
use crate::infer::{Bootstrap, Interval, Intervals, Refits};
use crate::ledger::Ledger;
use crate::message::questions::UseOfGames;
use crate::message::topics::options::OptionError;
use crate::message::words::{quoted, series};
use crate::message::{Error, Metric, Note, Result};
use crate::model::{Fit, Model};
use crate::options::fitting::{IntervalOptions, ModelOptions, ScaleOptions};
use crate::progress::Stage;
use crate::render::Table;
use crate::scale::Scale;
use crate::shared::Shared;
use crate::store::fit::{self as saved, Restored};

/// Refits are large, and a loop over seeds must not keep them all.
const MOST_KEPT_BOOTSTRAPS: usize = 3;

/// A result for each category of `--by`, or the one result of all the games.
pub enum ByCategory<T> {
    All(T),
    Each(Vec<(String, T)>),
}

impl ByCategory<Table> {
    pub fn joined(self) -> Table {
        match self {
            Self::All(table) => table,
            Self::Each(tables) => Table::of_categories(tables),
        }
    }
}

/// The fit of one category, or with no name the fit of all the games.
struct Category {
    name: Option<String>,
    fit: Fit,
    /// The kind of interval that the fit was saved with. Categories can differ in it.
    saved_kind: Option<Interval>,
    /// A doubt that arose when the fit was loaded.
    warning: Option<Note>,
    /// With the newest first.
    bootstraps: Shared<VecDeque<(Bootstrap, Refits)>>,
}

impl Category {
    fn new(name: Option<String>, fit: Fit) -> Self {
        Self { name, fit, saved_kind: None, warning: None, bootstraps: Shared::default() }
    }

    fn kind(&self, options: IntervalOptions) -> Interval {
        let chosen = options.interval.map(|kind| kind.0).or(self.saved_kind);
        chosen.unwrap_or_else(|| self.fit.default_interval())
    }

    /// Runs a bootstrap once for all the results that need it.
    fn refits(&self, wanted: Bootstrap) -> Result<Refits> {
        let answers = |(settings, refits): &&(Bootstrap, Refits)| {
            let has_same_units = match wanted.resample {
                Some(resample) => resample == refits.resample,
                None => settings.resample.is_none(),
            };
            has_same_units
                && (wanted.replicates, wanted.seed) == (settings.replicates, settings.seed)
        };
        // The lock is not held while refits run, so that a thread which waits can be interrupted.
        if let Some((_, refits)) = self.bootstraps.lock().iter().find(answers) {
            return Ok(refits.clone());
        }
        let refits = self.fit.bootstrap(&wanted)?;
        self.bootstraps.lock().push_front((wanted, refits.clone()));
        self.bootstraps.lock().truncate(MOST_KEPT_BOOTSTRAPS);
        Ok(refits)
    }
}

fn in_category(name: &str, error: Error) -> Error {
    error.within(format!("in {}", quoted(name)))
}

/// The names of files, without their folders.
fn name_of(paths: &[PathBuf]) -> Option<String> {
    let names = paths.iter().filter_map(|path| path.file_name()).filter(|name| *name != "-");
    let names = series(names.map(|name| name.to_string_lossy().into_owned()), 2);
    (!names.is_empty()).then_some(names)
}

fn fit_each(model: &Model, games: &Games) -> Result<Vec<Category>> {
    let categories = games.categories();
    let stage = Stage::counted("fitting", categories.len());
    if categories.is_empty() {
        return Ok(vec![Category::new(None, model.fit(games)?)]);
    }
    let fit = |(name, games): (String, Games)| {
        let fit = model.fit(&games).map_err(|error| in_category(&name, error))?;
        stage.advance();
        Ok(Category::new(Some(name), fit))
    };
    // Collected in two steps, so that the error is that of the first category.
    categories.into_par_iter().map(fit).collect::<Vec<Result<_>>>().into_iter().collect()
}

/// Fits that are ready for verbs.
pub struct Analysis {
    categories: Vec<Category>,
    /// What the data are called.
    source: Option<String>,
    pub scale: Scale,
    /// What its results show people, unless a later request asks for attack success.
    metric: Metric,
    /// For every verb that does not say otherwise. A later one may need them, so they are never
    /// reported as unused.
    pub defaults: IntervalOptions,
    /// The options of the model and the scale.
    ledger: Ledger,
}

impl Analysis {
    /// Reads the request's games, and fits its model.
    pub fn fit(request: &Request) -> Result<Self> {
        let options: ModelOptions = request.options()?;
        let mut columns = request.columns()?;
        columns.read.random.clone_from(&options.random);
        let mut ledger = Ledger::default();
        let (model, scale) = options.model_and_scale(&mut ledger)?;
        let defaults = request.options()?;
        let input = request.input()?;
        let source = input.paths().and_then(name_of);
        let games = input.games(&columns, UseOfGames::Intervals);
        let categories = fit_each(&model, &games.map_err(|error| request.with_invocation(error))?)?;
        Ok(Self { categories, source, scale, metric: request.metric()?, defaults, ledger })
    }

    /// The fit in a file, with the intervals that it was saved with but for what is asked.
    pub fn load(path: &Path, request: &Request) -> Result<Self> {
        let analysis = Self::restored(vec![(None, saved::load(path)?)], request)?;
        Ok(Self { source: name_of(&[path.to_owned()]), ..analysis })
    }

    pub fn restored(fits: Vec<(Option<String>, Restored)>, request: &Request) -> Result<Self> {
        let mut ledger = Ledger::default();
        let scale = request.options::<ScaleOptions>()?.scale(&mut ledger)?;
        let mut defaults = IntervalOptions::default();
        let mut categories = Vec::new();
        for (name, Restored { fit, settings, warning }) in fits {
            defaults = intervals_of(request, IntervalOptions::saved(&settings))?;
            let saved_kind = Some(settings.kind);
            categories.push(Category { saved_kind, warning, ..Category::new(name, fit) });
        }
        Ok(Self { categories, source: None, scale, metric: request.metric()?, defaults, ledger })
    }

    /// Each category as the text of a saved fit. With the scale and the defaults, this is all
    /// that it takes to make the analysis again.
    #[cfg(feature = "python")]
    pub fn stored(&self) -> Result<Vec<(Option<String>, String)>> {
        let store = |category: &Category| {
            let settings = saved::IntervalSettings {
                kind: category.kind(self.defaults),
                confidence: self.defaults.confidence(),
                anytime: self.defaults.anytime,
                bootstrap: None,
            };
            Ok((category.name.clone(), saved::to_text(&category.fit, &settings)?))
        };
        self.categories.iter().map(store).collect()
    }

    pub fn check_is_one_fit(&self) -> Result<()> {
        let has_categories = self.categories.iter().any(|category| category.name.is_some());
        if has_categories { Err(OptionError::NeedsOneFit.into()) } else { Ok(()) }
    }

    /// An answer from each fit, and warnings on the options of intervals that none had a use for.
    pub fn each<T>(
        &self,
        request: &Request,
        mut answer: impl FnMut(&FitInUse) -> Result<T>,
    ) -> Result<(ByCategory<T>, Vec<Note>)> {
        let ledger = request.options::<IntervalOptions>()?.ledger();
        let options = intervals_of(request, self.defaults)?;
        let stage = Stage::counted("answering", self.categories.len());
        let mut results = Vec::new();
        for category in &self.categories {
            stage.advance();
            let fit =
                FitInUse { analysis: self, category, request, options, ledger: ledger.clone() };
            let result = answer(&fit);
            let Some(name) = &category.name else {
                return Ok((ByCategory::All(result?), ledger.unused()));
            };
            results.push((name.clone(), result.map_err(|error| in_category(name, error))?));
        }
        Ok((ByCategory::Each(results), ledger.unused()))
    }

    /// The same for an answer that needs the fit of all the games.
    pub fn only<T>(
        &self,
        request: &Request,
        answer: impl FnMut(&FitInUse) -> Result<T>,
    ) -> Result<(T, Vec<Note>)> {
        self.check_is_one_fit()?;
        match self.each(request, answer)? {
            (ByCategory::All(result), unused) => Ok((result, unused)),
            (ByCategory::Each(_), _) => Err(OptionError::NeedsOneFit.into()),
        }
    }

    /// Warnings on the options of the model and the scale that no answer has had a use for.
    pub fn unused_options(&self) -> Vec<Note> {
        self.ledger.unused()
    }
}

/// The request's options of intervals, and these wherever it says nothing.
fn intervals_of(request: &Request, mut defaults: IntervalOptions) -> Result<IntervalOptions> {
    if request.settings.is_turned_off("anytime") {
        defaults.anytime = false;
    }
    Ok(request.options::<IntervalOptions>()?.or(defaults))
}

/// One fit under one request. A verb reaches each option through a method that marks it as used,
/// so it need not say which options it ignores.
pub struct FitInUse<'a> {
    analysis: &'a Analysis,
    category: &'a Category,
    pub request: &'a Request,
    options: IntervalOptions,
    /// The options of intervals that came with this request.
    ledger: Ledger,
}

impl FitInUse<'_> {
    pub fn fit(&self) -> &Fit {
        &self.category.fit
    }

    /// What the data are called.
    pub fn source(&self) -> Option<&str> {
        self.analysis.source.as_deref()
    }

    pub fn is_of_a_category(&self) -> bool {
        self.category.name.is_some()
    }

    /// The same fit, for work whose result is not shown and so uses no option.
    pub fn unrecorded(&self) -> Self {
        Self { ledger: self.ledger.fresh(), ..*self }
    }

    /// The scale, for a result that shows only differences of ratings.
    pub fn difference_scale(&self) -> Scale {
        self.analysis.ledger.mark("--scale");
        self.analysis.scale
    }

    /// The scale, for a result that shows ratings.
    pub fn rating_scale(&self) -> Scale {
        let is_anchored = self.fit().inner.model.anchor.is_some();
        self.analysis.ledger.mark(if is_anchored { "--anchor" } else { "--base" });
        self.difference_scale()
    }

    pub fn confidence(&self) -> f64 {
        self.ledger.mark("--confidence");
        self.options.confidence()
    }

    pub fn anytime(&self) -> bool {
        self.ledger.mark("--anytime");
        self.options.anytime
    }

    /// For a result that shows safeties.
    pub fn metric(&self) -> Result<Metric> {
        Ok(self.analysis.metric.pick(self.request.metric()?, Metric::AttackSuccess))
    }

    pub fn seed(&self) -> u64 {
        self.ledger.mark("--seed");
        self.options.bootstrap().seed
    }

    pub fn refits(&self) -> Result<Refits> {
        for flag in ["--replicates", "--seed", "--resample"] {
            self.ledger.mark(flag);
        }
        // A refit that lacks the anchor says nothing of the levels that are measured from it.
        self.analysis.ledger.mark("--anchor");
        self.category.refits(self.options.bootstrap())
    }

    /// `None` for a corrected fit, which has no bootstrap.
    pub fn any_refits(&self) -> Result<Option<Refits>> {
        self.fit().inner.correction.is_none().then(|| self.refits()).transpose()
    }

    pub fn intervals(&self) -> Result<Intervals> {
        self.intervals_on_demand()?.with_ratings()
    }

    /// For a result that shows no rating's limits.
    pub fn intervals_on_demand(&self) -> Result<Intervals> {
        let confidence = self.confidence();
        self.ledger.mark("--interval");
        let mut intervals = match self.category.kind(self.options) {
            Interval::Bootstrap => self.refits()?.percentiles(confidence)?,
            kind => self.fit().intervals_on_demand(kind, confidence)?,
        };
        if self.anytime() {
            intervals = intervals.anytime()?;
        }
        intervals.notes.extend(self.category.warning.clone());
        Ok(intervals)
    }
}
