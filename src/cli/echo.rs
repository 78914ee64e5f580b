//! A command as it was typed, to be run again.

use std::ffi::OsString;

fn shell_quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./,:=%+@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// The words after the program's name as a shell would take them, without where the output goes,
/// the threads, the file of settings, and these other flags that take a value.
pub fn without(words: &[OsString], flags: &[&str]) -> Vec<String> {
    let dropped = [flags, &["--threads", "--config", "-o", "--output"]].concat();
    let mut kept = Vec::new();
    let mut words = words.iter().skip(1).map(|word| word.to_string_lossy());
    while let Some(word) = words.next() {
        if dropped.contains(&&*word) {
            words.next();
        } else if !word.split_once('=').is_some_and(|(flag, _)| dropped.contains(&flag)) {
            kept.push(shell_quoted(&word));
        }
    }
    kept
}
