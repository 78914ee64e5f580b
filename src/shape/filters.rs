//! The step that chooses rows by their values: `--where` and `--only`.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashSet;

use super::comparison::{Sign, Test, fails_all};
use super::header::Header;
use super::options::{RowFilter, ShapeOptions};
use super::outlet::Outlet;
use crate::data::Spellings;
use crate::formats::findings::Findings;
use crate::formats::record::{ChosenRows, Record, RecordSink, Run};
use crate::message::Result;
use crate::message::topics::rows::SkipReason;

/// The most skipped rows that one thread remembers.
const MOST_KNOWN: usize = 1 << 16;

/// The column that tells a table's honest runs from its attacks. An honest run has no attacker, so
/// it passes any filter on a column in which it is empty.
#[derive(Clone, Copy)]
pub struct ModeColumn(pub usize);

impl ModeColumn {
    pub fn is_honest(self, record: Record) -> bool {
        record.datum(self.0).name().eq_ignore_ascii_case("honest")
    }
}

/// How to tell the rows that are no less games for being dropped.
#[derive(Clone, Default)]
pub struct UnjudgedRows {
    /// The columns that say how a game ended. A filter on these picks games by their results.
    pub results: Vec<usize>,
    /// The column that marks an object with no records.
    pub vacancy: Option<usize>,
}

/// A filter bound to a column. A row must pass any of its tests.
#[derive(Clone)]
pub struct BoundFilter {
    pub column: usize,
    tests: Vec<Test>,
    pub reason: SkipReason,
    /// Whether each value that has been tested passed.
    known: Spellings<Option<bool>>,
}

/// `a<=1` asks for equality if a column is really called `a<`.
fn as_meant(header: &Header, filter: &RowFilter) -> RowFilter {
    if let Sign::AtMost | Sign::AtLeast = filter.sign {
        let symbol = filter.sign.symbol().trim_end_matches('=');
        let is_meant = |name: &&String| {
            name.strip_suffix(symbol).is_some_and(|start| start.trim() == filter.column)
        };
        if let Some(column) = header.columns.iter().find(is_meant) {
            return RowFilter { column: column.clone(), sign: Sign::Equal, ..filter.clone() };
        }
    }
    filter.clone()
}

impl BoundFilter {
    pub fn new(header: &Header, filter: &RowFilter) -> Result<Self> {
        let filter = as_meant(header, filter);
        Ok(Self {
            column: header.require(&filter.column)?,
            tests: filter.tests()?,
            reason: filter.reason(),
            known: Spellings::default(),
        })
    }

    fn takes_numbers(&self) -> bool {
        self.tests.iter().any(Test::takes_numbers)
    }

    pub fn excludes(&self, record: Record) -> bool {
        fails_all(&self.tests, record.bytes(self.column))
    }

    /// `None` if the value cannot be tested, which `next` has accounted for.
    fn passes(
        &mut self,
        record: Record,
        next: &mut dyn Outlet,
        findings: &mut Findings,
    ) -> Result<Option<bool>> {
        let bytes = record.bytes(self.column);
        if let Some(passes) = self.known.get(bytes) {
            return Ok(passes);
        }
        let mut passes = false;
        for test in &self.tests {
            let number = || match next.number(record, self.column, findings) {
                Ok(Some(number)) => Ok(number),
                no_number => Err(no_number),
            };
            match test.passes(bytes, number) {
                Ok(false) => {}
                Ok(true) => {
                    passes = true;
                    break;
                }
                Err(no_number) => return no_number.map(|_| None),
            }
        }
        // A blank row is no row at all, which only the format can tell.
        if !bytes.trim_ascii().is_empty() {
            self.known.remember(bytes, Some(passes));
        }
        Ok(Some(passes))
    }
}

#[derive(Clone)]
pub struct Filters {
    conditions: Vec<BoundFilter>,
    mode: Option<ModeColumn>,
    unjudged: UnjudgedRows,
    /// The columns that anything reads, and a hash of them in rows that have been skipped.
    wanted: Vec<usize>,
    skipped: HashSet<u64>,
    hasher: RandomState,
}

impl Filters {
    /// `None` if there is nothing to filter by.
    pub fn new(
        header: &Header,
        options: &ShapeOptions,
        mode: Option<ModeColumn>,
        unjudged: UnjudgedRows,
    ) -> Result<Option<Self>> {
        let bound = options.filters.iter().map(|filter| BoundFilter::new(header, filter));
        let mut conditions: Vec<BoundFilter> = bound.collect::<Result<_>>()?;
        // A row that is left out by name need not hold a number.
        conditions.sort_by_key(BoundFilter::takes_numbers);
        let is_needed = !conditions.is_empty() || unjudged.vacancy.is_some();
        Ok(is_needed.then_some(Self {
            conditions,
            mode,
            unjudged,
            wanted: Vec::new(),
            skipped: HashSet::new(),
            hasher: RandomState::default(),
        }))
    }

    pub fn plan(&mut self, mut wanted: Vec<usize>) -> Vec<usize> {
        wanted.extend(self.conditions.iter().map(|condition| condition.column));
        wanted.extend(self.mode.map(|mode| mode.0).into_iter().chain(self.unjudged.vacancy));
        self.wanted.clone_from(&wanted);
        wanted
    }

    /// Whether a row's fate rests on nothing but the tested values.
    pub fn takes_runs(&self) -> bool {
        self.mode.is_none() && self.unjudged.vacancy.is_none()
    }

    /// Hands on the rows that are known to pass, and counts those that are like one that has been
    /// skipped. The others are `left`.
    pub fn run(
        &mut self,
        run: &dyn Run,
        next: &mut impl RecordSink,
        left: &mut Vec<usize>,
        findings: &mut Findings,
    ) {
        let mut passed: Vec<usize> = (0..run.rows()).collect();
        let mut verdicts = Vec::new();
        for condition in &self.conditions {
            let so_far: &dyn Run = &ChosenRows { run, rows: &passed };
            if so_far.look_up(condition.column, &condition.known, None, &mut verdicts).is_none() {
                return left.extend(&passed);
            }
            let [mut unknown, mut failed, mut kept] =
                [(); 3].map(|()| Vec::with_capacity(passed.len()));
            for (&row, verdict) in passed.iter().zip(&verdicts) {
                // Which way a row goes is as good as random, and indexing needs no branch.
                [&mut unknown, &mut failed, &mut kept]
                    [verdict.map_or(0, |passes| 1 + usize::from(passes))]
                .push(row);
            }
            passed = kept;
            left.extend(unknown);
            let mut hashes = vec![0; failed.len()];
            let failed_rows: &dyn Run = &ChosenRows { run, rows: &failed };
            for values in self.wanted.iter().filter_map(|&column| failed_rows.values(column)) {
                for (hash, value) in hashes.iter_mut().zip(values) {
                    *hash = self.hasher.hash_one((*hash, value));
                }
            }
            // A row that fails by its result is unjudged, which only the next step can count.
            let is_on_result = self.unjudged.results.contains(&condition.column);
            let mut repeats = 0;
            for (&row, hash) in failed.iter().zip(hashes) {
                if !is_on_result && self.skipped.contains(&hash) {
                    repeats += 1;
                    continue;
                }
                if self.skipped.len() < MOST_KNOWN {
                    self.skipped.insert(hash);
                }
                left.push(row);
            }
            if repeats > 0 {
                findings.account.skip(&condition.reason, repeats);
            }
        }
        run.offer(&passed, left, |passed, left| next.run(passed, left, findings));
    }

    fn is_honest(&self, record: Record) -> bool {
        self.mode.is_some_and(|mode| mode.is_honest(record))
    }

    pub fn apply(
        &mut self,
        record: Record,
        next: &mut dyn Outlet,
        findings: &mut Findings,
    ) -> Result<()> {
        let is_empty = |column: usize| record.bytes(column).trim_ascii().is_empty();
        if self.unjudged.vacancy.is_some_and(|column| !is_empty(column)) {
            // It lacks the records' own fields, so no filter on those can rule it out.
            let own = self.conditions.iter().filter(|condition| !is_empty(condition.column));
            let failed = own.filter(|condition| condition.excludes(record));
            return self.drop_row(failed, record, next, findings);
        }
        for place in 0..self.conditions.len() {
            if is_empty(self.conditions[place].column) && self.is_honest(record) {
                continue;
            }
            let passes = self.conditions[place].passes(record, next, findings)?;
            let condition = &self.conditions[place];
            match passes {
                Some(true) => continue,
                Some(false) => {
                    findings.account.skip(&condition.reason, 1);
                    next.skipped(record, &condition.reason);
                }
                None => {}
            }
            let later = self.conditions[place + 1..].iter().filter(|later| later.excludes(record));
            return self.drop_row([condition].into_iter().chain(later), record, next, findings);
        }
        next.record(record, findings)
    }

    /// A game that `failed` no filter but those on its result is unjudged, and not left out.
    fn drop_row<'a>(
        &self,
        failed: impl Iterator<Item = &'a BoundFilter>,
        record: Record,
        next: &mut dyn Outlet,
        findings: &mut Findings,
    ) -> Result<()> {
        let on_result =
            |own: &BoundFilter| self.unjudged.results.contains(&own.column).then_some(own.column);
        match failed.map(on_result).collect::<Option<Vec<usize>>>() {
            Some(columns) if !self.is_honest(record) => next.unjudged(record, &columns, findings),
            _ => Ok(()),
        }
    }
}
