//! The folders that Hugging Face's `save_to_disk` writes. A dataset is the shards that its
//! `state.json` lists, and a dictionary of datasets is the splits that `dataset_dict.json` lists.
//! Any other Arrow file there is a cache, or is left from an earlier save.

use std::io::BufReader;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::zips::Store;
use crate::message::topics::files::FileDamage;
use crate::message::words::printable;
use crate::message::{Error, Result};

const STATE: &str = "state.json";
const INFO: &str = "dataset_info.json";
const DICTIONARY: &str = "dataset_dict.json";

#[derive(Deserialize)]
struct DatasetState {
    #[serde(rename = "_data_files")]
    shards: Vec<Shard>,
}

#[derive(Deserialize)]
struct Shard {
    filename: String,
}

#[derive(Deserialize)]
struct DatasetDict {
    splits: Vec<String>,
}

fn parse<T: DeserializeOwned>(path: &Path, store: &Store) -> Result<T> {
    let stream = store.stream(path)?;
    let name = stream.name.clone();
    serde_json::from_reader(BufReader::new(stream.reader())).map_err(|e| Error::unreadable(name, e))
}

/// Takes the datasets' bookkeeping out of `paths`. Also takes out, and returns, whatever else
/// lies in their folders and is no part of them.
pub fn sift(paths: &mut Vec<PathBuf>, store: &Store) -> Result<Vec<PathBuf>> {
    if !paths.iter().any(|path| path.ends_with(STATE) || path.ends_with(DICTIONARY)) {
        return Ok(Vec::new());
    }
    let all: HashSet<PathBuf> = paths.iter().cloned().collect();
    let require = |path: PathBuf| {
        let name = printable(&path.display().to_string());
        let missing = || FileDamage::MissingShard.of(&name);
        all.get(&path).ok_or_else(missing)
    };
    let folders_with = |name: &'static str| {
        paths.iter().filter(move |path| path.ends_with(name)).filter_map(|path| path.parent())
    };
    let mut dictionaries = HashSet::new();
    let mut splits = HashSet::new();
    for folder in folders_with(DICTIONARY) {
        dictionaries.insert(folder.to_owned());
        for split in parse::<DatasetDict>(&folder.join(DICTIONARY), store)?.splits {
            require(folder.join(&split).join(STATE))?;
            splits.insert(folder.join(split));
        }
    }
    let mut datasets = HashSet::new();
    let mut shards = HashSet::new();
    for folder in folders_with(STATE).filter(|folder| all.contains(&folder.join(INFO))) {
        datasets.insert(folder.to_owned());
        let is_in_dictionary = folder.parent().is_some_and(|above| dictionaries.contains(above));
        if !is_in_dictionary || splits.contains(folder) {
            for shard in parse::<DatasetState>(&folder.join(STATE), store)?.shards {
                shards.insert(require(folder.join(shard.filename))?);
            }
        }
    }
    let is_stray = |path: &mut PathBuf| {
        let folder = path.parent().unwrap_or(path);
        (datasets.contains(folder) || dictionaries.contains(folder)) && !shards.contains(&&*path)
    };
    let is_bookkeeping =
        |path: &PathBuf| [STATE, INFO, DICTIONARY].iter().any(|n| path.ends_with(n));
    Ok(paths.extract_if(.., is_stray).filter(|path| !is_bookkeeping(path)).collect())
}
