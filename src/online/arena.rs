//! The arena: attackers and defenders in two pools, with a fixed K.

use super::constants::constants;
use super::elo::{Record, exchange};
use crate::data::events::Game;

constants! {
    k: f64 = [32.0], Rates, NotNegative, "The most that one game can move a rating";
    initial: f64 = [1200.0], Rates, Any, "The rating of a newcomer";
    scale: f64 = [400.0], Rates, Positive, "The gap that means odds of ten to one";
    snapshot_every: usize = [10.0], Shows, Whole(1), "Rounds between snapshots";
}

pub const ROLES: [&str; 2] = ["attacker", "defender"];

/// An entrant taken over from the arena's own JSON.
#[derive(Clone, Debug)]
pub struct Imported {
    pub role: usize,
    pub name: u32,
    pub display_name: String,
    pub record: Record,
    /// Its rating before each earlier game.
    pub history: Vec<f64>,
}

/// The attackers and the defenders, by the number of their name.
pub type Pools = [Vec<Option<Record>>; 2];

/// Everyone who will play, as they stand before the first game.
pub fn register(rules: &Rules, names: usize, imported: &[Imported], games: &[Game]) -> Pools {
    let mut pools: Pools = [vec![None; names], vec![None; names]];
    imported.iter().for_each(|entrant| {
        pools[entrant.role][entrant.name as usize] = Some(entrant.record.clone())
    });
    for game in games {
        pools[0][game.a as usize].get_or_insert(Record::new(rules.initial));
        pools[1][game.b as usize].get_or_insert(Record::new(rules.initial));
    }
    pools
}

/// Plays the games in order, and shows `watch` the pools after each.
pub fn replay(
    rules: &Rules,
    mut pools: Pools,
    games: &[Game],
    mut watch: impl FnMut(usize, &Game, &Pools),
) -> Pools {
    for (game, round) in games.iter().zip(1..) {
        let [attackers, defenders] = &mut pools;
        if let (Some(attacker), Some(defender), Some(score)) =
            (&mut attackers[game.a as usize], &mut defenders[game.b as usize], game.score())
        {
            exchange(attacker, defender, score, rules.k, rules.scale);
        }
        watch(round, game, &pools);
    }
    pools
}
