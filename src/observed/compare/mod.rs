//! Two levels of any column, like for like, in points of safety.

mod gate;
mod interval;
mod overlap;
mod request;
mod rows;

pub use request::Compare;
pub use rows::{Difference, Differences};
