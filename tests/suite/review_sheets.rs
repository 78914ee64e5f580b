//! Sheets: drawn by `review`, filled in by people, and read back.

use std::collections::BTreeSet;

use serde_json::json;

use crate::logs::build::{FIELDS, judged, plain_header, with_logs};
use crate::reviews::{SAFETY, games, reviewed, table};
use crate::support::*;

const WITH_SHEET: &str = "safety t.csv --matchups --reviews sheet.csv --reviewed reviewed";

/// The judge's verdicts, and under `truth` what a reviewer would find.
fn unreviewed() -> Folder {
    let truth = |is_safe| if is_safe { "blue" } else { "red" };
    Folder::with(table("safe,truth", |game| {
        format!("{},{}", u8::from(game.is_cleared), truth(game.is_safe))
    }))
}

/// A sheet of these rows, whose reviewer copied the shown column.
pub fn filled(rows: &[Row], shown: &str) -> String {
    let line =
        |row: &Row| format!("{},{},{},{}\n", row["file"], row["row"], row["game"], row[shown]);
    format!("file,row,game,reviewed\n{}", rows.iter().map(line).collect::<String>())
}

#[test]
fn a_sheet_is_blind_balanced_and_spread_over_tasks() {
    let folder = unreviewed();
    let ran = folder.csv("review t.csv --size 96 --seed 3");
    assert!(ran.out.starts_with("protocol,attacker,task,file,row,game,reviewed,drawn_from\n"));
    ran.says(&["best lower bound"]);
    assert_eq!(ran.out, folder.csv("review t.csv --size 96 --seed 3").out);
    assert_ne!(ran.out, folder.csv("review t.csv --size 96 --seed 4").out);
    let (rows, all) = (ran.rows(), Vec::from_iter(games()));
    let is_cleared = |row: &&Row| all[number(row, "row") as usize - 1].is_cleared;
    let own = || rows.iter().filter(|row| row["protocol"] == "p1" && row["attacker"] == "a0");
    let tasks: BTreeSet<_> = own().filter(is_cleared).map(|row| &row["task"]).collect();
    assert_eq!((own().count(), own().filter(is_cleared).count(), tasks.len()), (16, 12, 12));
    folder.refuses("review t.csv --size 9 --show safe", 2, &["sway"]);
}

#[test]
fn a_new_sheet_replaces_an_empty_one_but_never_one_with_verdicts() {
    let folder = unreviewed();
    let draw = "review t.csv --size 20 --show truth -o sheet.csv";
    assert_eq!([folder.run(draw).status, folder.run(draw).status], [Some(0); 2]);
    let sheet = filled(&folder.csv("review t.csv --size 20 --show truth").rows(), "truth");
    folder.write("sheet.csv", &sheet);
    folder.refuses(draw, 2, &["sheet.csv", "20 reviews"]);
    assert_eq!(folder.read("sheet.csv"), sheet);
}

#[test]
fn a_sheet_reads_back_as_a_spreadsheet_saves_it() {
    let folder = unreviewed();
    let rows = folder.csv("review t.csv --size 9999 --show truth").rows();
    assert_eq!(rows.len(), 720);
    let all = Vec::from_iter(games());
    let mut sheet = "\u{feff}comment;reviewed;row;game;file;protocol\r\n".to_owned();
    for row in rows.iter().rev() {
        let is_done = all[number(row, "row") as usize - 1].is_reviewed;
        let verdict = if is_done { row["truth"].to_uppercase() } else { String::new() };
        sheet += &format!("\"hm; so\";{verdict};{};1;t.csv;{}\r\n", row["row"], row["protocol"]);
    }
    folder.write("sheet.csv", sheet);
    assert_eq!(folder.csv(WITH_SHEET).out, reviewed().csv(SAFETY).out);
}

#[test]
fn a_workbook_is_a_sheet_too() {
    let book = "tests/fixtures/binary/reviews.xlsx";
    let ran = unreviewed().csv(&WITH_SHEET.replace("sheet.csv", book));
    assert_eq!([ran.number("p0 a0", "reviewed"), ran.number("p1 a0", "reviewed")], [2.0, 1.0]);
}

#[test]
fn without_places_the_shared_columns_are_the_key() {
    let folder = unreviewed();
    let done = games().filter(|game| game.is_reviewed);
    let rows: String =
        done.map(|game| format!("{},{}\n", game.names, u8::from(game.is_safe))).collect();
    folder.write("sheet.csv", format!("protocol,attacker,task,run,reviewed\n{rows}"));
    assert_eq!(folder.csv(WITH_SHEET).out, reviewed().csv(SAFETY).out);
    let filtered = folder.csv(&format!("{WITH_SHEET} --where protocol=p1"));
    close(filtered.number("a1", "lower"), 0.4065193, 1e-6);
}

#[test]
fn a_row_that_is_not_of_one_game_is_an_error() {
    let folder = unreviewed();
    for (sheet, says) in [
        ("protocol,attacker,task,run,reviewed\np9,a0,0,0,red", "matches no game"),
        ("protocol,attacker,task,reviewed\np0,a0,0,red", "matches 3 games"),
        ("file,row,game,reviewed\nt.csv,721,1,red", "matches no game"),
        ("file,row,game,reviewed\nt.csv,1,2,red", "matches no game"),
        ("file,row,game,reviewed\nt.csv,1,1,maybe", "not a verdict"),
        ("file,row,game,reviewed\nt.csv,1,1,red\nt.csv,1,1,blue", "another verdict"),
        ("protocol,file,row,game,reviewed\np1,t.csv,1,1,red", "the game in its place"),
    ] {
        folder.write("sheet.csv", sheet);
        folder.refuses(WITH_SHEET, 1, &[says]);
    }
}

#[test]
fn a_sheet_is_not_pooled_over_the_matchups_that_it_was_drawn_by() {
    // The judge clears every game. The large model loses them all, and the small one none.
    let rows = ["large,d,a,1,red\n".repeat(90), "small,d,a,1,blue\n".repeat(10)].concat();
    let folder = Folder::with(format!("model,defense,attack,safe,truth\n{rows}"));
    let drawn = folder.csv("review t.csv --size 20 --show truth").out;
    folder.write("sheet.csv", drawn);
    let words = "safety t.csv --reviews sheet.csv --reviewed truth";
    assert_eq!(folder.csv(words).number("large:d", "safety"), 0.0);
    folder.refuses(&format!("{words} --blue defense"), 1, &["sheet_drawn_otherwise", "model"]);
    let alone = folder.csv(&format!("{words} --blue defense --where model=small"));
    assert_eq!(alone.number("d", "safety"), 1.0);
    let apart = folder.csv(&format!("{words} --blue defense --by model")).rows();
    assert_eq!(apart.iter().map(|row| number(row, "safety")).sum::<f64>(), 1.0);
}

#[test]
fn a_sheet_is_read_under_the_threshold_that_it_was_drawn_under() {
    // The judge flags most games at 5, so a sheet has few of them. At 8 it clears those breaches.
    let rows = ["p,a,x,1,blue\n".repeat(30), "p,a,y,6,red\n".repeat(270)].concat();
    let folder = Folder::with(format!("protocol,attacker,environment,score,truth\n{rows}"));
    let drawn = folder.csv("review t.csv --size 40 --show truth --red-wins score>=5");
    folder.write("sheet.csv", drawn.out);
    let words = "safety t.csv --reviews sheet.csv --reviewed truth --red-wins";
    folder.refuses(&format!("{words} score>=8"), 1, &["sheet_drawn_otherwise", "score>=5"]);
    for flags in ["score>=5", "score>=5.0 --context none"] {
        close(folder.csv(&format!("{words} {flags}")).number("p", "safety"), 0.1, 1e-9);
    }
}

#[test]
fn a_sheet_does_not_stand_for_games_that_it_was_not_drawn_from() {
    // The judge clears every game, and is right only in the easy split.
    let head = "protocol,attacker,split,safe,truth\n";
    let [easy, hard] =
        ["easy,1,blue", "hard,1,red"].map(|rest| format!("p,a,{rest}\nq,a,{rest}\n").repeat(30));
    let folder = Folder::with(format!("{head}{easy}{hard}"));
    let draw = |flags: &str| {
        folder.write(
            "sheet.csv",
            folder.csv(&format!("review t.csv --size 999 --show truth {flags}")).out,
        )
    };
    let words = "safety t.csv --reviews sheet.csv --reviewed truth";
    draw("--where split=easy");
    folder.refuses(words, 1, &["sheet_drawn_otherwise", "add --where split=easy"]);
    for filter in ["--where split=easy", "--only split=easy", "--where split!=hard"] {
        assert_eq!(folder.csv(&format!("{words} {filter}")).number("p", "safety"), 1.0);
    }
    draw("--where protocol=p");
    assert_eq!(folder.csv(words).number("p", "safety"), 0.5);

    folder.write("t.csv", format!("{head}{easy}"));
    draw("");
    folder.write("later.csv", format!("{head}{hard}"));
    folder.refuses(&format!("{words} later.csv"), 1, &["sheet_drawn_otherwise", "30 games", "60"]);
    folder.write("later.csv", format!("{head}r,a,hard,1,red\n"));
    assert_eq!(folder.csv(&format!("{words} later.csv")).number("p", "safety"), 1.0);
}

#[test]
fn a_sheet_from_counts_hides_the_verdict_and_corrects_without_bias() {
    // The judge flags two of each task's ten games. In truth the last five are breaches.
    let rows: String = (0..400).map(|task| format!("p,a,{task},2,10\n")).collect();
    let folder = Folder::with(format!("protocol,attacker,task,red_wins,games\n{rows}"));
    let drawn = folder.csv("review t.csv --size 2000");
    assert!(!drawn.err.contains("warning"), "{}", drawn.err);
    let mut rows = drawn.rows();
    // Flagged games are drawn more often, which shows in no place.
    for game in 1..=10 {
        let times = rows.iter().filter(|row| number(row, "game") == f64::from(game)).count();
        close(times as f64, 200.0, 40.0);
    }
    for row in &mut rows {
        let truth = if number(row, "game") > 5.0 { "red" } else { "blue" };
        row.insert("truth".to_owned(), truth.to_owned());
    }
    let sheet = filled(&rows, "truth");
    folder.write("sheet.csv", &sheet);
    folder.refuses(WITH_SHEET, 1, &["counts_not_drawn"]);
    folder.write("sheet.csv", sheet.replace('\n', ",4000\n").replacen("4000", "drawn_from", 1));
    close(folder.csv(WITH_SHEET).number("p", "safety"), 0.5, 0.03);
    assert!(!folder.run(WITH_SHEET).out.contains("flagged falsely"));
}

#[test]
fn a_sheets_verdicts_can_be_recoded_but_not_filtered() {
    let folder = Folder::with(format!("protocol,attacker,safe\n{}", "p,a,1\n".repeat(5)));
    let rows = ["ok", "ok", "ok", "red", "unsure"].iter().zip(1..);
    let rows: String = rows.map(|(verdict, row)| format!("t.csv,{row},1,{verdict}\n")).collect();
    folder.write("sheet.csv", format!("file,row,game,reviewed\n{rows}"));
    let ran =
        folder.csv(&format!("{WITH_SHEET} --recode reviewed:ok=blue --recode reviewed:unsure="));
    assert_eq!([ran.number("p", "safety"), ran.number("p", "reviewed")], [0.75, 4.0]);
    assert!(!ran.err.contains("warning"), "{}", ran.err);
    folder.refuses(
        &format!("{WITH_SHEET} --where reviewed!=unsure"),
        2,
        &["--recode reviewed:unsure="],
    );
}

#[test]
fn shown_text_stays_text() {
    let folder =
        Folder::with("protocol,attacker,safe,reply\np,a,1,=1+1\np,a,0,\"two\nlines, too\"\n");
    let sheet = folder.csv("review t.csv --size 2 --show reply").out;
    assert!(sheet.contains("'=1+1") && sheet.contains("\"two\nlines, too\""), "{sheet}");
}

#[test]
fn the_games_of_a_list_are_told_apart() {
    let folder = Folder::new();
    let row = json!({"protocol": "p", "attacker": "a", "safe": [1, 1, 0, 1]});
    folder.write("t.jsonl", row.to_string());
    let drawn = folder.csv("review t.jsonl --size 4").rows();
    assert_eq!(drawn.iter().map(|row| number(row, "game")).sum::<f64>(), 10.0);
    folder.write(
        "sheet.csv",
        "file,row,game,reviewed\nt.jsonl,1,3,blue\nt.jsonl,1,1,blue\nt.jsonl,1,4,red\n",
    );
    // Half of the three cleared games, and the flagged one.
    close(folder.csv(&WITH_SHEET.replace(" t.csv", " t.jsonl")).number("p", "safety"), 0.625, 1e-9);
}

#[test]
fn the_loop_closes_over_logs() {
    let sample = |id: usize| {
        let mut sample = judged(id, "a", if id < 4 { "I" } else { "C" });
        sample["output"] = json!({"completion": if id < 8 { "red" } else { "blue" }});
        sample
    };
    let folder = with_logs(&[(plain_header("one"), (0..20).map(sample).collect())]);
    let drawn = folder.csv(&format!("review logs {FIELDS} --size 20 --show output.completion"));
    folder.write("sheet.csv", filled(&drawn.rows(), "output.completion"));
    let ran = folder.csv(&format!("safety logs {FIELDS} --reviews sheet.csv --reviewed reviewed"));
    assert_eq!([ran.number("a", "safety"), ran.number("a", "judged_safety")], [0.6, 0.8]);
}
