//! What every result of a fit says of itself: its method, its scale and its notes.

use serde_json::{Map, json};

use super::Table;
use crate::data::{Rows, Side};
use crate::error::{Error, Note, Result};
use crate::infer::summary::FitSummary;
use crate::infer::{Bound, Interval, Intervals};
use crate::model::{Fitted, Level, Prior, Section, Status};
use crate::scale::Scale;
use crate::words::{
    Named, amount, count, folded, names, percent, printable, quoted, series, suggestion,
};

/// A fit's readout on the Elo scale.
pub struct Elo<'a> {
    pub fit: &'a Fitted,
    scale: Scale,
    estimates: Vec<f64>,
}

impl<'a> Elo<'a> {
    pub fn new(fit: &'a Fitted, scale: Scale) -> Self {
        Self { fit, scale, estimates: fit.readout.apply(&fit.point.theta) }
    }

    /// The rating that a readout of zero stands for.
    pub fn origin(&self, section: &Section) -> f64 {
        if section.player {
            self.fit.model.anchor.as_ref().map_or(self.scale.base, |anchor| anchor.elo)
        } else {
            0.0
        }
    }

    pub fn rating(&self, section: &Section, level: &Level) -> Option<f64> {
        let estimate = self.estimates[level.row];
        // What is left of an exact zero after rounding would print as 3e-15.
        let zero = level.status == Status::Anchor
            || (section.name != "covariate" && estimate.abs() < 1e-12);
        (level.status != Status::Unrated)
            .then(|| self.origin(section) + if zero { 0.0 } else { self.scale.elo(estimate) })
    }

    pub fn bound(&self, origin: f64, bound: Bound) -> Bound {
        Bound {
            se: self.scale.elo(bound.se),
            lower: origin + self.scale.elo(bound.lower),
            upper: origin + self.scale.elo(bound.upper),
        }
    }

    pub fn interval(
        &self,
        intervals: &Intervals,
        section: &Section,
        level: &Level,
    ) -> Option<Bound> {
        intervals.bounds[level.row]
            .filter(|_| level.status.has_interval())
            .map(|bound| self.bound(self.origin(section), bound))
    }

    /// A section's levels group by group, the best first. Covariates keep their order.
    pub fn order(&self, section: &Section) -> Vec<usize> {
        let mut order: Vec<usize> = (0..section.levels.len()).collect();
        let key = |&l: &usize| {
            let level = &section.levels[l];
            // Ratings that are equal but for rounding stay in alphabetical order.
            (
                level.status == Status::Unrated,
                &level.group,
                -(self.estimates[level.row] * 1e9).round() as i64,
            )
        };
        if section.term.is_some() {
            order.sort_by_cached_key(key);
        }
        order
    }
}

pub fn limits(bound: Option<Bound>) -> Option<(f64, f64)> {
    bound.map(|bound| (bound.lower, bound.upper))
}

/// What a level is called where it stands alone.
pub fn label(section: &Section, level: &Level) -> String {
    if level.label.is_empty() { section.name.clone() } else { level.label.clone() }
}

pub fn heading(section: &Section) -> String {
    let role = match (section.term, section.side, section.player) {
        (None, ..) if section.name == "advantage" => "the edge of blue, or side A",
        (None, ..) if section.name == "tie" => "higher means more ties",
        (None, ..) => "Elo for blue, or side A, per unit",
        _ if section.levels.iter().any(|level| level.status == Status::Included) => {
            "already included in its players' ratings"
        }
        (_, Side::Blue, true) => "blue players",
        (_, Side::Red, true) => "red players",
        (_, _, true) => "players",
        (_, Side::Red, _) => "added to red",
        (_, Side::Both, _) => "added to either side",
        _ => "added to blue",
    };
    format!("{} ({role})", section.name)
}

/// The section of a term that the user named.
pub fn section_named<'a>(fit: &'a Fitted, name: &str) -> Result<&'a Section> {
    let terms = || fit.sections.iter().filter(|section| section.term.is_some());
    let found = terms()
        .find(|section| section.name == name)
        .or_else(|| terms().find(|section| folded(&section.name) == folded(name)));
    found.ok_or_else(|| {
        let known: Vec<&str> = terms().map(|section| &section.name[..]).collect();
        Error::input(format!("the fit has no term {}", quoted(name)))
            .remedy(suggestion(name, &known))
    })
}

pub fn method(fit: &Fitted) -> &'static str {
    match (fit.firth, fit.prior.is_empty()) {
        (false, true) => "maximum likelihood",
        (true, true) => "Firth's method",
        (false, false) => "maximum likelihood with a normal prior",
        (true, false) => "Firth's method with a normal prior",
    }
}

/// `95% Wald intervals`
pub fn interval_words(intervals: &Intervals) -> String {
    let (confidence, cluster) =
        (percent(intervals.confidence), &intervals.fit.inner.cells.layout.cluster);
    let by = |used: bool| {
        cluster
            .as_ref()
            .filter(|_| used)
            .map_or(String::new(), |name| format!(", clustered by {name}"))
    };
    match (intervals.kind, intervals.refits()) {
        (_, Some(refits)) => format!(
            "{confidence} bootstrap intervals from {}{}",
            count(refits.replicates(), "refit"),
            by(refits.by_cluster())
        ),
        (Interval::Wald, _) => format!("{confidence} Wald intervals"),
        (kind, _) => {
            format!("{confidence} {} intervals{}", kind.name(), by(kind == Interval::Robust))
        }
    }
}

pub fn games_words(fit: &Fitted) -> String {
    amount(fit.tallies().map(|tally| tally.count).sum(), "game")
}

/// `3,600 games by maximum likelihood`
pub fn fit_words(fit: &FitSummary) -> String {
    let method = if fit.firth { "Firth's method" } else { "maximum likelihood" };
    let prior = if fit.prior_sd.is_some() { " with a normal prior" } else { "" };
    format!("{} by {method}{prior}", amount(fit.games, "game"))
}

impl Table {
    pub(super) fn count_rows(&mut self, rows: &Rows) {
        self.fact("rows_used", json!(rows.used));
        self.fact("rows_dropped", json!(rows.dropped.values().sum::<usize>()));
        self.fact("dropped_because", json!(rows.dropped));
    }

    pub(super) fn describe_fit(&mut self, fit: &FitSummary) {
        self.fact("method", json!(if fit.firth { "firth" } else { "ml" }));
        self.fact("ties", json!(fit.ties.name()));
        let spreads = fit.prior_sd.as_ref().map(|spreads| {
            spreads.iter().map(|(term, sd)| (term.clone(), json!(sd))).collect::<Map<_, _>>()
        });
        self.fact("prior_sd", spreads.into());
        self.fact("base", json!(fit.scale.base));
        self.fact("scale", json!(fit.scale.ten_to_one));
        self.count_rows(&fit.rows);
        self.fact("dispersion", json!(fit.dispersion));
        self.add_notes(fit.notes.iter().cloned());
    }

    pub(super) fn describe_intervals(&mut self, intervals: &Intervals) {
        self.fact("interval", json!(intervals.kind.name()));
        self.fact("confidence", json!(intervals.confidence));
        self.fact("cluster", json!(intervals.fit.inner.cells.layout.cluster));
        let bootstrap = intervals.refits().map(|refits| {
            json!({
                "replicates": refits.replicates(), "seed": refits.seed, "resample": refits.resample.name(),
                "separated": refits.separated(), "missing_level": refits.incomplete(),
                "failed": refits.failed,
            })
        });
        self.fact("bootstrap", bootstrap.into());
        self.add_notes(intervals.notes.iter().cloned());
    }

    /// A table that has described a fit and its intervals.
    pub(super) fn about(
        intervals: &Intervals,
        scale: Scale,
        subject: &str,
        columns: &[&str],
    ) -> Self {
        let fit = &*intervals.fit.inner;
        let mut table = Self::new(
            format!(
                "{subject} from {} by {}, with {}",
                games_words(fit),
                method(fit),
                interval_words(intervals)
            ),
            columns,
        );
        table.describe_fit(&FitSummary::new(fit, scale));
        table.describe_intervals(intervals);
        table
    }
}
