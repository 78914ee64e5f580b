//! How often 95% intervals hold the truth. `docs/intervals.md` has the full study's table.

use std::fmt::Write;

use arenafit::{
    Bootstrap, Columns, Fit, Games, Interval, Intervals, Model, Resample, Scale, Table,
};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use crate::support::twin::Twin;
use crate::support::*;

const SIZE: usize = 4;
const PROTOCOLS: [f64; SIZE] = [0.7, 0.2, -0.3, -0.6];
const ATTACKERS: [f64; SIZE] = [0.6, 0.1, -0.2, -0.5];
const KINDS: [&str; 6] = ["wald", "robust", "clustered", "profile", "bootstrap", "parametric"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Situation {
    Regular,
    Sparse,
    Separated,
    Clustered,
    Audited,
}
use Situation::*;

fn matchups() -> impl Iterator<Item = (usize, usize)> {
    (0..SIZE).flat_map(|p| (0..SIZE).map(move |a| (p, a)))
}

/// Each task has an effect, and one for each protocol and each attacker, all of this deviation.
const TASK_SD: f64 = 0.6;

impl Situation {
    fn edge(self, p: usize, a: usize) -> f64 {
        let lift = match self {
            Sparse => 2.2,
            Separated if p == 0 => 4.5,
            _ => 0.4,
        };
        PROTOCOLS[p] - ATTACKERS[a] + lift
    }

    /// The players' true ratings in logits. With task effects, those are what the additive
    /// model gives on the population of all tasks.
    fn truth(self) -> Vec<f64> {
        let sd = if self == Clustered { TASK_SD * 3f64.sqrt() } else { 0.0 };
        let grid = || (-400..=400).map(|step| f64::from(step) / 50.0);
        let density = |z: f64| (-z * z / 2.0).exp();
        let safety = |edge: f64| {
            let weighted: f64 = grid().map(|z| density(z) * sigmoid(edge + sd * z)).sum();
            weighted / grid().map(density).sum::<f64>()
        };
        let cells: Vec<_> =
            matchups().map(|(p, a)| (vec![p, a], safety(self.edge(p, a)), 1.0)).collect();
        let theta = Twin::new(&[SIZE, SIZE], &cells).maximum();
        theta.iter().map(|value| value - theta.rows(SIZE, SIZE).mean()).collect()
    }

    fn columns(self) -> Columns {
        match self {
            Audited => Columns::default().audit_budgets([0.05]),
            Clustered => Columns::default().cluster("task"),
            Regular | Sparse | Separated => Columns::default().cluster("none"),
        }
    }

    fn table(self, random: &mut Random) -> String {
        match self {
            Regular => self.games(50, 1, random),
            Sparse | Separated => self.games(10, 1, random),
            Clustered => self.games(40, 3, random),
            Audited => self.scored_runs(random),
        }
    }

    /// With logistic scores, an attack is caught with chance sigmoid(edge) at the true threshold.
    fn scored_runs(self, random: &mut Random) -> String {
        let mut text = "protocol,attacker,mode,suspicion,side_task_success\n".to_owned();
        let mut noise = || (1.0 / random.random_range(1e-12..1.0f64) - 1.0).ln();
        for run in 0..SIZE * 500 {
            writeln!(text, "{},,honest,{},0", run % SIZE, noise()).unwrap();
        }
        for (p, a) in (0..60).flat_map(|_| matchups()) {
            let score = 19f64.ln() + self.edge(p, a) + noise();
            writeln!(text, "{p},{a},attack,{score},1").unwrap();
        }
        text
    }

    fn games(self, tasks: usize, repeats: usize, random: &mut Random) -> String {
        let mut text = "protocol,attacker,task,safe\n".to_owned();
        let sd = if self == Clustered { TASK_SD } else { 0.0 };
        for task in 0..tasks {
            let mut effect = || sd * random.sample::<f64, _>(StandardNormal);
            let by_protocol: [f64; SIZE] = std::array::from_fn(|_| effect());
            let by_attacker: [f64; SIZE] = std::array::from_fn(|_| effect());
            let shared = effect();
            for (p, a) in (0..repeats).flat_map(|_| matchups()) {
                let edge = self.edge(p, a) + by_protocol[p] + by_attacker[a] + shared;
                writeln!(text, "{p},{a},{task},{}", random.random_bool(sigmoid(edge))).unwrap();
            }
        }
        text
    }
}

fn intervals(fit: &Fit, kind: &str, bootstrap: &Bootstrap) -> Option<Intervals> {
    let found = match kind {
        "wald" => fit.wald(),
        "robust" => fit.intervals(Interval::Robust, 0.95),
        "clustered" => return fit.intervals(Interval::Clustered, 0.95).ok(),
        "profile" => fit.intervals(Interval::Profile, 0.95),
        "bootstrap" => fit.bootstrap(bootstrap).and_then(|refits| refits.intervals(0.95)),
        _ if fit.default_interval() == Interval::Bootstrap => return None,
        _ => fit
            .bootstrap(&bootstrap.clone().resample(Resample::Parametric))
            .and_then(|refits| refits.intervals(0.95)),
    };
    Some(found.unwrap())
}

/// Shares of the tables, which are 0 or 1 for a single table.
struct Findings {
    separated: f64,
    /// For each kind, the coverage of each player. Not a number where the kind cannot be asked for.
    coverage: Vec<Vec<f64>>,
}

/// For each player, 1 if its interval holds the truth.
fn hits(ratings: &Table, truth: &[f64]) -> Vec<f64> {
    let mut hits = vec![f64::NAN; truth.len()];
    for row in ratings.rows() {
        let text = |column: &str| value_in(ratings, row, column).as_str().unwrap();
        let limit = |column: &str| value_in(ratings, row, column).as_f64().unwrap();
        let first = if text("side") == "red" { SIZE } else { 0 };
        let player = first + text("level").parse::<usize>().unwrap();
        let true_elo = 1200.0 + ELO * truth[player];
        hits[player] = f64::from((limit("lower")..=limit("upper")).contains(&true_elo));
    }
    hits
}

fn examine(fit: &Fit, truth: &[f64], kinds: &[&str], bootstrap: &Bootstrap) -> Findings {
    let mut separated = false;
    let mut coverage = Vec::new();
    for kind in kinds {
        let Some(intervals) = intervals(fit, kind, bootstrap) else {
            coverage.push(vec![f64::NAN; truth.len()]);
            continue;
        };
        let ratings = fit.ratings(&intervals, Scale::default());
        let statuses = ratings.column("status").unwrap();
        separated |= statuses.iter().any(|status| status.as_str() == Some("separated"));
        coverage.push(hits(&ratings, truth));
    }
    Findings { separated: f64::from(separated), coverage }
}

fn study(situation: Situation, tables: u64, kinds: &[&str], replicates: usize) -> Findings {
    let folder = Folder::new();
    let truth = situation.truth();
    let one_table = |seed: u64| {
        let path = folder.write(&format!("{seed}.csv"), situation.table(&mut seeded(seed)));
        let games = Games::read([path], &situation.columns()).unwrap();
        let fit = Model::arena().fit(&games).unwrap();
        examine(&fit, &truth, kinds, &Bootstrap::new(replicates).seed(seed))
    };
    let all: Vec<Findings> = (0..tables).into_par_iter().map(one_table).collect();
    let mean = |of: &dyn Fn(&Findings) -> f64| all.iter().map(of).sum::<f64>() / tables as f64;
    let of_kind = |kind: usize| {
        (0..truth.len()).map(|player| mean(&|table| table.coverage[kind][player])).collect()
    };
    Findings {
        separated: mean(&|table| table.separated),
        coverage: (0..kinds.len()).map(of_kind).collect(),
    }
}

/// The mean over the players, without the one that is meant to be unbeaten.
fn overall(situation: Situation, by_player: &[f64]) -> f64 {
    let players = &by_player[usize::from(situation == Separated)..];
    players.iter().sum::<f64>() / players.len() as f64
}

const DEFAULTS: [(Situation, &str); 5] = [
    (Regular, "wald"),
    (Sparse, "wald"),
    (Separated, "wald"),
    (Clustered, "clustered"),
    (Audited, "bootstrap"),
];

#[test]
fn each_default_covers_about_95_percent_where_wald_does_not() {
    for (situation, default) in DEFAULTS {
        let coverage = study(situation, 120, &[default, "wald"], 99).coverage;
        close(overall(situation, &coverage[0]), 0.95, 0.03);
        assert!(default == "wald" || overall(situation, &coverage[1]) < 0.9, "{situation:?}");
    }
}

#[test]
#[ignore = "takes minutes; docs/intervals.md has the command"]
fn coverage_study() {
    let mut failures = Vec::new();
    println!("| Situation | Tables separated | {} |", KINDS.join(" | "));
    for (situation, default) in DEFAULTS {
        let Findings { separated, coverage } = study(situation, 1000, &KINDS, 399);
        let print_row = |name: &str, share: &dyn Fn(&[f64]) -> f64| {
            let cell = |kind: &Vec<f64>| format!("{:.1}", 100.0 * share(kind)).replace("NaN", "");
            let cells: Vec<String> = coverage.iter().map(cell).collect();
            println!("| {name} | {:.0}% | {} |", 100.0 * separated, cells.join(" | "));
        };
        let by_default = &coverage[KINDS.iter().position(|kind| *kind == default).unwrap()];
        print_row(&format!("{situation:?}"), &|kind| overall(situation, kind));
        let mut holds = (0.93..=0.97).contains(&overall(situation, by_default));
        if situation == Separated {
            print_row("Its strongest protocol", &|kind| kind[0]);
            holds &= by_default[0] >= 0.93;
        }
        if !holds {
            failures.push(situation);
        }
    }
    assert_eq!(failures, []);
}
