//! The content of the report: findings in plain words, then every result.

use super::describe::{fit_words, interval_words};
use super::table::Table;
use super::{check, comparison, heatmap, ranks, ratings, verdict};
use crate::data::Side;
use crate::error::{Error, Note};
use crate::infer::Rating;
use crate::infer::heatmap::{Flag, SafetyGrid};
use crate::infer::overview::{Lead, Overview};
use crate::words::{
    Named, amount, count, fixed, grouped, names, percent, quoted, series, share_text,
};

/// Where a part's numbers and its legend go.
#[derive(Clone, Copy, PartialEq)]
pub enum Numbers {
    /// Folded away under the picture and the legend.
    Folded,
    /// Folded away with the legend, which explains their marks and not the picture's.
    FoldedWithLegend,
    /// In view, since the picture shows little of them.
    Open,
}

pub struct Part {
    pub heading: &'static str,
    /// What it shows.
    pub lead: &'static str,
    pub numbers: Numbers,
    pub table: Table,
}

pub struct Page {
    pub title: String,
    pub findings: Vec<String>,
    pub notes: Vec<Note>,
    pub parts: Vec<Part>,
    pub method: Vec<String>,
}

fn rating_words(which: &str, rating: &Rating, confidence: f64) -> String {
    let mut text = format!(
        "The {which} {} is {}, at {} Elo",
        rating.term,
        quoted(&rating.level),
        fixed(rating.elo.unwrap_or_default(), 0)
    );
    if let Some(limits) = rating.limits() {
        let lower = fixed(limits.lower, 0);
        let upper = fixed(limits.upper, 0);
        text += &format!(" ({} interval {lower} to {upper})", percent(confidence));
    }
    if let Some(safety) = rating.safety {
        text +=
            &format!(". It is predicted to be safe in {} of games like these", share_text(safety));
        if let Some(worst) = rating.worst_safety {
            text += &format!(", and in {} against the strongest attacker", share_text(worst));
        }
    }
    text + "."
}

fn lead_words(lead: &Lead, confidence: f64) -> String {
    match lead {
        Lead::Divided { term, groups } => format!(
            "No {term} can be called the best: they fall into {groups} groups that cannot be compared."
        ),
        Lead::Only(rating) => rating_words("only", rating, confidence),
        Lead::Best { best, close } => {
            let rating = rating_words("highest-rated", best, confidence);
            if close.is_empty() {
                return format!("{rating} It is clearly ahead of every other.");
            }
            let close = series(close.iter().map(|level| quoted(level)), 4);
            format!("{rating} The games cannot tell it from {close}.")
        }
    }
}

fn misfit_words(grid: &SafetyGrid) -> Option<String> {
    let misfits = grid.count(Flag::Misfit);
    let tested = misfits + grid.count(Flag::Fits);
    let matchups = count(tested, "matchup");
    match misfits {
        _ if tested == 0 => None,
        0 => Some(format!(
            "None of the {matchups} that can be tested is further from its prediction than chance allows."
        )),
        _ => Some(format!(
            "The ratings miss {} of {matchups} that can be tested, by more than chance allows; the heatmap marks them.",
            grouped(misfits as f64)
        )),
    }
}

fn findings(overview: &Overview) -> Vec<String> {
    let confidence = overview.ratings.basis.confidence;
    let mut findings: Vec<String> =
        overview.leads.iter().map(|lead| lead_words(lead, confidence)).collect();
    if let Some(verdict) = overview.comparison.iter().find_map(|found| found.verdict.as_ref()) {
        findings.push(verdict::summary(verdict, "Wald and bootstrap intervals", "the bootstrap's"));
    }
    findings.extend(overview.heatmap.iter().filter_map(misfit_words));
    findings
}

fn method(overview: &Overview) -> Vec<String> {
    let basis = &overview.ratings.basis;
    let mut terms = Vec::new();
    for side in Side::ALL {
        let own = overview.terms.iter().filter(|(_, own)| *own == side);
        let own: Vec<&String> = own.map(|(name, _)| name).collect();
        if !own.is_empty() {
            let side = if side == Side::Both { "both sides" } else { side.name() };
            terms.push(format!("{} ({side})", names(own)));
        }
    }
    vec![
        format!(
            "A Bradley-Terry model was fitted to {}. Its terms are {}.",
            fit_words(&basis.fit),
            terms.join("; ")
        ),
        format!(
            "Safety is 1 / (1 + 10^(−d / {})), where d adds the ratings of blue and of the conditions and subtracts red's.",
            basis.fit.scale.ten_to_one
        ),
        format!(
            "Ratings have {}. The bootstrap made {} from seed {} (resampling: {}).",
            interval_words(basis),
            count(overview.replicates, "refit"),
            overview.seed,
            overview.resample.name()
        ),
    ]
}

impl Page {
    pub fn new(overview: &Overview) -> Self {
        let mut page = Self {
            title: format!("Ratings from {}", amount(overview.ratings.basis.fit.games, "game")),
            findings: findings(overview),
            notes: Vec::new(),
            parts: Vec::new(),
            method: method(overview),
        };
        page.add(
            "Ratings",
            "Each dot is a rating, and its line the interval. Each term has its own axis.",
            Numbers::Folded,
            Ok(ratings::table(&overview.ratings)),
        );
        page.add(
            "Wald against bootstrap",
            "Two ways to find an interval. Where they differ, one of them rests on an assumption that the games break.",
            Numbers::Folded,
            overview.comparison.as_ref().map(comparison::table),
        );
        page.add(
            "Predicted against actual safety",
            "Hover over a cell for its counts. Cells with a hatched corner were never played, and outlined cells miss their prediction by more than chance allows.",
            Numbers::FoldedWithLegend,
            overview.heatmap.as_ref().map(heatmap::table),
        );
        page.add(
            "Calibration and fit",
            "Games that the fit had not seen, grouped by its prediction. Points near the diagonal mean that the predictions hold.",
            Numbers::Open,
            overview.checks.as_ref().map(check::table),
        );
        page.add(
            "Ranks",
            "The ranks that each player could hold.",
            Numbers::Folded,
            overview.ranks.as_ref().map(ranks::table),
        );
        page
    }

    fn add(
        &mut self,
        heading: &'static str,
        lead: &'static str,
        numbers: Numbers,
        result: Result<Table, &Error>,
    ) {
        match result {
            Ok(table) => {
                for note in table.notes() {
                    if !self.notes.contains(note) {
                        self.notes.push(note.clone());
                    }
                }
                self.parts.push(Part { heading, lead, numbers, table });
            }
            Err(error) => {
                let what = format!("the report leaves out {}: {error}", quoted(heading));
                self.notes.push(Note::new("part_left_out", what));
            }
        }
    }
}
