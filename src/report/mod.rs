//! Each typed result, laid out as a [`Table`].

mod categories;
mod caveats;
mod chart;
pub mod check;
pub mod comparison;
pub mod contrasts;
mod describe;
pub mod games;
pub mod heatmap;
mod long;
pub mod observed;
pub mod online;
mod page;
pub mod plan;
pub mod power;
pub mod predict;
pub mod ranks;
pub mod ratings;
mod shown;
mod table;
mod value;
mod verdict;

pub use caveats::{Caveat, caveats};
pub use chart::{Band, Bounded, Chart, Grid, Layer, Mark, Measure, Panel, TradeOff, Unit};
pub use online::snapshots;
pub use page::{Download, Item, Page, Sheet};
pub use shown::{Block, Shown};
pub use table::Kind;
pub use table::{Table, Value};
