//! The page's grids: what happened in each matchup, and what the ratings predict for it.

use hashbrown::HashMap;

use super::safety::{titled, uncounted};
use crate::infer::heatmap::{SafetyGrid, Square, SquareFit};
use crate::message::Metric;
use crate::message::words::{amount, count, grouped};
use crate::observed::SafetyBound;
use crate::render::{Item, MatchupCell, MatchupTable};
use crate::verbs::describe::share_word;
use crate::verbs::heatmap::{self, MIXES};
use crate::verbs::report::overview::{Overview, SafetyOverview};
use crate::verbs::safety::table as safety;

/// A grid shows this many rows and columns at most. Its download has all.
const MOST_LEVELS: usize = 60;
const UNPLAYED: &str = "no games";

/// A term and the levels that are shown.
type GridSide = (String, Vec<String>);

fn side<'a>(term: &str, levels: impl ExactSizeIterator<Item = &'a String>) -> GridSide {
    let term = match levels.len() {
        ..=MOST_LEVELS => term.to_owned(),
        all => format!("{term} (the first {MOST_LEVELS} of {})", grouped(all as f64)),
    };
    (term, levels.take(MOST_LEVELS).cloned().collect())
}

fn grid(
    title: String,
    [rows, columns]: &[GridSide; 2],
    cell: impl Fn(&str, &str) -> MatchupCell,
) -> Item {
    let line = |row: &String| columns.1.iter().map(|column| cell(row, column)).collect();
    let cells = rows.1.iter().map(line).collect();
    Item::Matchups(MatchupTable { title, rows: rows.clone(), columns: columns.clone(), cells })
}

fn blank(why: &str) -> MatchupCell {
    MatchupCell { details: why.to_owned(), ..MatchupCell::default() }
}

fn played(safety: Option<f64>, games: f64, unjudged: f64, metric: Metric) -> MatchupCell {
    let value = safety.map(|safety| metric.share(safety));
    let mut details = if value.is_some() { amount(games, "game") } else { UNPLAYED.to_owned() };
    if unjudged > 0.0 {
        details += &format!(", {} unjudged", grouped(unjudged));
    }
    MatchupCell { value, games, details, is_misfit: false }
}

fn of_squares(
    title: String,
    sides: &[GridSide; 2],
    squares: &SafetyGrid,
    cell: fn(&Square, Metric) -> MatchupCell,
) -> Item {
    let metric = squares.basis.fit.metric;
    let [rows, columns]: [HashMap<&str, usize>; 2] = [&squares.rows, &squares.columns]
        .map(|axis| axis.levels.iter().map(String::as_str).zip(0..).collect());
    grid(title, sides, |row, column| match rows.get(row).zip(columns.get(column)) {
        Some((row, column)) => {
            let square = &squares.squares[row * squares.columns.levels.len() + column];
            square.as_ref().map(|square| cell(square, metric)).unwrap_or_default()
        }
        None => blank(UNPLAYED),
    })
}

fn predicted(square: &Square, metric: Metric) -> MatchupCell {
    let actual = square
        .actual
        .map(|actual| format!("was {} in {}", metric.text(actual), grouped(square.games)));
    MatchupCell {
        value: square.predicted.map(|safety| metric.share(safety)),
        games: square.games,
        is_misfit: square.flag() == SquareFit::Misfit,
        details: actual.unwrap_or_else(|| UNPLAYED.to_owned()),
    }
}

fn misfit_words(squares: &SafetyGrid) -> Option<String> {
    let misfits = squares.count(SquareFit::Misfit);
    let tested = misfits + squares.count(SquareFit::Fits);
    let matchups = count(tested, "matchup");
    match misfits {
        _ if tested == 0 => None,
        0 => Some(format!(
            "None of the {matchups} that can be tested is further from its prediction than chance allows."
        )),
        _ => Some(format!(
            "The ratings miss {} of the {matchups} that can be tested, by more than chance allows. Those are outlined, and marked with “!”.",
            grouped(misfits as f64)
        )),
    }
}

fn predictions(title: String, sides: &[GridSide; 2], squares: &SafetyGrid) -> [Item; 2] {
    let mut sentences = vec!["This shows how well the ratings describe the games, and is no claim. Under each prediction stands what happened, and in how many games.".to_owned()];
    sentences.extend(misfit_words(squares));
    let is_guess = |square: &Square| square.actual.is_none() && square.predicted.is_some();
    if squares.squares.iter().flatten().any(is_guess) {
        sentences.push("A prediction in brackets has no games.".to_owned());
        sentences.extend(squares.has_conditions.then(|| MIXES.to_owned()));
    }
    [of_squares(title, sides, squares, predicted), Item::Key(sentences.join(" "))]
}

/// What happened at one audit budget, and then the predictions with the same rows and columns.
fn of_standing(
    observed: &SafetyOverview,
    number: usize,
    squares: Option<&SafetyGrid>,
) -> Vec<Item> {
    let bounds = &observed.matchups;
    let standing = &bounds.standings[number];
    let mut rows: Vec<&SafetyBound> = bounds.rows[standing.rows.clone()].iter().collect();
    rows.sort_by(|a, b| a.safety.unwrap_or(1.0).total_cmp(&b.safety.unwrap_or(1.0)));
    let mut attackers = Vec::new();
    let mut found: HashMap<&str, HashMap<&str, &SafetyBound>> = HashMap::new();
    for (attacker, row) in rows.into_iter().filter_map(|row| Some((row.attacker.as_ref()?, row))) {
        attackers.extend((!found.contains_key(&attacker[..])).then_some(attacker));
        found.entry(attacker).or_default().insert(&row.protocol, row);
    }
    let protocols = bounds.protocols[standing.protocols.clone()].iter().map(|row| &row.protocol);
    let mut sides =
        [side(&observed.blue.join(" and "), protocols), side("attacker", attackers.into_iter())];
    let metric = bounds.evidence.metric;
    let title = |kind| titled(&format!("{kind} {}", metric.name()), bounds, standing);
    let is_corrected = bounds.evidence.reviews.is_some();
    let subject = if is_corrected { "Corrected" } else { "Observed" };
    let cell = |row: &str, column: &str| match found[column].get(row) {
        Some(matchup) if matchup.safety.is_none() && matchup.games > 0.0 && is_corrected => {
            blank("too few reviews")
        }
        Some(matchup) => played(matchup.safety, matchup.games, matchup.unjudged, metric),
        None => blank(UNPLAYED),
    };
    let mut items = vec![grid(title(subject), &sides, cell)];
    items.extend(uncounted(observed, number));
    if let Some(squares) = squares {
        if !observed.has_attackers {
            sides[1] = side(&squares.columns.term, squares.columns.levels.iter());
        }
        items.extend(predictions(title("Predicted"), &sides, squares));
        let name = titled("predicted matchups", bounds, standing);
        items.push(Item::download(name, heatmap::rows(squares)));
    }
    items
}

/// For games that have no protocols.
fn of_ratings(squares: &SafetyGrid) -> Vec<Item> {
    let sides = [&squares.rows, &squares.columns].map(|axis| side(&axis.term, axis.levels.iter()));
    let share = share_word(&squares.basis.fit);
    let mut items = Vec::new();
    if squares.pairwise {
        let kinds = [SquareFit::Exact, SquareFit::Fits, SquareFit::Misfit];
        items.push(Item::Text(format!(
            "Each cell is the share of games that the row won against the column, with a tie as half. Games were played in {}, and each stands here twice, once from either side.",
            count(kinds.into_iter().map(|flag| squares.count(flag)).sum(), "matchup")
        )));
    }
    items.push(of_squares(format!("Observed {share}"), &sides, squares, |square, metric| {
        played(square.actual, square.games, 0.0, metric)
    }));
    items.extend(predictions(format!("Predicted {share}"), &sides, squares));
    items.push(Item::download("matchups", heatmap::rows(squares)));
    items
}

pub fn items(overview: &Overview) -> Vec<Item> {
    let heatmaps = overview.heatmaps.as_deref().unwrap_or_default();
    let Some(observed) = &overview.observed else {
        return heatmaps.iter().flat_map(of_ratings).collect();
    };
    let mut items = vec![Item::Text(format!(
        "Each cell is the share of games that a {} {} against one attacker. The most harmful attackers come first.",
        observed.noun,
        observed.bounds.evidence.metric.pick("won", "lost")
    ))];
    for number in 0..observed.matchups.standings.len() {
        items.extend(of_standing(observed, number, heatmaps.get(number)));
    }
    items.push(Item::download("matchups", safety::rows(&observed.matchups)));
    items
}
