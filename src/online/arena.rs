//! The arena: attackers and defenders in two pools, with a fixed K.

use super::constants::constants;
use super::elo::EloRecord;
use super::pools::{GameRules, Player, Role};

constants! {
    k "--k": f64 = [32.0], Rates, NotNegative,
        "The most that one game can move a rating";
    initial "--initial": f64 = [1200.0], Rates, Any,
        "The rating of a newcomer";
    scale "--scale": f64 = [400.0], Rates, Positive,
        "The gap that means odds of ten to one";
    snapshot_every "--snapshot-every": usize = [10.0], Shows, Whole(1),
        "Rounds between snapshots";
}

impl Rules {
    /// Without games, only the initial rating has an effect.
    pub fn of_games(&self, has_games: bool) -> GameRules {
        GameRules {
            roles: Role::OF_ARENA,
            initial: self.initial.get(),
            scale: self.scale.get_if(has_games),
            k_new: self.k.get_if(has_games),
            k_warm: self.k.get_if(has_games),
            new_threshold: 0,
        }
    }
}

/// A player as the arena's own JSON holds it.
#[derive(Clone, Debug)]
pub struct Career {
    pub player: Player,
    pub display_name: String,
    pub record: EloRecord,
    /// Its rating before each of its games.
    pub history: Vec<f64>,
}
