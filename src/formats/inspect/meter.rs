//! The limit on what is kept of a log. A transcript is passed over, and may be of any length.

use std::cell::Cell;
use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer};
use serde_json::Value;

use crate::limits;

/// Shared by a reader and the parser that draws on it.
#[derive(Default)]
pub struct Meter {
    /// The length so far of the value that is being kept, if one is.
    kept: Cell<Option<usize>>,
}

impl Meter {
    fn count(&self, byte: u8, kept: usize) -> io::Result<()> {
        if kept == limits::RECORD_BYTES {
            return Err(io::Error::other(
                "a member of its header or of a sample is longer than the limit of 64 MiB",
            ));
        }
        if kept > 0 || !byte.is_ascii_whitespace() {
            self.kept.set(Some(kept + 1));
        }
        Ok(())
    }
}

/// Reads one value, within the limit.
impl<'de> DeserializeSeed<'de> for &Meter {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.kept.set(Some(0));
        let value = Value::deserialize(deserializer);
        self.kept.set(None);
        value
    }
}

/// Gives one byte at a time, which is how the parser asks for them.
pub struct Metered<'a, R> {
    pub inner: R,
    pub meter: &'a Meter,
    /// The parser names the line of its own errors, but not of its reader's.
    pub line: u64,
}

impl<R: BufRead> Read for Metered<'_, R> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(place) = buffer.first_mut() else { return Ok(0) };
        let Some(&byte) = self.inner.fill_buf()?.first() else { return Ok(0) };
        if let Some(kept) = self.meter.kept.get() {
            self.meter.count(byte, kept)?;
        }
        *place = byte;
        self.line += u64::from(byte == b'\n');
        self.inner.consume(1);
        Ok(1)
    }
}
