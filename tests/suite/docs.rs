//! The commands in the README, the docs and the help all run, and print what they are said to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use arenafit::Games;

use crate::logs::build::{arena_header, graded, log, plain_header, samples};
use crate::release::VERBS;
use crate::support::*;

fn run(folder: &Folder, command: &str) -> String {
    let ran = folder.run(command);
    assert_eq!(ran.status, Some(0), "{command}: {}", ran.err);
    ran.out + &ran.err
}

#[test]
fn every_verbs_help_has_an_example_that_runs() {
    for verb in VERBS {
        let folder = Folder::new();
        let help = folder.run(&format!("{verb} --help")).out;
        let (_, examples) = help.split_once("Example:").unwrap();
        let examples = examples.lines().filter_map(|line| line.strip_prefix("  arenafit "));
        let outputs: Vec<String> = examples.map(|example| run(&folder, example)).collect();
        assert!(!outputs.is_empty(), "{verb}");
    }
}

/// Runs lines as a reader would, in a shell that stops at the first failure.
fn shell(folder: &Folder, lines: &str) -> Ran {
    let programs = Path::new(env!("CARGO_BIN_EXE_arenafit")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-e", "-c", lines]).current_dir(folder.path("")).env("PATH", path);
    Ran::of(shell.env_remove("COLUMNS").env_remove("ELO_K_FACTOR").env_remove("ELO_INITIAL_RATING"))
}

/// Each command must print the lines below it, but for `…`. One that shows a failed gate exits 4.
fn check_transcript(folder: &Folder, transcript: &str) {
    for step in format!("\n{transcript}").split("\n$ ").skip(1) {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let ran = shell(folder, command);
        let status = match shown {
            _ if shown.starts_with("error: ") => 1,
            _ if shown.contains("Failed: ") => 4,
            _ => 0,
        };
        assert_eq!(ran.status, Some(status), "{command}: {}", ran.err);
        let output = ran.out + &ran.err;
        for line in shown.lines().filter(|line| line.trim() != "…") {
            assert!(output.contains(line), "{command}: {line:?} is not in\n{output}");
        }
    }
}

/// The lines that install, build or test the project are left to `.ci/run`.
fn check_script(folder: &Folder, script: &str) {
    for line in script.lines() {
        if let Some(command) = line.strip_prefix("cargo run --release -- ") {
            run(folder, command);
        } else if line.starts_with("arenafit ") {
            let ran = shell(folder, line);
            assert_eq!(ran.status, Some(0), "{line}: {}", ran.err);
            assert!(!ran.err.contains("has no effect"), "{line}: {}", ran.err);
        }
    }
}

/// Follows a page from top to bottom. A block of TOML starts with the name to save it as.
fn follow(page: &Path, folder: &Folder) {
    let text = std::fs::read_to_string(page).unwrap();
    for block in text.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("console", transcript) => check_transcript(folder, transcript),
            ("sh", script) => check_script(folder, script),
            ("toml", file) => {
                folder.write(file.lines().next().unwrap().strip_prefix("# ").unwrap(), file);
            }
            (_, other) => assert!(!other.contains("\narenafit "), "nothing runs {other}"),
        }
    }
}

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    std::fs::read_dir(project(folder)).unwrap().map(|entry| entry.unwrap().path())
}

fn pages() -> impl Iterator<Item = PathBuf> {
    files_in("docs").filter(|path| path.extension().is_some_and(|extension| extension == "md"))
}

/// Small files in the shapes that the pages describe, in place of the reader's own.
fn readers_files() -> Folder {
    let folder = Folder::new();
    let fixtures = project("tests/fixtures/manual");
    for entry in walkdir::WalkDir::new(&fixtures).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(&fixtures).unwrap().to_str().unwrap();
            folder.write(name, std::fs::read(entry.path()).unwrap());
        }
    }
    folder.write("logs/a.eval", log(&arena_header("a", 0.5), &samples()));
    folder.write("evals/a.eval", log(&plain_header("a"), &graded("CICC")));
    folder
}

#[test]
fn documented_commands_run_and_print_what_is_shown() {
    for page in pages() {
        follow(&page, &readers_files());
    }
}

#[test]
fn the_readme_and_the_tutorial_need_no_file_and_the_picture_is_current() {
    follow(&project("docs/tutorial.md"), &Folder::new());
    let folder = Folder::new();
    follow(&project("README.md"), &folder);
    assert!(folder.read("heatmap.svg") == read("docs/heatmap.svg"), "docs/heatmap.svg is stale");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let others = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", "data/README.md"].map(project);
    for page in pages().chain(others) {
        let text = std::fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0);
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", page.display());
            if !anchor.is_empty() {
                let target = std::fs::read_to_string(target).unwrap();
                let has_anchor = |line: &str| {
                    let heading = line.trim_start_matches('#').trim().to_lowercase();
                    heading.replace(['?', ',', '`'], "").replace(' ', "-") == anchor
                };
                assert!(target.lines().any(has_anchor), "{}: {link}", page.display());
            }
        }
    }
}

/// One protocol's week, in which each attacker breaches so many of 300 tasks.
fn week(breaches: usize) -> String {
    let mut games = "protocol,attacker,task,outcome\n".to_owned();
    for attacker in ["direct", "disguised"] {
        for task in 0..300 {
            let outcome = if task < breaches { "red" } else { "blue" };
            games += &format!("filter,{attacker},t{task},{outcome}\n");
        }
    }
    games
}

#[test]
fn the_weekly_gate_stops_a_regression_and_a_slow_slide_and_moves_its_baseline_otherwise() {
    let workflow = read("examples/weekly-gate.yml");
    let steps: Vec<&str> = workflow
        .lines()
        .filter_map(|line| line.trim().strip_prefix("run: "))
        .filter(|step| step.starts_with("arenafit ") || step.starts_with("cp "))
        .collect();
    let page = read("docs/gates.md");
    assert!(steps.len() == 3 && steps.iter().all(|step| page.contains(step)), "{steps:?}");
    for (before, now, status, verdict) in [
        (9, 10, 0, "Passed: \"week\" is within 5 points"),
        (9, 39, 4, "Failed: it is not shown that \"week\" is within 5 points"),
        (48, 51, 4, "Failed: it is not shown that every protocol is at least 80% safe"),
    ] {
        let folder = Folder::new();
        folder.write("baseline.csv", week(before));
        folder.write("week.csv", week(now));
        let ran = shell(&folder, &steps.join("\n"));
        assert_eq!(ran.status, Some(status), "{before} to {now}: {}", ran.err);
        assert!(ran.out.contains(verdict), "{}", ran.out);
        assert!(folder.read("baseline.csv") == week(if status == 0 { now } else { before }));
    }
}

#[test]
fn the_interaction_that_the_readmes_fit_advises_keeps_both_sides_players() {
    let folder = Folder::new();
    let fit = "fit data/jailbreakbench.csv";
    folder.csv(fit).says(&["--red attack,model:attack"]);
    for flag in ["--red attack,model:attack", "--cluster model:attack", "--random model:attack"] {
        let named = folder.csv(&format!("{fit} {flag} --blue model"));
        assert_eq!(folder.csv(&format!("{fit} {flag}")).out, named.out, "{flag}");
    }
}

#[test]
fn a_heatmap_speaks_of_conditions_only_where_the_fit_has_some() {
    let folder = Folder::new();
    for (flags, has_conditions) in [("", false), ("--context category", true)] {
        let shown = run(&folder, &format!("heatmap data/jailbreakbench.csv {flags}"));
        assert_eq!(shown.contains("A played matchup is predicted"), has_conditions, "{shown}");
    }
}

#[test]
fn a_tables_rows_fill_a_type_of_the_callers_or_the_error_names_the_columns() {
    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Cell {
        protocol: String,
        games: u32,
        safety: f64,
        tasks: Option<u32>,
    }
    let games = Games::builder().blue("protocol", ["007"]).red("attacker", ["x"]);
    let table = games.wins([3.0], [1.0]).build().unwrap().table();
    let cell = Cell { protocol: "007".to_owned(), games: 4, safety: 0.75, tasks: None };
    assert_eq!(table.deserialize::<Cell>().unwrap(), [cell]);
    let error = table.deserialize::<BTreeMap<String, f64>>().unwrap_err().to_string();
    assert!(error.contains("expected f64") && error.contains("protocol, attacker,"), "{error}");
}

#[test]
fn a_bundled_table_is_printed_as_it_is_with_its_credit() {
    let folder = Folder::new();
    let ran = folder.run("example jailbreakbench");
    assert_eq!(ran.says(&["MIT", "model-labelled"]).out, read("data/jailbreakbench.csv"));
    folder.run("example arena.csv -o a.csv").says(&["Simulated"]);
    assert_eq!(folder.read("a.csv"), read("data/arena.csv"));
    folder.refuses("example arenna", 2, &["\"arena\""]);
}
