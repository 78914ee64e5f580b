//! The safety of new matchups.

use crate::api::input::Input;
use crate::api::inquiry::Inquiry;
use crate::api::request::Question;
use crate::error::Result;
use crate::read::Columns;
use crate::report::Table;

pub struct PredictQuestion {
    pub matchups: Input,
    /// Only the filters and the options for reading apply.
    pub columns: Columns,
}

impl Question for PredictQuestion {
    type Answer = Table;

    fn answer(self, inquiry: &Inquiry) -> Result<Table> {
        let subject = inquiry.only()?;
        let intervals = subject.intervals()?;
        match self.matchups {
            Input::Paths(paths) => subject.fit().predict(&intervals, paths, &self.columns),
            #[cfg(feature = "python")]
            Input::Frame(open) => subject.fit().predict_table(&intervals, open()?, &self.columns),
        }
    }
}
