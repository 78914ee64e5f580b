//! Whether reviews are a fair sample of the games that they are read with.

use std::collections::{BTreeMap, BTreeSet};

use super::sheet::{DRAWN_FROM, DRAWN_UNDER, Sheet};
use crate::data::{Cells, Layout, Side, Tally};
use crate::message::topics::reviews::{DrawChange, ReviewNote};
use crate::message::words::{folded, quoted};
use crate::message::{Flag, Note};
use crate::read::columns::Columns;
use crate::shape::comparison::{Comparison, Sign};

const BETWEEN_OPTIONS: &str = "; ";

/// The tests of who won that set a threshold on a score, such as `red-wins score>=8`.
fn thresholds(columns: &Columns) -> impl Iterator<Item = String> {
    columns.read.outcomes().filter_map(|(flag, text)| {
        let Comparison { column, sign, value, .. } = Comparison::parse(text)?;
        let number: f64 = value.trim().parse().ok()?;
        let is_truth = matches!(sign, Sign::Equal | Sign::NotEqual) && number <= 1.0;
        let flag = flag.trim_start_matches('-');
        (!is_truth).then(|| format!("{flag} {column}{}{number}", sign.symbol()))
    })
}

/// The thresholds, and the filters on any columns but these.
fn options_in_force(columns: &Columns, except: &[String]) -> Vec<String> {
    let filters = columns.shape.filters.iter().filter(|own| !except.contains(&folded(&own.column)));
    thresholds(columns).chain(filters.map(|own| format!("{} {}", own.flag, own.text()))).collect()
}

/// The options on which a game's chance to be drawn depends, as a sheet records them. A filter on a
/// player only chooses whole matchups, which biases none.
pub fn drawn_under(columns: &Columns, layout: &Layout) -> String {
    let players = layout.player_columns().into_iter().map(|own| folded(&layout.columns[own]));
    options_in_force(columns, &players.collect::<Vec<_>>()).join(BETWEEN_OPTIONS)
}

/// What the rows of sheets that found their games say of their draws.
#[derive(Default)]
pub struct DrawFacts {
    /// The levels of each column that was a term only for the draw.
    former_terms: BTreeMap<String, BTreeSet<String>>,
    options: BTreeSet<String>,
    /// Each matchup, with each number of games that it was drawn from.
    games: BTreeSet<(Vec<String>, u64)>,
}

impl DrawFacts {
    /// Takes in a sheet's row, whose game is of this `matchup`.
    pub fn add(&mut self, sheet: &Sheet, row: usize, matchup: Vec<String>, former_terms: &[usize]) {
        for &column in former_terms {
            let levels = self.former_terms.entry(sheet.header.columns[column].clone());
            levels.or_default().insert(sheet.rows[row].names[column].clone());
        }
        let options = sheet.value(row, DRAWN_UNDER).unwrap_or_default().split(BETWEEN_OPTIONS);
        self.options.extend(options.map(str::to_owned));
        let games = sheet.value(row, DRAWN_FROM).map(|own| own.trim_end_matches(".0").parse());
        if let Some(Ok(games)) = games {
            self.games.insert((matchup, games));
        }
    }

    fn pooled_terms(&self) -> Option<DrawChange> {
        let pooled = self.former_terms.iter().filter(|(_, levels)| levels.len() > 1);
        let terms: Vec<String> = pooled.map(|(term, _)| term.clone()).collect();
        (!terms.is_empty()).then_some(DrawChange::Pooled { terms })
    }

    /// A use of one of these `flags` that the draw had and this run lacks.
    fn lost(&self, flags: [&'static str; 2], columns: &Columns) -> Option<Flag> {
        let present = options_in_force(columns, &[]);
        self.options.iter().filter(|own| !present.contains(own)).find_map(|own| {
            let (name, value) = own.split_once(' ')?;
            Some(Flag::set(flags.into_iter().find(|&flag| flag == name)?, value))
        })
    }

    fn change(&self, cells: &Cells, columns: &Columns) -> Option<DrawChange> {
        if let Some(test) = self.lost(["blue-wins", "red-wins"], columns) {
            return Some(DrawChange::Rejudged { test });
        }
        let all = cells.games_by_matchup();
        let mut sizes = self.games.iter().filter_map(|(matchup, then)| {
            Some((matchup.join(" / "), *then as f64, all.get(matchup)?.round()))
        });
        // Other terms and filters do no harm if they give each matchup the games that it had.
        if !self.games.is_empty() && sizes.clone().all(|(_, then, now)| now == then) {
            return None;
        }
        let filter = self.lost(["where", "only"], columns);
        let grown = sizes.find(|(_, then, now)| now > then);
        self.pooled_terms()
            .or(filter.map(|filter| DrawChange::Unfiltered { filter }))
            .or(grown.map(|(matchup, then, now)| DrawChange::Grown { matchup, then, now }))
    }

    pub fn question(&self, cells: &Cells, columns: &Columns) -> Option<Note> {
        Some(ReviewNote::SheetDrawnOtherwise { change: self.change(cells, columns)? }.into())
    }
}

/// A question if the cleared games of a condition or a table have no review, where those of their
/// matchups would almost surely have given them some. `tables` lack the reviewers' column, and are
/// given by their origins.
pub fn unreviewed_part(cells: &Cells, tables: &BTreeMap<usize, String>) -> Option<Note> {
    const ERROR_RATE: f64 = 2e-4;
    let layout = &cells.layout;
    let matchup = cells.numbered(&layout.corrected_apart());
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
    let expected = |tally: &Tally| {
        let [reviewed, played] = totals[matchup[tally.cell as usize] as usize];
        cleared([tally]) * reviewed / played.max(1.0)
    };
    // The reviews that each part has, and those that it would have at its matchups' rates.
    let mut parts: BTreeMap<String, [f64; 2]> = BTreeMap::new();
    for (&origin, table) in tables {
        let tallies = cells.origins.get(origin).map_or(&cells.tallies, |own| &own.tallies);
        parts.insert(table.clone(), [0.0, tallies.iter().map(expected).sum()]);
    }
    for column in layout.columns_of(Side::Context) {
        for cell in 0..cells.len() {
            let part = format!("{} {}", layout.columns[column], quoted(cells.name(cell, column)));
            let [seen, due] = parts.entry(part).or_default();
            *seen += cleared(reviews(cell));
            *due += cells.tallies_of(cell).iter().map(expected).sum::<f64>();
        }
    }
    let all: f64 = totals.iter().map(|[reviewed, _]| reviewed).sum();
    // Reviewers may have drawn whole tasks.
    let draws = if cells.clusterings.is_empty() { all } else { all.min(tasks.len() as f64) };
    let chance = |due: f64| (1.0 - due / all).abs().powf(draws) * parts.len() as f64;
    let (part, _) =
        parts.iter().find(|&(_, &[seen, due])| seen == 0.0 && chance(due) < ERROR_RATE)?;
    Some(ReviewNote::ReviewsUneven { part: part.clone() }.into())
}

fn cleared<'a>(tallies: impl IntoIterator<Item = &'a Tally>) -> f64 {
    tallies.into_iter().filter(|own| own.share == 1.0).map(|own| own.count).sum()
}
