//! Tables to text. In every format, a user's text stays text.

mod blocks;
mod data;
mod format;
mod html;
mod latex;
mod long;
mod markdown;
mod palette;
mod svg;
mod terminal;
mod text;

pub use format::{Format, Writing};
pub use html::page;
