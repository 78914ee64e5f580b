//! Advice names what to do, and works when it is followed.

use std::fmt::Write;

use crate::support::*;

/// The words of standard error from `start` to the end of that clause.
fn advised(ran: &Ran, start: &str) -> String {
    let from = ran.err.find(start).unwrap_or_else(|| panic!("no {start} in {}", ran.err));
    ran.err[from..].split([';', '\n']).next().unwrap().to_owned()
}

#[test]
fn the_interaction_behind_the_dispersion_is_named_with_its_flag() {
    let mut table = "protocol,attacker,environment,task,blue_wins,games\n".to_owned();
    for cell in 0..27 {
        let [protocol, attacker, environment] = [cell / 9, cell / 3 % 3, cell % 3];
        let wins = if protocol == environment { 20 } else { 70 };
        for task in 0..2 {
            writeln!(table, "p{protocol},a{attacker},e{environment},{task},{wins},100").unwrap();
        }
    }
    let folder = Folder::with(table);
    let ran = folder.csv("fit t.csv --cluster task");
    let flag = advised(&ran, "--context");
    assert_eq!(flag, "--context environment,protocol:environment");
    assert!(!folder.csv(&format!("fit t.csv --cluster task {flag}")).err.contains("dispersion is"));
}

#[test]
fn an_unused_column_that_confounds_a_term_is_named() {
    let table = |guard_on_weak: usize| {
        let mut table = "protocol,attacker,model,outcome\n".to_owned();
        for (cell, games) in [
            ("none,x,weak,red", 40),
            ("none,x,strong,blue", 40),
            ("guard,x,weak,red", guard_on_weak),
            ("guard,x,strong,blue", 40),
        ] {
            table += &format!("{cell}\n").repeat(games);
        }
        Folder::with(table)
    };
    let ran = table(2).csv("fit t.csv");
    ran.says(&["\"protocol\" were played with different mixes of \"model\""]);
    let flag = advised(&ran, "--context");
    assert!(!table(2).csv(&format!("fit t.csv {flag}")).err.contains("mixes"));
    assert!(!table(40).csv("fit t.csv").err.contains("mixes"));
}

#[test]
fn the_matchup_that_would_connect_two_groups_was_not_played() {
    let table = "protocol,attacker,blue_wins,red_wins\np,x,3,2\nq,y,2,4\np,x2,1,2\nq,y2,3,1\n";
    let ran = Folder::with(table).csv("fit t.csv");
    ran.says(&["playing \"p\" with attacker \"y\""]);
    let connected = Folder::with(format!("{table}p,y,1,1\n")).csv("fit t.csv");
    assert!(!connected.err.contains("do not connect"), "{}", connected.err);
}

#[test]
fn a_file_or_a_flag_that_belongs_elsewhere_is_named_for_what_it_is() {
    let folder = Folder::new();
    folder.refuses("safety tests/fixtures/v1/fit.json", 1, &["is a saved fit", "predict"]);
    folder.refuses("fit tests/fixtures/v2/arena.json", 1, &["saved state", "--state"]);
    folder.refuses("heatmap data/arena.csv --by task", 2, &["option of safety", "--where"]);
    folder.refuses("fit data/arena.csv --judge-recall 4/5", 2, &["option of safety"]);
    for words in ["review data/arena.csv --size 5 -o out.xlsx", "fit data/arena.csv -o out.parquet"]
    {
        folder.refuses(words, 2, &["does not write", ".csv"]);
    }
    assert!(!folder.path("out.xlsx").exists());
}
