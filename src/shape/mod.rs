//! Rows to rows. A table's rows pass through a [`pipeline::Pipeline`] of streaming steps.

pub mod comparison;
pub mod filters;
pub mod header;
pub mod latest;
pub mod matrix;
pub mod options;
pub mod origin;
pub mod outlet;
pub mod pipeline;
pub mod projection;
pub mod search;
