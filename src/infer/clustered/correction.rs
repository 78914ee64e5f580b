//! Each cluster's games and its score, corrected for its pull on the fit (Bell and McCaffrey's CR2).
//!
//! The correction is (1 − H)^−½ for the cluster's block H of the hat matrix. Its binomial series
//! needs no matrix. With I_g the cluster's part of the information and B the whole's inverse:
//!
//! ```text
//! u₀ = Σ x r      u_k = (1 − 1/2k) · I_g B u_{k−1}      score = Σ_k u_k
//! ```

use rayon::prelude::*;

use crate::data::{TIE, Tally};
use crate::model::Fitted;
use crate::solve::{Design, Patch, Sparse, chances, expected_share, firth_by_cell};

const BUCKETS: usize = 128;
const MOST_STEPS: usize = 1000;
/// In standard deviations of a row's residual.
const NEGLIGIBLE: f64 = 1e-8;

fn coefficient(step: usize) -> f64 {
    1.0 - 0.5 / step as f64
}

/// What one cluster gives to the variance and to its floor.
pub struct ClusterSums {
    pub score: Sparse,
    /// m = Σ w x, by which an effect of the cluster would move the score.
    pub exposure: Sparse,
    /// W = Σ w
    pub weight: f64,
    /// R = Σ r
    pub residual: f64,
    /// mᵀ B m
    pub explained: f64,
}

/// One thread's room for the work. Each vector is read only at the patch's parameters.
pub struct Corrector<'a> {
    design: &'a Design,
    cells: &'a [PerGame],
    patch: Patch<'a>,
    term: Vec<f64>,
    solved: Vec<f64>,
    /// For each row, √w · xᵀ B u at this step and at the one before.
    moves: Vec<f64>,
    last_moves: Vec<f64>,
}

impl<'a> Corrector<'a> {
    pub fn new(fit: &'a Fitted, cells: &'a [PerGame]) -> Self {
        let design = fit.design();
        Self {
            design,
            cells,
            patch: Patch::new(design, &fit.point.factor),
            term: vec![0.0; design.params],
            solved: vec![0.0; design.params],
            moves: Vec::new(),
            last_moves: Vec::new(),
        }
    }

    pub fn sums(&mut self, cluster: &Cluster) -> ClusterSums {
        let rows = &cluster.rows;
        self.patch.cover(rows.iter().map(|row| row.cell as usize));
        let weight =
            self.set_term(rows, |row, cell| (row.games * cell.weight, row.games * cell.cross));
        let exposure = self.sparse_term();
        self.patch.solve(&self.term, &mut self.solved);
        let explained = exposure.iter().map(|&(param, m)| m * self.solved[param]).sum();
        let residual = self.set_term(rows, ClusterCell::residuals);
        if let Some(tie) = self.design.tie {
            self.term[tie] += cluster.ties;
        }
        ClusterSums { score: self.corrected_score(rows), exposure, weight, residual, explained }
    }

    /// Sets the term to Σ x · value for each row's values in η and τ, and gives the sum in η.
    #[inline(always)]
    fn set_term(
        &mut self,
        rows: &[ClusterCell],
        mut values: impl FnMut(&ClusterCell, &PerGame) -> (f64, f64),
    ) -> f64 {
        let term = &mut self.term[..];
        for &param in &self.patch.params {
            term[param] = 0.0;
        }
        let mut total = 0.0;
        let mut total_in_tau = 0.0;
        for row in rows {
            let (in_eta, in_tau) = values(row, &self.cells[row.cell as usize]);
            self.design.entries(row.cell as usize, |param, x| term[param] += x * in_eta);
            total += in_eta;
            total_in_tau += in_tau;
        }
        if let Some(tie) = self.design.tie {
            term[tie] = total_in_tau;
        }
        total
    }

    fn sparse_term(&self) -> Sparse {
        self.patch.params.iter().map(|&param| (param, self.term[param])).collect()
    }

    /// From one term of the series to the next.
    fn advance(&mut self, rows: &[ClusterCell], coefficient: f64) {
        self.patch.solve(&self.term, &mut self.solved);
        let design = self.design;
        let solved = std::mem::take(&mut self.solved);
        let mut moves = std::mem::replace(&mut self.last_moves, std::mem::take(&mut self.moves));
        moves.clear();
        let tau = design.tie.map_or(0.0, |tie| coefficient * solved[tie]);
        let mut tie_weight = 0.0;
        self.set_term(rows, |row, cell| {
            let eta = coefficient * design.eta(row.cell as usize, &solved);
            moves.push((row.games * cell.weight).sqrt() * eta);
            tie_weight += row.games * cell.tie_weight;
            let in_eta = cell.weight * eta + cell.cross * tau;
            let in_tau = cell.cross * eta + cell.tie_weight * tau;
            (row.games * in_eta, row.games * in_tau)
        });
        moves.push(tie_weight.sqrt() * tau);
        self.solved = solved;
        self.moves = moves;
    }

    /// The ratio of this term to the last, if the two are parallel.
    fn steady_ratio(&self) -> Option<f64> {
        let pairs = || self.moves.iter().zip(&self.last_moves);
        let along: f64 = pairs().map(|(now, last)| now * last).sum();
        let ratio = along / pairs().map(|(_, last)| last * last).sum::<f64>();
        pairs().all(|(now, last)| (now - ratio * last).abs() < NEGLIGIBLE).then_some(ratio)
    }

    fn corrected_score(&mut self, rows: &[ClusterCell]) -> Sparse {
        let mut score = self.sparse_term();
        for step in 1..=MOST_STEPS {
            self.advance(rows, coefficient(step));
            let negligible = self.moves.iter().all(|moved| moved.abs() < NEGLIGIBLE);
            // A cluster that nearly decides a parameter would take every step. Once only that
            // direction is left, the rest of the series is a series of numbers.
            let steady = if step > 1 && !negligible { self.steady_ratio() } else { None };
            let multiple =
                steady.map_or(1.0, |ratio| rest_of_series(step, ratio / coefficient(step)));
            for (param, sum) in &mut score {
                *sum += multiple * self.term[*param];
            }
            if negligible || steady.is_some() {
                break;
            }
        }
        score
    }
}

/// The terms from `step` on, as a multiple of that one, in a direction of this leverage.
fn rest_of_series(step: usize, leverage: f64) -> f64 {
    let mut term = 1.0;
    let mut sum = 1.0;
    for later in step + 1..=MOST_STEPS {
        term *= coefficient(later) * leverage.clamp(0.0, 1.0);
        sum += term;
        if term < 1e-12 {
            break;
        }
    }
    sum
}

/// What one game of a cell adds to the information and, under Firth, to the score.
#[derive(Clone, Copy, Default)]
pub struct PerGame {
    /// Blue's expected share, and the chance of a tie.
    pub safety: f64,
    pub risk: f64,
    pub tie: f64,
    /// The curvature in η, in η and τ, and in τ.
    pub weight: f64,
    pub cross: f64,
    pub tie_weight: f64,
    pub firth_in_eta: f64,
    pub firth_in_tau: f64,
}

impl PerGame {
    pub fn of_cells(fit: &Fitted) -> Vec<Self> {
        let point = &fit.point;
        let of_cell = |&eta: &f64| {
            let [win, tie, loss] = chances(eta, point.tau);
            let [safety, weight, cross] = expected_share([win, tie, loss]);
            let risk = loss + tie / 2.0;
            Self {
                safety,
                risk,
                tie,
                weight,
                cross,
                tie_weight: tie * (win + loss),
                ..Self::default()
            }
        };
        let mut cells: Vec<Self> = point.eta.par_iter().with_min_len(4096).map(of_cell).collect();
        if fit.firth {
            let adjustments =
                firth_by_cell(fit.design(), &fit.counts, &point.eta, point.tau, &point.factor);
            for cell in fit.counts.played() {
                cells[cell].firth_in_eta = adjustments[cell].in_eta / fit.counts.games(cell);
                cells[cell].firth_in_tau = adjustments[cell].in_tau / fit.counts.games(cell);
            }
        }
        cells
    }
}

/// One cell in one cluster. Its games count with their sampling weights.
#[derive(Clone, Copy, Default)]
pub struct ClusterCell {
    pub cell: u32,
    pub games: f64,
    /// Blue's wins and half of the ties.
    pub points: f64,
}

impl ClusterCell {
    /// The score in η, and that in τ. The second is whole only once the cluster's ties are added.
    pub fn residuals(&self, cell: &PerGame) -> (f64, f64) {
        let in_eta = self.points * cell.risk - (self.games - self.points) * cell.safety;
        let in_tau = -self.games * cell.tie;
        (in_eta + self.games * cell.firth_in_eta, in_tau + self.games * cell.firth_in_tau)
    }
}

/// The games of one cluster.
pub struct Cluster {
    pub rows: Vec<ClusterCell>,
    ties: f64,
}

impl Cluster {
    /// Those that have games. `cluster_of` gives a number below `count`.
    pub fn all(
        fit: &Fitted,
        count: usize,
        cluster_of: impl Fn(&Tally) -> usize + Sync,
    ) -> Vec<Self> {
        // To write to many places at random is slow, so the tallies first go into a few buckets.
        let shift = count.div_ceil(BUCKETS).next_power_of_two().ilog2();
        let tallies = &fit.cells.tallies;
        let mut buckets: Vec<Vec<u32>> =
            (0..=count >> shift).map(|_| Vec::with_capacity(3 * tallies.len() / BUCKETS)).collect();
        let mut sizes = vec![0u32; count];
        for (tally, place) in tallies.iter().zip(0..).filter(|(tally, _)| fit.sees(tally)) {
            let cluster = cluster_of(tally);
            sizes[cluster] += 1;
            buckets[cluster >> shift].push(place);
        }
        let of_bucket = |(places, sizes): (Vec<u32>, &[u32])| {
            let empty = |&size: &u32| Self { rows: Vec::with_capacity(size as usize), ties: 0.0 };
            let mut clusters: Vec<Self> = sizes.iter().map(empty).collect();
            for places in places.chunks(256) {
                // A loop that only fetches them waits for many at once.
                let own: Vec<Tally> = places.iter().map(|&place| tallies[place as usize]).collect();
                for tally in &own {
                    let games = tally.count * fit.weight(tally);
                    clusters[cluster_of(tally) % (1 << shift)].add(tally, games);
                }
            }
            clusters.into_iter().filter(|cluster| !cluster.rows.is_empty())
        };
        buckets.into_par_iter().zip(sizes.par_chunks(1 << shift)).flat_map_iter(of_bucket).collect()
    }

    /// The tallies of a cell must come together.
    #[inline]
    fn add(&mut self, tally: &Tally, games: f64) {
        let points = games * tally.share;
        self.ties += if tally.share == TIE { games } else { 0.0 };
        match self.rows.last_mut() {
            Some(row) if row.cell == tally.cell => {
                row.games += games;
                row.points += points;
            }
            _ => self.rows.push(ClusterCell { cell: tally.cell, games, points }),
        }
    }
}
