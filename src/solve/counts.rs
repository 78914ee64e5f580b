//! The outcomes that a design is fitted to.

/// Blue's wins and losses in each cell. `ties` is empty unless they are modelled.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub wins: Vec<f64>,
    pub losses: Vec<f64>,
    pub ties: Vec<f64>,
}

impl Counts {
    #[inline]
    pub fn is_played(&self, cell: usize) -> bool {
        self.games(cell) > 0.0
    }

    /// The cells that have games. No other cell may reach a statistic.
    pub fn played(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.wins.len()).filter(|&cell| self.is_played(cell))
    }

    pub fn zeros(cells: usize, with_ties: bool) -> Self {
        let ties = if with_ties { vec![0.0; cells] } else { Vec::new() };
        Self { wins: vec![0.0; cells], losses: vec![0.0; cells], ties }
    }

    /// Adds `count` games in which blue took `share`.
    #[inline]
    pub fn add(&mut self, cell: usize, share: f64, count: f64) {
        if share == 0.5 && !self.ties.is_empty() {
            self.ties[cell] += count;
        } else {
            self.wins[cell] += share * count;
            self.losses[cell] += (1.0 - share) * count;
        }
    }

    /// Wins, ties and losses.
    #[inline]
    pub fn outcomes(&self, cell: usize) -> [f64; 3] {
        [self.wins[cell], self.ties.get(cell).copied().unwrap_or(0.0), self.losses[cell]]
    }

    #[inline]
    pub fn games(&self, cell: usize) -> f64 {
        self.outcomes(cell).iter().sum()
    }

    /// Blue's wins, with a tie as half.
    pub fn points(&self, cell: usize) -> f64 {
        let [wins, ties, _] = self.outcomes(cell);
        wins + ties / 2.0
    }

    pub fn total(&self) -> f64 {
        (0..self.wins.len()).map(|cell| self.games(cell)).sum()
    }

    pub fn clear(&mut self, cell: usize) {
        self.wins[cell] = 0.0;
        self.losses[cell] = 0.0;
        if let Some(ties) = self.ties.get_mut(cell) {
            *ties = 0.0;
        }
    }
}
