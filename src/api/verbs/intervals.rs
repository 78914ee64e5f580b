//! Wald, robust and bootstrap intervals side by side.

use crate::api::inquiry::Inquiry;
use crate::api::request::Question;
use crate::error::Result;
use crate::infer::comparison::Comparison;
use crate::report::{self, Table};

pub struct IntervalsQuestion;

impl Question for IntervalsQuestion {
    type Answer = Table;

    fn answer(self, inquiry: &Inquiry) -> Result<Table> {
        let subject = inquiry.only()?;
        let refits = subject.refits()?;
        let comparison = Comparison::new(
            &refits,
            subject.confidence(),
            subject.anytime(),
            subject.rating_scale(),
        )?;
        Ok(report::comparison::table(&comparison))
    }
}
