//! The messages of an Arrow file or stream, whose lengths are held to the file's own.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use polars_arrow::io::ipc::format::ipc::planus::ReadAsRoot;
use polars_arrow::io::ipc::format::ipc::{self, MessageRef};
use polars_error::{PolarsResult, polars_bail};

use crate::limits;

const CONTINUATION: [u8; 4] = [0xff; 4];
/// A block of zstd, which packs tighter than LZ4, takes 4 bytes or more for 128 KiB.
const MOST_PACKING: u64 = 1 << 15;
/// Values that may come without any bytes, as those of a column of nulls do.
const FREE_VALUES: u64 = 1 << 24;

pub struct Messages {
    pub reader: BufReader<File>,
    pub length: u64,
}

pub struct Message {
    pub metadata: Vec<u8>,
    /// Where its buffers lie in the file.
    pub body: Range<u64>,
}

impl Message {
    pub fn parsed(&self) -> PolarsResult<MessageRef<'_>> {
        Ok(MessageRef::read_as_root(&self.metadata)?)
    }
}

/// `length` bytes from `start`, which must end by `end`.
fn span(start: u64, length: i64, end: u64) -> PolarsResult<Range<u64>> {
    match u64::try_from(length).ok().and_then(|length| start.checked_add(length)) {
        Some(own_end) if own_end <= end => Ok(start..own_end),
        _ => polars_bail!(ComputeError: "it is cut short, or a length in it is damaged"),
    }
}

impl Messages {
    pub fn new(file: File) -> PolarsResult<Self> {
        Ok(Self { length: file.metadata()?.len(), reader: BufReader::new(file) })
    }

    pub fn bytes(&mut self, start: u64, length: i64) -> PolarsResult<Vec<u8>> {
        span(start, length, self.length)?;
        let mut bytes = Vec::new();
        self.reader.seek(SeekFrom::Start(start))?;
        self.reader.by_ref().take(length as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn array<const N: usize>(&mut self, start: u64) -> PolarsResult<[u8; N]> {
        span(start, N as i64, self.length)?;
        let mut bytes = [0; N];
        self.reader.seek(SeekFrom::Start(start))?;
        self.reader.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// The mark that ends a stream is a message with no metadata.
    pub fn at(&mut self, offset: u64) -> PolarsResult<Message> {
        let prefix = if self.array(offset)? == CONTINUATION { offset + 4 } else { offset };
        let length = i32::from_le_bytes(self.array(prefix)?);
        let metadata = self.bytes(prefix + 4, length.into())?;
        let body_length = match length {
            0 => 0,
            _ => MessageRef::read_as_root(&metadata)?.body_length()?,
        };
        let body = span(prefix + 4 + metadata.len() as u64, body_length, self.length)?;
        Ok(Message { metadata, body })
    }

    /// Fails unless the body can hold all that the batch says it does.
    pub fn check(&mut self, batch: &ipc::RecordBatch, body: &Range<u64>) -> PolarsResult<()> {
        let packing = if batch.compression.is_some() { MOST_PACKING } else { 1 };
        for buffer in batch.buffers.iter().flatten().filter(|buffer| buffer.length != 0) {
            let start = span(body.start, buffer.offset, body.end)?.end;
            span(start, buffer.length, body.end)?;
            if batch.compression.is_some() {
                let most = packing.saturating_mul(buffer.length as u64).min(limits::UNPACKED_BYTES);
                // −1 marks a buffer that was left as it is.
                let unpacked = i64::from_le_bytes(self.array(start)?);
                if unpacked != -1 {
                    span(0, unpacked, most)?;
                }
            }
        }
        let bits = (body.end - body.start).saturating_mul(8 * packing);
        let lengths = batch.nodes.iter().flatten().map(|node| node.length);
        for length in lengths.chain([batch.length]) {
            span(0, length, bits.max(FREE_VALUES))?;
        }
        Ok(())
    }
}
