//! Where most levels play in most strata, the statistic of [`super::direct`] for every pair at
//! once, in vector lanes. It only picks out the pairs that are worth a closer look.

use rayon::prelude::*;

use crate::solve::lanes::{Lanes, WIDTH, vectorised};

pub struct Screen {
    /// The levels from the lowest rated, and each one's place in that order.
    order: Vec<usize>,
    places: Vec<usize>,
    strata: usize,
    /// Wins, losses and games as played: for each group of places, then for each stratum.
    records: Vec<[Lanes; 3]>,
}

impl Screen {
    pub fn suits(levels: usize, strata: usize, records: usize) -> bool {
        levels >= WIDTH && strata > 0 && 3 * records >= levels * strata
    }

    pub fn new(ratings: &[f64], strata: usize) -> Self {
        let mut order: Vec<usize> = (0..ratings.len()).collect();
        order.sort_by(|&a, &b| ratings[a].total_cmp(&ratings[b]));
        let mut places = vec![0; order.len()];
        for (place, &level) in order.iter().enumerate() {
            places[level] = place;
        }
        let records = vec![Default::default(); order.len().div_ceil(WIDTH) * strata];
        Self { order, places, strata, records }
    }

    pub fn set(&mut self, stratum: usize, level: usize, record: [f64; 3]) {
        let place = self.places[level];
        for (lanes, value) in
            self.records[place / WIDTH * self.strata + stratum].iter_mut().zip(record)
        {
            lanes.0[place % WIDTH] = value;
        }
    }

    fn group(&self, group: usize) -> &[[Lanes; 3]] {
        &self.records[group * self.strata..][..self.strata]
    }

    /// One level's statistic against a group of rivals.
    #[inline(always)]
    fn statistics(own: &[(usize, [f64; 3])], rivals: &[[Lanes; 3]]) -> Lanes {
        let mut lead = Lanes::default();
        let mut variance = Lanes::default();
        for &(stratum, [wins, losses, played]) in own {
            let [rival_wins, rival_losses, rival_played] = rivals[stratum];
            let all_wins = rival_wins + Lanes::splat(wins);
            let all_losses = rival_losses + Lanes::splat(losses);
            let all_played = rival_played + Lanes::splat(played);
            let free =
                (all_wins + all_losses).map(|games| if games > 2.0 { games - 1.0 } else { 1.0 });
            let scale = Lanes::splat(1.0) / (all_played * all_played * free);
            lead += (rival_losses * wins - rival_wins * losses) * (all_played * free) * scale;
            variance +=
                (rival_wins + rival_losses) * (wins + losses) * (all_wins * all_losses) * scale;
        }
        lead / variance.map(f64::sqrt)
    }

    /// Each level with the higher-rated rivals against which its statistic may be above `least_z`.
    pub fn pairs(&self, least_z: f64) -> Vec<(usize, usize)> {
        let of_place = |place: usize| {
            let records = self
                .group(place / WIDTH)
                .iter()
                .map(|record| record.map(|lanes| lanes.0[place % WIDTH]));
            let own: Vec<(usize, [f64; 3])> =
                records.enumerate().filter(|(_, [.., played])| *played > 0.0).collect();
            let mut pairs = Vec::new();
            for group in place / WIDTH..self.order.len().div_ceil(WIDTH) {
                let statistics = vectorised(
                    #[inline(always)]
                    || Self::statistics(&own, self.group(group)),
                );
                for (rival, z) in (group * WIDTH..self.order.len()).zip(statistics.0) {
                    if rival > place && z > least_z - 1e-6 {
                        pairs.push((self.order[place], self.order[rival]));
                    }
                }
            }
            pairs
        };
        (0..self.order.len()).into_par_iter().flat_map_iter(of_place).collect()
    }
}
