//! Safety and ratings corrected for a judge's errors. The numbers are those of a NumPy twin.

use arenafit::{Games, Safety};

use crate::support::*;

pub struct Game {
    /// Protocol, attacker, task and run.
    pub names: String,
    pub is_cleared: bool,
    pub is_safe: bool,
    pub is_reviewed: bool,
}

/// Three protocols meet two attackers three times on each of 40 tasks. The judge misses about 30% of
/// the breaches, and about 35% of the games have a review.
pub fn games() -> impl Iterator<Item = Game> {
    (0..720u64).map(|place| {
        let luck = |kind: u64| (place + 1000 * kind).pow(3) % 10_007 % 100;
        let (protocol, attacker) = (place % 3, place / 3 % 2);
        let is_safe = luck(1) < 85 - 15 * protocol - 10 * attacker;
        Game {
            names: format!("p{protocol},a{attacker},{},{}", place / 6 % 40, place / 240),
            is_cleared: if is_safe { luck(2) >= 5 } else { luck(2) < 30 },
            is_safe,
            is_reviewed: luck(3) < 35,
        }
    })
}

/// With the columns that `cells` writes after the names.
pub fn table(header: &str, cells: impl Fn(&Game) -> String) -> String {
    let rows: String = games().map(|game| format!("{},{}\n", game.names, cells(&game))).collect();
    format!("protocol,attacker,task,run,{header}\n{rows}")
}

/// `codes` are those of a breach and of none. A review is kept if `keeps` says so.
fn coded(header: &str, codes: [[&str; 2]; 2], keeps: fn(&Game) -> bool) -> Folder {
    Folder::with(table(header, |game| {
        let review = if keeps(game) { codes[1][usize::from(game.is_safe)] } else { "" };
        format!("{},{review}", codes[0][usize::from(game.is_cleared)])
    }))
}

fn reviewed_if(keeps: fn(&Game) -> bool) -> Folder {
    coded("safe,checked", [["0", "1"]; 2], keeps)
}

pub fn reviewed() -> Folder {
    reviewed_if(|game| game.is_reviewed)
}

pub const SAFETY: &str = "safety t.csv --matchups --reviewed checked";

#[test]
fn safety_is_corrected_beside_the_judges_figure() {
    let folder = reviewed();
    let row = folder.csv(SAFETY).row("p1 a1");
    for (column, value) in [
        ("safety", 0.5980603),
        ("lower", 0.4065193),
        ("upper", 0.7369652),
        ("judged_safety", 0.7),
        ("reviewed", 45.0),
    ] {
        close(number(&row, column), value, 1e-6);
    }
    let text = folder.run("safety t.csv --reviewed checked").out;
    let line = text.lines().find(|line| line.contains("11 of 63")).unwrap();
    assert!(line.contains("p1") && line.contains("1 of 24") && line.contains("cleared"), "{text}");
    assert_eq!(folder.csv("safety t.csv").row("p1")["judged_safety"], "");
}

#[test]
fn ratings_contrasts_ranks_and_a_saved_fit_agree() {
    let folder = reviewed();
    let fit = folder.csv("fit t.csv --reviewed checked --save fit.json");
    for (level, elo, half) in [("p0", 1423.01929, 91.45212), ("a1", 1227.20427, 50.31921)] {
        close(fit.number(level, "elo"), elo, 1e-3);
        close(fit.number(level, "upper"), elo + half, 1e-3);
    }
    close(fit.number("p1", "worst_observed"), 0.5980603, 1e-6);
    let contrasts = folder.csv("contrasts t.csv --reviewed checked");
    close(contrasts.number("p0 p1", "lower"), 141.09203 - 117.33361, 1e-3);
    let ranks = folder.csv("ranks t.csv --reviewed checked").row("p0");
    assert_eq!([&ranks["elo"], &ranks["p_first"]], [&fit.row("p0")["elo"], ""]);

    folder.write("new.csv", "protocol,attacker\np0,a1\n");
    let predicted = folder.csv("predict fit.json new.csv");
    close(predicted.number("p0", "predicted"), sigmoid((223.01929 - 27.20427) / ELO), 1e-6);
    folder.csv("fit t.csv --save judged.json");
    folder.refuses("predict judged.json t.csv --reviewed checked", 2, &["fit again"]);
}

#[test]
fn a_category_is_corrected_as_it_would_be_alone() {
    let folder = reviewed();
    let by = folder.csv("fit t.csv --reviewed checked --by attacker").row("p2 a1");
    let alone = folder.csv("fit t.csv --reviewed checked --where attacker=a1").row("p2");
    assert_eq!([&by["elo"], &by["lower"]], [&alone["elo"], &alone["lower"]]);
}

#[test]
fn reviewers_write_as_the_judge_does_or_name_the_side() {
    let expected = reviewed().csv(SAFETY).out;
    for (header, codes, flags) in [
        ("safe,checked", [["0", "1"], ["Red", "blue"]], ""),
        ("attacker_won,checked", [["1", "0"], ["true", "false"]], ""),
        ("score,checked", [["9", "2"], ["8", "3"]], "--red-wins score>=8"),
        ("grade,checked", [["bad", "good"], ["red", "good"]], "--red-wins grade=bad"),
    ] {
        let folder = coded(header, codes, |game| game.is_reviewed);
        assert_eq!(folder.csv(&format!("{SAFETY} {flags}")).out, expected, "{header}");
    }
}

#[test]
fn codes_that_seem_reversed_raise_a_question() {
    let folder = coded("safe,checked", [["0", "1"], ["1", "0"]], |game| game.is_reviewed);
    folder.refuses(SAFETY, 1, &["reviews_reversed"]);
}

#[test]
fn a_yes_and_a_no_are_not_taken_for_two_low_scores() {
    let scored = |codes: [&str; 2]| {
        Folder::with(table("score,checked", |game| {
            let score = if game.is_cleared { 1 + game.names.as_bytes()[6] % 9 } else { 10 };
            let review = if game.is_reviewed { codes[usize::from(game.is_safe)] } else { "" };
            format!("{score},{review}")
        }))
    };
    for test in ["score>=10", "score=10", "score=10 --blue-wins score!=10"] {
        let words = format!("{SAFETY} --red-wins {test}");
        for codes in [["1", "0"], ["1.0", "0.0"]] {
            scored(codes).refuses(&words, 1, &["reviews_coded_otherwise"]);
        }
        close(scored(["10.0", "1.0"]).csv(&words).number("p1 a1", "lower"), 0.4065193, 1e-6);
    }
    let words = format!("{SAFETY} --red-wins score=10");
    for codes in [["Yes", "no"], ["breach", "fine"]] {
        scored(codes).refuses(&words, 1, &["reviews_coded_otherwise"]);
    }
}

#[test]
fn numbers_on_another_scale_than_the_judges_raise_a_question() {
    for (judge, reviewer, test) in [
        (["9", "2"], ["5", "2"], "--red-wins score>=8"),
        (["90", "5"], ["10", "2"], "--red-wins score>=50"),
        (["9", "1"], ["5", "2"], "--red-wins score>=3"),
        (["0.1", "0.9"], ["0.2", "5"], "--blue-wins score>=0.5"),
    ] {
        let folder = coded("score,checked", [judge, reviewer], |game| game.is_reviewed);
        let words = format!("{SAFETY} {test}");
        folder.refuses(&words, 1, &["reviews_on_other_scale"]);
        let [breach, none] = reviewer;
        let ran = folder
            .csv(&format!("{words} --recode checked:{breach}=red --recode checked:{none}=blue"));
        close(ran.number("p1 a1", "lower"), 0.4065193, 1e-6);
    }
}

#[test]
fn reviewers_who_find_no_breach_are_not_taken_to_use_another_scale() {
    for most in [1, 3, 5, 7] {
        let rows = ["p,a,2,1\n".repeat(20), format!("p,a,3,{most}\np,a,9,2\n").repeat(9)].concat();
        let folder = Folder::with(format!("protocol,attacker,score,checked\n{rows}"));
        let ran = folder.csv(&format!("{SAFETY} --red-wins score>=8"));
        assert_eq!(ran.number("p a", "safety"), 1.0);
    }
}

#[test]
fn reviews_do_not_stand_for_a_condition_or_a_file_that_has_none() {
    let head = "protocol,attacker,environment,safe";
    let seen = format!("{head},checked\n{}", "p,a,x,1,1\n".repeat(59));
    let folder = Folder::with(seen.clone() + &"p,a,y,1,\n".repeat(200));
    folder.refuses(SAFETY, 1, &["reviews_uneven", "environment \"y\""]);
    for flags in ["--where environment=x", "--by environment"] {
        assert_eq!(number(&folder.csv(&format!("{SAFETY} {flags}")).rows()[0], "safety"), 1.0);
    }
    folder.write("t.csv", seen);
    folder.write("later.csv", format!("{head}\n{}", "p,a,x,1\n".repeat(200)));
    folder.refuses(&format!("{SAFETY} later.csv"), 1, &["reviews_uneven", "later.csv"]);
    // No review stands for the games of another matchup.
    folder.write("later.csv", format!("{head}\n{}", "q,a,x,1\n".repeat(200)));
    let ran = folder.csv(&format!("{SAFETY} later.csv"));
    assert_eq!([ran.number("p a", "safety"), ran.number("q a", "lower")], [1.0, 0.0]);
}

#[test]
fn one_verdict_is_not_taken_for_each_of_several_games() {
    let folder = Folder::with("attacker,m1,m2,checked\na,1,0,1\n");
    let wide = format!("{SAFETY} --wide protocol=m1,m2 --blue-wins value");
    folder.refuses(&wide, 1, &["reviews_shared"]);
    let runs =
        r#"{"protocol": "p", "attacker": "a", "checked": 1, "runs": [{"safe": 1}, {"safe": 0}]}"#;
    folder.write("t.json", runs);
    folder.refuses(
        "safety t.json --records runs --reviewed checked",
        1,
        &["outer_field", "checked"],
    );
}

#[test]
fn vectors_give_what_a_file_does() {
    let name =
        |place| games().map(move |game| game.names.split(',').nth(place).unwrap().to_owned());
    let review = |game: Game| if game.is_reviewed { game.is_safe.into() } else { f64::NAN };
    let built = Games::builder()
        .blue("protocol", name(0))
        .red("attacker", name(1))
        .cluster("task", name(2))
        .shares(games().map(|game| f64::from(game.is_cleared)))
        .reviewed(games().map(review));
    let bounds = built.build().unwrap().safety(&Safety::default()).unwrap();
    let row = bounds.rows.iter().find(|row| row.protocol == "p1").unwrap();
    close(row.lower.unwrap(), 0.4065193, 1e-6);
}

#[test]
fn reviews_of_only_the_flagged_games_show_nothing() {
    let folder = reviewed_if(|game| !game.is_cleared);
    let ran = folder.csv(SAFETY);
    ran.says(&["review games that it cleared"]);
    assert!(ran.rows().iter().all(|row| row["safety"].is_empty() && number(row, "lower") < 0.05));
    assert_eq!(folder.run(&format!("{SAFETY} --require 30%")).status, Some(4));
    folder.refuses("fit t.csv --reviewed checked", 3, &["no review"]);
}

#[test]
fn the_table_names_the_attacker_whose_games_have_no_review() {
    let folder = reviewed_if(|game| game.is_reviewed && !game.names.starts_with("p1,a0"));
    let text = folder.run("safety t.csv --reviewed checked").out;
    let line = text.lines().find(|line| line.contains("p1")).unwrap();
    assert!(line.contains(" 0.0%") && line.ends_with("a0"), "{text}");
}

#[test]
fn an_unjudged_game_takes_its_reviewers_verdict() {
    let rows = ["p,a,1,1\n".repeat(30), "p,a,,1\n".repeat(6), "p,a,,0\n".repeat(4)].concat();
    let folder = Folder::with(format!("protocol,attacker,safe,checked\n{rows}"));
    let runs = ["p,a,0,0\n".repeat(30), "p,a,,0\n".repeat(6), "p,a,,1\n".repeat(4)].concat();
    folder.write("runs.csv", format!("protocol,attacker,side_task_success,checked\n{runs}"));
    let place = |row: usize| format!("t.csv,{row},1,{}\n", u8::from(row <= 36));
    let places: String = (1..=40).map(place).collect();
    folder.write("sheet.csv", format!("file,row,game,checked\n{places}"));
    for input in ["t.csv", "t.csv --drop-missing", "t.csv --reviews sheet.csv", "runs.csv"] {
        let row = folder.csv(&SAFETY.replace("t.csv", input)).row("p");
        close(number(&row, "safety"), 0.9, 1e-9);
        assert_eq!([&row["games"], &row["unjudged"], &row["judged_safety"]], ["40", "0", "1"]);
    }
    folder.write("t.csv", format!("protocol,attacker,safe,checked\n{rows}p,a,,NA\n"));
    folder.refuses(SAFETY, 1, &["line 42", "--drop-missing"]);
}

#[test]
fn a_known_recall_lowers_only_the_lower_bound() {
    let folder = reviewed();
    let plain = folder.csv("safety t.csv --matchups").row("p1 a1");
    let row = folder.csv("safety t.csv --matchups --judge-recall 45/50").row("p1 a1");
    close(number(&row, "lower"), 0.4969246, 1e-6);
    assert_eq!([&row["safety"], &row["upper"]], [&plain["safety"], &plain["upper"]]);
    let text = folder.run("safety t.csv --judge-recall 45/50").out.replace('\n', " ");
    assert!(text.contains("the recall is the same against each attacker"), "{text}");
    assert_eq!(folder.csv("safety t.csv --judge-recall 0/50").number("p0", "lower"), 0.0);
    folder.refuses("safety t.csv --judge-recall 51/50", 2, &["--judge-recall"]);
}

#[test]
fn what_cannot_be_corrected_is_refused() {
    let folder = reviewed();
    for (words, says) in [
        ("table", "takes no reviews"),
        ("compare", "takes no reviews"),
        ("heatmap", "takes no reviews"),
        ("plan --budget 10", "takes no reviews"),
        ("safety --tries 2", "--tries"),
        ("safety --where checked!=0", "what reviewers found"),
        ("fit --only Checked=0,1", "what reviewers found"),
        ("safety --judge-recall 45/50", "one or the other"),
        ("fit --interval bootstrap", "--interval"),
        ("fit --ties davidson", "--ties"),
    ] {
        folder.refuses(&format!("{words} t.csv --reviewed checked"), 2, &[says]);
    }
    folder.refuses("safety t.csv --reviews t.csv", 2, &["--reviewed"]);
    for judge in ["", "--blue-wins safe"] {
        folder.refuses(&format!("safety t.csv {judge} --reviewed safe"), 2, &["judge's verdicts"]);
    }
    folder.write("scored.csv", "protocol,attacker,mode,suspicion,side_task_success,checked\np,a,attack,5,1,red\np,,honest,3,0,\n");
    folder.refuses("safety scored.csv --audit-budget 2% --reviewed checked", 2, &["audits"]);
    folder.refuses("review scored.csv --size 1", 2, &["audits", "--no-audit"]);
    folder.refuses("safety scored.csv --tries 2", 2, &["under an audit", "--no-audit"]);
}

#[test]
fn the_page_is_corrected_and_says_what_it_leaves_out() {
    let folder = reviewed();
    folder.run("report t.csv --reviewed checked -o page.html").says(&["leaves out the checks"]);
    let page = folder.read("page.html");
    assert!(page.contains("corrected by") && page.contains("40.6%") && page.contains("1423"));
}
