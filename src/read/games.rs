//! Tables to merged games.

use std::path::PathBuf;
use std::sync::Arc;

use super::columns::Columns;
use super::confounders::{ConfounderReport, Confounders};
use super::errored::{ErrorReport, Errored};
use super::input::Input;
use super::losses::Losses;
use super::online::bridge::Bridge;
use super::options::ReadOptions;
use super::outcome::find::{find, none_found, usual_names};
use super::outcome::spec::Spec;
use super::picks::Picks;
use super::plain::PlainGames;
use super::reviews::list::GameList;
use super::reviews::marker::GameMarker;
use super::reviews::report::MarkingReport;
use super::roles::{Roles, crossing_note};
use super::runs::collect::Runs;
use super::runs::trajectories;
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
use crate::message::words::{folded, percent};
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
        let options = options.fresh();
        let mut reader = GamesReader::new(&options)?;
        let notes = self.read(&options, &[], |source| reader.add(source))?;
        reader.finish(notes)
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

fn check_budgets(options: &ReadOptions) -> Result<()> {
    for &budget in &options.budgets {
        let in_range = budget > 0.0 && budget <= 1.0;
        require(in_range, "--audit-budget", percent(budget), "above 0% and at most 100%")?;
    }
    if options.no_audit && options.has_budget() {
        return Err(AuditError::BudgetWithNoAudit.into());
    }
    Ok(())
}

/// Refuses the options under which a game is not one verdict of the judge's.
fn check_reviews(options: &ReadOptions) -> Result<()> {
    if options.has_reviews() && options.has_budget() {
        return Err(ReviewError::ReviewsOfAudits.into());
    }
    if options.has_reviews() && options.merges_tries() {
        return Err(ReviewError::ReviewsOfTries.into());
    }
    Ok(())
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
            Some(column) if usual_names().any(|name| folded(name) == folded(column)) => {
                ReviewError::ReviewedIsJudge { column: column.clone() }.into()
            }
            _ => none_found(header),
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

/// What has been read, in the terms that the first table set.
#[derive(Default)]
struct Collection {
    first_table: String,
    layout: Layout,
    /// `None` until a table has shown how it says who won.
    gathered: Option<GamesOrRuns>,
    errors: ErrorReport,
    unused: UnusedReport,
    tasks: TaskColumns,
    confounders: ConfounderReport,
    marking: MarkingReport,
}

impl Collection {
    fn add(&mut self, mut source: Source, options: &Columns, mut roles: Roles) -> Result<Account> {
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
        let used = [roles.wanted(), spec.as_ref().map(Spec::columns).unwrap_or_default()].concat();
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
        let results = spec.as_ref().map(Spec::columns).unwrap_or_default();
        let header = &source.header;
        source.errored = Errored::new(header, options, &results, has_counts, &self.errors);
        // Every column of the logs is named by a preset or a flag.
        if source.logs.is_none() {
            source.unused = Unused::new(header, options, &roles, &self.unused)?;
        }
        source.confounders = Confounders::new(&source.header, &roles, &used, &self.confounders);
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
}

/// Gathers the games of several tables that have the same terms.
struct GamesReader<'a> {
    options: &'a Columns,
    collection: Option<Collection>,
    bridge: Bridge,
    errors: ErrorReport,
    marking: MarkingReport,
    origins: Arc<[OriginName]>,
    account: Account,
    /// How many there have been.
    tables: usize,
}

impl<'a> GamesReader<'a> {
    fn new(options: &'a Columns) -> Result<Self> {
        check_budgets(&options.read)?;
        check_reviews(&options.read)?;
        // An earlier pass may have listed some games.
        if let Some(request) = &options.read.listing {
            *request.list.lock() = GameList::default();
        }
        tries::check(&options.read)?;
        Ok(Self {
            options,
            collection: None,
            bridge: Bridge::default(),
            errors: ErrorReport::default(),
            marking: MarkingReport::default(),
            origins: Arc::default(),
            account: Account::default(),
            tables: 0,
        })
    }

    fn add(&mut self, source: Source) -> Result<()> {
        self.origins = Arc::clone(&source.origins.names);
        match self.bridge.offer(source, self.options)? {
            Some(declined) => self.add_table(declined, self.options),
            None => Ok(()),
        }
    }

    fn add_table(&mut self, mut source: Source, options: &Columns) -> Result<()> {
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
        let collection = self.collection.get_or_insert_with(|| Collection {
            first_table: source.header.name.clone(),
            layout: roles.layout.clone(),
            errors: self.errors.clone(),
            marking: self.marking.clone(),
            ..Collection::default()
        });
        let constants = std::mem::take(&mut source.constants);
        let mut account = collection.add(source, options, roles)?;
        if account.rows.used == 0 && account.rows.dropped.is_empty() {
            for (column, value) in constants.into_iter().filter(|(_, value)| !value.is_empty()) {
                account.rows.lose(column, value, SkipReason::EmptyFile);
            }
        }
        self.account.add(account);
        Ok(())
    }

    fn cells(&mut self) -> Result<Cells> {
        if let Some((source, options)) = std::mem::take(&mut self.bridge).finish(self.options)? {
            self.add_table(source, &options)?;
        }
        let Collection { layout, gathered, errors, unused, tasks, confounders, .. } =
            self.collection.take().ok_or(ReadError::NoInputGiven)?;
        let gathered = gathered.ok_or(ReadError::NoInputGiven)?;
        self.account.notes.extend(errors.questions(layout.is_pairwise()));
        self.account.notes.extend(unused.questions(&layout));
        self.account.notes.extend(confounders.notes(&layout));
        let survey = TaskSurvey::new(&tasks);
        match gathered {
            GamesOrRuns::Plain(games) => {
                let question = self.marking.question(&games.conditions, &self.options.read);
                self.account.notes.extend(question);
                games.finish(layout, &errors, survey, self.options, &mut self.account)
            }
            GamesOrRuns::Runs(runs) => trajectories::cells(
                *runs,
                layout,
                &errors,
                survey,
                &self.options.read,
                &mut self.account,
            ),
        }
    }

    fn finish(mut self, mut notes: Vec<Note>) -> Result<Games> {
        let mut cells = self.cells()?;
        if cells.has_no_games() {
            notes.retain(|note| matches!(note.message(), Message::ShapeNote(_)));
            self.options.accept_among(&mut notes)?;
            questions::ask(&notes, UseOfGames::Counts)?;
            return Err(notes.into_iter().fold(self.account.nothing("games"), Error::hint));
        }
        let twins = cells.check_levels()?;
        self.account.notes.extend(self.marking.finish(&mut cells, self.options)?);
        for (origin, name) in cells.origins.iter_mut().zip(self.origins.iter()) {
            origin.name = name.clone();
        }
        self.account.notes.extend(tries::question(&cells, &self.options.read));
        losses::blame_filters(&mut self.account.rows, &self.options.shape);
        self.account.notes.extend(losses::warnings(&cells, &self.account.rows));
        losses::add_absent(&mut self.account.rows, &cells, &self.options.shape);

        notes.extend(self.account.all_notes());
        notes.extend(twins);
        notes.extend(
            self.options.read.cluster.as_ref().and_then(|given| crossing_note(&cells, given)),
        );
        self.options.accept_among(&mut notes)?;
        cells.drops_unjudged = self.options.read.drop_unjudged;
        // It is a standing assumption, which a run with no errors does not make idle.
        self.options.read.ledger.mark("--drop-unjudged");
        notes.extend(cells.unjudged_note(self.errors.marking()));
        notes.extend(self.options.unused());
        let rows = self.account.rows;
        let mut cells = Cells { notes, rows, ..cells };
        cells.join_categories()?;
        tries::merge(&mut cells, &self.options.read)?;
        Ok(Games::new(cells))
    }
}
