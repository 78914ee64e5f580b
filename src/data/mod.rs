//! Games merged into cells, and the ways to make them.

mod builder;
mod categories;
mod cells;
mod clusterings;
pub mod events;
mod games;
mod layout;
mod merge;
mod names;
mod portions;
pub mod random;
mod rows;
mod simulate;
mod spellings;
mod trajectories;

pub use builder::GamesBuilder;
pub use cells::{Cells, TIE, Tally, Usefulness};
pub use clusterings::Clustering;
pub use games::Games;
pub use layout::{Crossed, Layout, Side, TermColumns};
pub use merge::{Dictionary, Merger, Outcome};
pub use merge::{KnownGames, UNKNOWN};
pub use names::{SELF_MATCH, case_twins, clean};
pub use portions::Portion;
pub use rows::{Level, Loss, Reason, Rows};
pub use simulate::Simulation;
pub use spellings::Spellings;
pub use trajectories::{Attack, AuditRule, Honest, Pool, Trajectories};
