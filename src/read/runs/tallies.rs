//! Each attack's wins and losses under each budget's threshold.

use std::collections::BTreeSet;

use crate::audit;
use crate::data::{Pool, Tally, Trajectories};
use crate::error::{Error, Note, Result};
use crate::formats::account::Account;
use crate::words::{count, names, percent, quoted};

/// A warning about the smallest pool for which the least budget is less than one audit.
fn few_honest_runs<'a>(
    runs: &Trajectories,
    audited: impl Iterator<Item = &'a Pool>,
) -> Option<Note> {
    let budget = *runs.budgets.first()?;
    let allowance = |pool: &Pool| budget * pool.honest.iter().map(|run| run.actions).sum::<f64>();
    let short = audited.filter(|pool| allowance(pool) < 1.0 - 1e-9);
    let pool = short.min_by_key(|pool| pool.honest.len())?;
    let what = format!(
        "a budget of {} is less than one audit for {}, which has {}",
        percent(budget),
        quoted(&pool.label),
        count(pool.honest.len(), "honest run")
    );
    Some(Note::warning("few_honest_runs", what).remedy(
        "the threshold is then about the highest score seen, and no interval can allow for that; \
         add honest runs",
    ))
}

pub fn tallies(runs: &Trajectories, account: &mut Account) -> Result<Vec<Tally>> {
    let thresholds = audit::thresholds(runs);
    let undecided = runs.attacks.iter().filter(|attack| attack.decided.is_none());
    let audited: BTreeSet<usize> = undecided.map(|attack| attack.pool as usize).collect();
    let unmatched = audited.iter().filter(|&&pool| thresholds[pool].is_empty());
    let unmatched: Vec<&String> = unmatched.map(|&pool| &runs.pools[pool].label).collect();
    if !unmatched.is_empty() {
        return Err(Error::input(format!(
            "no scored honest runs match the attacks of {}, so they have no audit threshold",
            names(unmatched)
        ))
        .remedy("add those honest runs, or match on fewer columns with --honest-by"));
    }
    account.notes.extend(few_honest_runs(runs, audited.iter().map(|&pool| &runs.pools[pool])));

    let mut tallies = Vec::new();
    let mut unnoticed = 0;
    for attack in &runs.attacks {
        let before = tallies.len();
        for (budget, &cell) in attack.cells.iter().enumerate() {
            let [blue, red] = audit::wins(attack, thresholds[attack.pool as usize].get(budget));
            for (share, count) in [(1.0, blue), (0.0, red)] {
                if count > 0.0 {
                    tallies.push(Tally {
                        cell,
                        cluster: attack.cluster,
                        share,
                        weight: 1.0,
                        count,
                    });
                }
            }
        }
        unnoticed += usize::from(tallies.len() == before);
    }
    if unnoticed > 0 {
        let attacks = count(unnoticed, "attack");
        let what = format!("{attacks} failed unnoticed, which is a win for neither side");
        account.note(Note::new("failed_unnoticed", what));
    }
    tallies.sort_by_key(|tally| tally.cell);
    Ok(tallies)
}
