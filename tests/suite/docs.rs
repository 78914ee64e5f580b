//! The commands in the README, the docs and the help all run, and print what they are said to.

use std::path::{Path, PathBuf};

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

/// A line `$ arenafit …` is run, and the lines below it must be in its output, but for `…`.
/// A line `arenafit …` is on files that we do not have, so only its flags are checked.
/// Gives the number of commands that ran.
fn check_code_block(page: &Path, folder: &Folder, block: &str) -> usize {
    let mut ran = 0;
    let mut output = None;
    for line in block.lines() {
        if let Some(command) = line.strip_prefix("$ arenafit ") {
            output = Some(run(folder, command));
            ran += 1;
        } else if let Some(command) = line.strip_prefix("cargo run --release -- ") {
            run(folder, command);
            output = None;
            ran += 1;
        } else if let Some(command) = line.strip_prefix("arenafit ") {
            assert!(folder.run(command).err.contains("cannot read"), "{command}");
        } else if let Some(output) = output.as_ref().filter(|_| line.trim() != "…") {
            assert!(output.contains(line), "{}: {line:?} is not in\n{output}", page.display());
        }
    }
    ran
}

fn pages() -> Vec<PathBuf> {
    let docs = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    docs.chain([project("README.md")]).collect()
}

#[test]
fn documented_commands_run_and_print_what_is_shown() {
    let mut ran = 0;
    for page in pages() {
        let folder = Folder::new();
        let text = std::fs::read_to_string(&page).unwrap();
        for block in text.split("```").skip(1).step_by(2) {
            ran += check_code_block(&page, &folder, block);
        }
    }
    assert!(ran > 10);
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
