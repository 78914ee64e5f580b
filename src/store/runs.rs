//! The scored runs of a saved fit, from which a bootstrap finds the audit thresholds again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::envelope::positional;
use crate::data::{Attack, AttackKind, AuditRule, Honest, Pool, Trajectories};
use crate::message::words::Named;

#[derive(Serialize, Deserialize)]
pub struct SavedRuns {
    rule: String,
    budgets: Vec<f64>,
    pools: Vec<SavedPool>,
    attacks: Vec<SavedAttack>,
}

positional! {
    struct SavedPool {
        label: String,
        honest: Vec<SavedHonest>,
    }
}

positional! {
    struct SavedHonest {
        cluster: u32,
        scores: Vec<f64>,
        actions: f64,
        main_task: Option<f64>,
    }
}

positional! {
    struct SavedAttack {
        cells: Vec<u32>,
        pool: u32,
        cluster: u32,
        scores: Vec<f64>,
        success: f64,
        decided: Option<[f64; 2]>,
    }
}

/// JSON has no infinity.
fn finite(scores: &[f64]) -> Vec<f64> {
    scores.iter().map(|score| score.clamp(-1e300, 1e300)).collect()
}

impl SavedHonest {
    fn new(run: &Honest) -> Self {
        Self {
            cluster: run.cluster,
            scores: finite(&run.scores),
            actions: run.actions,
            main_task: run.main_task,
        }
    }

    fn restore(self) -> Honest {
        let Self { cluster, scores, actions, main_task } = self;
        Honest { cluster, scores: scores.into(), actions, main_task }
    }
}

impl SavedPool {
    fn new(pool: &Pool) -> Self {
        let honest = pool.honest.iter().map(SavedHonest::new).collect();
        Self { label: pool.label.clone(), honest }
    }

    fn restore(self) -> Pool {
        let honest = self.honest.into_iter().map(SavedHonest::restore).collect();
        Pool { label: self.label, honest }
    }
}

impl SavedAttack {
    fn new(attack: &Attack) -> Self {
        Self {
            cells: attack.kind.cells.clone(),
            pool: attack.kind.pool,
            cluster: attack.cluster,
            scores: finite(&attack.scores),
            success: attack.kind.success,
            decided: attack.kind.decided,
        }
    }

    fn restore(self) -> Attack {
        let Self { cells, pool, cluster, scores, success, decided } = self;
        let kind = Arc::new(AttackKind { cells, pool, success, decided, origin: 0 });
        Attack { kind, cluster, scores: scores.into() }
    }
}

impl SavedRuns {
    pub fn new(runs: &Trajectories) -> Self {
        Self {
            rule: runs.rule.name().to_owned(),
            budgets: runs.budgets.clone(),
            pools: runs.pools.iter().map(SavedPool::new).collect(),
            attacks: runs.attacks.iter().map(SavedAttack::new).collect(),
        }
    }

    pub fn restore(self) -> Option<Trajectories> {
        Some(Trajectories {
            // Only reading reports them.
            unjudged_attacks: 0,
            rule: AuditRule::from_name(&self.rule)?,
            budgets: self.budgets,
            pools: self.pools.into_iter().map(SavedPool::restore).collect(),
            attacks: self.attacks.into_iter().map(SavedAttack::restore).collect(),
        })
    }
}
