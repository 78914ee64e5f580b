//! Values rounded and laid out for people.

use crate::message::Metric;
use crate::message::words::{fixed, grouped, share_text};
use crate::render::chart::Mark;

/// A cell as a person sees it.
#[derive(Clone, Debug)]
pub enum Shown {
    Text(String),
    Figure(String),
    /// The lower limit, estimate and upper limit, as shares of the bar's length.
    Bar([f64; 3]),
    /// A figure with a safety to colour it by.
    Shade(String, Option<f64>),
}

impl Shown {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn as_str(&self) -> &str {
        match self {
            Self::Text(text) | Self::Figure(text) | Self::Shade(text, _) => text,
            Self::Bar(_) => "",
        }
    }

    /// Empty for `None`, as are the other figures.
    pub fn figure(text: Option<String>) -> Self {
        Self::Figure(text.unwrap_or_default())
    }

    pub fn number(number: impl Into<Option<f64>>, decimals: usize) -> Self {
        let number = number.into().filter(|number| number.is_finite());
        Self::figure(number.map(|number| fixed(number, decimals)))
    }

    pub fn count(count: impl Into<Option<f64>>) -> Self {
        Self::figure(count.into().map(grouped))
    }

    pub fn percent(share: impl Into<Option<f64>>) -> Self {
        Self::figure(share.into().filter(|share| share.is_finite()).map(share_text))
    }

    pub fn safety(safety: impl Into<Option<f64>>, metric: Metric) -> Self {
        Self::percent(safety.into().map(|safety| metric.share(safety)))
    }

    pub fn range(limits: Option<(f64, f64)>, decimals: usize) -> Self {
        let words =
            |(lower, upper)| format!("{} to {}", fixed(lower, decimals), fixed(upper, decimals));
        Self::figure(limits.map(words))
    }

    pub fn p_value(p: Option<f64>) -> Self {
        if p.is_some_and(|p| p < 1e-4) {
            Self::Figure("<0.0001".to_owned())
        } else {
            Self::number(p, 4)
        }
    }
}

/// Enough decimals to show two digits of the narrowest of these widths.
pub fn decimals_for(widths: impl Iterator<Item = f64>) -> usize {
    let narrowest = widths.filter(|&width| width > 0.0).fold(f64::INFINITY, f64::min);
    (1.0 - narrowest.log10().floor()).clamp(0.0, 8.0) as usize
}

/// A cell, after the key and the heading of its column.
pub type KeyedCell<'a> = (&'static str, &'a str, Shown);

/// A part of a result laid out for reading.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub heading: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Shown>>,
    /// What `--show` calls each column. A block may have none.
    pub keys: Vec<&'static str>,
}

impl Block {
    pub fn new(heading: impl Into<String>, columns: &[&str]) -> Self {
        Self {
            heading: heading.into(),
            columns: columns.iter().map(|&name| name.to_owned()).collect(),
            ..Self::default()
        }
    }

    /// Each column is its key and its heading.
    pub fn keyed(heading: impl Into<String>, columns: &[(&'static str, &str)]) -> Self {
        let (keys, names): (Vec<&str>, Vec<&str>) = columns.iter().copied().unzip();
        Self { keys, ..Self::new(heading, &names) }
    }

    /// From rows whose cells each come with their column's key and heading. It is trimmed.
    pub fn of_keyed_cells<'a>(
        heading: impl Into<String>,
        rows: impl Iterator<Item = Vec<KeyedCell<'a>>>,
    ) -> Self {
        let mut block = Self::new(heading, &[]);
        for row in rows {
            if block.rows.is_empty() {
                block.keys = row.iter().map(|&(key, ..)| key).collect();
                block.columns = row.iter().map(|&(_, heading, _)| heading.to_owned()).collect();
            }
            block.rows.push(row.into_iter().map(|(.., shown)| shown).collect());
        }
        block.trimmed()
    }

    /// The same for cells that have only a heading.
    pub fn of_cells<'a>(
        heading: impl Into<String>,
        rows: impl Iterator<Item = Vec<(&'a str, Shown)>>,
    ) -> Self {
        let unkeyed = |(heading, shown)| ("", heading, shown);
        Self::of_keyed_cells(heading, rows.map(|row| row.into_iter().map(unkeyed).collect()))
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row[column], Shown::Figure(_) | Shown::Shade(..)))
    }

    pub fn has_bars(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row[column], Shown::Bar(_)))
    }

    fn without(mut self, is_dropped: impl Fn(&Self, usize) -> bool) -> Self {
        for column in (0..self.columns.len()).rev() {
            if is_dropped(&self, column) {
                self.columns.remove(column);
                if !self.keys.is_empty() {
                    self.keys.remove(column);
                }
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    /// Drops the columns in which no row has anything.
    pub fn trimmed(self) -> Self {
        let blank = |shown: &Shown| matches!(shown, Shown::Text(text) | Shown::Figure(text) if text.is_empty());
        self.without(|block, column| block.rows.iter().all(|row| blank(&row[column])))
    }

    pub fn without_bars(&self) -> Self {
        self.clone().without(Self::has_bars)
    }
}

/// Places each estimate and interval along one bar that spans them all.
pub fn bars(marks: &[Mark]) -> Vec<Shown> {
    let points = |mark: &Mark| {
        let (lower, upper) = mark.intervals[0].unwrap_or((mark.estimate, mark.estimate));
        [lower, mark.estimate, upper]
    };
    let low = marks.iter().flat_map(points).fold(f64::INFINITY, f64::min);
    let high = marks.iter().flat_map(points).fold(f64::NEG_INFINITY, f64::max);
    let place = |value: f64| if high > low { (value - low) / (high - low) } else { 0.5 };
    marks.iter().map(|mark| Shown::Bar(points(mark).map(place))).collect()
}
