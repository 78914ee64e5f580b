//! Excel workbooks.

mod book;
mod cell;
mod package;
mod sheet;
mod table;

pub use book::table;
