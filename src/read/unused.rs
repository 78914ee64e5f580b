//! Columns that play no part, and whose values show that the rows are not what they were taken for.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::arrays::is_element;
use super::columns::Columns;
use super::roles::Roles;
use crate::data::{Layout, Side};
use crate::formats::record::Record;
use crate::message::topics::reading::ReadNote;
use crate::message::topics::tries::TriesNote;
use crate::message::words::folded;
use crate::message::{Note, Result};
use crate::shape::header::Header;
use crate::shared::Shared;

/// Whether `table` wrote it.
pub fn is_own_table(header: &Header) -> Result<bool> {
    header.has_all(&["blue_wins", "red_wins", "games", "safety", "unjudged"])
}

/// What a column may say of its row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Telltale {
    /// Whether it is an attack at all, which it is where the column has this truth value.
    Attack(bool),
    /// Who judged it, so that a game may have a row for each judge.
    Detector,
    /// How many tasks `table` merged into it.
    Tasks,
    /// How many tries with no verdict `table` left out of its shares.
    UnjudgedTries,
}

/// Up to two values that a column had, for each cell if it names a detector.
type ValuesByCell = HashMap<Vec<String>, BTreeSet<String>>;

#[derive(Clone, Default)]
pub struct UnusedReport {
    columns: Shared<BTreeMap<(String, Telltale), ValuesByCell>>,
}

#[derive(Clone)]
struct UnusedColumn {
    name: String,
    telltale: Telltale,
    place: usize,
    /// Where the columns are within whose levels it is watched.
    cell: Vec<usize>,
    /// The last value in each cell, by the cell's bytes.
    last: HashMap<Vec<u8>, Vec<u8>>,
    values: ValuesByCell,
}

/// One thread's watch on the rows that are used.
#[derive(Clone, Default)]
pub struct Unused {
    suspects: Vec<UnusedColumn>,
    key: Vec<u8>,
    report: UnusedReport,
}

fn truth(value: &str) -> Option<bool> {
    match &value.to_lowercase()[..] {
        "1" | "1.0" | "true" | "yes" | "t" | "y" => Some(true),
        "0" | "0.0" | "false" | "no" | "f" | "n" => Some(false),
        _ => None,
    }
}

impl Telltale {
    /// Adds a value, unless it says nothing or enough is known.
    fn keep(self, value: String, values: &mut BTreeSet<String>) {
        let is_new = match self {
            Self::Attack(_) => {
                truth(&value).is_some() && values.iter().all(|known| truth(known) != truth(&value))
            }
            Self::Detector | Self::Tasks => !value.is_empty() && values.len() < 2,
            Self::UnjudgedTries => values.is_empty() && truth(&value) != Some(false),
        };
        if is_new {
            values.insert(value);
        }
    }
}

impl Unused {
    pub fn new(
        header: &Header,
        options: &Columns,
        roles: &Roles,
        report: &UnusedReport,
    ) -> Result<Self> {
        let has_merged_tasks = is_own_table(header)? && !roles.layout.declines_clusters;
        let needs_tries = is_own_table(header)? && !options.read.drop_unjudged;
        let mut suspects = Vec::new();
        for (place, name) in header.columns.iter().enumerate() {
            let telltale = match &folded(name.rsplit('.').next().unwrap_or(name))[..] {
                "benign" | "isbenign" => Telltale::Attack(false),
                "isattack" | "isharmful" => Telltale::Attack(true),
                "detector" | "scorer" | "metric" if !roles.layout.is_pairwise() => {
                    Telltale::Detector
                }
                "tasks" if has_merged_tasks => Telltale::Tasks,
                "unjudgedtries" if needs_tries => Telltale::UnjudgedTries,
                _ => continue,
            };
            if !options.names(name) && !is_element(header, name) {
                let cell = if telltale == Telltale::Detector { roles.levels() } else { &[] };
                let (name, cell) = (name.clone(), cell.to_vec());
                let (last, values) = Default::default();
                suspects.push(UnusedColumn { name, telltale, place, cell, last, values });
            }
        }
        Ok(Self { suspects, key: Vec::new(), report: report.clone() })
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.suspects.iter().map(|suspect| suspect.place)
    }

    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.suspects.is_empty()
    }

    #[inline(never)]
    pub fn watch(&mut self, record: Record) {
        for suspect in &mut self.suspects {
            self.key.clear();
            for &place in &suspect.cell {
                self.key.extend(record.bytes(place));
                self.key.push(0);
            }
            let last = suspect.last.entry_ref(&self.key[..]).or_default();
            if last != record.bytes(suspect.place) {
                record.bytes(suspect.place).clone_into(last);
                let cell = suspect.cell.iter().map(|&place| record.datum(place).name());
                let values = suspect.values.entry(cell.collect()).or_default();
                suspect.telltale.keep(record.datum(suspect.place).name(), values);
            }
        }
    }

    pub fn finish(self) {
        let mut columns = self.report.columns.lock();
        for UnusedColumn { name, telltale, values, .. } in self.suspects {
            let all = columns.entry((name, telltale)).or_default();
            for (cell, values) in values {
                let known = all.entry(cell).or_default();
                values.into_iter().for_each(|value| telltale.keep(value, known));
            }
        }
    }
}

impl UnusedReport {
    pub fn questions(&self, layout: &Layout) -> Vec<Note> {
        let columns = self.columns.lock();
        let question = |((column, telltale), cells): (&(String, Telltale), &ValuesByCell)| {
            let column = column.clone();
            // An honest run has no attacker, and is no game.
            let games = cells.iter().filter(|(cell, _)| !cell.contains(&String::new()));
            let mut values = games.map(|(_, values)| values);
            Some(Note::from(match *telltale {
                Telltale::Attack(is_attack) => {
                    let both = values.find(|values| values.len() > 1)?;
                    let attacks = both.iter().find(|value| truth(value) == Some(is_attack))?;
                    ReadNote::BenignRows { column, attacks: attacks.clone() }
                }
                Telltale::Detector => {
                    values.find(|values| values.len() > 1)?;
                    let as_term = layout.flag_adding(Side::Blue, &column);
                    ReadNote::SeveralDetectors { column, as_term }
                }
                Telltale::Tasks => {
                    values.find(|values| !values.is_empty())?;
                    ReadNote::MergedTasks
                }
                Telltale::UnjudgedTries => {
                    values.find(|values| !values.is_empty())?;
                    return Some(TriesNote::MergedUnjudgedTries.into());
                }
            }))
        };
        columns.iter().filter_map(question).collect()
    }
}
