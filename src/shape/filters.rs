//! Choosing rows by their values.

use crate::error::Result;
use crate::read::columns::{Columns, Filter};
use crate::read::source::{Header, Reject, Row, Verdict, clean};
use crate::words::printable;

/// The `--where` conditions, bound to one table's columns.
#[derive(Clone, Default)]
pub struct Filters(Vec<(usize, Filter)>);

impl Filter {
    pub fn reason(&self) -> String {
        printable(&format!(
            "--where {}{}{}",
            self.column,
            if self.equal { "=" } else { "!=" },
            self.value
        ))
    }
}

impl Filters {
    pub fn new(header: &Header, options: &Columns) -> Result<Self> {
        let bound = |filter: &Filter| {
            Ok((
                header.require(&filter.column)?,
                Filter { value: clean(filter.value.as_bytes()), ..filter.clone() },
            ))
        };
        options.filters.iter().map(bound).collect::<Result<_>>().map(Self)
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|filter| filter.0)
    }

    /// With `lenient`, a row passes any condition on a column in which it is empty.
    #[inline(always)]
    pub fn check(&self, row: &Row, lenient: bool) -> Verdict {
        if self.0.is_empty() { Ok(()) } else { self.check_each(row, lenient) }
    }

    fn check_each(&self, row: &Row, lenient: bool) -> Verdict {
        for (column, filter) in &self.0 {
            let (raw, value) = (row.bytes(*column).trim_ascii(), filter.value.as_bytes());
            let boolean =
                value.eq_ignore_ascii_case(b"true") || value.eq_ignore_ascii_case(b"false");
            let same = raw == value
                || (boolean && raw.eq_ignore_ascii_case(value))
                || (!raw.is_ascii() && clean(raw) == filter.value);
            if same != filter.equal && !(lenient && raw.is_empty()) {
                return Err(Reject::Skip(filter.reason()));
            }
        }
        Ok(())
    }
}
