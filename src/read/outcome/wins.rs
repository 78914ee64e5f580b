//! One side's column.

use crate::data::Side;

/// A column of what blue, or red, won.
#[derive(Clone, Copy, Debug)]
pub struct Wins {
    pub side: Side,
    pub column: usize,
}

impl Wins {
    /// Blue's share of a game of which this side took `share`.
    #[inline]
    pub fn for_blue(self, share: f64) -> f64 {
        if self.side == Side::Blue { share } else { 1.0 - share }
    }
}
