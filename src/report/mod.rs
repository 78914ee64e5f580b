//! Results as plain tables on the Elo scale.

mod chart;
pub mod check;
mod comparison;
mod contrasts;
mod describe;
pub mod games;
mod heatmap;
pub mod online;
mod page;
mod predict;
mod ranks;
mod ratings;
mod table;

pub use chart::{Chart, Grid, Layer, Mark, Panel};
pub use heatmap::Heatmap;
pub use page::Page;
pub use table::{Block, Column, Kind, Shown, Table, Value};
