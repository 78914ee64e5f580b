//! Which games to run next, and how many a question needs.

mod allocation;
mod candidates;
mod costs;
mod gap;
mod goal;
mod options;
mod planning;
mod posterior;
mod power;
mod repeats;
mod schedule;

pub use candidates::read_candidates;
pub use costs::read_costs;
pub use options::{Candidates, Goal, Plan};
pub use power::{Need, Needs, Power, Size};
pub use schedule::{Forecast, Job, Schedule, Spending};
