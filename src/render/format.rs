//! The output formats, and the writer of each.

use super::{data, html, latex, markdown, svg, terminal};
use crate::error::Error;
use crate::report::Table;

/// A way to write a [`Table`].
///
/// ```
/// # use arenafit::{Format, Simulation};
/// assert!(Simulation::new(10).truth()?.render(Format::Markdown)?.contains("| term |"));
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Aligned text for a person to read. Its layout may change between releases.
    Table,
    /// [`Format::Table`] with heatmaps coloured by terminal escape codes.
    ColouredTable,
    /// The columns, with ten significant digits.
    Csv,
    /// The rows, with the method, the scale, the counts of rows and the notes.
    Json,
    /// The columns, rounded.
    Markdown,
    /// `tabular` environments, which need no package.
    Latex,
    /// A picture, for the results that have one.
    Svg,
    /// A fragment for a notebook or a web page.
    Html,
}

impl Table {
    /// [`Self::render`] for a terminal. Only CSV would otherwise hold a name's control characters.
    pub(crate) fn render_printable(&self, format: Format) -> Result<String, Error> {
        if format == Format::Csv { Ok(data::printable_csv(self)) } else { self.render(format) }
    }

    /// The table as text. Only a picture can fail, when the result has none.
    pub fn render(&self, format: Format) -> Result<String, Error> {
        Ok(match format {
            Format::Table => terminal::text(self, false),
            Format::ColouredTable => terminal::text(self, true),
            Format::Csv => data::csv(self),
            Format::Json => data::json(self),
            Format::Markdown => markdown::text(self),
            Format::Latex => latex::text(self),
            Format::Html => html::fragment(self),
            Format::Svg => {
                let none = || {
                    Error::usage("this result has no picture")
                        .remedy("fit, intervals, heatmap, ranks, check, safety, compare and replay draw one")
                };
                svg::document(self.chart.as_ref().ok_or_else(none)?, &self.title)
            }
        })
    }
}
