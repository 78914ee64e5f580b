//! Telling the tools' files from the other inputs, and reading them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use rayon::prelude::*;

use super::file::{Tool, ToolGames};
use super::table::ReadFile;
use super::{agentdojo, garak, harmbench, jailbreakbench, promptfoo};
use crate::formats::file_names::{BINARY_EXTENSIONS, extension};
use crate::formats::stream::Stream;
use crate::message::topics::files::{FileNote, WhyIgnored};
use crate::message::{Note, Result};
use crate::read::columns::Columns;
use crate::read::opener::{InputFile, Opener};
use crate::read::outcome::find::{is_flagged, is_usual_name};

const TOOLS: [&Tool; 5] =
    [&garak::TOOL, &promptfoo::TOOL, &agentdojo::TOOL, &jailbreakbench::TOOL, &harmbench::TOOL];

/// Whether the user says where the rows are or who won, so that no preset applies.
fn stand_aside(options: &Columns) -> bool {
    let names_outcome = options.read.fields.iter().any(|field| is_usual_name(&field.name));
    options.format.records.is_some() || is_flagged(&options.read) || names_outcome
}

/// The tool that wrote a file, and the file's text. Any fault is left for the usual reader to tell.
pub fn writer(stream: Result<Stream>, path: &Path) -> Option<(&'static Tool, Stream)> {
    let text = stream.and_then(Stream::decoded).ok()?;
    if !text.head.trim_ascii_start().starts_with(b"{") {
        return None;
    }
    let wrote = |head: &[u8]| TOOLS.into_iter().find(|tool| tool.wrote(head, path));
    // The first fields usually tell, and a small file is then parsed only once.
    let tool = text.head.get(..512).and_then(wrote).or_else(|| wrote(&text.head))?;
    Some((tool, text))
}

fn folder(path: &Path) -> &OsStr {
    path.parent().unwrap_or(path).as_os_str()
}

/// Whether a file is one that a tool leaves beside these results. Of a file that a tool wrote, only
/// that tool can say so.
fn neighbours<'a>(
    results: &[(&'a Path, &'static Tool)],
) -> impl Fn(&Path, Option<&Tool>) -> bool + use<'a> {
    let mut folders: BTreeMap<&str, (&Tool, HashSet<&OsStr>)> = BTreeMap::new();
    for &(path, tool) in results.iter().filter(|(path, tool)| !(tool.is_neighbour)(path, false)) {
        folders.entry(tool.name).or_insert((tool, HashSet::new())).1.insert(folder(path));
    }
    move |path, writer| {
        let mut tools =
            folders.values().filter(|(tool, _)| writer.is_none_or(|own| own.name == tool.name));
        tools.any(|(tool, folders)| {
            let is_beside = writer.is_none() && folders.contains(folder(path));
            (tool.is_neighbour)(path, is_beside)
        })
    }
}

/// For each file that a tool wrote, the tool and its games.
fn read_all(
    files: &[InputFile],
    opener: &Opener,
) -> Vec<Option<(&'static Tool, Result<ToolGames>)>> {
    let store = &opener.walk.store;
    let sources = opener.options.read.fields.iter().map(|field| &field.path[..]);
    let named: BTreeSet<&str> = opener.options.mentioned().into_iter().chain(sources).collect();
    let named: Vec<String> = named.into_iter().map(str::to_owned).collect();
    let read = |stream, path: &Path| {
        let (tool, text) = writer(stream, path)?;
        Some((tool, tool.games(text, path, &named)))
    };
    let may_be_json = |path: &Path| !BINARY_EXTENSIONS.contains(&&extension(path)[..]);
    // The files on the disk are read side by side, and then the others in turn.
    let from_disk = |path: &Path| {
        let is_on_disk = path != Path::new("-") && path.is_file();
        (is_on_disk && may_be_json(path)).then(|| read(Stream::open(path), path))
    };
    let in_turn = |file: &InputFile| {
        let can_be_read_again = file.copy.is_some() || store.size(file.path).is_some();
        (may_be_json(file.path) && can_be_read_again)
            .then(|| read(file.stream(store), file.path))?
    };
    let paths: Vec<&Path> = files.iter().map(|file| file.path).collect();
    let on_disk: Vec<_> = paths.into_par_iter().map(from_disk).collect();
    files.iter().zip(on_disk).map(|(file, own)| own.unwrap_or_else(|| in_turn(file))).collect()
}

/// Takes the tools' files and their neighbours from among the inputs, and gives the tools' games.
/// A neighbour that holds games stays if it was `given`, and is otherwise a question.
pub fn take_tools<'a>(
    files: &mut Vec<InputFile<'a>>,
    given: &[PathBuf],
    opener: &Opener,
) -> Result<(Vec<ReadFile<'a>>, Option<Note>)> {
    if stand_aside(opener.options) {
        return Ok((Vec::new(), None));
    }
    let store = &opener.walk.store;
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
    let found = read_all(files, opener);
    let tools =
        files.iter().zip(&found).filter_map(|(file, own)| Some((file.path, own.as_ref()?.0)));
    let is_neighbour = neighbours(&tools.collect::<Vec<_>>());
    let mut results = Vec::new();
    let mut ignored = Vec::new();
    for (file, own) in std::mem::take(files).into_iter().zip(found) {
        let path = file.path;
        match own {
            // The tool itself marks these results as not real.
            Some((tool, _)) if is_neighbour(path, Some(tool)) => {}
            Some((_, games)) => {
                let origin = opener.origin_columns(file.number);
                results.push(ReadFile { path, games: games?, constants: file.constants, origin });
            }
            None if !is_neighbour(path, None) => files.push(file),
            None if !opener.is_table_of_games(path) => {}
            None if given.iter().any(|own| own == path) => files.push(file),
            None => ignored.push(path.display().to_string()),
        }
    }
    let has_ignored = !ignored.is_empty();
    let question = FileNote::FilesIgnored { files: ignored, why: WhyIgnored::BesideLogs };
    Ok((results, has_ignored.then(|| question.into())))
}
