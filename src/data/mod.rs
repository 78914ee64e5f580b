//! Games merged into cells, and the ways to make them.

mod builder;
mod cells;
pub mod events;
mod games;
mod layout;
mod merge;
mod names;
pub mod random;
mod reviews;
mod rows;
mod simulate;
mod spellings;
mod trajectories;
mod tries;

pub use builder::GamesBuilder;
pub use cells::{Cells, Origin, OriginName, Portion, Review, TIE, Tally, Usefulness};
pub use games::Games;
pub use layout::{Clustering, Crossed, Layout, NO_TASK, Side, TermColumns};
pub use merge::{Dictionary, KnownGames, Merger, Outcome, UNKNOWN};
pub use names::{case_twins, clean};
pub use reviews::{ByVerdict, CorrectedShare, Overturned, ReviewedGames};
pub use rows::{LevelName, Loss, Reason, Rows};
pub use simulate::Simulation;
pub use spellings::{Span, Spellings};
pub use trajectories::{
    Attack, AttackBatch, AttackKind, AuditRule, Honest, Pool, Scores, Trajectories,
};
pub use tries::Reduce;
