//! JSON as Python writes it. A bare `NaN` becomes `null`, and `Infinity` becomes a string.
//! Nesting and the length of a string are held within the limits.

use std::io::{self, BufRead, BufReader, Read};

use memchr::memchr2;

use crate::limits;

/// A limit that the JSON passes.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Overrun {
    #[error("a string is longer than the limit of 64 MiB")]
    String,
    #[error("its JSON is nested to the depth limit of {}", limits::JSON_DEPTH)]
    Depth,
}

pub struct Tolerant<R> {
    inner: BufReader<R>,
    state: State,
    /// Output that is ready, and how much of it has been given out.
    ready: Vec<u8>,
    given: usize,
    /// It is reported once all before it has been given out, so that a reader knows its line.
    overrun: Option<Overrun>,
}

#[derive(Default)]
struct State {
    /// The length so far of the string that is open.
    string: Option<usize>,
    escaped: bool,
    depth: usize,
    /// The letters, with any sign, that were last seen outside a string.
    word: Vec<u8>,
}

impl State {
    fn end_word(&mut self, out: &mut Vec<u8>) {
        out.extend_from_slice(match &self.word[..] {
            b"NaN" | b"-NaN" => b"null",
            b"Infinity" => b"\"inf\"",
            b"-Infinity" => b"\"-inf\"",
            word => word,
        });
        self.word.clear();
    }

    fn translate(&mut self, mut input: &[u8], out: &mut Vec<u8>) -> Result<(), Overrun> {
        while let Some(&byte) = input.first() {
            let mut taken = 1;
            if let Some(length) = self.string {
                if !std::mem::take(&mut self.escaped) {
                    taken = memchr2(b'"', b'\\', input).map_or(input.len(), |at| at + 1);
                    self.escaped = input[taken - 1] == b'\\';
                    self.string = (input[taken - 1] != b'"').then_some(length + taken);
                } else {
                    self.string = Some(length + 1);
                }
                if length + taken - usize::from(self.string.is_none()) > limits::RECORD_BYTES {
                    return Err(Overrun::String);
                }
                out.extend_from_slice(&input[..taken]);
            } else if (byte.is_ascii_alphabetic() || byte == b'-') && self.word.len() < 16 {
                self.word.push(byte);
            } else {
                if !self.word.is_empty() {
                    self.end_word(out);
                }
                match byte {
                    b'"' => self.string = Some(0),
                    b'{' | b'[' => self.depth += 1,
                    b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                    _ => {}
                }
                if self.depth >= limits::JSON_DEPTH {
                    return Err(Overrun::Depth);
                }
                out.push(byte);
            }
            input = &input[taken..];
        }
        Ok(())
    }
}

impl<R: Read> Tolerant<R> {
    pub fn new(inner: R) -> Self {
        Self {
            inner: BufReader::with_capacity(1 << 16, inner),
            state: State::default(),
            ready: Vec::new(),
            given: 0,
            overrun: None,
        }
    }

    /// What is left of the bytes that `fill_buf` last gave.
    pub fn ready(&self) -> &[u8] {
        &self.ready[self.given..]
    }
}

impl<R: Read> BufRead for Tolerant<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.given == self.ready.len() {
            if let Some(overrun) = self.overrun {
                return Err(io::Error::other(overrun));
            }
            self.ready.clear();
            self.given = 0;
            let input = self.inner.fill_buf()?;
            let length = input.len();
            self.overrun = self.state.translate(input, &mut self.ready).err();
            self.inner.consume(length);
            if length == 0 {
                self.state.end_word(&mut self.ready);
                break;
            }
        }
        Ok(self.ready())
    }

    fn consume(&mut self, amount: usize) {
        self.given += amount;
    }
}

impl<R: Read> Read for Tolerant<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}
