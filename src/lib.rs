//! Ratings with honest intervals for red-team-against-blue-team games.
//!
//! Read [`Games`], fit a [`Model`], choose [`Intervals`], and ask the [`Fit`] for a [`Table`].
//!
//! ```
//! use arenafit::{Bootstrap, Columns, Format, Games, Model, Scale};
//!
//! let games = Games::read(["data/arena.csv"], &Columns::default())?;
//! let fit = Model::arena().fit(&games)?;
//! let ratings = fit.ratings(&fit.wald()?, Scale::default());
//! print!("{}", ratings.render(Format::Table)?);
//!
//! let refits = fit.bootstrap(&Bootstrap::new(1000).seed(7))?;
//! let side_by_side = fit.compare_intervals(&refits, 0.95, Scale::default())?;
//! for note in side_by_side.notes() {
//!     eprintln!("{note}");
//! }
//! # Ok::<(), arenafit::Error>(())
//! ```
//!
//! Work runs on rayon's current thread pool, and results do not depend on its size.
//! [`Games::safety`] and [`Games::compare`] give bounds from the games alone, and [`Replay`]
//! reproduces three online Elo systems. The manual's page `docs/rust.md` shows every verb.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod audit;
mod cli;
mod data;
mod examples;
mod formats;
#[cfg(test)]
mod generated;
mod infer;
mod interrupt;
mod ledger;
mod limits;
mod message;
mod model;
mod observed;
mod online;
mod options;
mod plan;
mod progress;
#[cfg(feature = "python")]
mod python;
mod read;
mod render;
mod replay;
mod scale;
mod shape;
mod shared;
mod solve;
mod stats;
mod store;
mod vectorised;
mod verbs;

#[doc(hidden)]
pub use cli::run_command;
pub use data::{AuditRule, Games, GamesBuilder, Reduce, Simulation};
pub use infer::heatmap::Heatmap;
pub use infer::{Bootstrap, Interval, Intervals, Rating, Ratings, Refits, Resample};
pub use message::{Error, ErrorKind, Metric, Note};
pub use model::{Fit, Method, Model, Ties};
pub use observed::{Compare, Difference, Differences, Safety, SafetyBound, SafetyBounds};
pub use plan::{Goal, Job, Need, Needs, Plan, Power, Schedule, Size};
pub use read::{Columns, Decimal};
pub use render::{Format, Style};
pub use render::{Table, Value};
pub use replay::{Replay, Standings};
pub use scale::Scale;
pub use verbs::review::ReviewSheet;

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;
