//! The runs in an order that depends on their content alone, the cells in which the attacks fall
//! under each budget, and the games that they make.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::collect::{AttackRun, JOINT, RunKind, Runs, ScoredRun};
use super::pools::{Matching, PoolKey};
use super::tallies::{take_reviews, take_unjudged, tallies, unplayed_levels};
use crate::data::{
    Attack, AttackKind, AuditRule, Cells, Clustering, Honest, Layout, Merger, Origin, Outcome,
    Pool, Trajectories, clean,
};
use crate::formats::account::Account;
use crate::message::topics::audits::{AuditError, AuditNote};
use crate::message::words::percent;
use crate::message::{Note, Result};
use crate::read::errored::{ErrorReport, Fate, RowStanding};
use crate::read::options::ReadOptions;
use crate::read::roles::is_game_rules;
use crate::read::tasks::TaskSurvey;
use crate::read::usefulness::UsefulnessMerger;

#[derive(PartialEq, Eq, Hash)]
struct CellKey {
    levels: Vec<String>,
    covariate_bits: Vec<u64>,
}

impl CellKey {
    fn new(levels: Vec<String>, covariates: &[f64]) -> Self {
        Self { levels, covariate_bits: covariates.iter().map(|number| number.to_bits()).collect() }
    }

    fn add_to(&self, merger: &mut Merger) {
        for (column, name) in self.levels.iter().enumerate() {
            let level = merger.dictionaries[column].number(name.as_bytes(), clean).unwrap_or(0);
            merger.set_level(column, level);
        }
        for (covariate, &bits) in self.covariate_bits.iter().enumerate() {
            merger.set_covariate(covariate, f64::from_bits(bits));
        }
        merger.add(Outcome { share: 0.0, count: 0.0 });
    }
}

/// Cells that hold no games yet.
pub struct AttackCells<'a> {
    pub cells: Cells,
    keys: CellKeys<'a>,
    numbers: HashMap<CellKey, u32>,
}

struct CellKeys<'a> {
    runs: &'a Runs,
    budgets: &'a [f64],
    /// The column whose levels name the budgets, if there are several.
    rules_column: Option<usize>,
}

impl CellKeys<'_> {
    fn of(&self, attempt: &AttackRun) -> impl Iterator<Item = CellKey> {
        (0..self.budgets.len().max(1)).map(|budget| {
            let names = attempt.levels.iter().map(|&level| self.runs.names.name(level));
            let mut levels: Vec<String> = names.map(str::to_owned).collect();
            if let Some(column) = self.rules_column {
                let is_own = self.runs.has_log_rules && !levels[column].is_empty();
                let joint = if is_own { ":" } else { " " };
                let rules = format!("{}{joint}{}", levels[column], percent(self.budgets[budget]));
                levels[column] = rules.trim().to_owned();
            }
            CellKey::new(levels, &attempt.covariates)
        })
    }
}

impl<'a> AttackCells<'a> {
    pub fn new(runs: &'a Runs, layout: Layout, budgets: &'a [f64]) -> Self {
        let rules_column = layout.columns.iter().position(|name| is_game_rules(name));
        let keys =
            CellKeys { runs, budgets, rules_column: rules_column.filter(|_| budgets.len() > 1) };
        let mut merger = Merger::new(&layout, 0);
        for key in runs.attempts().flat_map(|attempt| keys.of(attempt)) {
            key.add_to(&mut merger);
        }
        let cells = Merger::finish(vec![merger], layout);
        let mut numbers = HashMap::new();
        for cell in 0..cells.len() {
            let levels = (0..cells.levels.len()).map(|column| cells.name(cell, column).to_owned());
            numbers.insert(CellKey::new(levels.collect(), cells.covariates(cell)), cell as u32);
        }
        Self { cells, keys, numbers }
    }

    /// An attack's cell under each budget.
    pub fn of(&self, attempt: &AttackRun) -> Vec<u32> {
        self.keys.of(attempt).map(|key| self.numbers[&key]).collect()
    }
}

/// Sorts after every cluster, and is then replaced.
const NO_CLUSTER: u32 = u32::MAX;

fn sorted_budgets(options: &ReadOptions) -> Result<Vec<f64>> {
    let mut budgets = options.budgets.clone();
    budgets.sort_by(f64::total_cmp);
    if budgets.array_windows().any(|&[lower, higher]| percent(lower) == percent(higher)) {
        return Err(AuditError::BudgetTwice.into());
    }
    Ok(budgets)
}

/// The clusters in alphabetical order, so that the order of the rows leaves no trace.
struct ClusterOrder {
    /// The numbers of their names.
    names: Vec<u32>,
    /// For each name that is a cluster's, its place among those.
    places: Vec<u32>,
}

impl ClusterOrder {
    fn new(runs: &Runs) -> Self {
        let mut is_used = vec![false; runs.names.list.len()];
        for name in runs.kinds.iter().flat_map(|kind| &kind.runs).filter_map(|run| run.cluster) {
            is_used[name as usize] = true;
        }
        let mut names: Vec<u32> =
            (0..is_used.len() as u32).filter(|&name| is_used[name as usize]).collect();
        names.sort_unstable_by_key(|&name| runs.names.name(name));
        let mut places = vec![NO_CLUSTER; is_used.len()];
        for (&name, place) in names.iter().zip(0..) {
            places[name as usize] = place;
        }
        Self { names, places }
    }

    fn place(&self, run: &ScoredRun) -> u32 {
        run.cluster.map_or(NO_CLUSTER, |name| self.places[name as usize])
    }
}

/// The attacks of one kind.
struct PlacedAttacks {
    kind: Arc<AttackKind>,
    fate: Fate,
    runs: Vec<ScoredRun>,
}

/// The attacks in order, what becomes of each, and the mark of its review.
type AttackLists = (Vec<Attack>, Vec<Fate>, Vec<Option<u32>>);

fn sorted_attacks(mut placed: Vec<PlacedAttacks>, clusters: &ClusterOrder) -> AttackLists {
    let count = placed.iter().map(|own| own.runs.len()).sum();
    let mut all = (Vec::with_capacity(count), Vec::with_capacity(count), Vec::with_capacity(count));
    placed.sort_by(|a, b| a.kind.cells_and_pool().cmp(&b.kind.cells_and_pool()));
    let mut attacks = Vec::new();
    for alike in placed.chunk_by_mut(|a, b| a.kind.cells_and_pool() == b.kind.cells_and_pool()) {
        for PlacedAttacks { kind, fate, runs } in alike {
            for run in std::mem::take(runs) {
                let cluster = clusters.place(&run);
                let attack = Attack { kind: Arc::clone(kind), cluster, scores: run.scores };
                attacks.push((attack, *fate, run.mark));
            }
        }
        attacks.sort_by(|a, b| a.0.order(&b.0).then_with(|| (a.1, a.2).cmp(&(b.1, b.2))));
        all.extend(attacks.drain(..));
    }
    all
}

/// `members` has the runs of each kind. Also gives the attacks' fates and marks.
fn trajectories(
    runs: &Runs,
    members: Vec<Vec<ScoredRun>>,
    matching: &Matching,
    cells: &AttackCells,
    clusters: &ClusterOrder,
    errors: &ErrorReport,
    budgets: Vec<f64>,
) -> (Trajectories, Vec<Fate>, Vec<Option<u32>>) {
    let mut ordered = BTreeSet::new();
    for kind in &runs.kinds {
        ordered.extend(matching.pools(kind));
    }
    let pool_numbers: BTreeMap<&PoolKey, u32> = ordered.iter().zip(0..).collect();
    let empty_pool = |pool| Pool { label: matching.label(pool), honest: Vec::new() };
    let mut pools: Vec<Pool> = ordered.iter().map(empty_pool).collect();
    let mut placed = Vec::new();
    for (kind, runs) in runs.kinds.iter().zip(members) {
        let own: Vec<u32> = matching.pools(kind).iter().map(|pool| pool_numbers[pool]).collect();
        if let Some(attempt) = &kind.attempt {
            let AttackRun { success, decided, origin, .. } = *attempt;
            let kind =
                AttackKind { cells: cells.of(attempt), pool: own[0], success, decided, origin };
            let fate = errors.fate(&attempt.standing);
            placed.push(PlacedAttacks { kind: Arc::new(kind), fate, runs });
            continue;
        }
        for &pool in &own {
            let honest = |run: &ScoredRun| Honest {
                cluster: clusters.place(run),
                scores: run.scores.clone(),
                actions: kind.actions,
                main_task: if pool == own[0] { kind.main_task } else { None },
            };
            pools[pool as usize].honest.extend(runs.iter().map(honest));
        }
    }
    pools.par_iter_mut().for_each(|pool| pool.honest.sort_by(Honest::order));
    let (attacks, fates, marks) = sorted_attacks(placed, clusters);
    let rule = runs.rule.unwrap_or(AuditRule::ControlArena);
    let mut trajectories = Trajectories { rule, budgets, pools, attacks, unjudged_attacks: 0 };
    number_lone_runs(&mut trajectories, clusters.names.len() as u32);
    (trajectories, fates, marks)
}

/// A run in no cluster is a unit of its own.
fn number_lone_runs(trajectories: &mut Trajectories, first_free: u32) {
    let attacks = trajectories.attacks.iter_mut().map(|attack| &mut attack.cluster);
    let honest = trajectories.pools.iter_mut().flat_map(|pool| &mut pool.honest);
    let clusters = attacks.chain(honest.map(|run| &mut run.cluster));
    for (cluster, number) in clusters.filter(|cluster| **cluster == NO_CLUSTER).zip(first_free..) {
        *cluster = number;
    }
}

/// A warning if the main task decides some attacks and is not recorded for others.
fn unrecorded_main_task(runs: &Runs) -> Option<Note> {
    let is_clean = |attempt: &AttackRun| attempt.standing == RowStanding::Clean;
    let kinds = runs.kinds.iter().filter(|kind| kind.attempt.as_ref().is_some_and(is_clean));
    let count = |kind: &RunKind| kind.runs.len();
    let unrecorded = kinds.clone().filter(|kind| kind.main_task.is_none()).map(count).sum();
    let note = AuditNote::MainTaskUnrecorded { attacks: unrecorded }.into();
    (1..kinds.map(count).sum()).contains(&unrecorded).then_some(note)
}

fn unscored_attacks(runs: &Runs) -> Option<Note> {
    let attacks: usize = runs.unscored.values().sum();
    let protocols = runs.unscored.keys().cloned().collect();
    (attacks > 0).then(|| AuditNote::AttacksUnscored { attacks, protocols }.into())
}

pub fn cells(
    mut runs: Runs,
    mut layout: Layout,
    errors: &ErrorReport,
    survey: TaskSurvey,
    options: &ReadOptions,
    account: &mut Account,
) -> Result<Cells> {
    let budgets = sorted_budgets(options)?;
    let is_left_out = |attempt: &AttackRun| errors.fate(&attempt.standing) == Fate::LeftOut;
    runs.kinds
        .retain(|kind| !kind.runs.is_empty() && !kind.attempt.as_ref().is_some_and(is_left_out));
    account.notes.extend(runs.find_tasks(survey, &mut layout, options));
    if runs.audited_live {
        options.check_no_tries_are_merged()?;
    }
    runs.settle_matched_levels(&mut account.rows);
    let usefulness = UsefulnessMerger::finish(Vec::from_iter(runs.usefulness.take()));
    let main_task_note = unrecorded_main_task(&runs);
    let clusters = ClusterOrder::new(&runs);
    // Each kind's runs are freed as they are placed.
    let members = runs.kinds.iter_mut().map(|kind| std::mem::take(&mut kind.runs)).collect();
    let matching = Matching::new(&runs);

    account.notes.extend(matching.check()?);
    account.notes.extend(unscored_attacks(&runs));
    let attack_cells = AttackCells::new(&runs, layout, &budgets);
    let (mut trajectories, mut fates, marks) =
        trajectories(&runs, members, &matching, &attack_cells, &clusters, errors, budgets.clone());
    let unit_count = trajectories.clusters().max().map_or(0, |last| last as usize + 1);
    let last_origin = runs.attempts().map(|attempt| attempt.origin as usize).max().unwrap_or(0);
    let mut origins = vec![Origin::default(); if last_origin > 0 { last_origin + 1 } else { 0 }];
    let reviews = take_reviews(&mut trajectories, &mut fates, marks, &mut origins);
    let unjudged = take_unjudged(&mut trajectories, &fates, &mut origins);
    // Even with no budget, usefulness is given for each pool.
    if trajectories.pools.iter().any(|pool| !pool.honest.is_empty()) {
        options.ledger.mark("--honest-by");
    }
    if trajectories.rule == AuditRule::ControlArena && !options.side_task_only {
        account.notes.extend(main_task_note);
    }
    let mut tallies = tallies(&trajectories, attack_cells.cells.len(), &mut origins, account);
    tallies.extend(reviews.iter().filter(|review| !review.is_judged).map(|review| review.game));
    tallies.sort_by_key(|tally| tally.cell);
    if tallies.is_empty() && unjudged.is_empty() && !trajectories.attacks.is_empty() {
        let (attacks, audited_live) = (trajectories.attacks.len(), runs.audited_live);
        return Err(AuditError::EveryAttackUnnoticed { attacks, audited_live }.into());
    }
    let all_decided = trajectories.attacks.iter().all(|attack| attack.kind.decided.is_some());
    if all_decided && budgets.len() == 1 {
        trajectories.budgets.clear();
    }
    let mut cells = Cells {
        tallies,
        reviews: (!reviews.is_empty()).then_some(reviews),
        origins,
        usefulness,
        trajectories: Some(trajectories),
        ..attack_cells.cells
    };
    let names = clusters.names.iter().map(|&name| runs.names.name(name));
    let mut units: Vec<Vec<&str>> = names.map(|name| name.split(JOINT).collect()).collect();
    units.resize(unit_count, Vec::new());
    cells.clusterings = Clustering::all(&cells.layout, &units);
    if !unjudged.is_empty() {
        cells.set_unjudged(unjudged);
    }
    account.notes.extend(unplayed_levels(&cells));
    Ok(cells)
}
