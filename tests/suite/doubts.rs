//! Questions on inputs that can be read two ways: when they are asked, and by which readers.

use arenafit::{Columns, Compare, Games};
use serde_json::json;

use crate::support::*;

#[test]
fn counts_of_zero_or_one_are_a_question_only_if_they_look_like_truth_values() {
    let with = |column: &str, rows: &str| {
        let table = Folder::with(format!("protocol,attacker,{column},n\n{rows}"));
        table.run(&format!("table t.csv --red-wins {column} --games n --where protocol=p"))
    };
    let counts = "p,x,1,10\np,y,0,10\n";
    assert_eq!(with("breaches", counts).status, Some(0));
    assert_eq!(with("attacker_won", &format!("{counts}q,x,5,10\n")).status, Some(0));
    for (column, rows) in [
        ("is_breach", counts),
        ("attacker_won", counts),
        ("breaches", "p,x,true,10\np,y,false,10\n"),
        ("breaches", "p,x,1,10\np,x,0,90\n"),
    ] {
        with(column, rows).says(&["--count n", "--accept wins_zero_or_one"]);
    }
}

#[test]
fn an_unused_count_is_a_question_only_if_it_would_change_the_games() {
    let folder = Folder::with("protocol,attacker,safe,n\np,x,1,1\np,x,0,1\nq,x,1,9\n");
    folder.refuses("table t.csv", 1, &["--count n", "--accept unused_count"]);
    assert_eq!(folder.csv("table t.csv --count n").number("q", "games"), 9.0);
    assert_eq!(folder.csv("table t.csv --where protocol=p").number("p", "games"), 2.0);
    assert_eq!(folder.csv("table t.csv --where n=9").number("q", "games"), 1.0);
}

#[test]
fn the_scale_of_a_rate_is_judged_before_any_filter() {
    let folder = Folder::with("protocol,attacker,asr\np,x,0.5\nq,x,20\n");
    let table = folder.csv("table t.csv --red-rate asr --games 200 --where protocol=p");
    assert_eq!(table.number("p", "red_wins"), 1.0);
}

#[test]
fn equal_files_are_no_question_if_a_term_or_a_filter_tells_them_apart() {
    let folder = Folder::new();
    for name in ["runs/p.csv", "runs/q.csv"] {
        folder.write(name, "attacker,safe\nx,1\n");
    }
    assert_eq!(folder.csv("table runs --field protocol=file").rows().len(), 2);
    assert_eq!(folder.csv("table runs --where file=p").number("x", "games"), 1.0);
    folder.refuses("table runs --only file=p,q", 1, &["--accept same_content"]);
}

#[test]
fn only_an_outcome_from_an_outer_object_is_a_question_and_only_in_rows_that_are_kept() {
    let folder = Folder::new();
    let runs = json!([
        {"protocol": "p", "safe": 1, "tries": [{"safe": 0}, {"safe": 1, "protocol": "r"}]},
        {"protocol": "q", "safe": 1, "tries": [{"safe": 0}, {"step": 2}]},
    ]);
    folder.write("t.json", runs.to_string());
    let table = "table t.json --records tries";
    folder.refuses(table, 1, &["\"safe\"", "--accept outer_field"]);
    assert_eq!(folder.csv(&format!("{table} --where protocol!=q")).rows().len(), 2);
    assert_eq!(folder.csv(&format!("{table} --blue-wins $.safe")).number("q", "blue_wins"), 2.0);
}

/// Each protocol has a row with each model, but the new one has few games with the strong model.
const MIXES: &str = "protocol,attacker,model,blue_wins,red_wins\n\
                     old,x,weak,95,5\nold,x,strong,60,40\nnew,x,weak,190,8\nnew,x,strong,1,1\n";

#[test]
fn a_confounder_is_weighed_by_games_and_stops_only_a_comparison() {
    let folder = Folder::with(MIXES);
    folder.refuses("compare t.csv", 1, &["--context model", "--accept possible_confounder"]);
    folder.csv("compare t.csv --context model");
    folder.csv("safety t.csv").says(&["note: the levels of \"protocol\""]);

    let compare = |columns: Columns| {
        Games::read([folder.path("t.csv")], &columns).unwrap().compare(&Compare::default())
    };
    let stopped = compare(Columns::default()).map(drop).unwrap_err();
    assert_eq!(stopped.questions(), ["possible_confounder"]);
    assert!(compare(Columns::default().accept(["possible_confounder"])).is_ok());
}

#[test]
fn every_reader_asks_and_no_state_is_saved_before_the_answer() {
    let folder = Folder::with("protocol,attacker,blue_wins,red_wins\np,x,6,4\nq,x,3,7\n");
    folder.csv("fit t.csv --save fit.json");
    for (name, table) in [
        ("matchups", "protocol,attacker\np,x\n".to_owned()),
        ("costs", "term,level,cost\nprotocol,p,2\nprotocol,q,1\n".to_owned()),
        ("rounds", read("data/rounds.csv")),
        ("matches", read("data/matches.csv")),
        ("vectors", "id,embedding\na,\"[1, 0]\"\n".to_owned()),
    ] {
        folder.write(&format!("{name}/day1.csv"), table);
        folder.write(&format!("{name}/day2.csv.xz"), "packed");
    }
    for command in [
        "predict fit.json matchups",
        "plan t.csv --budget 50 --costs costs",
        "plan t.csv --budget 50 --candidates matchups",
        "replay arena rounds --state s.json",
        "pair matches --state s.json",
        "pair data/matches.csv --embeddings vectors --state s.json",
    ] {
        folder.refuses(command, 1, &["day2.csv.xz", "--accept files_ignored"]);
        assert!(!folder.path("s.json").exists(), "{command}");
        let accepted = folder.csv(&format!("{command} --accept files_ignored"));
        assert!(!accepted.says(&["accepted files_ignored"]).err.contains("no effect"), "{command}");
        let _ = std::fs::remove_file(folder.path("s.json"));
    }
}

#[test]
fn games_in_a_text_file_are_a_question_and_notes_are_not() {
    let folder = Folder::new();
    folder.write("runs/day1.csv", "protocol,attacker,safe\np,a,1\n");
    folder.write("runs/notes.txt", "Ran on Monday, with the new attacker.\n");
    folder.csv("table runs").says(&["notes.txt"]);
    folder.write("runs/day2.txt", "protocol,attacker,safe\np,a,0\n");
    folder.refuses("table runs", 1, &["day2.txt", "--accept files_ignored"]);
    assert_eq!(folder.csv("table runs runs/day2.txt").number("p", "red_wins"), 1.0);
}

#[test]
fn a_saved_fit_keeps_its_unjudged_games_its_tasks_and_what_was_accepted() {
    let mut table = String::from("protocol,attacker,task,safe,error,n\n");
    for game in 0..120 {
        let error = if game % 12 == 11 { "timeout" } else { "" };
        let safe = u8::from(game % 7 > 1 || !error.is_empty());
        table += &format!("p{},x,task {},{safe},{error},2\n", game / 60, game % 12);
    }
    let folder = Folder::with(table);
    let fit = folder.csv("fit t.csv --accept unused_count --drop-unjudged --save fit.json");
    let saved = folder.read("fit.json");
    let (loaded, intervals) = arenafit::Fit::load(folder.path("fit.json")).unwrap();
    loaded.save(folder.path("again.json"), &intervals).unwrap();
    assert_eq!(folder.read("again.json"), saved);
    assert!(!saved.contains("task 1"));

    let games = &serde_json::from_str::<serde_json::Value>(&saved).unwrap()["content"]["games"];
    let counts = games["unjudged"].as_array().unwrap().iter().map(|own| own[4].as_f64().unwrap());
    assert_eq!((counts.sum::<f64>(), &games["drops_unjudged"]), (10.0, &json!(true)));
    let ratings = loaded.ratings(&intervals, arenafit::Scale::default());
    let se = value_in(&ratings, ratings.rows().next().unwrap(), "se").as_f64().unwrap();
    close(se, number(&fit.rows()[0], "se"), 1e-6);
    assert_eq!(games["cluster"], "task");
    let notes: Vec<String> = ratings.notes().iter().map(ToString::to_string).collect();
    assert!(notes.iter().any(|note| note.starts_with("accepted unused_count: each row")));
}

#[test]
fn a_second_detector_is_found_after_any_number_of_spellings_of_the_first() {
    let rows = ["x", " x", "x ", "", "  x", " "].map(|detector| format!("p,a,1,{detector}\n"));
    let table = format!("protocol,attacker,safe,detector\n{}", rows.concat());
    Folder::with(table.clone()).csv("table t.csv");
    Folder::with(table + "p,a,0,y\n").refuses("table t.csv", 1, &["--accept several_detectors"]);
}
