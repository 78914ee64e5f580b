//! Wald, robust and bootstrap intervals side by side.

use crate::api::inquiry::Inquiry;
use crate::api::request::Question;
use crate::error::Result;
use crate::report::Table;

pub struct IntervalsQuestion;

impl Question for IntervalsQuestion {
    type Answer = Table;

    fn answer(self, inquiry: &Inquiry) -> Result<Table> {
        let subject = inquiry.only()?;
        let refits = subject.refits()?;
        subject.fit().compare_intervals(&refits, subject.confidence(), subject.rating_scale())
    }
}
