//! The output formats, and the writer of each.

use std::borrow::Cow;
use std::io::{self, Write};

use super::style::Style;
use super::{blocks, data, html, image, latex, markdown, svg, terminal};
use crate::ledger::Ledger;
use crate::message::topics::output::{OutputError, OutputNote};
use crate::message::{Error, Metric, Note};
use crate::render::{Caveat, Paragraph, Table, caveats};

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
    /// The picture with its font embedded. It is not text, so [`Table::styled`] gives it.
    Pdf,
    /// The same in pixels, 300 to an inch.
    Png,
}

impl Format {
    pub(crate) fn is_binary(self) -> bool {
        matches!(self, Self::Pdf | Self::Png)
    }

    pub(crate) fn is_picture(self) -> bool {
        self.is_binary() || self == Self::Svg
    }

    /// Refuses a picture, for a result that has none.
    pub(crate) fn check_is_text(self) -> Result<(), Error> {
        if self.is_picture() { Err(no_picture()) } else { Ok(()) }
    }
}

fn no_picture() -> Error {
    OutputError::NoPicture.into()
}

fn not_rendered(cause: impl ToString) -> Error {
    OutputError::NotRendered { cause: cause.to_string() }.into()
}

/// Writes a result. Only its destination can make it fail.
pub type Writing<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + 'a>;

fn too_tall(points: f64) -> Option<Note> {
    const PAGE_INCHES: f64 = 9.0;
    let inches = points / 72.0;
    (inches > PAGE_INCHES).then(|| OutputNote::TallPicture { inches }.into())
}

fn whole<'a>(bytes: impl AsRef<[u8]> + 'a) -> Writing<'a> {
    Box::new(move |out| out.write_all(bytes.as_ref()))
}

impl Table {
    fn picture(
        &self,
        style: &Style,
        ledger: &Ledger,
        notes: &mut Vec<Note>,
    ) -> Result<String, Error> {
        let chart = self.chart.as_ref().ok_or_else(no_picture)?;
        ledger.mark("--width");
        ledger.mark("--title");
        ledger.mark("--no-caption");
        let chosen = blocks::only_parts(chart, &style.show).inspect(|_| ledger.mark("--show"));
        let title = style.title.as_ref().or(self.chart_title.as_ref()).unwrap_or(&self.title);
        let mut key = self.chart_key.clone();
        key.extend(caveats(&self.notes).iter().filter_map(Caveat::brief).map(Paragraph::from));
        let mut chart = Cow::Borrowed(chosen.as_ref().unwrap_or(chart));
        if title.is_empty() {
            chart = Cow::Owned(chart.untitled());
        }
        let prose = (!style.no_caption).then_some(&key[..]);
        let (svg, height) = svg::document(&chart, title, prose, style.width);
        notes.extend(height.and_then(too_tall));
        Ok(svg)
    }

    fn for_people(&self, style: &Style, ledger: &Ledger) -> Result<Cow<'_, Self>, Error> {
        ledger.mark("--show");
        ledger.mark("--title");
        ledger.mark("--no-caption");
        let mut table = Cow::Borrowed(self);
        if self.metric == Metric::AttackSuccess {
            table = Cow::Owned(blocks::as_attack_success(self));
        }
        if !style.show.is_empty() {
            table = Cow::Owned(blocks::only_columns(&table, &style.show)?);
        }
        if style.no_caption {
            let Self { legend, cautions, notes, .. } = table.to_mut();
            legend.clear();
            cautions.clear();
            notes.clear();
        }
        if let Some(title) = &style.title {
            let table = table.to_mut();
            table.title.clone_from(title);
            if let ("", [only]) = (&title[..], &mut table.blocks[..]) {
                only.heading.clear();
            }
        }
        Ok(table)
    }

    /// The writer, and the notes that arise from the format and the style.
    pub(crate) fn writing(
        &self,
        format: Format,
        style: &Style,
    ) -> Result<(Writing<'_>, Vec<Note>), Error> {
        style.check()?;
        let ledger = style.ledger();
        let &Style { window, to_terminal, .. } = style;
        let mut notes = Vec::new();
        let writing: Writing = match format {
            Format::Csv => Box::new(move |out| data::csv(self, to_terminal, out)),
            Format::Json => Box::new(|out| data::json(self, out)),
            Format::Table | Format::ColouredTable => {
                let table = self.for_people(style, &ledger)?;
                if table.long.is_some() {
                    Box::new(move |out| terminal::streamed(&table, window, out))
                } else {
                    whole(terminal::text(&table, format == Format::ColouredTable, window))
                }
            }
            Format::Markdown => whole(markdown::text(&*self.for_people(style, &ledger)?, style)),
            Format::Latex => {
                ledger.mark("--width");
                let text = latex::text(&*self.for_people(style, &ledger)?, style);
                notes.extend(latex::foreign_letters(&text));
                whole(text)
            }
            Format::Html => {
                whole(html::fragment(&*self.for_people(style, &ledger)?, !style.no_caption))
            }
            Format::Svg => whole(self.picture(style, &ledger, &mut notes)?),
            Format::Pdf | Format::Png => {
                let (bytes, note) = image::converted(
                    &self.picture(style, &ledger, &mut notes)?,
                    format == Format::Pdf,
                )?;
                notes.extend(note);
                whole(bytes)
            }
        };
        notes.extend(ledger.unused());
        Ok((writing, notes))
    }

    /// The bytes of a file in this format, and any notes on how the style was applied.
    pub fn styled(&self, format: Format, style: &Style) -> Result<(Vec<u8>, Vec<Note>), Error> {
        let (write, notes) = self.writing(format, style)?;
        let mut bytes = Vec::new();
        write(&mut bytes).map_err(not_rendered)?;
        Ok((bytes, notes))
    }

    /// The table as text. Only a picture can fail, when the result has none or it is not text.
    pub fn render(&self, format: Format) -> Result<String, Error> {
        if format.is_binary() {
            return Err(OutputError::PictureIsNotText.into());
        }
        String::from_utf8(self.styled(format, &Style::default())?.0).map_err(not_rendered)
    }
}
