//! The Elo update that the systems share.
//!
//! ```text
//! expected = 1 / (1 + 10^((opponent − rating) / scale))
//! change   = K · (score − expected)
//! ```

/// The score that `rating` is expected to take from `opponent`.
#[inline]
pub fn expected(rating: f64, opponent: f64, scale: f64) -> f64 {
    1.0 / (1.0 + 10f64.powf((opponent - rating) / scale))
}

/// One entrant's standing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EloRecord {
    pub rating: f64,
    pub wins: usize,
    pub losses: usize,
    pub draws: usize,
}

impl EloRecord {
    pub fn new(rating: f64) -> Self {
        Self { rating, ..Self::default() }
    }

    pub fn games(&self) -> usize {
        self.wins + self.losses + self.draws
    }

    /// 0 before the first game.
    pub fn win_rate(&self) -> f64 {
        self.wins as f64 / self.games().max(1) as f64
    }

    fn play(&mut self, score: f64, change: f64) {
        self.rating += change;
        self.wins += usize::from(score > 0.5);
        self.losses += usize::from(score < 0.5);
        self.draws += usize::from(score == 0.5);
    }
}

/// Moves what A gains from B, so that their total stays the same.
#[inline]
pub fn exchange(a: &mut EloRecord, b: &mut EloRecord, score: f64, k: f64, scale: f64) {
    let change = k * (score - expected(a.rating, b.rating, scale));
    a.play(score, change);
    b.play(1.0 - score, -change);
}
