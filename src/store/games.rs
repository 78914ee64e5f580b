//! The merged games of a saved fit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::positional::positional;
use super::runs::SavedRuns;
use super::soundness::is_sound;
use crate::data::{Cells, Layout, Rows, Side, Tally, TermColumns};
use crate::error::Note;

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
}

positional! {
    struct SavedTerm {
        name: String,
        side: String,
        columns: Vec<usize>,
        opposite: Vec<usize>,
    }
}

positional! {
    struct SavedTally {
        cell: u32,
        cluster: u32,
        share: f64,
        weight: f64,
        count: f64,
    }
}

positional! {
    struct SavedNote {
        code: String,
        is_warning: bool,
        text: String,
    }
}

impl SavedTerm {
    fn new(term: &TermColumns) -> Self {
        Self {
            name: term.name.clone(),
            side: term.side.name().to_owned(),
            columns: term.columns.clone(),
            opposite: term.opposite.clone(),
        }
    }

    fn restore(self) -> Option<TermColumns> {
        let Self { name, side, columns, opposite } = self;
        let side = Side::ALL.into_iter().find(|known| known.name() == side)?;
        Some(TermColumns { name, side, columns, opposite })
    }
}

impl SavedTally {
    fn new(&Tally { cell, cluster, share, weight, count }: &Tally) -> Self {
        Self { cell, cluster, share, weight, count }
    }

    fn restore(self) -> Tally {
        let Self { cell, cluster, share, weight, count } = self;
        Tally { cell, cluster, share, weight, count }
    }
}

impl SavedNote {
    fn new(note: &Note) -> Self {
        Self { code: note.code().to_owned(), is_warning: note.is_warning(), text: note.to_string() }
    }

    fn restore(self) -> Note {
        let Self { code, is_warning, text } = self;
        if is_warning { Note::warning(&code, text) } else { Note::new(&code, text) }
    }
}

impl SavedGames {
    pub fn new(cells: &Cells) -> Self {
        let Layout { columns, terms, covariates, advantage, cluster, weight, by: _ } =
            cells.layout.clone();
        // An unused option is a fact of one run, and no reason to doubt a later one.
        let lasting_notes = cells.notes.iter().filter(|note| note.code() != "unused_option");
        Self {
            columns,
            terms: terms.iter().map(SavedTerm::new).collect(),
            covariates,
            advantage,
            cluster,
            weight,
            levels: cells.levels.clone(),
            cell_levels: cells.keys.clone(),
            cell_covariates: cells.numbers.clone(),
            tallies: cells.tallies.iter().map(SavedTally::new).collect(),
            runs: cells.trajectories.as_ref().map(SavedRuns::new),
            rows_used: cells.rows.used,
            rows_dropped: cells.rows.dropped.clone(),
            notes: lasting_notes.map(SavedNote::new).collect(),
        }
    }

    /// The games, unless their parts do not fit together.
    pub fn restore(self) -> Option<Cells> {
        let layout = Layout {
            columns: self.columns,
            terms: self.terms.into_iter().map(SavedTerm::restore).collect::<Option<_>>()?,
            covariates: self.covariates,
            advantage: self.advantage,
            by: None,
            cluster: self.cluster,
            weight: self.weight,
        };
        let trajectories = match self.runs {
            Some(runs) => Some(runs.restore()?),
            None => None,
        };
        let cells = Cells {
            layout,
            levels: self.levels,
            keys: self.cell_levels,
            numbers: self.cell_covariates,
            tallies: self.tallies.into_iter().map(SavedTally::restore).collect(),
            trajectories,
            rows: Rows { used: self.rows_used, dropped: self.rows_dropped, ..Rows::default() },
            notes: self.notes.into_iter().map(SavedNote::restore).collect(),
            possible_clusters: Vec::new(),
        };
        is_sound(&cells).then_some(cells)
    }
}
