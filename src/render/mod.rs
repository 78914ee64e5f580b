//! Tables to text and pictures. In every format, a user's text stays text.

mod blocks;
mod categories;
mod caveats;
mod chart;
mod data;
mod digits;
mod fitting;
mod font;
mod format;
mod html;
mod image;
mod latex;
mod markdown;
mod page;
mod palette;
mod shown;
mod style;
mod svg;
mod table;
mod terminal;
mod text;
mod value;

pub use caveats::{Caveat, caveats, is_caveat, sentence};
pub use chart::{
    Bounded, Chart, Grid, GridUnit, Layer, Mark, Measure, Panel, SafetyLine, SafetyPoint, TradeOff,
};
pub use format::{Format, Writing};
pub use html::page as html_page;
#[cfg(feature = "python")]
pub use image::converted;
pub use page::{CaveatList, CaveatNumbers, Item, MatchupCell, MatchupTable, Page, PageSection};
pub use shown::{Block, KeyedCell, Shown, bars, decimals_for};
pub use style::Style;
pub use table::{Paragraph, Table};
pub use value::{Cell, Column, Kind, LongRows, Value};
pub(crate) use value::{columns, row};
