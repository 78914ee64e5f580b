//! `report`: one HTML page that holds the other verbs' results.

pub mod overview;
pub mod page;

use clap::{Args, Command};
use serde::Deserialize;

use super::analysis::Analysis;
use super::define::{INPUTS, INTERVALS, MODEL, OUTPUT, READING, SharedOptions, Verb};
use super::request::{Reply, Request};
use crate::infer::elo::shown_sections;
use crate::infer::{Bootstrap, Intervals, Refits};
use crate::message::topics::options::OptionError;
use crate::message::words::shareable;
use crate::message::{Error, Note};
use crate::model::Fit;
use crate::options::key_of;
use crate::options::output::{OutputOptions, format_of};
use crate::options::reading::UsefulnessOptions;
use crate::options::syntax::joined;
use crate::render::{Format, Page, Style, html_page};
use crate::scale::Scale;
use overview::Overview;

/// Write one page to decide on, for readers who do not use the tool
#[derive(Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit report arena.csv -o report.html")]
pub struct ReportOptions {
    /// Show only these terms
    #[arg(long, value_name = "TERMS")]
    term: Vec<String>,
}

impl ReportOptions {
    /// The page and its notes. `command` makes it again, and is printed at its foot.
    pub fn page(
        &self,
        analysis: &Analysis,
        request: &Request,
        command: &str,
    ) -> Result<(String, Vec<Note>), Error> {
        let output: OutputOptions = request.options()?;
        let style = output.style.style();
        let term = joined(&self.term);
        let (mut page, unused) = analysis.only(request, |used| {
            // A wrong name is refused before the refits.
            shown_sections(&used.fit().inner, term.as_deref())?;
            let (intervals, refits) =
                (used.intervals()?.metric(used.metric()?), used.any_refits()?);
            let overview =
                Overview::new(&intervals, refits.as_ref(), term.as_deref(), used.rating_scale())?;
            let mut page = Page::new(&overview, used.source(), command);
            page.notes.extend(output.unused_asr(overview.ratings.basis.fit.metric));
            Ok(page)
        })?;
        page.title = style.title.clone().unwrap_or(page.title);
        let unused_style = Style { title: None, ..style }.ledger().unused();

        Ok((html_page(&page), [page.notes, unused, unused_style].concat()))
    }
}

impl Verb for ReportOptions {
    const SHARED: &[SharedOptions] =
        &[UsefulnessOptions::augment_args, INPUTS, OUTPUT, READING, MODEL, INTERVALS];
    // Any format but HTML is refused below, with better advice.
    const HAS_PICTURE: bool = true;
    const TAKES_REVIEWS: bool = true;

    fn run(self, request: &Request) -> Result<Reply, Error> {
        let output: OutputOptions = request.options()?;
        let named = output.file().and_then(format_of);
        if output.format.is_some() || named.is_some_and(|format| format != Format::Html) {
            return Err(OptionError::ReportIsHtml.into());
        }
        let typed = request.as_typed(|arg| key_of(arg) != "output", shareable);
        let command = format!("{} -o report.html", request.caller.call(&typed));
        let analysis = Analysis::fit(request)?;
        let (html, notes) = self.page(&analysis, request, &command)?;
        Ok(Reply::Page { html, notes: [notes, analysis.unused_options()].concat() })
    }

    fn adjust(command: Command) -> Command {
        command.mut_args(|arg| match key_of(&arg) {
            "format" | "width" | "show" | "no-caption" => arg.hide(true),
            "output" => arg.help("Write to this .html file"),
            _ => arg,
        })
    }
}

impl Fit {
    /// One self-contained HTML page with every result, and the notes that it shows. `command`
    /// is printed at its foot, so that a reader can make it again. A fit with reviews has `None` for
    /// its `refits`, and any other gets the default bootstrap for that.
    pub fn report<'a>(
        &self,
        intervals: &Intervals,
        refits: impl Into<Option<&'a Refits>>,
        scale: Scale,
        command: &str,
    ) -> Result<(String, Vec<Note>), Error> {
        intervals.check_fit(self)?;
        let refits = match refits.into() {
            None if self.inner.correction.is_none() => Some(self.bootstrap(&Bootstrap::default())?),
            refits => refits.cloned(),
        };
        let page =
            Page::new(&Overview::new(intervals, refits.as_ref(), None, scale)?, None, command);
        Ok((html_page(&page), page.notes))
    }
}
