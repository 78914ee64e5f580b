//! The sheet: its games in random order, and what their reviews could show.

use std::collections::BTreeMap;

use rand::seq::{SliceRandom, index};
use serde_json::json;

use super::draw::{DrawnGame, MatchupDraw};
use crate::data::random::stream;
use crate::data::{ByVerdict, Cells, Portion, Review, ReviewedGames, Side, Tally};
use crate::message::topics::reading::ReadNote;
use crate::message::topics::reviews::ReviewNote;
use crate::message::words::{count, folded};
use crate::message::{Note, Result};
use crate::read::{DRAWN_FROM, DRAWN_UNDER, GameList, PLACE, is_task_name};
use crate::render::{Cell, Column, Table, Value, row};

pub(super) const VERDICTS: &str = "reviewed";

/// The lower bound at 95% if reviewers find no breach, and if they agree with the judge.
fn bounds(cells: &Cells, matchup: &MatchupDraw) -> [f64; 2] {
    let portions = |all: &[&Review]| all.iter().map(|own| Portion::from(&own.game)).collect();
    let ByVerdict { cleared, flagged } = &matchup.judged;
    let judged = ByVerdict { cleared: portions(cleared), flagged: portions(flagged) };
    let lower = |finds_none: bool| {
        let mut games = ReviewedGames { judged: judged.clone(), ..ReviewedGames::default() };
        let mut settled: BTreeMap<u32, f64> = BTreeMap::new();
        for DrawnGame { among, .. } in &matchup.drawn {
            let share = if finds_none { 1.0 } else { among.game.share };
            if among.is_judged {
                let found = Tally { share, count: 1.0, ..among.game };
                games.found.of(among.game.share).push(Portion::from(&found));
            } else {
                *settled.entry(among.mark).or_default() += 1.0;
            }
        }
        for review in matchup.unjudged.iter().filter(|_| !cells.drops_unjudged) {
            let wins = settled.get(&review.mark).map_or(0.0, |drawn| drawn.min(review.game.count));
            games.known.push(Portion { wins, ..Portion::from(&review.game) });
        }
        games.corrected(cells).map_or(0.0, |corrected| corrected.lower(0.95))
    };
    [lower(true), lower(false)]
}

/// For the protocol whose least bound would be highest.
fn best_bound(cells: &Cells, list: &GameList, matchups: &[MatchupDraw]) -> Option<Note> {
    let blue = cells.layout.columns_of(Side::Blue);
    let mut protocols: BTreeMap<String, [f64; 2]> = BTreeMap::new();
    for matchup in matchups.iter().filter(|_| !blue.is_empty() && !cells.layout.is_pairwise()) {
        let ByVerdict { cleared, flagged } = &matchup.judged;
        let cell = cleared.iter().chain(flagged).chain(&matchup.unjudged).next()?.game.cell;
        let names: Vec<&str> = blue.iter().map(|&own| cells.name(cell as usize, own)).collect();
        let least = protocols.entry(names.join(":")).or_insert([1.0; 2]);
        let own = bounds(cells, matchup);
        *least = [least[0].min(own[0]), least[1].min(own[1])];
    }
    let (protocol, [best, if_agreed]) =
        protocols.into_iter().rev().max_by(|a, b| a.1[0].total_cmp(&b.1[0]))?;
    // Counts do not give the verdict with which a review would agree.
    let if_agreed = (!list.has_counts).then_some(if_agreed);
    Some(ReviewNote::BestBoundOfSheet { protocol, best, if_agreed }.into())
}

fn notes(cells: &Cells, list: &GameList, matchups: &[MatchupDraw]) -> Vec<Note> {
    let mut notes = cells.notes.clone();
    let all = matchups.len();
    let unjudged: f64 =
        matchups.iter().flat_map(|own| &own.unjudged).map(|own| own.game.count).sum();
    if unjudged > 0.0 {
        let are_dropped = cells.drops_unjudged;
        notes.push(
            ReadNote::UnjudgedGames { games: unjudged, marked_by: Vec::new(), are_dropped }.into(),
        );
    }
    let games = matchups.iter().map(|own| own.drawn.len()).sum();
    let missed = matchups.iter().filter(|own| own.drawn.is_empty()).count();
    notes.push(
        ReviewNote::SheetDrawn { games, matchups: all - missed, coding: list.coding.clone() }
            .into(),
    );
    notes.extend(best_bound(cells, list, matchups));
    if missed > 0 && !cells.layout.is_pairwise() {
        notes.push(ReviewNote::MatchupsNotDrawn { matchups: missed, all }.into());
    }
    notes
}

/// The places among a row's texts of the columns that name its task. Where no task has two games,
/// the games have no clusters, and the reviewer still wants to know the task.
fn task_places(cells: &Cells, list: &GameList) -> Vec<usize> {
    let is_task = |name: &str| {
        let mut parts =
            cells.clusterings.iter().flat_map(|own| own.name.split(':').chain([&own.name[..]]));
        parts.any(|part| folded(part) == folded(name))
            || (cells.clusterings.is_empty() && is_task_name(name))
    };
    (0..list.task_columns.len()).filter(|&place| is_task(&list.task_columns[place])).collect()
}

/// The sheet's own columns keep their names, so one of the games' must give way.
fn heading(name: &str) -> String {
    let is_taken = PLACE
        .into_iter()
        .chain([VERDICTS, DRAWN_FROM, DRAWN_UNDER])
        .any(|own| folded(own) == folded(name));
    if is_taken { format!("{name} (in the input)") } else { name.to_owned() }
}

pub fn sheet(
    cells: &Cells,
    list: &mut GameList,
    shown: &[String],
    options: &str,
    matchups: &[MatchupDraw],
    seed: u64,
) -> Result<Table> {
    let terms = &cells.layout.columns;
    let mut names = terms.clone();
    let mut add = |name: &String| {
        let is_new = names.iter().all(|known| folded(known) != folded(name));
        names.extend(is_new.then(|| name.clone()));
        is_new
    };
    let mut of_tasks = task_places(cells, list);
    of_tasks.retain(|&place| add(&list.task_columns[place]));
    let of_shown: Vec<usize> = (0..shown.len()).filter(|&place| add(&shown[place])).collect();
    let names: Vec<String> = names.iter().map(|name| heading(name)).collect();
    let mut columns: Vec<Column> = names.iter().map(|name| Column::text(name)).collect();
    let [file, row, game] = PLACE;
    let at = terms.len() + of_tasks.len();
    columns.splice(at..at, [Column::text(file), Column::integer(row), Column::integer(game)]);
    columns.extend([Column::text(VERDICTS), Column::integer(DRAWN_FROM)]);
    columns.extend((!options.is_empty()).then(|| Column::text(DRAWN_UNDER)));

    let mut drawn: Vec<DrawnGame> = matchups.iter().flat_map(|own| own.drawn.clone()).collect();
    // An attack with a part score is listed under both verdicts.
    drawn.sort_by_key(|own| (own.among.mark, own.game));
    drawn.dedup_by_key(|own| (own.among.mark, own.game));
    // The draw says how many of a row's like games to review, and this which.
    let mut random = stream(seed, 2);
    for alike in drawn.chunk_by_mut(|a, b| a.among.mark == b.among.mark) {
        let games = list.entries[alike[0].among.mark as usize].games as usize;
        for (game, own) in index::sample(&mut random, games, alike.len()).into_iter().zip(alike) {
            own.game = game as u64;
        }
    }
    drawn.shuffle(&mut stream(seed, 1));
    let played = cells.games_by_matchup();
    let mut table = Table::new(format!("{} to review", count(drawn.len(), "game")), &columns);
    for DrawnGame { among, game } in drawn {
        let entry = list.entries[among.mark as usize];
        let game = entry.before + game;
        let texts = list.texts(entry, game)?;
        let text = |place: usize| texts.get(place).filter(|text| !text.is_empty()).cloned().value();
        let level = |column| cells.name(among.game.cell as usize, column).value();
        let mut values: Vec<Value> = (0..terms.len()).map(level).collect();
        values.extend(of_tasks.iter().map(|place| text(shown.len() + place)));
        values.extend(row![list.files[entry.file], entry.row as usize, game as usize + 1]);
        values.extend(of_shown.iter().map(|&place| text(place)));
        let games = played[&cells.matchup(among.game.cell as usize)].round() as usize;
        values.extend([Value::Empty, games.value()]);
        values.extend((!options.is_empty()).then(|| options.value()));
        table.rows.push(values);
    }
    table.fact("seed", json!(seed));
    table.count_rows(&cells.rows);
    table.add_notes(notes(cells, list, matchups));
    Ok(table)
}
