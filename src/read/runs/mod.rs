//! Tables of scored runs, honest and attacking, to games.

pub mod collect;
pub mod columns;
mod pools;
mod reader;
mod tallies;
mod trajectories;
