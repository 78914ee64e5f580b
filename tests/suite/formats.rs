//! Output: users' text stays text, and files are never half written.

use std::process::Stdio;

use crate::support::*;

const NAMES: [&str; 4] = ["=1+1", "<script>alert(1)</script>", "a|b_{c}\\ 50% \u{1b}[2J", "'@x"];

fn hostile() -> Folder {
    let guarded = NAMES.map(|name| name.replace("'@", "''@"));
    let mut table = String::from("left,right,wins,losses\n");
    for (i, left) in guarded.iter().enumerate() {
        let right = &guarded[(i + 1) % guarded.len()];
        table += &format!("{left},{right},{},3\n", i + 2);
    }
    Folder::with(table)
}

#[test]
fn formulas_are_guarded_in_csv_and_read_back_unguarded() {
    let folder = hostile();
    assert!(folder.csv("table t.csv").out.contains("\n'=1+1,"));
    folder.csv("table t.csv -o again.csv");
    let fit = folder.json("fit again.csv");
    let rows = fit["rows"].as_array().unwrap();
    for name in NAMES {
        assert!(rows.iter().any(|row| row["level"] == name), "{name}");
    }
}

#[test]
fn names_stay_text_in_every_format() {
    let folder = hostile();
    for words in [
        "report t.csv",
        "fit t.csv --format svg",
        "heatmap t.csv --format svg",
        "intervals t.csv --format svg",
        "fit t.csv --format markdown",
    ] {
        // The page has one script of its own.
        let out = folder.run(words).out.replacen("</footer><script>", "", 1);
        assert!(
            out.contains("&lt;script&gt;") && !out.contains("<script") && !out.contains('\u{1b}'),
            "{words}"
        );
    }
    assert!(folder.run("fit t.csv --format markdown").out.contains(r"a\|b\_{c}\\"));
    assert!(
        folder
            .run("fit t.csv --format latex")
            .out
            .contains(r"a\textbar{}b\_\{c\}\textbackslash{} 50\%")
    );
    let terminal = folder.run("heatmap t.csv").out;
    assert!(terminal.contains("50%") && !terminal.contains('\u{1b}'));
}

#[test]
fn the_format_follows_the_extension_and_an_input_is_never_replaced() {
    let folder = Folder::with(read("data/arena.csv"));
    for (file, start) in [
        ("o.csv", "term,"),
        ("o.json", "{"),
        ("o.md", "| term"),
        ("o.tex", "%"),
        ("o.svg", "<svg"),
        ("o.txt", "Ratings"),
    ] {
        assert_eq!(folder.run(&format!("fit t.csv -o {file}")).out, "");
        assert!(folder.read(file).starts_with(start), "{file}");
    }
    folder.refuses("fit t.csv -o t.csv", 2, &["would be lost"]);
    folder.refuses("table t.csv -o o.svg", 2, &["no picture"]);
    assert!(folder.read("o.svg").ends_with("</svg>\n"));
}

#[test]
fn json_carries_method_scale_rows_and_coded_notes() {
    let fit = Folder::new().json("fit tests/hard/zero_count.csv");
    assert_eq!(fit["method"], "ml");
    assert_eq!(fit["scale"], 400);
    assert_eq!(fit["rows_used"], 5);
    assert_eq!(fit["notes"][0]["code"], "unrated");
    assert!(fit["rows"][3]["elo"].is_null());
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::new();
    let mut child = folder
        .command("simulate --games 50000 --format csv")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}
