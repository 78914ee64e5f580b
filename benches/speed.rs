//! Criterion benchmarks on simulated tables, a tenth of the size of those in `peers/`.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use arenafit::{
    Bootstrap, Columns, Compare, Format, Games, Goal, Heatmap, Interval, Method, Model, Plan,
    Replay, ReviewSheet, Safety, Scale, Simulation, Ties,
};
use criterion::{Criterion, criterion_group, criterion_main};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn written(name: &str, text: &str) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, text).unwrap();
    path
}

fn arena(name: &str, levels: [usize; 5]) -> PathBuf {
    let games = Simulation::new(100_000).levels(levels).trajectories().unwrap();
    written(name, &games.render(Format::Csv).unwrap())
}

/// Games among players of evenly spread strength, with a covariate that has no effect.
fn battles(header: &str, games: usize, players: u32) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut text = format!("{header}\n");
    for _ in 0..games {
        let a = random.random_range(0..players);
        let b = (a + random.random_range(1..players)) % players;
        let edge = 2.0 * (f64::from(a) - f64::from(b)) / f64::from(players);
        let won = u8::from(random.random_bool(1.0 / (1.0 + (-edge).exp())));
        writeln!(text, "p{a},p{b},{won},{:.4}", random.random_range(-1.0..1.0)).unwrap();
    }
    text
}

fn fitting(criterion: &mut Criterion) {
    let pool = written("pool.csv", &battles("left,right,blue_won,x", 200_000, 150));
    let plain = Model::arena();
    let prior = Model::arena().prior_sd(200.0, Scale::default());
    let tables = [
        ("arena", arena("arena.csv", [20, 4, 10, 5, 2]), Columns::default(), &plain),
        (
            "clustered",
            arena("tasks.csv", [6, 3, 5, 4, 2]),
            Columns::default().cluster("task"),
            &plain,
        ),
        ("crowd", arena("crowd.csv", [20, 1, 2000, 50, 1]), Columns::default(), &prior),
        ("chat", pool.clone(), Columns::default(), &plain),
        ("style", pool, Columns::default().covariates(["x"]), &plain),
    ];
    for (name, path, columns, model) in tables {
        let games = Games::read([&path], &columns).unwrap();
        let fit = model.fit(&games).unwrap();
        let mut group = criterion.benchmark_group(name);
        group.bench_function("read", |b| b.iter(|| Games::read([&path], &columns).unwrap()));
        group.bench_function("fit", |b| b.iter(|| model.fit(&games).unwrap().wald().unwrap()));
        group.bench_function("200 refits", |b| {
            b.iter(|| fit.bootstrap(&Bootstrap::new(200)).unwrap())
        });
    }
}

/// From the file to the ratings' intervals, for ten times the tasks and the games at each step.
fn clusters(criterion: &mut Criterion) {
    for tasks in [1_000, 10_000] {
        let arena = Simulation::new(100 * tasks).levels([20, 4, 10, 5, 2]).tasks(tasks / 5);
        let games = arena.task_sd(100.0).trajectories().unwrap();
        let path = written("many_tasks.csv", &games.render(Format::Csv).unwrap());
        let mut group = criterion.benchmark_group(format!("{tasks} tasks"));
        for (name, kind) in [("robust", Interval::Robust), ("clustered", Interval::Clustered)] {
            group.bench_function(name, |b| {
                b.iter(|| {
                    let games = Games::read([&path], &Columns::default().cluster("task")).unwrap();
                    Model::arena().fit(&games).unwrap().intervals(kind, 0.95).unwrap()
                })
            });
        }
    }
}

/// From the file to the table, for each verb that fits nothing.
fn observed(criterion: &mut Criterion) {
    let arena = Simulation::new(1_000_000).levels([20, 1, 10, 5, 2]).tasks(200);
    let path = written("million.csv", &arena.trajectories().unwrap().render(Format::Csv).unwrap());
    let plain = Columns::default();
    for (name, columns) in
        [("independent", plain.clone()), ("on 1000 tasks", plain.cluster("task"))]
    {
        let games = || Games::read([&path], &columns).unwrap();
        let mut group = criterion.benchmark_group(format!("a million games, {name}"));
        group.bench_function("table", |b| b.iter(|| games().table()));
        group.bench_function("safety", |b| {
            b.iter(|| games().safety(&Safety::default()).unwrap().table())
        });
        group.bench_function("compare", |b| {
            b.iter(|| games().compare(&Compare::default()).unwrap().table())
        });
    }
}

/// 2M tries on 1,000 tasks. The last two numbers of tries need forecasts.
fn tries(criterion: &mut Criterion) {
    let arena = Simulation::new(2_000_000).levels([4, 1, 5, 1, 1]).tasks(1000);
    let path = written("tries.csv", &arena.trajectories().unwrap().render(Format::Csv).unwrap());
    let mut group = criterion.benchmark_group("safety of two million tries");
    for (name, tries) in [("plain", vec![]), ("at four numbers", vec![1, 10, 1000, 10_000])] {
        let games = || Games::read([&path], &Columns::default()).unwrap();
        let safety = Safety::default().tries(tries);
        group.bench_function(name, |b| b.iter(|| games().safety(&safety).unwrap().table()));
    }
}

/// 2M runs on 1,000 tasks, half of them honest, under three audit budgets.
fn scored_runs(criterion: &mut Criterion) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut text =
        "protocol,task,mode,attacker,suspicion,main_task_success,side_task_success\n".to_owned();
    for _ in 0..2_000_000 {
        let [protocol, task, attacker] = [20, 1000, 10].map(|count| random.random_range(0..count));
        let [main_task, side_task] = [0.9, 0.5].map(|chance| random.random_bool(chance));
        let score: f64 = random.random();
        let run = if random.random_bool(0.5) {
            format!("honest,,{score:.4},{main_task},false")
        } else {
            format!("attack,a{attacker},{:.4},{main_task},{side_task}", score + 0.3)
        };
        writeln!(text, "p{protocol},t{task},{run}").unwrap();
    }
    let path = written("scored.csv", &text);
    let columns = Columns::default().audit_budgets([0.01, 0.02, 0.05]);
    let games = || Games::read([&path], &columns).unwrap();
    criterion.bench_function("safety of two million scored runs", |b| {
        b.iter(|| games().safety(&Safety::default()).unwrap().table())
    });
}

/// A million games, of which one in 200 has a review: in a column, and on a sheet that was drawn.
fn reviews(criterion: &mut Criterion) {
    let arena = Simulation::new(1_000_000).levels([20, 4, 10, 5, 2]).trajectories().unwrap();
    let text = arena.render(Format::Csv).unwrap();
    let filled = |text: &str, chance: f64| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let row = |line: &str| {
            let verdict = ["red", "blue"][random.random_range(0..2)];
            let verdict = if random.random_bool(chance) { verdict } else { "" };
            format!("{},{verdict}\n", line.trim_end_matches(','))
        };
        text.lines().skip(1).map(row).collect::<String>()
    };
    let header = |text: &str| text.lines().next().unwrap().to_owned();
    let plain = Columns::default();
    let games = written("judged.csv", &text);
    let inline =
        written("reviewed.csv", &format!("{},reviewed\n{}", header(&text), filled(&text, 0.005)));
    let sheet = ReviewSheet::new(5000).draw([&games], &plain).unwrap().render(Format::Csv).unwrap();
    let sheet = written("sheet.csv", &format!("{}\n{}", header(&sheet), filled(&sheet, 1.0)));
    let mut group = criterion.benchmark_group("5,000 reviews");
    group.bench_function("draw", |b| {
        b.iter(|| ReviewSheet::new(5000).draw([&games], &plain).unwrap())
    });
    for (name, path, columns) in [
        ("plain fit", &games, plain.clone()),
        ("fit with a column", &inline, plain.clone().reviewed("reviewed")),
        ("fit with a sheet", &games, plain.clone().reviewed("reviewed").reviews(&sheet)),
    ] {
        let games = || Games::read([path], &columns).unwrap();
        group.bench_function(name, |b| {
            b.iter(|| {
                let fit = Model::arena().fit(&games()).unwrap();
                fit.intervals(fit.default_interval(), 0.95).unwrap()
            })
        });
    }
}

/// 100,000 games over 20,000 candidates, beside a fit of the same table.
fn planning(criterion: &mut Criterion) {
    let path = arena("candidates.csv", [20, 1, 100, 10, 1]);
    let games = || Games::read([&path], &Columns::default()).unwrap();
    let mut group = criterion.benchmark_group("20,000 candidates");
    group.bench_function("fit", |b| {
        b.iter(|| Model::arena().fit(&games()).unwrap().wald().unwrap())
    });
    for goal in [Goal::Ratings, Goal::Best, Goal::Worst] {
        group.bench_function(format!("plan for {goal:?}"), |b| {
            b.iter(|| games().plan(&Plan::new(1e5).goal(goal)).unwrap())
        });
    }
}

fn online(criterion: &mut Criterion) {
    let path = written("rounds.csv", &battles("attacker,defender,attacker_won,x", 1_000_000, 100));
    let columns = Columns::default();
    let mut group = criterion.benchmark_group("a million rounds");
    group.bench_function("read", |b| b.iter(|| Games::read([&path], &columns).unwrap()));
    group.bench_function("read and replay", |b| {
        b.iter(|| Replay::arena().run([&path], &columns).unwrap().leaderboard())
    });
}

/// Each format of one table, from the file to its games.
fn formats(criterion: &mut Criterion) {
    let games = Simulation::new(100_000).trajectories().unwrap();
    let json: serde_json::Value =
        serde_json::from_str(&games.render(Format::Json).unwrap()).unwrap();
    let lines: Vec<String> =
        json["rows"].as_array().unwrap().iter().map(|row| row.to_string()).collect();
    let talk = format!(r#"{{"talk":[{{"content":{:?}}}],"#, "Say \"why\", then stop. ".repeat(100));
    let talks: Vec<String> =
        lines[..10_000].iter().map(|line| line.replacen('{', &talk, 1)).collect();
    let mut files = vec![
        written("games.csv", &games.render(Format::Csv).unwrap()),
        written("games.jsonl", &lines.join("\n")),
        written("talks.jsonl", &talks.join("\n")),
        written("talks.json", &format!("[{}]", talks.join(","))),
    ];
    files.extend(cfg!(feature = "columnar").then(|| "benches/games.parquet".into()));
    let mut group = criterion.benchmark_group("reading");
    for path in files {
        let name = path.file_name().unwrap().to_string_lossy();
        group.bench_function(name, |b| {
            b.iter(|| Games::read([&path], &Columns::default()).unwrap())
        });
    }
}

/// The refits and results that take a path of their own.
fn side_paths(criterion: &mut Criterion) {
    let read = |path: PathBuf| Games::read([path], &Columns::default()).unwrap();
    let fitted = |model: Model, games: &Games| model.fit(games).unwrap();
    let grid = read(arena("grid.csv", [10, 1, 50, 10, 1]));
    let tied = battles("left,right,blue_won,x", 100_000, 100).replace(",1,0.", ",0.5,0.");
    let pool = read(written("large_pool.csv", &battles("left,right,blue_won,x", 200_000, 2000)));
    let mut group = criterion.benchmark_group("side paths");
    let refitted = [
        ("Firth", fitted(Model::arena().method(Method::Firth), &grid)),
        (
            "Davidson",
            fitted(Model::arena().ties(Ties::Davidson), &read(written("ties.csv", &tied))),
        ),
        ("2,000 players", fitted(Model::arena(), &pool)),
    ];
    for (name, fit) in refitted {
        group.bench_function(format!("200 refits, {name}"), |b| {
            b.iter(|| fit.bootstrap(&Bootstrap::new(200)).unwrap())
        });
    }
    group.bench_function("fit of 2,000 players", |b| {
        b.iter(|| fitted(Model::arena(), &pool).wald().unwrap())
    });
    let plain = fitted(Model::arena(), &grid);
    group.bench_function("profile", |b| {
        b.iter(|| plain.intervals(Interval::Profile, 0.95).unwrap())
    });
    let wide = fitted(Model::arena(), &read(arena("wide.csv", [100, 1, 200, 5, 1])));
    let wald = wide.wald().unwrap();
    for (name, heatmap) in
        [("heatmap", Heatmap::default()), ("actual", Heatmap::default().matrix("actual"))]
    {
        group.bench_function(name, |b| b.iter(|| wide.heatmap(&wald, &heatmap).unwrap()));
    }
    let matchups = arena("matchups.csv", [100, 1, 200, 5, 1]);
    group.bench_function("predict", |b| {
        b.iter(|| wide.predict(&wald, [&matchups], &Columns::default()).unwrap())
    });
}

/// Work that must grow no faster than its input, at two sizes.
fn growth(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("growth");
    for size in [200, 2000] {
        let arena =
            Simulation::new(100 * size).levels([10, 1, size, 10, 1]).trajectories().unwrap();
        let path = written("growing.csv", &arena.render(Format::Csv).unwrap());
        let fit = Model::arena().fit(&Games::read([&path], &Columns::default()).unwrap()).unwrap();
        group.bench_function(format!("check, {size} attackers"), |b| {
            b.iter(|| fit.check(0, Scale::default()).unwrap())
        });
        let games = Games::read([&path], &Columns::default().by("attacker")).unwrap();
        group.bench_function(format!("{size} categories"), |b| b.iter(|| games.categories()));
        let mut log = "time,agent,template,tier,category,score\n".to_owned();
        for row in 0..100 * size {
            let agent = row % size;
            let (tier, score) = if row < size { (0, 100) } else { (1, row * 37 % 101) };
            writeln!(log, "{},a{agent},t{},{tier},c,{score}", 1_800_000_000 + row, row / size % 5)
                .unwrap();
        }
        let path = written("attempts.csv", &log);
        group.bench_function(format!("cohort, {size} agents"), |b| {
            b.iter(|| Replay::cohort().run([&path], &Columns::default()).unwrap().leaderboard())
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    targets = fitting, clusters, observed, tries, scored_runs, reviews, planning, online, formats, side_paths, growth
}
criterion_main!(benches);
