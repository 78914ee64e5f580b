//! The merged games of a saved fit, and the checks that they fit together.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::runs::SavedRuns;
use crate::data::{
    Attack, Cells, Clustering, Layout, Review, Rows, Side, Tally, TermColumns, Trajectories,
};
use crate::message::topics::rows::SkipReason;
use crate::message::words::hex_digest;
use crate::message::{Caller, Note};
use crate::stats::Tries;

#[derive(Serialize, Deserialize)]
pub struct SavedGames {
    columns: Vec<String>,
    terms: Vec<SavedTerm>,
    covariates: Vec<String>,
    advantage: bool,
    cluster: Option<String>,
    weight: Option<String>,
    levels: Vec<Vec<String>>,
    cell_levels: Vec<u32>,
    cell_covariates: Vec<f64>,
    tallies: Vec<SavedTally>,
    runs: Option<SavedRuns>,
    rows_used: usize,
    rows_dropped: BTreeMap<String, usize>,
    notes: Vec<SavedNote>,
    #[serde(default)]
    clusterings: Vec<SavedClustering>,
    #[serde(default)]
    declines_clusters: bool,
    /// The same notes with Python's keywords in place of flags.
    #[serde(default)]
    python_notes: Vec<String>,
    /// The codes of the notes that are accepted questions.
    #[serde(default)]
    accepted: Vec<String>,
    #[serde(default)]
    unjudged: Vec<SavedTally>,
    #[serde(default)]
    drops_unjudged: bool,
    /// The tries at each task, and the size of a batch. The tallies then hold the single tries.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tries: Option<(f64, Option<f64>)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reviews: Option<Vec<SavedReview>>,
}

#[derive(Serialize, Deserialize)]
struct SavedClustering {
    name: String,
    names: Vec<String>,
    of_unit: Vec<u32>,
}

/// Name, side, columns and opposite columns.
type SavedTerm = (String, String, Vec<usize>, Vec<usize>);
/// Cell, cluster, share, weight and count.
type SavedTally = (u32, u32, f64, f64, f64);
/// The game, whether the judge gave a verdict, and the share that the reviewer found.
type SavedReview = (SavedTally, bool, f64);
/// Code, whether it is a warning, and text.
type SavedNote = (String, bool, String);

fn store_term(term: &TermColumns) -> SavedTerm {
    (term.name.clone(), term.side.name().to_owned(), term.columns.clone(), term.opposite.clone())
}

fn restore_term((name, side, columns, opposite): SavedTerm) -> Option<TermColumns> {
    let side = Side::ALL.into_iter().find(|known| known.name() == side)?;
    Some(TermColumns { name, side, columns, opposite })
}

fn store_tally(&Tally { cell, cluster, share, weight, count }: &Tally) -> SavedTally {
    (cell, cluster, share, weight, count)
}

fn restore_tally((cell, cluster, share, weight, count): SavedTally) -> Tally {
    Tally { cell, cluster, share, weight, count }
}

fn store_review(review: &Review) -> SavedReview {
    (store_tally(&review.game), review.is_judged, review.found())
}

fn restore_review((game, is_judged, found): SavedReview) -> Review {
    Review::new(restore_tally(game), is_judged, Review::mark_of(found))
}

/// The text without the folders of its absolute paths, which tell of the machine and its user. A
/// folder's name may hold spaces, so only the file system can say where it ends.
pub fn without_folders(text: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        let starts_word = kept.is_empty() || kept.ends_with([' ', '\n', '"', '\'', '(', '=']);
        if starts_word && Path::new(rest).is_absolute() {
            let ends = rest.match_indices(std::path::is_separator).map(|(at, _)| at + 1).skip(1);
            if let Some(end) = ends.take_while(|&end| Path::new(&rest[..end]).is_dir()).last() {
                rest = &rest[end..];
                continue;
            }
        }
        kept.push(next);
        rest = &rest[next.len_utf8()..];
    }
    kept
}

fn store_note(note: &Note) -> SavedNote {
    (note.code().to_owned(), note.is_warning(), without_folders(&note.text(Caller::Command)))
}

impl SavedClustering {
    /// A name that holds a space may be a prompt, so only its hash is kept. Everything else knows
    /// a cluster by its number, which stays the same.
    fn new(clustering: &Clustering) -> Self {
        let hidden = |name: &String| {
            if name.contains(char::is_whitespace) {
                format!("sha256-{}", &hex_digest(name.as_bytes())[..16])
            } else {
                name.clone()
            }
        };
        Self {
            name: clustering.name.clone(),
            names: clustering.names.iter().map(hidden).collect(),
            of_unit: clustering.of_unit.clone(),
        }
    }
}

impl SavedGames {
    pub fn new(cells: &Cells) -> Self {
        let tries = cells.retried.as_ref().map(|own| (own.tries.count, own.tries.batch));
        let (notes, cells) = (&cells.notes, cells.played());
        let Layout { columns, terms, covariates, advantage, cluster, weight, .. } =
            cells.layout.clone();
        // An unused option is a fact of one run, and no reason to doubt a later one.
        let lasting_notes = notes.iter().filter(|note| !note.is_unused_option());
        let accepted = notes.iter().filter(|note| note.is_accepted());
        let unjudged = |tally: &Tally| store_tally(&Tally { share: 0.0, ..*tally });
        let mut rows_dropped = BTreeMap::new();
        for (reason, rows) in cells.rows.dropped_by_text() {
            *rows_dropped.entry(without_folders(&reason)).or_default() += rows;
        }
        Self {
            columns,
            terms: terms.iter().map(store_term).collect(),
            covariates,
            advantage,
            cluster,
            declines_clusters: cells.layout.declines_clusters,
            weight,
            levels: cells.levels.clone(),
            cell_levels: cells.keys.clone(),
            cell_covariates: cells.numbers.clone(),
            tallies: cells.tallies.iter().map(store_tally).collect(),
            unjudged: cells.unjudged.iter().map(unjudged).collect(),
            drops_unjudged: cells.drops_unjudged,
            tries,
            reviews: cells.reviews.as_ref().map(|all| all.iter().map(store_review).collect()),
            accepted: accepted.map(|note| note.code().to_owned()).collect(),
            runs: cells.trajectories.as_ref().map(SavedRuns::new),
            rows_used: cells.rows.used,
            rows_dropped,
            clusterings: cells.clusterings.iter().map(SavedClustering::new).collect(),
            notes: lasting_notes.clone().map(store_note).collect(),
            python_notes: lasting_notes
                .map(|note| without_folders(&note.text(Caller::Python)))
                .collect(),
        }
    }

    /// The games, unless their parts do not fit together.
    pub fn restore(self) -> Option<Cells> {
        let layout = Layout {
            columns: self.columns,
            terms: self.terms.into_iter().map(restore_term).collect::<Option<_>>()?,
            covariates: self.covariates,
            advantage: self.advantage,
            cluster: self.cluster,
            declines_clusters: self.declines_clusters,
            weight: self.weight,
            ..Layout::default()
        };
        let trajectories = match self.runs {
            Some(runs) => Some(runs.restore()?),
            None => None,
        };
        let restored =
            |SavedClustering { name, names, of_unit }| Clustering { name, names, of_unit };
        let dropped =
            self.rows_dropped.into_iter().map(|(why, rows)| (SkipReason::Stored(why), rows));
        let mut for_python = self.python_notes.into_iter();
        let note = |(code, is_warning, text): SavedNote| {
            let is_accepted = self.accepted.contains(&code);
            Note::stored(code, is_warning, is_accepted, text, for_python.next())
        };
        let mut cells = Cells {
            clusterings: self.clusterings.into_iter().map(restored).collect(),
            layout,
            levels: self.levels,
            keys: self.cell_levels,
            numbers: self.cell_covariates,
            tallies: self.tallies.into_iter().map(restore_tally).collect(),
            trajectories,
            rows: Rows { used: self.rows_used, dropped: dropped.collect(), ..Rows::default() },
            notes: self.notes.into_iter().map(note).collect(),
            unjudged: self.unjudged.into_iter().map(restore_tally).collect(),
            drops_unjudged: self.drops_unjudged,
            reviews: self.reviews.map(|all| all.into_iter().map(restore_review).collect()),
            ..Cells::default()
        };
        if !is_sound(&cells) {
            return None;
        }
        // Version 1 numbered its clusters, and did not name them.
        if let (Some(name), []) = (&cells.layout.cluster, &cells.clusterings[..]) {
            let numbers = (0..cells.clusters()).map(|number| number.to_string());
            cells.clusterings = vec![Clustering::of_units(name, numbers.collect())];
        }
        match self.tries {
            Some((count, batch)) => cells.retried(Tries { count, batch }).ok(),
            None => Some(cells),
        }
    }
}

/// Sums are kept for each cluster number, so a stray large one would exhaust the memory.
const MOST_CLUSTERS: usize = 100_000_000;

fn is_share(share: f64) -> bool {
    (0.0..=1.0).contains(&share)
}

fn layout_is_sound(layout: &Layout) -> bool {
    let width = layout.columns.len();
    let term_is_sound = |term: &TermColumns| {
        let opposites = if term.side == Side::Both { term.columns.len() } else { 0 };
        term.opposite.len() == opposites
            && !term.columns.is_empty()
            && term.columns.iter().chain(&term.opposite).all(|&column| column < width)
    };
    let has_players = layout.terms.iter().any(|term| term.side != Side::Context);
    has_players && layout.terms.iter().all(term_is_sound)
}

fn levels_are_sound(cells: &Cells) -> bool {
    let matches_pool =
        |(&pool, names): (&usize, &Vec<String>)| *names == cells.levels[pool] && names.is_sorted();
    cells.levels.len() == cells.layout.columns.len()
        && cells.layout.pools().iter().zip(&cells.levels).all(matches_pool)
}

fn keys_are_sound(cells: &Cells) -> bool {
    let mut levels = cells.keys.iter().zip(cells.levels.iter().cycle());
    cells.keys.len().is_multiple_of(cells.levels.len())
        && levels.all(|(&level, names)| (level as usize) < names.len())
        && cells.numbers.len() == cells.len() * cells.layout.covariates.len()
}

fn tallies_are_sound(cells: &Cells) -> bool {
    let is_possible = |tally: &Tally| {
        (tally.cell as usize) < cells.len()
            && is_share(tally.share)
            && tally.weight >= 0.0
            && tally.count > 0.0
    };
    let reviews = cells.reviews.as_deref().unwrap_or_default();
    let reviewed: Vec<Tally> = reviews.iter().map(|review| review.game).collect();
    let units = cells.clusters();
    reviews.iter().all(|review| is_share(review.found()) && (review.game.cluster as usize) < units)
        && [&cells.tallies, &cells.unjudged, &reviewed].iter().all(|tallies| {
            tallies.iter().all(is_possible) && tallies.is_sorted_by_key(|tally| tally.cell)
        })
}

/// One more than the highest number of a unit, also of one that has only unjudged games.
fn unit_count(cells: &Cells) -> usize {
    let unjudged = cells.unjudged.iter().map(|tally| tally.cluster as usize + 1);
    unjudged.fold(cells.clusters(), usize::max)
}

fn clusterings_are_sound(cells: &Cells) -> bool {
    let most = if cells.layout.cluster.is_some() { 2 } else { 0 };
    cells.clusterings.len() <= most
        && cells.clusterings.iter().all(|clustering| {
            clustering.of_unit.len() >= unit_count(cells)
                && clustering.of_unit.iter().all(|&one| (one as usize) < clustering.names.len())
        })
}

fn runs_are_sound(runs: &Trajectories, cells: usize) -> bool {
    let is_in_range = |attack: &Attack| {
        (attack.kind.pool as usize) < runs.pools.len()
            && attack.kind.cells.iter().all(|&cell| (cell as usize) < cells)
    };
    runs.attacks.iter().all(is_in_range) && runs.budgets.iter().copied().all(is_share)
}

/// Whether every index is in range and every number possible. Each check relies on earlier ones.
fn is_sound(cells: &Cells) -> bool {
    layout_is_sound(&cells.layout)
        && levels_are_sound(cells)
        && keys_are_sound(cells)
        && tallies_are_sound(cells)
        && clusterings_are_sound(cells)
        && cells.trajectories.iter().all(|runs| runs_are_sound(runs, cells.len()))
        && unit_count(cells) <= MOST_CLUSTERS
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::topics::files::{FileNote, SheetTab};
    use crate::{Columns, Games};

    #[test]
    fn a_saved_note_advises_each_caller_in_its_own_terms() {
        let games = Games::read(["data/arena.csv"], &Columns::default()).unwrap();
        let mut cells = Cells::clone(&games.cells);
        let others = vec![SheetTab { name: "old".into(), is_hidden: false }];
        let note = FileNote::SheetsLeftOut { file: "t.xlsx".into(), read: "new".into(), others };
        cells.notes = vec![note.into()];
        let notes = SavedGames::new(&cells).restore().unwrap().notes;
        assert!(notes[0].text(Caller::Command).ends_with("--sheet old"));
        assert!(notes[0].text(Caller::Python).ends_with(r#"sheet="old""#));
    }
}
