//! Tables to merged games.

use std::path::PathBuf;
use std::sync::Arc;

use super::columns::Columns;
use super::errored::{ErrorReport, Errored};
use super::input::Input;
use super::losses::Losses;
use super::online::bridge::Bridge;
use super::options::ReadOptions;
use super::outcome::find::{find, is_usual_name};
use super::outcome::spec::Spec;
use super::picks::Picks;
use super::plain::PlainGames;
use super::reviews::list::GameList;
use super::reviews::marker::GameMarker;
use super::reviews::report::MarkingReport;
use super::roles::{Roles, crossing_note};
use super::runs::collect::Runs;
use super::source::Source;
use super::tasks::{TaskColumns, TaskSurvey};
use super::unused::{Unused, UnusedReport};
use super::{arrays, guess, losses, tries};
use crate::data::{Cells, Games, Layout, OriginName};
use crate::formats::account::Account;
use crate::formats::options::SinglePass;
use crate::message::questions::{self, UseOfGames};
use crate::message::topics::audits::AuditError;
use crate::message::topics::outcomes::OutcomeError;
use crate::message::topics::reading::ReadError;
use crate::message::topics::reviews::ReviewError;
use crate::message::topics::rows::SkipReason;
use crate::message::unknown_roles::{NeededPart, UnknownRoles};
use crate::message::words::percent;
use crate::message::{Error, Flag, Message, Note, Result, require};
use crate::shape::header::Header;

impl Input {
    /// The games, unless the input raises questions that concern this use of them.
    pub fn games(self, options: &Columns, wanted_for: UseOfGames) -> Result<Games> {
        questions::check_codes(&options.read.accepted)?;
        let games = self.games_and_questions(options)?;
        questions::ask(&games.cells.notes, wanted_for)?;
        Ok(games)
    }

    pub fn games_and_questions(self, options: &Columns) -> Result<Games> {
        let options = &options.clone().with_sheets(None)?;
        let can_be_read_again =
            |path: &PathBuf| path.as_os_str() != "-" && (path.is_file() || path.is_dir());
        if let Self::Paths(paths) = &self
            && paths.iter().all(can_be_read_again)
        {
            let single_pass = SinglePass::default();
            let mut first_try = options.clone();
            first_try.format.single_pass = Some(single_pass.clone());
            let games = Self::Paths(paths.clone()).read_games(&first_try);
            if games.is_ok() || !single_pass.was_tried() {
                return games;
            }
        }
        self.read_games(options)
    }

    fn read_games(self, options: &Columns) -> Result<Games> {
        let options = &options.fresh();
        check_options(&options.read)?;
        // An earlier pass may have listed some games.
        if let Some(request) = &options.read.listing {
            *request.list.lock() = GameList::default();
        }
        let mut reader = GamesReader::default();
        let mut bridge = Bridge::default();
        let notes = self.read(options, &[], |source| {
            reader.origins = Arc::clone(&source.origins.names);
            bridge.offer(source, options)?.map_or(Ok(()), |declined| reader.add(declined, options))
        })?;
        if let Some((source, remaining)) = bridge.finish(options)? {
            reader.add(source, &remaining)?;
        }
        reader.finish(notes, options)
    }
}

impl Games {
    /// Asks the games' open questions together with those of the request's other tables.
    pub(crate) fn ask_with(
        &mut self,
        others: &mut [Note],
        options: &Columns,
        wanted_for: UseOfGames,
    ) -> Result<()> {
        if questions::accept(others, &options.read.accepted) {
            let unused = Note::unused_option(Flag::Named("accept"));
            Arc::make_mut(&mut self.cells).notes.retain(|note| *note != unused);
        }
        questions::ask(&[&self.cells.notes[..], others].concat(), wanted_for)
    }
}

/// Refuses options that are out of range or contradict each other.
fn check_options(options: &ReadOptions) -> Result<()> {
    for &budget in &options.budgets {
        let in_range = budget > 0.0 && budget <= 1.0;
        require(in_range, "--audit-budget", percent(budget), "above 0% and at most 100%")?;
    }
    if options.no_audit && options.has_budget() {
        return Err(AuditError::BudgetWithNoAudit.into());
    }
    // A review is of one verdict of the judge's.
    if options.has_reviews() && options.has_budget() {
        return Err(ReviewError::ReviewsOfAudits.into());
    }
    if options.has_reviews() && options.merges_tries() {
        return Err(ReviewError::ReviewsOfTries.into());
    }
    tries::check(options)
}

fn refuse_online_flags(header: &Header, options: &ReadOptions) -> Result<()> {
    for (flag, value) in [("run", &options.run), ("verdict", &options.verdict)] {
        if value.is_some() {
            return Err(ReadError::NotAnOnlineFile { flag, table: header.name.clone() }.into());
        }
    }
    Ok(())
}

/// The columns that say who won, or `None` for a table of scored runs.
fn outcome_spec(header: &Header, options: &ReadOptions, roles: &Roles) -> Result<Option<Spec>> {
    if options.no_audit || options.has_budget() {
        return Ok(None);
    }
    let spec = find(header, options, roles)?;
    if spec.is_none() && !header.has_all(&["side_task_success"])? {
        return Err(match roles.reviewed.map(|column| &header.columns[column]) {
            Some(column) if is_usual_name(column) => {
                ReviewError::ReviewedIsJudge { column: column.clone() }.into()
            }
            _ => UnknownRoles::new(&header.name, NeededPart::Outcome).into(),
        });
    }
    Ok(spec)
}

/// The names of the columns that hold a verdict, and not a number of games.
fn outcome_names(header: &Header, spec: Option<&Spec>) -> Vec<String> {
    let Some(spec) = spec else {
        return ["side_task_success", "main_task_success", "suspicion"].map(String::from).into();
    };
    spec.results().into_iter().map(|column| header.columns[column].clone()).collect()
}

enum GamesOrRuns {
    Plain(PlainGames),
    Runs(Box<Runs>),
}

/// Gathers the games of several tables, in the terms that the first one set.
#[derive(Default)]
struct GamesReader {
    /// How many there have been.
    tables: usize,
    first_table: String,
    layout: Layout,
    gathered: Option<GamesOrRuns>,
    errors: ErrorReport,
    unused: UnusedReport,
    tasks: TaskColumns,
    marking: MarkingReport,
    origins: Arc<[OriginName]>,
    account: Account,
}

impl GamesReader {
    fn add(&mut self, mut source: Source, options: &Columns) -> Result<()> {
        refuse_online_flags(&source.header, &options.read)?;
        if options.read.has_several_budgets() {
            source.add_constant("game_rules", "");
        }
        self.tables += 1;
        tries::name_rows(&mut source, &options.read, self.tables);
        let roles = match Roles::new(&source.header, &options.read, &source.preset_tasks) {
            Ok(roles) => roles,
            Err(error) => return Err(guess::explained(error, source, options)),
        };
        if self.tables == 1 {
            self.first_table.clone_from(&source.header.name);
            self.layout.clone_from(&roles.layout);
        }
        let constants = std::mem::take(&mut source.constants);
        let mut account = self.scan(source, options, roles)?;
        if account.rows.used == 0 && account.rows.dropped.is_empty() {
            for (column, value) in constants.into_iter().filter(|(_, value)| !value.is_empty()) {
                account.rows.lose(column, value, SkipReason::EmptyFile);
            }
        }
        self.account.add(account);
        Ok(())
    }

    fn scan(&mut self, mut source: Source, options: &Columns, mut roles: Roles) -> Result<Account> {
        let (first, second) = (self.first_table.clone(), source.header.name.clone());
        if self.layout.cluster != roles.layout.cluster && self.layout.terms == roles.layout.terms {
            return Err(ReadError::TasksDiffer { first, second }.into());
        }
        if self.layout != roles.layout {
            let (its, own) = (self.layout.columns.clone(), roles.layout.columns.clone());
            return Err(ReadError::TermsDiffer { first, its, second, own }.into());
        }
        let copies = options.read.fields.iter().filter(|field| source.is_result(&field.path));
        let copies: Vec<String> = copies.map(|field| field.name.clone()).collect();
        source.result_fields.extend(copies);
        let spec = match outcome_spec(&source.header_without_results(), &options.read, &roles) {
            Ok(spec) => spec,
            Err(error) => return Err(guess::explained(error, source, options)),
        };
        let results = spec.as_ref().map(Spec::columns).unwrap_or_default();
        let used = [roles.wanted(), results.clone()].concat();
        let paths = options.read.fields.iter().map(|field| &field.path);
        let columns = used.iter().map(|&column| &source.header.columns[column]);
        let named: Vec<&String> = columns.chain(paths).collect();
        let lone_elements = arrays::lone_elements(&source.header, &named);
        source.usage.set_terms(&roles.layout.columns, options);
        let mut verdicts = outcome_names(&source.header, spec.as_ref());
        verdicts.extend(roles.reviewed.map(|column| source.header.columns[column].clone()));
        source.usage.set_outcomes(&verdicts, options);
        source.losses = Losses::new(&source.header, options, &roles, &source.attacker_parts);
        let has_counts = spec.as_ref().is_some_and(Spec::has_counts);
        source.picks = Picks::new(&source.header, &options.read, &used, has_counts)?;
        let header = &source.header;
        source.errored = Errored::new(header, options, &results, has_counts, &self.errors);
        let of_logs = source.logs.is_some();
        source.unused = Unused::new(header, of_logs, options, &roles, &used, &self.unused)?;
        self.tasks.watch(&mut source, &mut roles, options, &used);
        let marker = GameMarker::new(&mut source, options, &roles, spec.as_ref(), &self.marking)?;
        let gathered = self.gathered.get_or_insert_with(|| match spec {
            Some(_) => GamesOrRuns::Plain(PlainGames::default()),
            None => GamesOrRuns::Runs(Box::default()),
        });
        let mut account = match (gathered, spec) {
            (GamesOrRuns::Plain(games), Some(spec)) => {
                games.add(source, options, &roles, spec, marker)
            }
            (GamesOrRuns::Runs(runs), None) => runs.add(source, options, &roles, marker),
            _ => Err(OutcomeError::OutcomesDiffer { first, second }.into()),
        }?;
        if account.rows.used > 0 {
            account.notes.extend(lone_elements);
        }
        Ok(account)
    }

    fn finish(self, mut notes: Vec<Note>, options: &Columns) -> Result<Games> {
        let Self { layout, gathered, errors, unused, tasks, marking, origins, mut account, .. } =
            self;
        account.notes.extend(errors.questions(layout.is_pairwise()));
        account.notes.extend(unused.questions(&layout));
        let survey = TaskSurvey::new(&tasks);
        let mut cells = match gathered.ok_or(ReadError::NoInputGiven)? {
            GamesOrRuns::Plain(games) => {
                account.notes.extend(marking.question(&games.conditions, &options.read));
                games.finish(layout, &errors, survey, options, &mut account)?
            }
            GamesOrRuns::Runs(runs) => {
                runs.finish(layout, &errors, survey, &options.read, &mut account)?
            }
        };
        if cells.has_no_games() {
            notes.retain(|note| matches!(note.message(), Message::ShapeNote(_)));
            options.accept_among(&mut notes)?;
            questions::ask(&notes, UseOfGames::Counts)?;
            return Err(notes.into_iter().fold(account.nothing("games"), Error::hint));
        }
        let twins = cells.check_levels()?;
        account.notes.extend(marking.finish(&mut cells, options)?);
        for (origin, name) in cells.origins.iter_mut().zip(origins.iter()) {
            origin.name = name.clone();
        }
        account.notes.extend(tries::question(&cells, &options.read));
        losses::blame_filters(&mut account.rows, &options.shape);
        account.notes.extend(losses::warnings(&cells, &account.rows));
        losses::add_absent(&mut account.rows, &cells, &options.shape);

        notes.extend(account.all_notes());
        notes.extend(twins);
        notes.extend(options.read.cluster.as_ref().and_then(|given| crossing_note(&cells, given)));
        options.accept_among(&mut notes)?;
        cells.drops_unjudged = options.read.drop_unjudged;
        // It is a standing assumption, which a run with no errors does not make idle.
        options.read.ledger.mark("--drop-unjudged");
        notes.extend(cells.unjudged_note(errors.marking()));
        notes.extend(options.unused());
        let rows = account.rows;
        let mut cells = Cells { notes, rows, ..cells };
        cells.join_categories()?;
        tries::merge(&mut cells, &options.read)?;
        Ok(Games::new(cells))
    }
}
