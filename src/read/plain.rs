//! Tables whose rows say who won, to cells. Each thread merges the rows that it sees.

use super::columns::Columns;
use super::outcome::labels::{Convention, Evidence, Labels};
use super::outcome::reader::{OutcomeReader, Unsettled};
use super::outcome::spec::Spec;
use super::roles::Roles;
use super::row::{Parsed, Reject, Row, Sink};
use super::source::Source;
use crate::data::{Cells, Layout, Merger, Outcome, SELF_MATCH};
use crate::error::{Error, Note, Result};
use crate::formats::account::Account;
use crate::limits;
use crate::words::{count, quoted};

/// Each thread holds its own copy of the cells, so more than this would cost memory for nothing.
const MOST_THREADS: usize = 8;

pub fn too_many_levels(column: &str) -> Error {
    let limit = count(limits::LEVELS, "level");
    Error::input(format!("{} has more than the limit of {limit}", quoted(column)))
        .remedy("if that column is an id, it is no term: leave it out, or pass it to --cluster")
}

/// One thread's games. Those whose label has two readings are kept under both.
struct Mergers {
    sure: Merger,
    if_sides: Merger,
    if_names: Merger,
}

/// Aligned, like everything that a thread writes for each row, to share no cache line.
#[repr(align(128))]
struct GameSink<'a> {
    cell: CellReader<'a>,
    outcome: OutcomeReader,
    mergers: &'a mut Mergers,
}

#[derive(Clone, Copy)]
struct CellReader<'a> {
    roles: &'a Roles,
    /// The columns that must all be equal in a self-match, if those are skipped.
    mirrors: &'a [(usize, usize)],
}

impl CellReader<'_> {
    /// Makes the row's cell the one to which the merger adds games.
    #[inline(always)]
    fn set(self, row: &mut Row, merger: &mut Merger) -> Parsed<()> {
        for (i, &column) in self.roles.labels.iter().enumerate() {
            let level = merger.dictionaries[i].number(row.key(column), |_| row.text(column));
            let level = level.ok_or_else(|| row.missing(column))?;
            if level as usize >= limits::LEVELS && i < self.roles.layout.columns.len() {
                return Err(Reject::Fatal(too_many_levels(&row.column_name(column))));
            }
            merger.set_level(i, level);
        }
        if !self.mirrors.is_empty() && self.mirrors.iter().all(|&(a, b)| merger.same_level(a, b)) {
            return Err(Reject::Skip(SELF_MATCH.to_owned()));
        }
        for (covariate, &column) in self.roles.covariates.iter().enumerate() {
            merger.set_covariate(covariate, row.number(column)?);
        }
        if let Some(column) = self.roles.weight {
            match row.number(column)? {
                weight if weight >= 0.0 => merger.set_weight(weight),
                _ => return Err(row.fault(column, "is negative", "a weight must be zero or more")),
            }
        }
        Ok(())
    }
}

impl GameSink<'_> {
    #[cold]
    fn keep_both_readings(&mut self, row: &mut Row, games: Unsettled) -> Parsed<()> {
        let Mergers { if_sides, if_names, .. } = self.mergers;
        for (merger, share) in [(if_sides, games.clash.as_side), (if_names, games.clash.as_name)] {
            self.cell.set(row, merger)?;
            merger.add(Outcome { share, count: games.count });
        }
        Ok(())
    }
}

impl Sink for GameSink<'_> {
    #[inline]
    fn row(&mut self, row: &mut Row) -> Parsed<()> {
        self.cell.set(row, &mut self.mergers.sure)?;
        match self.outcome.add(row, &mut self.mergers.sure)? {
            None => Ok(()),
            Some(unsettled) => self.keep_both_readings(row, unsettled),
        }
    }
}

fn undecided_note(table: &str, rows: usize) -> Note {
    let what =
        format!("{table}: in {}, the wins add up to less than the games", count(rows, "row"));
    Note::warning("undecided_games", what)
        .remedy("the rest are left out; if they were ties, count them in a column called ties")
}

#[derive(Default)]
pub struct PlainGames {
    threads: Vec<Mergers>,
    evidence: Vec<Evidence>,
}

impl PlainGames {
    pub fn add(
        &mut self,
        source: Source,
        options: &Columns,
        roles: &Roles,
        spec: Spec,
    ) -> Result<Account> {
        let header = source.header.clone();
        let empty = || Merger::new(&roles.layout, roles.cluster().len());
        let threads = rayon::current_num_threads().min(MOST_THREADS);
        self.threads.resize_with(threads, || Mergers {
            sure: empty(),
            if_sides: empty(),
            if_names: empty(),
        });
        let cell = CellReader { roles, mirrors: &roles.layout.mirrors() };
        let outcome = OutcomeReader::new(spec, Labels::new(&header, roles));
        let sink = |mergers| GameSink { cell, outcome: outcome.clone(), mergers };
        let mut sinks: Vec<GameSink> = self.threads.iter_mut().map(sink).collect();
        let wanted = [roles.wanted(), spec.columns()].concat();
        let mut account = source.scan(&wanted, options, &mut sinks)?;
        account.notes.extend(spec.unused_count(&header, roles));
        let undecided: usize = sinks.iter().map(|sink| sink.outcome.undecided).sum();
        if undecided > 0 {
            account.note(undecided_note(&header.name, undecided));
        }
        self.evidence.extend(sinks.into_iter().map(|sink| sink.outcome.labels.evidence));
        Ok(account)
    }

    pub fn finish(self, layout: Layout) -> Result<Cells> {
        let convention = Evidence::convention(&self.evidence)?;
        let mut mergers = Vec::new();
        for thread in self.threads {
            mergers.push(thread.sure);
            match convention {
                Some(Convention::Sides) => mergers.push(thread.if_sides),
                Some(Convention::Names) => mergers.push(thread.if_names),
                None => {}
            }
        }
        Ok(Merger::finish(mergers, layout))
    }
}
