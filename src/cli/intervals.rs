//! `arenafit intervals`

use super::job::Job;
use super::output::say;
use crate::Format;
use crate::api::verbs::IntervalsQuestion;
use crate::error::Result;

/// Set the kinds of interval side by side, and say which to quote
#[derive(clap::Args)]
#[group(skip)]
#[command(
    after_help = "Example:\n  arenafit intervals data/arena.csv --cluster task --replicates 2000"
)]
pub struct Args {
    #[command(flatten)]
    job: Job,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let table = self.job.answer(IntervalsQuestion, None)?;
        let output = &self.job.output;
        output.write(&table)?;
        // These formats have no place for the verdict.
        if matches!(output.format(), Format::Csv | Format::Markdown | Format::Latex | Format::Svg) {
            for line in &table.verdict {
                say("note", line);
            }
        }
        Ok(())
    }
}
