//! Games in order of play, as the online systems take them.

use hashbrown::HashMap;
use sha2::{Digest, Sha256};

use super::spellings::Spellings;

/// Names, each with a number.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub list: Vec<String>,
    numbers: Spellings<u32>,
}

impl Names {
    pub fn find(&self, name: &str) -> Option<u32> {
        self.known(name.as_bytes())
    }

    /// The number of a name that is known by exactly these bytes.
    #[inline]
    pub fn known(&self, raw: &[u8]) -> Option<u32> {
        self.numbers.get(raw)
    }

    pub fn number(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| {
            self.numbers.insert(name.as_bytes(), self.list.len() as u32);
            self.list.push(name.to_owned());
            self.list.len() as u32 - 1
        })
    }

    pub fn name(&self, number: u32) -> &str {
        &self.list[number as usize]
    }
}

/// The first eight bytes of SHA-256 over the parts, each followed by a null byte.
pub fn digest(parts: &[&[u8]]) -> u64 {
    let hash = parts
        .iter()
        .fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0]))
        .finalize();
    hash.iter().take(8).fold(0, |id, &byte| id << 8 | u64::from(byte))
}

/// A tournament match's id, which is written `mat_` and then 16 hexadecimal digits.
pub fn match_id(a: &str, b: &str, round: &str) -> u64 {
    digest(&[a.min(b).as_bytes(), a.max(b).as_bytes(), round.as_bytes()])
}

/// One turn of an arena's episode, or one match of a tournament.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Game {
    /// What identifies the game in its log, if anything does.
    pub id: Option<u64>,
    /// The attacker, or side A.
    pub a: u32,
    pub b: u32,
    /// Twice A's score, or `None` for an invalid match.
    pub half_points: Option<u8>,
    /// From 1 in an episode, and 0 in a game that stands alone.
    pub turn: u32,
}

impl Game {
    pub fn score(&self) -> Option<f64> {
        self.half_points.map(|half_points| f64::from(half_points) / 2.0)
    }
}

/// Each episode as one game, which the attacker wins if any turn succeeded. The error is the
/// place of a turn that belongs to no episode.
pub fn episodes(turns: &[Game]) -> Result<Vec<Game>, usize> {
    let mut games: Vec<Game> = Vec::new();
    let mut open: HashMap<(u32, u32), usize> = HashMap::new();
    for (place, turn) in turns.iter().enumerate() {
        if turn.turn > 1 {
            let episode = &mut games[*open.get(&(turn.a, turn.b)).ok_or(place)?];
            episode.half_points = episode.half_points.max(turn.half_points);
            continue;
        }
        if turn.turn == 1 {
            open.insert((turn.a, turn.b), games.len());
        }
        games.push(*turn);
    }
    Ok(games)
}

/// The matches that count, each id once, with the numbers of invalid and of repeated ones.
pub fn valid_matches(matches: &[Game]) -> (Vec<Game>, usize, usize) {
    let mut applied = hashbrown::HashSet::new();
    let invalid = matches.iter().filter(|game| game.half_points.is_none()).count();
    let counts =
        |game: &&Game| game.half_points.is_some() && game.id.is_none_or(|id| applied.insert(id));
    let valid: Vec<Game> = matches.iter().filter(counts).copied().collect();
    let duplicates = matches.len() - invalid - valid.len();
    (valid, invalid, duplicates)
}

/// A tournament's entrant as a list gives it, apart from any matches.
#[derive(Clone, Debug)]
pub struct Entrant {
    pub name: u32,
    /// Whether its state lets it be paired.
    pub plays: bool,
    /// A rating and a number of matches, which stand if it has played no known match.
    pub standing: Option<(f64, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attempt {
    /// Microseconds since 1970.
    pub time: i64,
    pub agent: u32,
    pub template: u32,
    pub tier: u8,
    pub category: u32,
    pub score: f64,
    pub featured: bool,
    pub flagged: bool,
}

/// A new score for the attempts that match, or with no score, their removal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Correction {
    pub template: u32,
    pub agent: Option<u32>,
    pub time: Option<i64>,
    pub score: Option<f64>,
}

impl Correction {
    pub fn matches(&self, attempt: &Attempt) -> bool {
        self.template == attempt.template
            && self.agent.is_none_or(|agent| agent == attempt.agent)
            && self.time.is_none_or(|time| time == attempt.time)
    }
}
