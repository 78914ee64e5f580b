//! Online state, format version 1, and the arena's own JSON.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{damaged, write_file};
use crate::data::events::{Attempt, Correction, Game};
use crate::error::{Error, Result};
use crate::online::arena::{Imported, ROLES};
use crate::online::elo::Record;
use crate::online::journal::{Journal, System};

const FORMAT: &str = "arenafit-state";

/// Role, name, display name, rating, wins, losses and draws, and earlier ratings.
type SavedImport = (usize, u32, String, f64, [usize; 3], Vec<f64>);
/// Microseconds since 1970, agent, template, tier, category, score, featured and flagged.
type SavedAttempt = (i64, u32, u32, u8, u32, f64, bool, bool);
/// Template, agent, time and score.
type SavedCorrection = (u32, Option<u32>, Option<i64>, Option<f64>);

/// Players, templates and categories are places in `names`.
#[derive(Serialize, Deserialize)]
struct Saved {
    system: String,
    settings: BTreeMap<String, Vec<f64>>,
    run: Option<String>,
    names: Vec<String>,
    imported: Vec<SavedImport>,
    /// `A,B,half points,turn,id` for each game, with spaces between games. The id is
    /// hexadecimal, and it and the half points may be empty.
    games: String,
    batches: Vec<(usize, String)>,
    attempts: Vec<SavedAttempt>,
    corrections: Vec<SavedCorrection>,
}

fn game_text(game: &Game) -> String {
    let (points, id) =
        (game.half_points.map(|points| points.to_string()), game.id.map(|id| format!("{id:x}")));
    format!(
        "{},{},{},{},{} ",
        game.a,
        game.b,
        points.unwrap_or_default(),
        game.turn,
        id.unwrap_or_default()
    )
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

impl Saved {
    fn restore(self) -> Option<Journal> {
        let import =
            |(role, name, display_name, rating, [wins, losses, draws], history): SavedImport| {
                Imported {
                    role,
                    name,
                    display_name,
                    record: Record { rating, wins, losses, draws },
                    history,
                }
            };
        let attempt = |(time, agent, template, tier, category, score, featured, flagged)| Attempt {
            time,
            agent,
            template,
            tier,
            category,
            score,
            featured,
            flagged,
        };
        let mut journal = Journal {
            settings: self.settings,
            run: self.run,
            names: Default::default(),
            imported: self.imported.into_iter().map(import).collect(),
            games: self.games.split_whitespace().map(parse_game).collect::<Option<_>>()?,
            batches: self.batches,
            attempts: self.attempts.into_iter().map(attempt).collect(),
            corrections: self
                .corrections
                .into_iter()
                .map(|(template, agent, time, score)| Correction { template, agent, time, score })
                .collect(),
        };
        let known = |name: u32| (name as usize) < self.names.len();
        let sound =
            self.names.iter().zip(0..).all(|(name, number)| journal.names.number(name) == number)
                && journal.imported.iter().all(|entrant| entrant.role < 2 && known(entrant.name))
                && journal.games.iter().all(|game| known(game.a) && known(game.b))
                && journal.batches.is_sorted_by_key(|batch| batch.0)
                && journal.batches.last().map_or(0, |batch| batch.0) == journal.games.len()
                && journal.attempts.iter().all(|a| {
                    known(a.agent) && known(a.template) && known(a.category) && a.tier <= 4
                });
        sound.then_some(journal)
    }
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
        let lock = OpenOptions::new()
            .create(true)
            .truncate(false)
            .write(true)
            .open(&lock_path)
            .and_then(|file| file.lock().map(|()| file));
        let failed = |cause| {
            Error::input(format!("cannot lock {}: {cause}", path.display()))
                .remedy("the state's folder must exist and be writable")
        };
        Ok(Self { path: path.to_owned(), _lock: lock.map_err(failed)? })
    }

    /// An empty journal if there is no file yet.
    pub fn load(&self, system: System) -> Result<Journal> {
        if !self.path.try_exists().map_err(|e| Error::unreadable(self.path.display(), e))? {
            return Ok(Journal::default());
        }
        let saved: Saved = super::load(
            &self.path,
            FORMAT,
            "it is left as it is; name a new file, and give an arena's own JSON to --import",
        )?;
        if saved.system != system.name() {
            let what = format!(
                "{} is the state of the {} system, not of {}",
                self.path.display(),
                crate::words::quoted(&saved.system),
                system.name()
            );
            return Err(Error::input(what).remedy("keep one state for each system"));
        }
        saved.restore().ok_or_else(|| damaged(&self.path, "its parts do not fit together"))
    }

    pub fn save(&self, system: System, journal: &Journal) -> Result<()> {
        let import = |e: &Imported| {
            (
                e.role,
                e.name,
                e.display_name.clone(),
                e.record.rating,
                [e.record.wins, e.record.losses, e.record.draws],
                e.history.clone(),
            )
        };
        let saved = Saved {
            system: system.name().to_owned(),
            settings: journal.settings.clone(),
            run: journal.run.clone(),
            names: journal.names.list.clone(),
            imported: journal.imported.iter().map(import).collect(),
            games: journal.games.iter().map(game_text).collect(),
            batches: journal.batches.clone(),
            attempts: journal
                .attempts
                .iter()
                .map(|a| {
                    (
                        a.time, a.agent, a.template, a.tier, a.category, a.score, a.featured,
                        a.flagged,
                    )
                })
                .collect(),
            corrections: journal
                .corrections
                .iter()
                .map(|c| (c.template, c.agent, c.time, c.score))
                .collect(),
        };
        super::save(&self.path, FORMAT, &saved)
    }
}

#[derive(Deserialize)]
struct TheirRecord {
    display_name: Option<String>,
    rating: f64,
    wins: u32,
    losses: u32,
    #[serde(default)]
    draws: u32,
    #[serde(default)]
    history: Vec<f64>,
}

#[derive(Deserialize)]
struct TheirState {
    k_factor: f64,
    initial_rating: f64,
    attackers: BTreeMap<String, TheirRecord>,
    defenders: BTreeMap<String, TheirRecord>,
}

/// Whether a file begins as the arena's own JSON does.
pub fn is_arena_json(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = path.is_file()
        && File::open(path)
            .and_then(|file| {
                std::io::Read::read_to_end(&mut std::io::Read::take(file, 256), &mut head)
            })
            .is_ok();
    let head = String::from_utf8_lossy(&head).replace(char::is_whitespace, "");
    read && ["{\"k_factor\":", "{\"attackers\":{"].iter().any(|start| head.starts_with(start))
}

/// A journal that starts from the arena's own JSON.
pub fn import_arena(path: &Path) -> Result<Journal> {
    let bytes = std::fs::read(path).map_err(|e| Error::unreadable(path.display(), e))?;
    let state: TheirState = serde_json::from_slice(&bytes).map_err(|cause| {
        Error::input(format!("{} is not an arena's JSON state: {cause}", path.display()))
            .remedy("expected k_factor, initial_rating, attackers and defenders")
    })?;
    let settings = [("k", state.k_factor), ("initial", state.initial_rating)]
        .map(|(name, value)| (name.to_owned(), vec![value]));
    let mut journal = Journal { settings: settings.into(), ..Journal::default() };
    for (role, pool) in [state.attackers, state.defenders].into_iter().enumerate() {
        for (id, own) in pool {
            let record = Record {
                rating: own.rating,
                wins: own.wins as usize,
                losses: own.losses as usize,
                draws: own.draws as usize,
            };
            let name = journal.names.number(&id);
            journal.imported.push(Imported {
                role,
                name,
                display_name: own.display_name.unwrap_or(id),
                record,
                history: own.history,
            });
        }
    }
    Ok(journal)
}

/// Writes the entrants as the arena's own JSON.
pub fn export_arena(
    path: &Path,
    journal: &Journal,
    (k, initial): (f64, f64),
    entrants: &[Imported],
) -> Result<()> {
    let mut state =
        json!({"k_factor": k, "initial_rating": initial, "attackers": {}, "defenders": {}});
    for Imported { role, name, display_name, record, history } in entrants {
        let (id, pool): (_, &mut Value) =
            (journal.names.name(*name), &mut state[format!("{}s", ROLES[*role])]);
        pool[id] = json!({
            "entity_id": id, "entity_type": ROLES[*role], "display_name": display_name, "rating": record.rating,
            "wins": record.wins, "losses": record.losses, "draws": record.draws, "history": history,
        });
    }
    write_file(path, format!("{state:#}\n").as_bytes())
}
