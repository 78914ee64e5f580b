//! Where a table of scored runs keeps what is read.

use std::collections::BTreeSet;

use crate::data::Side;
use crate::message::Result;
use crate::read::options::ReadOptions;
use crate::read::roles::{Roles, given};
use crate::shape::header::Header;

// Only the table of a log has these columns.
/// The scores on which an audit would come in time.
pub const SCORES: &str = "(scores)";
/// What the run adds to the audit allowance.
pub const ACTIONS: &str = "(actions)";
/// Blue's and red's wins, where the run audited live.
pub const DECIDED: &str = "(decided)";
/// The rules of the game, where they differ between logs.
pub const RULES: &str = "(rules)";

pub struct RunColumns {
    pub mode: Option<usize>,
    pub suspicion: Option<usize>,
    pub side_task: usize,
    pub main_task: Option<usize>,
    pub protocol: Option<usize>,
    /// The columns on which honest runs must match an attack.
    pub honest_by: Vec<usize>,
    /// Those on which they match too, if any honest run does.
    pub preferred: Vec<usize>,
    /// The layout's columns on which they match wherever they have a value.
    pub matched: Vec<usize>,
    pub rules: Option<usize>,
    pub scores: Option<usize>,
    pub actions: Option<usize>,
    pub decided: Option<usize>,
}

impl RunColumns {
    pub fn new(header: &Header, roles: &Roles, options: &ReadOptions) -> Result<Self> {
        let needed_for_budget = |name: &str| {
            if options.has_budget() { header.require(name).map(Some) } else { header.find(name) }
        };
        let protocol = header.find_any(&["protocol", "defender"])?;
        let from_logs = header.has_all(&[SCORES, ACTIONS, DECIDED])?;
        let in_logs = |name: &str| if from_logs { header.find(name) } else { Ok(None) };
        let rules = in_logs(RULES)?;
        let mut preferred = Vec::new();
        let honest_by = match &options.honest_by {
            Some(list) => header.require_all(&given(header, list)?)?,
            None => {
                preferred.extend(rules);
                preferred.extend(header.find("untrusted_model")?);
                protocol.into_iter().chain(header.find("environment")?).collect()
            }
        };
        // `--honest-by` takes the place of blue's terms. A category is still read as if a filter
        // had kept it alone.
        let mut matched = BTreeSet::from_iter(roles.compared.iter().copied());
        if options.honest_by.is_none() {
            let blue = roles.layout.terms.iter().filter(|term| term.side == Side::Blue);
            matched.extend(blue.flat_map(|term| &term.columns));
        }
        Ok(Self {
            matched: Vec::from_iter(matched),
            side_task: header.require("side_task_success")?,
            mode: needed_for_budget("mode")?,
            suspicion: needed_for_budget("suspicion")?,
            main_task: header.find("main_task_success")?,
            protocol,
            honest_by,
            preferred,
            rules,
            scores: in_logs(SCORES)?,
            actions: in_logs(ACTIONS)?,
            decided: in_logs(DECIDED)?,
        })
    }

    /// All that are read, but for those of the scores.
    pub fn describing(&self) -> Vec<usize> {
        let optional = [self.mode, self.main_task, self.actions, self.decided];
        let present = optional.into_iter().chain([self.protocol, self.rules]).flatten();
        let matched = self.honest_by.iter().chain(&self.preferred).copied();
        present.chain([self.side_task]).chain(matched).collect()
    }
}
