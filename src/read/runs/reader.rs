//! Reading each row as a run.

use hashbrown::HashMap;

use super::collect::{
    AttackRun, JOINT, MatchedColumn, NO_CLUSTER, NO_MARK, RunKind, Runs, ScoredRun,
};
use super::columns::RunColumns;
use crate::data::{AuditRule, Outcome, Scores, Spellings};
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
use crate::shape::latest::pack;

/// What a run's row says of how it went.
struct RunResult {
    scores: Option<Scores>,
    main_task: Option<f64>,
    usefulness: Option<f64>,
    success: f64,
    decided: Option<[f64; 2]>,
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

const MOST_KNOWN_KINDS: usize = 1 << 16;

/// What settles the kind of a row's run.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct KindKey {
    spelling: Vec<u8>,
    standing: RowStanding,
    is_judged: bool,
    is_scored: bool,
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
    /// Every column that a [`RunKind`] is read from.
    kind_columns: Vec<usize>,
    /// That of the row in hand.
    key: KindKey,
    /// What earlier rows were found to mean.
    kinds: HashMap<KindKey, usize>,
    clusters: Spellings<u32>,
    honest_modes: Spellings<bool>,
}

impl Sink for RunReader<'_> {
    fn row(&mut self, row: &mut Row) -> Parsed<()> {
        let honest = self.is_honest(row)?;
        let result = if honest { Some(self.result(row, true)?) } else { self.verdict(row)? };
        let cluster = self.cluster(row, honest)?;
        let kind = self.kind(row, result.as_ref(), honest)?;
        let was_audited = result.as_ref().is_some_and(|own| own.decided.is_some());
        let mark = if honest { NO_MARK } else { self.mark(row, was_audited)? };
        self.runs.has_log_rules |= self.places.rules.is_some_and(|column| !row.is_blank(column));
        if let Some(result) = &result {
            self.learn_from(row, result, honest)?;
        }
        let scores = result.and_then(|own| own.scores).unwrap_or_default();
        self.runs.kinds[kind].runs.push(ScoredRun { cluster, scores, mark });
        Ok(())
    }

    fn left_out(&mut self, row: &mut Row) {
        if let Some(marker) = &mut self.marker {
            marker.left_out(row);
        }
    }
}

impl RunReader<'_> {
    fn is_honest(&mut self, row: &Row) -> Parsed<bool> {
        let Some(column) = self.places.mode else { return Ok(false) };
        if let Some(known) = self.honest_modes.get(row.key(column)) {
            return Ok(known);
        }
        let is_honest = match &row.name(column)?.to_lowercase()[..] {
            "honest" => true,
            "attack" => false,
            _ => return Err(row.fault(column, BadValue::NoMode)),
        };
        self.honest_modes.remember(row.key(column), is_honest);
        Ok(is_honest)
    }

    /// An honest run may be in no cluster.
    fn cluster(&mut self, row: &Row, honest: bool) -> Parsed<u32> {
        let columns = self.roles.cluster();
        pack(&mut self.key.spelling, columns.iter().map(|&column| row.key(column)));
        if let Some(known) = self.clusters.get(&self.key.spelling) {
            return Ok(known);
        }
        let cluster = if self.roles.seeks_tasks {
            let parts: Vec<String> = columns.iter().map(|&c| task_name(row.text(c))).collect();
            self.runs.names.number(&parts.join(JOINT))
        } else {
            match joined(row, columns) {
                Ok(name) if name.is_empty() => NO_CLUSTER,
                Ok(name) => self.runs.names.number(&name),
                Err(_) if honest => return Ok(NO_CLUSTER),
                Err(reject) => return Err(reject),
            }
        };
        self.clusters.remember(&self.key.spelling, cluster);
        Ok(cluster)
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
    fn scores(&self, row: &mut Row) -> Parsed<Option<Scores>> {
        let Some(column) = self.places.suspicion else { return Ok(None) };
        if let Some(scores) = numbers(row, self.places.scores) {
            return Ok(Some(scores.into()));
        }
        let is_dropped = self.options.drop_missing && self.places.scores.is_none();
        if row.is_blank(column) && !is_dropped {
            return Ok(None);
        }
        Ok(Some(Scores::One(row.any_number(column, NumberKind::Any)?)))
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

    /// The place of the run's kind in [`Runs::kinds`].
    fn kind(&mut self, row: &mut Row, result: Option<&RunResult>, honest: bool) -> Parsed<usize> {
        let is_scored = result.is_some_and(|own| own.scores.is_some());
        pack(&mut self.key.spelling, self.kind_columns.iter().map(|&column| row.key(column)));
        self.key.standing.clone_from(row.standing());
        self.key.is_judged = result.is_some();
        self.key.is_scored = is_scored;
        if let Some(&known) = self.kinds.get(&self.key) {
            return Ok(known);
        }
        let actions = self.places.actions.and_then(|column| row.datum(column).number());
        let kind = RunKind {
            group: self.group(row)?,
            variant: self.variant(row),
            matched: self.matched(row),
            is_scored,
            // A run that no monitor saw adds nothing to the allowance.
            actions: actions.unwrap_or(f64::from(is_scored)),
            main_task: result.and_then(|own| own.main_task),
            attempt: if honest { None } else { Some(self.attempt(row, result)?) },
            runs: Vec::with_capacity(1),
        };
        let place = self.runs.kinds.len();
        self.runs.kinds.push(kind);
        // Where no two runs are alike, to know every kind again would only take memory.
        if self.kinds.len() < MOST_KNOWN_KINDS {
            self.kinds.insert(self.key.clone(), place);
        }
        Ok(place)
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
        })
    }

    fn mark(&mut self, row: &mut Row, was_audited: bool) -> Parsed<u32> {
        let Some(marker) = &mut self.marker else { return Ok(NO_MARK) };
        if was_audited {
            return Err(Reject::Fatal(ReviewError::ReviewsOfAudits.into()));
        }
        if !marker.concerns(row) {
            return Ok(NO_MARK);
        }
        let games = marker.mark(row, vec![TwoReadings::same(Outcome::unjudged(1.0))], None)?;
        Ok(games[0].usual.unmarked().1.unwrap_or(NO_MARK))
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
        let others = [measure.column, origin.column, places.suspicion, places.scores];
        let others = others.into_iter().flatten().collect();
        let marking = marker.as_ref().map(GameMarker::columns).unwrap_or_default();
        let wanted = [roles.wanted(), places.describing(), others, marking].concat();
        let mut kind_columns = [roles.levels(), &roles.covariates, &places.describing()].concat();
        kind_columns.extend(places.matched.iter().map(|&column| roles.labels[column]));
        kind_columns.extend(origin.column);
        kind_columns.sort_unstable();
        kind_columns.dedup();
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
            kind_columns,
            key: KindKey::default(),
            kinds: HashMap::new(),
            clusters: Spellings::default(),
            honest_modes: Spellings::default(),
        };
        source.scan(&wanted, columns, &mut [reader])
    }
}
