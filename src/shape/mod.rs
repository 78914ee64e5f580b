//! Rows to rows. A table's rows pass through a [`pipeline::Pipeline`] of streaming steps.

pub mod comparison;
pub mod filters;
pub mod header;
pub mod options;
pub mod outlet;
pub mod partitions;
pub mod pipeline;
