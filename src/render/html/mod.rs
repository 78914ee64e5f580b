//! HTML, from templates that escape by default: a result for a notebook, and the report.

mod cells;
mod fragment;
mod matchups;
mod page;
mod sheet;

pub use fragment::fragment;
pub use page::page;
