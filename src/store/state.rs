//! Online state, format version 1.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::envelope::{self, damaged};
use crate::data::events::{Attempt, Correction, Game, Names};
use crate::message::topics::stored::{StoreError, StoredDamage, StoredKind};
use crate::message::words::Named;
use crate::message::{Error, Result};
use crate::online::arena::Career;
use crate::online::elo::EloRecord;
use crate::online::journal::{GameBatch, Journal};
use crate::online::pools::{Player, Role};
use crate::online::system::System;

/// Role (0 for an attacker, 1 for a defender), name, display name, rating, wins, losses and draws,
/// and earlier ratings.
type SavedImport = (usize, u32, String, f64, [usize; 3], Vec<f64>);
/// Microseconds since 1970, agent, template, tier, category, score, featured and flagged.
type SavedAttempt = (i64, u32, u32, u8, u32, f64, bool, bool);
/// Template, agent, time and score.
type SavedCorrection = (u32, Option<u32>, Option<i64>, Option<f64>);

/// Players, templates and categories are places in `names`.
#[derive(Serialize, Deserialize)]
struct SavedState {
    system: String,
    settings: BTreeMap<String, Vec<f64>>,
    run: Option<String>,
    names: Vec<String>,
    imported: Vec<SavedImport>,
    /// `A,B,half points,turn,id` for each game, with spaces between games. The id is
    /// hexadecimal, and it and the half points may be empty.
    games: String,
    /// The end and the file of each.
    batches: Vec<(usize, String)>,
    attempts: Vec<SavedAttempt>,
    corrections: Vec<SavedCorrection>,
}

fn game_text(game: &Game) -> String {
    let points = game.half_points.map(|points| points.to_string()).unwrap_or_default();
    let id = game.id.map(|id| format!("{id:x}")).unwrap_or_default();
    format!("{},{},{points},{},{id} ", game.a, game.b, game.turn)
}

fn parse_game(text: &str) -> Option<Game> {
    let [a, b, points, turn, id] = text.split(',').collect::<Vec<_>>()[..] else { return None };
    let half_points = if points.is_empty() {
        None
    } else {
        Some(points.parse().ok().filter(|&points| points <= 2)?)
    };
    let id = if id.is_empty() { None } else { Some(u64::from_str_radix(id, 16).ok()?) };
    Some(Game { id, a: a.parse().ok()?, b: b.parse().ok()?, half_points, turn: turn.parse().ok()? })
}

fn store_career(career: &Career) -> SavedImport {
    let Player { role, name } = career.player;
    let EloRecord { rating, wins, losses, draws } = career.record;
    let role = usize::from(role == Role::Defender);
    (role, name, career.display_name.clone(), rating, [wins, losses, draws], career.history.clone())
}

fn restore_career(saved: SavedImport) -> Option<Career> {
    let (role, name, display_name, rating, [wins, losses, draws], history) = saved;
    let player = Player { role: *Role::OF_ARENA.get(role)?, name };
    let record = EloRecord { rating, wins, losses, draws };
    Some(Career { player, display_name, record, history })
}

fn store_attempt(attempt: &Attempt) -> SavedAttempt {
    let Attempt { time, agent, template, tier, category, score, featured, flagged } = *attempt;
    (time, agent, template, tier, category, score, featured, flagged)
}

fn restore_attempt(saved: SavedAttempt) -> Attempt {
    let (time, agent, template, tier, category, score, featured, flagged) = saved;
    Attempt { time, agent, template, tier, category, score, featured, flagged }
}

fn store_correction(correction: &Correction) -> SavedCorrection {
    (correction.template, correction.agent, correction.time, correction.score)
}

fn restore_correction((template, agent, time, score): SavedCorrection) -> Correction {
    Correction { template, agent, time, score }
}

/// Whether every name's number is in the list, and the batches cover the games.
fn is_consistent(journal: &Journal) -> bool {
    let known = |name: u32| (name as usize) < journal.names.list.len();
    let is_valid = |attempt: &Attempt| {
        known(attempt.agent)
            && known(attempt.template)
            && known(attempt.category)
            && attempt.tier <= 4
    };
    journal.imported.iter().all(|career| known(career.player.name))
        && journal.games.iter().all(|game| known(game.a) && known(game.b))
        && journal.batches.is_sorted_by_key(|batch| batch.end)
        && journal.batches.last().map_or(0, |batch| batch.end) == journal.games.len()
        && journal.attempts.iter().all(is_valid)
}

impl SavedState {
    fn of(system: System, journal: &Journal) -> Self {
        Self {
            system: system.name().to_owned(),
            settings: journal.settings.clone(),
            run: journal.run.clone(),
            names: journal.names.list.clone(),
            imported: journal.imported.iter().map(store_career).collect(),
            games: journal.games.iter().map(game_text).collect(),
            batches: journal.batches.iter().map(|batch| (batch.end, batch.file.clone())).collect(),
            attempts: journal.attempts.iter().map(store_attempt).collect(),
            corrections: journal.corrections.iter().map(store_correction).collect(),
        }
    }

    fn restore(self) -> Option<Journal> {
        let mut names = Names::default();
        for name in &self.names {
            names.number(name);
        }
        let distinct = names.list.len() == self.names.len();
        let journal = Journal {
            settings: self.settings,
            run: self.run,
            names,
            imported: self.imported.into_iter().map(restore_career).collect::<Option<_>>()?,
            games: self.games.split_whitespace().map(parse_game).collect::<Option<_>>()?,
            batches: self.batches.into_iter().map(|(end, file)| GameBatch { end, file }).collect(),
            attempts: self.attempts.into_iter().map(restore_attempt).collect(),
            corrections: self.corrections.into_iter().map(restore_correction).collect(),
        };
        (distinct && is_consistent(&journal)).then_some(journal)
    }
}

/// Whether a file says that it is a state, even if it is damaged or has been laid out anew.
pub fn is_state(path: &Path) -> bool {
    // Reading from a pipe or a terminal would wait for it.
    if !path.is_file() {
        return false;
    }
    let mut bytes = std::fs::read(path).unwrap_or_default();
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    let mark = format!(r#""format":"{}""#, StoredKind::State.format());
    memchr::memmem::find(&bytes, mark.as_bytes()).is_some()
}

/// A state file that no other process can change until this is dropped.
pub struct StateFile {
    path: PathBuf,
    _lock: File,
}

impl StateFile {
    /// Waits for its turn. The lock is on a file beside the state, which itself gets replaced.
    pub fn lock(path: &Path) -> Result<Self> {
        let mut lock_path =
            path.canonicalize().unwrap_or_else(|_| path.to_owned()).into_os_string();
        lock_path.push(".lock");
        let failed = |cause: std::io::Error| StoreError::CannotLock {
            file: path.display().to_string(),
            cause: cause.to_string(),
        };
        let mut options = OpenOptions::new();
        options.create(true).truncate(false).write(true);
        let lock = options.open(&lock_path).map_err(failed)?;
        lock.lock().map_err(failed)?;
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    /// An empty journal if there is no file yet.
    pub fn load(&self, system: System) -> Result<Journal> {
        if !self.path.try_exists().map_err(|e| Error::unreadable(self.path.display(), e))? {
            return Ok(Journal::default());
        }
        let saved: SavedState = envelope::load(&self.path, StoredKind::State)?;
        if saved.system != system.name() {
            let file = self.path.display().to_string();
            let wanted = system.name();
            return Err(StoreError::OtherSystem { file, found: saved.system, wanted }.into());
        }
        saved.restore().ok_or_else(|| damaged(&self.path, StoredDamage::Inconsistent))
    }

    pub fn save(&self, system: System, journal: &Journal) -> Result<()> {
        envelope::save(&self.path, StoredKind::State, &SavedState::of(system, journal))
    }
}
