//! The runs in an order that depends on their content alone, the cells in which the attacks fall
//! under each budget, and the games that they make.

use std::sync::Arc;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::collect::{AttackRun, JOINT, NO_CLUSTER, NO_MARK, RunKind, Runs, ScoredRun};
use super::tallies::{DoubtedAttack, add_games, take_unjudged, unplayed_levels};
use crate::audit;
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

/// Cells that hold no games yet, and for each kind of attack its cell under each budget.
fn empty_cells(runs: &Runs, layout: Layout, budgets: &[f64]) -> (Cells, Vec<Vec<u32>>) {
    let rules_column = layout.columns.iter().position(|name| is_game_rules(name));
    let levels = |attempt: &AttackRun, budget: usize| {
        let names = attempt.levels.iter().map(|&level| runs.names.name(level));
        let mut levels: Vec<String> = names.map(str::to_owned).collect();
        // Several budgets are named in the levels of the game's rules.
        if let Some(column) = rules_column.filter(|_| budgets.len() > 1) {
            let joint = if runs.has_log_rules && !levels[column].is_empty() { ":" } else { " " };
            let rules = format!("{}{joint}{}", levels[column], percent(budgets[budget]));
            levels[column] = rules.trim().to_owned();
        }
        levels
    };
    let each_budget = || 0..budgets.len().max(1);
    let mut merger = Merger::new(&layout, 0);
    for attempt in runs.attempts() {
        for (covariate, &value) in attempt.covariates.iter().enumerate() {
            merger.set_covariate(covariate, value);
        }
        for budget in each_budget() {
            for (column, name) in levels(attempt, budget).iter().enumerate() {
                let level = merger.dictionaries[column].number(name.as_bytes(), clean);
                merger.set_level(column, level.unwrap_or(0));
            }
            merger.add(Outcome { share: 0.0, count: 0.0 });
        }
    }
    let cells = Merger::finish(vec![merger], layout);
    let bits = |numbers: &[f64]| Vec::from_iter(numbers.iter().map(|number| number.to_bits()));
    let mut numbers = HashMap::new();
    for cell in 0..cells.len() {
        let levels = (0..cells.levels.len()).map(|column| cells.name(cell, column).to_owned());
        numbers.insert((Vec::from_iter(levels), bits(cells.covariates(cell))), cell as u32);
    }
    let of_attempt = |attempt: &AttackRun| {
        let cell = |budget| numbers[&(levels(attempt, budget), bits(&attempt.covariates))];
        each_budget().map(cell).collect()
    };
    (cells, runs.attempts().map(of_attempt).collect())
}

fn sorted_budgets(options: &ReadOptions) -> Result<Vec<f64>> {
    let mut budgets = options.budgets.clone();
    budgets.sort_by(f64::total_cmp);
    if budgets.array_windows().any(|&[lower, higher]| percent(lower) == percent(higher)) {
        return Err(AuditError::BudgetTwice.into());
    }
    Ok(budgets)
}

/// Numbers the clusters in alphabetical order, so that the order of the rows leaves no trace, and
/// gives the numbers of their names.
fn number_clusters(runs: &mut Runs) -> Vec<u32> {
    let mut places = vec![NO_CLUSTER; runs.names.list.len()];
    let mut names = Vec::new();
    for run in runs.kinds.iter().flat_map(|kind| &kind.runs) {
        if let Some(place @ &mut NO_CLUSTER) = places.get_mut(run.cluster as usize) {
            *place = 0;
            names.push(run.cluster);
        }
    }
    names.sort_unstable_by_key(|&name| runs.names.name(name));
    for (&name, place) in names.iter().zip(0..) {
        places[name as usize] = place;
    }
    for run in runs.kinds.iter_mut().flat_map(|kind| &mut kind.runs) {
        run.cluster = places.get(run.cluster as usize).copied().unwrap_or(NO_CLUSTER);
    }
    names
}

/// Moves the honest runs into their pools, of which `places` has each kind's.
fn fill_pools(pools: &mut [Pool], kinds: Vec<RunKind>, places: Vec<Vec<u32>>) {
    for (kind, own) in kinds.into_iter().zip(places).filter(|(kind, _)| kind.attempt.is_none()) {
        for &pool in &own {
            let honest = |run: &ScoredRun| Honest {
                cluster: run.cluster,
                scores: run.scores.clone(),
                actions: kind.actions,
                main_task: if pool == own[0] { kind.main_task } else { None },
            };
            pools[pool as usize].honest.extend(kind.runs.iter().map(honest));
        }
    }
    pools.par_iter_mut().for_each(|pool| pool.honest.sort_by(Honest::order));
}

/// The attacks of one kind.
struct PlacedAttacks {
    kind: Arc<AttackKind>,
    fate: Fate,
    runs: Vec<ScoredRun>,
}

/// Each kind's runs are freed as they become attacks.
fn sorted_attacks(mut placed: Vec<PlacedAttacks>) -> (Vec<Attack>, Vec<DoubtedAttack>) {
    let mut all = Vec::with_capacity(placed.iter().map(|own| own.runs.len()).sum());
    let mut doubted = Vec::new();
    placed.sort_by(|a, b| a.kind.cells_and_pool().cmp(&b.kind.cells_and_pool()));
    let mut attacks = Vec::new();
    for alike in placed.chunk_by_mut(|a, b| a.kind.cells_and_pool() == b.kind.cells_and_pool()) {
        for PlacedAttacks { kind, fate, runs } in alike {
            for ScoredRun { cluster, scores, mark } in std::mem::take(runs) {
                attacks.push((Attack { kind: Arc::clone(kind), cluster, scores }, *fate, mark));
            }
        }
        // An attack with no review comes first.
        let rest = |&(_, fate, mark): &(Attack, Fate, u32)| (fate, mark.wrapping_add(1));
        attacks.sort_by(|a, b| a.0.order(&b.0).then_with(|| rest(a).cmp(&rest(b))));
        for (attack, fate, mark) in attacks.drain(..) {
            if fate != Fate::Judged || mark != NO_MARK {
                doubted.push(DoubtedAttack { place: all.len(), fate, mark });
            }
            all.push(attack);
        }
    }
    (all, doubted)
}

/// `names` are those of the clusters, in order. A run in no cluster becomes a unit of its own.
fn clusterings<'a>(
    runs: &mut Trajectories,
    names: impl Iterator<Item = &'a str>,
    layout: &Layout,
) -> Vec<Clustering> {
    let mut units: Vec<Vec<&str>> = names.map(|name| name.split(JOINT).collect()).collect();
    let attacks = runs.attacks.iter_mut().map(|attack| &mut attack.cluster);
    let honest = runs.pools.iter_mut().flat_map(|pool| &mut pool.honest);
    let clusters = attacks.chain(honest.map(|run| &mut run.cluster));
    for cluster in clusters.filter(|cluster| **cluster == NO_CLUSTER) {
        *cluster = units.len() as u32;
        units.push(Vec::new());
    }
    Clustering::all(layout, &units)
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

impl Runs {
    pub fn finish(
        mut self,
        mut layout: Layout,
        errors: &ErrorReport,
        survey: TaskSurvey,
        options: &ReadOptions,
        account: &mut Account,
    ) -> Result<Cells> {
        let budgets = sorted_budgets(options)?;
        let is_left_out = |attempt: &AttackRun| errors.fate(&attempt.standing) == Fate::LeftOut;
        self.kinds.retain(|kind| {
            !kind.runs.is_empty() && !kind.attempt.as_ref().is_some_and(is_left_out)
        });
        account.notes.extend(self.find_tasks(survey, &mut layout, options));
        if self.audited_live {
            options.check_no_tries_are_merged()?;
        }
        let usefulness = UsefulnessMerger::finish(Vec::from_iter(self.usefulness.take()));
        let clusters = number_clusters(&mut self);
        let (mut pools, pools_of_kinds) = self.pools(account)?;
        account.notes.extend(unscored_attacks(&self));
        let rule = self.rule.unwrap_or(AuditRule::ControlArena);
        if rule == AuditRule::ControlArena && !options.side_task_only {
            account.notes.extend(unrecorded_main_task(&self));
        }

        let (mut cells, cells_of_attacks) = empty_cells(&self, layout, &budgets);
        if let Some(last @ 1..) = self.attempts().map(|attempt| attempt.origin as usize).max() {
            cells.origins = vec![Origin::default(); last + 1];
        }
        let mut placed = Vec::new();
        let kinds = self.kinds.iter_mut().zip(&pools_of_kinds);
        let attempts =
            kinds.filter_map(|(kind, own)| Some((kind.attempt.as_ref()?, &mut kind.runs, own[0])));
        for ((attempt, runs, pool), cells) in attempts.zip(cells_of_attacks) {
            let AttackRun { success, decided, origin, .. } = *attempt;
            let kind = Arc::new(AttackKind { cells, pool, success, decided, origin });
            let (fate, runs) = (errors.fate(&attempt.standing), std::mem::take(runs));
            placed.push(PlacedAttacks { kind, fate, runs });
        }
        let (attacks, doubted) = sorted_attacks(placed);
        // The pools come second, since they can use the memory that the attacks' runs have left.
        fill_pools(&mut pools, self.kinds, pools_of_kinds);
        // Even with no budget, usefulness is given for each pool.
        if pools.iter().any(|pool| !pool.honest.is_empty()) {
            options.ledger.mark("--honest-by");
        }
        let mut runs = Trajectories { rule, budgets, pools, attacks, unjudged_attacks: 0 };
        let names = clusters.iter().map(|&name| self.names.name(name));
        cells.clusterings = clusterings(&mut runs, names, &cells.layout);

        let thresholds = audit::thresholds(&runs);
        let unjudged = take_unjudged(&mut runs, doubted, &thresholds, &mut cells);
        add_games(&runs, &thresholds, &mut cells, account);
        if cells.tallies.is_empty() && unjudged.is_empty() && !runs.attacks.is_empty() {
            let (attacks, audited_live) = (runs.attacks.len(), self.audited_live);
            return Err(AuditError::EveryAttackUnnoticed { attacks, audited_live }.into());
        }
        let all_decided = runs.attacks.iter().all(|attack| attack.kind.decided.is_some());
        if all_decided && runs.budgets.len() == 1 {
            runs.budgets.clear();
        }
        cells.usefulness = usefulness;
        cells.trajectories = Some(runs);
        if !unjudged.is_empty() {
            cells.set_unjudged(unjudged);
        }
        account.notes.extend(unplayed_levels(&cells));
        Ok(cells)
    }
}
