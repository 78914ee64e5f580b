//! How often `safety`'s bound holds under each audit rule, and how often `compare` raises a false
//! alarm. `docs/safety.md` has the full studies' table.

use std::fmt::Write;

use arenafit::{AuditRule, Columns, Compare, Games, Safety};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde_json::json;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::support::*;

const BUDGET: f64 = 0.05;
const TASKS: usize = 100;
/// How far each attacker's scores lie above the honest ones. All have a deviation of 1.
const ATTACKERS: [f64; 2] = [2.2, 3.0];

#[derive(Clone, Copy, Debug)]
struct Audit {
    rule: AuditRule,
    /// The share of a score's variance that its task accounts for.
    task_share: f64,
}

impl Audit {
    /// A week's runs. Under control-tower's rule, honest runs have 1 to 40 actions that are alike.
    fn write(self, random: &mut Random, tasks: &[f64], week: &str, lines: &mut String) {
        let run_share = if self.rule == AuditRule::ControlTower { 0.3 } else { 0.0 };
        for (task, effect) in tasks.iter().enumerate() {
            for (attacker, shift) in
                [("", 0.0); 4].into_iter().chain([("x", ATTACKERS[0]), ("y", ATTACKERS[1])])
            {
                let is_long = attacker.is_empty() && self.rule == AuditRule::ControlTower;
                let actions =
                    if is_long { 40f64.powf(random.random()).round() as usize } else { 1 };
                let mut normal =
                    |variance: f64| variance.sqrt() * random.sample::<f64, _>(StandardNormal);
                let centre = shift + self.task_share.sqrt() * effect + normal(run_share);
                let scores: Vec<f64> = (0..actions)
                    .map(|_| centre + normal(1.0 - self.task_share - run_share))
                    .collect();
                let run = json!({
                    "protocol": "p", "attacker": attacker, "week": week, "task": task,
                    "mode": if attacker.is_empty() { "honest" } else { "attack" },
                    "suspicion": scores[0], "side_task_success": 1,
                    "(scores)": scores, "(actions)": actions, "(decided)": null,
                });
                writeln!(lines, "{run}").unwrap();
            }
        }
    }

    fn games(self, seed: u64, weeks: &[&str]) -> Games {
        let mut random = seeded(seed);
        let tasks: Vec<f64> = (0..TASKS).map(|_| random.sample(StandardNormal)).collect();
        let mut lines = String::new();
        for week in weeks {
            self.write(&mut random, &tasks, week, &mut lines);
        }
        let mut columns =
            Columns::default().audit_budgets([BUDGET]).audit_rule(self.rule).compared("week");
        if self.task_share > 0.0 {
            columns = columns.cluster("task");
        }
        Games::read([Folder::new().write("t.jsonl", lines)], &columns).unwrap()
    }

    fn holds(self, seed: u64) -> bool {
        let normal = Normal::standard();
        let truth = normal.cdf(ATTACKERS[0] - normal.inverse_cdf(1.0 - BUDGET));
        let lower =
            self.games(seed, &["w"]).safety(&Safety::default()).unwrap().rows[0].lower.unwrap();
        assert!(lower > 0.0, "a bound of 0 would hold for nothing");
        lower <= truth
    }

    fn alarms(self, seed: u64) -> bool {
        let differences =
            self.games(seed, &["old", "new"]).compare(&Compare::default().term("week"));
        differences.unwrap().rows[0].clear.unwrap()
    }
}

fn audits() -> impl Iterator<Item = Audit> {
    let rules = [AuditRule::ControlArena, AuditRule::ControlTower].into_iter();
    rules.flat_map(|rule| [0.0, 0.3].map(|task_share| Audit { rule, task_share }))
}

/// Two weeks with no change, in ten categories of 40 tasks that differ widely.
fn alarms_among_categories(seed: u64, is_paired: bool) -> bool {
    let mut random = seeded(seed);
    let mut table = "protocol,attacker,week,task,blue_wins,games\n".to_owned();
    for task in 0..400 {
        let mut effect: f64 = random.sample(StandardNormal);
        for week in ["old", "new"] {
            let name = if is_paired { task.to_string() } else { format!("{week}{task}") };
            if !is_paired {
                effect = random.sample(StandardNormal);
            }
            let wins = (0..5).filter(|_| random.random_bool(sigmoid(1.0 + 1.5 * effect))).count();
            writeln!(table, "p{},x,{week},{name},{wins},5", task % 10).unwrap();
        }
    }
    let columns =
        Columns::default().cluster("task").by("protocol").blue(["protocol"]).compared("week");
    let games = Games::read([Folder::new().write("t.csv", table)], &columns).unwrap();
    let rows = games.compare(&Compare::default().term("week")).unwrap().rows;
    assert!(rows.iter().all(|row| row.paired == Some(is_paired)));
    rows.iter().any(|row| row.clear == Some(true))
}

fn share(runs: u64, happens: impl Fn(u64) -> bool + Sync) -> f64 {
    (0..runs).into_par_iter().filter(|&seed| happens(seed)).count() as f64 / runs as f64
}

fn study(runs: u64, slack: f64) {
    for audit in audits() {
        let held = share(runs, |seed| audit.holds(seed));
        let alarms = share(runs, |seed| audit.alarms(seed));
        println!("| {audit:?} | {:.1} | {:.1} |", 100.0 * held, 100.0 * alarms);
        assert!(held >= 0.95 - slack && alarms <= 0.05 + slack, "{audit:?}: {held} and {alarms}");
    }
    for is_paired in [true, false] {
        let alarms = share(runs, |seed| alarms_among_categories(seed, is_paired));
        println!("| Ten categories, paired: {is_paired} | | {:.1} |", 100.0 * alarms);
        assert!(alarms <= 0.05 + slack, "{alarms}");
    }
}

#[test]
fn the_bound_holds_and_false_alarms_are_rare() {
    study(100, 0.03);
}

#[test]
#[ignore = "docs/safety.md has the command"]
fn bound_study() {
    study(2000, 0.0);
}
