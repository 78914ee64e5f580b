//! What every result of a fit says of itself: its method, its scale and its notes.

use serde_json::{Map, json};

use crate::data::{Rows, Side};
use crate::infer::elo::{Heading, Meaning};
use crate::infer::summary::{Basis, FitSummary};
use crate::infer::{Interval, Limits};
use crate::message::words::{Named, amount, count, percent};
use crate::render::{Column, Table};

/// The limits as a chart or a range takes them.
pub fn ends(limits: Option<Limits>) -> Option<(f64, f64)> {
    limits.map(|limits| (limits.lower, limits.upper))
}

pub fn heading_words(heading: &Heading) -> String {
    let meaning = match heading.meaning {
        Meaning::Advantage => "the edge of blue, or side A",
        Meaning::Tie => "higher means more ties",
        Meaning::Covariate => "Elo for blue, or side A, per unit",
        Meaning::Included => "already included in its players' ratings",
        Meaning::Players(Side::Blue) => "blue players",
        Meaning::Players(Side::Red) => "red players",
        Meaning::Players(_) if heading.term == "player" => return "players".to_owned(),
        Meaning::Players(_) => "players",
        Meaning::Adjustment(Side::Red) => "added to red",
        Meaning::Adjustment(Side::Both) => "added to either side",
        Meaning::Adjustment(_) => "added to blue",
    };
    format!("{} ({meaning})", heading.term)
}

/// ` by maximum likelihood`
fn estimator_words(fit: &FitSummary) -> String {
    let method = if fit.firth { "Firth's method" } else { "maximum likelihood" };
    let prior = if fit.prior_sd.is_some() { " with a normal prior" } else { "" };
    let balanced = if fit.balanced { ", balanced over matchups," } else { "" };
    let tries =
        fit.tries.map_or(String::new(), |tries| format!(" of {} each", amount(tries, "try")));
    let corrected =
        fit.reviews.map(|reviews| format!(", corrected by {}", amount(reviews, "review")));
    format!("{tries}{balanced} by {method}{prior}{}", corrected.unwrap_or_default())
}

/// `3,600 games by maximum likelihood`
pub fn fit_words(fit: &FitSummary) -> String {
    amount(fit.games, "game") + &estimator_words(fit)
}

/// What the share of the wins that people see is called.
pub fn share_word(fit: &FitSummary) -> &'static str {
    if fit.pairwise { "win rate" } else { fit.metric.name() }
}

/// `95% Wald intervals`
pub fn interval_words(basis: &Basis) -> String {
    let kind = if basis.kind == Interval::Wald { "Wald" } else { basis.kind.name() };
    let anytime = if basis.anytime { " anytime" } else { "" };
    let mut words = format!("{}{anytime} {kind} intervals", percent(basis.confidence));
    if let Some(bootstrap) = &basis.bootstrap {
        words += &format!(" from {}", count(bootstrap.replicates, "refit"));
    }
    if !basis.clustered_by.is_empty() {
        let by = if basis.kind == Interval::Clustered { " by" } else { ", clustered by" };
        words += &format!("{by} {}", basis.clustered_by.join(" crossed with "));
    }
    words
}

/// `Ratings from 3,600 games by maximum likelihood, with 95% Wald intervals`
pub fn title(subject: &str, basis: &Basis) -> String {
    format!("{subject} from {}, with {}", fit_words(&basis.fit), interval_words(basis))
}

impl Table {
    pub(crate) fn count_rows(&mut self, rows: &Rows) {
        self.fact("rows_used", json!(rows.used));
        self.fact("rows_dropped", json!(rows.dropped.values().sum::<usize>()));
        self.fact("dropped_because", json!(rows.dropped_by_text()));
    }

    /// For a result on the Elo scale.
    pub(crate) fn describe_fit(&mut self, fit: &FitSummary) {
        self.describe_method(fit);
        let spreads = fit.prior_sd.as_ref().map(|spreads| {
            spreads.iter().map(|(term, sd)| (term.clone(), json!(sd))).collect::<Map<_, _>>()
        });
        self.fact("prior_sd", spreads.into());
        self.fact("base", json!(fit.scale.base));
        self.fact("scale", json!(fit.scale.ten_to_one));
        self.describe_games(fit);
    }

    fn describe_method(&mut self, fit: &FitSummary) {
        self.fact("method", json!(if fit.firth { "firth" } else { "ml" }));
        self.fact("ties", json!(fit.ties.name()));
        self.fact("balance", json!(fit.balanced));
        if let Some(tries) = fit.tries {
            self.fact("tries", json!(tries));
        }
        if let Some(reviews) = fit.reviews {
            self.fact("reviews", json!(reviews));
        }
    }

    fn describe_games(&mut self, fit: &FitSummary) {
        self.count_rows(&fit.rows);
        self.fact("dispersion", json!(fit.dispersion));
        self.add_notes(fit.notes.iter().cloned());
    }

    fn describe_intervals(&mut self, basis: &Basis) {
        self.fact("interval", json!(basis.kind.name()));
        self.fact("confidence", json!(basis.confidence));
        self.fact("anytime", json!(basis.anytime));
        self.fact("cluster", json!(basis.cluster));
        if let Some(second) = &basis.crossed {
            self.fact("crossed_cluster", json!(second));
        }
        let bootstrap = basis.bootstrap.as_ref().map(|bootstrap| {
            json!({
                "replicates": bootstrap.replicates,
                "seed": bootstrap.seed,
                "resample": bootstrap.resample.name(),
                "separated": bootstrap.separated,
                "missing_level": bootstrap.missing_level,
                "failed": bootstrap.failed,
            })
        });
        self.fact("bootstrap", bootstrap.into());
        self.add_notes(basis.notes.iter().chain(&basis.pooled_budgets).cloned());
    }

    /// A table for a result in Elo, which has described the fit and its intervals.
    pub(crate) fn in_elo(title: String, basis: &Basis, columns: &[Column]) -> Self {
        let mut table = Self::new(title, columns);
        table.describe_fit(&basis.fit);
        table.describe_intervals(basis);
        table
    }

    /// One whose title is the usual one for its `subject`.
    pub(crate) fn of_subject(subject: &str, basis: &Basis, columns: &[Column]) -> Self {
        let estimator = estimator_words(&basis.fit);
        let method = format!("{subject} from the games{estimator}, with {}", interval_words(basis));
        Self { method_title: Some(method), ..Self::in_elo(title(subject, basis), basis, columns) }
    }

    /// A table for a result in safeties, which has no scale.
    pub(crate) fn in_shares(title: String, basis: &Basis, columns: &[Column]) -> Self {
        let mut table = Self::new(title, columns);
        table.describe_method(&basis.fit);
        table.describe_games(&basis.fit);
        table.describe_intervals(basis);
        table.show_as(basis.fit.metric);
        table
    }
}
