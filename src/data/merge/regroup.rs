//! Changing which columns cluster a merger's games, once all of them have been seen.

use super::merger::{Dictionary, Merger, Outcome, as_games, take};
use super::units::UnitNumbers;
use crate::data::layout::NO_TASK;

impl Merger {
    /// Those of the cluster columns.
    pub fn cluster_dictionaries(&self) -> &[Dictionary] {
        &self.dictionaries[self.columns..]
    }

    /// Gives `each` the names' numbers in the cluster columns, and the games, of every unit.
    pub fn each_unit(&mut self, mut each: impl FnMut(&[u32], f64)) {
        let clusters = self.cell_width..self.cell_width + self.cluster_dictionaries().len();
        let mut units = UnitNumbers::default();
        let mut games = Vec::new();
        self.each_entry(|key, count, _| {
            let unit = units.number(&key[clusters.clone()]) as usize;
            games.resize(games.len().max(unit + 1), 0.0);
            games[unit] += as_games(count);
        });
        units.names.iter().zip(games).for_each(|(names, games)| each(names, games));
    }

    /// Makes each cluster column a copy of the present one that is its source. Where there is no
    /// such column yet, the games so far have no value.
    pub fn regroup(&mut self, sources: &[usize]) {
        let present = self.cluster_dictionaries().len();
        if sources.iter().copied().eq(0..present) {
            return;
        }
        let mut empty = Dictionary::default();
        empty.number(b"", |_| NO_TASK.to_owned());
        let mut new = Self::of_shape(self.columns, self.cell_width, sources.len(), self.weighted);
        let copy =
            |&source: &usize| self.cluster_dictionaries().get(source).unwrap_or(&empty).clone();
        let of_cells = self.dictionaries[..self.columns].iter().cloned();
        new.dictionaries = of_cells.chain(sources.iter().map(copy)).collect();
        let start = self.cell_width;
        self.each_entry(|key, count, origin| {
            new.set_origin(origin);
            let own = &key[start..start + present];
            let clusters = sources.iter().map(|&source| own.get(source).unwrap_or(&0));
            new.key.clear();
            new.key.extend(&key[..start]);
            new.key.extend(clusters);
            new.key.extend(&key[start + present..]);
            if count.trailing_zeros() >= 60 {
                new.add(Outcome { share: take(&key[key.len() - 2..]), count: as_games(count) });
            } else {
                new.count_key(count);
            }
        });
        new.set_origin(self.origin_of(self.counts.len()));
        *self = new;
    }

    /// Adds cluster columns until there are so many.
    #[inline]
    pub fn widen(&mut self, columns: usize) {
        if self.cluster_dictionaries().len() < columns {
            self.regroup(&Vec::from_iter(0..columns));
        }
    }

    /// An empty merger for the same columns.
    pub fn emptied(&self) -> Self {
        let clusters = self.cluster_dictionaries().len();
        Self::of_shape(self.columns, self.cell_width, clusters, self.weighted)
    }

    /// Takes the cell, the clusters and the weight that were last set in a merger of the same columns.
    pub fn set_like(&mut self, other: &Self) {
        self.key.copy_from_slice(&other.key);
        for dictionary in 0..self.dictionaries.len() {
            let name = other.level_name(dictionary);
            let level = self.dictionaries[dictionary].number(name.as_bytes(), |_| name.to_owned());
            self.set_level(dictionary, level.unwrap_or_default());
        }
    }
}
