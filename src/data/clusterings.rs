//! The ways in which games are clustered. A tally or a run has the number of a unit, which is one
//! combination of its clusters.

use hashbrown::HashMap;

use super::layout::Layout;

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
