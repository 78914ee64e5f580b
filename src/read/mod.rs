//! Rows to data: which columns play which part, who won, scored runs, and the online systems'
//! events.

mod arrays;
mod columns;
mod confounders;
mod errored;
mod game_sink;
mod games;
mod glimpse;
mod guess;
mod input;
mod inspect;
mod kept;
mod losses;
mod number;
mod online;
mod opener;
mod options;
mod origins;
mod outcome;
mod picks;
mod plain;
mod reviews;
mod roles;
mod row;
mod runs;
mod shaping;
mod source;
mod tasks;
mod time;
mod tools;
mod tries;
mod unused;
mod usefulness;

pub use crate::data::case_twins;
pub use crate::formats::account::Account;
#[cfg(feature = "python")]
pub use crate::formats::datum::Datum;
pub use crate::formats::guard::silence_parser_panics;
pub use columns::Columns;
pub use input::{Input, owned_paths};
pub use online::{attempts, matches, rounds};
pub use options::Decimal;
pub use reviews::list::{GameList, ListRequest};
pub use reviews::sample::drawn_under;
pub use reviews::sheet::{DRAWN_FROM, DRAWN_UNDER, PLACE};
pub use roles::is_game_rules;
pub use row::{Reject, Row};
pub use source::{Source, scan_in_order};
pub use tasks::is_task_name;
pub use time::parse_time;
pub use unused::UNJUDGED_TRIES;
