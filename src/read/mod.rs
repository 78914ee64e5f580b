//! Files to games. Each format becomes a [`Source`] of rows, which a sink turns into data.

mod bridge;
pub mod columns;
mod files;
pub mod games;
pub mod inspect;
pub mod matches;
mod number;
mod outcome;
mod roles;
pub mod rounds;
mod row;
mod runs;
pub mod source;
mod verdict;

pub mod attempts;
mod time;

use std::path::{Path, PathBuf};

pub use crate::formats::datum::Datum;
pub use crate::formats::stream::silence_parser_panics;
pub use columns::{Columns, Decimal};
pub use files::each_table;
pub use games::case_twins;
pub use source::{Account, Reject, Row, Source, scan_in_order};
pub use time::parse_time;

pub fn owned_paths(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    paths.into_iter().map(|path| path.as_ref().to_owned()).collect()
}
