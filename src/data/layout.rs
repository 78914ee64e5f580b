//! Which columns make which terms, and the ways in which games are clustered.
//!
//! A tally or a run has the number of a unit, which is one combination of its clusters.

use hashbrown::HashMap;

use crate::message::Flag;

/// The one task of all the games that leave a column of tasks empty.
pub const NO_TASK: &str = "(empty)";

/// Whose term it is. A red term is subtracted; a pair term is added for A and subtracted for B.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Blue,
    Red,
    Context,
    Both,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::Blue, Self::Red, Self::Context, Self::Both];

    /// Where this side's terms stand in a layout.
    pub fn order(self) -> u8 {
        match self {
            Self::Both => 0,
            Self::Blue => 1,
            Self::Red => 2,
            Self::Context => 3,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Blue => "blue",
            Self::Red => "red",
            Self::Context => "context",
            Self::Both => "both",
        }
    }
}

/// One term: a column, several for `a:b`, and as many again for side B of a pair.
#[derive(Clone, Debug, PartialEq)]
pub struct TermColumns {
    pub name: String,
    pub side: Side,
    pub columns: Vec<usize>,
    pub opposite: Vec<usize>,
}

impl TermColumns {
    /// The columns of each place the term has in a game, with the sign it has there.
    pub fn signed_columns(&self) -> Vec<(&[usize], f64)> {
        match self.side {
            Side::Both => vec![(&self.columns, 1.0), (&self.opposite, -1.0)],
            Side::Red => vec![(&self.columns, -1.0)],
            Side::Blue | Side::Context => vec![(&self.columns, 1.0)],
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// The text columns that tell cells apart.
    pub columns: Vec<String>,
    /// Pairs first, then blue, red and context terms.
    pub terms: Vec<TermColumns>,
    pub covariates: Vec<String>,
    pub advantage: bool,
    /// The column that names each cell's category.
    pub by: Option<usize>,
    /// The columns of `--by`. Where there are several, `by` is a further one that joins them.
    pub by_parts: Vec<usize>,
    /// In one category's games, the columns that name the category.
    pub fixed: Vec<usize>,
    pub cluster: Option<String>,
    pub crossed: Option<Crossed>,
    /// Whether the clusters were found among the columns, and not named by the user.
    pub has_found_tasks: bool,
    /// Whether `--cluster none` said that the games are independent.
    pub declines_clusters: bool,
    pub weight: Option<String>,
}

/// A second clustering, which crosses the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Crossed {
    pub name: String,
    /// So many of the cluster columns, as they are read, belong to the first.
    pub first_columns: usize,
}

impl Layout {
    pub fn is_pairwise(&self) -> bool {
        self.terms.first().is_some_and(|term| term.side == Side::Both)
    }

    /// Whether a term is rated around the base, and not around zero.
    pub fn is_player(&self, term: usize) -> bool {
        let side = self.terms[term].side;
        let first = self.terms.iter().position(|t| t.side == side) == Some(term);
        first && if self.is_pairwise() { side == Side::Both } else { side != Side::Context }
    }

    /// Whether these are one category's games, and the category settles the term's level.
    pub fn is_fixed(&self, term: usize) -> bool {
        self.terms[term].columns.iter().all(|column| self.fixed.contains(column))
    }

    /// A side's own columns. One that is also in another side's `a:b` term belongs to the
    /// narrower term.
    pub fn columns_of(&self, side: Side) -> Vec<usize> {
        let mut columns = Vec::new();
        for &column in self.terms.iter().flat_map(|term| &term.columns) {
            let holders = self.terms.iter().filter(|term| term.columns.contains(&column));
            let owner = holders.min_by_key(|term| term.columns.len());
            if owner.is_some_and(|term| term.side == side) && !columns.contains(&column) {
                columns.push(column);
            }
        }
        columns
    }

    /// The columns of both sides, which make a matchup whatever its conditions. In a pool, the two
    /// seatings of a pair differ in them.
    pub fn player_columns(&self) -> Vec<usize> {
        let sides = [Side::Blue, Side::Red].map(|side| self.columns_of(side)).concat();
        self.paired_columns().flat_map(<[usize; 2]>::from).chain(sides).collect()
    }

    /// The flag that gives a side its present terms and one more, such as `--context suite,model`.
    pub fn flag_adding(&self, side: Side, term: &str) -> Flag {
        let present = self.terms.iter().filter(|known| known.side == side);
        let terms: Vec<&str> = present.map(|known| &known.name[..]).chain([term]).collect();
        Flag::set(side.name(), terms.join(","))
    }

    /// The pairs of columns that are all equal in a self-match, if self-matches are skipped.
    pub fn mirrors(&self) -> Vec<(usize, usize)> {
        if self.advantage {
            return Vec::new();
        }
        self.paired_columns().collect()
    }

    /// Whether a game is the same with its sides swapped: a pool with nothing that favours side A.
    pub fn is_symmetric(&self) -> bool {
        !self.advantage && self.terms.iter().all(|term| term.side == Side::Both)
    }

    /// A cell's levels with a pool's two sides exchanged.
    pub fn swapped(&self, levels: &[u32]) -> Vec<u32> {
        let mut swapped = levels.to_vec();
        for (a, b) in self.paired_columns() {
            swapped[a] = levels[b];
            swapped[b] = levels[a];
        }
        swapped
    }

    /// A cell's levels, with the sides in order where their order means nothing.
    pub fn matchup(&self, levels: &[u32]) -> Vec<u32> {
        if self.is_symmetric() {
            self.swapped(levels).min(levels.to_vec())
        } else {
            levels.to_vec()
        }
    }

    /// Each column of a pair's side A, with its counterpart on side B.
    fn paired_columns(&self) -> impl Iterator<Item = (usize, usize)> {
        self.terms
            .iter()
            .flat_map(|term| term.columns.iter().copied().zip(term.opposite.iter().copied()))
    }

    /// For each column, the first column that it shares its names with.
    pub fn pools(&self) -> Vec<usize> {
        let mut pools: Vec<usize> = (0..self.columns.len()).collect();
        for (a, b) in self.paired_columns() {
            let keep = pools[a].min(pools[b]);
            let merge = pools[a].max(pools[b]);
            for pool in pools.iter_mut().filter(|pool| **pool == merge) {
                *pool = keep;
            }
        }
        pools
    }
}

#[derive(Clone, Debug, Default)]
pub struct Clustering {
    /// The column, or `a:b`.
    pub name: String,
    /// Each cluster's own name, with its parts joined by `:`.
    pub names: Vec<String>,
    /// Each unit's cluster.
    pub of_unit: Vec<u32>,
}

impl Clustering {
    /// None, one, or two that cross. Each unit has a name in each cluster column, or none at all
    /// if it is a run in no cluster, which then is a cluster of its own.
    pub fn all(layout: &Layout, units: &[Vec<&str>]) -> Vec<Self> {
        let Some(first) = &layout.cluster else { return Vec::new() };
        let Some(crossed) = &layout.crossed else {
            return vec![Self::of_units(
                first,
                units.iter().map(|parts| parts.join(":")).collect(),
            )];
        };
        let halves =
            || units.iter().map(|parts| parts.split_at(crossed.first_columns.min(parts.len())));
        vec![
            Self::merged(first, halves().map(|(first, _)| first)),
            Self::merged(&crossed.name, halves().map(|(_, second)| second)),
        ]
    }

    /// Each unit as a cluster.
    pub fn of_units(name: &str, names: Vec<String>) -> Self {
        Self { name: name.to_owned(), of_unit: (0..names.len() as u32).collect(), names }
    }

    fn merged<'a>(name: &str, units: impl Iterator<Item = &'a [&'a str]>) -> Self {
        let mut clustering = Self::of_units(name, Vec::new());
        let mut numbers = HashMap::new();
        for parts in units {
            let fresh = clustering.names.len() as u32;
            let cluster =
                if parts.is_empty() { fresh } else { *numbers.entry(parts).or_insert(fresh) };
            if cluster == fresh {
                clustering.names.push(parts.join(":"));
            }
            clustering.of_unit.push(cluster);
        }
        clustering
    }

    /// For only these units, which are numbered afresh in this order.
    pub(super) fn subset(&self, units: &[u32]) -> Self {
        let mut part = Self::of_units(&self.name, Vec::new());
        let mut numbers = HashMap::new();
        for &unit in units {
            let old = self.of_unit[unit as usize];
            let new = numbers.entry(old).or_insert_with(|| {
                part.names.push(self.names[old as usize].clone());
                part.names.len() as u32 - 1
            });
            part.of_unit.push(*new);
        }
        part
    }
}
