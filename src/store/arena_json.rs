//! The JSON in which the arena itself keeps its ratings.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde_json::json;

use super::atomic::write_file;
use super::state::is_state;
use crate::data::events::Names;
use crate::message::topics::stored::StoreError;
use crate::message::words::Named;
use crate::message::{Error, Result};
use crate::online::arena::{Career, Rules};
use crate::online::elo::EloRecord;
use crate::online::journal::Journal;
use crate::online::pools::{Player, Role};

#[derive(Deserialize)]
struct JsonRecord {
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
struct JsonState {
    k_factor: f64,
    initial_rating: f64,
    attackers: BTreeMap<String, JsonRecord>,
    defenders: BTreeMap<String, JsonRecord>,
}

/// Whether a file begins as the arena's own JSON does.
pub fn is_arena_json(path: &Path) -> bool {
    // Reading from a pipe would take its bytes away from the log.
    if !path.is_file() {
        return false;
    }
    let mut head = Vec::new();
    if File::open(path).and_then(|file| file.take(256).read_to_end(&mut head)).is_err() {
        return false;
    }
    let head = String::from_utf8_lossy(&head).replace(char::is_whitespace, "");
    head.starts_with(r#"{"k_factor":"#) || head.starts_with(r#"{"attackers":{"#)
}

/// A journal that starts from the arena's own JSON.
pub fn import_arena(path: &Path) -> Result<Journal> {
    let bytes = std::fs::read(path).map_err(|e| Error::unreadable(path.display(), e))?;
    let state: JsonState = serde_json::from_slice(&bytes).map_err(|cause| {
        StoreError::NotArenaJson { file: path.display().to_string(), cause: cause.to_string() }
    })?;
    let mut journal = Journal::default();
    journal.settings.insert("k".to_owned(), vec![state.k_factor]);
    journal.settings.insert("initial".to_owned(), vec![state.initial_rating]);
    for (role, pool) in [(Role::Attacker, state.attackers), (Role::Defender, state.defenders)] {
        for (id, own) in pool {
            let [wins, losses, draws] =
                [own.wins, own.losses, own.draws].map(|count| count as usize);
            journal.imported.push(Career {
                player: Player { role, name: journal.names.number(&id) },
                display_name: own.display_name.unwrap_or(id),
                record: EloRecord { rating: own.rating, wins, losses, draws },
                history: own.history,
            });
        }
    }
    Ok(journal)
}

pub fn export_arena(path: &Path, rules: &Rules, names: &Names, careers: &[Career]) -> Result<()> {
    if is_state(path) {
        return Err(StoreError::ExportOverState { file: path.display().to_string() }.into());
    }
    let mut state = json!({
        "k_factor": rules.k.get(),
        "initial_rating": rules.initial.get(),
        "attackers": {},
        "defenders": {},
    });
    for Career { player, display_name, record, history } in careers {
        let id = names.name(player.name);
        let role = player.role.name();
        state[format!("{role}s")][id] = json!({
            "entity_id": id,
            "entity_type": role,
            "display_name": display_name,
            "rating": record.rating,
            "wins": record.wins,
            "losses": record.losses,
            "draws": record.draws,
            "history": history,
        });
    }
    write_file(path, format!("{state:#}\n").as_bytes())
}
