//! The records of a system in which two players meet: the arena's two pools, or the tournament's one.

use super::elo::{EloRecord, exchange};
use crate::data::events::Game;
use crate::message::words::Named;

/// What a system rates its players as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Attacker,
    Defender,
    Entrant,
    Agent,
}

impl Named for Role {
    const NAMES: &'static [(Self, &'static str)] = &[
        (Self::Attacker, "attacker"),
        (Self::Defender, "defender"),
        (Self::Entrant, "entrant"),
        (Self::Agent, "agent"),
    ];
}

impl Role {
    pub const OF_ARENA: [Self; 2] = [Self::Attacker, Self::Defender];
}

/// One name may stand for an attacker and for a defender, which are rated apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Player {
    pub role: Role,
    pub name: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub player: Player,
    pub record: EloRecord,
}

/// How one game moves two ratings.
#[derive(Clone, Copy)]
pub struct GameRules {
    /// Those of sides A and B.
    pub roles: [Role; 2],
    pub initial: f64,
    pub scale: f64,
    /// K while either side has had fewer games than the threshold, and K after that.
    pub k_new: f64,
    pub k_warm: f64,
    pub new_threshold: usize,
}

impl GameRules {
    #[inline]
    pub fn play(&self, a: &mut EloRecord, b: &mut EloRecord, score: f64) {
        let is_new = a.games().min(b.games()) < self.new_threshold;
        exchange(a, b, score, if is_new { self.k_new } else { self.k_warm }, self.scale);
    }

    fn newcomer(&self, player: Player) -> Member {
        Member { player, record: EloRecord::new(self.initial) }
    }
}

#[derive(Clone)]
pub struct Pools {
    rules: GameRules,
    names: usize,
    /// By the number of each name. Any defenders follow as a second such list.
    members: Vec<Option<Member>>,
}

impl Pools {
    pub fn new(rules: GameRules, names: usize) -> Self {
        let pools = if rules.roles == Role::OF_ARENA { 2 } else { 1 };
        Self { rules, names, members: vec![None; pools * names] }
    }

    fn place(&self, Player { role, name }: Player) -> usize {
        name as usize + if role == Role::Defender { self.names } else { 0 }
    }

    pub fn players(&self, game: &Game) -> [Player; 2] {
        let [a, b] = self.rules.roles;
        [Player { role: a, name: game.a }, Player { role: b, name: game.b }]
    }

    /// Adds a player who has not joined yet, with any record that it brings.
    pub fn admit(&mut self, player: Player, record: Option<EloRecord>) {
        let place = self.place(player);
        let member = self.members[place].get_or_insert(self.rules.newcomer(player));
        member.record = record.unwrap_or(member.record);
    }

    /// One who has not joined is a newcomer.
    pub fn member(&self, player: Player) -> Member {
        self.members[self.place(player)].unwrap_or(self.rules.newcomer(player))
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().flatten()
    }

    /// A player joins with its first valid game.
    #[inline]
    pub fn play(&mut self, game: &Game) {
        let players = self.players(game);
        let places = players.map(|player| self.place(player));
        if let Ok([a, b]) = self.members.get_disjoint_mut(places)
            && let Some(score) = game.score()
        {
            let a = a.get_or_insert_with(|| self.rules.newcomer(players[0]));
            let b = b.get_or_insert_with(|| self.rules.newcomer(players[1]));
            self.rules.play(&mut a.record, &mut b.record, score);
        }
    }

    /// The pools after these games, played in order.
    pub fn after(mut self, games: &[Game]) -> Self {
        games.iter().for_each(|game| self.play(game));
        self
    }
}
