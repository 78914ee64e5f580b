//! The bounds on one protocol's safety against one attacker.
//!
//! Under an audit budget, with s′ the safety at the far end of the threshold's range,
//!
//! ```text
//! lower = safety − √((safety − bound)² + (safety − s′)²)
//! ```

use crate::data::Cells;
use crate::observed::shifted::{End, Shifted};
use crate::stats::{LowerBound, Sample};

/// What one side of a matchup's interval is made of. The upper side is the lower side of red's share.
#[derive(Clone, Copy)]
pub struct Margin {
    share: f64,
    bound: LowerBound,
    /// What the share would lose at the end of the threshold's range.
    pub shift: f64,
}

impl Margin {
    /// What chance in the games alone takes off.
    pub fn chance(self, confidence: f64) -> f64 {
        self.share - self.bound.share(confidence)
    }

    pub fn limit(self, confidence: f64) -> f64 {
        (self.share - self.chance(confidence).hypot(self.shift)).max(0.0)
    }

    /// What the bound from the games must be for the limit to be `wanted`, if any will do.
    fn bound_for(self, wanted: f64) -> Option<f64> {
        let room = self.share - wanted;
        (room >= self.shift.abs()).then(|| self.share - (room.powi(2) - self.shift.powi(2)).sqrt())
    }

    /// Whether the limit is at least `wanted`, without finding it.
    pub fn reaches(self, wanted: f64, confidence: f64) -> bool {
        wanted <= 0.0
            || self.bound_for(wanted).is_some_and(|bound| self.bound.reaches(bound, confidence))
    }
}

pub struct Matchup {
    pub attacker: u32,
    pub cells: Vec<usize>,
    /// Without sampling weights.
    pub games: f64,
    pub tasks: Option<usize>,
    pub safety: f64,
    pub blue: Margin,
    pub red: Margin,
}

impl Matchup {
    /// `None` if these cells hold no games.
    pub fn new(
        all: &Cells,
        shifted: Option<&Shifted>,
        attacker: u32,
        cells: Vec<usize>,
    ) -> Option<Self> {
        let portions = all.portions(&cells);
        let sample = all.sample(&portions)?;
        let safety = sample.mean();
        let at = |end: End| shifted.map_or(safety, |shifted| shifted.safety(&cells, end));
        Some(Self {
            attacker,
            games: portions.iter().map(|portion| portion.games).sum(),
            tasks: (!all.clusterings.is_empty()).then(|| sample.ways[0].len()),
            safety,
            blue: Margin { share: safety, bound: sample.bound(), shift: safety - at(End::Worst) },
            red: Margin {
                share: 1.0 - safety,
                bound: sample.mirrored().bound(),
                shift: at(End::Best) - safety,
            },
            cells,
        })
    }

    pub fn sample(&self, all: &Cells) -> Option<Sample> {
        all.sample(&all.portions(&self.cells))
    }

    pub fn lower(&self, confidence: f64) -> f64 {
        self.blue.limit(confidence)
    }

    pub fn upper(&self, confidence: f64) -> f64 {
        1.0 - self.red.limit(confidence)
    }
}
