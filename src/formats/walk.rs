//! From the paths that were given to the files that are read.

use std::fs;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use walkdir::{DirEntry, WalkDir};

use super::inspect;
use super::open::{BINARY_EXTENSIONS, TEXT_EXTENSIONS, extension};
use super::stream::Stream;
use crate::error::{Error, Note, Result};
use crate::words::{count, names};

/// What Inspect keeps beside its logs, and Spark beside its tables.
const BOOKKEEPING: [&str; 5] =
    ["logs.json", "eval-set.json", "listing.json", "_temporary", "_spark_metadata"];

/// Sorts `day2` before `day10`, which matters where the order of play does.
fn natural_key(entry: &DirEntry) -> (Vec<u8>, PathBuf) {
    const DIGITS: usize = 20;
    let name = entry.file_name().as_encoded_bytes();
    let mut key = Vec::new();
    for run in name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + DIGITS.saturating_sub(run.len()), b'0');
        }
        key.extend_from_slice(run);
    }
    (key, entry.file_name().into())
}

fn has_known_extension(path: &Path) -> bool {
    let extension = extension(path);
    TEXT_EXTENSIONS.iter().chain(&BINARY_EXTENSIONS).any(|known| *known == extension)
}

/// Spark marks its own files with an underscore, and Excel its locks with `~$`.
fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.')
        || name.starts_with("~$")
        || BOOKKEEPING.contains(&&name[..])
        || (name.starts_with('_') && !path.is_dir() && !has_known_extension(path))
}

fn is_log(path: &Path) -> bool {
    match &extension(path)[..] {
        "eval" => true,
        "json" => Stream::open(path)
            .and_then(Stream::decoded)
            .is_ok_and(|stream| inspect::is_json_log(&stream.head)),
        _ => false,
    }
}

#[derive(Default)]
pub struct Walk {
    /// In the order to read them.
    pub files: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
    repeated: Vec<PathBuf>,
    ignored: Vec<PathBuf>,
}

impl Walk {
    pub fn new(paths: &[PathBuf]) -> Result<Self> {
        let mut walk = Self::default();
        for path in paths {
            let found = if path.is_dir() { walk.inputs_in(path)? } else { vec![path.clone()] };
            for file in found {
                if walk.is_new(&file) {
                    walk.files.push(file);
                } else {
                    walk.repeated.push(file);
                }
            }
        }
        Ok(walk)
    }

    fn is_new(&mut self, path: &Path) -> bool {
        self.seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()))
    }

    /// The files below a folder that have a known extension.
    fn files_in(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        self.is_new(folder);
        let mut found = Vec::new();
        let mut entries = WalkDir::new(folder)
            .min_depth(1)
            .follow_links(true)
            .sort_by_key(natural_key)
            .into_iter();
        while let Some(entry) = entries.next() {
            let (path, entered) = match entry {
                Ok(entry) => (entry.path().to_owned(), entry.file_type().is_dir()),
                Err(error) => (unfollowed_link(&error, folder)?, false),
            };
            let hidden = is_hidden(&path);
            if entered {
                if !hidden && self.is_new(&path) {
                    continue;
                }
                entries.skip_current_dir();
            }
            if hidden {
                continue;
            }
            if has_known_extension(&path) && !path.is_dir() {
                found.push(path);
            } else {
                self.ignored.push(path);
            }
        }
        Ok(found)
    }

    /// A folder's logs, or if it has none its tables.
    fn inputs_in(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        let (logs, tables): (Vec<PathBuf>, Vec<PathBuf>) =
            self.files_in(folder)?.into_iter().partition(|path| is_log(path));
        if logs.is_empty() && tables.is_empty() {
            let what = format!("{} has no tables or logs, so it has no games", folder.display());
            return Err(Error::input(what).remedy(
                "files in a folder are chosen by extension, such as .csv, .jsonl, .parquet or .eval",
            ));
        }
        if logs.is_empty() {
            return Ok(tables);
        }
        // A log that was cut off before it could be recognised must not pass for a stray file.
        for path in tables.iter().filter(|path| extension(path) == "json") {
            inspect::check_json(path)?;
        }
        self.ignored.extend(tables);
        Ok(logs)
    }

    pub fn notes(&self) -> Vec<Note> {
        let note = |code: &str, files: &[PathBuf], why: &str| {
            let listed = names(files.iter().map(|file| file.display().to_string()));
            let what = format!("left out {} {why}: {listed}", count(files.len(), "file"));
            (!files.is_empty()).then(|| Note::new(code, what))
        };
        let ignored = note("files_ignored", &self.ignored, "of another kind");
        let repeated = note("files_repeated", &self.repeated, "named twice");
        ignored.into_iter().chain(repeated).collect()
    }
}

/// The path of a link that leads nowhere or back up, which is judged by its name like a file.
fn unfollowed_link(error: &walkdir::Error, folder: &Path) -> Result<PathBuf> {
    let path = error.path().unwrap_or(folder);
    let dangles = path.is_symlink() && !path.exists();
    match error.io_error() {
        Some(cause) if !dangles => Err(Error::unreadable(path.display(), cause)),
        _ => Ok(path.to_owned()),
    }
}
