//! Every level's rating.

use std::path::PathBuf;

use crate::api::inquiry::Inquiry;
use crate::api::request::Question;
use crate::error::Result;
use crate::infer::elo::section_named;
use crate::model::Fit;
use crate::report::{self, Table};

#[derive(Default)]
pub struct RatingsQuestion {
    /// The one term to show. By default, all are.
    pub term: Option<String>,
    /// Where the fit is also saved.
    pub save: Option<PathBuf>,
}

/// The fit's own spelling of a term, which may also be `advantage`, `covariate` or `tie`.
fn term_named<'a>(fit: &'a Fit, name: &str) -> Result<&'a str> {
    match fit.inner.sections.iter().find(|section| section.name == name) {
        Some(section) => Ok(&section.name),
        None => Ok(&section_named(&fit.inner, name)?.name),
    }
}

impl Question for RatingsQuestion {
    type Answer = Table;

    fn answer(self, inquiry: &Inquiry) -> Result<Table> {
        if self.save.is_some() {
            // A file holds one fit.
            inquiry.only()?;
        }
        inquiry.joined(|subject| {
            let fit = subject.fit();
            let term = self.term.as_ref().map(|name| term_named(fit, name)).transpose()?;
            let intervals = subject.intervals_on_demand()?.with_ratings_of(term)?;
            if let Some(path) = &self.save {
                fit.save(path, &intervals)?;
            }
            Ok(report::ratings::table(&intervals.ratings_of(term, subject.rating_scale())))
        })
    }
}
