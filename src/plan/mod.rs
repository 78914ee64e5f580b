//! Which games to run next, and how many a question needs.

mod allocation;
mod belief;
mod candidates;
mod costs;
mod files;
mod forecast;
mod goal;
mod honest;
mod options;
mod planning;
mod power;
mod purchase;
mod repeats;
mod schedule;
mod tasks;

pub use files::{read_candidates, read_costs};
pub use options::{Candidates, Goal, Plan};
pub use power::{Need, Needs, Power, Size};
pub use schedule::{Job, Schedule};
