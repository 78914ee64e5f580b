//! What a release promises: its flags, its columns, and that stored files keep opening.
//! To accept an addition, run the tests with `UPDATE_SNAPSHOTS=1` and read the diff.

use arenafit::Fit;
use serde_json::Value;

use crate::support::*;

pub const VERBS: [&str; 23] = [
    "",
    "example",
    "fit",
    "safety",
    "compare",
    "review",
    "plan",
    "power",
    "intervals",
    "heatmap",
    "contrasts",
    "ranks",
    "check",
    "predict",
    "table",
    "simulate",
    "report",
    "replay",
    "replay arena",
    "replay tournament",
    "replay cohort",
    "pair",
    "completions",
];

fn snapshot(name: &str, found: &str) {
    let path = project(&format!("tests/snapshots/{name}.txt"));
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(&path, found).unwrap();
    }
    assert_eq!(found, std::fs::read_to_string(path).unwrap(), "{name}");
}

#[test]
fn help_is_as_released() {
    for verb in VERBS {
        let name = format!("help {verb}").trim().replace(' ', "-");
        snapshot(&name, &Folder::new().run(&format!("{verb} --help")).out);
    }
}

/// A command for each table that can be written. One that names `side.csv` writes it there.
fn commands_with_tables() -> Vec<String> {
    let mut commands = Vec::new();
    for verb in ["fit", "intervals", "heatmap", "contrasts", "ranks", "check", "table"] {
        commands.push(format!("{verb} data/arena.csv"));
    }
    for log in ["arena data/rounds.csv", "tournament data/matches.csv", "cohort data/attempts.csv"]
    {
        for flags in ["", " --compare", " --history side.csv"] {
            commands.push(format!("replay {log}{flags}"));
        }
    }
    let others = [
        "fit data/arena.csv --by environment",
        "predict fit.json data/matchups.csv",
        "simulate",
        "simulate --truth side.csv",
        "pair data/matches.csv",
        "replay arena data/rounds.csv --snapshots side.csv",
        "replay cohort data/attempts.csv --agent agent_00",
        "safety data/arena.csv",
        "compare data/arena.csv",
        "plan data/arena.csv --budget 100",
        "power data/arena.csv --gap 50",
    ];
    commands.extend(others.map(str::to_owned));
    commands
}

#[test]
fn csv_headers_are_as_released() {
    let folder = Folder::new();
    folder.csv("fit data/arena.csv --save fit.json");
    let mut headers = String::new();
    for command in commands_with_tables() {
        let ran = folder.csv(&command);
        let csv = if command.contains("side.csv") { folder.read("side.csv") } else { ran.out };
        headers += &format!("{command}\n  {}\n", csv.lines().next().unwrap());
    }
    snapshot("headers", &headers);
}

const SAVED_FITS: [&str; 3] = ["fit", "audited_fit", "davidson_fit"];

/// The files in `fixtures/v1` must never be written again.
fn fixture(name: &str) -> String {
    format!("tests/fixtures/v1/{name}")
}

#[track_caller]
fn assert_gives(ran: &Ran, name: &str) {
    let expected = rows_of(&read(&format!("{name}.csv")));
    assert!(!ran.err.contains("differently"), "{name}: {}", ran.err);
    assert_eq!(ran.rows().len(), expected.len(), "{name}");
    for (found, expected) in ran.rows().iter().zip(&expected) {
        for (column, text) in expected {
            match text.parse() {
                Ok(value) => close(number(found, column), value, 1e-5),
                Err(_) => assert_eq!(&found[column], text),
            }
        }
    }
}

#[test]
fn files_of_format_version_1_open_whole() {
    let folder = Folder::new();
    for name in SAVED_FITS {
        let stem = fixture(name);
        assert_gives(&folder.csv(&format!("predict {stem}.json {stem}.csv")), &stem);
    }
    for system in ["arena", "tournament", "cohort"] {
        folder.write("s.json", read(&fixture(&format!("{system}.json"))));
        assert_gives(&folder.csv(&format!("replay {system} --state s.json")), &fixture(system));
    }
}

/// Between them, they hold all that version 2 added. Nor must these be written again.
#[test]
fn fits_of_format_version_2_open_whole() {
    for name in ["crossed_fit", "random_fit", "balanced_fit"] {
        let stem = format!("tests/fixtures/v2/{name}");
        assert_gives(&Folder::new().csv(&format!("predict {stem}.json {stem}.csv")), &stem);
    }
}

/// They hold unjudged games, found tasks, an accepted question, clusters by matchup and a widened
/// bootstrap. Nor must these be written again.
#[test]
fn fits_of_format_version_3_open_whole() {
    let folder = Folder::new();
    for name in ["unjudged_fit", "matchup_fit", "audited_fit", "reviewed_fit"] {
        let stem = format!("tests/fixtures/v3/{name}");
        assert_gives(&folder.csv(&format!("predict {stem}.json {stem}.csv")), &stem);
        let (fit, intervals) = Fit::load(project(&format!("{stem}.json"))).unwrap();
        fit.save(folder.path("again.json"), &intervals).unwrap();
        let games =
            |file: &str| serde_json::from_str::<Value>(file).unwrap()["content"]["games"].take();
        assert_eq!(games(&folder.read("again.json")), games(&read(&format!("{stem}.json"))));
    }
}

#[test]
fn states_that_were_saved_beside_them_open_whole() {
    let folder = Folder::new();
    for system in ["arena", "tournament", "cohort"] {
        let stem = format!("tests/fixtures/v2/{system}");
        folder.write("s.json", read(&format!("{stem}.json")));
        assert_gives(&folder.csv(&format!("replay {system} --state s.json")), &stem);
    }
}

/// A saved fit's content, with its ratings' last digits left to the solver, and without what
/// later versions added.
fn rounded_content(file: &str) -> String {
    let mut content = serde_json::from_str::<Value>(file).unwrap()["content"].take();
    for added in ["random", "clustered_floor", "balance", "anytime", "cautious_bootstrap"] {
        content.as_object_mut().unwrap().shift_remove(added);
    }
    let added = [
        "clusterings",
        "declines_clusters",
        "python_notes",
        "accepted",
        "unjudged",
        "drops_unjudged",
    ];
    content["games"].as_object_mut().unwrap().retain(|key, _| !added.contains(&&key[..]));
    for rating in content["ratings"].as_array_mut().unwrap() {
        let logits = &mut rating[2];
        *logits = logits.as_f64().map(|logits| (logits * 1e4).round() as i64).into();
    }
    content.to_string()
}

#[test]
fn a_fit_is_saved_as_the_release_saved_it() {
    let folder = Folder::new();
    for name in SAVED_FITS {
        let released = fixture(&format!("{name}.json"));
        let (fit, intervals) = Fit::load(project(&released)).unwrap();
        fit.save(folder.path("again.json"), &intervals).unwrap();
        assert_eq!(rounded_content(&folder.read("again.json")), rounded_content(&read(&released)));
    }
}
