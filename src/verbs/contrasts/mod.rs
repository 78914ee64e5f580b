//! `contrasts`: differences between the levels of a term.

use std::sync::Arc;

use serde::Deserialize;

use super::analysis::FitInUse;
use super::define::FitVerb;
use super::describe::heading_words;
use crate::infer::Intervals;
use crate::infer::contrasts::{
    Contrast, Contrasts, FEWER_PAIRS, TermContrasts, check_sizes, known,
};
use crate::message::words::percent;
use crate::message::{Caller, Error};
use crate::model::Fit;
use crate::options::syntax::joined;
use crate::render::{
    Block, Cell, Chart, KeyedCell, LongRows, Mark, Measure, Panel, Paragraph, Shown, Table, Value,
    columns, decimals_for,
};
use crate::scale::Scale;

/// Test whether one level is really better than another
#[derive(clap::Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit contrasts arena.csv --against trusted_monitoring")]
pub struct ContrastsOptions {
    /// The terms to compare within [default: the players]
    #[arg(long, value_name = "TERMS")]
    term: Vec<String>,
    /// Compare each level with this one, and not every pair
    #[arg(long, value_name = "LEVEL")]
    against: Option<String>,
}

impl FitVerb for ContrastsOptions {
    const TAKES_BY: bool = true;
    const HAS_PICTURE: bool = true;
    const TAKES_REVIEWS: bool = true;

    fn answer(&self, used: &FitInUse) -> Result<Table, Error> {
        let term = joined(&self.term);
        if self.against.is_none() {
            check_sizes(&used.fit().inner, term.as_deref(), FEWER_PAIRS)?;
        }
        let intervals = used.intervals_on_demand()?;
        let (term, against) = (term.as_deref(), self.against.as_deref());
        used.fit().contrasts(&intervals, term, against, used.difference_scale())
    }
}

impl Fit {
    /// Differences within one term, or without `term` among the players: every pair, or each
    /// level `against` one. P-values are adjusted by Holm's method within each term.
    pub fn contrasts(
        &self,
        intervals: &Intervals,
        term: Option<&str>,
        against: Option<&str>,
        scale: Scale,
    ) -> Result<Table, Error> {
        intervals.check_fit(self)?;
        Ok(table(Contrasts::new(intervals, term, against, scale)?))
    }
}

columns! {
    const COLUMNS;
    fn values(term: &Value, labels: &[Value], groups: &[Value], contrast: &Contrast) {
        text "term" = term,
        text "level" = labels[contrast.level],
        text "versus" = labels[contrast.versus],
        number "difference" = contrast.difference.value,
        number "se" = contrast.difference.se,
        number "lower" = contrast.difference.lower,
        number "upper" = contrast.difference.upper,
        share "win_probability" = contrast.difference.win_probability,
        number "p_value" = contrast.difference.p_value,
        number "p_holm" = contrast.p_holm,
        text "group" = groups[contrast.level],
        number "df" = contrast.difference.df,
    }
}

const STARS: &str = "Each interval is for its own pair; * marks the differences that stand when all those of their section are tested together, unless the two levels' own games reverse the order.";

const BY_CHANCE: &str =
    "Nothing here allows for the number of categories, so among many some stars will be chance.";

fn rows(terms: Arc<[TermContrasts]>) -> LongRows {
    LongRows::new(move |sink| {
        for term in terms.iter() {
            let name = term.heading.term.value();
            let labels: Vec<Value> = term.labels.iter().map(Cell::value).collect();
            let groups: Vec<Value> = term.groups.iter().map(Cell::value).collect();
            term.rows().try_for_each(|row| sink(values(&name, &labels, &groups, &row)))?;
        }
        Ok(())
    })
}

fn limits(contrast: &Contrast) -> Option<(f64, f64)> {
    known(contrast.difference.lower).zip(known(contrast.difference.upper))
}

fn shown<'a>(
    term: &TermContrasts,
    contrast: &Contrast,
    decimals: usize,
    interval: &'a str,
) -> Vec<KeyedCell<'a>> {
    let [level, versus] = term.names(contrast);
    vec![
        ("level", "", Shown::text(level)),
        ("versus", "versus", Shown::text(versus)),
        ("difference", "difference", Shown::number(contrast.difference.value, decimals)),
        ("interval", interval, Shown::range(limits(contrast), decimals)),
        ("win_probability", "wins", Shown::percent(contrast.difference.win_probability)),
        ("p_holm", "Holm p", Shown::p_value(contrast.p_holm)),
        ("clear", "", Shown::text(if contrast.clear { "*" } else { "" })),
        ("group", "group", Shown::text(&term.groups[contrast.level])),
    ]
}

fn mark(term: &TermContrasts, contrast: &Contrast, decimals: usize) -> Option<Mark> {
    let label = term.names(contrast).join(" less ");
    let mut mark = Mark::new(label, known(contrast.difference.value)?, limits(contrast), decimals);
    mark.caption += if contrast.clear { " *" } else { "" };
    Some(mark)
}

fn table(contrasts: Contrasts) -> Table {
    let basis = &contrasts.basis;
    let terms: Arc<[TermContrasts]> = contrasts.terms.into();
    let mut table = Table::of_subject("Differences", basis, COLUMNS);
    table.set_rows(terms.iter().map(|term| term.rows().len()).sum(), rows(Arc::clone(&terms)));
    let by_chance =
        |to: Caller| format!("{BY_CHANCE} {} tests them all together.", to.verb("compare"));
    table.across_categories = Some(Paragraph::advising(by_chance));
    if table.long.is_some() {
        return table;
    }
    let interval = format!("{} interval", percent(basis.confidence));
    let mut panels = Vec::new();
    for term in terms.iter() {
        let heading = &term.heading;
        let rows: Vec<Contrast> = term.rows().collect();
        let decimals =
            decimals_for(rows.iter().filter_map(limits).map(|(lower, upper)| upper - lower));
        let cells = rows.iter().map(|contrast| shown(term, contrast, decimals, &interval));
        table.blocks.push(Block::of_keyed_cells(heading_words(heading), cells));
        let marks = rows.iter().filter_map(|contrast| mark(term, contrast, decimals)).collect();
        panels.push(Panel { title: heading_words(heading), reference: Some(0.0), marks });
    }
    let wins =
        "Wins is the difference as a chance: that of winning one game with this lead in Elo.";
    table.legend =
        vec![Paragraph::footnote("win_probability", wins), Paragraph::footnote("clear", STARS)];
    table.chart_key.push(STARS.into());
    table.chart = Some(Chart::intervals(panels, Measure::EloGap));
    table
}
