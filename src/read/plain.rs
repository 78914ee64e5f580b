//! Tables whose rows say who won, to cells. Each thread merges the rows that it sees.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::columns::Columns;
use super::errored::{ErrorReport, Fate};
use super::game_sink::{CellReader, GameSink, Mergers, OutcomeReading};
use super::outcome::doubts::{CountsSeen, NamedSpec, WinsSeen, listed_twice, winners_column};
use super::outcome::labels::{LabelConvention, LabelEvidence};
use super::outcome::rates::RateScale;
use super::outcome::reader::OutcomeReader;
use super::outcome::spec::{GameForm, OutcomeForm, Spec, WinTest};
use super::reviews::marker::GameMarker;
use super::roles::Roles;
use super::source::Source;
use super::tasks::{IdWatch, TaskSurvey};
use super::usefulness::{UsefulnessColumns, UsefulnessMerger};
use crate::data::{Cells, KnownGames, Layout, Merger};
use crate::formats::account::Account;
use crate::formats::options::SinglePass;
use crate::limits;
use crate::message::topics::reading::{ReadError, ReadNote};
use crate::message::{Note, Result};

/// Each thread holds its own copy of the cells, so more than this would cost memory for nothing.
const MOST_THREADS: usize = 8;

#[derive(Default)]
pub struct PlainGames {
    threads: Vec<Mergers>,
    evidence: Vec<LabelEvidence>,
    scales: Vec<RateScale>,
    /// The wins of the tables that name them alike.
    seen: Vec<(NamedSpec, WinsSeen, CountsSeen)>,
    /// The user's tests, with all that they have met.
    pub conditions: Vec<WinTest>,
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
        // The length of a run that stopped at its first breach is part of its result.
        let length = spec.games_column().filter(|_| options.read.stopped.is_some());
        source.keep_unjudged(&[spec.results(), Vec::from_iter(length)].concat());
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
            ids.resize(width, IdWatch { may_forget: true, ..IdWatch::default() });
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
        let reports_results = !source.errored.is_idle() || !source.unused.is_idle();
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
