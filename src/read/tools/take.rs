//! Sorting the tools' files, and what the tools leave beside them, out of a request's files.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::find::{self as tools, FileKind};
use super::table::ReadFile;
use crate::formats::walk::Walk;
use crate::message::topics::files::{FileNote, WhyIgnored};
use crate::message::{Note, Result};
use crate::read::opener::{InputFile, Opener};

/// Takes the tools' files and their neighbours from among the inputs, and gives the tools' games.
/// A neighbour that holds games stays if it was `given`, and is otherwise a question.
pub fn take_tools<'a>(
    files: &mut Vec<InputFile<'a>>,
    given: &[PathBuf],
    opener: &Opener,
) -> Result<(Vec<ReadFile<'a>>, Option<Note>)> {
    let Opener { walk: Walk { store, .. }, options, .. } = opener;
    if tools::stand_aside(options) {
        return Ok((Vec::new(), None));
    }
    let pipes = given.iter().filter(|path| !path.is_dir() && store.size(path).is_none());
    let pipes: HashSet<&Path> = pipes.map(PathBuf::as_path).collect();
    for pipe in files.iter_mut().filter(|file| pipes.contains(file.path)) {
        let stream = pipe.stream(store)?;
        // JSON is read from a copy in any case, and other text as it comes.
        if stream.head.iter().take(8).any(|&byte| byte == b'{') {
            pipe.copy = Some(stream.on_disk()?);
        } else {
            pipe.opened.set(Some(stream));
        }
    }
    let paths: Vec<&Path> = files.iter().map(|file| file.path).collect();
    let kinds = tools::kinds(&paths, options, |place| {
        let file = &files[place];
        (file.copy.is_some() || store.size(file.path).is_some()).then(|| file.stream(store))
    })?;
    let mut results = Vec::new();
    let mut ignored = Vec::new();
    for (file, kind) in std::mem::take(files).into_iter().zip(kinds) {
        match kind {
            FileKind::Results(games) => {
                let origin = opener.origin_columns(file.number);
                results.push(ReadFile {
                    path: file.path,
                    games,
                    constants: file.constants,
                    origin,
                });
            }
            FileKind::Fake => {}
            FileKind::Neighbour if !opener.is_table_of_games(file.path) => {}
            FileKind::Neighbour if !given.iter().any(|path| path == file.path) => {
                ignored.push(file.path.display().to_string());
            }
            FileKind::Neighbour | FileKind::Other => files.push(file),
        }
    }
    let why = WhyIgnored::BesideLogs;
    Ok((
        results,
        (!ignored.is_empty()).then(|| FileNote::FilesIgnored { files: ignored, why }.into()),
    ))
}
