//! Strong components of the graph in which a player points to everyone who took points from it.
//! A pool has finite ratings exactly when no game joins two components (Ford 1957).

use std::cmp::Reverse;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;

use crate::solve::{Counts, Design};

/// The parameters of some players.
type Component = Vec<usize>;

pub struct Components {
    /// Each player's strong component.
    component_of: Vec<usize>,
    /// A league is the players that games connect at all. Within one, no one took points from
    /// an earlier component.
    leagues: Vec<Vec<Component>>,
}

/// Whether the cells in which both sides took points join every player. In a large pool, the
/// first few show it.
fn is_closely_matched(design: &Design, counts: &Counts) -> bool {
    let mut joined = UnionFind::<u32>::new(design.first_number);
    let is_contested = |&cell: &usize| counts.wins[cell] > 0.0 && counts.losses[cell] > 0.0;
    let pairs = (0..design.cells).filter(is_contested).map(|cell| design.slots_of(cell));
    let links = design.first_number - 1;
    pairs.filter(|pair| joined.union(pair[0], pair[1])).take(links).count() == links
}

impl Components {
    /// `None` if no game is between two components. The design must be one pair term alone.
    pub fn separating(design: &Design, counts: &Counts) -> Option<Self> {
        if is_closely_matched(design, counts) {
            return None;
        }
        let players = design.first_number;
        let mut graph = DiGraph::<(), ()>::with_capacity(players, 2 * design.cells);
        for _ in 0..players {
            graph.add_node(());
        }
        let mut connected = UnionFind::<usize>::new(players);
        for cell in counts.played() {
            let [wins, ties, losses] = counts.outcomes(cell);
            let [a, b] = [0, 1].map(|slot| NodeIndex::from(design.slots_of(cell)[slot]));
            if wins + ties > 0.0 {
                graph.add_edge(b, a, ());
            }
            if losses + ties > 0.0 {
                graph.add_edge(a, b, ());
            }
            connected.union(a.index(), b.index());
        }
        let mut component_of = vec![0; players];
        let mut leagues = vec![Vec::new(); players];
        // Petgraph's Tarjan recurses, and would overflow the stack on a long chain of players.
        for (number, nodes) in kosaraju_scc(&graph).into_iter().enumerate() {
            let component: Component = nodes.into_iter().map(NodeIndex::index).collect();
            for &player in &component {
                component_of[player] = number;
            }
            leagues[connected.find_mut(component[0])].push(component);
        }
        leagues.retain(|league| !league.is_empty());
        leagues.sort_by_cached_key(|league| league.iter().flatten().min().copied());
        leagues.iter().any(|league| league.len() > 1).then_some(Self { component_of, leagues })
    }

    pub fn players(&self) -> usize {
        self.component_of.len()
    }

    /// The leagues with several strong components, each from its strongest to its weakest.
    pub fn divided_leagues(&self) -> impl Iterator<Item = &Vec<Component>> {
        self.leagues.iter().filter(|league| league.len() > 1)
    }

    /// Whether a cell's players are in different components.
    pub fn divide(&self, design: &Design, cell: usize) -> bool {
        let [a, b] = [0, 1].map(|slot| self.component_of[design.slots_of(cell)[slot] as usize]);
        a != b
    }

    /// The players outside their league's largest component, or all of a league with none.
    pub fn outsiders(&self) -> Vec<usize> {
        let mut outsiders = Vec::new();
        for league in self.divided_leagues() {
            let mut by_size: Vec<&Component> = league.iter().collect();
            by_size.sort_by_key(|component| Reverse(component.len()));
            let has_largest = by_size[0].len() > by_size[1].len();
            outsiders.extend(by_size.into_iter().skip(usize::from(has_largest)).flatten());
        }
        outsiders
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_of_a_hundred_thousand_players_is_ordered_from_its_winner() {
        const PLAYERS: usize = 100_000;
        let mut design = Design::default();
        design.cells = PLAYERS - 1;
        design.first_number = PLAYERS;
        design.signs = vec![1.0, -1.0];
        design.slots = (1..PLAYERS as u32).flat_map(|loser| [loser - 1, loser]).collect();
        let mut counts = Counts::zeros(design.cells, false);
        counts.wins.fill(1.0);
        let components = Components::separating(&design, &counts).unwrap();
        assert!(components.divided_leagues().flatten().flatten().copied().eq(0..PLAYERS));
        counts.losses.fill(1.0);
        assert!(Components::separating(&design, &counts).is_none());
    }
}
