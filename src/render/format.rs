//! The output formats, and the writer of each.

use std::io::{self, Write};

use super::{data, html, latex, long, markdown, svg, terminal};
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

/// Writes a result. Only its destination can make it fail.
pub type Writing<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + 'a>;

impl Table {
    /// On a terminal, CSV has a name's control characters spelt out.
    pub(crate) fn writing(&self, format: Format, to_terminal: bool) -> Result<Writing<'_>, Error> {
        let text = match format {
            Format::Csv => return Ok(Box::new(move |out| data::csv(self, to_terminal, out))),
            Format::Json => return Ok(Box::new(|out| data::json(self, out))),
            Format::Table | Format::ColouredTable if self.long.is_some() => {
                return Ok(Box::new(|out| long::text(self, out)));
            }
            Format::Table => terminal::text(self, false),
            Format::ColouredTable => terminal::text(self, true),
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
        };
        Ok(Box::new(move |out| out.write_all(text.as_bytes())))
    }

    /// The table as text. Only a picture can fail, when the result has none.
    pub fn render(&self, format: Format) -> Result<String, Error> {
        let mut bytes = Vec::new();
        self.writing(format, false)?(&mut bytes)
            .map_err(|cause| Error::input(cause.to_string()))?;
        String::from_utf8(bytes).map_err(|cause| Error::input(cause.to_string()))
    }
}
