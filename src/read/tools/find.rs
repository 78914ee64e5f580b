//! Telling the tools' files from the other inputs, and reading them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::Path;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::file::{Tool, ToolGames};
use super::{agentdojo, garak, harmbench, jailbreakbench, promptfoo};
use crate::formats::file_names::{BINARY_EXTENSIONS, extension};
use crate::formats::stream::Stream;
use crate::message::Result;
use crate::message::words::folded;
use crate::read::columns::Columns;
use crate::read::outcome::find;

const TOOLS: [&Tool; 5] =
    [&garak::TOOL, &promptfoo::TOOL, &agentdojo::TOOL, &jailbreakbench::TOOL, &harmbench::TOOL];

/// What an input file is.
pub enum FileKind {
    Results(ToolGames),
    /// Results that the tool itself marks as not real.
    Fake,
    /// It lies where a tool leaves other things beside its results.
    Neighbour,
    Other,
}

/// Whether the user says where the rows are or who won, so that no preset applies.
pub fn stand_aside(options: &Columns) -> bool {
    let read = &options.read;
    let is_outcome = |name: &str| find::usual_names().any(|usual| folded(usual) == folded(name));
    options.format.records.is_some()
        || find::is_flagged(read)
        || read.fields.iter().any(|field| is_outcome(&field.name))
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

/// The kind of each file. `open` opens the one at a place, if it is no plain file on the disk.
pub fn kinds(
    paths: &[&Path],
    options: &Columns,
    open: impl Fn(usize) -> Option<Result<Stream>>,
) -> Result<Vec<FileKind>> {
    let sources = options.read.fields.iter().map(|field| &field.path[..]);
    let named: BTreeSet<&str> = options.mentioned().into_iter().chain(sources).collect();
    let named: Vec<String> = named.into_iter().map(str::to_owned).collect();
    let read = |stream, path: &Path| {
        let (tool, text) = writer(stream, path)?;
        Some((tool, tool.games(text, path, &named)))
    };
    // The files on the disk are read side by side, and then the others in turn.
    let is_on_disk = |path: &Path| path != Path::new("-") && path.is_file();
    let may_be_json = |path: &Path| !BINARY_EXTENSIONS.contains(&&extension(path)[..]);
    let from_disk = |&path: &&Path| {
        if !is_on_disk(path) {
            return None;
        }
        Some(if may_be_json(path) { read(Stream::open(path), path) } else { None })
    };
    let read_from_disk: Vec<_> = paths.par_iter().map(from_disk).collect();
    let mut found = Vec::new();
    for (place, (&path, own)) in paths.iter().zip(read_from_disk).enumerate() {
        found.push(match own {
            Some(own) => own,
            None if may_be_json(path) => open(place).and_then(|stream| read(stream, path)),
            None => None,
        });
    }

    let tools = paths.iter().zip(&found).filter_map(|(&path, own)| Some((path, own.as_ref()?.0)));
    let is_neighbour = neighbours(&tools.collect::<Vec<_>>());
    let kind = |(path, own): (&&Path, Option<(&Tool, Result<ToolGames>)>)| match own {
        Some((tool, _)) if is_neighbour(path, Some(tool)) => Ok(FileKind::Fake),
        Some((_, games)) => games.map(FileKind::Results),
        None if is_neighbour(path, None) => Ok(FileKind::Neighbour),
        None => Ok(FileKind::Other),
    };
    paths.iter().zip(found).map(kind).collect()
}
