//! Whether a sheet is still a fair sample of the games that it is read with.

use std::collections::{BTreeMap, BTreeSet};

use super::sheet::{DRAWN_FROM, DRAWN_UNDER, Sheet};
use crate::data::{Cells, Layout};
use crate::message::topics::reviews::{DrawChange, ReviewNote};
use crate::message::words::folded;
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
    let mut filters: Vec<String> = tests.map(|test| format!("where {test}")).collect();
    for only in shape.only.iter().filter(|only| is_within(&only.column)) {
        filters.push(format!("only {}={}", only.column, only.values.join(",")));
    }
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
