//! Tables whose rows say who won, to cells. Each thread merges the rows that it sees.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::columns::Columns;
use super::errored::{ErrorReport, Fate, RowStanding};
use super::number::Numbers;
use super::origins::OriginReader;
use super::outcome::doubts::{CountsSeen, NamedSpec, WinsSeen, listed_twice, winners_column};
use super::outcome::labels::{LabelConvention, LabelEvidence};
use super::outcome::rates::RateScale;
use super::outcome::reader::{OutcomeReader, RowGames, TwoReadings};
use super::outcome::spec::{GameForm, OutcomeForm, Spec, WinTest};
use super::reviews::marker::GameMarker;
use super::roles::Roles;
use super::row::{Parsed, Reject, Row, Sink};
use super::source::Source;
use super::tasks::{IdWatch, TaskSurvey};
use super::usefulness::{UsefulnessColumns, UsefulnessMerger};
use crate::data::{Cells, KnownGames, Layout, Merger, Outcome, UNKNOWN};
use crate::formats::account::Account;
use crate::formats::options::SinglePass;
use crate::formats::record::Run;
use crate::limits;
use crate::message::topics::reading::{ReadError, ReadNote};
use crate::message::topics::rows::{BadValue, SkipReason};
use crate::message::{Note, Result};
use crate::shape::filters::ModeColumn;

/// Each thread holds its own copy of the cells, so more than this would cost memory for nothing.
const MOST_THREADS: usize = 8;

/// How labels and rates are to be read, for some games to count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum OutcomeReading {
    Either,
    Usual,
    Other,
}

/// One thread's games.
struct Mergers {
    sure: Merger,
    /// Those of which only the whole input can tell whether, and how, they count.
    aside: HashMap<(RowStanding, OutcomeReading), Merger>,
    usefulness: Option<UsefulnessMerger>,
    /// One for each cluster column.
    ids: Vec<IdWatch>,
}

/// Aligned, like everything that a thread writes for each row, to share no cache line.
#[repr(align(128))]
struct GameSink<'a> {
    cell: CellReader<'a>,
    outcome: OutcomeReader,
    counts: CountsSeen,
    mergers: &'a mut Mergers,
    measure: Option<&'a UsefulnessColumns>,
    known: KnownGames,
    origin: OriginReader,
    mode: Option<ModeColumn>,
    marker: Option<GameMarker>,
    /// Whether the table has columns that may mark errors, or confound.
    reports_results: bool,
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

impl GameSink<'_> {
    /// Adds the games whose names and result have all been seen, or else none.
    fn add_known(
        &mut self,
        run: &impl Run,
        numbers: &mut Numbers,
        left: &mut Vec<usize>,
    ) -> Option<()> {
        let Mergers { sure: merger, ids, .. } = &mut *self.mergers;
        let (known, roles) = (&mut self.known, self.cell.roles);
        let named = roles.labels.len() - ids.len();
        let mut forgotten = Vec::new();
        for (place, (levels, &column)) in known.levels.iter_mut().zip(&roles.labels).enumerate() {
            let dictionary = &mut merger.dictionaries[place];
            let watch = place.checked_sub(named).map(|number| &mut ids[number]);
            if let Some(level) = watch.as_ref().and_then(|watch| watch.stand_in(dictionary)) {
                *levels = vec![level; run.rows()];
                forgotten.push((place - named, run.column(column)?));
                continue;
            }
            dictionary.known_numbers(run.values(column)?, levels);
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
            let copies = read(column, |count| f64::from((count as u32).max(1)) == count)?;
            known.copies = Some(copies.into_iter().map(|count| count as u32).collect());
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
        for (number, value) in forgotten {
            let mut left = left.iter().peekable();
            for row in (0..run.rows()).filter(|row| left.next_if_eq(&row).is_none()) {
                ids[number].forget(value(row));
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
        let forgotten =
            self.mergers.ids.iter().enumerate().filter(|(_, own)| !own.hashes.is_empty());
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
        let has_result = self.outcome.read(row, &self.mergers.sure)?;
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

    fn run(&mut self, run: &impl Run, numbers: &mut Numbers, left: &mut Vec<usize>) {
        if self.add_known(run, numbers, left).is_none() {
            left.extend(0..run.rows());
        }
    }
}

#[derive(Default)]
pub struct PlainGames {
    threads: Vec<Mergers>,
    evidence: Vec<LabelEvidence>,
    scales: Vec<RateScale>,
    /// The wins of the tables that name them alike.
    seen: Vec<(NamedSpec, WinsSeen, CountsSeen)>,
    /// The user's tests, with all that they have met.
    conditions: Vec<WinTest>,
    /// The column that would count each game once, should all be listed from both sides.
    winners_column: Option<String>,
}

impl PlainGames {
    pub fn add(
        &mut self,
        mut source: Source,
        options: &Columns,
        roles: &Roles,
        spec: Spec,
        marker: Option<GameMarker>,
    ) -> Result<Account> {
        let header = source.header.clone();
        source.keep_unjudged(&spec.results());
        let threads = rayon::current_num_threads().min(MOST_THREADS);
        self.threads.resize_with(threads, || Mergers {
            sure: Merger::new(&roles.layout, roles.cluster().len()),
            aside: HashMap::new(),
            usefulness: None,
            ids: Vec::new(),
        });
        let mode = source.mode;
        let origin = source.origins.reader(&header)?;
        let is_one_game = !spec.has_counts() && spec.games.is_none() && spec.count.is_none();
        let may_forget = roles.seeks_tasks
            && is_one_game
            && options.format.single_pass.is_some()
            && !options.read.merges_tries();
        for Mergers { sure, aside, ids, .. } in &mut self.threads {
            sure.set_origin(origin.number);
            let width = roles.cluster().len();
            aside.values_mut().chain([sure]).for_each(|merger| merger.widen(width));
            ids.resize(width, IdWatch { may_forget: true, hashes: Vec::new() });
            ids.iter_mut().for_each(|watch| watch.may_forget &= may_forget);
        }
        let measure = match UsefulnessColumns::new(&header, roles, &options.read) {
            measure if options.read.usefulness.is_some() => Some(measure?),
            measure => measure.ok().map(UsefulnessColumns::lenient),
        };
        let measured = measure.as_ref().and_then(|measure| measure.column);
        for thread in self.threads.iter_mut().filter(|_| measured.is_some()) {
            thread.usefulness.get_or_insert_with(|| UsefulnessMerger::new(roles, &options.read));
        }
        let measure = measure.as_ref().filter(|_| self.threads[0].usefulness.is_some());
        let cell = CellReader { roles, mirrors: &roles.layout.mirrors() };
        let named = NamedSpec::new(&header, roles, &spec, options);
        let counts = CountsSeen::new(&header, roles, &named);
        let watched = measured.into_iter().chain(counts.column()).chain(origin.column);
        let watched = watched.chain(mode.map(|mode| mode.0)).collect();
        let marking = marker.as_ref().map(GameMarker::columns).unwrap_or_default();
        let wanted = [roles.wanted(), spec.columns(), watched, marking].concat();
        self.winners_column = winners_column(&header, &spec);
        let outcome = OutcomeReader::new(&header, roles, spec, &named, source.picks.clone());
        let reports_results =
            !source.errored.is_idle() || source.confounders.columns().next().is_some();
        let sink = |mergers| GameSink {
            cell,
            outcome: outcome.clone(),
            counts: counts.clone(),
            mergers,
            measure,
            known: KnownGames::new(roles.labels.len()),
            origin,
            mode,
            marker: marker.clone(),
            reports_results,
        };
        let mut sinks: Vec<GameSink> = self.threads.iter_mut().map(sink).collect();
        let account = source.scan(&wanted, options, &mut sinks)?;
        let readers: Vec<_> = sinks.into_iter().map(|sink| (sink.outcome, sink.counts)).collect();
        for (reader, counts) in readers {
            self.learn_from(reader, counts, &named);
        }
        Ok(account)
    }

    fn learn_from(&mut self, reader: OutcomeReader, counts: CountsSeen, named: &NamedSpec) {
        self.evidence.push(reader.game_reader.labels.evidence);
        self.scales.push(reader.scale);
        match self.seen.iter_mut().find(|(known, ..)| known == named) {
            Some((_, seen, so_far)) => {
                seen.add(reader.game_reader.seen);
                so_far.add(counts);
            }
            None => self.seen.push((named.clone(), reader.game_reader.seen, counts)),
        }
        if let OutcomeForm::Game(GameForm::Tests(conditions)) = reader.spec.form {
            for (known, condition) in self.conditions.iter_mut().zip(&conditions) {
                known.add(condition);
            }
            if self.conditions.is_empty() {
                self.conditions = conditions;
            }
        }
    }

    /// The test of who won, if one side alone has one.
    pub fn lone_test(&self) -> Option<&WinTest> {
        if let [test] = &self.conditions[..] { Some(test) } else { None }
    }

    fn doubts(&self) -> Vec<Note> {
        let mut notes = Vec::from_iter(RateScale::doubt(&self.scales));
        for (named, seen, counts) in &self.seen {
            notes.extend(named.notes(*seen, counts));
        }
        for (place, condition) in self.conditions.iter().enumerate() {
            notes.extend(condition.question(self.conditions.get(1 - place)));
        }
        notes
    }

    pub fn finish(
        self,
        mut layout: Layout,
        errors: &ErrorReport,
        mut survey: TaskSurvey,
        options: &Columns,
        account: &mut Account,
    ) -> Result<Cells> {
        let convention = LabelEvidence::convention(&self.evidence)?;
        let is_unusual = matches!(convention, Some(LabelConvention::Names))
            || RateScale::are_percentages(&self.scales);
        for note in self.doubts() {
            account.note(note);
        }
        let mut mergers = Vec::new();
        let mut usefulness = Vec::new();
        for thread in self.threads {
            usefulness.extend(thread.usefulness);
            survey.add_hashes(thread.ids);
            mergers.push(thread.sure);
            for ((standing, reading), mut merger) in thread.aside {
                let fate = errors.fate(&standing);
                let misreading =
                    if is_unusual { OutcomeReading::Usual } else { OutcomeReading::Other };
                if fate == Fate::LeftOut || reading == misreading {
                    continue;
                }
                if fate != Fate::Judged {
                    // In a pool, neither side's win is a breach.
                    merger.withdraw_verdicts(fate != Fate::Unjudged && !layout.is_pairwise());
                }
                mergers.push(merger);
            }
        }
        if !survey.is_idle() {
            mergers.iter_mut().for_each(|merger| survey.add_merger(merger));
            if let Some(column) = survey.lost_column() {
                // This has the input read again, with every value kept.
                options.format.single_pass.iter().for_each(SinglePass::mark_tried);
                return Err(ReadError::TooManyLevels { column, limit: limits::LEVELS }.into());
            }
            let choice = survey.choose(&mut layout, options.read.merges_tries());
            mergers.par_iter_mut().for_each(|merger| merger.regroup(&choice.sources));
            usefulness.iter_mut().for_each(|part| part.regroup(&choice.sources, &layout));
            account.notes.extend(choice.note);
        }
        // The values that happen to lie from 0 to 1 would be no fair sample of the column.
        if let Some(column) = usefulness.iter().find_map(|part| part.unreadable.clone()) {
            account.note(ReadNote::UsefulnessUnreadable { column });
            usefulness.clear();
        }
        let (mut cells, usefulness) = rayon::join(
            || Merger::finish(mergers, layout),
            || UsefulnessMerger::finish(usefulness),
        );
        cells.usefulness = usefulness;
        account.notes.extend(listed_twice(&cells, self.winners_column));
        Ok(cells)
    }
}
