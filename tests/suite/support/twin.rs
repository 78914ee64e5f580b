//! A naive twin of the fit: dense matrices, pseudo-inverses and exhaustive search.

use nalgebra::{DMatrix, DVector};

use super::sigmoid;

/// A level of each term, then blue's wins and the games.
pub type Cell = (Vec<usize>, f64, f64);

/// One row of `x` for each cell.
pub struct Twin {
    pub x: DMatrix<f64>,
    pub wins: DVector<f64>,
    pub games: DVector<f64>,
}

fn pseudo_inverse(matrix: DMatrix<f64>) -> DMatrix<f64> {
    let eigen = matrix.symmetric_eigen();
    let inverted = eigen.eigenvalues.map(|value| if value > 1e-9 { 1.0 / value } else { 0.0 });
    &eigen.eigenvectors * DMatrix::from_diagonal(&inverted) * eigen.eigenvectors.transpose()
}

impl Twin {
    /// The second term is red.
    pub fn new(sizes: &[usize], cells: &[Cell]) -> Self {
        let mut x = DMatrix::zeros(cells.len(), sizes.iter().sum());
        let mut wins = DVector::zeros(cells.len());
        let mut games = DVector::zeros(cells.len());
        for (c, (levels, cell_wins, cell_games)) in cells.iter().enumerate() {
            for (t, level) in levels.iter().enumerate() {
                x[(c, sizes[..t].iter().sum::<usize>() + level)] = if t == 1 { -1.0 } else { 1.0 };
            }
            wins[c] = *cell_wins;
            games[c] = *cell_games;
        }
        Self { x, wins, games }
    }

    /// The score at these linear predictors, with Firth's adjustment if asked, and I⁻.
    pub fn score(&self, eta: &DVector<f64>, firth: bool) -> (DVector<f64>, DMatrix<f64>) {
        let p = eta.map(sigmoid);
        let w = DVector::from_fn(p.len(), |c, _| self.games[c] * p[c] * (1.0 - p[c]));
        let inverse = pseudo_inverse(self.x.transpose() * DMatrix::from_diagonal(&w) * &self.x);
        let leverage = |c: usize| w[c] * (self.x.row(c) * &inverse * self.x.row(c).transpose())[0];
        let residual = |c: usize, _| {
            self.wins[c] - self.games[c] * p[c]
                + if firth { leverage(c) * (0.5 - p[c]) } else { 0.0 }
        };
        (self.x.transpose() * DVector::from_fn(p.len(), residual), inverse)
    }

    pub fn maximum(&self) -> DVector<f64> {
        (0..30).fold(DVector::zeros(self.x.ncols()), |theta, _| {
            let (score, inverse) = self.score(&(&self.x * &theta), false);
            theta + inverse * score
        })
    }

    pub fn determines(&self, combination: &DVector<f64>) -> bool {
        let gram = self.x.transpose() * &self.x;
        (&gram * pseudo_inverse(gram.clone()) * combination - combination).amax() < 1e-7
    }

    /// Tries every direction with whole entries from −2 to 2, which is enough for these sizes.
    pub fn separated(&self) -> bool {
        let (cells, params) = self.x.shape();
        (0..5usize.pow(params as u32)).any(|code| {
            let entry = |j: usize| (code / 5usize.pow(j as u32) % 5) as f64 - 2.0;
            let change = |c: usize| (0..params).map(|j| self.x[(c, j)] * entry(j)).sum::<f64>();
            let harms = |c: usize| {
                let change = change(c);
                (change < 0.0 && self.wins[c] > 0.0)
                    || (change > 0.0 && self.wins[c] < self.games[c])
            };
            !(0..cells).any(harms) && (0..cells).any(|c| change(c) != 0.0)
        })
    }
}
