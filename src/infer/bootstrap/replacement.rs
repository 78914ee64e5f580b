//! Draws with replacement: of games by Walker's alias tables, which take one random word and no
//! search, and of whole clusters.

use std::hint::select_unpredictable;

use rand::RngExt;
use statrs::distribution::{Discrete, Poisson};

use crate::data::random::RandomStream;
use crate::data::{Cells, Clustering};

/// How often each of `items` is picked in as many draws with replacement, by item number.
pub fn with_replacement(items: &[u32], random: &mut RandomStream) -> Vec<f64> {
    let mut copies = vec![0.0; items.iter().max().map_or(0, |&last| last as usize + 1)];
    for _ in items {
        let picked = items[random.random_range(0..items.len() as u32) as usize];
        copies[picked as usize] += 1.0;
    }
    copies
}

/// A column keeps its own value for the first `keep` of its 2³² steps.
#[derive(Clone, Copy)]
struct AliasColumn {
    keep: u32,
    alias: u32,
}

pub struct AliasTable {
    /// The value of the first column. The others count up from it.
    first: u32,
    columns: Vec<AliasColumn>,
}

impl AliasTable {
    /// Draws `first + i` with a chance in proportion to `weights[i]`.
    pub fn new(weights: &[f64], first: u32) -> Self {
        let scale = weights.len() as f64 / weights.iter().sum::<f64>();
        let mut heights: Vec<f64> = weights.iter().map(|weight| weight * scale).collect();
        let full = |i: usize| AliasColumn { keep: u32::MAX, alias: i as u32 };
        let mut columns: Vec<AliasColumn> = (0..weights.len()).map(full).collect();
        let (mut short, mut tall): (Vec<usize>, Vec<usize>) =
            (0..weights.len()).partition(|&i| heights[i] < 1.0);
        while let (Some(low), Some(&high)) = (short.pop(), tall.last()) {
            columns[low].keep = (heights[low] * 2f64.powi(32)) as u32;
            columns[low].alias = high as u32;
            heights[high] -= 1.0 - heights[low];
            if heights[high] < 1.0 {
                short.extend(tall.pop());
            }
        }
        Self { first, columns }
    }

    /// The tails left out hold less than 10⁻¹⁰.
    pub fn poisson(mean: f64) -> Option<Self> {
        let law = Poisson::new(mean).ok()?;
        let reach = 7.0 * mean.sqrt() + 6.0;
        let first = (mean - reach).max(0.0) as u64;
        let weights: Vec<f64> = (first..=(mean + reach) as u64).map(|k| law.pmf(k)).collect();
        Some(Self::new(&weights, first as u32))
    }

    pub fn highest(&self) -> u32 {
        self.first + self.columns.len().saturating_sub(1) as u32
    }

    /// The high half of the product picks the column, and the low half is uniform within it.
    #[inline(always)]
    pub fn draw(&self, random: u32) -> u32 {
        let scaled = u64::from(random) * self.columns.len() as u64;
        let own = (scaled >> 32) as u32;
        let AliasColumn { keep, alias } = self.columns[own as usize];
        self.first + select_unpredictable((scaled as u32) < keep, own, alias)
    }
}

/// Drawing clusters with replacement. Where they cross, a unit counts as often as the product of
/// its two clusters' draws.
pub struct ClusterDraws<'a> {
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

impl<'a> ClusterDraws<'a> {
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
    pub fn draw(&self, random: &mut RandomStream) -> Vec<f64> {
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

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::data::random::stream;

    #[test]
    fn poisson_draws_have_the_mean_and_variance_of_their_count() {
        const DRAWS: u32 = 200_000;
        for mean in [0.3, 1.0, 47.0, 2000.0] {
            let table = AliasTable::poisson(mean).unwrap();
            let mut random = stream(1, 0);
            let errors: Vec<f64> =
                (0..DRAWS).map(|_| f64::from(table.draw(random.next_u32())) - mean).collect();
            let draws = f64::from(DRAWS);
            let bias = errors.iter().sum::<f64>() / draws;
            let variance = errors.iter().map(|error| error * error).sum::<f64>() / draws;
            assert!(bias.abs() < 4.0 * (mean / draws).sqrt(), "mean {mean}");
            assert!((variance / mean - 1.0).abs() < 0.02, "mean {mean}");
        }
    }
}
