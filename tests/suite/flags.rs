//! A flag has its effect, or a warning says that it had none.

use crate::support::*;

const COUNTS: &str = "protocol,attacker,environment,blue_wins,red_wins
audit,x,shop,14,6
audit,y,shop,9,11
defer,x,shop,17,3
defer,y,shop,12,8
audit,x,lab,10,10
audit,y,lab,7,13
defer,x,lab,15,5
defer,y,lab,8,12
";

/// The standard normal's 90th percentile, from the tables.
const Z_90: f64 = 1.281_551_566;

fn unused_flags(ran: &Ran) -> Vec<&str> {
    let warnings = ran.err.lines().filter_map(|line| line.strip_prefix("warning: "));
    warnings.filter_map(|warning| warning.strip_suffix(" has no effect here")).collect()
}

fn with_saved_fits() -> Folder {
    let folder = Folder::with(COUNTS);
    folder.csv("fit t.csv --save wald.json");
    let bootstrap = "--interval bootstrap --replicates 50 --seed 7 --resample parametric";
    folder.csv(&format!("fit t.csv {bootstrap} --confidence 0.8 --save bootstrap.json"));
    folder
}

/// Whether a flag changes the numbers is found by running the verb without it.
#[test]
fn a_flag_gets_a_warning_exactly_when_the_result_is_the_same_without_it() {
    let folder = with_saved_fits();
    let intervals = [
        "--interval profile",
        "--confidence 0.9",
        "--replicates 60",
        "--seed 3",
        "--resample parametric",
    ];
    let scales = ["--base 1000", "--scale 200", "--anchor attacker=x:1500"];
    let check = |command: &str, flags: &[&str]| {
        let plain = folder.csv(command);
        assert_eq!(unused_flags(&plain), [""; 0], "{command}");
        for flag in flags {
            let name = flag.split(' ').next().unwrap();
            let ran = folder.csv(&format!("{command} {flag}"));
            let expected = if ran.out == plain.out { vec![name] } else { Vec::new() };
            assert_eq!(unused_flags(&ran), expected, "{command} {flag}");
        }
    };
    for command in [
        "fit t.csv",
        "fit t.csv --by environment",
        "fit t.csv --prior-sd 100",
        "intervals t.csv",
        "heatmap t.csv",
        "heatmap t.csv --prior-sd 100",
        "heatmap t.csv --matrix predicted",
        "contrasts t.csv",
    ] {
        check(command, &intervals);
        check(command, &scales);
    }
    check("fit t.csv --anchor attacker=x:1500", &scales[..2]);
    check("fit t.csv --interval bootstrap", &intervals[1..]);
    check("ranks t.csv", &intervals[2..]);
    check("ranks t.csv", &scales);
    check("check t.csv", &intervals);
    check("check t.csv", &["--base 1000", "--anchor attacker=x:1500"]);
    check("predict wald.json t.csv", &intervals);
    check("predict bootstrap.json t.csv", &intervals[..4]);
}

#[test]
fn an_unused_flag_is_a_coded_note_in_json_and_the_report_warns_too() {
    let folder = Folder::with(COUNTS);
    let json = folder.json("fit t.csv --replicates 500");
    assert!(json["notes"].as_array().unwrap().iter().any(|note| note["code"] == "unused_option"));
    let report = folder.run("report t.csv --replicates 50 --base 1000 --anchor attacker=x:1500");
    assert_eq!(report.status, Some(0));
    assert_eq!(unused_flags(&report), ["--base"]);
}

#[test]
fn a_saved_fit_does_not_repeat_the_unused_flags_of_the_run_that_saved_it() {
    let folder = Folder::with(COUNTS);
    let saving = folder.csv("fit t.csv --sheet results --seed 1 --save fit.json");
    assert_eq!(unused_flags(&saving), ["--sheet", "--seed"]);
    assert_eq!(folder.csv("predict fit.json t.csv").err, "");
}

#[test]
fn each_flag_of_predict_changes_only_its_own_setting() {
    let folder = with_saved_fits();
    let settings = |flag: &str| {
        let json = folder.json(&format!("predict bootstrap.json t.csv {flag}"));
        let bootstrap = &json["bootstrap"];
        let [replicates, seed, resample] =
            ["replicates", "seed", "resample"].map(|name| &bootstrap[name]);
        format!("{} {replicates} {seed} {resample}", json["confidence"])
    };
    assert_eq!(settings(""), r#"0.8 50 7 "parametric""#);
    assert_eq!(settings("--confidence 0.5"), r#"0.5 50 7 "parametric""#);
    assert_eq!(settings("--replicates 60"), r#"0.8 60 7 "parametric""#);
    assert_eq!(settings("--seed 1"), r#"0.8 50 1 "parametric""#);
    assert_eq!(settings("--resample games"), r#"0.8 50 7 "games""#);
}

/// The fixture holds 7 wins in 10 games, with a valid checksum and the rating of 5 in 10.
#[test]
fn ratings_that_changed_since_saving_are_a_warning_with_any_intervals() {
    let folder = Folder::with("protocol,attacker\naudit,x\n");
    for flags in ["", "--confidence 0.9", "--interval robust"] {
        let ran = folder.csv(&format!("predict tests/fixtures/changed_fit.json t.csv {flags}"));
        ran.says(&["warning: this release rates the games", "differently"]);
        close(ran.number("audit", "predicted"), 0.7, 1e-8);
    }
}

#[test]
fn confidence_gives_the_closed_form_limits_in_every_verb() {
    let folder = Folder::with("protocol,attacker,blue_wins,red_wins\naudit,x,7,3\ndefer,x,4,6\n");
    let logit = (7.0f64 / 3.0).ln();
    let variance: f64 = 1.0 / 7.0 + 1.0 / 3.0;
    let lower = logit - Z_90 * variance.sqrt();
    let at_80 = |command: &str| folder.csv(&format!("{command} --confidence 0.8"));
    close(at_80("fit t.csv").number("audit", "lower"), 1200.0 + ELO * lower, 1e-4);
    close(at_80("intervals t.csv").number("audit", "wald_lower"), 1200.0 + ELO * lower, 1e-4);
    close(at_80("heatmap t.csv").number("audit", "lower"), sigmoid(lower), 1e-7);
    folder.csv("fit t.csv --save fit.json");
    close(at_80("predict fit.json t.csv").number("audit", "lower"), sigmoid(lower), 1e-7);

    // The log odds ratio and Woolf's error: z = 1.32, which is clear at 80% and not at 95%.
    let difference = logit - (4.0f64 / 6.0).ln();
    let se = (variance + 1.0 / 4.0 + 1.0 / 6.0).sqrt();
    let contrasts = at_80("contrasts t.csv");
    close(contrasts.number("audit", "lower"), ELO * (difference - Z_90 * se), 1e-4);
    assert_eq!(at_80("ranks t.csv").row("audit")["rank_upper"], "1");
    assert_eq!(folder.csv("ranks t.csv").row("audit")["rank_upper"], "2");
}

#[test]
fn term_chooses_what_is_compared_and_ranked() {
    let counts = "protocol,attacker,environment,blue_wins,red_wins\np,x,lab,4,6\np,x,shop,18,2\n";
    let folder = Folder::with(counts);
    let contrasts = folder.csv("contrasts t.csv --term environment");
    assert_eq!(contrasts.rows().len(), 1);
    assert_eq!(contrasts.row("environment")["level"], "shop");
    let odds_ratio: f64 = (18.0 / 2.0) / (4.0 / 6.0);
    close(contrasts.number("shop", "difference"), ELO * odds_ratio.ln(), 1e-4);
    let woolf = [18.0, 2.0, 4.0, 6.0].iter().map(|count| 1.0 / count).sum::<f64>().sqrt();
    close(contrasts.number("shop", "se"), ELO * woolf, 1e-4);

    let ranks = folder.csv("ranks t.csv --term environment --replicates 50").rows();
    let order: Vec<String> =
        ranks.iter().map(|row| format!("{} {}", row["rank"], row["level"])).collect();
    assert_eq!(order, ["1 shop", "2 lab"]);
    folder.refuses("ranks t.csv --term enviroment", 1, &["did you mean \"environment\""]);
}

#[test]
fn rows_and_columns_choose_what_a_heatmap_pools() {
    let folder = Folder::with(COUNTS);
    let by_attacker = folder.csv("heatmap t.csv --rows environment");
    assert_eq!(by_attacker.rows().len(), 4);
    assert_eq!(by_attacker.row("shop x")["row"], "shop");
    close(by_attacker.number("shop x", "actual"), (14.0 + 17.0) / 40.0, 1e-9);
    close(by_attacker.number("lab y", "actual"), (7.0 + 8.0) / 40.0, 1e-9);

    let grid = folder.csv("heatmap t.csv --rows environment --columns protocol --matrix actual");
    close(grid.number("shop", "audit"), (14.0 + 9.0) / 40.0, 1e-9);
    close(grid.number("lab", "defer"), (15.0 + 8.0) / 40.0, 1e-9);
}

/// The odds are 1, 4 times that with the filter, 3 times for "strong", and half against "hard".
#[test]
fn a_heatmap_says_what_it_pools_and_can_keep_it_apart() {
    let folder = Folder::with(
        "model,defense,attacker,blue_wins,red_wins\nweak,none,easy,50,50\nweak,filter,easy,80,20\n\
         strong,none,easy,75,25\nweak,none,hard,30,60\n",
    );
    let pooled = folder.csv("heatmap t.csv --blue model,defense");
    close(pooled.number("weak easy", "actual"), 0.65, 1e-9);
    assert!(pooled.err.contains("--rows model:defense keeps them apart"), "{}", pooled.err);
    for format in ["svg", "markdown", "latex"] {
        let shown = folder.run(&format!("heatmap t.csv --blue model,defense --format {format}"));
        assert!(shown.out.contains("takes the games of every defense together"), "{format}");
    }
    let apart = folder.csv("heatmap t.csv --blue model,defense --rows model:defense");
    assert!(!apart.err.contains("together") && apart.rows().len() == 3 * 2, "{}", apart.err);
    close(apart.number("weak:filter easy", "actual"), 0.8, 1e-9);
    close(apart.number("weak:filter hard", "predicted"), 2.0 / 3.0, 1e-6);
    close(apart.number("strong:none hard", "predicted"), 0.6, 1e-6);
    let ratings = folder.run("fit t.csv --blue model,defense").out.replace('\n', " ");
    assert!(ratings.contains("That takes every defense together."), "{ratings}");
}
