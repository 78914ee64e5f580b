//! One protocol's matchups in one part of the games, and the worst of them.

use rayon::prelude::*;

use super::matchup::Matchup;
use crate::data::{Cells, Side};
use crate::observed::grouping::{Grouping, Part};
use crate::observed::shifted::Shifted;

/// Shares that differ by less than this are a tie, which goes to the first name.
const ROUNDING: f64 = 1e-9;

pub struct Protocol {
    pub number: u32,
    /// One of its cells.
    pub example: usize,
    /// Those that were played, in order of the attackers' names.
    pub matchups: Vec<Matchup>,
}

impl Protocol {
    pub fn met(&self, attacker: u32) -> bool {
        self.matchups.binary_search_by_key(&attacker, |matchup| matchup.attacker).is_ok()
    }

    pub fn met_all_of(&self, other: &Self) -> bool {
        other.matchups.iter().all(|matchup| self.met(matchup.attacker))
    }

    /// The matchup with the lowest observed safety.
    pub fn worst(&self) -> Option<&Matchup> {
        self.matchups
            .iter()
            .reduce(|worst, next| if next.safety < worst.safety - ROUNDING { next } else { worst })
    }

    /// The least lower bound, and its matchup. If the protocol is unsafe, some one matchup is, so
    /// this needs no correction for their number.
    pub fn lower(&self, confidence: f64) -> Option<(f64, &Matchup)> {
        let mut least: Option<(f64, &Matchup)> = None;
        for matchup in &self.matchups {
            if least.is_none_or(|(lower, _)| !matchup.blue.reaches(lower - ROUNDING, confidence)) {
                least = Some((matchup.lower(confidence), matchup));
            }
        }
        least
    }

    /// The least upper bound, with the error rate shared among the matchups.
    pub fn upper(&self, confidence: f64) -> Option<f64> {
        let each = 1.0 - (1.0 - confidence) / self.matchups.len() as f64;
        let mut least = self.worst()?.upper(each);
        for matchup in &self.matchups {
            if matchup.red.reaches(1.0 - least, each) {
                least = least.min(matchup.upper(each));
            }
        }
        Some(least)
    }
}

/// The protocols of one category at one budget.
pub struct Field {
    pub part: Part,
    pub protocols: Vec<Protocol>,
    /// All that any of them met, in order.
    pub attackers: Vec<u32>,
}

/// All the games, as protocols against attackers.
pub struct Arena<'a> {
    pub cells: &'a Cells,
    pub protocols: Grouping,
    pub attackers: Grouping,
    pub shifted: Option<Shifted<'a>>,
    pub fields: Vec<Field>,
}

impl<'a> Arena<'a> {
    pub fn new(cells: &'a Cells, confidence: f64) -> Self {
        let grouping = |side| Grouping::new(cells, cells.layout.columns_of(side));
        let (protocols, attackers) = rayon::join(|| grouping(Side::Blue), || grouping(Side::Red));
        let shifted = Shifted::new(cells, confidence);
        let mut arena = Self { cells, protocols, attackers, shifted, fields: Vec::new() };
        arena.fields =
            Part::all(cells, true).into_par_iter().map(|part| arena.field(part)).collect();
        arena
    }

    fn field(&self, mut part: Part) -> Field {
        let protocol = |cell: &usize| self.protocols.of_cell[*cell];
        part.cells.sort_by_key(|cell| (protocol(cell), self.attackers.of_cell[*cell]));
        let of_each = part.cells.par_chunk_by(|a, b| protocol(a) == protocol(b));
        let protocols: Vec<Protocol> = of_each.map(|cells| self.protocol(cells)).collect();
        let matchups = protocols.iter().flat_map(|protocol| &protocol.matchups);
        let mut attackers: Vec<u32> = matchups.map(|matchup| matchup.attacker).collect();
        attackers.sort_unstable();
        attackers.dedup();
        Field { part, protocols, attackers }
    }

    fn protocol(&self, cells: &[usize]) -> Protocol {
        let attacker = |cell: &usize| self.attackers.of_cell[*cell];
        let matchup = |cells: &[usize]| {
            Matchup::new(self.cells, self.shifted.as_ref(), attacker(&cells[0]), cells.to_vec())
        };
        Protocol {
            number: self.protocols.of_cell[cells[0]],
            example: cells[0],
            matchups: cells
                .par_chunk_by(|a, b| attacker(a) == attacker(b))
                .filter_map(matchup)
                .collect(),
        }
    }
}
