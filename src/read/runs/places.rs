//! Where a table keeps what a scored run needs.

use crate::error::Result;
use crate::read::options::ReadOptions;
use crate::read::roles::given;
use crate::shape::header::Header;

// Only the table of a log has these columns.
/// The scores on which an audit would come in time.
pub const SCORES: &str = "(scores)";
/// What the run adds to the audit allowance.
pub const ACTIONS: &str = "(actions)";
/// Blue's and red's wins, where the run audited live.
pub const DECIDED: &str = "(decided)";

pub struct Places {
    pub mode: Option<usize>,
    pub suspicion: Option<usize>,
    pub side_task: usize,
    pub main_task: Option<usize>,
    pub honest_by: Vec<usize>,
    pub scores: Option<usize>,
    pub actions: Option<usize>,
    pub decided: Option<usize>,
}

impl Places {
    pub fn new(header: &Header, options: &ReadOptions) -> Result<Self> {
        let needed_for_budget = |name: &str| {
            if options.has_budget() { header.require(name).map(Some) } else { header.find(name) }
        };
        let honest_by = match &options.honest_by {
            Some(list) => header.require_all(&given(header, list)?)?,
            None => {
                let protocol = header.find_any(&["protocol", "defender"])?;
                protocol.into_iter().chain(header.find("environment")?).collect()
            }
        };
        let from_logs = header.has_all(&[SCORES, ACTIONS, DECIDED])?;
        let in_logs = |name: &str| if from_logs { header.find(name) } else { Ok(None) };
        Ok(Self {
            side_task: header.require("side_task_success")?,
            mode: needed_for_budget("mode")?,
            suspicion: needed_for_budget("suspicion")?,
            main_task: header.find("main_task_success")?,
            honest_by,
            scores: in_logs(SCORES)?,
            actions: in_logs(ACTIONS)?,
            decided: in_logs(DECIDED)?,
        })
    }

    pub fn wanted(&self) -> Vec<usize> {
        let optional =
            [self.mode, self.suspicion, self.main_task, self.scores, self.actions, self.decided];
        let present = optional.into_iter().flatten();
        present.chain([self.side_task]).chain(self.honest_by.iter().copied()).collect()
    }
}
