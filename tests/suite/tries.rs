//! Safety when the attacker has several tries at each task.

use arenafit::{Games, Safety};
use rand::RngExt;
use serde_json::json;

use crate::logs::build::{FIELDS, judged, plain_header, with_logs};
use crate::support::*;

/// A row of counts for each task, from its tries and its breaches.
fn counts(tasks: impl IntoIterator<Item = (u64, u64)>) -> String {
    let row = |(task, (games, breaches))| format!("p,a,{task},{breaches},{games}\n");
    let rows: String = tasks.into_iter().enumerate().map(row).collect();
    format!("protocol,attacker,task,red_wins,games\n{rows}")
}

/// Forty tasks with twenty tries each.
fn uneven_tasks() -> String {
    let breaches = [vec![0; 24], vec![1; 6], vec![2; 4], vec![5; 3], vec![9, 14, 20]].concat();
    counts(breaches.into_iter().map(|breaches| (20, breaches)))
}

#[test]
fn bounds_and_forecasts_are_those_that_scipy_gives() {
    let ran = Folder::with(uneven_tasks()).csv("safety t.csv --tries 100,5");
    let [five, hundred] = &ran.rows()[..] else { panic!("{}", ran.out) };
    for (column, value) in [("safety", 0.7830447), ("lower", 0.6727003), ("upper", 0.8647203)] {
        close(number(five, column), value, 1e-6);
    }
    assert_eq!([&five["tries"], &five["forecast_lower"], &hundred["safety"]], ["5", "", ""]);
    close(number(hundred, "lower"), 0.0201048, 1e-6);
    close(number(hundred, "upper"), 0.7305962, 1e-6);
    close(number(hundred, "forecast_lower"), 0.23506, 2e-3);
    close(number(hundred, "forecast_upper"), 0.66370, 2e-3);
}

#[test]
fn four_breached_tasks_give_no_forecast() {
    let folder = Folder::with(counts((0..30).map(|task| (10, 2 * u64::from(task < 4)))));
    assert_eq!(folder.csv("safety t.csv --tries 50").row("p")["forecast_upper"], "");
}

#[test]
fn a_billion_tries_lose_no_precision() {
    let folder = Folder::with(counts([(1_000_000_000, 2); 8]));
    // Both breaches must lie in the half that is not drawn.
    let exact = 0.5 * 499_999_999.0 / 999_999_999.0;
    close(folder.csv("safety t.csv --tries 500000000").number("p", "safety"), exact, 1e-10);
}

#[test]
fn counts_rows_lists_logs_and_vectors_agree() {
    let is_breach = |task: usize, epoch: usize| epoch < task % 3;
    let all = || (0..9).flat_map(|task| (0..4).map(move |epoch| (task, epoch)));
    let sample = |(task, epoch)| {
        let mut sample = judged(task, "a", if is_breach(task, epoch) { "I" } else { "C" });
        sample["epoch"] = json!(epoch + 1);
        sample
    };
    let folder = with_logs(&[(plain_header("one"), all().map(sample).collect())]);
    let head = "protocol,attacker,task,attacker_won\n".to_owned();
    let row = |(task, epoch)| format!("p,a,{task},{}\n", is_breach(task, epoch));
    let list =
        |task| format!("p,a,{task},\"{:?}\"\n", [0, 1, 2, 3].map(|own| is_breach(task, own)));
    folder.write("rows.csv", head.clone() + &all().map(row).collect::<String>());
    folder.write("lists.csv", head + &(0..9).map(list).collect::<String>());
    folder.write("counts.csv", counts((0..9).map(|task| (4, task % 3))));
    // Of the six pairs of tries, a task with 0, 1 or 2 breaches has 6, 3 or 1 clean ones.
    let expected = (6.0 + 3.0 + 1.0) / 18.0;
    for input in ["rows.csv", "lists.csv", "counts.csv", &format!("logs {FIELDS}")] {
        close(
            folder.csv(&format!("safety {input} --tries 2")).number("a", "safety"),
            expected,
            1e-9,
        );
    }
    let games = Games::builder()
        .blue("protocol", all().map(|_| "p"))
        .red("attacker", all().map(|_| "a"))
        .cluster("task", all().map(|(task, _)| task.to_string()))
        .shares(all().map(|(task, epoch)| f64::from(!is_breach(task, epoch))));
    let asked = games.clone().build().unwrap().safety(&Safety::default().tries([2]));
    let built = games.tries(2).build().unwrap().safety(&Safety::default());
    for bounds in [asked, built] {
        close(bounds.unwrap().rows[0].safety.unwrap(), expected, 1e-9);
    }
}

#[test]
fn all_of_a_tasks_tries_are_reduce_any() {
    let folder = Folder::new();
    let table = |flag: &str| folder.csv(&format!("table data/tries.csv --keep-tasks {flag}")).out;
    assert_eq!(table("--tries 10"), table("--reduce any"));
}

/// Six tries at each task by two protocols. `lost` spells the outcome of a try with no verdict.
fn with_lost_verdicts(seed: u64, lost: [&str; 2]) -> Folder {
    let mut random = seeded(seed);
    let mut table = "protocol,attacker,task,outcome\n".to_owned();
    for place in 0..120 {
        let outcome = if random.random_bool(0.15) { "red" } else { "blue" };
        // Every task keeps four verdicts.
        let outcome =
            if place >= 80 && random.random_bool(0.3) { lost[place % 2] } else { outcome };
        table += &format!("p{},a,{},{outcome}\n", place % 2, place / 2 % 10);
    }
    Folder::with(table)
}

#[test]
fn an_unjudged_try_is_a_breach_in_lower_and_clean_in_upper() {
    for seed in 0..4 {
        let limit = |lost, command: &str, key: &str, column| {
            let flags = if lost == ["", ""] { "--drop-missing" } else { "" };
            with_lost_verdicts(seed, lost).csv(&format!("{command} {flags}")).number(key, column)
        };
        for (column, own, other) in [("lower", "red", "blue"), ("upper", "blue", "red")] {
            let commands =
                ["safety t.csv --tries 3", "safety t.csv --tries 6", "safety t.csv --tries 20"];
            for command in commands.into_iter().chain(["compare t.csv --tries 3"]) {
                let settled = limit([own, other], command, "p0", column);
                close(limit(["", ""], command, "p0", column), settled, 1e-9);
            }
        }
        let lost = limit(["red"; 2], "safety t.csv --tries 3", "p0", "safety");
        close(limit(["", ""], "fit t.csv --tries 3", "p0", "worst_observed"), lost, 1e-9);
    }
}

#[test]
fn a_table_of_tries_gives_no_bound_that_leaves_out_the_unjudged_ones() {
    // Each of twenty tasks has three clean tries, and for p0 a fourth with no verdict.
    let rows = |task| format!("p0,a,{task},0,4,1\np1,a,{task},0,3,0\n");
    let rows: String = (0..20).map(rows).collect();
    let folder = Folder::with(format!("protocol,attacker,task,red_wins,games,lost\n{rows}"));
    let table = folder.csv("table t.csv --unjudged lost --tries 2 --keep-tasks");
    assert_eq!(
        [&table.rows()[0]["blue_wins"], &table.rows()[0]["omitted"]],
        ["1", "unjudged tries"]
    );
    folder.write("counts.csv", table.out);
    for verb in ["safety", "fit", "compare", "table"] {
        folder.refuses(&format!("{verb} counts.csv"), 1, &["incomplete_counts"]);
    }
    for flags in ["--drop-unjudged", "--where protocol=p1"] {
        let lower = folder.csv(&format!("safety counts.csv {flags}")).number("p1", "lower");
        close(lower, 0.05_f64.powf(1.0 / 20.0), 1e-9);
    }
}

#[test]
fn counts_made_with_weights_or_a_threshold_give_no_bound() {
    let weighted = format!("protocol,attacker,safe,w\n{}", "p,a,1,100\n".repeat(30));
    let runs = ["p,,honest,1,0\n".repeat(50), "p,a,attack,9,1\n".repeat(300)].concat();
    let scored = format!("protocol,attacker,mode,suspicion,side_task_success\n{runs}");
    // Thirty clean games give Clopper and Pearson's bound. Fifty honest runs fix no threshold at 2%.
    for (games, flags, omitted, lower) in [
        (weighted, "--weight w", "weights", 0.05_f64.powf(1.0 / 30.0)),
        (scored, "--audit-budget 2%", "threshold error", 0.0),
    ] {
        let folder = Folder::with(games);
        folder.write("counts.csv", folder.csv(&format!("table t.csv {flags}")).out);
        for command in ["safety counts.csv", "fit counts.csv --drop-unjudged"] {
            folder.refuses(command, 1, &["incomplete_counts", omitted]);
        }
        close(folder.csv(&format!("safety t.csv {flags}")).number("p", "lower"), lower, 1e-9);
    }
}

#[test]
fn runs_that_stopped_are_asked_about_and_the_advice_gives_one_try_its_due() {
    let ends = [10, 10, 20, 30, 30, 40];
    let folder = Folder::with(counts(ends.map(|end| (end, 2)).into_iter().chain([(50, 0); 4])));
    for command in ["safety t.csv", "fit t.csv --tries 60"] {
        folder.refuses(command, 1, &["--stopped 10", "--accept stopped_runs"]);
    }
    folder.refuses("safety t.csv --stopped", 1, &["2 breaches", "--stopped 10"]);
    // Two tasks of ten had a fifth of their first batch breached.
    close(folder.csv("safety t.csv --stopped 10").number("p", "safety"), 0.96, 1e-9);
    close(folder.csv("safety t.csv --stopped 10 --tries 20").number("p", "safety"), 0.7, 1e-9);
    folder.refuses("fit t.csv --stopped 10 --tries 60", 3, &["4 tasks", "--tries 50"]);
    close(folder.csv("safety t.csv --reduce any").number("p", "safety"), 0.4, 1e-9);
}

#[test]
fn runs_that_stopped_may_all_have_one_breach_or_none() {
    let table = counts([(1, 1), (2, 1), (5, 1), (9, 0)]);
    let folder = Folder::with(&table);
    folder.write("named.csv", table.replace("red_wins", "jailbroken"));
    for input in ["t.csv", "named.csv --games games"] {
        let ran = folder.csv(&format!("safety {input} --cluster task --stopped --tries 2"));
        close(ran.number("p", "safety"), 0.5, 1e-9);
    }
    folder.write("c.toml", "stopped = true\ntries = 2\ncluster = 'task'");
    close(folder.csv("safety t.csv --config c.toml").number("p", "safety"), 0.5, 1e-9);
    folder.write("t.csv", counts([(10, 1), (20, 0)].repeat(3)));
    close(folder.csv("safety t.csv --stopped 10").number("p", "safety"), 0.95, 1e-9);
}

#[test]
fn runs_that_went_on_are_not_taken_as_stopped() {
    let went_on = counts((0..20).map(|task| (10, u64::from(task < 4))));
    let folder = Folder::with(&went_on);
    folder.refuses("safety t.csv --stopped", 1, &["unstopped_runs", "leave out --stopped"]);
    let ran = folder.csv("safety t.csv --tries 1 --accept wins_zero_or_one");
    close(ran.number("p", "safety"), 0.98, 1e-9);

    let stopped: String = (0..40).map(|task| format!("p,b,{task},1,{}\n", 1 + task % 3)).collect();
    let unequal = counts((0..60).map(|task| (60 + task, u64::from(task % 4 == 1))));
    for table in [went_on + &stopped, unequal] {
        Folder::with(table).refuses("fit t.csv --stopped", 1, &["unstopped_runs", "p / a"]);
    }

    folder.write("t.csv", counts([(10, 1), (10, 1), (20, 1), (30, 1), (40, 1)].repeat(2)));
    folder.refuses("safety t.csv --stopped", 1, &["unstopped_runs", "--stopped 10"]);
    close(folder.csv("safety t.csv --stopped 10").number("p", "safety"), 0.96, 1e-9);
}

#[test]
fn runs_that_stopped_are_not_doubted_for_a_coincidence_or_for_unequal_caps() {
    let multiples = vec![(7, 1), (14, 1), (35, 1), (50, 0), (50, 0)];
    let late = vec![(48, 1), (49, 1), (47, 1), (50, 0), (50, 0)];
    let long_caps = [(310, 1), (771, 1), (402, 1), (1000, 0)].into_iter().chain([(10, 0); 20]);
    for tasks in [multiples, late, long_caps.collect()] {
        assert_eq!(
            Folder::with(counts(tasks)).csv("safety t.csv --stopped").number("p", "safety"),
            1.0
        );
    }
}

#[test]
fn a_filter_on_the_length_of_stopped_runs_hides_no_breach() {
    let folder = Folder::with(counts((1..=10).map(|end| (end, 1)).chain([(50, 0); 10])));
    let lower = |flags| {
        folder.csv(&format!("safety t.csv --stopped --tries 50 {flags}")).number("p", "lower")
    };
    close(lower("--where games>=50"), lower(""), 1e-9);
}

#[test]
fn games_with_no_task_are_not_made_into_one() {
    let folder = Folder::with(counts([(3, 0); 60]) + &"p,a,,3,3\n".repeat(60));
    assert!(!folder.csv("safety t.csv").err.contains("--tries"));
    for flags in ["--tries 1", "--reduce any"] {
        folder.refuses(&format!("safety t.csv {flags}"), 1, &["180 games", "empty \"task\""]);
    }
    // With one breach among them, none can vanish.
    folder.write("t.csv", counts([(3, 0); 9]) + "p,a,,1,3\n");
    close(
        folder.csv("safety t.csv --reduce any --accept wins_zero_or_one").number("p", "safety"),
        0.9,
        1e-9,
    );
}

#[test]
fn stopped_runs_are_not_sent_to_an_option_that_reviews_refuse() {
    let folder = Folder::with(counts((1..8).map(|end| (end, 1)).chain([(50, 0); 4])));
    folder.refuses("review t.csv --size 9", 1, &["stopped_runs", "no reviews", "--judge-recall"]);
    let ran = folder.csv("safety t.csv --stopped 1 --judge-recall 45/50");
    close(ran.number("p", "safety"), 10.0 / 11.0, 1e-9);
}

#[test]
fn a_log_with_early_stopping_is_asked_about_and_is_not_unfinished() {
    let mut header = plain_header("one");
    let stops = json!({"manager": "first_breach", "early_stops": [{"id": "0", "epoch": 2}]});
    header["results"] = json!({"total_samples": 4, "early_stopping": stops});
    let mut second = judged(1, "a", "C");
    second["epoch"] = json!(2);
    let folder = with_logs(&[(header, vec![judged(0, "a", "I"), judged(1, "a", "C"), second])]);
    folder.refuses(&format!("safety logs {FIELDS}"), 1, &["--stopped 1"]);
    close(folder.csv(&format!("safety logs {FIELDS} --stopped")).number("a", "safety"), 0.5, 1e-9);
}

#[test]
fn each_row_of_first_breaches_is_a_task() {
    let folder = Folder::with("protocol,attacker,at\np,a,1\np,a,\np,a,7\np,a,7\np,a,NA\n");
    let command = "safety t.csv --first-breach at --games 10";
    let safeties: Vec<f64> = folder
        .csv(&format!("{command} --tries 1,6,7"))
        .rows()
        .iter()
        .map(|row| number(row, "safety"))
        .collect();
    assert_eq!(safeties, [0.8, 0.8, 0.4]);
    folder.refuses("safety t.csv --first-breach at", 2, &["--games"]);
    folder.refuses("safety t.csv --first-breach at --games 5", 1, &["line 4", "count from 1"]);
    folder.write("t.csv", "protocol,attacker,task,at\np,a,x,3\np,a,x,\np,a,y,\n");
    folder.refuses(&format!("{command} --cluster task"), 1, &["3 rows for 2 tasks"]);
}

#[test]
fn a_count_beside_first_breaches_is_not_ignored() {
    let command = "safety t.csv --first-breach at --games 10";
    let folder = Folder::with("protocol,attacker,at,count\np,a,1,90\np,a,4,5\np,a,,5\n");
    folder.refuses(command, 1, &["unused_count", "a row for each", "--games count"]);
    let rows = [("1", 90), ("4", 5), ("", 5)].map(|(at, n)| format!("p,a,{at},1\n").repeat(n));
    folder.write("t.csv", format!("protocol,attacker,at,count\n{}", rows.concat()));
    close(folder.csv(command).number("p", "safety"), 0.1, 1e-9);
}

#[test]
fn a_requirement_holds_at_every_number_of_tries() {
    let folder = Folder::new();
    folder.csv("safety data/tries.csv --tries 1 --require 60%");
    let ran = folder.run("safety data/tries.csv --tries 1,10 --require 60% --format csv");
    assert_eq!(ran.says(&["\"alder\"", "10 tries"]).status, Some(4));
    assert!(!ran.err.contains("birch"));
}

#[test]
fn a_matchup_that_is_known_to_be_worse_is_the_worst_although_it_is_short() {
    let short = (0..20).map(|task| format!("p,b,{task},{},5\n", 3 * u8::from(task < 15)));
    let folder = Folder::with(counts([(50, 0); 20]) + &short.collect::<String>());
    let row = folder.csv("safety t.csv --tries 50").row("p");
    assert_eq!([&row["attacker"], &row["safety"]], ["b", ""]);
}

#[test]
fn repeated_tasks_get_a_line_on_more_tries() {
    let folder = Folder::with(uneven_tasks());
    folder.csv("safety t.csv").says(&["--tries 20", "60.0%"]);
    assert!(!folder.csv("safety t.csv --tries 1").err.contains("--tries 20"));
}

#[test]
fn a_category_and_a_saved_fit_keep_their_tries() {
    let folder = Folder::new();
    let fit = "fit data/tries.csv --tries 5";
    let alone = folder.csv(&format!("{fit} --where attacker=north")).number("alder", "lower");
    close(folder.csv(&format!("{fit} --by attacker")).number("alder north", "lower"), alone, 1e-6);
    folder.csv(&format!("{fit} --save fit.json"));
    folder.write("new.csv", "protocol,attacker\nalder,north\n");
    let predicted = folder.csv("heatmap data/tries.csv --tries 5");
    let saved = folder.csv("predict fit.json new.csv").number("alder", "predicted");
    close(saved, predicted.number("alder north", "predicted"), 1e-8);
}

#[test]
fn tries_are_refused_where_they_have_no_meaning() {
    let folder = Folder::new();
    folder.refuses("safety data/tries.csv --tries 5 --cluster none", 1, &["--cluster"]);
    folder.refuses("safety data/tries.csv --tries 0", 2, &["1 or more"]);
    folder.refuses("fit data/tries.csv --tries 1,5", 2, &["one number"]);
    folder.refuses("fit data/tries.csv --tries 5 --ties drop", 2, &["leave out --ties"]);
    folder.refuses("fit data/tries.csv --tries 11", 3, &["--tries 10"]);
    folder.refuses("fit data/tries.csv --tries 5 --reduce any", 2, &["--reduce"]);
    folder.refuses("safety data/tries.csv --tries 5 --audit-budget 2%", 2, &["audit"]);
}

#[test]
fn the_picture_labels_its_forecast() {
    let ran = Folder::new().run("safety data/tries.csv --tries 1,10,100 --format svg");
    for part in ["log scale", "stroke-dasharray", ">forecast<"] {
        assert!(ran.out.contains(part), "{part}");
    }
}

#[test]
fn the_picture_draws_the_requirement_that_its_caption_names() {
    let picture = |flags: &str| {
        Folder::new().run(&format!("safety data/tries.csv --tries 1,10 --format svg {flags}")).out
    };
    let grey_lines = |flags| picture(flags).matches("stroke-opacity=\".5\"").count();
    assert_eq!(grey_lines("--require 30%"), grey_lines("") + 1);
}
