//! Drawing clusters with replacement. Where they cross, a unit counts as often as the product of
//! its two clusters' draws.

use super::alias::with_replacement;
use crate::data::random::Stream;
use crate::data::{Cells, Clustering};

pub struct Units<'a> {
    /// The units that have games.
    units: Vec<u32>,
    /// Each of two crossed clusterings, with its clusters that have games.
    crossed: Vec<(&'a Clustering, Vec<u32>)>,
}

fn distinct(numbers: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut numbers: Vec<u32> = numbers.collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

impl<'a> Units<'a> {
    pub fn new(cells: &'a Cells, units: impl Iterator<Item = u32>) -> Self {
        let units = distinct(units);
        let played = |clustering: &'a Clustering| {
            (clustering, distinct(units.iter().map(|&unit| clustering.of_unit[unit as usize])))
        };
        let crossed = match &cells.clusterings[..] {
            both @ [_, _] => both.iter().map(played).collect(),
            _ => Vec::new(),
        };
        Self { units, crossed }
    }

    /// How often each unit counts, by its number.
    pub fn draw(&self, random: &mut Stream) -> Vec<f64> {
        if self.crossed.is_empty() {
            return with_replacement(&self.units, random);
        }
        let mut copies = vec![1.0; self.units.last().map_or(0, |&last| last as usize + 1)];
        for (clustering, clusters) in &self.crossed {
            let drawn = with_replacement(clusters, random);
            for &unit in &self.units {
                copies[unit as usize] *= drawn[clustering.of_unit[unit as usize] as usize];
            }
        }
        copies
    }
}
