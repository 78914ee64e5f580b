//! JSON Lines and JSON arrays. Each object is a row, and each path into it a column.

pub mod open;
pub mod picker;
pub mod records;
pub mod tolerant;
pub mod values;
