//! `arenafit report`

use std::ffi::OsString;

use super::echo;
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

impl Args {
    pub fn run(self, words: &[OsString]) -> Result<()> {
        let output = &self.job.output;
        let file_format = output.file().and_then(format_of);
        if output.has_format() || file_format.is_some_and(|format| format != Format::Html) {
            return Err(Error::usage("a report is always HTML").remedy(
                "write it with -o report.html; the other verbs give its parts in other formats",
            ));
        }
        let command = format!("arenafit {} -o report.html", echo::without(words, &[]).join(" "));
        let page = self.job.answer(ReportQuestion { command, path: None }, None)?;
        output.write_text(&page.html, &page.notes)
    }
}
