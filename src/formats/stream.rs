//! Bytes from a file or standard input, unpacked, and decoded if they are UTF-16.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result};
use crate::limits;

/// How much of a stream is looked at to tell its format and find its header.
const HEAD_BYTES: u64 = 256 << 10;

/// Fails, and does not just end, once more than `left` bytes have been read.
pub struct Capped<R> {
    inner: R,
    left: u64,
    limit: u64,
}

impl<R> Capped<R> {
    pub fn new(inner: R, limit: u64) -> Self {
        Self { inner, left: limit, limit }
    }
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.left = self.left.checked_sub(read as u64).ok_or_else(|| too_large(self.limit))?;
        Ok(read)
    }
}

pub fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it unpacks to more than the limit of {} GiB", limit >> 30))
}

/// A file that can be opened again and read in any order. A copy is deleted with its last clone.
#[derive(Clone)]
pub struct OnDisk {
    pub name: String,
    pub path: PathBuf,
    _copy: Option<Arc<tempfile::TempPath>>,
}

impl OnDisk {
    pub fn open(&self) -> Result<File> {
        File::open(&self.path).map_err(|e| Error::unreadable(&self.name, e))
    }
}

pub struct Stream {
    pub name: String,
    pub head: Vec<u8>,
    rest: Box<dyn Read + Send>,
    /// The path, while the stream is still that file's own bytes.
    plain_file: Option<PathBuf>,
}

impl Stream {
    pub fn new(name: &str, mut rest: Box<dyn Read + Send>) -> Result<Self> {
        let mut head = Vec::new();
        rest.by_ref()
            .take(HEAD_BYTES)
            .read_to_end(&mut head)
            .map_err(|e| Error::unreadable(name, e))?;
        Ok(Self { name: name.to_owned(), head, rest, plain_file: None })
    }

    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::new("standard input", Box::new(io::stdin()))?.unpacked();
        }
        let name = crate::words::printable(&path.display().to_string());
        let file = File::open(path).map_err(|e| Error::unreadable(&name, e))?;
        let plain_file = path.is_file().then(|| path.to_owned());
        Self { plain_file, ..Self::new(&name, Box::new(file))? }.unpacked()
    }

    fn unpacked(self) -> Result<Self> {
        let name = self.name.clone();
        let unpacked: Box<dyn Read + Send> = match self.head[..] {
            [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(self.reader())),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Box::new(
                zstd::Decoder::new(self.reader()).map_err(|e| Error::unreadable(&name, e))?,
            ),
            _ => return Ok(self),
        };
        Self::new(&name, Box::new(Capped::new(unpacked, limits::STREAM_BYTES)))
    }

    /// The same text as UTF-8 with no byte-order mark. Other encodings are left to [`as_utf8`].
    pub fn decoded(mut self) -> Result<Self> {
        let start = &self.head[..self.head.len().min(64)];
        let zeros =
            |parity: usize| start.iter().skip(parity).step_by(2).filter(|&&b| b == 0).count();
        let encoding = match start {
            [0xef, 0xbb, 0xbf, ..] => {
                self.head.drain(..3);
                self.plain_file = None;
                return Ok(self);
            }
            [0xff, 0xfe, ..] => UTF_16LE,
            [0xfe, 0xff, ..] => UTF_16BE,
            _ if zeros(1) > start.len() / 4 && zeros(0) == 0 => UTF_16LE,
            _ if zeros(0) > start.len() / 4 && zeros(1) == 0 => UTF_16BE,
            _ => return Ok(self),
        };
        let (name, mut builder) = (self.name.clone(), DecodeReaderBytesBuilder::new());
        Self::new(
            &name,
            Box::new(builder.encoding(Some(encoding)).strip_bom(true).build(self.reader())),
        )
    }

    pub fn reader(self) -> Box<dyn Read + Send> {
        Box::new(Cursor::new(self.head).chain(self.rest))
    }

    pub fn on_disk(self) -> Result<OnDisk> {
        let name = self.name.clone();
        if let Some(path) = self.plain_file {
            return Ok(OnDisk { name, path, _copy: None });
        }
        let copy = tempfile::NamedTempFile::new().and_then(|mut copy| {
            io::copy(&mut Capped::new(self.reader(), limits::UNPACKED_BYTES), &mut copy)?;
            Ok(copy.into_temp_path())
        });
        let copy = copy.map_err(|e| Error::unreadable(&name, e))?;
        Ok(OnDisk { name, path: copy.to_path_buf(), _copy: Some(Arc::new(copy)) })
    }
}

/// `None` if the text is UTF-8. Otherwise the text with each run of non-ASCII bytes that is
/// not UTF-8 read as Windows-1252, so that a file pasted together from both still reads.
pub fn as_utf8(text: &[u8]) -> Option<Vec<u8>> {
    std::str::from_utf8(text).err()?;
    let mut mended = Vec::with_capacity(text.len() + 16);
    for run in text.chunk_by(|a, b| a.is_ascii() == b.is_ascii()) {
        match std::str::from_utf8(run) {
            Ok(_) => mended.extend_from_slice(run),
            Err(_) => {
                mended.extend(encoding_rs::WINDOWS_1252.decode_without_bom_handling(run).0.bytes())
            }
        }
    }
    Some(mended)
}

pub fn encoding_note(name: &str) -> crate::error::Note {
    crate::error::Note::new(
        "encoding",
        format!("{name} is not UTF-8, so it is read as Windows-1252"),
    )
}

/// How many calls of [`guarded`] are under way.
static GUARDS: AtomicUsize = AtomicUsize::new(0);

/// Keeps a panic that [`guarded`] will catch from being printed. It affects the whole process,
/// so it is for programs to call, and not for the library.
pub fn silence_parser_panics() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if GUARDS.load(Ordering::SeqCst) == 0 {
            usual(panic)
        }
    }));
}

/// Runs another crate's parser, and makes an error of a panic on a damaged file.
pub fn guarded<T>(name: &str, parse: impl FnOnce() -> Result<T>) -> Result<T> {
    GUARDS.fetch_add(1, Ordering::SeqCst);
    let caught = std::panic::catch_unwind(std::panic::AssertUnwindSafe(parse));
    GUARDS.fetch_sub(1, Ordering::SeqCst);
    caught.unwrap_or_else(|_| {
        Err(Error::unreadable(
            name,
            "it is damaged, or holds a type of column that is not supported",
        ))
    })
}
