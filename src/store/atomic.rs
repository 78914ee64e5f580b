//! Replacing a file so that a reader, or a crash, sees the old one or the new one whole.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// The folder that holds a file, which for a bare name is the current one.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    let is_special = existing.as_ref().is_some_and(|found| !found.is_file());
    let is_device = path.starts_with("/dev") && !path.starts_with("/dev/shm");
    // A device or a pipe, such as /dev/stdout, cannot be replaced.
    if is_special || is_device {
        return fs::OpenOptions::new().append(true).open(path)?.write_all(bytes);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = folder_of(&target);
    fs::metadata(folder)?;
    let create = |path: &Path| fs::OpenOptions::new().write(true).create_new(true).open(path);
    let mut draft = tempfile::Builder::new().prefix(".arenafit-").make_in(folder, create)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(&target)?;
    Ok(())
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    match replace(path, bytes) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::input(format!("cannot write {}: {cause}", path.display()))
                .remedy("check that its folder exists, has room and can be written to"))
        }
        _ => Ok(()),
    }
}
