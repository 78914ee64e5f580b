//! One HTML page with every result.

use std::path::PathBuf;

use crate::api::inquiry::Inquiry;
use crate::api::request::{Answer, Question};
use crate::error::{Note, Result};
use crate::store::write_file;

pub struct ReportQuestion {
    /// How to make the page again, which is printed at its foot.
    pub command: String,
    /// Where the page is written.
    pub path: Option<PathBuf>,
}

pub struct ReportPage {
    pub html: String,
    pub notes: Vec<Note>,
}

impl Answer for ReportPage {
    fn add_warnings(&mut self, warnings: Vec<Note>) {
        self.notes.extend(warnings);
    }
}

impl Question for ReportQuestion {
    type Answer = ReportPage;

    fn answer(self, inquiry: &Inquiry) -> Result<ReportPage> {
        let subject = inquiry.only()?;
        let intervals = subject.intervals()?;
        let refits = subject.refits()?;
        let scale = subject.rating_scale();
        let (html, notes) = subject.fit().report(&intervals, &refits, scale, &self.command)?;
        if let Some(path) = &self.path {
            write_file(path, html.as_bytes())?;
        }
        Ok(ReportPage { html, notes })
    }
}
