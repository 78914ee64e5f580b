//! `power`.

use std::fmt::Write;

use crate::support::*;

const Z: f64 = 1.959_964;

#[test]
fn without_clusters_the_games_grow_as_the_square() {
    let folder = Folder::with("protocol,attacker,blue_wins,games\np,x,80,100\nq,x,50,100\n");
    let se = ELO * (1.0f64 / 80.0 + 1.0 / 20.0).sqrt();
    let row = folder.csv("power t.csv --half-width 20").row("p");
    assert_eq!(number(&row, "games_needed"), (200.0 * (Z * se / 20.0).powi(2)).ceil());
    assert_eq!([&row["tasks_needed"], &row["floor_se"], &row["versus"]], ["", "0", ""]);
    // 2 points at 80% take 1.96² · 0.8 · 0.2 / 0.02² = 1,536.6 games, and the table has twice that.
    assert_eq!(folder.csv("power t.csv --half-width 2%").number("p", "games_needed"), 3074.0);
    let gap = folder.csv("power t.csv --gap 50 --power 0.9").row("p q");
    let variance = se * se + ELO * ELO * 0.04;
    assert_eq!(
        number(&gap, "games_needed"),
        (200.0 * variance * ((Z + 1.281_552) / 50.0).powi(2)).ceil()
    );
    assert!(
        folder.csv("power t.csv --half-width 20 --anytime").number("p", "games_needed")
            > 2.4 * number(&row, "games_needed")
    );
}

fn tasks(games: u32) -> Folder {
    let mut table = "protocol,attacker,task,blue_wins,games\n".to_owned();
    for task in 0..20 {
        writeln!(
            table,
            "p,x,{task},{},{games}",
            [0, games / 4, games - games / 4, games][task % 4]
        )
        .unwrap();
    }
    Folder::with(table)
}

#[test]
fn repeats_remove_only_the_variance_within_tasks() {
    let ran = tasks(4).csv("power t.csv --cluster task --half-width 30");
    // At p = ½ a game's influence is 1/20 logits. Ten tasks have y (m − y) / (m − 1) = 1, and the
    // residuals' squares sum to 50.
    let within = ELO * ELO * 10.0 / 400.0;
    let total = ELO * ELO * 50.0 / 400.0 * 20.0 / 19.0;
    for (row, repeats) in ran.rows().iter().zip([1.0, 2.0, 4.0]) {
        let growth = (total - within + within / repeats) / (30.0 / Z).powi(2);
        close(number(row, "se"), total.sqrt(), 1e-4);
        close(number(row, "floor_se"), (total - within).sqrt(), 1e-4);
        assert_eq!(
            [number(row, "repeats"), number(row, "tasks_needed")],
            [repeats, (20.0 * growth).ceil()]
        );
        assert_eq!(number(row, "games_needed"), (80.0 * repeats * growth).ceil());
    }
    assert!(tasks(4).run("power t.csv --cluster task --half-width 30").out.contains("more tasks"));
    let once = tasks(1).csv("power t.csv --cluster task --half-width 30");
    once.says(&["under half of the games repeat", "rough"]);
    assert_eq!(
        once.rows().iter().map(|row| row["tasks_needed"].is_empty()).collect::<Vec<_>>(),
        [false, true, true]
    );
}

#[test]
fn a_size_is_required_and_checked() {
    let folder = tasks(4);
    folder.refuses("power t.csv", 2, &["--half-width", "--gap"]);
    folder.refuses("power t.csv --half-width 0", 2, &["above 0"]);
    folder.refuses("power t.csv --gap 5 --power 80", 2, &["0.8"]);
    folder.csv("power t.csv --half-width 5 --power 0.9").says(&["--power has no effect"]);
    let by = folder.csv(
        "power data/arena.csv --gap 50 --by environment --between resampling --between spot_checks",
    );
    assert_eq!((by.rows().len(), &by.rows()[0]["group"][..]), (12, "coding"));
}
