//! Which of the watched columns name the tasks, from the values that the games have in them.

use hashbrown::HashMap;

use super::columns::{Part, TaskColumns};
use super::ids::{IdHashes, IdWatch, NOT_KEPT, hash};
use crate::data::events::Names;
use crate::data::{Crossed, Layout, Merger, Side};
use crate::message::Note;
use crate::message::topics::reading::ReadNote;

/// With fewer values a column is as likely a condition, and intervals from it would be very wide.
const FEWEST_TASKS: usize = 5;

/// The games of each unit, which is one combination of the watched columns' values.
pub struct TaskSurvey<'a> {
    columns: &'a [(String, Part)],
    names: Vec<Names>,
    games: HashMap<Vec<u32>, f64>,
    /// For each column, the hashes of the values that were not kept, from each thread that has any.
    hashes: Vec<Vec<IdHashes>>,
}

/// A way to divide the units into tasks.
struct Division {
    /// Any collections, and then the column itself.
    columns: Vec<usize>,
    /// Each unit's task, numbered from zero.
    of_unit: Vec<u32>,
    tasks: usize,
}

impl Division {
    fn new<K: Eq + std::hash::Hash>(columns: Vec<usize>, keys: impl Iterator<Item = K>) -> Self {
        let mut numbers = HashMap::new();
        let number = |key| {
            let fresh = numbers.len() as u32;
            *numbers.entry(key).or_insert(fresh)
        };
        let of_unit = keys.map(number).collect();
        Self { columns, of_unit, tasks: numbers.len() }
    }

    /// Whether each of these tasks lies in one of the other's.
    fn lies_within(&self, other: &Self) -> bool {
        let mut holders = vec![None; self.tasks];
        let mut pairs = self.of_unit.iter().zip(&other.of_unit);
        pairs.all(|(&own, holder)| *holders[own as usize].get_or_insert(holder) == holder)
    }

    fn crosses(&self, other: &Self) -> bool {
        !self.lies_within(other) && !other.lies_within(self)
    }

    /// Where names recur across collections that hold different sets of them, each collection
    /// numbers its own tasks.
    fn within(self, collections: &Self) -> Self {
        let pairs = collections.of_unit.iter().zip(&self.of_unit);
        let pairs = Self::new([&collections.columns[..], &self.columns].concat(), pairs);
        let recurs = pairs.tasks > self.tasks;
        if recurs && pairs.tasks < self.tasks * collections.tasks { pairs } else { self }
    }

    fn has_repeats(&self, games: &[f64]) -> bool {
        let mut totals = vec![0.0; self.tasks];
        for (&task, games) in self.of_unit.iter().zip(games) {
            totals[task as usize] += games;
        }
        totals.into_iter().any(|games| games > 1.0 + 1e-9)
    }
}

/// The watched columns that name the tasks.
#[derive(Default)]
pub struct TaskChoice {
    /// Those of the first clustering, and then those of any that crosses it.
    pub sources: Vec<usize>,
    pub note: Option<Note>,
}

impl<'a> TaskSurvey<'a> {
    pub fn new(watched: &'a TaskColumns) -> Self {
        let width = watched.columns.len();
        Self {
            columns: &watched.columns,
            names: (0..width).map(|_| Names::default()).collect(),
            games: HashMap::new(),
            hashes: vec![Vec::new(); width],
        }
    }

    pub fn is_idle(&self) -> bool {
        self.columns.is_empty()
    }

    /// Adds so many games that have these names in the watched columns.
    pub fn add_games<'n>(&mut self, names: impl Iterator<Item = &'n str>, games: f64) {
        let unit = self.names.iter_mut().zip(names).map(|(known, name)| known.number(name));
        *self.games.entry(unit.collect()).or_default() += games;
    }

    /// Adds the games of a merger, whose cluster columns are the watched ones.
    pub fn add_merger(&mut self, merger: &mut Merger) {
        let mut numbers: Vec<Vec<u32>> = Vec::new();
        for (known, own) in self.names.iter_mut().zip(merger.cluster_dictionaries()) {
            numbers.push(own.names.iter().map(|name| known.number(name)).collect());
        }
        let mut unit = Vec::new();
        merger.each_unit(|levels, games| {
            unit.clear();
            unit.extend(numbers.iter().zip(levels).map(|(own, &level)| own[level as usize]));
            if games > 0.0 {
                *self.games.entry_ref(&unit[..]).or_default() += games;
            }
        });
    }

    pub fn add_hashes(&mut self, watches: Vec<IdWatch>) {
        for (all, watch) in self.hashes.iter_mut().zip(watches) {
            all.extend(Some(watch.hashes).filter(IdHashes::has_any));
        }
    }

    /// A column whose values were not all kept, and of which some value has several games.
    pub fn lost_column(&mut self) -> Option<String> {
        for (column, hashes) in
            self.hashes.iter_mut().enumerate().filter(|(_, own)| !own.is_empty())
        {
            let names = &self.names[column];
            let mut forgotten = 0.0;
            let mut kept = IdHashes::default();
            let mut repeats = false;
            for (unit, &games) in &self.games {
                match names.name(unit[column]) {
                    NOT_KEPT => forgotten += games,
                    name => {
                        repeats |= games > 1.0;
                        kept.push(hash(name));
                    }
                }
            }
            repeats |= forgotten > hashes.iter().map(IdHashes::count).sum::<usize>() as f64;
            hashes.push(kept);
            if repeats || IdHashes::any_repeats(hashes) {
                return Some(self.columns[column].0.clone());
            }
        }
        None
    }

    /// The divisions that could be the tasks. With `needs_repeats`, some task must have several games.
    fn candidates(&self, needs_repeats: bool) -> Vec<Division> {
        let (units, games): (Vec<&Vec<u32>>, Vec<f64>) = self.games.iter().unzip();
        let division = |column| Division::new(vec![column], units.iter().map(|unit| unit[column]));
        let (collections, tasks): (Vec<usize>, Vec<usize>) = (0..self.columns.len())
            .filter(|&column| self.hashes[column].is_empty())
            .partition(|&column| self.columns[column].1 == Part::Collection);
        let collections: Vec<Division> = collections.into_iter().map(division).collect();
        let varied = tasks.into_iter().map(division).filter(|own| own.tasks > 1);
        let paired = varied.map(|own| collections.iter().fold(own, Division::within));
        paired.filter(|own| !needs_repeats || own.has_repeats(&games)).collect()
    }

    /// Of divisions that nest the coarsest, and of equal ones the first.
    fn coarsest(&self, candidates: Vec<Division>) -> Vec<Division> {
        let counts_repeats = |own: &Division| {
            let is_number = own.columns.iter().any(|&c| self.columns[c].1 == Part::SampleNumber);
            is_number && candidates.iter().any(|other| own.crosses(other))
        };
        let are_repeats: Vec<bool> = candidates.iter().map(counts_repeats).collect();
        let mut kept: Vec<Division> = Vec::new();
        for (own, counts_repeats) in candidates.into_iter().zip(are_repeats) {
            if !counts_repeats && !kept.iter().any(|other| own.lies_within(other)) {
                kept.retain(|other| !other.lies_within(&own));
                kept.push(own);
            }
        }
        kept
    }

    /// Gives the layout its clusters. Tries that `are_merged` need their tasks even if none repeats.
    pub fn choose(&self, layout: &mut Layout, are_merged: bool) -> TaskChoice {
        let mut kept = self.coarsest(self.candidates(!are_merged));
        let named = |own: &Division| {
            let parts: Vec<&str> = own.columns.iter().map(|&c| &self.columns[c].0[..]).collect();
            (parts.join(":"), own.tasks)
        };
        let found: Vec<(String, usize)> = kept.iter().map(named).collect();
        let Some((doubted, fewest)) = found.iter().min_by_key(|(_, tasks)| tasks).cloned() else {
            return TaskChoice::default();
        };
        if kept.len() > 2 {
            // The fewer the tasks, the more of the doubt comes from them.
            kept.sort_by_key(|own| own.tasks);
            kept.truncate(2);
        }
        let first_columns = kept[0].columns.len();
        layout.has_found_tasks = true;
        layout.cluster = Some(named(&kept[0]).0);
        layout.crossed = kept.get(1).map(|own| Crossed { name: named(own).0, first_columns });
        let note = if found.len() > 2 || fewest < FEWEST_TASKS {
            let as_term = layout.flag_adding(Side::Context, &doubted);
            let taken = kept.iter().map(|own| named(own).0).collect();
            ReadNote::WhichTasks { found, taken, doubted, as_term }
        } else {
            ReadNote::TasksFound { found }
        };
        let sources = kept.iter().flat_map(|own| &own.columns).copied().collect();
        TaskChoice { sources, note: Some(note.into()) }
    }
}
