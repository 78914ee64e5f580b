//! Tables to text and pictures. In every format, a user's text stays text.

mod blocks;
mod choice;
mod data;
mod fitting;
mod font;
mod format;
mod html;
mod image;
mod latex;
mod long;
mod markdown;
mod palette;
mod style;
mod svg;
mod terminal;
mod text;

pub use format::{Format, Writing};
pub use html::page;
#[cfg(feature = "python")]
pub use image::converted;
pub use style::Style;
