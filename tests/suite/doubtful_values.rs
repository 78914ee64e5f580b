//! A fit leaves empty or widens each value that it knows to be wrong.

use std::fmt::Write;

use arenafit::{Bootstrap, Columns, Fit, Games, Interval, Model, Scale};

use crate::support::*;

/// p is nearly safe against all but d, which barely troubles the others.
fn weak_spot() -> Folder {
    let mut table = "protocol,attacker,blue_wins,games\n".to_owned();
    for (protocol, usual, against_d) in [("p", 195, 50), ("q", 150, 185), ("r", 110, 180)] {
        for attacker in ["a", "b", "c", "d"] {
            let wins = if attacker == "d" { against_d } else { usual };
            writeln!(table, "{protocol},{attacker},{wins},200").unwrap();
        }
    }
    Folder::with(table)
}

#[test]
fn a_misfit_is_clustered_by_matchup_unless_clusters_are_declined() {
    let folder = weak_spot();
    for verb in ["fit", "contrasts", "heatmap", "fit --method firth", "fit --prior-sd 60"] {
        let limits = |flags: &str| -> Vec<String> {
            let rows = folder.csv(&format!("{verb} t.csv {flags}")).rows();
            rows.iter().map(|row| format!("{:.4}", number(row, "lower"))).collect()
        };
        assert_eq!(limits(""), limits("--cluster protocol:attacker"), "{verb}");
        assert_eq!(limits("--cluster none"), limits("--interval wald"), "{verb}");
        assert_ne!(limits(""), limits("--cluster none"), "{verb}");
    }
    assert!(folder.run("fit t.csv").out.contains("clustered intervals by matchup"));
    let side_by_side = folder.csv("intervals t.csv").number("p", "clustered_se");
    assert_eq!(side_by_side, folder.csv("fit t.csv").number("p", "se"));
    assert_eq!(folder.csv("ranks t.csv").row("p")["p_first"], "");
    folder.csv("power t.csv --half-width 50").says(&["tasks here are matchups"]);
}

#[test]
fn the_library_and_a_saved_fit_agree_on_clustering_by_matchup() {
    let folder = weak_spot();
    for (columns, flags, kind) in [
        (Columns::default(), "", Interval::Clustered),
        (Columns::default().cluster("none"), "--cluster none", Interval::Wald),
    ] {
        let games = Games::read([folder.path("t.csv")], &columns).unwrap();
        assert_eq!(Model::arena().fit(&games).unwrap().default_interval(), kind);
        let shown = folder.csv(&format!("fit t.csv --save fit.json {flags}"));
        let (fit, intervals) = Fit::load(folder.path("fit.json")).unwrap();
        assert_eq!(fit.default_interval(), kind);
        let first = &intervals.ratings(Scale::default()).rows[0];
        close(first.se.unwrap(), shown.number(&first.level, "se"), 1e-6);
    }
}

#[test]
fn a_refuted_worst_case_is_left_empty() {
    let ran = weak_spot().csv("fit t.csv");
    assert_eq!(ran.says(&["weak spot"]).row("p")["worst_safety"], "");
    assert_eq!(ran.number("p", "worst_observed"), 0.25);
}

#[test]
fn one_lost_game_elsewhere_does_not_hide_a_refutation() {
    let folder = weak_spot();
    folder.write("t.csv", folder.read("t.csv") + "p,e,0,1\nq,e,190,200\nr,e,190,200\n");
    let ran = folder.csv("fit t.csv");
    assert_eq!([&ran.row("p")["worst_attacker"], &ran.row("p")["worst_safety"]], ["e", ""]);
    ran.says(&["25.0% facing \"d\""]);
}

#[test]
fn unjudged_games_are_in_no_rating_and_count_against_the_worst_case() {
    let rated = |drops: bool| {
        let games = Games::builder()
            .blue("protocol", ["p", "p", "q", "q", "r", "s", "s"])
            .red("attacker", ["x", "y", "x", "y", "x", "x", "y"])
            .wins([45.0, 45.0, 45.0, 45.0, 0.0, 45.0, 0.0], [5.0, 5.0, 5.0, 5.0, 0.0, 5.0, 0.0])
            .unjudged([0.0, 150.0, 0.0, 0.0, 9.0, 0.0, 1.0])
            .drop_unjudged(drops);
        let fit = Model::arena().fit(&games.build().unwrap()).unwrap();
        let rows = fit.wald().unwrap().ratings(Scale::default()).rows;
        ["p", "q", "r", "s"].map(|name| rows.iter().find(|row| row.level == name).unwrap().clone())
    };
    let [p, q, r, s] = rated(false);
    close(p.elo.unwrap(), 1200.0 + ELO * 9f64.ln(), 1e-6);
    assert_eq!((p.worst_observed, p.worst_safety), (Some(45.0 / 200.0), None));
    close(q.worst_safety.unwrap(), 0.9, 1e-9);
    assert_eq!((r.status(), r.worst_observed), ("unrated", None));
    assert_eq!((s.worst_observed, s.worst_safety), (Some(0.0), None));
    let [p, ..] = rated(true);
    assert_eq!(p.worst_observed, Some(0.9));
    close(p.worst_safety.unwrap(), 0.9, 1e-9);
}

#[test]
fn terms_have_p_values_only_for_independent_games_that_the_model_fits() {
    let p_value = |ran: Ran| ran.row("term protocol")["p_value"].clone();
    let folder = weak_spot();
    assert_eq!(p_value(folder.csv("check t.csv")), "");
    assert_eq!(p_value(folder.csv("check data/arena.csv --cluster task")), "");
    assert_ne!(p_value(folder.csv("check data/arena.csv --cluster none")), "");
}

#[test]
fn a_separated_level_has_no_chance_of_being_first_and_no_draws() {
    let table = |last: &str| {
        Folder::with(format!("protocol,attacker,blue_wins,games\np,x,70,100\nq,x,60,100\n{last}\n"))
    };
    let hopeless = table("r,x,0,100");
    let ranks = hopeless.csv("ranks t.csv --term protocol");
    assert_eq!(ranks.row("r")["p_first"], "");
    close(ranks.number("p", "p_first") + ranks.number("q", "p_first"), 1.0, 1e-9);
    let unbeaten = table("r,x,3,3").csv("ranks t.csv --term protocol");
    assert!(unbeaten.rows().iter().all(|row| row["p_first"].is_empty()));

    let games = Games::read([hopeless.path("t.csv")], &Columns::default()).unwrap();
    let refits = Model::arena().fit(&games).unwrap().bootstrap(&Bootstrap::new(20)).unwrap();
    assert!(refits.draws(Scale::default()).iter().all(|draw| draw[0] > 0.0 && draw[2].is_nan()));
}

#[test]
fn ranks_allow_the_order_that_like_for_like_games_show() {
    // b beats a, but loses to c, which a crushes.
    let folder = Folder::with("left,right,wins,losses\na,b,40,60\na,c,9000,1000\nb,c,3000,7000\n");
    let ranks = folder.csv("ranks t.csv --cluster none");
    assert_eq!([ranks.number("a", "rank"), ranks.number("b", "rank")], [1.0, 3.0]);
    assert_eq!([ranks.number("a", "rank_upper"), ranks.number("b", "rank_lower")], [3.0, 1.0]);
}

#[test]
fn a_threshold_that_rests_on_under_one_audit_could_catch_nothing() {
    let mut table = "protocol,attacker,mode,suspicion,side_task_success\n".to_owned();
    for run in 0..20 {
        writeln!(table, "p,,honest,{run},0").unwrap();
    }
    for run in 0..200 {
        writeln!(table, "p,x,attack,{},1", if run < 160 { 50 } else { 0 }).unwrap();
    }
    let folder = Folder::with(table);
    // With 20 honest runs, 5% is one audit. Four attacks in five score above them all.
    let afforded = folder.csv("fit t.csv --audit-budget 5%");
    close(afforded.number("p", "lower"), 1200.0 + ELO * (4.0f64.ln() - 1.96 / 32f64.sqrt()), 12.0);
    // Firth's estimate for no wins in 200 games.
    let guessed = folder.csv("fit t.csv --audit-budget 1%");
    close(guessed.number("p", "lower"), 1200.0 + ELO * (0.5f64 / 200.5).ln(), 0.1);
}

#[test]
fn a_random_term_survives_a_protocol_that_never_lost() {
    let mut table = "protocol,attacker,task,blue_wins,games\n".to_owned();
    for (protocol, wins) in [("a", [5; 6]), ("b", [5, 5, 4, 5, 2, 3]), ("c", [5, 4, 3, 4, 0, 1])] {
        for task in 0..30 {
            writeln!(table, "{protocol},x,t{task},{},5", wins[task % 6]).unwrap();
        }
    }
    let folder = Folder::with(table);
    // From a dense version of Laplace's criterion in NumPy, maximised by numerical derivatives.
    let spread = folder.json("fit t.csv --random task")["prior_sd"]["task"].as_f64().unwrap();
    close(spread, 316.762, 0.01);
    let ran = folder.csv("fit t.csv --random task");
    assert_eq!(ran.row("a")["status"], "separated");
    for (level, elo) in [("a", 2432.153), ("b", 1579.688), ("c", 1275.342)] {
        close(ran.number(level, "elo"), elo, 0.01);
    }
    folder.refuses("fit t.csv --random task --method ml", 3, &["no finite answer"]);
}

#[test]
fn the_library_refuses_a_confidence_under_a_half() {
    let games = Games::read([project("data/arena.csv")], &Columns::default()).unwrap();
    let fit = Model::arena().fit(&games).unwrap();
    let errors = [
        fit.intervals(Interval::Wald, 0.05).unwrap_err(),
        fit.bootstrap(&Bootstrap::new(8)).unwrap().intervals(0.49).unwrap_err(),
        games.safety(&arenafit::Safety::default().confidence(0.05)).unwrap_err(),
        games.compare(&arenafit::Compare::default().confidence(0.05)).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.to_string().contains("from 0.5")));
}

#[test]
fn the_library_asks_before_it_fits_or_plans_merged_tasks() {
    let folder = Folder::new();
    folder.csv("table data/arena.csv --cluster task -o merged.csv");
    let games = Games::read([folder.path("merged.csv")], &Columns::default()).unwrap();
    let errors = [Model::arena().fit(&games).err(), games.plan(&arenafit::Plan::new(500.0)).err()];
    assert!(errors.into_iter().all(|error| error.unwrap().questions() == ["merged_tasks"]));
}

/// "a" is rated far above "b" through "c". Where the two met the same attacker, "b" won one game more.
const WEAKLY_REVERSED: &str = "protocol,attacker,blue_wins,red_wins
a,x,10,10
b,x,11,9
a,y,900,100
c,y,500,500
b,z,500,500
c,z,500,500
";

#[test]
fn ranks_are_never_sure_of_an_order_that_compare_reverses() {
    let folder = Folder::with(WEAKLY_REVERSED);
    let as_red = "--blue attacker --red protocol --blue-wins red_wins --red-wins blue_wins";
    for roles in ["", as_red] {
        let flags = format!("t.csv --cluster none --term protocol {roles}");
        let ranks = folder.csv(&format!("ranks {flags} --replicates 50"));
        assert_eq!(ranks.row("a")["rank"], "1");
        assert_eq!(ranks.row("b")["rank_lower"], "1", "{roles}");
        assert!(ranks.number("a", "rank_upper") >= ranks.number("b", "rank"), "{roles}");
        assert_ne!(ranks.row("c")["rank_lower"], "1", "{roles}");
    }
}

#[test]
fn a_difference_that_the_games_reverse_gets_no_star() {
    let folder = Folder::with(WEAKLY_REVERSED.replace("b,x,11,9", "b,x,18,2"));
    let shown = folder.run("contrasts t.csv --cluster none --term protocol").out;
    let is_starred = |pair: [&str; 2]| {
        let row = shown.lines().find(|line| line.split_whitespace().take(2).eq(pair));
        row.unwrap().ends_with('*')
    };
    assert!(is_starred(["a", "c"]) && !is_starred(["a", "b"]), "{shown}");
}
