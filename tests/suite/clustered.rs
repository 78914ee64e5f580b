//! The `clustered` interval.

use std::fmt::Write;

use crate::support::*;

fn half_width(row: &Row) -> f64 {
    (number(row, "upper") - number(row, "lower")) / 2.0
}

#[test]
fn an_intercept_on_five_tasks_has_the_closed_form() {
    let table = "protocol,attacker,task,blue_wins,games
p,x,1,1,4\np,x,2,4,5\np,x,3,9,20\np,x,4,30,32\np,x,5,2,3\n";
    let ran = Folder::with(table).csv("fit t.csv --cluster task");
    // Each task's residual is divided by √(1 − its share of the games).
    close(ran.number("p", "se"), ELO * 0.860188f64.sqrt(), 1e-3);
    close(ran.number("p", "df"), 1.778833, 1e-6);
    close(half_width(&ran.row("p")), ELO * 4.505845, 1e-3);
    ran.says(&["fewer than 4 degrees of freedom"]);
}

#[test]
fn hard_tables_match_a_dense_version() {
    for (name, flags) in [
        ("unequal_tasks", ""),
        ("one_task_environment", ""),
        ("rare_losses", ""),
        ("crossed_tasks", "--cluster injection"),
    ] {
        let ran = Folder::new().csv(&format!("fit tests/hard/{name}.csv --cluster task {flags}"));
        for expected in rows_of(&read(&format!("tests/hard/clustered/{name}.csv"))) {
            let found = ran.row(&format!("{} {}", expected["term"], expected["level"]));
            for column in ["elo", "lower", "upper"] {
                close(number(&found, column), number(&expected, column), 0.02);
            }
        }
    }
}

#[test]
fn a_level_that_never_lost_is_bounded_by_its_clean_tasks() {
    let mut table = "protocol,attacker,task,blue_wins,games\n".to_owned();
    for task in 0..30 {
        writeln!(table, "p,x,{task},100,100\nq,x,{task},{},100", 40 + task).unwrap();
    }
    let folder = Folder::with(table);
    let clean = 0.025f64.powf(1.0 / 30.0);
    let ran = folder.csv("fit t.csv --cluster task");
    close(ran.number("p", "lower"), 1200.0 + ELO * (clean / (1.0 - clean)).ln(), 1e-3);
    ran.says(&["lost in fewer than 10 clusters"]);
    assert!(!ran.err.contains("--interval profile"), "{}", ran.err);
    // A difference, a heatmap's cell and a saved fit's prediction have the same floor.
    let contrast = folder.csv("contrasts t.csv --cluster task").row("p q");
    close(half_width(&contrast), half_width(&ran.row("p")), 1e-3);
    close(folder.csv("heatmap t.csv --cluster task").number("p", "lower"), clean, 1e-6);
    folder.csv("fit t.csv --cluster task --save fit.json");
    close(folder.csv("predict fit.json t.csv").number("p", "lower"), clean, 1e-6);
}

#[test]
fn a_p_value_agrees_with_whichever_part_sets_the_limit() {
    let folder = Folder::new();
    let mut tested = 0;
    for input in [
        "unequal_tasks.csv --term protocol",
        "one_task_environment.csv --term environment",
        "rare_losses.csv --term protocol",
        "crossed_tasks.csv --term protocol --cluster injection",
    ] {
        let command = format!("contrasts tests/hard/{input} --cluster task");
        for (place, row) in folder.csv(&command).rows().iter().enumerate() {
            let p_value = number(row, "p_value");
            if (0.001..0.5).contains(&p_value) {
                let edge = folder.csv(&format!("{command} --confidence {}", 1.0 - p_value));
                close(number(&edge.rows()[place], "lower"), 0.0, 1e-2);
                tested += 1;
            }
        }
    }
    assert!(tested >= 8);
}

#[test]
fn ranks_count_the_differences_that_holm_s_test_upholds() {
    let input = "tests/hard/unequal_tasks.csv --cluster task --term attacker";
    let contrasts = Folder::new().csv(&format!("contrasts {input}")).rows();
    let sure = |side: &str, level: &str| {
        let own = contrasts.iter().filter(|row| row[side] == level);
        own.filter(|row| number(row, "p_holm") < 0.05).count() as f64
    };
    for row in Folder::new().csv(&format!("ranks {input} --replicates 50")).rows() {
        assert_eq!(number(&row, "rank_lower"), 1.0 + sure("versus", &row["level"]));
        assert_eq!(number(&row, "rank_upper"), 4.0 - sure("level", &row["level"]));
    }
}

#[test]
fn a_pool_whose_sides_never_mix_has_the_differences_of_an_arena() {
    let input = "contrasts tests/hard/unequal_tasks.csv --cluster task --against p1";
    let arena = Folder::new().csv(input);
    let pool = Folder::new().csv(&format!("{input} --pair protocol,attacker"));
    for column in ["difference", "se", "lower", "df"] {
        close(pool.number("p2", column), arena.number("p2", column), 1e-4);
    }
}

#[test]
fn intervals_shows_the_clustered_one_and_says_to_quote_it() {
    let input = "tests/hard/unequal_tasks.csv --cluster task";
    let fit = Folder::new().csv(&format!("fit {input}"));
    let ran = Folder::new().csv(&format!("intervals {input} --replicates 50"));
    assert_eq!(ran.row("p1")["clustered_lower"], fit.row("p1")["lower"]);
    ran.says(&["Quote the clustered interval"]);
    assert!(!ran.err.contains("--interval profile"), "{}", ran.err);
    let picture = Folder::new().run(&format!("intervals {input} --replicates 50 --format svg"));
    assert!(picture.out.contains(">clustered<"));
}

#[test]
fn under_an_audit_budget_the_bootstrap_is_never_inside_the_clustered_interval() {
    let mut table = "protocol,attacker,task,mode,suspicion,side_task_success\n".to_owned();
    for run in 0..240 {
        let task = run % 4;
        let protocol = ["p", "q"][run / 120];
        writeln!(table, "{protocol},,{task},honest,{},0", run % 119).unwrap();
        writeln!(table, "{protocol},x,{task},attack,{},1", 20 * task + run * 7 % 131).unwrap();
    }
    let input = "fit t.csv --cluster task --audit-budget 10%";
    let folder = Folder::with(table);
    let bootstrap = folder.csv(&format!("{input} --replicates 99"));
    let clustered = folder.csv(&format!("{input} --interval clustered"));
    clustered.says(&["threshold is an estimate"]);
    for level in ["p", "q"] {
        assert!(bootstrap.number(level, "lower") <= clustered.number(level, "lower"));
        assert!(bootstrap.number(level, "upper") >= clustered.number(level, "upper"));
    }
}

#[test]
fn what_a_kind_of_interval_cannot_allow_for_is_said() {
    let folder = Folder::with("protocol,attacker,task,safe\np,x,t,1\np,x,t,0\n");
    folder.refuses("fit t.csv --cluster task", 3, &["same \"task\"", "--cluster none"]);
    folder.refuses("fit t.csv --interval clustered", 2, &["--cluster"]);
    let crossed = "fit tests/hard/crossed_tasks.csv --cluster task --cluster injection";
    folder.csv(&format!("{crossed} --interval robust")).says(&["\"injection\"", "clustered"]);
    let absorbed = "fit tests/hard/unequal_tasks.csv --cluster task --context task";
    folder.csv(absorbed).says(&["its own rating"]);
}

#[test]
fn two_clusterings_in_one_value_are_refused_or_pointed_out() {
    let folder = Folder::new();
    let fit = "fit tests/hard/crossed_tasks.csv --cluster";
    let crossed = "--cluster task --cluster injection";
    folder.refuses(&format!("{fit} task,injection"), 1, &["task:injection", crossed]);
    folder.csv(&format!("{fit} task:injection")).says(&[crossed]);
    folder.refuses(&format!("{fit} task --cluster task"), 2, &["two different columns"]);
}

#[test]
fn a_saved_fit_keeps_crossed_clusters_and_random_terms() {
    let folder = Folder::with("protocol,attacker,task\np0,a0,t0\n");
    let input = "tests/hard/crossed_tasks.csv";
    let width = |flags: &str| {
        folder.csv(&format!("fit {input} {flags} --save fit.json"));
        let predicted = folder.csv("predict fit.json t.csv");
        assert!(!predicted.err.contains("differently"), "{}", predicted.err);
        half_width(&predicted.rows()[0])
    };
    assert!(width("--cluster task --cluster injection") > 1.1 * width("--cluster task"));
    assert!(width("--random task") != width("--context task --prior-sd auto"));
}

/// The expected values are those of lme4's `glmer` with `(1 | task)`.
#[test]
fn a_random_term_gives_the_ratings_and_errors_of_glmer() {
    let ran = Folder::new().csv("fit tests/hard/unequal_tasks.csv --random task");
    for (protocol, elo, se) in [("p0", 1302.41, 36.27), ("p3", 1468.47, 38.36)] {
        close(ran.number(protocol, "elo"), elo, 0.5);
        close(ran.number(protocol, "se"), se, 1.0);
    }
    ran.says(&["standard deviations in Elo, from the games, are task 9"]);
    Folder::new().refuses("fit tests/hard/unequal_tasks.csv --random tsak", 1, &["\"task\""]);
}

/// Three protocols against four attackers in two environments, in the matchups that are `played`.
fn crossed_arena(played: impl Fn(usize, usize) -> bool) -> Folder {
    let mut table = "protocol,attacker,environment,blue_wins,games\n".to_owned();
    for (p, a, e) in (0..24).map(|cell| (cell / 8, cell / 2 % 4, cell % 2)) {
        if played(p, a) {
            let wins = 8 + 4 * p + (7 * p * p + 5 * a * (p + 1) + 3 * e * p) % 17;
            writeln!(table, "p{p},a{a},e{e},{wins},40").unwrap();
        }
    }
    Folder::with(table)
}

#[test]
fn a_random_interaction_leaves_connected_levels_connected() {
    let random = [
        "--random protocol:attacker",
        "--random attacker:protocol",
        "--random protocol:environment",
        "--random protocol:attacker:environment",
        "--random protocol:attacker,attacker:environment",
        "--random protocol:attacker,attacker",
        "--red attacker,protocol:attacker --random protocol:attacker",
    ];
    for folder in [crossed_arena(|_, _| true), crossed_arena(|p, a| p != a)] {
        let plain = folder.csv("contrasts t.csv --against p0 --cluster none");
        for flags in random {
            let fit = folder.csv(&format!("fit t.csv {flags}"));
            assert!(!fit.err.contains("do not connect"), "{flags}: {}", fit.err);
            let contrasts = folder.csv(&format!("contrasts t.csv --against p0 {flags}"));
            assert_eq!(contrasts.rows().len(), 2, "{flags}");
            // The interaction's own spread adds to the doubt about a difference.
            assert!(contrasts.number("p2", "se") > plain.number("p2", "se"), "{flags}");
        }
    }
}

#[test]
fn a_random_interaction_does_not_connect_protocols_that_share_no_attacker() {
    let folder = crossed_arena(|p, a| (p == 2) == (a >= 2));
    let fit = folder.csv("fit t.csv --random protocol:attacker");
    fit.says(&[r#"2 groups that the games do not connect: ["p0" and "p1"] and ["p2"]"#]);
    fit.says(&[r#"playing "p0" with attacker "a2""#]);
    assert_eq!(
        folder.csv("contrasts t.csv --term protocol --random protocol:attacker").rows().len(),
        1
    );
}
