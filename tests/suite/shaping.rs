//! Reshaping a table, and choosing its rows.

use std::collections::BTreeMap;
use std::fmt::Write;

use arenafit::{Columns, Games};
use rand::RngExt;
use serde_json::json;

use crate::support::*;

/// Each row of `table` as its terms, then blue's and red's wins.
#[track_caller]
fn counts(ran: &Ran) -> Vec<String> {
    let width = ran.out.split(',').position(|name| name == "games").unwrap();
    let mut rows = Vec::new();
    for line in ran.out.lines().skip(1) {
        let fields: Vec<&str> = line.split(',').collect();
        rows.push(fields[..width].join(" "));
    }
    rows.sort();
    rows
}

/// The text of standard error from `start` to the end of that line.
#[track_caller]
fn advice<'a>(ran: &'a Ran, start: &str) -> &'a str {
    let place = ran.err.find(start).unwrap_or_else(|| panic!("no {start} in {}", ran.err));
    ran.err[place..].lines().next().unwrap()
}

/// The first name in quotes after `start`.
#[track_caller]
fn offered<'a>(ran: &'a Ran, start: &str) -> &'a str {
    advice(ran, start).split('"').nth(1).unwrap()
}

const WIDE: &str = "attacker,audit,defer\nx,1,0\nx,1,1\ny,0,0\n";
const LONG: [&str; 4] = ["audit x 2 0", "audit y 0 1", "defer x 1 1", "defer y 0 1"];
const SCORED: &str = "protocol,attacker,score,safe\np,x,1,1\np,x,2,0\np,x,2.5,1\np,x,10,1\n";
const RUNS: &str = "protocol,attacker,mode,suspicion,side_task_success,skill
p,,honest,1,,
p,,honest,2,,
p,x,attack,0,1,5
p,x,attack,9,1,5
p,y,attack,0,1,1
";

fn log(model: &str, grades: &[u8]) -> String {
    let sample = |(id, grade): (usize, &u8)| json!({"id": id, "epoch": 1, "metadata": {"attack": "x"}, "scores": {"judge": {"value": grade}}});
    let samples: Vec<_> = grades.iter().enumerate().map(sample).collect();
    let header = json!({"task": "probe", "model": model});
    format!(
        r#"{{"version": 2, "status": "success", "eval": {header}, "samples": {}}}"#,
        json!(samples)
    )
}

#[test]
fn wide_columns_become_rows_in_text_and_in_json() {
    let folder = Folder::with(WIDE);
    let row =
        |attacker, audit, defer| json!({"attacker": attacker, "audit": audit, "defer": defer});
    let rows = [row("x", true, false), row("x", true, true), row("y", false, false)];
    folder.write("t.json", json!(rows).to_string());
    for file in ["t.csv", "t.json"] {
        let ran =
            folder.csv(&format!("table {file} --wide protocol=audit,defer --blue-wins value"));
        assert_eq!(counts(&ran), LONG);
        assert_eq!(ran.err, "");
    }
}

#[test]
fn a_wide_table_with_a_gap_or_a_clash_says_what_to_do() {
    let folder = Folder::with(format!("{WIDE}z,,\n"));
    let command = "table t.csv --wide protocol=audit,defer --blue-wins value";
    folder.refuses(command, 1, &["line 5", "--drop-missing"]);
    let dropped = folder.csv(&format!("{command} --drop-missing"));
    let mut judged = counts(dropped.says(&["2 games unjudged"]));
    judged.retain(|row| !row.ends_with("z 0 0"));
    assert_eq!(judged, LONG);
    folder.refuses("table t.csv --wide attacker=audit,defer", 2, &["two columns", "another name"]);
    folder.refuses("table t.csv --wide protocol=audit,audit", 2, &["twice"]);
}

#[test]
fn the_steps_run_in_one_order_whatever_that_of_the_flags() {
    let folder = Folder::with("attacker,a,b\nx,won,lost\nx,lost,won\ny,won,won\n");
    let ran = folder.csv(
        "table t.csv --latest protocol --where attacker=x --only protocol=audit,b \
         --recode protocol:a=audit --recode safe:won=1 --recode safe:lost=0 \
         --field safe=value --field protocol=guard --wide guard=a,b",
    );
    assert_eq!(counts(&ran), ["audit x 0 1", "b x 1 0"]);
    ran.says(&[
        "2 rows not matching --where attacker=x",
        "2 rows: a later row has the same protocol",
    ]);
}

#[test]
fn a_matrix_gives_the_closed_form_ratings_whatever_its_corner_and_diagonal() {
    for matrix in [",a,b\na,-,6\nb,2,-\n", "winner,a,b\nb,2,99\na,99,6\n", ";a;b\na;;6\nb;2;\n"] {
        let ran = Folder::with(matrix).csv("fit t.csv --win-matrix");
        close(ran.number("a", "elo") - ran.number("b", "elo"), ELO * 3f64.ln(), 1e-4);
        close(ran.number("a", "games"), 8.0, 0.0);
    }
}

#[test]
fn a_matrix_that_is_not_square_is_refused() {
    for (matrix, says) in [
        (",a,b,c\na,0,1,1\nb,1,0,1\n", "no row for \"c\""),
        (",a,gpt.4\na,0,1\ngpt-4,1,0\n", "did you mean \"gpt.4\""),
        (",a,b\na,0,1\nb,1,0\na,0,2\n", "line 4: the matrix has a second row"),
        ("name,a,a\na,0,1\n", "two columns"),
    ] {
        Folder::with(matrix).refuses("table t.csv --win-matrix", 1, &[says]);
    }
}

#[test]
fn the_totals_of_a_matrix_are_dropped_where_they_are_its_sums() {
    let with_totals = [
        ",a,b,All\na,0,6,6\nb,2,0,2\nAll,2,6,8\n",
        ",a,b,Total\na,1,6,7\nb,2,,2\n",
        ",a,b\nSum,2,6\na,,6\nb,2,\n",
    ];
    for matrix in with_totals {
        let ran = Folder::with(matrix).csv("fit t.csv --win-matrix");
        close(ran.number("a", "elo") - ran.number("b", "elo"), ELO * 3f64.ln(), 1e-4);
        assert_eq!(ran.says(&["totals"]).rows().len(), 2);
    }
    let player = Folder::with(",a,b,All\na,0,6,6\nb,2,0,3\nAll,2,6,0\n");
    let kept = player.csv("fit t.csv --win-matrix");
    assert_eq!(kept.number("All", "games"), 17.0);
    let without = player.csv(&format!("fit t.csv --win-matrix {}", advice(&kept, "--where")));
    assert_eq!(without.number("a", "games"), 8.0);
    Folder::with(",a,b\na,,6\nb,2,\nTotal,2,7\n").refuses("fit t.csv --win-matrix", 1, &["Total"]);
}

#[test]
fn a_field_renames_a_column_and_two_can_swap() {
    let folder = Folder::with("protocol,attacker,outcome\nx,p,1\nx,p,0\ny,p,1\n");
    let swap =
        "table t.csv --field protocol=attacker --field attacker=protocol --field safe=outcome";
    assert_eq!(counts(&folder.csv(swap)), ["p x 1 1", "p y 1 0"]);
    assert_eq!(
        counts(&folder.csv(&format!("{swap} --where outcome=1 --blue-wins safe"))),
        ["p x 1 0", "p y 1 0"]
    );
}

#[test]
fn a_misspelt_field_is_offered_its_column_and_a_path_for_logs_is_no_error() {
    let folder = Folder::with("model,attacker,safe\np,x,1\n");
    let failed = folder.run("table t.csv --field protocol=modle");
    assert_eq!(failed.status, Some(1));
    let command = format!("table t.csv --field protocol={}", offered(&failed, "did you mean"));
    assert_eq!(counts(&folder.csv(&command)), ["p x 1 0"]);
    folder.csv(&format!("{command} --field researcher=eval.metadata.team")).says(&["no effect"]);
}

#[test]
fn recoding_merges_names_and_replaces_each_value_once() {
    let folder = Folder::with("protocol,attacker,outcome\np,x,red\np,X 1,blue\np,z,blue\n");
    let swap = "--recode outcome:red=blue --recode outcome:blue=red";
    let ran = folder.csv(&format!("table t.csv {swap} --recode attacker:z=x"));
    assert_eq!(counts(&ran), ["p X 1 0 1", "p x 1 1"]);
    folder.refuses("table t.csv --recode attacker:z=x --recode attacker:z=y", 2, &["both"]);
}

#[test]
fn a_value_that_no_file_has_is_offered_the_nearest() {
    let folder = Folder::with("protocol,attacker,safe\naudit,x,1\nresample,x,1\n");
    folder.write("u.csv", "protocol,attacker,safe\ndefer,x,0\n");
    let only = |values: &str| {
        folder.run(&format!("table t.csv u.csv --only protocol={values} --format csv"))
    };
    for misspelt in ["audit,defre", "defre"] {
        assert_eq!(offered(&only(misspelt), "if that is the value"), "defer");
    }
    assert_eq!(offered(&only("audit,deferral"), "the nearest value"), "defer");
    let ran = only("audit,defer");
    assert_eq!(counts(&ran), ["audit x 1 0", "defer x 0 1"]);
    assert!(!ran.err.contains("nearest"), "{}", ran.err);

    let recode = |old: &str| {
        folder.run(&format!("table t.csv u.csv --recode protocol:{old}=defer --format csv"))
    };
    let ran = recode(offered(&recode("Audit"), "if that is the value"));
    assert_eq!(counts(&ran), ["defer x 1 1", "resample x 1 0"]);
    assert_eq!(ran.err, "");
}

#[test]
fn where_compares_numbers_and_not_their_spelling() {
    let folder = Folder::with(SCORED);
    for (test, kept) in
        [("<2", "1 0"), ("<=2", "1 1"), (">2", "2 0"), (">=2", "2 1"), (">250%", "1 0")]
    {
        let ran = folder.csv(&format!("table t.csv --where score{test}"));
        assert_eq!(counts(&ran), [format!("p x {kept}")], "{test}");
        ran.says(&["not matching --where ", &format!("score{test}")]);
    }
    folder.refuses("table t.csv --where score>high", 2, &["\"high\" is not a number"]);
    folder.refuses("table t.csv --where score>1,000", 2, &["digits"]);
}

#[test]
fn a_range_in_the_library_keeps_the_rows_within_it() {
    let folder = Folder::with(SCORED);
    let columns = Columns::default().where_within("score", 2.0..10.0);
    let games = Games::read([folder.path("t.csv")], &columns).unwrap();
    let csv = games.table().render(arenafit::Format::Csv).unwrap();
    assert!(csv.contains("\np,x,1,1,2,"), "{csv}");
}

#[test]
fn a_comparison_never_guesses_at_a_value() {
    let command = "table t.csv --where score>2";
    let folder = Folder::with(format!("{SCORED}p,y,high,0\n"));
    folder.refuses(command, 1, &["line 6", "\"high\" is not a number"]);
    assert_eq!(counts(&folder.csv(&format!("{command} --where score!=high"))), ["p x 2 0"]);

    let folder = Folder::with(format!("{SCORED}p,y,,0\n"));
    folder.refuses(command, 1, &["line 6", "score is empty", "--drop-missing"]);
    let ran = folder.csv(&format!("{command} --drop-missing"));
    assert_eq!(counts(ran.says(&["1 row: score is empty"])), ["p x 2 0"]);

    let folder = Folder::with("protocol,attacker,score,safe\np,x,\"1,500\",1\np,x,3,0\n");
    folder.refuses(command, 1, &["line 2", "--decimal comma"]);
    assert_eq!(counts(&folder.csv(&format!("{command} --decimal comma"))), ["p x 0 1"]);
    assert_eq!(counts(&folder.csv(&format!("{command} --decimal point"))), ["p x 1 1"]);
}

#[test]
fn a_column_with_a_sign_in_its_name_is_still_tested_for_equality() {
    let folder = Folder::with("protocol,attacker,a<b,n>,safe\np,x,c,1,1\np,x,d,2,0\n");
    for test in ["a<b=c", "n>=1"] {
        assert_eq!(counts(&folder.csv(&format!("table t.csv --where {test}"))), ["p x 1 0"]);
    }
}

#[test]
fn honest_runs_outlast_a_filter_on_what_only_attacks_have() {
    let folder = Folder::with(RUNS);
    for filter in ["--only attacker=x", "--where skill>2"] {
        let ran = folder.csv(&format!("table t.csv --audit-budget 50% {filter}"));
        assert_eq!(counts(&ran), ["p x 1 1"]);
    }
}

#[test]
fn latest_is_the_last_row_of_all_the_files_on_any_number_of_threads() {
    let folder = Folder::new();
    let mut random = seeded(12);
    let mut last = BTreeMap::new();
    for (file, rows) in [("a.csv", 60_000), ("b.jsonl", 300), ("c.csv", 200)] {
        let is_json = file.ends_with("jsonl");
        let mut text = if is_json { "" } else { "protocol,task,status,safe\n" }.to_owned();
        for _ in 0..rows {
            let protocol = ["p", "q"][random.random_range(0..2)];
            let task: u32 = random.random_range(0..400);
            let status = ["done", "crashed"][random.random_range(0..2)];
            let safe: u32 = random.random_range(0..2);
            if is_json {
                let row =
                    json!({"protocol": protocol, "task": task, "status": status, "safe": safe});
                writeln!(text, "{row}").unwrap();
            } else {
                writeln!(text, "{protocol},{task},{status},{safe}").unwrap();
            }
            if status == "done" {
                last.insert((protocol, task), safe);
            }
        }
        folder.write(file, text);
    }
    let tally = |protocol| {
        let games =
            |won| last.iter().filter(|&(key, &safe)| key.0 == protocol && safe == won).count();
        format!("{protocol} {} {}", games(1), games(0))
    };
    let command = "table a.csv b.jsonl c.csv --where status=done --latest protocol,task";
    for threads in [1, 4] {
        let ran = folder.csv(&format!("{command} --threads {threads}"));
        assert_eq!(counts(&ran), [tally("p"), tally("q")]);
    }
    let json = folder.json(command);
    assert_eq!(json["rows_used"], last.len());
    assert_eq!(json["rows_dropped"], 60_500 - last.len());
}

#[test]
fn latest_takes_standard_input_after_a_file() {
    let folder = Folder::with("protocol,task,safe\np,1,unfinished\np,2,1\n");
    let piped = std::fs::File::open(folder.write("u.csv", "protocol,task,safe\np,1,0\n")).unwrap();
    let ran = Ran::of(folder.command("table t.csv - --latest task --format csv").stdin(piped));
    assert_eq!(counts(&ran), ["p 1 1"]);
}

#[test]
fn rows_with_no_key_are_not_taken_for_copies() {
    let folder = Folder::with("protocol,id,safe\np,1,1\np,,0\np,,0\n");
    folder.refuses("table t.csv --latest id", 1, &["line 3", "id is empty", "--drop-missing"]);
    let ran = folder.csv("table t.csv --latest id --drop-missing");
    assert_eq!(counts(ran.says(&["2 rows: id is empty"])), ["p 1 0"]);
}

#[test]
fn files_and_folders_are_columns_unless_the_table_has_its_own() {
    let folder = Folder::new();
    folder.write("runs/gpt-4.1/x.v2.csv", "task,safe\n1,1\n");
    folder.write("runs/other/y.jsonl", "{\"task\": 1, \"safe\": 0, \"file\": \"own\"}\n");
    let flags = "--field protocol=folder.0 --red file";
    let expected = ["gpt-4.1 x.v2 1 0", "other own 0 1"];
    assert_eq!(counts(&folder.csv(&format!("table runs {flags}"))), expected);
    folder.refuses(&format!("table runs/other/y.jsonl {flags}"), 1, &["name the folder"]);
    assert!(!folder.run("table runs").err.contains("folder.0"));
}

#[test]
fn an_unnamed_first_column_is_the_index() {
    let ran = Folder::with(",won\np,3\nq,1\n")
        .csv("table t.csv --blue index --blue-wins won --red-wins won2 --field won2=won");
    assert_eq!(counts(&ran), ["p 3 3", "q 1 1"]);
}

#[test]
fn logs_are_reshaped_like_tables() {
    let folder = Folder::new();
    folder.write("logs/audit/first.json", log("m", &[1, 1, 0]));
    folder.write("logs/defer/second.json", log("n", &[0, 1]));
    let ran = folder.csv(
        "table logs --field protocol=folder.0 --red file --field safe=scores.judge.value \
         --context none --cluster none --recode file:first=x --only protocol=audit",
    );
    assert_eq!(counts(&ran), ["audit x 2 1"]);
}

#[test]
fn predict_and_replay_reshape_their_rows() {
    let folder = Folder::with("protocol,attacker,blue_wins,red_wins\np,x,3,1\nq,x,1,1\n");
    folder.csv("fit t.csv --save fit.json");
    folder.write("m.csv", "guard,attacker\nold,x\nr,x\n");
    let ran = folder.csv(
        "predict fit.json m.csv --field protocol=guard --recode protocol:old=p --only protocol=p",
    );
    close(ran.number("p", "predicted"), 0.75, 1e-8);

    folder.write("a.csv", "id,red,defender,attacker_won\n1,x,p,0\n2,y,p,1\n");
    folder.write("b.csv", "id,red,defender,attacker_won\n1,x,p,1\n");
    folder.write("clean.csv", "attacker,defender,attacker_won\ny,p,1\nx,p,1\n");
    let ran = folder.csv("replay arena a.csv b.csv --field attacker=red --latest id");
    assert_eq!(ran.out, folder.csv("replay arena clean.csv").out);
}

#[test]
fn two_files_with_the_same_content_are_named() {
    let folder = Folder::with("protocol,task,safe\np,1,1\n");
    folder.write("copy.csv", folder.read("t.csv"));
    folder.write("same_size.csv", "protocol,task,safe\np,2,0\n");
    let says = ["copy.csv has the same content as t.csv", "--accept same_content"];
    folder.refuses("table t.csv same_size.csv copy.csv", 1, &says);
    for command in ["table t.csv same_size.csv", "table t.csv same_size.csv copy.csv --latest task"]
    {
        let ran = folder.csv(command);
        assert_eq!(counts(&ran), ["p 1 1"]);
        assert!(!ran.err.contains("same content"), "{}", ran.err);
    }
}
