//! One thread's reading of rows that say who won, a row or a run of rows at a time.

use hashbrown::HashMap;

use super::errored::RowStanding;
use super::number::Numbers;
use super::origins::OriginReader;
use super::outcome::doubts::CountsSeen;
use super::outcome::game::{RowGames, TwoReadings};
use super::outcome::reader::OutcomeReader;
use super::outcome::spec::OutcomeForm;
use super::reviews::marker::GameMarker;
use super::roles::Roles;
use super::row::{Parsed, Reject, Row, Sink};
use super::tasks::IdWatch;
use super::usefulness::{UsefulnessColumns, UsefulnessMerger};
use crate::data::{KnownGames, Merger, Outcome, UNKNOWN};
use crate::formats::record::Run;
use crate::limits;
use crate::message::topics::reading::ReadError;
use crate::message::topics::rows::{BadValue, SkipReason};
use crate::shape::filters::ModeColumn;

/// How labels and rates are to be read, for some games to count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum OutcomeReading {
    Either,
    Usual,
    Other,
}

/// One thread's games.
pub struct Mergers {
    pub sure: Merger,
    /// Those of which only the whole input can tell whether, and how, they count.
    pub aside: HashMap<(RowStanding, OutcomeReading), Merger>,
    pub usefulness: Option<UsefulnessMerger>,
    /// One for each cluster column.
    pub ids: Vec<IdWatch>,
}

/// Aligned, like everything that a thread writes for each row, to share no cache line.
#[repr(align(128))]
pub struct GameSink<'a> {
    pub cell: CellReader<'a>,
    pub outcome: OutcomeReader,
    pub counts: CountsSeen,
    pub mergers: &'a mut Mergers,
    pub measure: Option<&'a UsefulnessColumns>,
    pub known: KnownGames,
    pub origin: OriginReader,
    pub mode: Option<ModeColumn>,
    pub marker: Option<GameMarker>,
    /// Whether the table has columns that may mark errors, or confound.
    pub reports_results: bool,
}

#[derive(Clone, Copy)]
pub struct CellReader<'a> {
    pub roles: &'a Roles,
    /// The columns that must all be equal in a self-match, if those are skipped.
    pub mirrors: &'a [(usize, usize)],
}

impl CellReader<'_> {
    /// Makes the row's cell the one to which the merger adds games.
    #[inline(always)]
    fn set(self, row: &mut Row, merger: &mut Merger, ids: &mut [IdWatch]) -> Parsed<()> {
        let watched = if self.roles.seeks_tasks { self.roles.cluster() } else { &[] };
        let named = self.roles.labels.len() - watched.len();
        for (i, &column) in self.roles.labels[..named].iter().enumerate() {
            let level = merger.dictionaries[i].number(row.key(column), |_| row.text(column));
            let level = level.ok_or_else(|| row.missing(column))?;
            if level as usize >= limits::LEVELS && i < self.roles.layout.columns.len() {
                let error = ReadError::TooManyLevels {
                    column: row.column_name(column),
                    limit: limits::LEVELS,
                };
                return Err(Reject::Fatal(error.into()));
            }
            merger.set_level(i, level);
        }
        if !self.mirrors.is_empty() && self.mirrors.iter().all(|&(a, b)| merger.same_level(a, b)) {
            return Err(Reject::Skip(SkipReason::SelfMatch));
        }
        for (covariate, &column) in self.roles.covariates.iter().enumerate() {
            merger.set_covariate(covariate, row.number(column)?);
        }
        if let Some(column) = self.roles.weight {
            match row.number(column)? {
                weight if weight >= 0.0 => merger.set_weight(weight),
                _ => return Err(row.fault(column, BadValue::NegativeWeight)),
            }
        }
        for (number, &column) in watched.iter().enumerate() {
            let level = ids[number].level(row, column, &mut merger.dictionaries[named + number]);
            merger.set_level(named + number, level);
        }
        Ok(())
    }
}

/// The number that bare digits spell. Nearly every count is one, and needs no parser of fractions.
fn whole_number(text: &[u8]) -> Option<u32> {
    let add_digit = |number: u32, &byte: &u8| {
        number.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?)
    };
    text.iter().try_fold(0, add_digit)
}

impl GameSink<'_> {
    /// Adds the games whose names and result have all been seen, or else none.
    fn add_known(
        &mut self,
        run: &dyn Run,
        numbers: &mut Numbers,
        left: &mut Vec<usize>,
    ) -> Option<()> {
        let Mergers { sure: merger, ids, .. } = &mut *self.mergers;
        let (known, roles) = (&mut self.known, self.cell.roles);
        let named = roles.labels.len() - ids.len();
        let mut forgotten = Vec::new();
        known.ranges.clear();
        for (place, (levels, &column)) in known.levels.iter_mut().zip(&roles.labels).enumerate() {
            let dictionary = &mut merger.dictionaries[place];
            let watch = place.checked_sub(named).map(|number| &mut ids[number]);
            if let Some(level) = watch.as_ref().and_then(|watch| watch.stand_in(dictionary)) {
                *levels = vec![level; run.rows()];
                known.ranges.push(level..level + 1);
                forgotten.push((place - named, run.spans(column)?));
                continue;
            }
            run.numbers(column, &dictionary.by_spelling, levels)?;
            known.ranges.push(0..dictionary.names.len() as u32);
            if let Some(watch) = watch.filter(|watch| watch.may_forget) {
                watch.may_forget = levels.iter().all(|&level| level == UNKNOWN);
            }
        }
        self.outcome.known_results(run, merger, &mut known.half_points)?;
        // A row whose number is unusual in any way is left to be read on its own.
        let mut read = |column: usize, is_usual: fn(f64) -> bool| {
            let number = |(value, result): (&[u8], &mut u32)| {
                numbers.parse_plain(value).filter(|&own| is_usual(own)).unwrap_or_else(|| {
                    *result = UNKNOWN;
                    0.0
                })
            };
            Some(run.values(column)?.zip(&mut known.half_points).map(number).collect::<Vec<f64>>())
        };
        known.numbers.clear();
        for &column in &roles.covariates {
            known.numbers.push(read(column, |value| value.abs() <= 1e100)?);
        }
        if let Some(column) = roles.weight {
            known.numbers.push(read(column, |weight| (0.0..=1e100).contains(&weight))?);
        }
        if let Some(column) = self.outcome.spec.count {
            let count = |(value, result): (&[u8], &mut u32)| {
                let with_point = || {
                    let count = numbers.parse_plain(value)?;
                    (f64::from(count as u32) == count).then_some(count as u32)
                };
                let count = whole_number(value).or_else(with_point);
                count.filter(|&count| count > 0).unwrap_or_else(|| {
                    *result = UNKNOWN;
                    0
                })
            };
            known.copies =
                Some(run.values(column)?.zip(&mut known.half_points).map(count).collect());
        }
        if let Some(marker) = &self.marker {
            let reviews = run.values(marker.telling_column()?)?;
            for (result, _) in
                known.half_points.iter_mut().zip(reviews).filter(|(_, own)| !own.is_empty())
            {
                *result = UNKNOWN;
            }
        }
        merger.add_known(known, self.cell.mirrors.first().copied(), left);
        for (number, spans) in forgotten {
            let data = run.data();
            for row in run.rows_but(left) {
                ids[number].forget(spans[row].of(data));
            }
        }
        Some(())
    }

    /// An honest run is no game, and only tells of usefulness.
    #[inline]
    fn is_honest(&self, row: &Row) -> bool {
        self.mode.is_some_and(|mode| row.key(mode.0) == b"honest")
    }

    #[inline(never)]
    fn add_usefulness(&mut self, measure: &UsefulnessColumns, row: &mut Row) -> Parsed<()> {
        let is_honest = self.is_honest(row);
        let Some(gathered) = &mut self.mergers.usefulness else { return Ok(()) };
        let value = match measure.read(row) {
            Err(_) if measure.is_lenient => {
                gathered.unreadable.clone_from(&measure.name);
                return Ok(());
            }
            value => value?,
        };
        let copies = if is_honest { 1.0 } else { self.outcome.copies(row)? };
        let forgotten = self.mergers.ids.iter().enumerate().filter(|(_, own)| own.hashes.has_any());
        gathered.ids = forgotten.map(|(number, _)| number).collect();
        gathered.add(measure, row, value, is_honest, copies)
    }

    #[inline(never)]
    fn set_aside(&mut self, row: &Row) {
        let RowGames { settled, unsettled } = &self.outcome.games;
        let Mergers { sure, aside, .. } = &mut *self.mergers;
        let mut add = |reading: OutcomeReading, games: Outcome| {
            let merger = aside.entry((row.standing().clone(), reading));
            let merger = merger.or_insert_with(|| sure.emptied());
            merger.set_origin(self.origin.of(row));
            merger.set_like(sure);
            merger.add(games);
        };
        for &games in settled {
            add(OutcomeReading::Either, games);
        }
        for games in unsettled {
            add(OutcomeReading::Usual, games.usual);
            add(OutcomeReading::Other, games.other);
        }
    }

    #[inline(never)]
    fn mark(&mut self, row: &mut Row) -> Parsed<()> {
        let Some(marker) = &mut self.marker else { return Ok(()) };
        if !marker.concerns(row) {
            return Ok(());
        }
        let RowGames { settled, unsettled } = &mut self.outcome.games;
        let games = settled.drain(..).map(TwoReadings::same).chain(unsettled.drain(..)).collect();
        for both in marker.mark(row, games, Some(&self.mergers.sure))? {
            if both.usual.share == both.other.share {
                settled.push(both.usual);
            } else {
                unsettled.push(both);
            }
        }
        Ok(())
    }

    /// Says how a row that fits no cell ended. In a pool that takes its players' names.
    #[cold]
    fn report_unplaced(&mut self, row: &mut Row) {
        if !self.cell.roles.layout.is_pairwise()
            && self.outcome.read(row, &self.mergers.sure).is_ok()
        {
            row.report(self.outcome.games.result());
        }
    }
}

impl Sink for GameSink<'_> {
    #[inline]
    fn row(&mut self, row: &mut Row) -> Parsed<()> {
        if self.is_honest(row) {
            return self.measure.map_or(Ok(()), |measure| self.add_usefulness(measure, row));
        }
        if self.origin.column.is_some() {
            self.mergers.sure.set_origin(self.origin.of(row));
        }
        let Mergers { sure, ids, .. } = &mut *self.mergers;
        self.cell.set(row, sure, ids).inspect_err(|_| self.report_unplaced(row))?;
        let has_result = match self.outcome.read(row, &self.mergers.sure) {
            Err(Reject::Fault(_)) if self.marker.as_mut().is_some_and(|own| own.settles(row)) => {
                self.outcome.copies(row)?;
                self.outcome.leave_unjudged(row);
                false
            }
            has_result => has_result?,
        };
        self.counts.watch(row);
        if self.reports_results {
            row.report(self.outcome.games.result());
        }
        if self.marker.is_some() {
            self.mark(row)?;
        }
        let games = &self.outcome.games;
        if matches!(row.standing(), RowStanding::Clean) && games.unsettled.is_empty() {
            games.settled.iter().for_each(|&games| self.mergers.sure.add(games));
        } else {
            self.set_aside(row);
        }
        match self.measure {
            Some(measure) if has_result => self.add_usefulness(measure, row),
            _ => Ok(()),
        }
    }

    fn left_out(&mut self, row: &mut Row) {
        if let OutcomeForm::Rate(wins) = self.outcome.spec.form {
            self.outcome.scale.watch(row, wins.column);
        }
        self.counts.watch_wins(row);
        if let Some(marker) = &mut self.marker {
            marker.left_out(row);
        }
    }

    fn takes_runs(&self) -> bool {
        self.measure.is_none()
            && self.mode.is_none()
            && self.marker.as_ref().is_none_or(|marker| marker.telling_column().is_some())
            && self.origin.column.is_none()
            && self.counts.column().is_none()
            && self.outcome.takes_runs()
    }

    fn run(&mut self, run: &dyn Run, numbers: &mut Numbers, left: &mut Vec<usize>) {
        if self.add_known(run, numbers, left).is_none() {
            left.extend(0..run.rows());
        }
    }

    fn games_in_run(&self, row: usize) -> f64 {
        self.known.games(row).into()
    }
}
