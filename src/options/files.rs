//! The checks that keep a result from replacing an input, or from becoming one.

use std::fs;
use std::path::{Path, PathBuf};

use same_file::Handle;
use walkdir::WalkDir;

use super::output::format_of;
use crate::formats::file_names::{
    BINARY_EXTENSIONS, extension, has_known_extension, is_hidden_file, is_hidden_folder,
    is_set_aside, is_zip,
};
use crate::message::Result;
use crate::message::topics::options::OptionError;
use crate::render::Format;
use crate::store::folder_of;

fn name_of(path: &Path) -> String {
    path.display().to_string()
}

/// Refuses to write text into files that are named as PDF or PNG.
pub fn check_take_text<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    match paths.into_iter().find(|path| format_of(path).is_some_and(Format::is_binary)) {
        Some(path) => Err(OptionError::TextAsPicture { file: name_of(path) }.into()),
        None => Ok(()),
    }
}

/// Refuses names such as `.xlsx`, under which no program would open what we write.
pub fn check_extensions(outputs: &[PathBuf]) -> Result<()> {
    match outputs.iter().find(|path| BINARY_EXTENSIONS.contains(&&extension(path)[..])) {
        Some(path) => Err(OptionError::FormatNotWritten { file: name_of(path) }.into()),
        None => Ok(()),
    }
}

/// The file that a path names, whether or not it exists yet.
fn resolved(path: &Path) -> Option<PathBuf> {
    if let Ok(existing) = path.canonicalize() {
        return Some(existing);
    }
    Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?))
}

/// Whether reading this file or folder would read the target. Both paths are resolved.
fn leads_to(input: &Path, target: &Path) -> bool {
    let Ok(below) = target.strip_prefix(input) else { return false };
    let is_input = (has_known_extension(target) || is_zip(target)) && !is_hidden_file(target);
    let is_passed_over = |folder: &Path| is_hidden_folder(folder) || is_set_aside(folder);
    input == target || (is_input && !below.ancestors().skip(1).any(is_passed_over))
}

/// The files and folders that a run reads.
#[derive(Clone, Default)]
pub struct FilesRead {
    /// Absolute, since Python may change its folder before it writes.
    paths: Vec<PathBuf>,
    has_standard_input: bool,
}

impl FilesRead {
    pub fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths {
            if path == Path::new("-") {
                self.has_standard_input = true;
            } else {
                self.paths.extend(resolved(&path));
            }
        }
    }

    /// The paths, and whatever the links in their folders lead to.
    fn with_links(&self) -> Vec<PathBuf> {
        let mut all = self.paths.clone();
        for folder in self.paths.iter().filter(|path| path.is_dir()) {
            let entries = WalkDir::new(folder).follow_links(true).into_iter().flatten();
            let links = entries.filter(walkdir::DirEntry::path_is_symlink);
            all.extend(links.filter_map(|link| link.path().canonicalize().ok()));
        }
        all
    }

    fn is_standard_input(&self, file: &Path) -> bool {
        let is_same = || Some(Handle::stdin().ok()? == Handle::from_path(file).ok()?);
        self.has_standard_input && is_same() == Some(true)
    }

    /// Refuses, before any work, outputs that cannot be written, that would replace an input or
    /// each other, or that the same command would read next time.
    pub fn check_outputs(&self, outputs: &[PathBuf]) -> Result<()> {
        let mut targets: Vec<(String, PathBuf)> = Vec::new();
        for path in outputs.iter().filter(|path| *path != Path::new("-")) {
            let file = name_of(path);
            let Some(target) = resolved(path) else {
                return Err(OptionError::NoFolder { file }.into());
            };
            let is_device = fs::metadata(&target).is_ok_and(|found| !found.is_file());
            if is_device {
                continue;
            }
            if targets.iter().any(|(_, other)| *other == target) || self.is_standard_input(&target)
            {
                return Err(OptionError::WouldBeLost { file }.into());
            }
            targets.push((file, target));
        }
        let inputs = if targets.is_empty() { Vec::new() } else { self.with_links() };
        for (file, target) in targets {
            match inputs.iter().find(|input| leads_to(input, &target)) {
                Some(input) if *input == target => {
                    return Err(OptionError::WouldBeLost { file }.into());
                }
                Some(_) => return Err(OptionError::InInputFolder { file }.into()),
                None => {}
            }
        }
        Ok(())
    }
}
