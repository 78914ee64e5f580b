//! The scored runs of a saved fit, from which a bootstrap finds the audit thresholds again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::data::{Attack, AttackKind, AuditRule, Honest, Pool, Trajectories};
use crate::message::words::Named;

#[derive(Serialize, Deserialize)]
pub struct SavedRuns {
    rule: String,
    budgets: Vec<f64>,
    pools: Vec<SavedPool>,
    attacks: Vec<SavedAttack>,
}

/// Label and honest runs.
type SavedPool = (String, Vec<SavedHonest>);
/// Cluster, scores, actions and main task.
type SavedHonest = (u32, Vec<f64>, f64, Option<f64>);
/// Cells, pool, cluster, scores, success, and any result that a live audit decided.
type SavedAttack = (Vec<u32>, u32, u32, Vec<f64>, f64, Option<[f64; 2]>);

/// JSON has no infinity.
fn finite(scores: &[f64]) -> Vec<f64> {
    scores.iter().map(|score| score.clamp(-1e300, 1e300)).collect()
}

fn store_pool(pool: &Pool) -> SavedPool {
    let honest = |run: &Honest| (run.cluster, finite(&run.scores), run.actions, run.main_task);
    (pool.label.clone(), pool.honest.iter().map(honest).collect())
}

fn restore_pool((label, runs): SavedPool) -> Pool {
    let honest = |(cluster, scores, actions, main_task): SavedHonest| Honest {
        cluster,
        scores: scores.into(),
        actions,
        main_task,
    };
    Pool { label, honest: runs.into_iter().map(honest).collect() }
}

fn store_attack(Attack { kind, cluster, scores }: &Attack) -> SavedAttack {
    (kind.cells.clone(), kind.pool, *cluster, finite(scores), kind.success, kind.decided)
}

fn restore_attack((cells, pool, cluster, scores, success, decided): SavedAttack) -> Attack {
    let kind = Arc::new(AttackKind { cells, pool, success, decided, origin: 0 });
    Attack { kind, cluster, scores: scores.into() }
}

impl SavedRuns {
    pub fn new(runs: &Trajectories) -> Self {
        Self {
            rule: runs.rule.name().to_owned(),
            budgets: runs.budgets.clone(),
            pools: runs.pools.iter().map(store_pool).collect(),
            attacks: runs.attacks.iter().map(store_attack).collect(),
        }
    }

    pub fn restore(self) -> Option<Trajectories> {
        Some(Trajectories {
            // Only reading reports them.
            unjudged_attacks: 0,
            rule: AuditRule::from_name(&self.rule)?,
            budgets: self.budgets,
            pools: self.pools.into_iter().map(restore_pool).collect(),
            attacks: self.attacks.into_iter().map(restore_attack).collect(),
        })
    }
}
