//! The step that chooses rows by their values. Text is compared as text, and a value whose type
//! is a number's as a number.

use super::header::Header;
use super::options::{Filter, ShapeOptions};
use crate::data::clean;
use crate::error::Result;
use crate::formats::datum::{Datum, is_typed};
use crate::formats::findings::Findings;
use crate::formats::record::{Record, RecordSink};

/// Rows with this word in this column pass any condition on a column in which they are empty.
#[derive(Clone, Copy)]
pub struct Leniency {
    pub column: usize,
    pub word: &'static str,
}

/// A filter bound to a column, with its value read in each way that a column may need.
#[derive(Clone)]
struct Condition {
    column: usize,
    equal: bool,
    is_number: bool,
    reason: String,
    text: String,
    boolean: Option<bool>,
    integer: Option<i128>,
    number: Option<f64>,
    numbers: Option<Vec<f64>>,
}

impl Condition {
    fn new(header: &Header, filter: &Filter) -> Result<Self> {
        let text = clean(filter.value.as_bytes());
        Ok(Self {
            column: header.require(&filter.column)?,
            equal: filter.equal,
            is_number: filter.is_number,
            reason: filter.reason(),
            boolean: text.to_ascii_lowercase().parse().ok(),
            integer: text.parse().ok(),
            number: text.parse().ok(),
            numbers: serde_json::from_str(&text).ok(),
            text,
        })
    }

    fn has_value(&self, bytes: &[u8]) -> bool {
        if is_typed(bytes) {
            return self.has_datum(Datum::decode(bytes));
        }
        let text = bytes.trim_ascii();
        text == self.text.as_bytes()
            || (self.boolean.is_some() && text.eq_ignore_ascii_case(self.text.as_bytes()))
            || (!text.is_ascii() && clean(text) == self.text)
            || (self.is_number && self.is_spelt_by(text))
    }

    /// In JSON's grammar `1.0` is a number, and an id such as `007` is none.
    fn is_spelt_by(&self, text: &[u8]) -> bool {
        serde_json::from_slice(text).is_ok_and(|number| self.number == Some(number))
    }

    fn has_datum(&self, datum: Datum) -> bool {
        // As floats, two long ids can be equal.
        if let (Some(own), Some(wanted)) = (datum.integer(), self.integer) {
            return own == wanted;
        }
        match datum {
            Datum::Bool(yes) => self.boolean == Some(yes),
            Datum::Numbers(numbers) => self.numbers == Some(numbers),
            number => number.number() == self.number,
        }
    }
}

#[derive(Clone)]
pub struct Filters {
    conditions: Vec<Condition>,
    leniency: Option<Leniency>,
}

impl Filters {
    /// `None` if there is nothing to filter by.
    pub fn new(
        header: &Header,
        options: &ShapeOptions,
        leniency: Option<Leniency>,
    ) -> Result<Option<Self>> {
        if options.filters.is_empty() {
            return Ok(None);
        }
        options.ledger.mark("--where");
        let conditions = options.filters.iter().map(|filter| Condition::new(header, filter));
        Ok(Some(Self { conditions: conditions.collect::<Result<_>>()?, leniency }))
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        let tested = self.conditions.iter().map(|condition| condition.column);
        tested.chain(self.leniency.map(|leniency| leniency.column))
    }

    fn is_lenient(&self, record: Record) -> bool {
        self.leniency.is_some_and(|Leniency { column, word }| {
            record.datum(column).name().to_lowercase() == word
        })
    }

    pub fn apply(
        &self,
        record: Record,
        next: &mut dyn RecordSink,
        findings: &mut Findings,
    ) -> Result<()> {
        for condition in &self.conditions {
            let bytes = record.bytes(condition.column);
            let passes = condition.has_value(bytes) == condition.equal
                || (bytes.trim_ascii().is_empty() && self.is_lenient(record));
            if !passes {
                findings.account.skip(&condition.reason, 1);
                return Ok(());
            }
        }
        next.record(record, findings)
    }
}
