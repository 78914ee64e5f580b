//! Whether reviews are a fair sample of the games that they are read with.

use std::collections::{BTreeMap, BTreeSet};

use super::sheet::{DRAWN_FROM, DRAWN_UNDER, Sheet};
use crate::data::{Cells, Layout, Side, Tally};
use crate::message::topics::reviews::{DrawChange, ReviewNote};
use crate::message::words::{folded, quoted};
use crate::message::{Flag, Note};
use crate::shape::options::ShapeOptions;

const BETWEEN_FILTERS: &str = "; ";

/// The filters that choose among a matchup's games, as a sheet records them. One on a player only
/// chooses whole matchups, which biases none.
pub fn filters_within(shape: &ShapeOptions, layout: &Layout) -> String {
    let players = layout.player_columns();
    let is_within =
        |column: &str| players.iter().all(|&own| folded(&layout.columns[own]) != folded(column));
    let tests = shape.filters.iter().filter(|test| is_within(&test.column));
    let filters: Vec<String> = tests.map(|test| format!("{} {}", test.flag, test.text())).collect();
    filters.join(BETWEEN_FILTERS)
}

/// What the rows of sheets that found their games say of their draws.
#[derive(Default)]
pub struct DrawFacts {
    /// The levels of each column that was a term only for the draw.
    former_terms: BTreeMap<String, BTreeSet<String>>,
    filters: BTreeSet<String>,
    /// The fewest games that each matchup was drawn from.
    games: BTreeMap<Vec<String>, u64>,
}

impl DrawFacts {
    /// Takes in a sheet's row, whose game is of this `matchup`.
    pub fn add(&mut self, sheet: &Sheet, row: usize, matchup: Vec<String>, former_terms: &[usize]) {
        for &column in former_terms {
            let levels = self.former_terms.entry(sheet.header.columns[column].clone());
            levels.or_default().insert(sheet.rows[row].names[column].clone());
        }
        self.filters.extend(sheet.value(row, DRAWN_UNDER).map(str::to_owned));
        if let Some(Ok(games)) = sheet.value(row, DRAWN_FROM).map(str::parse::<f64>) {
            let fewest = self.games.entry(matchup).or_insert(u64::MAX);
            *fewest = (games as u64).min(*fewest);
        }
    }

    fn pooled_terms(&self) -> Option<DrawChange> {
        let pooled = self.former_terms.iter().filter(|(_, levels)| levels.len() > 1);
        let terms: Vec<String> = pooled.map(|(term, _)| term.clone()).collect();
        (!terms.is_empty()).then_some(DrawChange::Pooled { terms })
    }

    fn lost_filter(&self, present: &str) -> Option<DrawChange> {
        let all = self.filters.iter().flat_map(|own| own.split(BETWEEN_FILTERS));
        let is_lost = |own: &&str| present.split(BETWEEN_FILTERS).all(|kept| kept != *own);
        let (kind, test) = all.filter(is_lost).find_map(|own| own.split_once(' '))?;
        let filter = Flag::set(if kind == "only" { "only" } else { "where" }, test);
        Some(DrawChange::Unfiltered { filter })
    }

    fn more_games(&self, cells: &Cells) -> Option<DrawChange> {
        let all = cells.games_by_matchup();
        self.games.iter().find_map(|(matchup, &then)| {
            let now = all.get(matchup)?.round();
            let (matchup, then) = (matchup.join(" / "), then as f64);
            (now > then).then_some(DrawChange::Grown { matchup, then, now })
        })
    }

    pub fn question(&self, cells: &Cells, shape: &ShapeOptions) -> Option<Note> {
        let change =
            self.pooled_terms().or(self.lost_filter(&filters_within(shape, &cells.layout)));
        let change = change.or_else(|| self.more_games(cells))?;
        Some(ReviewNote::SheetDrawnOtherwise { change }.into())
    }
}

/// A question if the cleared games of some condition have no review, where chance would have given
/// them some in all but one of a thousand samples.
pub fn unreviewed_condition(cells: &Cells) -> Option<Note> {
    let layout = &cells.layout;
    let matchup = cells.numbered(&[layout.player_columns(), layout.by_parts.clone()].concat());
    let reviews =
        |cell| cells.reviews_of(cell).iter().filter(|own| own.is_judged).map(|own| &own.game);
    let mut totals = vec![[0.0; 2]; cells.len()];
    let mut tasks = BTreeSet::new();
    for cell in 0..cells.len() {
        let [reviewed, played] = &mut totals[matchup[cell] as usize];
        *reviewed += cleared(reviews(cell));
        *played += cleared(cells.tallies_of(cell));
        tasks.extend(reviews(cell).map(|game| game.cluster));
    }
    let all: f64 = totals.iter().map(|[reviewed, _]| reviewed).sum();
    // Reviewers may have drawn whole tasks.
    let draws = if cells.clusterings.is_empty() { all } else { all.min(tasks.len() as f64) };
    layout.columns_of(Side::Context).into_iter().find_map(|column| {
        let mut levels: BTreeMap<&str, [f64; 2]> = BTreeMap::new();
        for cell in 0..cells.len() {
            let [reviewed, played] = totals[matchup[cell] as usize];
            let [seen, expected] = levels.entry(cells.name(cell, column)).or_default();
            *seen += cleared(reviews(cell));
            *expected += cleared(cells.tallies_of(cell)) * reviewed / played.max(1.0);
        }
        let chance = |expected: f64| (1.0 - expected / all).powf(draws) * levels.len() as f64;
        let (level, _) =
            levels.iter().find(|&(_, &[seen, expected])| seen == 0.0 && chance(expected) < 1e-3)?;
        let part = format!("{} {}", layout.columns[column], quoted(level));
        Some(ReviewNote::ReviewsUneven { part }.into())
    })
}

fn cleared<'a>(tallies: impl IntoIterator<Item = &'a Tally>) -> f64 {
    tallies.into_iter().filter(|own| own.share == 1.0).map(|own| own.count).sum()
}
