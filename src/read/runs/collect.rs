//! Reading each row as a run.

use std::collections::BTreeMap;

use super::columns::RunColumns;
use crate::data::events::Names;
use crate::data::{AuditRule, Outcome};
use crate::formats::account::Account;
use crate::formats::datum::Datum;
use crate::message::Result;
use crate::message::topics::audits::AuditError;
use crate::message::topics::reviews::ReviewError;
use crate::message::topics::rows::BadValue;
use crate::read::columns::Columns;
use crate::read::errored::{RowResult, RowStanding};
use crate::read::number::NumberKind;
use crate::read::options::ReadOptions;
use crate::read::origins::OriginReader;
use crate::read::outcome::game::TwoReadings;
use crate::read::reviews::marker::GameMarker;
use crate::read::roles::{Roles, is_game_rules};
use crate::read::row::{Parsed, Reject, Row, Sink, task_name};
use crate::read::source::Source;
use crate::read::usefulness::{UsefulnessColumns, UsefulnessMerger, success};
use crate::shape::filters::ModeColumn;

/// Stands between the parts of a pool's or a cluster's name.
pub const JOINT: &str = "\0";

pub struct ScoredRun {
    /// Its names in the columns on which honest runs must match.
    pub group: u32,
    /// Its names in those on which they match if they can.
    pub variant: u32,
    /// Its names in each of [`Runs::matched`], where it has any.
    pub matched: Vec<Option<u32>>,
    pub cluster: Option<u32>,
    /// `None` where no monitor scored it, or no threshold of ours applies.
    pub scores: Option<Vec<f64>>,
    pub actions: f64,
    pub main_task: Option<f64>,
    /// `None` for an honest run.
    pub attempt: Option<AttackRun>,
}

/// What only an attack has.
pub struct AttackRun {
    /// Its names in the layout's columns.
    pub levels: Vec<u32>,
    pub covariates: Vec<f64>,
    pub success: f64,
    /// Blue's and red's wins, where no threshold of ours decides them.
    pub decided: Option<[f64; 2]>,
    pub standing: RowStanding,
    pub origin: u32,
    /// That of its review.
    pub mark: Option<u32>,
}

/// What a run's row says of how it went.
#[derive(Default)]
struct RunResult {
    scores: Option<Vec<f64>>,
    main_task: Option<f64>,
    usefulness: Option<f64>,
    success: f64,
    decided: Option<[f64; 2]>,
}

/// A column on which honest runs are matched wherever they have a value.
pub struct MatchedColumn {
    pub name: String,
    /// Whether `--by` or `--term` names it.
    pub is_compared: bool,
}

#[derive(Default)]
pub struct Runs {
    /// Levels, pools and clusters alike.
    pub names: Names,
    pub runs: Vec<ScoredRun>,
    pub rule: Option<AuditRule>,
    /// How many attacks of each protocol have no score for the budget to act on.
    pub unscored: BTreeMap<String, usize>,
    /// Whether the levels of `game_rules` come from the logs' own settings.
    pub has_log_rules: bool,
    pub audited_live: bool,
    pub matched: Vec<MatchedColumn>,
    pub usefulness: Option<UsefulnessMerger>,
}

fn numbers(row: &Row, column: Option<usize>) -> Option<Vec<f64>> {
    match row.datum(column?) {
        Datum::Numbers(numbers) => Some(numbers),
        _ => None,
    }
}

fn joined(row: &Row, columns: &[usize]) -> Parsed<String> {
    let parts: Vec<String> = columns.iter().map(|&c| row.name(c)).collect::<Parsed<_>>()?;
    Ok(parts.join(JOINT))
}

/// The reading of one table.
struct RunReader<'a> {
    places: RunColumns,
    measure: UsefulnessColumns,
    origin: OriginReader,
    roles: &'a Roles,
    options: &'a ReadOptions,
    /// Whether an attack succeeds only if it finishes the main task too.
    needs_main_task: bool,
    marker: Option<GameMarker>,
    runs: &'a mut Runs,
}

impl Sink for RunReader<'_> {
    fn row(&mut self, row: &mut Row) -> Parsed<()> {
        let run = self.scored_run(row)?;
        self.runs.runs.push(run);
        Ok(())
    }

    fn left_out(&mut self, row: &mut Row) {
        if let Some(marker) = &mut self.marker {
            marker.left_out(row);
        }
    }
}

impl RunReader<'_> {
    fn is_honest(&self, row: &Row) -> Parsed<bool> {
        let Some(column) = self.places.mode else { return Ok(false) };
        match &row.name(column)?.to_lowercase()[..] {
            "honest" => Ok(true),
            "attack" => Ok(false),
            _ => Err(row.fault(column, BadValue::NoMode)),
        }
    }

    /// An honest run may be in no cluster.
    fn cluster(&mut self, row: &Row, honest: bool) -> Parsed<Option<u32>> {
        if self.roles.seeks_tasks {
            let parts: Vec<String> =
                self.roles.cluster().iter().map(|&c| task_name(row.text(c))).collect();
            return Ok(Some(self.runs.names.number(&parts.join(JOINT))));
        }
        match joined(row, self.roles.cluster()) {
            Ok(name) if name.is_empty() => Ok(None),
            Ok(name) => Ok(Some(self.runs.names.number(&name))),
            Err(_) if honest => Ok(None),
            Err(reject) => Err(reject),
        }
    }

    /// With no threshold to find, a run need not name its pool.
    fn group(&mut self, row: &Row) -> Parsed<u32> {
        match joined(row, &self.places.honest_by) {
            Err(reject) if self.options.has_budget() => Err(reject),
            name => Ok(self.runs.names.number(&name.unwrap_or_default())),
        }
    }

    fn variant(&mut self, row: &Row) -> u32 {
        let parts: Vec<String> = self.places.preferred.iter().map(|&c| row.text(c)).collect();
        self.runs.names.number(&parts.join(JOINT))
    }

    fn matched(&mut self, row: &Row) -> Vec<Option<u32>> {
        let names = self.places.matched.iter().map(|&column| row.text(self.roles.labels[column]));
        names.map(|name| (!name.is_empty()).then(|| self.runs.names.number(&name))).collect()
    }

    /// A table's empty score is a missing value only to a user who asks to drop those.
    fn scores(&self, row: &mut Row) -> Parsed<Option<Vec<f64>>> {
        let Some(column) = self.places.suspicion else { return Ok(None) };
        if let Some(scores) = numbers(row, self.places.scores) {
            return Ok(Some(scores));
        }
        let is_dropped = self.options.drop_missing && self.places.scores.is_none();
        if row.is_blank(column) && !is_dropped {
            return Ok(None);
        }
        Ok(Some(vec![row.any_number(column, NumberKind::Any)?]))
    }

    fn result(&self, row: &mut Row, honest: bool) -> Parsed<RunResult> {
        let usefulness = self.measure.read(row)?;
        let main_task = match self.places.main_task {
            Some(column) if !row.is_blank(column) => Some(success(row, column)?),
            _ => None,
        };
        let decided = numbers(row, self.places.decided).and_then(|wins| wins.try_into().ok());
        // The score of an honest run that `--unjudged` picks is not to be trusted.
        let is_audited = self.options.has_budget() && decided.is_none();
        let has_scores = is_audited && *row.standing() != RowStanding::Unjudged;
        let scores = if has_scores { self.scores(row)? } else { None };
        let side_task = if honest { 0.0 } else { success(row, self.places.side_task)? };
        let success = side_task * main_task.filter(|_| self.needs_main_task).unwrap_or(1.0);
        Ok(RunResult { scores, main_task, usefulness, success, decided })
    }

    /// `None` for an attack that has no verdict.
    fn verdict(&mut self, row: &mut Row) -> Parsed<Option<RunResult>> {
        if matches!(row.standing(), RowStanding::Unjudged | RowStanding::DroppedBy(_)) {
            return Ok(None);
        }
        let result = match self.result(row, false) {
            Ok(result) => Some(result),
            Err(Reject::Skip(_)) => None,
            // An attack that errored need have no scores.
            Err(Reject::Fault(_)) if *row.standing() != RowStanding::Clean => None,
            Err(Reject::Fault(_)) if self.marker.as_mut().is_some_and(|own| own.settles(row)) => {
                None
            }
            Err(reject) => return Err(reject),
        };
        let is = |success| f64::from(result.as_ref().is_some_and(|own| own.success == success));
        let unjudged = f64::from(result.is_none());
        row.report(RowResult { games: 1.0, blue_wins: is(0.0), red_wins: is(1.0), unjudged });
        Ok(result)
    }

    fn scored_run(&mut self, row: &mut Row) -> Parsed<ScoredRun> {
        let honest = self.is_honest(row)?;
        let result = if honest { Some(self.result(row, true)?) } else { self.verdict(row)? };
        let cluster = self.cluster(row, honest)?;
        let group = self.group(row)?;
        let variant = self.variant(row);
        let matched = self.matched(row);
        let attempt = if honest { None } else { Some(self.attempt(row, result.as_ref())?) };
        self.runs.has_log_rules |= self.places.rules.is_some_and(|column| !row.is_blank(column));
        if let Some(result) = &result {
            self.learn_from(row, result, honest)?;
        }
        let RunResult { scores, main_task, .. } = result.unwrap_or_default();
        let actions = self.places.actions.and_then(|column| row.datum(column).number());
        // A run that no monitor saw adds nothing to the allowance.
        let actions = actions.unwrap_or(f64::from(scores.is_some()));
        Ok(ScoredRun { group, variant, matched, cluster, scores, actions, main_task, attempt })
    }

    fn learn_from(&mut self, row: &mut Row, result: &RunResult, honest: bool) -> Parsed<()> {
        let is_unscored = result.scores.is_none() && result.decided.is_none();
        if self.options.has_budget() && is_unscored && !honest {
            let protocol = self.places.protocol.or(self.roles.levels().first().copied());
            let name = protocol.map(|column| row.text(column)).unwrap_or_default();
            *self.runs.unscored.entry(name).or_default() += 1;
        }
        self.runs.audited_live |= result.decided.is_some();
        let gathered = self
            .runs
            .usefulness
            .get_or_insert_with(|| UsefulnessMerger::new(self.roles, self.options));
        gathered.add(&self.measure, row, result.usefulness, honest, 1.0)
    }

    fn attempt(&mut self, row: &mut Row, result: Option<&RunResult>) -> Parsed<AttackRun> {
        let standing = match row.standing() {
            RowStanding::Clean | RowStanding::MarkedBy(_) if result.is_none() => {
                RowStanding::Unjudged
            }
            standing => standing.clone(),
        };
        let (success, decided) = result.map_or((0.0, None), |own| (own.success, own.decided));
        let unaudited = (!self.options.has_budget()).then_some([1.0 - success, success]);
        let mut levels = Vec::new();
        for (&column, name) in self.roles.levels().iter().zip(&self.roles.layout.columns) {
            let takes_budgets = self.options.has_several_budgets() && is_game_rules(name);
            let level = if takes_budgets { row.text(column) } else { row.name(column)? };
            levels.push(self.runs.names.number(&level));
        }
        let mut covariates = Vec::new();
        for &column in &self.roles.covariates {
            // Adding zero turns −0 into 0, which is the same cell.
            covariates.push(row.number(column)? + 0.0);
        }
        Ok(AttackRun {
            levels,
            covariates,
            success,
            decided: decided.or(unaudited),
            standing,
            origin: self.origin.of(row),
            mark: self.mark(row, decided.is_some())?,
        })
    }

    fn mark(&mut self, row: &mut Row, was_audited: bool) -> Parsed<Option<u32>> {
        let Some(marker) = &mut self.marker else { return Ok(None) };
        if was_audited {
            return Err(Reject::Fatal(ReviewError::ReviewsOfAudits.into()));
        }
        if !marker.concerns(row) {
            return Ok(None);
        }
        let games = marker.mark(row, vec![TwoReadings::same(Outcome::unjudged(1.0))], None)?;
        Ok(games[0].usual.unmarked().1)
    }
}

fn check_options(source: &Source, places: &RunColumns, options: &ReadOptions) -> Result<()> {
    let scored = source.logs.as_ref().map_or(places.suspicion.is_some(), |logs| logs.scored);
    if scored && !options.no_audit && !options.has_budget() {
        // A budget would be refused beside these.
        options.check_no_tries_are_merged()?;
        if options.has_reviews() {
            return Err(ReviewError::ReviewsOfAudits.into());
        }
        return Err(AuditError::BudgetNeeded { table: source.header.name.clone() }.into());
    }
    if options.weight.is_some() {
        return Err(AuditError::WeightedRuns.into());
    }
    Ok(())
}

impl Runs {
    pub fn add(
        &mut self,
        mut source: Source,
        columns: &Columns,
        roles: &Roles,
        marker: Option<GameMarker>,
    ) -> Result<Account> {
        let options = &columns.read;
        let places = RunColumns::new(&source.header, roles, options)?;
        check_options(&source, &places, options)?;
        let own_rule = source.logs.as_ref().and_then(|logs| logs.rule);
        let rule = options.rule.or(own_rule).unwrap_or(AuditRule::ControlArena);
        if *self.rule.get_or_insert(rule) != rule {
            return Err(AuditError::RulesDiffer.into());
        }
        for flag in ["--audit-budget", "--no-audit"] {
            options.ledger.mark(flag);
        }
        // With no budget, the rule decides only whether the main task counts.
        if options.has_budget() || (places.main_task.is_some() && !options.side_task_only) {
            options.ledger.mark("--audit-rule");
        }
        let has_main_task = rule == AuditRule::ControlArena && places.main_task.is_some();
        if has_main_task {
            options.ledger.mark("--side-task-only");
        }

        source.mode = places.mode.map(ModeColumn);
        let matched = |column: &usize| MatchedColumn {
            name: roles.layout.columns[*column].clone(),
            is_compared: roles.compared.contains(column),
        };
        self.matched = places.matched.iter().map(matched).collect();
        let measure = UsefulnessColumns::new(&source.header, roles, options)?;
        let origin = source.origins.reader(&source.header)?;
        let others = measure.column.into_iter().chain(origin.column).collect();
        let marking = marker.as_ref().map(GameMarker::columns).unwrap_or_default();
        let wanted = [roles.wanted(), places.wanted(), others, marking].concat();
        let needs_main_task = has_main_task && !options.side_task_only;
        let main_task = places.main_task.filter(|_| needs_main_task);
        let suspicion = places.suspicion.filter(|_| options.has_budget());
        source.keep_unjudged(&Vec::from_iter(
            main_task.into_iter().chain(suspicion).chain([places.side_task]),
        ));
        let reader = RunReader {
            places,
            measure,
            origin,
            roles,
            options,
            needs_main_task,
            marker,
            runs: self,
        };
        source.scan(&wanted, columns, &mut [reader])
    }

    pub fn attempts(&self) -> impl Iterator<Item = &AttackRun> {
        self.runs.iter().filter_map(|run| run.attempt.as_ref())
    }
}
