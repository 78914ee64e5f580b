//! Files that are written from the source. Each test fails if its file is stale, and writes the
//! file again when it is run with `UPDATE_SNAPSHOTS=1`.

mod python;

use std::path::Path;

use heck::ToSnakeCase;

use crate::message::{NOTE_ENTRIES, Severity};

fn assert_is_current(file: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    let is_current = std::fs::read_to_string(path).is_ok_and(|found| found == text);
    assert!(is_current, "{file} is stale: run `UPDATE_SNAPSHOTS=1 cargo test --release --lib`");
}

fn page_of_messages() -> String {
    const SECTIONS: [(Severity, &str, &str); 3] = [
        (
            Severity::Question,
            "Questions",
            "The input can be read two ways, so the run stops. `--accept CODE` goes on as it stands.",
        ),
        (Severity::Warning, "Warnings", "The numbers are right, and easy to over-read."),
        (Severity::Note, "Notes", "These say how the input was read and the result was found."),
    ];
    let mut page = "# Message codes\n\n\
        A message's code stays the same between releases. JSON output has it under `notes`, and\n\
        Python and Rust as `code`. This page is generated from `src/message/topics`.\n"
        .to_owned();
    for (severity, heading, meaning) in SECTIONS {
        page += &format!("\n## {heading}\n\n{meaning}\n\n");
        let mut rows = Vec::new();
        for entry in NOTE_ENTRIES.iter().copied().flatten() {
            assert!(!entry.meaning.is_empty(), "{} needs a comment", entry.variant);
            if entry.severity == severity {
                let code = entry.variant.to_snake_case();
                rows.push(format!("- `{code}`: {}\n", entry.meaning.concat().trim()));
            }
        }
        rows.sort();
        page += &rows.concat();
    }
    page
}

#[test]
fn the_page_of_message_codes_is_current() {
    assert_is_current("docs/messages.md", &page_of_messages());
}

#[test]
fn pythons_signatures_are_current() {
    assert_is_current("python/arenafit/_functions.py", &python::functions());
    assert_is_current("python/arenafit/_methods.py", &python::methods());
}
