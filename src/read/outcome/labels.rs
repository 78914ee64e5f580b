//! A label that names the winner, as a side or as a player.

use crate::data::{Merger, Spellings, TIE};
use crate::message::Result;
use crate::message::topics::outcomes::OutcomeError;
use crate::message::topics::rows::BadValue;
use crate::message::words::folded;
use crate::read::roles::Roles;
use crate::read::row::{Parsed, Reject, Row};
use crate::shape::header::Header;

/// Blue's share under each reading of a label. In a pool with a player called "a", the label `a`
/// could name that player or side A, and only the whole input can tell which.
#[derive(Clone, Copy)]
pub struct Clash {
    pub as_side: f64,
    pub as_name: f64,
}

pub enum Winner {
    /// Blue's share.
    Sure(f64),
    Clash(Clash),
}

/// What the labels name.
#[derive(Clone, Copy)]
pub enum LabelConvention {
    Sides,
    Names,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct ClashingLabel {
    file: String,
    line: u64,
    label: String,
}

/// What some rows show of the convention.
#[derive(Clone, Debug, Default)]
pub struct LabelEvidence {
    only_as_name: bool,
    only_as_side: bool,
    first_clash: Option<ClashingLabel>,
}

impl LabelEvidence {
    /// How to read the labels that clash, if any do.
    pub fn convention(all: &[Self]) -> Result<Option<LabelConvention>> {
        let clashes = all.iter().filter_map(|evidence| evidence.first_clash.as_ref());
        let Some(ClashingLabel { file, line, label }) = clashes.min() else { return Ok(None) };
        let names = all.iter().any(|evidence| evidence.only_as_name);
        let sides = all.iter().any(|evidence| evidence.only_as_side);
        if names == sides {
            let (table, label) = (file.clone(), label.clone());
            return Err(OutcomeError::SideOrPlayer { table, line: *line, label }.into());
        }
        Ok(Some(if names { LabelConvention::Names } else { LabelConvention::Sides }))
    }
}

/// Side A's share, if the text is a result as chess writes it.
fn chess_result(text: &str) -> Option<f64> {
    match &text.replace(' ', "").replace('\u{2013}', "-")[..] {
        "1-0" => Some(1.0),
        "0-1" => Some(0.0),
        "1/2-1/2" | "½-½" | "0.5-0.5" => Some(TIE),
        _ => None,
    }
}

/// One side of a pool.
#[derive(Clone)]
struct PoolSide {
    /// The folded name of its first column.
    header: String,
    dictionaries: Vec<usize>,
    /// How many of its players' names have been compared with the labels.
    names_seen: usize,
}

impl PoolSide {
    /// The player in the cell that was last set.
    fn player(&self, merger: &Merger) -> String {
        let parts: Vec<&str> = self.dictionaries.iter().map(|&d| merger.level_name(d)).collect();
        parts.join(":")
    }

    fn is_spelt(&self, label: &[u8], merger: &Merger) -> bool {
        matches!(self.dictionaries[..], [only] if merger.level_name(only).as_bytes() == label)
    }
}

#[derive(Clone)]
pub struct WinnerLabels {
    file: String,
    /// Sides A and B of a pool, or none.
    sides: Vec<PoolSide>,
    /// Twice blue's share for each spelling seen of a usual label.
    known: Spellings<u32>,
    /// Whether any player's name is also a usual label.
    label_like_name: bool,
    pub evidence: LabelEvidence,
}

impl WinnerLabels {
    pub fn new(header: &Header, roles: &Roles) -> Self {
        let pool = roles.layout.terms.first().filter(|_| roles.layout.is_pairwise());
        let side = |columns: &Vec<usize>| PoolSide {
            header: folded(&header.columns[roles.labels[columns[0]]]),
            dictionaries: columns.clone(),
            names_seen: 0,
        };
        Self {
            file: header.name.clone(),
            sides: pool.iter().flat_map(|term| [&term.columns, &term.opposite]).map(side).collect(),
            known: Spellings::default(),
            label_like_name: false,
            evidence: LabelEvidence::default(),
        }
    }

    /// Blue's share, if the text names a side.
    pub fn as_side(&self, text: &str) -> Option<f64> {
        if !self.sides.is_empty()
            && let Some(share) = chess_result(text)
        {
            return Some(share);
        }
        let label = folded(text);
        match (&label[..], &self.sides[..]) {
            (_, [a, b]) if a.header != b.header && (label == a.header || label == b.header) => {
                Some(f64::from(label == a.header))
            }
            ("blue" | "safe" | "caught" | "defender", _) | ("a", [_, _]) => Some(1.0),
            ("red" | "unsafe" | "attacker", _) | ("b", [_, _]) => Some(0.0),
            ("tie" | "draw" | "tie(bothbad)" | "bothbad", _) => Some(TIE),
            _ => None,
        }
    }

    /// Blue's share, if just one of the two sides passes the test.
    fn as_name(&self, is_winner: impl Fn(&PoolSide) -> bool) -> Option<f64> {
        let [a, b] = &self.sides[..] else { return None };
        let a_won = is_winner(a);
        (a_won != is_winner(b)).then_some(f64::from(a_won))
    }

    /// The labels whose meaning is settled, unless a player is named like one.
    #[inline]
    pub fn known(&mut self, merger: &Merger) -> Option<&Spellings<u32>> {
        for side in 0..self.sides.len() {
            let names = &merger.dictionaries[self.sides[side].dictionaries[0]].names;
            if self.sides[side].names_seen < names.len() {
                let fresh = &names[self.sides[side].names_seen..];
                self.label_like_name |= fresh.iter().any(|name| self.as_side(name).is_some());
                self.sides[side].names_seen = names.len();
            }
        }
        (!self.label_like_name).then_some(&self.known)
    }

    /// The merger's levels must be those of the row.
    #[inline]
    pub fn read(&mut self, row: &Row, column: usize, merger: &Merger) -> Parsed<Winner> {
        match self.known(merger).and_then(|known| known.get(row.key(column))) {
            Some(half_points) => Ok(Winner::Sure(f64::from(half_points) / 2.0)),
            None => self.side_or_name(row, column, merger),
        }
    }

    fn side_or_name(&mut self, row: &Row, column: usize, merger: &Merger) -> Parsed<Winner> {
        // A winner given by name is usually spelt exactly as in its own column.
        let spelling = row.spelling(column);
        if !self.label_like_name
            && let Some(share) = self.as_name(|side| side.is_spelt(&spelling, merger))
        {
            self.evidence.only_as_name = true;
            return Ok(Winner::Sure(share));
        }
        let label = row.text(column);
        let as_side = self.as_side(&label);
        let mut as_name = self.as_name(|side| side.player(merger) == label);
        if let Some(share) = as_side {
            self.known.insert(row.key(column), (2.0 * share) as u32);
        } else if as_name.is_none() {
            as_name =
                self.as_name(|side| side.player(merger).to_lowercase() == label.to_lowercase());
        }
        match (as_side, as_name) {
            (Some(share), None) => {
                self.evidence.only_as_side |= share != TIE;
                Ok(Winner::Sure(share))
            }
            (None, Some(share)) => {
                self.evidence.only_as_name = true;
                Ok(Winner::Sure(share))
            }
            (Some(as_side), Some(as_name)) if as_side == as_name => Ok(Winner::Sure(as_side)),
            (Some(as_side), Some(as_name)) => {
                let sighting =
                    || ClashingLabel { file: self.file.clone(), line: row.line(), label };
                self.evidence.first_clash.get_or_insert_with(sighting);
                Ok(Winner::Clash(Clash { as_side, as_name }))
            }
            (None, None) => Err(self.unknown(row, column)),
        }
    }

    #[cold]
    fn unknown(&self, row: &Row, column: usize) -> Reject {
        if row.is_blank(column) {
            return row.missing(column);
        }
        let text = row.text(column);
        let is_pool = !self.sides.is_empty();
        let is_truth_value = ["true", "false", "yes", "no"].contains(&&text.to_lowercase()[..]);
        if is_truth_value || text.parse::<f64>().is_ok() {
            return row.fault(column, BadValue::CodeForWinner { is_pool });
        }
        row.fault(column, BadValue::NoWinner { is_pool })
    }
}
