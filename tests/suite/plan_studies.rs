//! Simulated studies of stopping, of `power`'s forecast and of the goal `worst`.
//! `docs/planning.md` has the full studies' figures.

use std::fmt::Write;

use arenafit::{Columns, Games, Goal, Interval, Model, Plan, Power, Scale, Size};
use rand::RngExt;
use rand_distr::{Binomial, StandardNormal};
use rayon::prelude::*;

use crate::support::*;

/// A matchup's true chance, and its record so far.
struct Matchup {
    protocol: String,
    attacker: String,
    chance: f64,
    wins: u64,
    games: u64,
}

impl Matchup {
    fn play(&mut self, games: u64, random: &mut Random) {
        self.wins += random.sample(Binomial::new(games, self.chance).unwrap());
        self.games += games;
    }
}

fn arena(
    protocols: usize,
    attackers: usize,
    mut logit: impl FnMut(usize, usize) -> f64,
) -> Vec<Matchup> {
    let matchup = |cell: usize| Matchup {
        protocol: format!("p{}", cell / attackers),
        attacker: format!("a{}", cell % attackers),
        chance: sigmoid(logit(cell / attackers, cell % attackers)),
        wins: 0,
        games: 0,
    };
    (0..protocols * attackers).map(matchup).collect()
}

fn games(arena: &[Matchup]) -> Games {
    let mut table = "protocol,attacker,blue_wins,games\n".to_owned();
    for Matchup { protocol, attacker, wins, games, .. } in arena {
        writeln!(table, "{protocol},{attacker},{wins},{games}").unwrap();
    }
    Games::read([Folder::with(table).path("t.csv")], &Columns::default()).unwrap()
}

fn play_plan(arena: &mut [Matchup], plan: &Plan, random: &mut Random) {
    for job in games(arena).plan(plan).unwrap().jobs {
        let is_own = |matchup: &&mut Matchup| {
            [&matchup.protocol, &matchup.attacker] == [&job.levels[0], &job.levels[1]]
        };
        arena.iter_mut().find(is_own).unwrap().play(job.games, random);
    }
}

fn means<const N: usize>(runs: u64, run: impl Fn(u64) -> [f64; N] + Sync + Send) -> [f64; N] {
    let all: Vec<[f64; N]> = (0..runs).into_par_iter().map(run).collect();
    std::array::from_fn(|figure| all.iter().map(|run| run[figure]).sum::<f64>() / runs as f64)
}

/// Whether a plain and an anytime interval miss at any of 20 looks at planned games.
fn misses(seed: u64) -> [f64; 2] {
    let mut random = seeded(seed);
    let mut arena = arena(3, 3, |protocol, attacker| 0.4 * (protocol + attacker) as f64);
    for matchup in &mut arena {
        matchup.play(10, &mut random);
    }
    let truth = 1200.0 + ELO * 0.8;
    let mut missed = [0.0; 2];
    for _ in 0..20 {
        play_plan(&mut arena, &Plan::new(90.0).goal(Goal::Best), &mut random);
        let plain = Model::arena()
            .balance(true)
            .fit(&games(&arena))
            .unwrap()
            .intervals(Interval::Robust, 0.95)
            .unwrap();
        for (missed, intervals) in missed.iter_mut().zip([plain.clone(), plain.anytime().unwrap()])
        {
            let rating = intervals
                .ratings(Scale::default())
                .rows
                .into_iter()
                .find(|row| row.level == "p1")
                .unwrap();
            if rating.lower > Some(truth) || rating.upper < Some(truth) {
                *missed = 1.0;
            }
        }
    }
    missed
}

/// Two protocols on tasks that affect each in its own way.
fn tasks(random: &mut Random, tasks: usize, repeats: u64) -> Games {
    let mut table = "protocol,attacker,task,blue_wins,games\n".to_owned();
    for task in 0..tasks {
        let shared: f64 = random.sample(StandardNormal);
        for (protocol, logit) in [("p", 1.2), ("q", 0.6)] {
            let own = 0.6 * random.sample::<f64, _>(StandardNormal);
            for (attacker, strength) in [("x", 0.3), ("y", -0.3)] {
                let wins = random.sample(
                    Binomial::new(repeats, sigmoid(logit + 0.8 * shared + own - strength)).unwrap(),
                );
                writeln!(table, "{protocol},{attacker},{task},{wins},{repeats}").unwrap();
            }
        }
    }
    Games::read([Folder::with(table).path("t.csv")], &Columns::default().cluster("task")).unwrap()
}

/// For 1, 2 and 4 times the repeats: the error that was asked for, over the spread of the estimates
/// in studies of the median forecast's size.
fn forecasts_over_errors(runs: u64) -> [f64; 3] {
    let needs = |seed: u64| {
        let fit = Model::arena().fit(&tasks(&mut seeded(seed), 25, 3)).unwrap();
        let question = Power::half_width(Size::Elo(40.0)).between("p", "q");
        fit.intervals(Interval::Clustered, 0.95)
            .unwrap()
            .power(&question, Scale::default())
            .unwrap()
            .rows
    };
    let pilots: Vec<_> = (0..runs).into_par_iter().map(needs).collect();
    [0, 1, 2].map(|row| {
        let mut forecasts: Vec<usize> =
            pilots.iter().map(|rows| rows[row].tasks_needed.unwrap() as usize).collect();
        forecasts.sort_unstable();
        let [mean, square] = means(runs, |seed| {
            let games = tasks(&mut seeded(runs + seed), forecasts[forecasts.len() / 2], 3 << row);
            let ratings =
                Model::arena().fit(&games).unwrap().wald().unwrap().ratings(Scale::default()).rows;
            let elo =
                |name: &str| ratings.iter().find(|row| row.level == name).unwrap().elo.unwrap();
            [elo("p") - elo("q"), (elo("p") - elo("q")).powi(2)]
        });
        40.0 / 1.959_964 / (square - mean * mean).sqrt()
    })
}

/// The share of four protocols whose weakest matchup is found, evenly and then by plan, and the
/// squared error of its safety.
fn weak_spots(seed: u64) -> [f64; 4] {
    let mut found = [0.0; 4];
    for planned in [0, 1] {
        let mut random = seeded(seed);
        let mut arena = arena(4, 8, |_, _| 1.8 + 0.8 * random.sample::<f64, _>(StandardNormal));
        for matchup in &mut arena {
            matchup.play([40, 8][planned], &mut random);
        }
        for _ in 0..4 * planned {
            play_plan(&mut arena, &Plan::new(256.0).goal(Goal::Worst), &mut random);
        }
        for matchups in arena.chunks(8) {
            let observed = |matchup: &Matchup| matchup.wins as f64 / matchup.games as f64;
            let chosen =
                matchups.iter().min_by(|a, b| observed(a).total_cmp(&observed(b))).unwrap();
            let truth = matchups.iter().map(|matchup| matchup.chance).fold(1.0, f64::min);
            found[planned] += f64::from(chosen.chance == truth) / 4.0;
            found[2 + planned] += (observed(chosen) - truth).powi(2) / 4.0;
        }
    }
    found
}

fn study(runs: u64) {
    let [plain, anytime] = means(runs / 2, misses);
    println!("missed at any of 20 looks: {plain:.3} plain, {anytime:.3} anytime");
    assert!(anytime <= 0.05 && plain > 0.1, "{plain} and {anytime}");
    let ratios = forecasts_over_errors(2 * runs);
    println!("forecast over error: {ratios:.2?}");
    assert!(ratios.iter().all(|ratio| (0.85..1.15).contains(ratio)), "{ratios:?}");
    let [even, planned, even_error, planned_error] = means(runs, weak_spots);
    println!(
        "weak spots found: {even:.3} evenly, {planned:.3} by plan; error {:.3} and {:.3}",
        even_error.sqrt(),
        planned_error.sqrt()
    );
    assert!(planned >= even && planned_error <= even_error);
}

#[test]
fn stopping_forecasts_and_weak_spots() {
    study(120);
}

#[test]
#[ignore = "docs/planning.md has the command"]
fn planning_study() {
    study(2000);
}
