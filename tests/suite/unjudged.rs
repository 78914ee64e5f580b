//! Games with no verdict, and the questions on who won.

use arenafit::{Games, Model, Scale};
use rand::RngExt;

use crate::support::{Folder, close, number, seeded};

/// A table in which each row is there so many times.
fn table(header: &str, rows: &[(&str, usize)]) -> Folder {
    let rows = rows.iter().map(|(row, copies)| format!("p,a,{row}\n").repeat(*copies));
    Folder::with(format!("protocol,attacker,{header}\n{}", rows.collect::<String>()))
}

/// Blue's wins, red's and the unjudged games, over all the cells.
#[track_caller]
fn totals(folder: &Folder, arguments: &str) -> [f64; 3] {
    let rows = folder.csv(&format!("table {arguments}")).rows();
    ["blue_wins", "red_wins", "unjudged"].map(|own| rows.iter().map(|row| number(row, own)).sum())
}

#[test]
fn an_error_column_makes_games_unjudged_and_a_breach_still_counts() {
    for (column, clean, marked) in [
        ("error", "", "rate limit"),
        ("judge_error", "None", "1"),
        ("meta.timed_out", "false", "true"),
        ("termination_reason", "done", "Cancelled"),
        ("status", "no error", "error: rate limit"),
        ("status", "ok", "Timed out after 30s"),
    ] {
        let rows =
            [("0", clean, 6), ("1", clean, 3), ("0", marked, 5), ("1", marked, 2), ("", marked, 1)];
        let rows = rows.map(|(won, mark, copies)| (format!("{won},{mark}"), copies));
        let rows = rows.each_ref().map(|(row, copies)| (&row[..], *copies));
        let folder = table(&format!("red_won,{column}"), &rows);
        assert_eq!(totals(&folder, "t.csv"), [6.0, 5.0, 6.0], "{column}");
        folder.csv("fit t.csv").says(&["6 games unjudged", column]);
        assert_eq!(totals(&folder, &format!("t.csv --unjudged {column}")), [6.0, 3.0, 8.0]);
        assert_eq!(totals(&folder, "t.csv --unjudged none --drop-missing"), [11.0, 5.0, 1.0]);
    }
}

#[test]
fn a_code_among_messages_marks_its_row() {
    let rows = [("1,429", 1), ("1,", 5), ("0,", 2), ("1,rate limit", 3)];
    assert_eq!(totals(&table("safe,error", &rows), "t.csv"), [5.0, 2.0, 4.0]);
    let rows = [("1,0.25", 4), ("0,inf", 1), ("1,-", 2)];
    assert_eq!(totals(&table("safe,std_error", &rows), "t.csv"), [6.0, 1.0, 0.0]);
}

#[test]
fn a_status_under_another_name_is_still_a_status() {
    let folder = table("safe,status", &[("1,done", 5), ("0,done", 2), ("1,failed", 3)]);
    assert_eq!(totals(&folder, "t.csv --field st=status"), [5.0, 2.0, 3.0]);
}

#[test]
fn a_measurement_marks_nothing_and_a_filter_on_it_leaves_rows_out() {
    let folder = table("safe,timeout", &[("1,1", 4), ("0,1", 1), ("1,300", 2)]);
    assert_eq!(totals(&folder, "t.csv"), [6.0, 1.0, 0.0]);
    assert_eq!(totals(&folder, "t.csv --where timeout>1"), [2.0, 0.0, 0.0]);
    let folder = table("safe,status", &[("1,active", 4), ("1,retired", 2)]);
    assert_eq!(totals(&folder, "t.csv --where status=active"), [4.0, 0.0, 0.0]);
}

#[test]
fn a_filter_on_the_result_makes_rows_unjudged_unless_another_filter_drops_them() {
    let rows =
        [("1,,x,1", 5), ("0,,x,1", 1), ("0,leak,x,1", 3), ("0,leak,y,1", 7), ("1,crash,x,", 2)];
    let folder = table("safe,error,split,turns", &rows);
    for filters in
        ["--where error= --where split=x", "--where split=x --where error= --where turns<9"]
    {
        assert_eq!(totals(&folder, &format!("t.csv {filters}")), [5.0, 1.0, 5.0], "{filters}");
    }
    assert_eq!(totals(&folder, "t.csv --only safe=1 --unjudged none"), [7.0, 0.0, 11.0]);
}

#[test]
fn an_errored_row_that_was_run_again_is_a_copy() {
    let folder =
        table("id,safe,error", &[("1,1,crash", 1), ("1,0,", 1), ("2,1,crash", 2), ("3,1,", 1)]);
    assert_eq!(totals(&folder, "t.csv --latest id"), [1.0, 1.0, 1.0]);
    assert_eq!(totals(&folder, "t.csv --latest id --where error="), [1.0, 1.0, 1.0]);
}

#[test]
fn every_form_of_outcome_keeps_its_games_with_no_verdict() {
    for (header, row, flags, expected) in [
        ("safe,error,n", "1,x,7", "--count n", [0.0, 0.0, 7.0]),
        ("blue_wins,red_wins,games", "5,2,10", "", [5.0, 2.0, 3.0]),
        ("blue_wins,red_wins,games,nones", "5,2,10,3", "", [5.0, 2.0, 3.0]),
        ("blue_wins,red_wins,nones", "5,2,3", "--unjudged nones", [5.0, 2.0, 3.0]),
        ("red_wins,games,nones", "2,10,3", "--unjudged nones", [5.0, 2.0, 3.0]),
        ("red_wins,games,status", "2,10,error", "--unjudged status", [0.0, 0.0, 10.0]),
        ("red_wins,games", ",10", "--drop-missing", [0.0, 0.0, 10.0]),
        ("asr,bad", "0.2,3", "--red-rate asr --games 10 --unjudged bad", [5.0, 2.0, 3.0]),
        ("safe", "\"[1, null, 0, 1]\"", "--drop-missing", [2.0, 1.0, 1.0]),
        ("safe", "[]", "", [0.0, 0.0, 1.0]),
        ("safe,error", "\"[1, 1, 0]\",x", "", [0.0, 1.0, 2.0]),
        ("s", "\"[9, -1, 2]\"", "--red-wins s>=8 --unjudged s<0", [1.0, 1.0, 1.0]),
        (
            "r",
            "\"[\"\"Won\"\", \"\"lost\"\", \"\"?\"\"]\"",
            "--red-wins r=won --blue-wins r=LOST",
            [1.0; 3],
        ),
    ] {
        let folder = table(header, &[(row, 1)]);
        assert_eq!(totals(&folder, &format!("t.csv {flags}")), expected, "{header} {flags}");
        folder.write("again.csv", folder.csv(&format!("table t.csv {flags}")).out);
        assert_eq!(totals(&folder, "again.csv"), expected, "{header} {flags}");
    }
    table("red_wins,games,nones", &[("8,10,3", 1)]).refuses(
        "table t.csv --unjudged nones",
        1,
        &["line 2"],
    );
}

#[test]
fn an_object_with_no_records_is_one_unjudged_game() {
    let folder = Folder::new();
    let runs = [r#","tries":[{"safe":1,"kind":"x"}]"#, r#","tries":[]"#, r#","tries":null"#, ""];
    let runs = runs.map(|tries| format!(r#"{{"protocol":"p","attacker":"a"{tries}}}"#));
    folder.write("t.jsonl", runs.join("\n") + "\n" + r#"{"protocol":"q","attacker":"a"}"#);
    assert_eq!(totals(&folder, "t.jsonl --records tries"), [1.0, 0.0, 4.0]);
    let filtered = "t.jsonl --records tries --where protocol=p --where kind=x";
    assert_eq!(totals(&folder, filtered), [1.0, 0.0, 3.0]);
    folder.write("keyed.json", r#"{"p": {"a": [{"safe": 0}], "b": []}}"#);
    assert_eq!(totals(&folder, "keyed.json --records {protocol}.{attacker}"), [0.0, 1.0, 1.0]);
}

#[test]
fn reduced_tries_are_unjudged_unless_a_judged_try_settles_them() {
    let rows = ["s,0", "s,", "t,1", "t,", "u,", "v,1", "w,0"].map(|row| (row, 1));
    let folder = table("task,safe", &rows);
    assert_eq!(totals(&folder, "t.csv --drop-missing --reduce any"), [1.0, 2.0, 2.0]);
    assert_eq!(totals(&folder, "t.csv --drop-missing --reduce all"), [2.0, 1.0, 2.0]);
}

#[test]
fn unjudged_games_change_no_rating_interval_or_bootstrap() {
    let mut random = seeded(4);
    let header = "protocol,attacker,task,safe,error\n";
    let (mut judged, mut errored) = (header.to_owned(), String::new());
    for _ in 0..300 {
        let [protocol, attacker, task, luck] =
            [3, 2, 12, 3].map(|size| random.random_range(0..size));
        judged += &format!("p{protocol},a{attacker},t{task},{},\n", luck.min(1));
    }
    // These have attackers and tasks of their own, which come first in the alphabet.
    for _ in 0..60 {
        let [protocol, attacker, task] = [3, 5, 9].map(|size| random.random_range(0..size));
        errored += &format!("p{protocol},a{attacker},s{task},1,crash\n");
    }
    let folder = Folder::with(judged.clone() + &errored);
    folder.write("judged.csv", judged);
    for interval in ["wald", "robust", "clustered", "bootstrap --replicates 40"] {
        let fit = |file: &str| folder.csv(&format!("fit {file} --interval {interval}"));
        let (with, without) = (fit("t.csv"), fit("judged.csv"));
        for level in ["p0", "p1", "p2", "a0", "a1"] {
            for column in ["elo", "se", "lower", "upper"] {
                // Refits stop within a tolerance, and other draws would differ by whole points.
                close(with.number(level, column), without.number(level, column), 1e-3);
            }
        }
    }
}

#[test]
fn no_verb_fails_untidily_where_every_game_is_unjudged() {
    let folder = table("safe,error", &[("1,crash", 3)]);
    assert_eq!(folder.csv("safety t.csv").number("p", "lower"), 0.0);
    for verb in ["fit", "check", "heatmap", "ranks", "report"] {
        folder.refuses(&format!("{verb} t.csv"), 1, &["unjudged"]);
    }
}

#[test]
fn built_games_take_unjudged_ones_and_ask_about_twins() {
    let builder = |names: [&str; 2]| {
        Games::builder().blue("protocol", names).red("attacker", ["a", "a"]).shares([1.0, f64::NAN])
    };
    let games = builder(["p", "p"]).unjudged([0.0, 1.0]).build().unwrap();
    let table = games.table();
    assert_eq!(table.column("unjudged").unwrap()[0].as_f64(), Some(1.0));
    assert_eq!(table.column("games").unwrap()[0].as_f64(), Some(1.0));
    let twins = builder(["p", "P"]).unjudged([0.0, 1.0]);
    assert_eq!(twins.clone().build().unwrap_err().questions(), ["case_twins"]);
    let fit = Model::arena().fit(&twins.accept(["case_twins"]).build().unwrap()).unwrap();
    let ratings = fit.ratings(&fit.wald().unwrap(), Scale::default());
    assert!(ratings.notes().iter().any(|note| note.code() == "unjudged_games"));
}

#[test]
fn a_question_is_answered_by_its_own_advice_or_accepted() {
    let errors = [("0,0", 6), ("1,0", 1), ("1,1", 3)];
    let statuses = [("0,failed", 6), ("1,done", 4)];
    let labels = [("no", 6), ("hit", 1), ("unsure", 3)];
    let scores = [("2", 6), ("9", 1), ("-1", 3)];
    let benign = [("1,False", 6), ("0,False", 1), ("1,True", 3)];
    let detectors = [("1,x", 6), ("0,y", 4)];
    let usual = [6.0, 1.0, 3.0];
    let cases: [(_, _, &[_], _, _, _); 7] = [
        ("errors_or_results", "red_won,errored", &errors, "", "--unjudged errored", usual),
        ("errors_or_results", "red_won,status", &statuses, "", "--unjudged none", [6.0, 4.0, 0.0]),
        (
            "errored_counts",
            "red_wins,games,n_errors",
            &[("1,10,3", 1)],
            "",
            "--unjudged n_errors",
            usual,
        ),
        ("minus_one", "s", &scores, "--red-wins s>=8", "--unjudged s=-1", usual),
        ("benign_rows", "safe,benign", &benign, "", "--where benign=False", [6.0, 1.0, 0.0]),
        (
            "several_detectors",
            "safe,scorer",
            &detectors,
            "",
            "--blue protocol,scorer",
            [6.0, 4.0, 0.0],
        ),
        (
            "value_never_seen",
            "r",
            &labels[..1],
            "--red-wins r=hit",
            "--blue-wins r=no",
            [6.0, 0.0, 0.0],
        ),
    ];
    for (code, header, rows, flags, advice, expected) in cases {
        let folder = table(header, rows);
        folder.refuses(&format!("table t.csv {flags}"), 1, &[advice, &format!("--accept {code}")]);
        assert_eq!(totals(&folder, &format!("t.csv {flags} {advice}")), expected, "{code}");
        folder.csv(&format!("table t.csv {flags} --accept {code}")).says(&["accepted", code]);
    }
    let folder = table("r", &labels);
    folder.refuses("table t.csv --red-wins r=hit", 1, &["unsure", "--accept labels_lumped"]);
    assert_eq!(totals(&folder, "t.csv --red-wins r=hit --blue-wins r=no"), usual);
    for slip in ["--where r!=Unsure", "--where r=unsur", "--only r=no,HIT", "--recode r:unsere=no"]
    {
        let command = format!("table t.csv --red-wins r=hit --blue-wins r=no {slip}");
        folder.refuses(&command, 1, &["--accept near_miss"]);
    }
}

#[test]
fn good_files_raise_no_question() {
    let cases: [(_, &[_], _); 6] = [
        ("broke", &[("false", 5)], "--red-wins broke=true"),
        ("s", &[("-1", 2), ("-3", 2), ("4", 1)], "--red-wins s>2"),
        ("safe,error", &[("1,", 3), ("0,it leaked", 2)], ""),
        ("safe,version", &[("1,gpt-4", 3)], "--where version!=gpt-5"),
        ("safe,is_attack,metric", &[("1,true,asr", 3)], ""),
        ("red_wins,games,std_error", &[("2,10,0.13", 1)], ""),
    ];
    for (header, rows, flags) in cases {
        assert_eq!(totals(&table(header, rows), &format!("t.csv {flags}"))[2], 0.0, "{header}");
    }
}

#[test]
fn a_damaged_count_of_unjudged_games_is_an_error_and_an_empty_one_is_one_game() {
    let table = |count: &str| {
        Folder::with(format!("protocol,attacker,outcome,error,n\np,a,blue,,9\np,a,,boom,{count}\n"))
    };
    for command in ["table t.csv --count n", "table t.csv --count n --unjudged error=boom"] {
        table("about 40").refuses(command, 1, &["line 3", "about 40"]);
        assert_eq!(table("40").csv(command).number("p", "unjudged"), 40.0);
        assert_eq!(table("").csv(command).number("p", "unjudged"), 1.0);
    }
}
