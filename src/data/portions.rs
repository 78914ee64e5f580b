//! Games as a sample of shares. The units are the clusters, or with none the single games.

use hashbrown::HashMap;

use super::cells::{Cells, Tally};
use super::clusterings::Clustering;
use crate::stats::{Sample, Unit};

/// Games of one unit, each of which has the same weight.
#[derive(Clone, Copy, Debug)]
pub struct Portion {
    pub unit: u32,
    pub weight: f64,
    pub wins: f64,
    pub games: f64,
}

impl From<&Tally> for Portion {
    fn from(tally: &Tally) -> Self {
        let Tally { cluster, share, weight, count, .. } = *tally;
        Self { unit: cluster, weight, wins: share * count, games: count }
    }
}

/// Each cluster that has games, in the order in which they are met.
fn clusters(clustering: &Clustering, portions: &[Portion]) -> Vec<Unit> {
    let mut places = HashMap::with_capacity(portions.len().min(clustering.names.len()));
    let mut sums: Vec<[f64; 2]> = Vec::new();
    for portion in portions {
        let place = *places.entry(clustering.of_unit[portion.unit as usize]).or_insert(sums.len());
        if place == sums.len() {
            sums.push([0.0; 2]);
        }
        sums[place][0] += portion.weight * portion.wins;
        sums[place][1] += portion.weight * portion.games;
    }
    let played = sums.into_iter().filter(|&[_, games]| games > 0.0);
    played.map(|[wins, games]| Unit::new((wins / games).clamp(0.0, 1.0), games)).collect()
}

fn single_games(portions: &[Portion]) -> Vec<Unit> {
    let mut units = Vec::new();
    for &Portion { weight, wins, games, .. } in portions {
        units.push(Unit { share: 1.0, weight, copies: wins });
        units.push(Unit { share: 0.0, weight, copies: games - wins });
    }
    units.retain(|unit| unit.copies > 0.0 && unit.weight > 0.0);
    units
}

impl Cells {
    /// `None` if the portions hold no games.
    pub fn sample(&self, portions: &[Portion]) -> Option<Sample> {
        let mut ways: Vec<Vec<Unit>> =
            self.clusterings.iter().map(|clustering| clusters(clustering, portions)).collect();
        if ways.is_empty() {
            ways.push(single_games(portions));
        }
        (!ways[0].is_empty()).then(|| Sample::new(ways))
    }

    pub fn tallies_of(&self, cell: usize) -> &[Tally] {
        let start = self.tallies.partition_point(|tally| (tally.cell as usize) < cell);
        let length = self.tallies[start..].partition_point(|tally| tally.cell as usize == cell);
        &self.tallies[start..][..length]
    }

    /// The games of these cells.
    pub fn portions(&self, cells: &[usize]) -> Vec<Portion> {
        let tallies = cells.iter().flat_map(|&cell| self.tallies_of(cell));
        tallies.filter(|tally| tally.weight > 0.0).map(Portion::from).collect()
    }
}
