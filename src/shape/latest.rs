//! `--latest`: the step that keeps the last row of each key.
//!
//! It holds one row for each key until its table ends. The keys of an input's later tables are
//! gathered beforehand, so that no table waits for another.

use std::sync::Arc;

use hashbrown::HashMap;

use super::header::Header;
use super::options::ShapeOptions;
use super::outlet::Outlet;
use super::projection::RowBuffer;
use crate::formats::datum::Datum;
use crate::formats::findings::Findings;
use crate::formats::record::Record;
use crate::message::Result;
use crate::message::topics::rows::SkipReason;

/// Values one after another. Each follows its length.
type PackedValues = Vec<u8>;

/// Replaces `packed` by these values. Equal lists give equal bytes, so they can serve as a key.
#[inline]
pub fn pack(packed: &mut PackedValues, values: impl Iterator<Item = impl AsRef<[u8]>>) {
    packed.clear();
    for value in values {
        // A row is far shorter than 4 GiB.
        packed.extend((value.as_ref().len() as u32).to_le_bytes());
        packed.extend_from_slice(value.as_ref());
    }
}

fn unpacked(mut packed: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (length, rest) = packed.split_first_chunk()?;
        let (value, rest) = rest.split_at(u32::from_le_bytes(*length) as usize);
        packed = rest;
        Some(value)
    })
}

/// A key is made of names, so that JSON's `1` is the same as a CSV's.
pub fn key<'a>(values: impl Iterator<Item = Datum<'a>>) -> PackedValues {
    let mut key = PackedValues::new();
    pack(&mut key, values.map(|value| value.name()));
    key
}

/// The number of the last table that has each key.
pub type LastTables = HashMap<PackedValues, usize>;

/// Where a table stands among those of its input.
#[derive(Clone, Default)]
pub struct Succession {
    pub table: usize,
    pub last_tables: Arc<LastTables>,
}

#[derive(Clone)]
struct HeldRow {
    /// Several rows can come from one line.
    order: u64,
    line: u64,
    values: PackedValues,
}

impl HeldRow {
    fn restored<'a>(&self, wanted: &[usize], row: &'a mut RowBuffer) -> Record<'a> {
        row.clear();
        for (&column, value) in wanted.iter().zip(unpacked(&self.values)) {
            row.set(column, value);
        }
        row.record(self.line)
    }
}

#[derive(Clone)]
pub struct Latest {
    columns: Vec<usize>,
    succession: Succession,
    reason: SkipReason,
    held: HashMap<PackedValues, HeldRow>,
    /// Rows that filters dropped for their results, with the columns that they failed on.
    unjudged: HashMap<PackedValues, (HeldRow, Vec<usize>)>,
    rows: u64,
    wanted: Vec<usize>,
    row: RowBuffer,
}

impl Latest {
    /// `None` if there is no key.
    pub fn new(
        header: &Header,
        options: &ShapeOptions,
        succession: &Succession,
    ) -> Result<Option<Self>> {
        if options.latest.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self {
            columns: header.require_all(&options.latest)?,
            succession: succession.clone(),
            reason: SkipReason::LaterRow { key: options.latest.clone() },
            held: HashMap::new(),
            unjudged: HashMap::new(),
            rows: 0,
            wanted: Vec::new(),
            row: RowBuffer::new(header.columns.len()),
        }))
    }

    pub fn plan(&mut self, wanted: Vec<usize>) -> Vec<usize> {
        self.wanted = wanted;
        [&self.wanted[..], &self.columns].concat()
    }

    fn hold(&mut self, record: Record) -> HeldRow {
        let mut values = PackedValues::new();
        pack(&mut values, self.wanted.iter().map(|&column| record.bytes(column)));
        self.rows += 1;
        HeldRow { order: self.rows, line: record.line, values }
    }

    /// Such a row stands for its key only if no row that passed the filters does.
    pub fn unjudged(
        &mut self,
        record: Record,
        failed: &[usize],
        next: &mut dyn Outlet,
        findings: &mut Findings,
    ) -> Result<()> {
        let key = key(self.columns.iter().map(|&column| record.datum(column)));
        if unpacked(&key).all(<[u8]>::is_empty) {
            return next.unjudged(record, failed, findings);
        }
        if !self.succession.last_tables.contains_key(&key) {
            let held = self.hold(record);
            self.unjudged.insert(key, (held, failed.to_vec()));
        }
        Ok(())
    }

    pub fn apply(
        &mut self,
        record: Record,
        next: &mut dyn Outlet,
        findings: &mut Findings,
    ) -> Result<()> {
        let key = key(self.columns.iter().map(|&column| record.datum(column)));
        if unpacked(&key).all(<[u8]>::is_empty) {
            // Rows with no key are no copies of each other. Asked for the value, the reader
            // accounts for the row as for any with a value missing.
            return next.number(record, self.columns[0], findings).map(drop);
        }
        let Succession { table, last_tables } = &self.succession;
        if last_tables.get(&key).is_some_and(|last| last > table) {
            findings.account.skip(&self.reason, 1);
            next.skipped(record, &self.reason);
            return Ok(());
        }
        let held = self.hold(record);
        if let Some(earlier) = self.held.insert(key, held) {
            findings.account.skip(&self.reason, 1);
            next.skipped(earlier.restored(&self.wanted, &mut self.row), &self.reason);
        }
        Ok(())
    }

    /// Hands on the rows that were kept, in their order.
    pub fn finish(&mut self, next: &mut dyn Outlet, findings: &mut Findings) -> Result<()> {
        for (key, (held, failed)) in std::mem::take(&mut self.unjudged) {
            if !self.held.contains_key(&key) {
                next.unjudged(held.restored(&self.wanted, &mut self.row), &failed, findings)?;
            }
        }
        let mut kept: Vec<HeldRow> = std::mem::take(&mut self.held).into_values().collect();
        kept.sort_unstable_by_key(|held| held.order);
        for held in kept {
            next.record(held.restored(&self.wanted, &mut self.row), findings)?;
        }
        Ok(())
    }
}
