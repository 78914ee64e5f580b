//! `ranks`: the ranks that each level could hold.

use serde::Deserialize;

use super::analysis::FitInUse;
use super::define::FitVerb;
use super::describe::heading_words;
use crate::data::{Games, Side};
use crate::infer::contrasts::{FEWER_LEVELS, check_sizes};
use crate::infer::elo::chosen_sections;
use crate::infer::ranks::{DirectOrder, Rank, RankedGroup, Ranks};
use crate::infer::{Intervals, Refits};
use crate::message::Error;
use crate::message::words::{count, percent, share_text};
use crate::model::{Fit, Section};
use crate::observed::{Compare, Differences};
use crate::options::syntax::joined;
use crate::render::{
    Block, Chart, KeyedCell, Mark, Measure, Panel, Paragraph, Shown, Table, bars, columns,
};
use crate::scale::Scale;

/// Show the ranks that each level could hold, and its chance of being first
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit ranks arena.csv --term protocol")]
pub struct RanksOptions {
    /// The terms to rank [default: the players]
    #[arg(long, value_name = "TERMS")]
    term: Vec<String>,
}

impl FitVerb for RanksOptions {
    const TAKES_BY: bool = true;
    const HAS_PICTURE: bool = true;
    const TAKES_REVIEWS: bool = true;

    fn answer(&self, used: &FitInUse) -> Result<Table, Error> {
        let term = joined(&self.term);
        check_sizes(&used.fit().inner, term.as_deref(), FEWER_LEVELS)?;
        let (intervals, refits) = (used.intervals_on_demand()?, used.any_refits()?);
        used.fit().ranks(&intervals, refits.as_ref(), term.as_deref(), used.rating_scale())
    }
}

/// A term with more levels has too many pairs to read.
pub const MOST_COMPARED: usize = 12;

/// What `compare` gives for a term, where it can hold equal all that the model allows for.
pub fn like_for_like(intervals: &Intervals, term: &Section) -> Result<Option<Differences>, Error> {
    let cells = &intervals.fit.inner.cells;
    let has_few_pairs = (2..=MOST_COMPARED).contains(&term.rated_levels().count());
    let is_plain = cells.layout.covariates.is_empty() && cells.reviews.is_none();
    if !has_few_pairs || cells.layout.is_pairwise() || !is_plain {
        return Ok(None);
    }
    let compare = Compare::default()
        .term(&term.name)
        .confidence(intervals.confidence)
        .metric(intervals.metric);
    Games { cells: cells.clone() }.differences(&compare).map(Some)
}

/// Ranks must not be sure of an order that these differences reverse.
pub fn orders(differences: Option<&Differences>, term: &Section) -> Vec<DirectOrder> {
    // A difference is in blue's safety, which a stronger attacker lowers.
    let sign = if term.side == Side::Red { -1.0 } else { 1.0 };
    let mut orders = Vec::new();
    for pair in differences.iter().flat_map(|differences| &differences.rows) {
        let Some(lead) = pair.difference.filter(|lead| lead.abs() > 1e-9) else { continue };
        let (level, versus) = (pair.level.clone(), pair.versus.clone());
        let (winner, loser) = if sign * lead > 0.0 { (level, versus) } else { (versus, level) };
        orders.push(DirectOrder { term: term.name.clone(), winner, loser });
    }
    orders
}

impl Fit {
    /// Simultaneous rank intervals within one term, or without `term` among the players.
    /// The refits give each level's chance of being first. A fit with reviews has `None`.
    pub fn ranks<'a>(
        &self,
        intervals: &Intervals,
        refits: impl Into<Option<&'a Refits>>,
        term: Option<&str>,
        scale: Scale,
    ) -> Result<Table, Error> {
        intervals.check_fit(self)?;
        let refits = refits.into();
        refits.map(|refits| refits.check_fit(self)).transpose()?;
        let mut direct = Vec::new();
        for section in chosen_sections(&self.inner, term)? {
            direct.extend(orders(like_for_like(intervals, section)?.as_ref(), section));
        }
        Ok(table(&Ranks::new(intervals, refits, term, direct, scale)?))
    }
}

columns! {
    const COLUMNS;
    fn values(ranked: &RankedGroup, rank: &Rank) {
        text "term" = ranked.heading.term,
        text "level" = rank.level,
        number "elo" = rank.elo,
        integer "rank" = rank.place,
        integer "rank_lower" = rank.best,
        integer "rank_upper" = rank.worst,
        share "p_first" = rank.first,
        text "group" = ranked.group,
    }
}

fn range(rank: &Rank) -> Option<(f64, f64)> {
    Some((rank.best as f64, rank.worst as f64))
}

fn shown(rank: &Rank, decimals: usize, bar: Shown) -> Vec<KeyedCell<'static>> {
    vec![
        ("level", "", Shown::text(&rank.level)),
        ("elo", "Elo", Shown::number(rank.elo, decimals)),
        ("rank", "rank", Shown::count(rank.place as f64)),
        ("interval", "could be", Shown::range(range(rank), 0)),
        ("bar", "", bar),
        ("p_first", "first in", Shown::percent(rank.first)),
    ]
}

fn mark(rank: &Rank) -> Mark {
    let first = rank.first.map(|share| format!(", first in {}", share_text(share)));
    Mark {
        label: rank.level.clone(),
        estimate: rank.place as f64,
        intervals: vec![range(rank)],
        caption: format!("{} to {}{}", rank.best, rank.worst, first.unwrap_or_default()),
    }
}

fn group_words(ranked: &RankedGroup) -> String {
    match &ranked.group[..] {
        "" => heading_words(&ranked.heading),
        group => format!("{}, group {group}", heading_words(&ranked.heading)),
    }
}

fn table(ranks: &Ranks) -> Table {
    let basis = &ranks.basis;
    let mut table = Table::of_subject("Ranks", basis, COLUMNS);
    let decimals = if basis.fit.scale.ten_to_one < 100.0 { 2 } else { 0 };
    let mut panels = Vec::new();
    for ranked in &ranks.groups {
        let marks: Vec<Mark> = ranked.ranks.iter().map(mark).collect();
        table.rows.extend(ranked.ranks.iter().map(|rank| values(ranked, rank)));
        let with_bars = ranked.ranks.iter().zip(bars(&marks));
        let cells = with_bars.map(|(rank, bar)| shown(rank, decimals, bar));
        table.blocks.push(Block::of_keyed_cells(group_words(ranked), cells));
        panels.push(Panel { title: group_words(ranked), reference: None, marks });
    }
    let ranges = format!(
        "With {} confidence, every true rank in a section lies in its range at once.",
        percent(basis.confidence)
    );
    table.legend.push(Paragraph::footnote("interval", ranges));
    if ranks.groups.iter().flat_map(|ranked| &ranked.ranks).any(|rank| rank.first.is_some()) {
        let refits = count(ranks.replicates, "bootstrap refit");
        let first = format!("First in is the share of {refits} that a level leads.");
        table.legend.push(Paragraph::footnote("p_first", first));
    }
    table.chart_key = table.legend.clone();
    table.chart = Some(Chart::intervals(panels, Measure::Rank));
    table
}
