//! `fit`: every level's rating.

#[cfg(feature = "python")]
pub mod numbers;

use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;

use super::analysis::FitInUse;
use super::define::FitVerb;
use super::describe::{ends, heading_words};
use crate::infer::elo::{label, shown_sections};
use crate::infer::{Intervals, Limits, Rating, Ratings};
use crate::message::topics::options::{OptionError, OptionNote};
use crate::message::words::{grouped, percent};
use crate::message::{Error, Metric};
use crate::model::{Fit, Status};
use crate::options::check_take_text;
use crate::options::syntax::{OutputPath, joined};
use crate::render::{
    Block, Chart, Mark, Measure, Panel, Paragraph, Shown, Table, bars, columns, decimals_for,
};
use crate::scale::Scale;
use crate::store;

/// Rate every level, best first, with intervals
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit fit arena.csv")]
pub struct FitOptions {
    /// Show only these terms
    #[arg(long, value_name = "TERMS")]
    term: Vec<String>,
    /// Also save the fit, for `arenafit predict`
    #[arg(long, value_name = "FILE", conflicts_with = "by")]
    save: Option<OutputPath>,
}

impl FitVerb for FitOptions {
    const TAKES_BY: bool = true;
    const HAS_PICTURE: bool = true;
    const TAKES_REVIEWS: bool = true;

    fn check(&self) -> Result<(), Error> {
        check_take_text(self.save.iter().map(|path| path.0.as_path()))
    }

    fn answer(&self, used: &FitInUse) -> Result<Table, Error> {
        let sections = shown_sections(&used.fit().inner, joined(&self.term).as_deref())?;
        let intervals =
            used.intervals_on_demand()?.with_ratings_of(&sections)?.metric(used.metric()?);
        if let Some(OutputPath(path)) = &self.save {
            // A file holds one fit.
            if used.is_of_a_category() {
                return Err(OptionError::NeedsOneFit.into());
            }
            used.fit().save(path, &intervals)?;
        }
        Ok(table(&intervals.ratings_of(&sections, used.rating_scale())))
    }
}

impl Fit {
    /// The ratings with their intervals, which must be this fit's own: any others are left
    /// out, with a warning. [`Intervals::ratings`] gives the same as numbers.
    pub fn ratings(&self, intervals: &Intervals, scale: Scale) -> Table {
        if intervals.check_fit(self).is_ok() {
            return table(&intervals.ratings(scale));
        }
        let mut blank = intervals.blank_for(self);
        blank.notes.push(OptionNote::ForeignIntervals.into());
        table(&blank.ratings(scale))
    }

    /// Writes the fit, and how its intervals were found, as versioned JSON that every later
    /// release can load. The file holds the merged games.
    pub fn save(&self, path: impl AsRef<Path>, intervals: &Intervals) -> Result<(), Error> {
        store::fit::save(path.as_ref(), self, intervals)
    }

    /// Reads a saved fit and its intervals, and checks that the file is whole.
    pub fn load(path: impl AsRef<Path>) -> Result<(Self, Intervals), Error> {
        store::fit::load(path.as_ref())?.with_intervals()
    }
}

columns! {
    const COLUMNS;
    fn values(rating: &Rating) {
        text "term" = rating.term,
        text "level" = rating.level,
        text "side" = rating.side,
        number "elo" = rating.elo,
        number "se" = rating.se,
        number "lower" = rating.lower,
        number "upper" = rating.upper,
        number "games" = rating.games,
        number "wins" = rating.wins,
        safety "safety" = rating.safety,
        safety "worst_safety" = rating.worst_safety,
        text "status" = rating.status(),
        text "group" = rating.group,
        number "df" = rating.df,
        safety "worst_observed" = rating.worst_observed,
        text "worst_attacker" = rating.worst_attacker,
    }
}

fn remark(rating: &Rating) -> &'static str {
    if matches!(rating.status, Status::Ok | Status::Included) { "" } else { rating.status() }
}

fn shown(rating: &Rating, metric: Metric, decimals: usize, bar: Option<Shown>) -> Vec<Shown> {
    vec![
        Shown::text(label(&rating.term, &rating.level)),
        Shown::number(rating.elo, decimals),
        Shown::range(ends(rating.limits()), decimals),
        bar.unwrap_or_else(|| Shown::text("")),
        Shown::count(rating.games),
        Shown::safety(rating.safety, metric),
        Shown::safety(rating.worst_observed, metric),
        Shown::text(remark(rating)),
        Shown::text(&rating.group),
        Shown::text(rating.worst_attacker.clone().unwrap_or_default()),
    ]
}

pub fn mark(rating: &Rating, decimals: usize) -> Option<Mark> {
    let mut name = label(&rating.term, &rating.level).to_owned();
    if !rating.group.is_empty() {
        name += &format!(" [{}]", rating.group);
    }
    let mut mark = Mark::new(name, rating.elo?, ends(rating.limits()), decimals);
    mark.caption.extend([" ", remark(rating)]);
    Some(mark)
}

fn legend(ratings: &Ratings) -> Vec<Paragraph> {
    let metric = ratings.basis.fit.metric;
    let elo = format!(
        "A higher Elo is stronger: {} points is odds of ten to one.",
        grouped(ratings.basis.fit.scale.ten_to_one)
    );
    let share = format!(
        "{} is {} predicted chance to win, on average.",
        metric.title(),
        metric.pick("blue's", "red's")
    );
    let mut worst =
        format!("Worst is the observed {} with the attacker that did best.", metric.name());
    if !ratings.pooled.is_empty() {
        worst += &format!(" That takes every {} together.", ratings.pooled.join(" and "));
    }
    if ratings.basis.fit.reviews.is_some() {
        worst += " It is corrected too, and is left out unless every matchup has a review of a game that the judge cleared.";
    }
    if ratings.counts_unjudged {
        worst += " Games with no verdict count as lost there.";
    }
    let footnotes = [("elo", elo), ("safety", share), ("worst_observed", worst)];
    footnotes.map(|(column, text)| Paragraph::footnote(column, text)).into()
}

fn table(ratings: &Ratings) -> Table {
    let basis = &ratings.basis;
    let metric = basis.fit.metric;
    let mut table = Table::of_subject("Ratings", basis, COLUMNS);
    table.rows = ratings.rows.par_iter().with_min_len(256).map(values).collect();
    let interval = format!("{} interval", percent(basis.confidence));
    let columns = [
        ("level", ""),
        ("elo", "Elo"),
        ("interval", &interval[..]),
        ("bar", ""),
        ("games", "games"),
        ("safety", metric.name()),
        ("worst_observed", "worst"),
        ("status", "status"),
        ("group", "group"),
        ("worst_attacker", "against"),
    ];
    let mut panels = Vec::new();
    for (heading, rows) in &ratings.terms {
        let rows = &ratings.rows[rows.clone()];
        let decimals = decimals_for(rows.iter().filter_map(Rating::limits).map(Limits::width));
        let marks: Vec<Mark> =
            rows.par_iter().with_min_len(256).filter_map(|row| mark(row, decimals)).collect();
        // Levels with no rating have no mark, and come last.
        let bars = bars(&marks);
        let line = |(i, row): (usize, &Rating)| shown(row, metric, decimals, bars.get(i).cloned());
        let mut block = Block::keyed(heading_words(heading), &columns);
        block.rows = rows.par_iter().enumerate().with_min_len(256).map(line).collect();
        table.blocks.push(block.trimmed());
        let title = heading_words(heading);
        panels.push(Panel { title, reference: Some(heading.origin), marks });
    }
    table.legend = legend(ratings);
    table.show_as(metric);
    table.chart_key.push(format!("Dots are ratings, and lines their {interval}s.").into());
    if ratings.rows.iter().any(|rating| rating.status == Status::Separated) {
        table.chart_key.push(
            "Separated: the games set no limit on one side, so the rating is a cautious stand-in."
                .into(),
        );
    }
    if ratings.rows.iter().any(|rating| !rating.group.is_empty()) {
        table.chart_key.push("Levels can be compared only within the group in brackets.".into());
    }
    table.chart = Some(Chart::intervals(panels, Measure::Elo));
    table
}
