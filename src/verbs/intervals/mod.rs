//! `intervals`: the kinds of interval side by side.

pub mod verdict;

use serde::Deserialize;

use super::analysis::FitInUse;
use super::define::FitVerb;
use super::describe::{ends, fit_words, heading_words, interval_words};
use crate::infer::comparison::{IntervalComparison, SideBySide};
use crate::infer::elo::{Heading, label, shown_sections};
use crate::infer::{Limits, Refits};
use crate::message::Error;
use crate::message::words::{self, fixed, percent};
use crate::model::{Fit, Status};
use crate::options::syntax::joined;
use crate::render::{
    Block, Chart, KeyedCell, Mark, Measure, Panel, Shown, Table, columns, decimals_for,
};
use crate::scale::Scale;

/// Set the kinds of interval side by side, and say which to quote
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit intervals arena.csv --replicates 2000")]
pub struct IntervalsOptions {
    /// Show only these terms
    #[arg(long, value_name = "TERMS")]
    term: Vec<String>,
}

impl FitVerb for IntervalsOptions {
    const TAKES_BY: bool = false;
    const HAS_PICTURE: bool = true;

    fn answer(&self, used: &FitInUse) -> Result<Table, Error> {
        let term = joined(&self.term);
        let term = term.as_deref();
        // A wrong name is refused before the refits.
        shown_sections(&used.fit().inner, term)?;
        let refits = used.refits()?;
        let (confidence, anytime, scale) = (used.confidence(), used.anytime(), used.rating_scale());
        Ok(table(&IntervalComparison::new(&refits, term, confidence, anytime, scale)?))
    }
}

impl Fit {
    /// Wald, robust and bootstrap intervals side by side.
    pub fn compare_intervals(
        &self,
        refits: &Refits,
        confidence: f64,
        scale: Scale,
    ) -> Result<Table, Error> {
        refits.check_fit(self)?;
        Ok(table(&IntervalComparison::new(refits, None, confidence, false, scale)?))
    }
}

columns! {
    const COLUMNS;
    fn values(term: &str, rating: &SideBySide) {
        text "term" = term,
        text "level" = rating.level,
        number "elo" = rating.elo,
        number "wald_se" = rating.wald.se,
        number "wald_lower" = rating.wald.lower(),
        number "wald_upper" = rating.wald.upper(),
        number "robust_se" = rating.robust.se,
        number "robust_lower" = rating.robust.lower(),
        number "robust_upper" = rating.robust.upper(),
        number "bootstrap_se" = rating.bootstrap.se,
        number "bootstrap_lower" = rating.bootstrap.lower(),
        number "bootstrap_upper" = rating.bootstrap.upper(),
        number "width_ratio" = rating.width_ratio,
        text "status" = rating.status.name(),
        number "clustered_se" = rating.clustered.se,
        number "clustered_lower" = rating.clustered.lower(),
        number "clustered_upper" = rating.clustered.upper(),
    }
}

fn shown(term: &str, rating: &SideBySide, decimals: usize) -> Vec<KeyedCell<'static>> {
    let remark = if rating.status == Status::Ok { "" } else { rating.status.name() };
    vec![
        ("level", "", Shown::text(label(term, &rating.level))),
        ("elo", "Elo", Shown::number(rating.elo, decimals)),
        ("wald", "Wald", Shown::range(ends(rating.wald.limits), decimals)),
        ("robust", "robust", Shown::range(ends(rating.robust.limits), decimals)),
        ("bootstrap", "bootstrap", Shown::range(ends(rating.bootstrap.limits), decimals)),
        ("clustered", "clustered", Shown::range(ends(rating.clustered.limits), decimals)),
        ("width_ratio", "width ratio", Shown::number(rating.width_ratio, 2)),
        ("status", "status", Shown::text(remark)),
    ]
}

fn mark(term: &str, rating: &SideBySide) -> Option<Mark> {
    let caption = rating.width_ratio.map(|ratio| format!("{}× as wide", fixed(ratio, 2)));
    Some(Mark {
        label: label(term, &rating.level).to_owned(),
        estimate: rating.elo?,
        intervals: vec![
            ends(rating.wald.limits),
            ends(rating.bootstrap.limits),
            ends(rating.clustered.limits),
        ],
        caption: caption.unwrap_or_default(),
    })
}

/// The table without its layout for people.
pub fn rows(comparison: &IntervalComparison) -> Table {
    let basis = &comparison.basis;
    let title = format!(
        "{} intervals from {}, beside {}",
        if comparison.has_clusters { "Wald, robust and clustered" } else { "Wald and robust" },
        fit_words(&basis.fit),
        interval_words(basis)
    );
    let mut table = Table::in_elo(title, basis, COLUMNS);
    for (heading, rows) in &comparison.terms {
        table.rows.extend(rows.iter().map(|rating| values(&heading.term, rating)));
    }
    table
}

pub fn blocks(comparison: &IntervalComparison) -> Vec<Block> {
    let block = |(heading, rows): &(Heading, Vec<SideBySide>)| {
        let limits = rows.iter().filter_map(|rating| rating.wald.limits);
        let decimals = decimals_for(limits.map(Limits::width));
        let cells = rows.iter().map(|rating| shown(&heading.term, rating, decimals));
        Block::of_keyed_cells(heading_words(heading), cells)
    };
    comparison.terms.iter().map(block).collect()
}

fn table(comparison: &IntervalComparison) -> Table {
    let basis = &comparison.basis;
    let mut table = Table { blocks: blocks(comparison), ..rows(comparison) };
    let panel = |(heading, rows): &(Heading, Vec<SideBySide>)| Panel {
        title: heading_words(heading),
        reference: Some(heading.origin),
        marks: rows.iter().filter_map(|rating| mark(&heading.term, rating)).collect(),
    };
    let panels = comparison.terms.iter().map(panel).collect();
    let verdict = comparison.verdict.as_ref().map(verdict::lines).unwrap_or_default();
    table.fact("verdict", verdict.iter().map(|line| &**line).collect());
    table.legend = verdict.clone();
    table.cautions = verdict.clone();
    table.verdict = verdict;
    let mut series = vec!["Wald".to_owned(), "bootstrap".to_owned()];
    series.extend(comparison.has_clusters.then(|| "clustered".to_owned()));
    let kinds = words::series(series.clone(), 3);
    table.chart_title = Some(format!(
        "{} {kinds} intervals from {}",
        percent(basis.confidence),
        fit_words(&basis.fit)
    ));
    table
        .chart_key
        .push("Beside each level is the width of the bootstrap's interval over Wald's.".into());
    table.chart = Some(Chart::Intervals { panels, measure: Measure::Elo, series });
    table
}
