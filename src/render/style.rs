//! The options of a result's looks.

use crate::ledger::Ledger;
use crate::message::{Result, require};

/// The narrowest and the widest figure, in PostScript points.
const WIDTHS: std::ops::RangeInclusive<f64> = 144.0..=3600.0;

/// How a table or a picture is laid out for a document.
///
/// ```
/// # use arenafit::{Columns, Format, Games, Model, Scale, Style};
/// let fit = Model::arena().fit(&Games::read(["data/arena.csv"], &Columns::default())?)?;
/// let ratings = fit.ratings(&fit.wald()?, Scale::default());
/// let (pdf, notes) = ratings.styled(Format::Pdf, &Style::default().width(3.3 * 72.0).title(""))?;
/// assert!(pdf.starts_with(b"%PDF") && notes.is_empty());
/// # Ok::<(), arenafit::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Style {
    pub(crate) width: Option<f64>,
    pub(crate) title: Option<String>,
    pub(crate) show: Vec<String>,
    pub(crate) no_caption: bool,
    /// The columns of the terminal's window.
    pub(crate) window: Option<usize>,
    /// On a terminal, CSV has a name's control characters spelt out.
    pub(crate) to_terminal: bool,
}

impl Style {
    /// The width of a picture or a LaTeX table, in points of which 72 make an inch.
    pub fn width(self, points: f64) -> Self {
        Self { width: Some(points), ..self }
    }

    /// The title. An empty one is left out.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// The columns of a table for people, or the parts of a picture.
    pub fn show(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { show: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Leaves out the prose under a picture or a table.
    pub fn no_caption(self) -> Self {
        Self { no_caption: true, ..self }
    }

    /// The options that are given, with none marked.
    pub(crate) fn ledger(&self) -> Ledger {
        let mut ledger = Ledger::default();
        ledger.give_if(self.width.is_some(), "--width");
        ledger.give_if(self.title.is_some(), "--title");
        ledger.give_if(!self.show.is_empty(), "--show");
        ledger.give_if(self.no_caption, "--no-caption");
        ledger
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Some(width) = self.width else { return Ok(()) };
        let inches = format!("{:.2}in", width / 72.0);
        require(WIDTHS.contains(&width), "--width", inches, "from 2in to 50in")
    }
}
