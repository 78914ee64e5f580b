//! Why a kind of interval may not hold for these games.

use super::estimate::Estimate;
use super::estimator::Source;
use super::kind::Interval;
use crate::error::{Note, Result};
use crate::infer::clusters;
use crate::model::Fitted;
use crate::words::{Named, names, printable, quoted, series};

/// Whether the intervals treat a cluster as one unit.
pub fn allows_for_clusters(source: &Source) -> bool {
    match source {
        Source::Sandwich(_) => true,
        Source::Refits(refits) => refits.by_cluster(),
        Source::Wald | Source::Profile => false,
    }
}

/// `ratings` has an estimate for each row of the readout.
pub fn notes(
    fit: &Fitted,
    source: &Source,
    confidence: f64,
    ratings: &[Estimate],
) -> Result<Vec<Note>> {
    let kind = source.kind();
    let mut notes = Vec::new();
    if allows_for_clusters(source) {
        notes.extend(clusters::warnings(fit)?);
    }
    if let Source::Refits(refits) = source {
        notes.extend(refits.notes(confidence));
    }
    notes.extend(ignored(fit, source));
    notes.extend(possible_cluster(fit));
    if kind.resamples() {
        notes.extend(widened(fit, ratings));
    }
    if kind == Interval::Bootstrap && !fit.prior.is_empty() {
        let what =
            "the bootstrap shows how a shrunken rating varies, not how far the prior has moved it";
        let remedy = "it is too narrow for levels with few games; prefer --interval wald or robust";
        notes.push(Note::warning("bootstrap_with_prior", what).remedy(remedy));
    }
    Ok(notes)
}

/// What the games are known to have and this kind of interval leaves out.
fn ignored(fit: &Fitted, source: &Source) -> Vec<Note> {
    let kind = source.kind();
    let layout = &fit.cells.layout;
    let mut notes = Vec::new();
    let mut ignores = |code: &str, what: &str, better: &str| {
        let what = format!("{} intervals ignore {what}, and may be too narrow", kind.name());
        notes.push(Note::warning(code, what).remedy(format!("{better} allows for it")));
    };
    if fit.cells.audited().is_some() && kind != Interval::Bootstrap {
        let what = "that the audit threshold is an estimate";
        ignores("threshold_ignored", what, "--interval bootstrap");
    }
    if layout.cluster.is_some() && !allows_for_clusters(source) {
        let better = "--interval robust, or --resample clusters,";
        ignores("clusters_ignored", "that games come in clusters", better);
    }
    if layout.weight.is_some() && !kind.resamples() {
        ignores("weights_ignored", "the noise that sampling weights add", "--interval robust");
    }
    notes
}

fn possible_cluster(fit: &Fitted) -> Option<Note> {
    let columns = &fit.cells.possible_clusters;
    let first = printable(columns.first()?);
    let what = format!(
        "the table also has {}; games that share a value there may not be independent",
        names(columns)
    );
    Some(Note::new("possible_cluster", what).remedy(format!(
        "--cluster {first} allows for that; if its ids repeat across environments, cluster on ENVIRONMENT:{first}"
    )))
}

fn widened(fit: &Fitted, ratings: &[Estimate]) -> Option<Note> {
    if fit.firth {
        let what = "with Firth's estimate, robust and bootstrap limits are widened to Wald's wherever they lie inside";
        let remedy = "resampling cannot show a loss that never happened";
        return Some(Note::new("wald_floor", what).remedy(remedy));
    }
    let mut collapsed = Vec::new();
    for section in &fit.sections {
        for level in section.levels.iter().filter(|level| ratings[level.row].collapsed) {
            collapsed.push(format!("{} {}", printable(&section.name), quoted(&level.label)));
        }
    }
    if collapsed.is_empty() {
        return None;
    }
    let what =
        format!("the games are too few or too alike to resample for {}", series(collapsed, 6));
    let remedy = "those intervals had no width or missed their estimate, and are widened to Wald's";
    Some(Note::warning("collapsed_interval", what).remedy(remedy))
}
