//! Zips that hold files. A member's path is that of its zip followed by its own, as if the zip
//! were a folder, and it is unpacked only when it is read.

use std::cell::RefCell;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;
use zip::ZipArchive;

use super::disk::{FileLocation, FileReader, Spool};
use super::file_names::{is_hidden_file, is_hidden_folder, natural_key};
use super::stream::{Capped, OnDisk, Stream, too_large};
use crate::limits;
use crate::message::topics::files::{FileDamage, FileError};
use crate::message::words::printable;
use crate::message::{Error, Result};

/// Zips inside one another. A zip can be made to hold itself.
const MOST_DEPTH: usize = 4;

pub const MAGIC: &[u8] = b"PK\x03\x04";

#[derive(PartialEq)]
pub enum ZipContents {
    Workbook,
    Log,
    Files,
}

pub struct ZipMember {
    index: usize,
    /// Below the zip.
    pub path: PathBuf,
}

pub struct Zip {
    pub file: OnDisk,
    pub archive: ZipArchive<BufReader<FileReader>>,
}

impl Zip {
    pub fn open(file: OnDisk) -> Result<Self> {
        let archive = ZipArchive::new(BufReader::new(file.open()?));
        Ok(Self { archive: archive.map_err(|e| Error::unreadable(&file.name, e))?, file })
    }

    pub fn contents(&self) -> ZipContents {
        let has = |name| self.archive.index_for_name(name).is_some();
        if has("[Content_Types].xml") {
            ZipContents::Workbook
        } else if has("header.json") || has("_journal/start.json") || has("summaries.json") {
            ZipContents::Log
        } else {
            ZipContents::Files
        }
    }

    /// The files that are not hidden, in the order of a folder's. `depth` counts the zips around.
    pub fn members(&self, depth: usize) -> Result<Vec<ZipMember>> {
        if depth >= MOST_DEPTH {
            let file = self.file.name.clone();
            return Err(FileError::ZipTooDeep { file, zips: MOST_DEPTH }.into());
        }
        let mut members = Vec::new();
        for (index, name) in self.archive.file_names().enumerate() {
            let name = name.map_err(|e| Error::unreadable(&self.file.name, e))?;
            // Some programs on Windows write their own separator.
            let parts = name.split(['/', '\\']).filter(|part| !["", "."].contains(part));
            let path: PathBuf = parts.collect();
            let is_hidden = is_hidden_file(&path) || path.ancestors().any(is_hidden_folder);
            if !is_hidden && !name.ends_with(['/', '\\']) {
                members.push(ZipMember { index, path });
            }
        }
        members
            .sort_by_cached_key(|member| member.path.iter().map(natural_key).collect::<Vec<_>>());
        if let Some(pair) = members.windows(2).find(|pair| pair[0].path == pair[1].path) {
            return Err(FileDamage::TwiceInZip.of(&self.name_of(&pair[0])).into());
        }
        Ok(members)
    }

    fn name_of(&self, member: &ZipMember) -> String {
        format!("{}/{}", self.file.name, printable(&member.path.display().to_string()))
    }

    /// The bytes of the member at this index. Their checksum is compared at their end.
    pub fn reader(&mut self, index: usize) -> io::Result<impl Read> {
        let packed = self.archive.by_index(index)?;
        if packed.size() > limits::UNPACKED_BYTES {
            return Err(too_large(limits::UNPACKED_BYTES));
        }
        Ok(Capped::new(packed, limits::UNPACKED_BYTES))
    }

    fn unpack(&mut self, member: &ZipMember) -> io::Result<FileLocation> {
        FileLocation::copy_of(self.reader(member.index)?)
    }

    /// A member's bytes, which have passed their checksum.
    pub fn stream(&mut self, member: &ZipMember) -> Result<Stream> {
        let name = self.name_of(member);
        let location = self.unpack(member).map_err(|e| Error::unreadable(&name, e))?;
        OnDisk { name, location }.stream()
    }
}

/// Opens a file by its path, whether it is on disk or in a zip that was entered.
#[derive(Default)]
pub struct Store {
    members: HashMap<PathBuf, (Arc<OnDisk>, ZipMember)>,
    /// Members are read one after another, so one zip is kept open.
    last: RefCell<Option<(Arc<OnDisk>, Zip)>>,
    pub spool: Spool,
}

impl Store {
    /// The paths of the files in a zip, or `None` if it is a workbook, a log or no zip at all.
    pub fn enter(&mut self, path: &Path, depth: usize) -> Result<Option<Vec<PathBuf>>> {
        let stream = self.stream(path)?;
        // An empty zip has only the record that ends every zip.
        if !stream.head.starts_with(MAGIC) && !stream.head.starts_with(b"PK\x05\x06") {
            return Ok(None);
        }
        let zip = Zip::open(stream.on_disk()?)?;
        if zip.contents() != ZipContents::Files {
            return Ok(None);
        }
        let members = zip.members(depth)?;
        let file = Arc::new(zip.file.kept_in(&self.spool)?);
        let mut paths = Vec::new();
        for member in members {
            paths.push(path.join(&member.path));
            self.members.insert(path.join(&member.path), (Arc::clone(&file), member));
        }
        Ok(Some(paths))
    }

    fn in_zip<T>(&self, file: &Arc<OnDisk>, read: impl FnOnce(&mut Zip) -> Result<T>) -> Result<T> {
        let mut zip = match self.last.take() {
            Some((last, zip)) if Arc::ptr_eq(&last, file) => zip,
            _ => Zip::open(OnDisk::clone(file))?,
        };
        let outcome = read(&mut zip);
        self.last.replace(Some((Arc::clone(file), zip)));
        outcome
    }

    pub fn is_member(&self, path: &Path) -> bool {
        self.members.contains_key(path)
    }

    pub fn stream(&self, path: &Path) -> Result<Stream> {
        match self.members.get(path) {
            Some((file, member)) => self.in_zip(file, |zip| zip.stream(member)),
            None => Stream::open(path),
        }
    }

    /// The file's own bytes, even if they are compressed.
    pub fn raw(&self, path: &Path) -> Option<FileReader> {
        let location = match self.members.get(path) {
            Some((file, member)) => self.in_zip(file, |zip| Ok(zip.unpack(member))).ok()?.ok()?,
            None => FileLocation::Named(path.to_owned()),
        };
        location.open().ok()
    }

    /// The number of those bytes, or `None` for a pipe, which can be read only once.
    pub fn size(&self, path: &Path) -> Option<u64> {
        let Some((file, member)) = self.members.get(path) else {
            return path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
        };
        let size = |zip: &mut Zip| Ok(zip.archive.by_index_raw(member.index).map(|own| own.size()));
        self.in_zip(file, size).ok()?.ok()
    }
}
