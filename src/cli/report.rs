//! `arenafit report`

use std::ffi::OsString;

use super::job::Job;
use crate::api::files::format_of;
use crate::api::verbs::ReportQuestion;
use crate::error::Result;
use crate::{Error, Format};

/// Write one self-contained HTML page with every result
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Example:\n  arenafit report data/arena.csv --cluster task -o report.html")]
#[command(mut_arg("format", |format| format.hide(true)), mut_arg("output", |output| output.help("Write to this .html file")))]
pub struct Args {
    #[command(flatten)]
    job: Job,
}

fn shell_quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./,:=%+@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// The command as a shell would take it, without the flags that cannot change the page.
fn command(words: &[OsString]) -> String {
    let mut kept = vec!["arenafit".to_owned()];
    let mut words = words.iter().skip(1).map(|word| word.to_string_lossy());
    while let Some(word) = words.next() {
        if ["--threads", "-o", "--output"].contains(&&*word) {
            words.next();
        } else if !word.starts_with("--threads=") && !word.starts_with("--output=") {
            kept.push(shell_quoted(&word));
        }
    }
    kept.join(" ") + " -o report.html"
}

impl Args {
    pub fn run(self, words: &[OsString]) -> Result<()> {
        let output = &self.job.output;
        let file_format = output.file().and_then(format_of);
        if output.has_format() || file_format.is_some_and(|format| format != Format::Html) {
            return Err(Error::usage("a report is always HTML").remedy(
                "write it with -o report.html; the other verbs give its parts in other formats",
            ));
        }
        let page = self.job.answer(ReportQuestion { command: command(words), path: None }, None)?;
        output.write_text(&page.html, &page.notes)
    }
}
