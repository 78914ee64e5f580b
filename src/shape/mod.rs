//! Rows to rows.

pub mod filters;
pub mod header;
