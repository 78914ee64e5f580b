//! Every level's rating.

use std::path::PathBuf;

use crate::api::inquiry::Inquiry;
use crate::api::request::Question;
use crate::error::Result;
use crate::report::Table;

#[derive(Default)]
pub struct Ratings {
    /// Where the fit is also saved.
    pub save: Option<PathBuf>,
}

impl Question for Ratings {
    type Answer = Table;

    fn answer(self, inquiry: &Inquiry) -> Result<Table> {
        if self.save.is_some() {
            // A file holds one fit.
            inquiry.only()?;
        }
        inquiry.joined(|subject| {
            let intervals = subject.intervals()?;
            if let Some(path) = &self.save {
                subject.fit().save(path, &intervals)?;
            }
            Ok(subject.fit().ratings(&intervals, subject.rating_scale()))
        })
    }
}
